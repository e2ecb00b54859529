//! The time in which every pod is well within its capacity. It only has to be counted.

use super::ledger::Ledger;
use super::server::{LEVELS, Server};
use super::settings::Requests;
use crate::base::units::{Amount, Replicas, Seconds};
use crate::sim::demand::{Demand, Signal};
use crate::sim::pods::Pods;

/// The pods soon change, so the search for the next strain goes no further than this many samples.
const LOOK_AHEAD: usize = 32 * Signal::BLOCK;

pub struct Calm<'a> {
    requests: &'a Requests,
    demand: &'a Demand,
    /// At each level, the integral of the signal that the requests follow.
    offered: [f64; LEVELS],
    ready: Replicas,
    warming: Replicas,
}

/// How long the calm lasts, if the pods stay.
#[derive(Debug, Clone, Copy)]
pub struct Outlook {
    pub until: Seconds,
    /// Otherwise it only has to be worked out again then.
    pub ends_in_strain: bool,
}

impl<'a> Calm<'a> {
    pub fn new(requests: &'a Requests, demand: &'a Demand) -> Self {
        Self {
            requests,
            demand,
            offered: [0.0; LEVELS],
            ready: Replicas::ZERO,
            warming: Replicas::ZERO,
        }
    }

    /// Takes these pods from `now` on.
    pub fn begin(&mut self, now: Seconds, pods: &Pods) -> Outlook {
        let mut warm_at = Seconds::NEVER;
        self.ready = pods.ready();
        self.warming = Replicas::ZERO;
        for cohort in pods.young().iter().filter(|cohort| cohort.is_ready) {
            let until = cohort.container.ready + self.requests.warmup_length();
            if until > now {
                self.warming += cohort.count;
                warm_at = warm_at.min(until);
            }
        }
        let times = &self.demand.times;
        let first = self.demand.index_at(now);
        // The last sample ends the run, and so is never served.
        let last = times.len() - 1;
        let samples = first..last.min(first + LOOK_AHEAD);
        let horizon = if samples.end == last {
            Seconds::NEVER
        } else {
            times[samples.end]
        };
        let strained = self
            .first_strained(samples)
            .map(|sample| times[sample].max(now));
        match strained {
            Some(until) if until < warm_at => Outlook {
                until,
                ends_in_strain: true,
            },
            _ => Outlook {
                until: horizon.min(warm_at),
                ends_in_strain: false,
            },
        }
    }

    fn first_strained(&self, samples: std::ops::Range<usize>) -> Option<usize> {
        let Requests {
            full,
            memory_limit,
            server,
            ..
        } = self.requests;
        let slowest = if self.warming > Replicas::ZERO {
            self.requests.warming_speed()
        } else {
            1.0
        };
        let most = full
            .per_pod
            .times(self.ready)
            .scaled(server.calm_load * slowest);
        let first_above = |signal: usize, most: Amount| {
            self.demand.signals[signal].first_above(samples.clone(), most)
        };
        let limit = memory_limit.filter(|_| self.ready > Replicas::ZERO);
        let out_of_memory =
            limit.and_then(|limit| first_above(limit.signal, limit.per_pod.times(self.ready)));
        first_above(full.signal, most)
            .into_iter()
            .chain(out_of_memory)
            .min()
    }

    pub fn pass(&mut self, from: Seconds, to: Seconds, ledger: &mut Ledger<'_>) {
        self.serve(self.ready - self.warming, 1.0, from, to, ledger);
        self.serve(
            self.warming,
            self.requests.warming_speed(),
            from,
            to,
            ledger,
        );
    }

    /// For some of the Ready pods, which serve at this share of their capacity.
    #[inline(always)]
    fn serve(
        &mut self,
        pods: Replicas,
        speed: f64,
        from: Seconds,
        to: Seconds,
        ledger: &mut Ledger<'_>,
    ) {
        if pods == Replicas::ZERO {
            return;
        }
        let full = self.requests.full;
        let values = &self.demand.signals[full.signal].values;
        let share = pods.as_f64() / self.ready.as_f64();
        let load_per_value = 1.0 / (full.per_pod.as_f64() * self.ready.as_f64() * speed);
        let first = self.demand.index_at(from);
        let mut start = from;
        for (value, &next) in values[first..].iter().zip(&self.demand.times[first + 1..]) {
            let level = Server::level_of(value.as_f64() * load_per_value);
            self.offered[level] += share * value.as_f64() * (next.min(to) - start).as_f64();
            if next >= to {
                break;
            }
            start = next;
        }
        if ledger.keeps_rows() {
            for (sample, from, to) in self.demand.pieces(from, to) {
                let value = values[sample].as_f64();
                let level = Server::level_of(value * load_per_value);
                ledger.enter_calm_rows(level, share * value * self.requests_per_value(), from, to);
            }
        }
    }

    fn requests_per_value(&self) -> f64 {
        self.requests.server.settings.capacity() / self.requests.full.per_pod.as_f64()
    }

    pub fn finish(&self, ledger: &mut Ledger<'_>) {
        for (level, &offered) in self.offered.iter().enumerate() {
            if offered > 0.0 {
                ledger.enter_calm_total(level, offered * self.requests_per_value());
            }
        }
    }
}
