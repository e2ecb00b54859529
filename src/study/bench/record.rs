//! What a baseline keeps about a candidate, so as to notice a change that no score shows.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::Candidate;
use crate::autoscaler::Target;
use crate::base::document::simplify_numbers;
use crate::kube::workload::pod::Resource;
use crate::scenario::{CapacityOrigin, Scenario};

/// One candidate's settings on one workload.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Record {
    pub max_replicas: i64,
    /// The autoscaler's spec, with its defaults.
    pub spec: Value,
    /// By name, the settings whose effect this workload cannot show.
    pub unexercised: BTreeMap<String, Value>,
    /// Each signal's sum over the samples, as text so that it is compared exactly.
    pub load: BTreeMap<String, String>,
}

impl Record {
    pub(super) fn new(candidate: &Candidate, scenario: &Scenario) -> Self {
        let mut load = BTreeMap::new();
        for signal in &scenario.demand().signals {
            let sum: f64 = signal
                .values
                .iter()
                .map(|&value| signal.unit.value(value))
                .sum();
            if sum > 0.0 {
                load.insert(signal.name.clone(), format!("{sum:.6e}"));
            }
        }
        let mut unexercised = unexercised_sizes(candidate, scenario);
        let model = &scenario.model;
        let names = scenario.metric_names();
        for (gauge, (name, goal)) in names.iter().zip(model.autoscaler.goals()).enumerate() {
            let is_idle =
                |signal: usize| !load.contains_key(&scenario.demand().signals[signal].name);
            let is_driven = model
                .sources_of(gauge)
                .any(|input| !input.signal.is_some_and(is_idle));
            if !is_driven || matches!(goal.target, Target::Unusable(_)) {
                unexercised.insert(format!("metric {name}"), json!(goal.target));
            }
        }
        // Numbers are written as in a saved baseline, so that the two specs can be compared.
        let mut spec = scenario.spec.to_value();
        simplify_numbers(&mut spec);
        Self {
            max_replicas: model.bounds().max.0,
            spec,
            unexercised,
            load,
        }
    }
}

/// Running out of memory is not simulated, and a CPU request counts only where the capacity follows from it.
fn unexercised_sizes(candidate: &Candidate, scenario: &Scenario) -> BTreeMap<String, Value> {
    let pod = &scenario.pod;
    let capacities = &scenario.model.workload.capacities;
    let follows_request = capacities
        .iter()
        .any(|&capacity| scenario.capacity_origin(capacity) == CapacityOrigin::Request);
    let written = candidate
        .workload
        .as_ref()
        .map_or(&pod.spec, |workload| &workload.pod);
    let mut sizes = BTreeMap::new();
    for container in written.running() {
        for resource in Resource::BOTH {
            let request = container.request(resource);
            let is_scored = resource == Resource::Cpu
                && follows_request
                && container.name == pod.main.name
                && request == pod.main.request(resource);
            let limit = container.limit(resource);
            for (kind, size) in [
                ("request", request.filter(|_| !is_scored)),
                ("limit", limit),
            ] {
                if let Some(size) = size {
                    let name = format!("{} {kind} of {}", resource.name(), container.name);
                    sizes.insert(name, resource.show(size).into());
                }
            }
        }
    }
    sizes
}
