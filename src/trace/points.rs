//! A series made fit to replay, and the ways to derive one from others.

use super::time::Millis;
use super::{Measure, Series};
use crate::base::statistics::median_step;
use crate::base::units::Seconds;

/// How long Prometheus keeps a series that has gone silent.
const STALE_AFTER: Seconds = Seconds(300);

/// Finite values at distinct whole seconds, in order. Each holds until the next.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Points {
    pub samples: Vec<(Seconds, f64)>,
    /// Samples that gave way to a later, different one in the same second.
    pub overruled: usize,
}

/// Stretches in which samples are missing.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Gaps {
    pub count: usize,
    pub total: Seconds,
    pub longest: Seconds,
    /// When the longest gap begins.
    pub longest_from: Seconds,
}

/// A value that enters a sum, or leaves it.
struct SumChange {
    time: Seconds,
    /// Negative where a positive value leaves.
    amount: f64,
    enters: bool,
}

impl Points {
    pub fn of(series: &Series) -> Self {
        Self::at_whole_seconds(series.finite())
    }

    /// The increase a second of a counter, or of a series of totals for each interval.
    pub fn rate_of(series: &Series) -> Self {
        if series.measure == Measure::PerSecond {
            return Self::of(series);
        }
        let mut samples = series.finite();
        samples.dedup_by_key(|&mut (time, _)| time);
        if series.measure == Measure::PerInterval
            && let Some(step) = median_step(samples.iter().map(|(time, _)| time.0))
        {
            for (_, total) in &mut samples {
                *total /= Millis(step).seconds();
            }
            return Self::at_whole_seconds(samples);
        }
        Self::at_whole_seconds(counter_rates(&samples))
    }

    /// Of several samples within one second, the last is kept.
    fn at_whole_seconds(samples: Vec<(Millis, f64)>) -> Self {
        let mut samples: Vec<_> = samples
            .into_iter()
            .map(|(time, value)| (time.whole_seconds(), value))
            .collect();
        let mut overruled = 0;
        samples.dedup_by(|(time, value), (kept_time, kept_value)| {
            if time != kept_time {
                return false;
            }
            if value != kept_value {
                overruled += 1;
            }
            *kept_value = *value;
            true
        });
        Self { samples, overruled }
    }

    pub(crate) fn times(&self) -> impl Iterator<Item = Seconds> + Clone {
        self.samples.iter().map(|&(time, _)| time)
    }

    /// The median time between samples.
    pub fn step(&self) -> Option<Seconds> {
        median_step(self.times().map(|time| time.0)).map(Seconds)
    }

    /// Adds up series that come and go, as pods do. While all of them are away, the sum has a gap.
    pub fn sum(parts: Vec<Points>) -> Self {
        let shortest_step = parts.iter().filter_map(Points::step).min();
        let mut changes = Vec::new();
        for part in &parts {
            let step = part.step().or(shortest_step).unwrap_or(Seconds(1));
            part.push_sum_changes(step, &mut changes);
        }
        // At one instant, old values leave before new ones enter.
        changes.sort_by_key(|change| (change.time, change.enters));

        let mut samples = Vec::new();
        let mut total = 0.0_f64;
        let mut present = 0;
        for instant in changes.chunk_by(|a, b| a.time == b.time) {
            for change in instant {
                present += if change.enters { 1 } else { -1 };
                // Starting afresh whenever no series is present keeps rounding from piling up.
                total = if present == 0 {
                    0.0
                } else {
                    total + change.amount
                };
            }
            if instant.iter().any(|change| change.enters) {
                let is_rounding_error = total.abs() < 1e-9;
                samples.push((instant[0].time, if is_rounding_error { 0.0 } else { total }));
            }
        }
        let overruled = parts.iter().map(|part| part.overruled).sum();
        Self { samples, overruled }
    }

    /// A sample counts until the next one. If that is long in coming, it counts for one step.
    fn push_sum_changes(&self, step: Seconds, changes: &mut Vec<SumChange>) {
        let next_times = self.times().skip(1).chain([Seconds::NEVER]);
        for (&(time, value), next) in self.samples.iter().zip(next_times) {
            let goes_stale = next - time > STALE_AFTER.max(step + step);
            let until = if goes_stale { time + step } else { next };
            changes.push(SumChange {
                time,
                amount: value,
                enters: true,
            });
            changes.push(SumChange {
                time: until,
                amount: -value,
                enters: false,
            });
        }
    }

    /// The values that hold at these times, which must be in order.
    /// The first sample also holds before its time.
    pub fn values_at(&self, times: impl IntoIterator<Item = Seconds>) -> impl Iterator<Item = f64> {
        let mut index = 0;
        times.into_iter().map(move |time| {
            while let Some(&(next_time, _)) = self.samples.get(index + 1)
                && next_time <= time
            {
                index += 1;
            }
            self.samples
                .get(index)
                .map_or(f64::NAN, |&(_, value)| value)
        })
    }

    /// The steps within `from..=to` that are more than one and a half times the usual one.
    pub fn gaps(&self, from: Seconds, to: Seconds) -> Gaps {
        let usual_step = self.step().unwrap_or(Seconds::NEVER);
        let mut gaps = Gaps::default();
        let next_times = self.times().skip(1).chain([to]);
        for (time, next) in self.times().zip(next_times) {
            let start = time.max(from);
            let length = next.min(to) - start;
            if 2 * length.0 <= 3 * usual_step.0 {
                continue;
            }
            gaps.count += 1;
            gaps.total += length;
            if length > gaps.longest {
                gaps.longest = length;
                gaps.longest_from = start;
            }
        }
        gaps
    }
}

/// Whether the series often has several values at one time, as a table does that has a row for
/// each pod and no label. Samples that merely come faster than one a second do not count.
pub fn is_stacked(series: &Series) -> bool {
    let samples = series.finite();
    let seconds = samples.chunk_by(|a, b| a.0.whole_seconds() == b.0.whole_seconds());
    let differ = |rows: &&[(Millis, f64)]| rows.iter().any(|row| row.1 != rows[0].1);
    if 10 * seconds.clone().filter(differ).count() <= seconds.clone().count() {
        return false;
    }
    let step = median_step(seconds.map(|rows| rows[0].0.whole_seconds().0));
    let shares_instants = samples.array_windows().any(|[a, b]| a.0 == b.0);
    shares_instants || step.is_some_and(|step| step > 1)
}

/// The series with the values of each second added up.
pub fn unstacked(series: &Series) -> Series {
    let samples = series.finite();
    let seconds = samples.chunk_by(|a, b| a.0.whole_seconds() == b.0.whole_seconds());
    let sums = seconds.map(|rows| (rows[0].0, rows.iter().map(|row| row.1).sum()));
    Series {
        measure: series.measure,
        ..Series::new(&series.name, sums)
    }
}

/// The rate from each sample of a counter to the next.
fn counter_rates(samples: &[(Millis, f64)]) -> Vec<(Millis, f64)> {
    let mut rates = Vec::with_capacity(samples.len());
    for &[(from, before), (to, after)] in samples.array_windows() {
        // A counter that falls has been reset, and has counted up from zero since.
        let increase = if after < before {
            after
        } else {
            after - before
        };
        rates.push((from, increase / (to.seconds() - from.seconds())));
    }
    // The last rate holds to the counter's last sample.
    if let (Some(&(end, _)), Some(&(_, last_rate))) = (samples.last(), rates.last()) {
        rates.push((end, last_rate));
    }
    rates
}

/// Every time at which any of them has a sample, in order.
pub fn all_times<'a>(all: impl IntoIterator<Item = &'a Points>) -> Vec<Seconds> {
    let mut times = Vec::new();
    for points in all {
        // The columns of one table nearly always have the same times.
        if !points.times().eq(times.iter().copied()) {
            times.extend(points.times());
            times.sort();
            times.dedup();
        }
    }
    times
}

#[cfg(test)]
mod tests {
    use super::*;

    fn series(samples: &[(i64, f64)]) -> Series {
        Series::new(
            "",
            samples
                .iter()
                .map(|&(time, value)| (Seconds(time).into(), value)),
        )
    }

    fn plain(points: Points) -> Vec<(i64, f64)> {
        points
            .samples
            .into_iter()
            .map(|(time, value)| (time.0, value))
            .collect()
    }

    #[test]
    fn sorts_and_lets_the_last_of_a_second_stand() {
        let points = Points::of(&series(&[(20, 3.0), (0, 1.0), (10, f64::NAN), (0, 2.0)]));
        assert_eq!(
            (points.overruled, plain(points)),
            (1, vec![(0, 2.0), (20, 3.0)])
        );
    }

    #[test]
    fn rate_survives_a_reset() {
        let counter = series(&[(0, 100.0), (10, 120.0), (20, 5.0), (30, 45.0)]);
        assert_eq!(
            plain(Points::rate_of(&counter)),
            [(0, 2.0), (10, 0.5), (20, 4.0), (30, 4.0)]
        );
    }

    #[test]
    fn a_pod_that_is_gone_leaves_the_sum() {
        let stays = series(&[(0, 1.0), (10, 1.0), (30, 1.0), (40, 1.0)]);
        let goes = series(&[(10, 2.0), (20, 4.0)]);
        let sum = Points::sum(vec![Points::of(&stays), Points::of(&goes)]);
        assert_eq!(
            plain(sum),
            [(0, 1.0), (10, 3.0), (20, 5.0), (30, 1.0), (40, 1.0)]
        );
    }
}
