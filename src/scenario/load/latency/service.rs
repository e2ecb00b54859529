//! A pod's service time and workers, from the recorded latency: the queue whose latency rises with
//! the load as the recording's does.

use super::History;
use super::curve::{LatencyCurve, held_out_error_of};
use crate::base::error::{Result, error};
use crate::base::units::{Amount, Seconds};
use crate::base::words::percent;
use crate::scenario::load::signal::Binder;
use crate::scenario::load::{Load, unit_of};
use crate::sim::{Server, ServerSettings};

/// With a larger relative error, the pods do not behave as such a queue.
const POOR_FIT: f64 = 0.25;
const MOST_FITTED_WORKERS: f64 = 1024.0;
/// The ratios between neighbouring values that are tried.
const WORKERS_RATIO: f64 = 1.08;
const FINE_RATIO: f64 = 1.02;
/// Loads are told apart in this many parts of the capacity.
const LEVELS: usize = 100;

/// What a fit takes as given.
#[derive(Debug, Clone, PartialEq)]
pub struct Known {
    pub signal: String,
    /// The signal is requests a second, so a pod is full at its workers over the service time.
    pub is_rate: bool,
    pub service_seconds: Option<f64>,
    pub workers: Option<u32>,
    /// How much of the signal fills a pod.
    pub full: Option<f64>,
    pub variation: f64,
    /// Of the recorded latency.
    pub percentile: f64,
    /// Samples from this long after a pod's start are left out.
    pub warmup: Seconds,
}

#[derive(Debug)]
pub struct ServiceFit {
    pub signal: String,
    pub service_seconds: f64,
    pub workers: u32,
    /// How much of the signal fills a pod.
    pub per_pod: Amount,
    pub percentile: f64,
    pub samples: usize,
    /// The median relative error on time that was not fitted on.
    pub held_out_error: f64,
}

/// For one count of workers, the logarithm of the latency at each level of load, in service times.
struct Shape {
    workers: u32,
    log_latencies: Vec<f64>,
}

#[derive(Clone, Copy)]
struct Candidate<'a> {
    shape: &'a Shape,
    service_seconds: f64,
    full: f64,
    /// The mean distance from the curve, in logarithms.
    error: f64,
}

impl Known {
    /// With a service time, any other signal or a stated capacity says when a pod is full.
    pub fn leaves_something_to_fit(&self) -> bool {
        let lacks_capacity = self.is_rate && self.workers.is_none() && self.full.is_none();
        self.service_seconds.is_none() || lacks_capacity
    }

    fn says_when_full(&self) -> bool {
        self.full.is_some() || self.is_rate && self.workers.is_some()
    }

    fn shapes(&self) -> Vec<Shape> {
        let tried =
            steps(1.0, MOST_FITTED_WORKERS, WORKERS_RATIO).map(|count| count.round() as u32);
        let mut counts = self
            .workers
            .map_or_else(|| tried.collect(), |workers| vec![workers]);
        counts.dedup();
        counts
            .into_iter()
            .map(|workers| Shape::new(workers, self))
            .collect()
    }

    /// The pairs of a service time and a capacity that are worth trying.
    fn pairs(&self, shape: &Shape, curve: &LatencyCurve) -> Vec<(f64, f64)> {
        let workers = f64::from(shape.workers);
        let unhurried = curve.lowest().latency_seconds / shape.log_latencies[0].exp();
        let top = curve.highest().load;
        match (self.is_rate, self.service_seconds, self.full) {
            (true, Some(seconds), _) => vec![(seconds, workers / seconds)],
            (true, None, Some(full)) => vec![(workers / full, full)],
            (true, None, None) => steps(unhurried / 4.0, unhurried * 1.5, FINE_RATIO)
                .map(|seconds| (seconds, workers / seconds))
                .collect(),
            (false, _, Some(full)) => vec![(shape.service_seconds(curve, full), full)],
            (false, _, None) => steps(top / 2.0, top * 5.0, FINE_RATIO)
                .map(|full| (shape.service_seconds(curve, full), full))
                .collect(),
        }
    }

    fn best<'a>(&self, shapes: &'a [Shape], curve: &LatencyCurve) -> Candidate<'a> {
        let candidates = shapes.iter().flat_map(|shape| {
            let pairs = self.pairs(shape, curve).into_iter();
            pairs.map(move |(service_seconds, full)| {
                let offsets = shape.offsets(curve, full);
                let distances = offsets.map(|offset| (offset - service_seconds.ln()).abs());
                Candidate {
                    shape,
                    service_seconds,
                    full,
                    error: distances.sum::<f64>() / curve.points.len() as f64,
                }
            })
        });
        candidates
            .min_by(|a, b| a.error.total_cmp(&b.error))
            .expect("each shape has a pair")
    }
}

impl ServiceFit {
    pub fn new(binder: &Binder<'_>, load: &Load, known: &Known) -> Result<Self> {
        let history = History::read(binder, load)?;
        let demand = binder.bind(&known.signal)?;
        let demand = demand.ok_or_else(|| error!("there is no load to set latency against"))?;
        let state_them = "state serving.serviceSeconds and serving.workers";
        let samples = history
            .enough_samples(&demand)
            .map_err(|error| error.help(format!("give a longer history, or {state_them}")))?
            .warm;
        let curve = LatencyCurve::fit(&samples);
        if !curve.rises() && (known.workers.is_none() || !known.says_when_full()) {
            let error = error!(
                "the recorded latency does not rise with the load, so it cannot tell when a pod is full"
            );
            return Err(error.help(format!("give a history with a load test, or {state_them}")));
        }
        let shapes = known.shapes();
        let best = known.best(&shapes, &curve);
        let held_out_error = held_out_error_of(&samples, |curve| {
            let fitted = known.best(&shapes, &curve);
            move |load| fitted.service_seconds * fitted.shape.at(load / fitted.full).exp()
        });
        let worst = held_out_error.max(best.error.exp_m1());
        if worst > POOR_FIT {
            let error = error!(
                "no service time and workers explain the recorded latency: the best are typically \
                 off by {}",
                percent(worst)
            );
            return Err(error.help(format!(
                "leave out incidents with --exclude, check serving.latencyPercentile, or {state_them}"
            )));
        }
        let per_pod = Amount(unit_of(&known.signal).per_one()).scaled(best.full);
        Ok(Self {
            signal: known.signal.clone(),
            service_seconds: best.service_seconds,
            workers: best.shape.workers,
            per_pod: per_pod.clamp(Amount(1), Amount::MAX),
            percentile: known.percentile,
            samples: samples.len(),
            held_out_error,
        })
    }
}

impl Shape {
    fn new(workers: u32, known: &Known) -> Self {
        let server = Server::new(ServerSettings {
            service_seconds: 1.0,
            workers,
            variation: known.variation,
            max_waiting: None,
            timeout_seconds: 3600.0,
            retries: 0,
            cancels: false,
            latency_slo: None,
            wait_slo: None,
        });
        let at_level = |level| {
            let load = level as f64 / LEVELS as f64;
            server.steady_latency(load, known.percentile / 100.0).ln()
        };
        Self {
            workers,
            log_latencies: (0..=LEVELS).map(at_level).collect(),
        }
    }

    /// `load` is a share of the capacity.
    fn at(&self, load: f64) -> f64 {
        self.log_latencies[((load * LEVELS as f64).round() as usize).min(LEVELS)]
    }

    /// For each point of the curve, the logarithm of the service time that would give it.
    fn offsets(&self, curve: &LatencyCurve, full: f64) -> impl Iterator<Item = f64> {
        let points = curve.points.iter();
        points.map(move |point| point.latency_seconds.ln() - self.at(point.load / full))
    }

    fn service_seconds(&self, curve: &LatencyCurve, full: f64) -> f64 {
        (self.offsets(curve, full).sum::<f64>() / curve.points.len() as f64).exp()
    }
}

/// From `low` to about `high`, each value `ratio` times the last.
fn steps(low: f64, high: f64, ratio: f64) -> impl Iterator<Item = f64> {
    let count = (high / low).log(ratio).min(1000.0) as i32;
    (0..=count).map(move |step| low * ratio.powi(step))
}
