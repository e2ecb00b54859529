//! Latency against the load on one pod, as a curve that never falls.

use crate::base::statistics::percentile;

/// With this many samples in a band, three outliers cannot move its median far.
const FEWEST_IN_BAND: usize = 7;
/// A band reaches at least from its highest load down to this share of it.
const BAND_RATIO: f64 = 0.96;
/// A curve that rises by a smaller factor is flat, and crosses an SLO near its level by chance.
const LEAST_RISE: f64 = 1.25;
/// For the held-out error, time is cut into this many parts.
const PARTS: usize = 10;

/// One moment of the history, or one point of a curve.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Sample {
    /// On one Ready pod, in the signal's own unit.
    pub load: f64,
    pub latency_seconds: f64,
}

/// Straight lines between one or more points, in order of load.
#[derive(Debug, Clone)]
pub struct LatencyCurve {
    pub points: Vec<Sample>,
}

/// Neighbouring bands that share one latency.
struct Pool {
    bands: usize,
    latencies: Vec<f64>,
    median: f64,
}

impl LatencyCurve {
    /// Isotonic regression on the medians of narrow bands of load: wherever latency would fall,
    /// neighbours are pooled. `samples` must not be empty.
    pub fn fit(samples: &[Sample]) -> Self {
        let mut sorted = samples.to_vec();
        sorted.sort_by(|a, b| a.load.total_cmp(&b.load));
        let bands = bands(&sorted);
        let mut pools: Vec<Pool> = Vec::new();
        for band in &bands {
            let mut pool = Pool::of(band);
            while let Some(lighter) = pools.pop_if(|lighter| lighter.median > pool.median) {
                pool.absorb(lighter);
            }
            pools.push(pool);
        }
        let latencies = pools
            .iter()
            .flat_map(|pool| std::iter::repeat_n(pool.median, pool.bands));
        let point = |(band, latency_seconds): (&&[Sample], f64)| Sample {
            load: band[band.len() / 2].load,
            latency_seconds,
        };
        Self {
            points: bands.iter().zip(latencies).map(point).collect(),
        }
    }

    pub fn lowest(&self) -> Sample {
        self.points[0]
    }

    pub fn highest(&self) -> Sample {
        self.points[self.points.len() - 1]
    }

    /// A flat curve shows nothing of where a pod is full.
    pub fn rises(&self) -> bool {
        self.highest().latency_seconds >= LEAST_RISE * self.lowest().latency_seconds
    }

    /// The curve is flat beyond its ends.
    fn latency_at(&self, load: f64) -> f64 {
        let next = self.points.partition_point(|point| point.load <= load);
        let left = self.points[next.saturating_sub(1)];
        match self.points.get(next) {
            Some(right) if next > 0 => {
                let share = (load - left.load) / (right.load - left.load);
                left.latency_seconds + share * (right.latency_seconds - left.latency_seconds)
            }
            _ => left.latency_seconds,
        }
    }

    /// The load at which the curve rises past that latency, if it does so between its ends.
    pub fn crossing(&self, seconds: f64) -> Option<f64> {
        let is_within = |point: &Sample| point.latency_seconds <= seconds;
        let next = self.points.partition_point(is_within);
        let left = self.points[next.checked_sub(1)?];
        let right = self.points.get(next)?;
        let rise = right.latency_seconds - left.latency_seconds;
        Some(left.load + (seconds - left.latency_seconds) / rise * (right.load - left.load))
    }
}

impl Pool {
    fn of(band: &[Sample]) -> Self {
        let mut latencies: Vec<_> = band.iter().map(|sample| sample.latency_seconds).collect();
        Self {
            bands: 1,
            median: median(&mut latencies),
            latencies,
        }
    }

    fn absorb(&mut self, other: Self) {
        self.bands += other.bands;
        self.latencies.extend(other.latencies);
        self.median = median(&mut self.latencies);
    }
}

fn median(values: &mut [f64]) -> f64 {
    percentile(values, 0.5).unwrap_or_default()
}

/// They are cut from the top, where samples are fewest and matter most. Equal loads stay together.
fn bands(mut sorted: &[Sample]) -> Vec<&[Sample]> {
    let mut bands = Vec::new();
    while let Some(top) = sorted.last() {
        let enough = sorted[sorted.len().saturating_sub(FEWEST_IN_BAND)].load;
        let floor = enough.min(top.load * BAND_RATIO);
        let mut lighter = sorted.partition_point(|sample| sample.load < floor);
        if lighter < FEWEST_IN_BAND {
            lighter = 0;
        }
        bands.push(&sorted[lighter..]);
        sorted = &sorted[..lighter];
    }
    bands.reverse();
    bands
}

/// The median relative error of curves that are fitted on every other tenth of the samples and
/// tested on the rest. Neighbouring samples are alike, so whole stretches of time are held out.
/// `samples` are in order of time, and there are at least two.
pub fn held_out_error(samples: &[Sample]) -> f64 {
    held_out_error_of(samples, |curve| move |load| curve.latency_at(load))
}

/// The same for any prediction of latency that `fit` makes from such a curve.
pub fn held_out_error_of<P: Fn(f64) -> f64>(
    samples: &[Sample],
    fit: impl Fn(LatencyCurve) -> P,
) -> f64 {
    let mut halves = [Vec::new(), Vec::new()];
    for (index, part) in samples.chunks(samples.len().div_ceil(PARTS)).enumerate() {
        halves[index % 2].extend_from_slice(part);
    }
    let [even, odd] = &halves;
    let mut errors = Vec::with_capacity(samples.len());
    for (fitted, tested) in [(even, odd), (odd, even)] {
        let predict = fit(LatencyCurve::fit(fitted));
        for sample in tested {
            errors.push((predict(sample.load) / sample.latency_seconds - 1.0).abs());
        }
    }
    median(&mut errors)
}
