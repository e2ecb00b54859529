//! A queue between the arrivals and the pods. Unlike other demand, its backlog depends on the replica count.

mod status;
mod waits;

use std::collections::VecDeque;

pub use status::QueueStatus;

use self::waits::{OldestAge, Waits};
use super::demand::Demand;
use super::scores::{Score, Scores};
use super::timeline::Stretches;
use super::timing::round_up;
use super::workload::Capacity;
use crate::base::units::{Amount, Replicas, Seconds};

/// A wait has to exceed its bound by more than this rounding error, in seconds, to be overload.
const WAIT_TOLERANCE: f64 = 1e-9;

/// The settings of the queue. Amounts are thousandths of a message.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Queue {
    /// The signal that gives the arrival rate, and the rate at which one Ready pod serves messages.
    pub capacity: Capacity,
    /// At most this many pods serve messages.
    pub partitions: Replicas,
    pub initial_backlog: Amount,
    /// A longer wait is overload.
    pub max_wait: Option<Seconds>,
    /// In core-seconds.
    pub cpu_per_message: f64,
}

/// The state of the queue when a reading was taken.
#[derive(Debug, Clone, Copy)]
pub struct Snapshot {
    time: Seconds,
    pub backlog: Amount,
    /// The mean CPU that serving messages took since the reading before.
    pub work: Amount,
    /// The queue when the reading was asked for.
    status_when_read: QueueStatus,
}

/// The queue during a run.
pub struct QueueState<'a> {
    queue: Queue,
    demand: &'a Demand,
    reading_interval: Seconds,
    now: Seconds,
    /// The totals so far. They are integers, updated at whole seconds, so that no message is lost to rounding.
    pub arrived: i128,
    pub served: i128,
    served_at_last_reading: i128,
    peak_backlog: i128,
    /// The readings that may still be asked for, oldest first.
    snapshots: VecDeque<Snapshot>,
    waits: Waits,
    /// The times at which the queue was not empty.
    backlogged: Stretches,
}

impl Queue {
    fn drain_rate(&self, ready: Replicas) -> Amount {
        self.capacity.per_pod.times(ready.min(self.partitions))
    }

    /// The CPU that it takes to serve messages at this rate.
    pub fn work(&self, rate: f64) -> Amount {
        Amount(1).scaled(rate * self.cpu_per_message)
    }
}

impl<'a> QueueState<'a> {
    /// The queue at time 0, with `ready` pods serving it.
    pub fn new(
        queue: Queue,
        demand: &'a Demand,
        reading_interval: Seconds,
        ready: Replicas,
    ) -> Self {
        let backlog = queue.initial_backlog;
        // With a backlog the pods work flat out. Without one they serve no more than arrives.
        let offered = if backlog > Amount::ZERO {
            Amount::MAX
        } else {
            demand.signals[queue.capacity.signal].values[0]
        };
        let serving_rate = offered.min(queue.drain_rate(ready));
        let first_reading = Snapshot {
            time: Seconds::ZERO,
            backlog,
            work: queue.work(serving_rate.as_f64()),
            status_when_read: QueueStatus::default(),
        };
        let mut waits = Waits::default();
        waits.enqueue(0.0, f64::INFINITY, backlog.as_f64());
        Self {
            queue,
            demand,
            reading_interval,
            now: Seconds::ZERO,
            arrived: backlog.0.into(),
            served: 0,
            served_at_last_reading: 0,
            peak_backlog: backlog.0.into(),
            snapshots: VecDeque::from([first_reading]),
            waits,
            backlogged: Stretches::default(),
        }
    }

    pub fn backlog(&self) -> Amount {
        let backlog = self.arrived - self.served;
        Amount(backlog.min(Amount::MAX.0.into()) as i64)
    }

    /// The reading that was taken at this time. Older ones are forgotten, so the times asked for must not decrease.
    pub fn reading(&mut self, taken: Seconds) -> Snapshot {
        while self.snapshots.len() > 1 && self.snapshots[0].time < taken {
            self.snapshots.pop_front();
        }
        Snapshot {
            status_when_read: self.status(),
            ..self.snapshots[0]
        }
    }

    fn status(&self) -> QueueStatus {
        let oldest_age = self
            .waits
            .oldest_arrival()
            .map(|since| self.now.as_f64() - since);
        QueueStatus {
            backlog: self.backlog(),
            arrival_rate: self.demand.value_at(self.queue.capacity.signal, self.now),
            oldest_age: Amount(1000).scaled(oldest_age.unwrap_or(0.0)),
        }
    }

    /// Runs the queue through `from..to`, during which `ready` pods serve it, and takes the readings that fall due.
    pub fn serve(
        &mut self,
        mut from: Seconds,
        to: Seconds,
        ready: Replicas,
        overloads: &mut Stretches,
    ) {
        let demand = self.demand;
        let arrival_rates = &demand.signals[self.queue.capacity.signal].values;
        let drain_rate = self.queue.drain_rate(ready);
        while from < to {
            let next_reading = round_up(from + Seconds(1), self.reading_interval);
            let until = next_reading.min(to);
            for (index, start, end) in demand.pieces(from, until) {
                self.serve_at_constant_rates(
                    start,
                    end,
                    arrival_rates[index],
                    drain_rate,
                    overloads,
                );
            }
            if until == next_reading {
                self.take_reading(until);
            }
            from = until;
        }
        self.now = to;
    }

    fn take_reading(&mut self, time: Seconds) {
        let newly_served = (self.served - self.served_at_last_reading) as i64;
        self.served_at_last_reading = self.served;
        let serving_rate = newly_served as f64 / self.reading_interval.as_f64();
        self.snapshots.push_back(Snapshot {
            time,
            backlog: self.backlog(),
            work: self.queue.work(serving_rate),
            status_when_read: QueueStatus::default(),
        });
    }

    fn serve_at_constant_rates(
        &mut self,
        from: Seconds,
        to: Seconds,
        arrival_rate: Amount,
        drain_rate: Amount,
        overloads: &mut Stretches,
    ) {
        let length = i128::from((to - from).0);
        let backlog_before = self.arrived - self.served;
        self.arrived += i128::from(arrival_rate.0) * length;
        let servable = i128::from(drain_rate.0) * length;
        self.served = self.arrived.min(self.served + servable);
        let backlog_after = self.arrived - self.served;
        if backlog_before == 0 && backlog_after == 0 {
            return;
        }
        self.peak_backlog = self.peak_backlog.max(backlog_after);

        // Messages wait only until the queue runs empty, which can be at any fraction of a second.
        let from = from.as_f64();
        let backlogged_until = if backlog_after > 0 {
            to.as_f64()
        } else {
            from + backlog_before as f64 / (drain_rate - arrival_rate).as_f64()
        };
        self.backlogged.add(from, backlogged_until);
        let delayed = arrival_rate.as_f64() * (backlogged_until - from);
        self.waits.enqueue(from, arrival_rate.as_f64(), delayed);
        let max_wait = self.queue.max_wait.map_or(f64::INFINITY, Seconds::as_f64);
        let on_span = |age| add_overload(age, max_wait, overloads);
        self.waits
            .serve(from, backlogged_until, drain_rate.as_f64(), on_span);
        if backlog_after == 0 {
            self.waits.clear();
        }
    }

    /// Sets the queue's scores at the end of the run.
    pub fn finish(self, scores: &mut Scores) {
        let end = self.demand.end().as_f64();
        let waits = self.waits.finish(end, self.arrived as f64);
        let time_to_drain = self.backlogged.longest;
        scores.set(Score::PeakBacklog, self.peak_backlog as f64 / 1000.0);
        scores.set(Score::LongestWaitSeconds, to_millisecond(waits.longest));
        scores.set(Score::P95WaitSeconds, to_millisecond(waits.p95));
        scores.set(Score::TimeToDrainSeconds, to_millisecond(time_to_drain));
    }
}

/// Adds the part of a span in which the oldest message has waited longer than `max_wait`.
#[inline]
fn add_overload(age: OldestAge, max_wait: f64, overloads: &mut Stretches) {
    let OldestAge {
        from,
        to,
        at_start,
        at_end,
    } = age;
    let starts_overloaded = at_start > max_wait + WAIT_TOLERANCE;
    let ends_overloaded = at_end > max_wait + WAIT_TOLERANCE;
    let crossing = || from + (to - from) * (max_wait - at_start) / (at_end - at_start);
    if starts_overloaded && ends_overloaded {
        overloads.add(from, to);
    } else if starts_overloaded {
        overloads.add(from, crossing().min(to));
    } else if ends_overloaded {
        overloads.add(crossing().max(from), to);
    }
}

/// Rounds a time in seconds to the millisecond. Finer digits of a queue's times are rounding error.
pub fn to_millisecond(seconds: f64) -> f64 {
    (seconds * 1000.0).round() / 1000.0
}
