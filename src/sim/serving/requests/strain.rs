//! The time in which some pod is near its capacity, or has not got over that. It is stepped.

use std::collections::VecDeque;

use super::gauges::RequestReading;
use super::ledger::Ledger;
use super::pod_group::{Health, PodGroup, Step};
use super::settings::Requests;
use super::waiting::{Buffer, Parcel, Retries};
use crate::base::units::{Replicas, Seconds};
use crate::sim::demand::Demand;
use crate::sim::pods::event::Event;
use crate::sim::pods::{Cohort, Pods, Turnover};
use crate::sim::workload::Workload;

/// Pods that join together are split into at most this many groups, so that they fail one after another.
const PHASES: i64 = 6;
/// Beyond this many groups, new pods are not split.
const MANY_GROUPS: usize = 24;
/// A timeout spans at least this many steps, of which a second has at most as many.
const STEPS_PER_TIMEOUT: f64 = 4.0;
/// Its multiples fall evenly over 0 to 1, however many there are.
const GOLDEN_RATIO: f64 = 0.618_033_988_749_895;

pub struct Strain<'a> {
    workload: &'a Workload,
    requests: &'a Requests,
    demand: &'a Demand,
    /// Oldest first.
    groups: Vec<PodGroup>,
    groups_made: u32,
    retries: Retries<'a>,
    buffer: Buffer,
    /// Memory for each step's attempts.
    offered: Vec<Parcel>,
    /// When the work that was done last differed from the work that was offered.
    last_backlog: Seconds,
    /// The readings that may still be asked for, oldest first.
    readings: VecDeque<(Seconds, RequestReading)>,
}

impl<'a> Strain<'a> {
    /// It begins at `now`, when all the Ready pods are at rest.
    pub fn new(
        workload: &'a Workload,
        requests: &'a Requests,
        demand: &'a Demand,
        now: Seconds,
        pods: &Pods,
    ) -> Self {
        let mut strain = Self {
            workload,
            requests,
            demand,
            groups: Vec::new(),
            groups_made: 0,
            retries: Retries::new(&requests.server),
            buffer: Buffer::default(),
            offered: Vec::new(),
            last_backlog: Seconds::LONG_AGO,
            readings: VecDeque::new(),
        };
        // The old pods are all alike, however many cohorts the run still has for them.
        let memory = if requests.can_fail_pods() {
            workload.lifecycle.age_memory
        } else {
            Seconds::ZERO
        };
        let is_old = |cohort: &Cohort| {
            cohort.start + memory <= now && cohort.container.ready + requests.warmup_length() <= now
        };
        let ready = || pods.cohorts().filter(|cohort| cohort.is_ready);
        let old = ready().filter(is_old).map(|cohort| cohort.count).sum();
        strain.add_pods(old, Seconds::LONG_AGO, Seconds::LONG_AGO);
        for cohort in ready().filter(|cohort| !is_old(cohort)) {
            strain.add_pods(cohort.count, cohort.start, cohort.container.ready);
        }
        let last_reading = now - Seconds(now.0 % workload.timing.reading_interval.0);
        let offered = |(sample, from, to): (usize, Seconds, Seconds)| {
            strain.rate(sample) * (to - from).as_f64()
        };
        let work: f64 = demand.pieces(last_reading, now).map(offered).sum();
        for group in &mut strain.groups {
            group.work = work / pods.ready().as_f64();
        }
        strain
    }

    /// First attempts a second.
    fn rate(&self, sample: usize) -> f64 {
        self.requests.busy_pods(self.demand, sample) * self.requests.server.settings.capacity()
    }

    fn add_pods(&mut self, mut count: Replicas, start: Seconds, container_ready: Seconds) {
        let are_split = self.requests.can_fail_pods() && self.groups.len() < MANY_GROUPS;
        let mut parts = if are_split { PHASES } else { 1 }.min(count.0);
        while parts > 0 {
            let part = Replicas(count.0 / parts);
            let phase = (f64::from(self.groups_made) * GOLDEN_RATIO).fract();
            self.groups
                .push(PodGroup::new(part, phase, start, container_ready));
            self.groups_made += 1;
            count -= part;
            parts -= 1;
        }
    }

    fn count(&self, health: Health) -> Replicas {
        let groups = self.groups.iter().filter(|group| group.health == health);
        groups.map(|group| group.count).sum()
    }

    /// Brings the groups in line with the pods. A loss and a rollout take the oldest, and a scale-down the newest.
    pub fn follow(
        &mut self,
        now: Seconds,
        pods: &Pods,
        turnover: Turnover,
        is_rolling: bool,
        ledger: &mut Ledger<'_>,
    ) {
        let mut lacking = pods.ready() - self.count(Health::Ready);
        for group in &mut self.groups {
            if group.health == Health::Restarting
                && group.container_ready <= now
                && lacking > Replicas::ZERO
            {
                group.health = Health::Ready;
                lacking -= group.count;
            }
        }
        self.add_pods(lacking, now - self.workload.startup, now);
        let counts = [
            (Health::Restarting, pods.restarting()),
            (Health::Unready, pods.failing_probes(now)),
            (Health::Ready, pods.ready()),
        ];
        for (health, wanted) in counts {
            let are_lost = health == Health::Ready && turnover.lost > Replicas::ZERO;
            let mut surplus = self.count(health) - wanted;
            while surplus > Replicas::ZERO {
                let mut candidates = self
                    .groups
                    .iter_mut()
                    .filter(|group| group.health == health);
                let group = if are_lost || is_rolling {
                    candidates.next()
                } else {
                    candidates.next_back()
                };
                let mut leaving = group
                    .expect("the surplus is of these groups")
                    .split_off(surplus);
                surplus -= leaving.count;
                if are_lost {
                    leaving.lose_requests(&self.requests.server, ledger, &mut self.retries);
                } else {
                    leaving.finish(ledger);
                }
                self.groups.retain(|group| group.count > Replicas::ZERO);
            }
        }
    }

    /// Serves the second that begins at `from`, and makes the probes and the reading that are due at its end.
    pub fn pass_second(&mut self, from: Seconds, ledger: &mut Ledger<'a>) {
        let sample = self.demand.index_at(from);
        if self.serve_second(from, self.rate(sample), ledger) {
            self.last_backlog = from;
        }
        let now = from + Seconds(1);
        if self.requests.can_fail_pods() {
            for group in &mut self.groups {
                group.probe(self.requests, now);
            }
            self.check_memory(sample);
        }
        if now.0 % self.workload.timing.reading_interval.0 == 0 {
            self.take_reading(now);
        }
    }

    /// Returns whether the work that was done differed from what the first attempts offered.
    fn serve_second(&mut self, second: Seconds, rate: f64, ledger: &mut Ledger<'a>) -> bool {
        let requests = self.requests;
        let timeout = requests.server.settings.timeout_seconds;
        let steps = (STEPS_PER_TIMEOUT / timeout).ceil().min(STEPS_PER_TIMEOUT);
        let length = 1.0 / steps;
        let ready = self.count(Health::Ready);
        let mut differs = false;
        for index in 0..steps as u32 {
            let from = second.as_f64() + f64::from(index) * length;
            self.offered.clear();
            self.offered.push(Parcel {
                count: rate * length,
                attempt: 0,
                sent: from,
            });
            self.retries
                .take_due(from, from + length / 2.0, &mut self.offered);
            differs |= self.offered.len() > 1 || self.buffer.held > 0.0;
            if requests.is_buffered {
                // Every pod gets the same, so the slowest sets the pace.
                let groups = self
                    .groups
                    .iter()
                    .filter(|group| group.health == Health::Ready);
                let slowest = groups
                    .map(|group| group.capacity(requests, from))
                    .reduce(f64::min);
                let room = slowest.unwrap_or(0.0) * ready.as_f64() * length;
                let time_out = |parcel| self.retries.time_out(parcel, ledger);
                self.buffer
                    .exchange(&mut self.offered, room, from - timeout, time_out);
            } else if ready == Replicas::ZERO {
                for parcel in self.offered.drain(..) {
                    ledger.fail(parcel.count, parcel.first_sent(&requests.server));
                }
            }
            let mut step = Step {
                from,
                length,
                ledger,
                retries: &mut self.retries,
            };
            for group in &mut self.groups {
                let share = match group.health {
                    Health::Ready => 1.0 / ready.as_f64(),
                    Health::Unready => 0.0,
                    Health::Restarting => continue,
                };
                differs |= group.backlog > 0.0;
                group.serve(requests, &self.offered, share, &mut step);
                differs |= group.load > 1.0;
            }
        }
        differs
    }

    /// The pods share the memory evenly, and pass their limit one after another.
    fn check_memory(&mut self, sample: usize) {
        let Some(limit) = self.requests.memory_limit else {
            return;
        };
        let used = self.demand.signals[limit.signal].values[sample];
        if used > limit.per_pod.times(self.count(Health::Ready))
            && let Some(group) = self
                .groups
                .iter_mut()
                .find(|group| group.health == Health::Ready)
        {
            group.is_to_be_killed = true;
        }
    }

    fn take_reading(&mut self, now: Seconds) {
        let server = &*self.requests.server;
        let timing = &self.workload.timing;
        let reads_gauges = self.workload.reads_request_gauges();
        let mut reading = RequestReading {
            waiting: self.buffer.held,
            ..RequestReading::default()
        };
        for (index, group) in self.groups.iter_mut().enumerate() {
            let pods = group.count.as_f64();
            reading.served +=
                pods * std::mem::take(&mut group.work) / timing.reading_interval.as_f64();
            if group.backlog > 0.0 {
                reading.waiting += pods * group.backlog;
                reading.running += pods * f64::from(server.settings.workers);
            } else if reads_gauges {
                reading.add_steady(server, group.load, group.count.0, now, index);
            }
        }
        let has_had_backlog = self.last_backlog >= now - timing.reading_interval;
        reading.busy_pods = has_had_backlog.then(|| reading.served / server.settings.capacity());
        self.readings.push_back((now, reading));
        let oldest_wanted = timing.reading_time(now);
        while self
            .readings
            .pop_front_if(|(taken, _)| *taken < oldest_wanted)
            .is_some()
        {}
    }

    /// None if it was taken before the strain began.
    pub fn reading(&self, taken: Seconds) -> Option<RequestReading> {
        let found = self.readings.iter().find(|(time, _)| *time == taken)?;
        Some(found.1)
    }

    pub fn held(&self) -> f64 {
        self.buffer.held
    }

    /// The mean of the requests that wait in a pod that runs.
    pub fn waiting_per_pod(&self) -> f64 {
        let running = self.count(Health::Ready) + self.count(Health::Unready);
        let waiting = self
            .groups
            .iter()
            .map(|group| group.count.as_f64() * group.backlog);
        (self.buffer.held + waiting.sum::<f64>()) / running.as_f64().max(1.0)
    }

    /// The retries among the attempts of the last step, as a share of them.
    pub fn retry_share(&self) -> f64 {
        let all: f64 = self.offered.iter().map(|parcel| parcel.count).sum();
        let retries = self.offered.iter().filter(|parcel| parcel.attempt > 0);
        if all > 0.0 {
            retries.map(|parcel| parcel.count).sum::<f64>() / all
        } else {
            0.0
        }
    }

    /// The next change of some pods' health that is due now.
    pub fn take_event(&mut self, now: Seconds, ledger: &mut Ledger<'_>) -> Option<Event> {
        self.groups.iter_mut().find_map(|group| {
            let event = group.take_event(self.requests, now, self.workload)?;
            if group.health == Health::Restarting {
                group.lose_requests(&self.requests.server, ledger, &mut self.retries);
            }
            Some(event)
        })
    }

    /// Whether nothing is left of it, even in a reading that has yet to reach the autoscaler.
    pub fn has_passed(&self, now: Seconds) -> bool {
        let timing = &self.workload.timing;
        self.last_backlog < timing.reading_time(now) - timing.reading_interval
            && self.retries.is_empty()
            && self.buffer.held == 0.0
            && self.groups.iter().all(|group| group.is_at_rest(now))
    }

    /// No more first attempts come, and the others take their course.
    pub fn finish(mut self, mut now: Seconds, ledger: &mut Ledger<'a>) {
        while !self.retries.is_empty() || self.buffer.held > 0.0 {
            self.serve_second(now, 0.0, ledger);
            now += Seconds(1);
        }
        for group in &mut self.groups {
            group.finish(ledger);
        }
    }
}
