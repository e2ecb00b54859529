//! Percentiles over time of many sampled curves.

use crate::base::statistics::percentile;
use crate::base::units::Seconds;
use crate::sim::Curve;

const BUCKETS: i64 = 360;

#[derive(Debug, Clone)]
pub struct Fan {
    /// For each of [`Fan::SHARES`], the time and value of each bucket.
    pub curves: [Vec<(f64, f64)>; 4],
}

fn width(end: Seconds) -> i64 {
    (end.0 as u64).div_ceil(BUCKETS as u64) as i64
}

impl Fan {
    pub const SHARES: [f64; 4] = [0.05, 0.5, 0.95, 0.99];

    /// One curve's highest value in each bucket. The spans are in order.
    pub fn row(spans: impl Iterator<Item = (Seconds, Seconds, f64)>, end: Seconds) -> Vec<f32> {
        let width = width(end);
        let mut row = vec![0.0f32; (end.0 as u64).div_ceil(width as u64) as usize];
        for (from, to, value) in spans {
            row[(from.0 / width) as usize..=((to.0 - 1) / width) as usize]
                .iter_mut()
                .for_each(|own| *own = own.max(value as f32));
        }
        row
    }

    pub fn row_of(curve: &Curve, end: Seconds) -> Vec<f32> {
        Self::row(
            curve
                .spans(end)
                .map(|(from, to, count)| (from, to, count as f64)),
            end,
        )
    }

    pub fn new(rows: &[Vec<f32>], end: Seconds) -> Self {
        let mut curves = [const { Vec::new() }; 4];
        for bucket in 0..rows.first().map_or(0, Vec::len) {
            let mut values: Vec<f32> = rows.iter().map(|row| row[bucket]).collect();
            for (curve, share) in curves.iter_mut().zip(Self::SHARES) {
                curve.extend(
                    percentile(&mut values, share)
                        .map(|value| ((bucket as i64 * width(end)) as f64, value.into())),
                );
            }
        }
        Self { curves }
    }
}
