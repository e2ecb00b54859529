//! A pod's capacity from the latency that was recorded: the load at which it passes the SLO.

mod curve;
mod knee;
mod service;

pub use self::curve::{LatencyCurve, Sample};
pub use self::service::{Known, ServiceFit};
use super::signal::{Binder, BoundSignal};
use super::{LATENCY, Load, RECORDED_READY, RECORDED_REPLICAS};
use crate::base::error::{Error, Result, error};
use crate::base::statistics::percentile;
use crate::base::units::{Amount, Seconds, Unit};
use crate::base::words::{count, number};
use crate::kube::workload::pod::Resource;
use crate::sim::Signal;

const FEWEST_SAMPLES: usize = 30;
/// Under this share of a busy pod's load, latency is that of a few stray requests.
const IDLE_SHARE: f64 = 0.05;
/// A sample of the load that is more than this many steps old is from before a gap.
const OLDEST_IN_STEPS: i64 = 3;
/// Latency that is never under this many times the SLO is probably not in seconds.
const IMPLAUSIBLE_MISS: f64 = 20.0;

/// What the history says about one signal.
#[derive(Debug)]
pub struct LatencyFit {
    pub signal: String,
    pub slo_seconds: f64,
    pub per_pod: Amount,
    /// If not, `per_pod` is only the highest load that was seen to be healthy.
    pub has_knee: bool,
    /// The lower load at which latency passes the SLO while some pods warm up, if there is one.
    pub while_cold: Option<Amount>,
    pub curve: LatencyCurve,
    /// In order of time. Those with cold pods are left out, if there are enough others.
    pub samples: Vec<Sample>,
    /// The median relative error on time that the curve was not fitted on.
    pub held_out_error: f64,
    /// If not, the load was divided among all replicas, Ready or not.
    pub counts_ready_pods: bool,
}

/// Samples in order of time, by whether some pod was still warming up.
#[derive(Default)]
struct Samples {
    warm: Vec<Sample>,
    cold: Vec<Sample>,
}

/// What was recorded beside the load.
struct History<'a> {
    load: &'a Load,
    latency: BoundSignal<'a>,
    pods: BoundSignal<'a>,
    warmup: Seconds,
    /// In order, the times at which a pod became Ready, or was about to.
    starts: Vec<Seconds>,
}

impl LatencyFit {
    /// Fits on `cpu` or, without it, on the signal that predicts latency best.
    pub fn new(binder: &Binder<'_>, load: &Load, slo_seconds: f64) -> Result<Self> {
        let history = History::read(binder, load)?;
        let mut fits = Vec::new();
        for signal in candidates(load) {
            if let Some(demand) = binder.bind(&signal.name)? {
                fits.push(history.fit(&demand, signal.unit, slo_seconds));
            }
        }
        let error_of =
            |fit: &Result<Self>| fit.as_ref().map_or(f64::INFINITY, |fit| fit.held_out_error);
        let best = fits
            .into_iter()
            .min_by(|a, b| error_of(a).total_cmp(&error_of(b)));
        best.unwrap_or_else(|| {
            Err(error!("there is no load to set latency against")
                .help("bind CPU use with --signal cpu=SERIES"))
        })
    }
}

/// The signals whose capacity latency could give.
pub fn candidates(load: &Load) -> Vec<&Signal> {
    let signals = &load.demand.signals;
    if let Some(cpu) = load.demand.position(Resource::Cpu.name()) {
        return vec![&signals[cpu]];
    }
    let is_traffic = |signal: &&Signal| signal.unit == Unit::MilliUnits && signal.name != LATENCY;
    signals.iter().filter(is_traffic).collect()
}

impl<'a> History<'a> {
    fn read(binder: &Binder<'a>, load: &'a Load) -> Result<Self> {
        let missing = |signal: &str| {
            let error = error!(
                "this needs the signal `{signal}`. The trace has: {}",
                load.series_names
            );
            error.help(format!("bind a series with --signal {signal}=SERIES"))
        };
        let latency = binder.bind(LATENCY)?.ok_or_else(|| missing(LATENCY))?;
        let pods = match binder.bind(RECORDED_READY)? {
            Some(ready) => Some(ready),
            None => binder.bind(RECORDED_REPLICAS)?,
        };
        let pods = pods.ok_or_else(|| missing(RECORDED_REPLICAS))?;
        Ok(Self {
            load,
            latency,
            warmup: binder.pod.warmup(),
            starts: starts(&pods, binder.bind(RECORDED_REPLICAS)?.as_ref()),
            pods,
        })
    }

    /// With too few warm samples to fit, all count as warm.
    fn enough_samples(&self, demand: &BoundSignal<'_>) -> Result<Samples> {
        let mut samples = self.samples(demand, self.warmup);
        if samples.warm.len() < FEWEST_SAMPLES {
            samples = self.samples(demand, Seconds::ZERO);
        }
        if samples.warm.len() < FEWEST_SAMPLES {
            let error = error!(
                "`{LATENCY}` has {} at moments of the run with load and pods, and a fit needs \
                 {FEWEST_SAMPLES}",
                count(samples.warm.len(), "sample")
            );
            return Err(error.help("give a longer history, or state pods.capacity"));
        }
        Ok(samples)
    }

    fn fit(&self, demand: &BoundSignal<'_>, unit: Unit, slo_seconds: f64) -> Result<LatencyFit> {
        let Samples {
            warm: samples,
            cold,
        } = self.enough_samples(demand)?;
        let curve = LatencyCurve::fit(&samples);
        if curve.lowest().latency_seconds > slo_seconds {
            return Err(always_missed(&curve, slo_seconds));
        }
        let knee = knee::knee(&curve, &samples, slo_seconds);
        let step = self.latency.points.step().unwrap_or(Seconds(1));
        let capacity = knee
            .or_else(|| knee::highest_healthy_load(&curve, &samples, slo_seconds, step))
            .ok_or_else(|| {
                error!("latency was too seldom within {slo_seconds} s to show what a pod can serve")
                    .help("raise the SLO, give a longer history, or state pods.capacity")
            })?;
        let amount = |load| Amount(unit.per_one()).scaled(load).max(Amount(1));
        let cold_limit = knee::cold_limit(&cold, slo_seconds, capacity);
        Ok(LatencyFit {
            signal: demand.name.clone(),
            slo_seconds,
            per_pod: amount(capacity),
            has_knee: knee.is_some(),
            while_cold: cold_limit.map(amount),
            held_out_error: curve::held_out_error(&samples),
            counts_ready_pods: self.pods.name == RECORDED_READY,
            curve,
            samples,
        })
    }

    /// One for each latency that was measured within the run, while the load and the pods were known.
    fn samples(&self, demand: &BoundSignal<'_>, warmup: Seconds) -> Samples {
        let extent = self.load.extent;
        let oldest = Seconds(OLDEST_IN_STEPS * demand.points.step().unwrap_or_default().0);
        let mut samples = Samples::default();
        for &(time, latency) in &self.latency.points.samples {
            if time < extent.from || time > extent.to || self.load.is_excluded(time - extent.from) {
                continue;
            }
            let (Some((sampled, total)), Some((_, pods))) =
                (latest(demand, time), latest(&self.pods, time))
            else {
                continue;
            };
            let sample = Sample {
                load: total / pods,
                latency_seconds: latency * self.latency.scale,
            };
            // Exporters write a latency of 0 or less when there was no request.
            let is_measured = sample.load.is_normal() && sample.latency_seconds.is_normal();
            let is_positive = sample.load > 0.0 && sample.latency_seconds > 0.0;
            if !(is_measured && is_positive && time - sampled <= oldest) {
                continue;
            }
            let started = self.starts.partition_point(|&start| start <= time);
            match self.starts[..started].last() {
                Some(&start) if warmup > Seconds::ZERO && time - start <= warmup => {
                    samples.cold.push(sample);
                }
                _ => samples.warm.push(sample),
            }
        }
        Samples {
            warm: without_idle_moments(samples.warm),
            cold: without_idle_moments(samples.cold),
        }
    }
}

/// A rollout can keep the Ready count level, and then shows only as replicas that are not Ready.
fn starts(ready: &BoundSignal<'_>, replicas: Option<&BoundSignal<'_>>) -> Vec<Seconds> {
    let mut starts = Vec::new();
    for &[(earlier, before), (time, after)] in ready.points.samples.array_windows() {
        let wanted = replicas.and_then(|replicas| latest(replicas, earlier));
        if after > before || wanted.is_some_and(|(_, wanted)| wanted > before * ready.scale) {
            starts.push(time);
        }
    }
    starts
}

/// The time and the value of the last sample up to `time`.
fn latest(signal: &BoundSignal<'_>, time: Seconds) -> Option<(Seconds, f64)> {
    let samples = &signal.points.samples;
    let passed = samples.partition_point(|&(sampled, _)| sampled <= time);
    let &(sampled, value) = samples[..passed].last()?;
    Some((sampled, value * signal.scale))
}

fn without_idle_moments(mut samples: Vec<Sample>) -> Vec<Sample> {
    let mut loads: Vec<f64> = samples.iter().map(|sample| sample.load).collect();
    let busy = percentile(&mut loads, 0.95).unwrap_or_default();
    samples.retain(|sample| sample.load >= IDLE_SHARE * busy);
    samples
}

fn always_missed(curve: &LatencyCurve, slo_seconds: f64) -> Error {
    let best = curve.lowest().latency_seconds;
    let error = error!(
        "{slo_seconds} s is missed at every load: latency is about {} s even on the least busy pods",
        number(best)
    );
    if best >= IMPLAUSIBLE_MISS * slo_seconds {
        return error.help(format!(
            "if `{LATENCY}` is in milliseconds, add --scale {LATENCY}=0.001"
        ));
    }
    error.help("more pods would not meet it. Raise the SLO, or state pods.capacity")
}
