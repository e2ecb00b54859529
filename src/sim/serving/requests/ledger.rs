//! What has become of the requests so far. Its size does not depend on how many there are.

use super::server::{LEVELS, Server, Wait};
use crate::base::units::Seconds;
use crate::sim::metrics::timing::Timing;

/// Waits behind a backlog are told apart in this many classes up to the timeout, the short ones finest.
const WAIT_CLASSES: usize = 128;

pub struct Ledger<'a> {
    server: &'a Server,
    total: RequestRow,
    /// For each attempt, how many were admitted at each level, and then in each class of waits.
    admitted: Vec<[f64; LEVELS + WAIT_CLASSES]>,
    timing: Timing,
    /// One for each reconcile, if they are kept.
    rows: Option<Vec<RequestRow>>,
}

/// What became of the requests that were first sent within some time.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct RequestRow {
    pub answered: f64,
    pub failed: f64,
    /// Answered, and not slow.
    in_time: f64,
    latency_sum: f64,
}

/// Attempts that a pod has admitted, and that wait alike.
#[derive(Debug, Clone, Copy)]
pub struct Attempts {
    pub count: f64,
    /// Counted from 0.
    pub attempt: usize,
    pub wait: Wait,
    pub first_sent: f64,
}

/// The requests of a whole run.
pub struct RequestSummary {
    pub total: RequestRow,
    /// The 50th, the 95th and the 99th, in seconds.
    pub percentiles: [f64; 3],
    pub restarts: i64,
    pub rows: Vec<RequestRow>,
}

impl RequestRow {
    pub fn failed_share(&self) -> f64 {
        self.share(self.failed)
    }

    /// Those that failed are slow too.
    pub fn slow_share(&self) -> f64 {
        self.share(self.failed + self.answered - self.in_time)
    }

    /// In seconds, of the answered requests.
    pub fn mean_latency(&self) -> Option<f64> {
        (self.answered > 0.0).then(|| self.latency_sum / self.answered)
    }

    /// The tails of the distributions leave shares that no count of requests could show.
    fn share(&self, count: f64) -> f64 {
        let sent = self.answered + self.failed;
        if sent > 0.0 {
            (count / sent * 1e9).round().max(0.0) / 1e9
        } else {
            0.0
        }
    }

    #[inline]
    pub fn add(&mut self, other: &Self, times: f64) {
        self.answered += times * other.answered;
        self.failed += times * other.failed;
        self.in_time += times * other.in_time;
        self.latency_sum += times * other.latency_sum;
    }

    /// For one of these attempts. What times out is left for the caller to retry or fail.
    #[inline]
    fn of_answer(server: &Server, wait: Wait, attempt: usize) -> Self {
        let answered = server.answered(wait);
        Self {
            answered,
            failed: 0.0,
            in_time: server.in_time(wait, attempt),
            latency_sum: answered * server.mean_latency(wait, attempt),
        }
    }

    fn of_failure() -> Self {
        Self {
            failed: 1.0,
            ..Self::default()
        }
    }

    /// For one request whose attempts all meet the steady state of this level. `admit` hears of each.
    fn of_steady(server: &Server, level: usize, mut admit: impl FnMut(usize, f64)) -> Self {
        let wait = Wait::Steady(level);
        let rejected = server.steady(level).rejected;
        let mut row = Self::default();
        let mut left = 1.0;
        for attempt in 0..=server.settings.retries as usize {
            row.failed += left * rejected;
            left *= 1.0 - rejected;
            admit(attempt, left);
            row.add(&Self::of_answer(server, wait, attempt), left);
            left *= 1.0 - server.answered(wait);
        }
        row.failed += left;
        row
    }
}

impl<'a> Ledger<'a> {
    pub fn new(server: &'a Server, timing: Timing) -> Self {
        Self {
            server,
            total: RequestRow::default(),
            admitted: vec![[0.0; LEVELS + WAIT_CLASSES]; server.settings.retries as usize + 1],
            timing,
            rows: None,
        }
    }

    pub fn keep_rows(&mut self, end: Seconds) {
        self.rows = Some(vec![
            RequestRow::default();
            self.timing.reconciles(end).max(1) as usize
        ]);
    }

    pub fn keeps_rows(&self) -> bool {
        self.rows.is_some()
    }

    /// Enters those of the attempts that are answered before the timeout.
    #[inline]
    pub fn answer(&mut self, attempts: Attempts) {
        let class = match attempts.wait {
            Wait::Steady(level) => level,
            Wait::Fixed(wait) => {
                let position = (wait / self.server.settings.timeout_seconds).sqrt();
                LEVELS + ((position * WAIT_CLASSES as f64) as usize).min(WAIT_CLASSES - 1)
            }
        };
        self.admitted[attempts.attempt][class] += attempts.count;
        let each = RequestRow::of_answer(self.server, attempts.wait, attempts.attempt);
        self.enter(&each, attempts.count, attempts.first_sent);
    }

    #[inline]
    pub fn fail(&mut self, count: f64, first_sent: f64) {
        self.enter(&RequestRow::of_failure(), count, first_sent);
    }

    #[inline]
    fn enter(&mut self, each: &RequestRow, count: f64, first_sent: f64) {
        self.total.add(each, count);
        if self.rows.is_some() {
            self.enter_in_row(each, count, Seconds(first_sent as i64));
        }
    }

    fn enter_in_row(&mut self, each: &RequestRow, count: f64, time: Seconds) {
        let Some(rows) = &mut self.rows else { return };
        let index = (time - self.timing.phase).0.max(0) / self.timing.sync_period.0;
        let last = rows.len() - 1;
        rows[(index as usize).min(last)].add(each, count);
    }

    /// Enters in the total the requests of all the calm time at one level.
    pub fn enter_calm_total(&mut self, level: usize, count: f64) {
        let admitted = &mut self.admitted;
        let each = RequestRow::of_steady(self.server, level, |attempt, share| {
            admitted[attempt][level] += share * count
        });
        self.total.add(&each, count);
    }

    /// Enters in the rows a calm time, with this many requests a second at one level.
    pub fn enter_calm_rows(&mut self, level: usize, rate: f64, mut from: Seconds, to: Seconds) {
        let each = RequestRow::of_steady(self.server, level, |_, _| {});
        while from < to {
            let until = self.timing.reconcile_from(from + Seconds(1)).min(to);
            self.enter_in_row(&each, rate * (until - from).as_f64(), from);
            from = until;
        }
    }

    pub fn finish(self, restarts: i64) -> RequestSummary {
        let mut steady = Vec::new();
        let mut classes = Vec::new();
        for (attempt, counts) in self.admitted.iter().enumerate() {
            let delay = self.server.delay_of(attempt);
            let (at_levels, in_classes) = counts.split_at(LEVELS);
            steady.push((delay, self.server.steady_latencies(at_levels)));
            let used = (0..WAIT_CLASSES).filter(|&class| in_classes[class] > 0.0);
            classes.extend(used.map(|class| (delay, self.wait_of(class), in_classes[class])));
        }
        let timeout = self.server.settings.timeout_seconds;
        let answered_within = |seconds: f64| -> f64 {
            let within = |&(delay, wait, count): &(f64, Wait, f64)| {
                count * self.server.answered_within(wait, seconds - delay)
            };
            let steady = steady
                .iter()
                .map(|(delay, latencies)| latencies.within((seconds - delay).min(timeout)));
            steady.chain(classes.iter().map(within)).sum()
        };
        let longest = self.server.delay_of(self.admitted.len());
        let answered = answered_within(longest);
        let percentile = |share: f64| {
            if answered == 0.0 {
                // With no answer, the latency is none if nothing was asked, and else as bad as can be.
                return if self.total.failed > 0.0 {
                    longest
                } else {
                    0.0
                };
            }
            let seconds = self.server.search_time(longest, |seconds| {
                answered_within(seconds) >= share * answered
            });
            (seconds * 1e4).round() / 1e4
        };
        RequestSummary {
            total: self.total,
            percentiles: [0.5, 0.95, 0.99].map(percentile),
            restarts,
            rows: self.rows.unwrap_or_default(),
        }
    }

    fn wait_of(&self, class: usize) -> Wait {
        let position = (class as f64 + 0.5) / WAIT_CLASSES as f64;
        Wait::Fixed(position * position * self.server.settings.timeout_seconds)
    }
}
