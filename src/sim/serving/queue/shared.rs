//! A fluid of messages that all pods drain together, first in, first out.

use std::collections::VecDeque;

use super::Queue;
use super::backlog::{Backlog, Inflow, PodChange, Summary};
use super::waits::{OldestAge, TOUCHING_GAP, Waits};
use crate::base::units::{Replicas, Seconds};
use crate::sim::scoring::periods::Periods;

pub struct Shared {
    queue: Queue,
    ready: Replicas,
    is_paused: bool,
    arrived: f64,
    /// It is exact while the rates are whole amounts, since it changes by whole seconds of them.
    length: f64,
    peak: f64,
    /// The messages that are waiting, oldest first.
    waiting: VecDeque<Arrivals>,
    waits: Waits,
    /// The times at which the queue was not empty.
    backlogged: Periods,
}

/// Messages that arrived at a constant rate and are still waiting.
#[derive(Debug, Clone, Copy)]
struct Arrivals {
    /// When the oldest of them arrived.
    since: f64,
    /// Infinite for the initial backlog, which arrives all at once.
    rate: f64,
    amount: f64,
}

impl Shared {
    pub fn new(queue: Queue, ready: Replicas) -> Self {
        let initial = queue.initial_backlog.as_f64();
        let mut shared = Self {
            queue,
            ready,
            is_paused: false,
            arrived: initial,
            length: initial,
            peak: initial,
            waiting: VecDeque::new(),
            waits: Waits::default(),
            backlogged: Periods::default(),
        };
        shared.enqueue(0.0, f64::INFINITY, initial);
        shared
    }

    #[inline(always)]
    fn drain_rate(&self) -> f64 {
        if self.is_paused {
            0.0
        } else {
            self.queue.drain_rate(self.ready)
        }
    }

    /// Adds `amount` messages that arrive at `rate` from `since` on.
    fn enqueue(&mut self, since: f64, rate: f64, amount: f64) {
        if amount == 0.0 {
            return;
        }
        match self.waiting.back_mut() {
            Some(last) if last.is_continued_by(since, rate) => last.amount += amount,
            _ => self.waiting.push_back(Arrivals {
                since,
                rate,
                amount,
            }),
        }
    }

    /// Serves messages at `rate` from `now` to `until`, during which the queue is not empty.
    fn serve(&mut self, mut now: f64, until: f64, rate: f64, overloads: &mut Periods) {
        while now < until
            && let Some(oldest) = self.waiting.front_mut()
        {
            let servable = (until - now) * rate;
            let serves_all = oldest.amount <= servable;
            let amount = if serves_all { oldest.amount } else { servable };
            let end = if serves_all {
                now + amount / rate
            } else {
                until
            };

            let at_start = now - oldest.since;
            oldest.since += amount / oldest.rate;
            oldest.amount -= amount;
            let at_end = end - oldest.since;

            let age = OldestAge {
                from: now,
                to: end,
                at_start,
                at_end,
            };
            age.add_overload(self.queue.max_wait, overloads);
            self.waits.record(amount, at_start, at_end);
            if serves_all {
                self.waiting.pop_front();
            }
            now = end;
        }
    }
}

impl Backlog for Shared {
    fn advance(&mut self, &inflow: &Inflow, overloads: &mut Periods) -> f64 {
        let Inflow { arrival_rate, .. } = inflow;
        let drain_rate = self.drain_rate();
        let length_before = self.length;
        self.arrived += inflow.arrivals();
        self.length = self.length_after(&inflow);
        let served = length_before + inflow.arrivals() - self.length;
        if length_before == 0.0 && self.length == 0.0 {
            return served;
        }
        self.peak = self.peak.max(self.length);

        // Messages wait only until the queue runs empty, which can be at any fraction of a second.
        let from = inflow.from.as_f64();
        let mut backlogged_until = inflow.to.as_f64();
        if self.length == 0.0 && drain_rate > arrival_rate {
            backlogged_until =
                backlogged_until.min(from + length_before / (drain_rate - arrival_rate));
        }
        self.backlogged.add(from, backlogged_until);
        self.enqueue(from, arrival_rate, arrival_rate * (backlogged_until - from));
        self.serve(from, backlogged_until, drain_rate, overloads);
        if self.length == 0.0 {
            // Whatever still seems to be waiting is rounding error.
            self.waiting.clear();
        }
        served
    }

    fn note_change(&mut self, change: PodChange) {
        self.ready = change.ready;
    }

    fn set_paused(&mut self, is_paused: bool) {
        self.is_paused = is_paused;
    }

    fn length(&self) -> f64 {
        self.length
    }

    #[inline(always)]
    fn length_after(&self, inflow: &Inflow) -> f64 {
        let offered = self.length + inflow.arrivals();
        (offered - self.drain_rate() * inflow.seconds()).max(0.0)
    }

    fn oldest_arrival_after(&self, inflow: Inflow) -> Option<f64> {
        if self.length_after(&inflow) == 0.0 {
            return None;
        }
        let mut served = self.drain_rate() * inflow.seconds();
        for arrivals in &self.waiting {
            if served < arrivals.amount {
                return Some(arrivals.since + served / arrivals.rate);
            }
            served -= arrivals.amount;
        }
        Some(inflow.arrival_of(served))
    }

    fn finish(mut self: Box<Self>, end: Seconds) -> Summary {
        for unserved in &self.waiting {
            let first_wait = end.as_f64() - unserved.since;
            let last_wait = first_wait - unserved.amount / unserved.rate;
            self.waits.record(unserved.amount, first_wait, last_wait);
        }
        Summary {
            peak: self.peak,
            waits: self.waits.finish(self.arrived, self.queue.max_wait),
            time_to_drain: self.backlogged.longest,
            interrupted_jobs: None,
        }
    }
}

impl Arrivals {
    /// Whether new arrivals have the same rate as these, and start when these end.
    fn is_continued_by(&self, since: f64, rate: f64) -> bool {
        self.rate == rate && (self.since + self.amount / rate - since).abs() < TOUCHING_GAP
    }
}
