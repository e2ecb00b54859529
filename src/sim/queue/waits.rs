//! How long messages wait in a first-in, first-out queue. Times are in seconds.
//!
//! Messages are treated as a fluid that arrives and leaves at constant rates between events. The waits of the messages
//! served between two events are then spread evenly over a range, and no single message has to be tracked.

use std::collections::VecDeque;

/// Arrivals that are this close in time follow each other without a gap.
const TOUCHING_GAP: f64 = 1e-6;
/// The search for the percentile stops when it is known this precisely.
const PERCENTILE_PRECISION: f64 = 1e-5;

#[derive(Debug, Default)]
pub struct Waits {
    /// The messages that are waiting, oldest first.
    waiting: VecDeque<Arrivals>,
    /// The waits of the messages that have been served.
    recorded: Vec<WaitRange>,
    longest: f64,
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

/// Messages whose waits are spread evenly from `shortest` to `longest`.
#[derive(Debug, Clone, Copy)]
struct WaitRange {
    amount: f64,
    shortest: f64,
    longest: f64,
}

/// A span of time over which the age of the oldest waiting message changes linearly.
#[derive(Debug, Clone, Copy)]
pub struct OldestAge {
    pub from: f64,
    pub to: f64,
    pub at_start: f64,
    pub at_end: f64,
}

/// The waits of a whole run.
pub struct WaitSummary {
    pub longest: f64,
    pub p95: f64,
}

impl Waits {
    /// Adds `amount` messages that arrive at `rate` from `since` on.
    pub fn enqueue(&mut self, since: f64, rate: f64, amount: f64) {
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

    /// Serves messages at `rate` from `now` to `until`, during which the queue is not empty. Reports the oldest
    /// message's age over that time to `on_span`, one linear span after another.
    pub fn serve(
        &mut self,
        mut now: f64,
        until: f64,
        rate: f64,
        mut on_span: impl FnMut(OldestAge),
    ) {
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

            on_span(OldestAge {
                from: now,
                to: end,
                at_start,
                at_end,
            });
            self.record(amount, at_start, at_end);
            if serves_all {
                self.waiting.pop_front();
            }
            now = end;
        }
    }

    /// When the oldest message that still waits arrived.
    pub fn oldest_arrival(&self) -> Option<f64> {
        self.waiting.front().map(|oldest| oldest.since)
    }

    /// Call this when the queue has run empty. Whatever still seems to be waiting is rounding error.
    pub fn clear(&mut self) {
        self.waiting.clear();
    }

    /// Records messages whose waits run evenly from that of the first to that of the last.
    fn record(&mut self, amount: f64, first_wait: f64, last_wait: f64) {
        let range = WaitRange {
            amount,
            shortest: first_wait.min(last_wait).max(0.0),
            longest: first_wait.max(last_wait).max(0.0),
        };
        self.longest = self.longest.max(range.longest);
        if amount > 0.0 {
            self.recorded.push(range);
        }
    }

    /// Sums up the waits of `total` messages. Those that were never enqueued did not wait, and those that are still
    /// waiting at `end` count with their wait so far.
    pub fn finish(mut self, end: f64, total: f64) -> WaitSummary {
        while let Some(unserved) = self.waiting.pop_front() {
            let first_wait = end - unserved.since;
            let last_wait = first_wait - unserved.amount / unserved.rate;
            self.record(unserved.amount, first_wait, last_wait);
        }
        WaitSummary {
            longest: self.longest,
            p95: self.wait_exceeded_by(0.05 * total),
        }
    }

    /// Finds, by bisection, the shortest wait that at most `allowed` messages exceeded.
    fn wait_exceeded_by(self, mut allowed: f64) -> f64 {
        let mut ranges = self.recorded;
        let mut low = 0.0;
        let mut high = self.longest;
        while high - low > PERCENTILE_PRECISION {
            let middle = (low + high) / 2.0;
            let exceeding: f64 = ranges.iter().map(|range| range.amount_above(middle)).sum();
            if exceeding > allowed {
                low = middle;
            } else {
                high = middle;
            }
            // Every later probe lies between `low` and `high`. Ranges above that always count in full and ranges below
            // it never count, so both can be dropped, and each probe is cheaper than the last.
            let above = ranges.iter().filter(|range| range.shortest >= high);
            allowed -= above.map(|range| range.amount).sum::<f64>();
            ranges.retain(|range| range.shortest < high && range.longest > low);
        }
        high
    }
}

impl Arrivals {
    /// Whether new arrivals have the same rate as these, and start when these end.
    fn is_continued_by(&self, since: f64, rate: f64) -> bool {
        self.rate == rate && (self.since + self.amount / rate - since).abs() < TOUCHING_GAP
    }
}

impl WaitRange {
    /// How many of these messages waited longer than `wait`.
    fn amount_above(&self, wait: f64) -> f64 {
        if self.longest <= wait {
            0.0
        } else if self.shortest >= wait {
            self.amount
        } else {
            self.amount * (self.longest - wait) / (self.longest - self.shortest)
        }
    }
}
