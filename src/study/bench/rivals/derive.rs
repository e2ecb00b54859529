//! From the user's HPA on one workload to the same workload under each rival.

use serde_json::Value;

use crate::autoscaler::Target;
use crate::base::error::{Error, Result, error};
use crate::base::path::KeyPath;
use crate::base::units::{Amount, Milli};
use crate::kube::autoscaler::Spec;
use crate::kube::quantity::Quantity;
use crate::kube::workload::pod::Resource;
use crate::scenario::Scenario;

const FORECAST_DAYS: u32 = 7;
const LEAST_GOAL: f64 = 1e-6;

/// An HPA, and the one of its metrics that the rivals take their goal from.
pub struct Original {
    pub scenario: Scenario,
    metric: usize,
    /// The demand's signal that carries that metric's load.
    signal: usize,
}

impl Original {
    pub fn new(scenario: Scenario) -> Result<Self> {
        let refuse = |reason: &str| -> Error {
            error!("--rivals cannot translate the first candidate: {reason}")
                .help("write each rival as a manifest, and give those as candidates")
        };
        if !matches!(scenario.spec, Spec::Hpa(_)) {
            return Err(refuse("it is not a HorizontalPodAutoscaler"));
        }
        if scenario.model.workload.queue.is_some() {
            return Err(refuse("it serves a queue, and Knative scales on requests"));
        }
        let found = load_metric(&scenario);
        let (metric, signal) = found.ok_or_else(|| {
            refuse("no metric but memory has a goal for each pod that is above its idle use")
        })?;
        Ok(Self {
            scenario,
            metric,
            signal,
        })
    }

    pub fn signal_name(&self) -> &str {
        &self.scenario.demand().signals[self.signal].name
    }

    /// The HPA, Knative and the forecast, with that percentage of today's target.
    pub fn contenders(&self, percent: u32) -> Result<Vec<Scenario>> {
        let hpa = self.with_target(f64::from(percent) / 100.0)?;
        // A target below the idle use asks for every pod, and so does the smallest goal.
        let goal = load_per_pod(&hpa, self.metric, self.signal).unwrap_or(LEAST_GOAL);
        let knative = hpa.under_knative(self.signal, goal);
        let forecast = hpa.with(&[(KeyPath::of("forecast.days"), FORECAST_DAYS.into())])?;
        Ok(vec![hpa, knative, forecast])
    }

    fn with_target(&self, factor: f64) -> Result<Scenario> {
        let scaled = |value: f64| (value * factor).round().max(1.0) as i64;
        let (key, value): (&str, Value) = match target_of(&self.scenario, self.metric) {
            Target::Utilization { percent, .. } => {
                ("averageUtilization", scaled(percent as f64).into())
            }
            Target::PodAverage(today) | Target::AverageValue(today) => {
                let target = Quantity::from_milli(Milli(scaled(today.as_f64())));
                ("averageValue", target.to_string().into())
            }
            Target::Value(_) | Target::Unusable(_) => unreachable!("it has no goal for each pod"),
        };
        let source = self.scenario.hpa_spec().sources().nth(self.metric);
        let block = source.expect("each gauge has a metric").kind.block_key();
        let path = format!("hpa.metrics[{}].{block}.target.{key}", self.metric);
        self.scenario.with(&[(path.parse()?, value)])
    }
}

fn target_of(scenario: &Scenario, metric: usize) -> Target {
    scenario.model.autoscaler.goals()[metric].target
}

/// The first metric with a goal for each pod, and its signal. One whose signal is scored for overload comes first.
fn load_metric(scenario: &Scenario) -> Option<(usize, usize)> {
    let mut found = Vec::new();
    for (metric, source) in scenario.hpa_spec().sources().enumerate() {
        let inputs = scenario.model.sources_of(metric);
        for signal in inputs.filter_map(|input| input.signal) {
            let is_memory = source.name == Resource::Memory.name();
            if !is_memory && load_per_pod(scenario, metric, signal).is_some() {
                found.push((metric, signal));
            }
        }
    }
    let capacities = &scenario.model.workload.capacities;
    let is_scored = |signal| capacities.iter().any(|capacity| capacity.signal == signal);
    found
        .into_iter()
        .min_by_key(|&(_, signal)| !is_scored(signal))
}

/// How much of the signal, in its own unit, one pod carries when the metric is on target. Idle use is no load, and
/// where several containers have a load, the signal gets its share of their total.
fn load_per_pod(scenario: &Scenario, metric: usize, signal: usize) -> Option<f64> {
    let milli = match target_of(scenario, metric) {
        Target::Utilization { percent, request } => request.as_f64() * percent as f64 / 100.0,
        Target::PodAverage(target) | Target::AverageValue(target) => target.as_f64(),
        Target::Value(_) | Target::Unusable(_) => return None,
    };
    let gauge = &scenario.model.workload.gauges[metric];
    let idle: Amount = gauge.parts.iter().map(|part| part.idle).sum();
    let load = milli / 1000.0 - gauge.unit.value(idle);

    let total_of = |signal: usize| -> f64 {
        let values = scenario.demand().signals[signal].values.iter();
        values.map(|value| value.as_f64()).sum()
    };
    let inputs = scenario.model.sources_of(metric);
    let all: f64 = inputs.filter_map(|input| input.signal).map(total_of).sum();
    let share = if all > 0.0 {
        total_of(signal) / all
    } else {
        1.0
    };
    Some(load * share).filter(|&goal| goal > 0.0)
}
