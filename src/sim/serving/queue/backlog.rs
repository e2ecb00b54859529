//! What the kinds of backlog have in common. Amounts are thousandths of a message, and times are seconds.

use super::waits::WaitSummary;
use crate::base::units::{Replicas, Seconds};
use crate::sim::pods::Turnover;
use crate::sim::scoring::periods::Periods;

/// The messages in a queue, and the pods that take them.
pub trait Backlog {
    /// Lets an inflow pass, and adds to `overloads` the times at which a message has waited too long.
    /// Returns the work done, as an amount of messages.
    fn advance(&mut self, inflow: &Inflow, overloads: &mut Periods) -> f64;

    fn note_change(&mut self, change: PodChange);

    /// While the pods are paused, they take no message.
    fn set_paused(&mut self, is_paused: bool);

    /// The amount that a scaler is told of.
    fn length(&self) -> f64;

    /// The same once an inflow has passed. For jobs the inflow is empty.
    fn length_after(&self, inflow: &Inflow) -> f64;

    /// When the oldest message of that amount arrived.
    fn oldest_arrival_after(&self, inflow: Inflow) -> Option<f64>;

    fn finish(self: Box<Self>, end: Seconds) -> Summary;
}

/// A time during which neither the arrival rate nor the pods change.
#[derive(Debug, Clone, Copy, Default)]
pub struct Inflow {
    pub from: Seconds,
    pub to: Seconds,
    pub arrival_rate: f64,
}

impl Inflow {
    #[inline(always)]
    pub fn seconds(self) -> f64 {
        (self.to - self.from).as_f64()
    }

    #[inline(always)]
    pub fn arrivals(self) -> f64 {
        self.arrival_rate * self.seconds()
    }

    /// When this much had arrived in it.
    pub fn arrival_of(self, amount: f64) -> f64 {
        let arrival = self.from.as_f64() + amount / self.arrival_rate;
        arrival.min(self.to.as_f64())
    }
}

/// A change of the Ready pods.
#[derive(Debug, Clone, Copy)]
pub struct PodChange {
    /// How many there are now.
    pub ready: Replicas,
    pub turnover: Turnover,
    /// The pods that stopped made way for a newer revision.
    pub is_rollout: bool,
}

/// A backlog over a whole run.
pub struct Summary {
    pub peak: f64,
    pub waits: WaitSummary,
    /// The longest time for which the queue was not empty.
    pub time_to_drain: f64,
    /// None for a fluid.
    pub interrupted_jobs: Option<u64>,
}
