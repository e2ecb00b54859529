//! How much load the suite's workloads carry, given the candidates' bounds, requests and targets.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::autoscaler::Target;
use crate::base::error::{Result, error};
use crate::base::units::Replicas;
use crate::kube::workload::pod::Resource;
use crate::scenario::Scenario;

/// The highest load fills this share of the smallest maxReplicas, so that a target of 50% still has room.
const PEAK_SHARE_OF_MAX: f64 = 0.5;
/// Stands in for that maximum if no candidate has one.
const ASSUMED_MAX: Replicas = Replicas(100);
/// A target that is not a utilization is taken to be this share of what a pod can serve.
const TARGET_SHARE_OF_CAPACITY: f64 = 0.7;

/// How the workloads are scaled. A baseline keeps its own, so that later runs face the same load.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Scale {
    pub suite_version: u64,
    /// The pods that the highest load fills.
    pub peak_pods: f64,
    /// For each signal, what fills one pod, in cores, bytes or its own unit. Zero if it carries no load.
    pub per_pod: BTreeMap<String, f64>,
}

/// A signal of the trace that one of an autoscaler's metrics reads.
struct MetricInput<'a> {
    signal: &'a str,
    target: Target,
    /// Whether the metric is about one container, and not the whole pod.
    names_container: bool,
}

impl Scale {
    /// The signals that carry load, each with what fills one pod.
    pub(super) fn loaded_signals(&self) -> impl Iterator<Item = (&str, f64)> {
        self.per_pod
            .iter()
            .map(|(signal, &full)| (signal.as_str(), full))
            .filter(|&(_, full)| full > 0.0)
    }

    /// The scale of the same signals that suits these scenarios, of which there is one for each candidate.
    pub(super) fn fitted_to(mut self, candidates: &[Scenario]) -> Result<Self> {
        let maxima = candidates
            .iter()
            .filter_map(|candidate| candidate.model.bounds().stated_max());
        self.peak_pods = maxima.min().unwrap_or(ASSUMED_MAX).as_f64() * PEAK_SHARE_OF_MAX;

        // The first metric that reads a signal decides.
        let mut per_pod = BTreeMap::new();
        for candidate in candidates {
            for input in metric_inputs(candidate) {
                if let Some(full) = full_pod(candidate, &input)? {
                    per_pod.entry(input.signal).or_insert(full);
                }
            }
        }
        if per_pod.values().all(|&full| full == 0.0) {
            let request = candidates[0].pod.main.request(Resource::Cpu);
            let cores = request.map_or(1.0, |request| request.as_f64() / 1000.0);
            per_pod.insert(Resource::Cpu.name(), cores);
        }
        // Work takes CPU whatever the autoscaler reads, so a smaller request must serve less.
        if self.suite_version >= 2
            && let Some(request) = candidates[0].pod.main.request(Resource::Cpu)
        {
            per_pod
                .entry(Resource::Cpu.name())
                .or_insert(request.as_f64() / 1000.0);
        }
        for (signal, full) in &mut self.per_pod {
            *full = per_pod.get(signal.as_str()).copied().unwrap_or(0.0);
        }
        Ok(self)
    }
}

/// How much of a signal fills a pod: its request of that resource, or else a little over the metric's target.
/// None if the signal is taken not to follow the load.
fn full_pod(candidate: &Scenario, input: &MetricInput<'_>) -> Result<Option<f64>> {
    let signal = input.signal;
    let mut request = None;
    if let Some((container, resource)) = candidate.pod.subject_of(signal) {
        // Memory seldom follows the load, and a sidecar that no metric names is taken to be idle.
        let is_idle_memory = resource == Resource::Memory && !scales_on_memory_alone(candidate);
        let is_idle_sidecar = signal.contains(':') && !input.names_container;
        if is_idle_memory || is_idle_sidecar {
            return Ok(None);
        }
        request = container.request(resource);
    }
    let milli = match (input.target, request) {
        (Target::Value(_), _) => {
            let error = error!(
                "`{signal}` has a Value target, which the suite cannot close a loop through"
            );
            return Err(
                error.help("describe its load in a scenario, and give that with --scenario")
            );
        }
        (Target::PodAverage(target) | Target::AverageValue(target), None) => {
            (target.as_f64() / TARGET_SHARE_OF_CAPACITY).round()
        }
        _ => request.unwrap_or_default().as_f64(),
    };
    Ok(Some(milli / 1000.0))
}

fn scales_on_memory_alone(candidate: &Scenario) -> bool {
    let gauges = &candidate.model.workload.gauges;
    gauges
        .iter()
        .all(|gauge| gauge.unit == Resource::Memory.unit())
}

/// What the compiled metrics read from the trace, in their order.
fn metric_inputs(candidate: &Scenario) -> Vec<MetricInput<'_>> {
    let model = &candidate.model;
    let goals = model.autoscaler.goals();
    let mut found = Vec::new();
    for (index, gauge) in model.workload.gauges.iter().enumerate() {
        for input in model.sources_of(index) {
            if let Some(signal) = input.signal {
                found.push(MetricInput {
                    signal: &candidate.demand().signals[signal].name,
                    target: goals[index].target,
                    names_container: gauge.parts.len() == 1,
                });
            }
        }
    }
    found
}
