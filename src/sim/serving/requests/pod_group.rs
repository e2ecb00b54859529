//! Pods that have the same backlog and probe at the same times.
//!
//! A queue is first in, first out, so an attempt's wait is known when it arrives, and with it whether it will
//! be answered. Only a kill can change that.

use std::collections::VecDeque;

use super::ledger::{Attempts, Ledger};
use super::prober::Prober;
use super::server::{Server, Wait};
use super::settings::Requests;
use super::waiting::{Parcel, Retries};
use crate::base::units::{Replicas, Seconds};
use crate::sim::pods::event::{Event, SomePods};
use crate::sim::workload::Workload;

/// The kubelet's back-off: doBackOff in `pkg/kubelet/kuberuntime`.
const FIRST_BACK_OFF: Seconds = Seconds(10);
const LONGEST_BACK_OFF: Seconds = Seconds(300);
/// A container that has run for this long starts afresh.
const FORGIVEN_AFTER: Seconds = Seconds(600);

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Health {
    Ready,
    /// It runs, and gets no new requests.
    Unready,
    Restarting,
}

#[derive(Debug, Clone)]
pub struct PodGroup {
    pub count: Replicas,
    pub health: Health,
    /// Where in their periods its probes come, from 0 to 1.
    phase: f64,
    /// When its pods started.
    start: Seconds,
    /// When its container was Ready, or will be.
    pub container_ready: Seconds,
    /// The requests that wait in each pod.
    pub backlog: f64,
    /// The requests that each pod has finished since the last reading.
    pub work: f64,
    /// At the last step, as a share of the capacity.
    pub load: f64,
    /// What each pod is going to answer, with the time at which it does.
    pending: VecDeque<(f64, Attempts)>,
    readiness: Prober,
    liveness: Prober,
    pub is_to_be_killed: bool,
    /// What the next restart waits. None before the first.
    back_off: Option<Seconds>,
    forgiven_at: Seconds,
}

/// One step of time, and where its results go.
pub struct Step<'s, 'a> {
    pub from: f64,
    pub length: f64,
    pub ledger: &'s mut Ledger<'a>,
    pub retries: &'s mut Retries<'a>,
}

impl PodGroup {
    pub fn new(count: Replicas, phase: f64, start: Seconds, container_ready: Seconds) -> Self {
        Self {
            count,
            health: Health::Ready,
            phase,
            start,
            container_ready,
            backlog: 0.0,
            work: 0.0,
            load: 0.0,
            pending: VecDeque::new(),
            readiness: Prober::default(),
            liveness: Prober::default(),
            is_to_be_killed: false,
            back_off: None,
            forgiven_at: Seconds::LONG_AGO,
        }
    }

    /// The requests a second that one pod serves.
    #[inline]
    pub fn capacity(&self, requests: &Requests, now: f64) -> f64 {
        let is_warming = now < (self.container_ready + requests.warmup_length()).as_f64();
        let speed = if is_warming {
            requests.warming_speed()
        } else {
            1.0
        };
        speed * requests.server.settings.capacity()
    }

    /// Whether nothing sets it apart from a pod that was never strained.
    pub fn is_at_rest(&self, now: Seconds) -> bool {
        self.health == Health::Ready
            && self.backlog == 0.0
            && self.pending.is_empty()
            && self.readiness.is_at_rest()
            && self.liveness.is_at_rest()
            && now >= self.forgiven_at
    }

    /// Each pod gets this `share` of what is `offered`.
    #[inline]
    pub fn serve(
        &mut self,
        requests: &Requests,
        offered: &[Parcel],
        share: f64,
        step: &mut Step<'_, '_>,
    ) {
        let server = &*requests.server;
        let capacity = self.capacity(requests, step.from);
        let drain = capacity * step.length;
        let arriving = share * offered.iter().map(|parcel| parcel.count).sum::<f64>();
        self.load = arriving / drain;

        let mut admitted = arriving * (1.0 - server.rejected_by_chance(self.load));
        if let Some(places) = server.settings.max_waiting {
            admitted = admitted.min(f64::from(places) + drain - self.backlog);
        }
        let mut to_do = admitted;
        if server.settings.cancels {
            // What would start after its timeout is skipped.
            let in_time = capacity * server.settings.timeout_seconds + drain - self.backlog;
            to_do = to_do.min(in_time.max(0.0));
        }
        let before = self.backlog;
        self.backlog = (before + to_do - drain).max(0.0);
        // A pod that is offered just what it drains must not keep a backlog of rounding error.
        if self.backlog < 1e-9 * drain {
            self.backlog = 0.0;
        }
        self.work += before + to_do - self.backlog;
        while let Some((_, each)) = self.pending.pop_front_if(|(done, _)| *done <= step.from) {
            step.ledger.answer(self.for_all(each));
        }
        if arriving == 0.0 {
            return;
        }
        let behind_backlog = (before + self.backlog) / 2.0 / capacity;
        for parcel in offered {
            let each = Parcel {
                count: share * parcel.count,
                ..*parcel
            };
            let waited = behind_backlog + (step.from - parcel.sent);
            let wait = if waited > 0.0 {
                Wait::Fixed(waited)
            } else {
                Wait::Steady(Server::level_of(self.load))
            };
            self.admit(server, each, admitted / arriving, wait, step);
        }
    }

    /// One pod admits this `share` of a parcel, and rejects the rest.
    #[inline]
    fn admit(
        &mut self,
        server: &Server,
        parcel: Parcel,
        share: f64,
        wait: Wait,
        step: &mut Step<'_, '_>,
    ) {
        let pods = self.count.as_f64();
        let first_sent = parcel.first_sent(server);
        let count = parcel.count * share;
        let answered = server.answered(wait);
        if share < 1.0 {
            step.ledger.fail(pods * (parcel.count - count), first_sent);
        }
        step.retries.time_out(
            Parcel {
                count: pods * count * (1.0 - answered),
                ..parcel
            },
            step.ledger,
        );
        let each = Attempts {
            count,
            attempt: parcel.attempt,
            wait,
            first_sent,
        };
        match wait {
            _ if answered == 0.0 => {}
            Wait::Steady(_) => step.ledger.answer(self.for_all(each)),
            Wait::Fixed(wait) => {
                let done = parcel.sent + wait + server.settings.service_seconds;
                self.pending.push_back((done, each));
            }
        }
    }

    fn for_all(&self, each: Attempts) -> Attempts {
        Attempts {
            count: each.count * self.count.as_f64(),
            ..each
        }
    }

    /// Makes the probes that are due at `now`.
    pub fn probe(&mut self, requests: &Requests, now: Seconds) {
        if self.health == Health::Restarting {
            return;
        }
        let wait = self.backlog / self.capacity(requests, now.as_f64());
        self.readiness
            .tick(requests.readiness, now, self.phase, wait);
        self.liveness.tick(requests.liveness, now, self.phase, wait);
        self.is_to_be_killed |= self.liveness.has_failed(requests.liveness);
    }

    /// The next change of health that its probes call for, which it has then made.
    pub fn take_event(
        &mut self,
        requests: &Requests,
        now: Seconds,
        workload: &Workload,
    ) -> Option<Event> {
        let is_failing = self.is_to_be_killed || self.readiness.has_failed(requests.readiness);
        let pods = self.pods(now - workload.lifecycle.age_memory);
        let (health, event) = match self.health {
            Health::Ready if is_failing => (Health::Unready, Event::Unready(pods)),
            Health::Unready if self.is_to_be_killed => (Health::Restarting, {
                let back_off = self.restart(now, workload.startup);
                Event::Restart { pods, back_off }
            }),
            Health::Unready if !is_failing => (Health::Ready, Event::Ready(pods)),
            _ => return None,
        };
        self.health = health;
        Some(event)
    }

    /// Pods that started by `old` are all alike.
    fn pods(&self, old: Seconds) -> SomePods {
        let started = if self.start <= old {
            (Seconds::LONG_AGO, old)
        } else {
            (self.start, self.start)
        };
        SomePods {
            count: self.count,
            started,
        }
    }

    /// Returns the back-off.
    fn restart(&mut self, now: Seconds, startup: Seconds) -> Seconds {
        let remembered = self.back_off.filter(|_| now < self.forgiven_at);
        let back_off = remembered.unwrap_or_default();
        let next = remembered.map_or(FIRST_BACK_OFF, |last| (last + last).min(LONGEST_BACK_OFF));
        *self = Self {
            pending: std::mem::take(&mut self.pending),
            back_off: Some(next),
            forgiven_at: now + back_off + FORGIVEN_AFTER,
            ..Self::new(self.count, self.phase, self.start, now + back_off + startup)
        };
        back_off
    }

    /// Takes up to `most` pods out, as a group of their own.
    pub fn split_off(&mut self, most: Replicas) -> Self {
        let count = most.min(self.count);
        self.count -= count;
        Self {
            count,
            ..self.clone()
        }
    }

    /// The pods finish what they hold.
    pub fn finish(&mut self, ledger: &mut Ledger<'_>) {
        while let Some((_, each)) = self.pending.pop_front() {
            ledger.answer(self.for_all(each));
        }
    }

    /// The pods lose what they hold.
    pub fn lose_requests(
        &mut self,
        server: &Server,
        ledger: &mut Ledger<'_>,
        retries: &mut Retries<'_>,
    ) {
        while let Some((_, each)) = self.pending.pop_front() {
            let lost = self.for_all(each).count * server.answered(each.wait);
            retries.lose(lost, each.attempt, each.first_sent, ledger);
        }
    }
}
