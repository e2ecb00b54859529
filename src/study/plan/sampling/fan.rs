//! The data of a fan chart: percentiles over time of many sampled curves.

use crate::base::statistics::percentile;
use crate::base::units::Seconds;
use crate::sim::{Curve, Demand};

/// A run's time is cut into at most this many buckets of equal length.
const BUCKETS: u64 = 360;

/// Each curve has a point for each bucket: its start in seconds, and that percentile over the samples.
#[derive(Debug, Clone, Default)]
pub struct Fan {
    pub p5: Vec<(f64, f64)>,
    pub p50: Vec<(f64, f64)>,
    pub p95: Vec<(f64, f64)>,
    pub p99: Vec<(f64, f64)>,
}

/// One sample's highest value in each bucket.
#[derive(Debug, Clone, Default)]
pub struct BucketPeaks(Vec<f32>);

impl Fan {
    pub(crate) fn new<'a>(samples: impl Iterator<Item = &'a BucketPeaks>, end: Seconds) -> Self {
        let samples: Vec<&BucketPeaks> = samples.collect();
        let buckets = samples.first().map_or(0, |peaks| peaks.0.len());
        let mut fan = Self::default();
        for bucket in 0..buckets {
            let start = (bucket as u64 * bucket_seconds(end)) as f64;
            let mut values: Vec<f32> = samples.iter().map(|peaks| peaks.0[bucket]).collect();
            for (curve, share) in [
                (&mut fan.p5, 0.05),
                (&mut fan.p50, 0.5),
                (&mut fan.p95, 0.95),
                (&mut fan.p99, 0.99),
            ] {
                if let Some(value) = percentile(&mut values, share) {
                    curve.push((start, value.into()));
                }
            }
        }
        fan
    }
}

impl BucketPeaks {
    pub fn of_curve(curve: &Curve, end: Seconds) -> Self {
        let spans = curve
            .spans(end)
            .map(|(from, to, count)| (from, to, count as f64));
        Self::of_spans(spans, end)
    }

    /// In the signal's own unit. Empty if there is no such signal.
    pub fn of_signal(demand: &Demand, signal: usize) -> Self {
        let Some(signal) = demand.signals.get(signal) else {
            return Self::default();
        };
        let end = demand.end().0;
        let width = bucket_seconds(demand.end()) as i64;
        let peak = |from: i64| {
            let last = demand.index_at(Seconds(end.min(from + width) - 1));
            let values = &signal.values[demand.index_at(Seconds(from))..=last];
            signal
                .unit
                .value(values.iter().copied().max().unwrap_or_default()) as f32
        };
        Self((0..end).step_by(width as usize).map(peak).collect())
    }

    /// Each span is a start, a later end, and the value between them.
    pub fn of_spans(spans: impl Iterator<Item = (Seconds, Seconds, f64)>, end: Seconds) -> Self {
        let width = bucket_seconds(end);
        let bucket_of = |time: Seconds| (time.0 as u64 / width) as usize;
        let mut peaks = vec![0.0f32; (end.0 as u64).div_ceil(width) as usize];
        for (from, to, value) in spans {
            for peak in &mut peaks[bucket_of(from)..=bucket_of(to - Seconds(1))] {
                *peak = peak.max(value as f32);
            }
        }
        Self(peaks)
    }
}

fn bucket_seconds(end: Seconds) -> u64 {
    (end.0 as u64).div_ceil(BUCKETS)
}
