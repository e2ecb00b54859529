//! A series made fit to replay, and the ways to derive one from others.

use super::time::Millis;
use super::{Measure, Series};
use crate::base::statistics::median_step;
use crate::base::units::Seconds;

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
    pub longest_from: Seconds,
}

impl Points {
    pub fn of(series: &Series) -> Self {
        Self::at_whole_seconds(series.finite())
    }

    /// The increase a second. A counter that falls has been reset, and has counted up from zero since.
    pub fn rate_of(series: &Series) -> Self {
        let mut samples = series.finite();
        samples.dedup_by_key(|sample| sample.0);
        let step =
            median_step(samples.iter().map(|sample| sample.0.0)).map(|step| Millis(step).seconds());
        if let (Measure::PerInterval, Some(step)) = (series.measure, step) {
            return Self::at_whole_seconds(
                samples
                    .into_iter()
                    .map(|(time, total)| (time, total / step))
                    .collect(),
            );
        }
        let rates = samples.windows(2).map(|pair| {
            let ((from, before), (to, after)) = (pair[0], pair[1]);
            (
                from,
                if after < before {
                    after
                } else {
                    after - before
                } / (to.seconds() - from.seconds()),
            )
        });
        let mut rates: Vec<_> = rates.collect();
        // The last rate holds to the counter's last sample.
        rates.extend(
            samples
                .last()
                .zip(rates.last())
                .map(|(last, rate)| (last.0, rate.1)),
        );
        Self::at_whole_seconds(rates)
    }

    fn at_whole_seconds(samples: Vec<(Millis, f64)>) -> Self {
        let mut samples: Vec<_> = samples
            .into_iter()
            .map(|(time, value)| (time.whole_seconds(), value))
            .collect();
        let mut overruled = 0;
        samples.dedup_by(|later, earlier| {
            let is_repeat = later.0 == earlier.0;
            if is_repeat {
                overruled += usize::from(earlier.1 != later.1);
                *earlier = *later;
            }
            is_repeat
        });
        Self { samples, overruled }
    }

    pub fn step(&self) -> Option<Seconds> {
        median_step(self.samples.iter().map(|sample| sample.0.0)).map(Seconds)
    }

    /// Adds up series that come and go, as pods do. One counts until its next sample, or for one step if that is its
    /// last or if it then stays away for long. While all are away there is a gap.
    pub fn sum(parts: Vec<Points>) -> Self {
        /// How long Prometheus keeps a series that has gone silent.
        const STALE: Seconds = Seconds(300);
        let usual_step = parts
            .iter()
            .filter_map(Points::step)
            .min()
            .unwrap_or(Seconds(1));
        // Time, change in the total, change in the number of series present, and whether it is a sample.
        let mut changes = Vec::new();
        for part in &parts {
            let step = part.step().unwrap_or(usual_step);
            let nexts = part
                .samples
                .iter()
                .skip(1)
                .map(|sample| sample.0)
                .chain([Seconds::NEVER]);
            for (&(time, value), next) in part.samples.iter().zip(nexts) {
                let until = if next - time <= STALE.max(step + step) {
                    next
                } else {
                    time + step
                };
                changes.extend([(time, value, 1, true), (until, -value, -1, false)]);
            }
        }
        changes.sort_by_key(|change| (change.0, change.3));
        let (mut sum, mut total, mut present) = (Self::default(), 0.0, 0);
        for instant in changes.chunk_by(|a, b| a.0 == b.0) {
            for &(_, value, arrivals, _) in instant {
                present += arrivals;
                // Starting afresh whenever none is present keeps rounding from piling up.
                total = if present == 0 { 0.0 } else { total + value };
            }
            if instant.iter().any(|change| change.3) {
                sum.samples.push((
                    instant[0].0,
                    if f64::abs(total) < 1e-9 { 0.0 } else { total },
                ));
            }
        }
        Self {
            overruled: parts.iter().map(|part| part.overruled).sum(),
            ..sum
        }
    }

    /// The values that hold at these times, which are in order. Before the first sample, that one.
    pub fn values_at(&self, times: impl IntoIterator<Item = Seconds>) -> impl Iterator<Item = f64> {
        let mut index = 0;
        times.into_iter().map(move |time| {
            while self
                .samples
                .get(index + 1)
                .is_some_and(|next| next.0 <= time)
            {
                index += 1;
            }
            self.samples.get(index).map_or(f64::NAN, |sample| sample.1)
        })
    }

    /// Steps within `from..=to` of more than one and a half times the usual one.
    pub fn gaps(&self, from: Seconds, to: Seconds) -> Gaps {
        let (mut gaps, usual) = (Gaps::default(), self.step().unwrap_or(Seconds::NEVER));
        let nexts = self
            .samples
            .iter()
            .skip(1)
            .map(|sample| sample.0)
            .chain([to]);
        for (&(time, _), next) in self.samples.iter().zip(nexts) {
            let length = next.min(to) - time.max(from);
            if 2 * length.0 > 3 * usual.0 {
                gaps.count += 1;
                gaps.total += length;
                if length > gaps.longest {
                    (gaps.longest, gaps.longest_from) = (length, time.max(from));
                }
            }
        }
        gaps
    }
}

/// Every time at which any of them has a sample, in order.
pub fn all_times<'a>(all: impl IntoIterator<Item = &'a Points>) -> Vec<Seconds> {
    all.into_iter().fold(Vec::new(), |mut times, points| {
        let own = points.samples.iter().map(|sample| sample.0);
        // The columns of one table nearly always have the same times.
        if !own.clone().eq(times.iter().copied()) {
            times.extend(own);
            times.sort();
            times.dedup();
        }
        times
    })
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
