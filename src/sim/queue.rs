//! A queue between the arrivals and the pods. Its backlog depends on the replicas, which closes the loop.

use std::collections::VecDeque;

use super::demand::Demand;
use super::scores::{Score, Scores};
use super::timeline::Stretches;
use super::timing::round_up;
use super::waits::Waits;
use super::workload::Capacity;
use crate::base::units::{Amount, Replicas, Seconds};

/// Amounts are thousandths of a message.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Queue {
    /// The arrivals a second, and what one Ready pod drains a second.
    pub capacity: Capacity,
    /// At most this many pods drain.
    pub partitions: Replicas,
    pub initial_backlog: Amount,
    /// A longer wait is overload.
    pub max_wait: Option<Seconds>,
    /// In core-seconds.
    pub cpu_per_message: f64,
}

/// The queue at a reading.
#[derive(Debug, Clone, Copy)]
pub struct Snapshot {
    time: Seconds,
    pub backlog: Amount,
    /// The CPU that the work took over the reading's window.
    pub work: Amount,
}

pub struct QueueState<'a> {
    queue: Queue,
    demand: &'a Demand,
    reading_interval: Seconds,
    /// Whole thousandths at whole seconds, so that no message is lost to rounding.
    pub arrived: i128,
    pub served: i128,
    served_at_last_reading: i128,
    peak: i128,
    snapshots: VecDeque<Snapshot>,
    waits: Waits,
    backlogged: Stretches,
}

impl Queue {
    fn drain_rate(&self, ready: Replicas) -> Amount {
        self.capacity.per_pod.times(ready.min(self.partitions))
    }

    /// What serving this many messages a second takes.
    pub fn work(&self, rate: f64) -> Amount {
        Amount(1).scaled(rate * self.cpu_per_message)
    }
}

impl<'a> QueueState<'a> {
    pub fn new(
        queue: Queue,
        demand: &'a Demand,
        reading_interval: Seconds,
        ready: Replicas,
    ) -> Self {
        let backlog = queue.initial_backlog;
        let offered = if backlog > Amount::ZERO {
            Amount::MAX
        } else {
            demand.signals[queue.capacity.signal].values[0]
        };
        let work = queue.work(offered.min(queue.drain_rate(ready)).as_f64());
        let mut waits = Waits::default();
        waits.enqueue(0.0, f64::INFINITY, backlog.as_f64());
        Self {
            queue,
            demand,
            reading_interval,
            arrived: backlog.0.into(),
            served: 0,
            served_at_last_reading: 0,
            peak: backlog.0.into(),
            snapshots: [Snapshot {
                time: Seconds::ZERO,
                backlog,
                work,
            }]
            .into(),
            waits,
            backlogged: Stretches::default(),
        }
    }

    pub fn backlog(&self) -> Amount {
        Amount((self.arrived - self.served).min(Amount::MAX.0.into()) as i64)
    }

    /// Times must not decrease.
    pub fn reading(&mut self, taken: Seconds) -> Snapshot {
        while self.snapshots.len() > 1 && self.snapshots[0].time < taken {
            self.snapshots.pop_front();
        }
        self.snapshots[0]
    }

    /// Runs the queue through `from..to`, during which `ready` pods drain it.
    pub fn serve(
        &mut self,
        mut from: Seconds,
        to: Seconds,
        ready: Replicas,
        overloads: &mut Stretches,
    ) {
        let (demand, drain) = (self.demand, self.queue.drain_rate(ready));
        while from < to {
            let reading = round_up(from + Seconds(1), self.reading_interval);
            for (index, from, to) in demand.pieces(from, reading.min(to)) {
                self.flow(
                    from,
                    to,
                    demand.signals[self.queue.capacity.signal].values[index],
                    drain,
                    overloads,
                );
            }
            from = reading.min(to);
            if from == reading {
                let served =
                    self.served - std::mem::replace(&mut self.served_at_last_reading, self.served);
                let work = self
                    .queue
                    .work(served as i64 as f64 / self.reading_interval.as_f64());
                self.snapshots.push_back(Snapshot {
                    time: reading,
                    backlog: self.backlog(),
                    work,
                });
            }
        }
    }

    fn flow(
        &mut self,
        from: Seconds,
        to: Seconds,
        arrival: Amount,
        drain: Amount,
        overloads: &mut Stretches,
    ) {
        let (length, before) = (i128::from((to - from).0), self.arrived - self.served);
        self.arrived += i128::from(arrival.0) * length;
        self.served = self.arrived.min(self.served + i128::from(drain.0) * length);
        let after = self.arrived - self.served;
        if before == 0 && after == 0 {
            return;
        }
        self.peak = self.peak.max(after);
        let (from, to) = (from.as_f64(), to.as_f64());
        let busy_until = if after > 0 {
            to
        } else {
            from + before as f64 / (drain - arrival).as_f64()
        };
        self.backlogged.add(from, busy_until);
        self.waits.enqueue(
            from,
            arrival.as_f64(),
            arrival.as_f64() * (busy_until - from),
        );
        let bound = self.queue.max_wait.map_or(f64::INFINITY, Seconds::as_f64);
        self.waits.serve(
            from,
            busy_until,
            drain.as_f64(),
            |[from, to], [first, last]| {
                let crossing = from + (to - from) * (bound - first) / (last - first);
                match (first > bound + 1e-9, last > bound + 1e-9) {
                    (true, true) => overloads.add(from, to),
                    (true, false) => overloads.add(from, crossing.min(to)),
                    (false, true) => overloads.add(crossing.max(from), to),
                    (false, false) => {}
                }
            },
        );
        if after == 0 {
            self.waits.clear();
        }
    }

    pub fn finish(self, scores: &mut Scores) {
        let (longest, p95) = self
            .waits
            .finish(self.demand.end().as_f64(), self.arrived as f64);
        scores.set(Score::PeakBacklog, self.peak as f64 / 1000.0);
        scores.set(Score::LongestWaitSeconds, to_millisecond(longest));
        scores.set(Score::P95WaitSeconds, to_millisecond(p95));
        scores.set(
            Score::TimeToDrainSeconds,
            to_millisecond(self.backlogged.longest),
        );
    }
}

/// Below a millisecond a queue's times are rounding error.
pub fn to_millisecond(seconds: f64) -> f64 {
    (seconds * 1000.0).round() / 1000.0
}
