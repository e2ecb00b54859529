//! Makes the reconciles of a leg that no run has taken yet.

use super::map::{AttemptId, Choice, Leg, Map, State};
use super::settling::SettlingBands;
use super::view::SimpleView;
use crate::autoscaler::Job;
use crate::autoscaler::hpa::config::{Directions, Hpa};
use crate::autoscaler::hpa::proposal::propose;
use crate::autoscaler::hpa::shortcuts::bands::{Band, Bands, QuietLevels, SettledPods};
use crate::autoscaler::hpa::shortcuts::scan::{OneInput, Position, ScanRange, Scanner};
use crate::autoscaler::hpa::stabilization::{Recommendation, Stabilization};
use crate::autoscaler::hpa::view::Reading;
use crate::base::units::{Replicas, Seconds};
use crate::sim::{Gauge, PodTimes, Readings, Scoreboard, Shift, Timing, Workload};

pub struct Explorer<'a> {
    run: Run<'a>,
    bands: &'a mut Bands,
    settling: &'a mut SettlingBands,
    scanner: Scanner<'a>,
    state: State,
    /// The attempt at which `state` stands.
    standing_at: Option<AttemptId>,
    /// Of the leg at hand: all its shifts, and those that add to a score.
    shifts: Vec<Shift>,
    shortfalls: Vec<Shift>,
}

/// What stays the same throughout.
struct Run<'a> {
    hpa: &'a Hpa,
    stabilization: Stabilization,
    workload: &'a Workload,
    gauge: &'a Gauge,
    readings: &'a Readings,
    times: PodTimes,
    timing: Timing,
    last_reconcile: Seconds,
    end: Seconds,
}

impl<'a> Explorer<'a> {
    pub fn new(
        hpa: &'a Hpa,
        job: Job<'a>,
        times: PodTimes,
        bands: &'a mut Bands,
        settling: &'a mut SettlingBands,
    ) -> Self {
        let workload = job.workload;
        let timing = workload.timing;
        let end = job.demand.end();
        settling.prepare(hpa, times, timing.reading_interval);
        Self {
            run: Run {
                hpa,
                stabilization: Stabilization::of(hpa),
                workload,
                gauge: &workload.gauges[0],
                readings: job.readings,
                times,
                timing,
                last_reconcile: timing.reconcile_before(end + Seconds(1)),
                end,
            },
            bands,
            settling,
            scanner: Scanner::new(hpa, job.readings, timing.sync_period),
            state: State::default(),
            standing_at: None,
            shifts: Vec::new(),
            shortfalls: Vec::new(),
        }
    }

    /// The attempt from which a run sets out. That is its first reconcile if the count is out of
    /// bounds, and otherwise a moment one period before.
    pub fn start(&mut self, map: &mut Map, initial: Replicas, is_out_of_bounds: bool) -> AttemptId {
        let timing = self.run.timing;
        let seed = Recommendation {
            replicas: initial,
            time: timing.phase,
        };
        self.state.history.remember(self.run.stabilization, seed);
        self.state.replicas = initial;
        self.state.pods.settled = initial;
        self.state.position.time = timing.phase;
        if !is_out_of_bounds {
            self.state.position.time -= timing.sync_period;
        }
        map.reach(self.run.end);
        let start = map.find(&self.state, initial);
        self.standing_at = Some(start);
        start
    }

    #[inline(never)]
    pub fn explore(
        &mut self,
        map: &mut Map,
        mut from: AttemptId,
        choice: Choice,
        scoreboard: &Scoreboard<'_>,
    ) -> Leg {
        if self.standing_at != Some(from) {
            map.restore(from, &mut self.state);
        }
        if map.is_full() {
            let wanted = map.attempt(from).wanted;
            map.clear();
            from = map.find(&self.state, wanted);
        }
        let Run { times, timing, .. } = &self.run;
        let state = &mut self.state;
        let now = state.position.time;
        let next_taken = timing.reading_time_after(state.taken, now + timing.sync_period);
        let change = choice.desired - state.replicas;
        let terminating = state.pods.change_by(change, times, now, next_taken);
        state.replicas = choice.desired;
        state
            .pods
            .list_shifts(times, now.max(timing.phase), &mut self.shifts);

        let wanted = self.next_attempt(choice.opens);
        self.standing_at = wanted.map(|wanted| map.find(&self.state, wanted));
        let end = match wanted {
            Some(_) => self.state.position.time,
            None => self.run.end,
        };
        self.shortfalls.clear();
        for shift in &mut self.shifts {
            shift.to = shift.to.min(end);
            if shift.from < end && scoreboard.falls_short(*shift) {
                self.shortfalls.push(*shift);
            }
        }
        let shortfalls = self.shortfalls.iter().copied();
        map.add_leg(from, choice, terminating, shortfalls, self.standing_at)
    }

    /// Reconciles until the windows let a change through in an open direction, and returns the
    /// count that they want. None at the end of the run.
    #[inline(always)]
    fn next_attempt(&mut self, opens: Directions<Seconds>) -> Option<Replicas> {
        let current = self.state.replicas;
        let stabilization = self.run.stabilization;
        // Of the reconciles in a row that propose the count, the history needs only the last.
        let mut last_quiet = None;
        loop {
            self.step()?;
            let settling = self.settling.applies_to(&self.state);
            let reading = self.run.readings.values[self.state.position.segment];
            if settling.is_some_and(|settling| self.settling.holds(settling, reading)) {
                last_quiet = Some(self.state.position.time);
                continue;
            }
            if let Some(time) = last_quiet.take() {
                let replicas = current;
                let recommendation = Recommendation { replicas, time };
                self.state.history.remember(stabilization, recommendation);
            }
            let proposed = if self.state.pods.are_settled() {
                self.skip(opens);
                self.run
                    .settled_proposal(current, self.state.position.segment)
            } else {
                self.run.proposal(&self.state)
            };
            if let Some(settling) = settling
                && proposed == current
            {
                self.settling.learn(settling, reading);
            }
            let now = self.state.position.time;
            let history = &mut self.state.history;
            let wanted = history
                .stabilize(stabilization, current, proposed, now)
                .replicas;
            let rises = (wanted > current) & (now >= opens.up);
            let falls = (wanted < current) & (now >= opens.down);
            if rises | falls {
                return Some(wanted);
            }
        }
    }

    /// Moves on to the next reconcile. None at the end of the run.
    #[inline(always)]
    fn step(&mut self) -> Option<()> {
        let run = &self.run;
        let state = &mut self.state;
        let position = &mut state.position;
        position.time += run.timing.sync_period;
        if position.time > run.last_reconcile {
            return None;
        }
        position.segment +=
            usize::from(run.readings.segment_ends[position.segment] < position.time);
        state.taken = run.timing.reading_time_after(state.taken, position.time);
        state.pods.forget(&run.times, state.taken);
        Some(())
    }

    /// With settled pods, moves on to the next reconcile that can matter.
    #[inline(always)]
    fn skip(&mut self, opens: Directions<Seconds>) {
        let run = &self.run;
        let state = &mut self.state;
        let count = state.replicas;
        let pods = SettledPods {
            hpa: run.hpa,
            workload: run.workload,
            count,
        };
        let &mut Band::Interval { low, high } = self.bands.of(pods) else {
            return;
        };
        let levels = OneInput {
            readings: run.readings,
            proposal: |segment| run.settled_proposal(count, segment),
        };
        let band = QuietLevels { low, high };
        let stretch = ScanRange {
            start: state.position,
            horizon: run.last_reconcile,
            count,
            opens,
        };
        if let Some(stop) = self.scanner.skip(&mut state.history, stretch, band, levels) {
            state.position = stop;
            state.taken = run.timing.reading_time(stop.time);
        }
    }
}

impl Run<'_> {
    #[inline(always)]
    fn proposal(&self, state: &State) -> Replicas {
        self.propose(&SimpleView {
            gauge: self.gauge,
            times: &self.times,
            replicas: state.replicas,
            settled: state.pods.settled,
            young: &state.pods.young,
            serving: state.pods.serving(&self.times, state.taken),
            reading: self.reading(state.position, state.taken),
        })
    }

    /// Settled pods look the same at any time.
    #[inline(always)]
    fn settled_proposal(&self, count: Replicas, segment: usize) -> Replicas {
        let time = Seconds::NEVER;
        self.propose(&SimpleView {
            gauge: self.gauge,
            times: &self.times,
            replicas: count,
            settled: count,
            young: &[],
            serving: count,
            reading: self.reading(Position { time, segment }, time),
        })
    }

    #[inline(always)]
    fn reading(&self, position: Position, taken: Seconds) -> Reading<'_> {
        Reading {
            inputs: std::slice::from_ref(&self.readings.values[position.segment]),
            now: position.time,
            taken,
            window: self.timing.reading_interval,
        }
    }

    #[inline(always)]
    fn propose(&self, view: &SimpleView<'_>) -> Replicas {
        match propose(self.hpa, 0, view, view.reading.now) {
            Ok(proposal) => proposal.replicas,
            Err(_) => unreachable!("a settled pod always has a sample"),
        }
    }
}
