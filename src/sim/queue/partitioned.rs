//! A fluid of messages that is spread evenly over partitions, each drained by the pod that owns it.
//!
//! Every partition gets the same arrivals, so its whole state is one offset: how much of them has
//! been served. Neighbours with the same offset are followed together, as a class. A consumer takes
//! the oldest message of its partitions first, and the first consumers own the most, so offsets
//! never fall from one partition to the next: the first class is always the furthest behind.
//!
//! Offsets and rates are those of the whole topic, as if all its partitions were like this one.

use std::ops::Range;

use super::Queue;
use super::assignment::Assignment;
use super::backlog::{Backlog, PodChange, Span, Summary};
use super::log::Log;
use super::waits::{OldestAge, Waits};
use crate::base::units::{Replicas, Seconds};
use crate::sim::timeline::Stretches;

/// A rebalance keeps this many different offsets. Beyond that it evens out the closest.
const MAX_OFFSETS: usize = 64;

pub struct Partitioned {
    queue: Queue,
    partitions: Replicas,
    ready: Replicas,
    is_paused: bool,
    /// Each is either all the partitions of some consumers that own equally many, or a part of one consumer's.
    classes: Vec<Class>,
    log: Log,
    arrived: f64,
    peak: f64,
    waits: Waits,
    /// The times at which some partition was not empty.
    backlogged: Stretches,
}

/// Neighbouring partitions that are equally far behind.
#[derive(Debug, Clone)]
struct Class {
    partitions: Range<i64>,
    offset: f64,
    /// How fast the offset rises while there is a backlog and no pause.
    drain_rate: f64,
    /// Its consumer also owns the next class, which waits until this one has caught up with it.
    shares_consumer: bool,
}

impl Partitioned {
    pub fn new(queue: Queue, partitions: Replicas, ready: Replicas) -> Self {
        let initial = queue.initial_backlog.as_f64();
        let mut topic = Self {
            queue,
            partitions,
            ready,
            is_paused: false,
            classes: vec![Class::new(0..partitions.0, 0.0)],
            log: Log::default(),
            arrived: initial,
            peak: initial,
            waits: Waits::default(),
            backlogged: Stretches::default(),
        };
        topic.log.append(0.0, f64::INFINITY, initial);
        topic.rebalance();
        topic
    }

    fn rebalance(&mut self) {
        self.classes.dedup_by(|class, before| {
            let is_level = class.offset <= before.offset;
            if is_level {
                before.partitions.end = class.partitions.end;
            }
            is_level
        });
        while self.classes.len() > MAX_OFFSETS {
            self.even_out_closest();
        }
        let assignment = Assignment::new(self.partitions, self.ready);
        for class in std::mem::take(&mut self.classes) {
            let Range { mut start, end } = class.partitions;
            let first_owned = assignment.owned_with(start);
            let last_owned = assignment.owned_with(end - 1);
            // A consumer that is shared with another class is cut off from the rest.
            let mut cuts = [
                if first_owned.start < start {
                    first_owned.end
                } else {
                    start
                },
                assignment.end_of_extras(),
                if last_owned.end > end {
                    last_owned.start
                } else {
                    end
                },
                end,
            ];
            cuts.sort_unstable();
            for cut in cuts {
                if start < cut && cut <= end {
                    self.classes.push(Class::new(start..cut, class.offset));
                    start = cut;
                }
            }
        }
        self.set_drain_rates();
    }

    /// Joins the two neighbours whose offsets differ least, and keeps their backlog.
    fn even_out_closest(&mut self) {
        let gap = |index: usize| self.classes[index + 1].offset - self.classes[index].offset;
        let indices = 0..self.classes.len() - 1;
        let closest = indices.min_by(|&first, &second| gap(first).total_cmp(&gap(second)));
        let index = closest.unwrap_or(0);
        let ahead = self.classes.remove(index + 1);
        let class = &mut self.classes[index];
        class.partitions.end = ahead.partitions.end;
        class.offset += (ahead.offset - class.offset) * ahead.size() / class.size();
    }

    fn set_drain_rates(&mut self) {
        let assignment = Assignment::new(self.partitions, self.ready);
        let for_one_partition = self.queue.rate_per_pod * self.partitions.as_f64();
        for class in &mut self.classes {
            let owned = assignment.owned_with(class.partitions.start);
            let has_turn = self.ready > Replicas::ZERO && class.partitions.start == owned.start;
            let served_together = class.partitions.end.min(owned.end) - owned.start;
            class.shares_consumer = class.partitions.end < owned.end;
            class.drain_rate = if has_turn {
                for_one_partition / served_together as f64
            } else {
                0.0
            };
        }
    }

    fn drain_rate(&self, index: usize) -> f64 {
        if self.is_paused {
            0.0
        } else {
            self.classes[index].drain_rate
        }
    }

    fn is_empty(&self) -> bool {
        self.classes[0].offset >= self.log.end
    }

    /// Whether a class is empty, and stays so at this arrival rate.
    fn keeps_up(&self, index: usize, arrival_rate: f64) -> bool {
        let class = &self.classes[index];
        let is_empty = class.offset >= self.log.end && !class.shares_consumer;
        is_empty && self.drain_rate(index) >= arrival_rate
    }

    /// The seconds until a class reaches the next class of its consumer, or else runs empty.
    fn time_to_catch_up(&self, index: usize, arrival_rate: f64) -> f64 {
        let class = &self.classes[index];
        let (goal, goal_rate) = if class.shares_consumer {
            (self.classes[index + 1].offset, 0.0)
        } else {
            (self.log.end, arrival_rate)
        };
        let closing_rate = self.drain_rate(index) - goal_rate;
        if closing_rate <= 0.0 || self.keeps_up(index, arrival_rate) {
            return f64::INFINITY;
        }
        (goal - class.offset).max(0.0) / closing_rate
    }

    /// Goes on to `until`, or to the earlier time at which a class catches up. Returns that time.
    fn step(&mut self, now: f64, until: f64, arrival_rate: f64, overloads: &mut Stretches) -> f64 {
        let mut seconds = until - now;
        let mut caught_up = None;
        for index in 0..self.classes.len() {
            let needed = self.time_to_catch_up(index, arrival_rate);
            if needed <= seconds {
                seconds = needed;
                caught_up = Some(index);
            }
        }
        let end = caught_up.map_or(until, |_| until.min(now + seconds));
        self.backlogged.add(now, end);

        let log_end_before = self.log.end;
        self.log.append(now, arrival_rate, arrival_rate * seconds);
        for index in 0..self.classes.len() {
            let was_empty = self.classes[index].offset >= log_end_before;
            if was_empty && self.drain_rate(index) >= arrival_rate {
                self.classes[index].offset = self.log.end;
            } else {
                self.serve(index, now..end, overloads);
            }
        }
        if let Some(index) = caught_up {
            self.complete_catching_up(index);
        }
        self.peak = self.peak.max(self.length());
        end
    }

    /// Leaves no rounding error between a class and what it has reached.
    fn complete_catching_up(&mut self, index: usize) {
        if self.classes[index].shares_consumer {
            let behind = self.classes.remove(index);
            self.classes[index].partitions.start = behind.partitions.start;
            self.set_drain_rates();
        } else {
            // No partition is further behind than one before it.
            for class in &mut self.classes[index..] {
                class.offset = self.log.end;
            }
        }
    }

    /// Drains a class that has a backlog throughout this time.
    fn serve(&mut self, index: usize, time: Range<f64>, overloads: &mut Stretches) {
        let rate = self.drain_rate(index);
        let class = &mut self.classes[index];
        let share = class.size() / self.partitions.as_f64();
        let mut now = time.start;
        while now < time.end
            && let Some((segment, segment_end)) = self.log.segment_at(class.offset)
        {
            let reachable = class.offset + (time.end - now) * rate;
            let reached = reachable.min(segment_end);
            let to = if reachable > segment_end {
                time.end.min(now + (segment_end - class.offset) / rate)
            } else {
                time.end
            };
            let age = OldestAge {
                from: now,
                to,
                at_start: now - segment.arrival_of(class.offset),
                at_end: to - segment.arrival_of(reached),
            };
            if index == 0 {
                age.add_overload(self.queue.max_wait, overloads);
            }
            let amount = share * (reached - class.offset);
            self.waits.record(amount, age.at_start, age.at_end);
            class.offset = reached;
            now = to;
        }
    }
}

impl Backlog for Partitioned {
    fn advance(&mut self, span: Span, overloads: &mut Stretches) -> f64 {
        let arrivals = span.arrival_rate * (span.to - span.from).as_f64();
        let offered = self.length() + arrivals;
        self.arrived += arrivals;
        let mut now = span.from.as_f64();
        let until = span.to.as_f64();
        while now < until && !self.keeps_up(0, span.arrival_rate) {
            now = self.step(now, until, span.arrival_rate, overloads);
            if self.is_empty() {
                self.log = Log::default();
                self.classes = vec![Class::new(0..self.partitions.0, 0.0)];
                self.rebalance();
            }
        }
        offered - self.length()
    }

    fn note_change(&mut self, change: PodChange) {
        self.ready = change.ready;
        self.rebalance();
    }

    fn set_paused(&mut self, is_paused: bool) {
        self.is_paused = is_paused;
    }

    fn length(&self) -> f64 {
        let lag = |class: &Class| (self.log.end - class.offset) * class.size();
        self.classes.iter().map(lag).sum::<f64>() / self.partitions.as_f64()
    }

    fn oldest_arrival(&self) -> Option<f64> {
        let offset = self.classes[0].offset;
        let (segment, _) = self.log.segment_at(offset)?;
        Some(segment.arrival_of(offset))
    }

    fn finish(mut self: Box<Self>, end: Seconds) -> Summary {
        for class in &self.classes {
            let share = class.size() / self.partitions.as_f64();
            let mut offset = class.offset;
            while let Some((segment, segment_end)) = self.log.segment_at(offset) {
                let first_wait = end.as_f64() - segment.arrival_of(offset);
                let last_wait = end.as_f64() - segment.arrival_of(segment_end);
                self.waits
                    .record(share * (segment_end - offset), first_wait, last_wait);
                offset = segment_end;
            }
        }
        Summary {
            peak: self.peak,
            waits: self.waits.finish(self.arrived),
            time_to_drain: self.backlogged.longest,
            interrupted_jobs: None,
        }
    }
}

impl Class {
    fn new(partitions: Range<i64>, offset: f64) -> Self {
        Self {
            partitions,
            offset,
            drain_rate: 0.0,
            shares_consumer: false,
        }
    }

    fn size(&self) -> f64 {
        (self.partitions.end - self.partitions.start) as f64
    }
}
