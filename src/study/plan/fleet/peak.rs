//! The services' use of one resource, added up over one sample.

use crate::base::units::Seconds;
use crate::sim::Curve;
use crate::study::plan::sampling::fan::BucketPeaks;

/// Sums of requests such as 0.1 cores are not exact, and a total that equals its limit is within it.
const ROUNDING: f64 = 1e-9;

/// A use of a resource over time: a count of pods or nodes, and how much each of those takes.
pub struct Usage<'a> {
    pub count: &'a Curve,
    pub unit_size: f64,
    /// How much it would take if all its services peaked together.
    pub at_peaks: f64,
}

/// The peak of one resource in one sample.
#[derive(Clone)]
pub struct Peak {
    pub(super) time: Seconds,
    pub(super) coincident: f64,
    pub(super) sum_of_peaks: f64,
    /// Each service's part in it. Empty for a single pool.
    pub(super) contributions: Vec<f64>,
    /// When the total first exceeds its limit, which may be `NEVER`.
    pub(super) first_excess: Seconds,
    pub(super) total: BucketPeaks,
    /// The highest total up to each time.
    pub(super) highest_yet: BucketPeaks,
}

impl<'a> Usage<'a> {
    /// That of one service.
    pub fn new(count: &'a Curve, unit_size: f64) -> Self {
        Self {
            count,
            unit_size,
            at_peaks: count.peak() as f64 * unit_size,
        }
    }

    pub fn at(&self, time: Seconds) -> f64 {
        self.count.at(time) as f64 * self.unit_size
    }
}

impl Peak {
    /// It has no contributions yet.
    pub(super) fn new(usages: &[Usage<'_>], limit: Option<f64>, end: Seconds) -> Self {
        let totals = totals_over_time(usages);
        let highest = totals.iter().max_by(|(_, a), (_, b)| a.total_cmp(b));
        let time = highest.map_or(Seconds::ZERO, |&(time, _)| time);

        let mut records: Vec<(Seconds, f64)> = Vec::new();
        for &(time, total) in &totals {
            if records.last().is_none_or(|&(_, record)| total > record) {
                records.push((time, total));
            }
        }
        let allowed = limit.map_or(f64::INFINITY, |limit| limit * (1.0 + ROUNDING));
        let excess = records.iter().find(|&&(_, total)| total > allowed);
        Self {
            time,
            coincident: usages.iter().map(|usage| usage.at(time)).sum(),
            sum_of_peaks: usages.iter().map(|usage| usage.at_peaks).sum(),
            contributions: Vec::new(),
            first_excess: excess.map_or(Seconds::NEVER, |&(time, _)| time),
            total: bucket_peaks(&totals, end),
            highest_yet: bucket_peaks(&records, end),
        }
    }
}

/// Each time at which some usage changes, with the total from then on.
fn totals_over_time(usages: &[Usage<'_>]) -> Vec<(Seconds, f64)> {
    let mut changes: Vec<(Seconds, f64)> = Vec::new();
    for usage in usages {
        let mut previous = 0;
        for &(time, count) in &usage.count.0 {
            changes.push((time, (count - previous) as f64 * usage.unit_size));
            previous = count;
        }
    }
    changes.sort_by_key(|&(time, _)| time);

    let mut totals = Vec::new();
    let mut total = 0.0;
    for simultaneous in changes.chunk_by(|(a, _), (b, _)| a == b) {
        let (time, _) = simultaneous[0];
        total += simultaneous.iter().map(|(_, change)| change).sum::<f64>();
        totals.push((time, total));
    }
    totals
}

/// Each value holds until the next.
fn bucket_peaks(steps: &[(Seconds, f64)], end: Seconds) -> BucketPeaks {
    let ends = steps.iter().skip(1).map(|&(time, _)| time).chain([end]);
    let spans = steps
        .iter()
        .zip(ends)
        .map(|(&(from, value), to)| (from, to.min(end), value))
        .filter(|(from, to, _)| from < to);
    BucketPeaks::of_spans(spans, end)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn peaks_at_different_times_do_not_add_up() {
        let early = Curve::of(&[(0, 10), (50, 1)]);
        let late = Curve::of(&[(0, 1), (50, 4)]);
        let usages = [Usage::new(&early, 0.5), Usage::new(&late, 2.0)];
        let peak = Peak::new(&usages, Some(8.0), Seconds(100));
        assert_eq!(peak.coincident, 8.5);
        assert_eq!(peak.sum_of_peaks, 13.0);
        assert_eq!(peak.first_excess, Seconds(50));
    }

    #[test]
    fn a_total_that_equals_its_limit_is_within_it() {
        let pods = Curve::constant(3);
        let peak = Peak::new(&[Usage::new(&pods, 0.1)], Some(0.3), Seconds(100));
        assert_eq!(peak.first_excess, Seconds::NEVER);
    }
}
