//! Knative in the place of an HPA, for a benchmark.

use std::sync::Arc;

use super::gauges::Gauges;
use super::knative;
use crate::autoscaler::knative::{Knative, TIMING};
use crate::kube::knative::KnativeSpec;
use crate::scenario::Scenario;

impl Scenario {
    /// The same pods, load and bounds under Knative's defaults. It takes `signal` for its requests, and aims for
    /// `goal` of it in each pod. Only the model changes, so the result is for running and not for describing.
    pub(crate) fn under_knative(&self, signal: usize, goal: f64) -> Self {
        let defaults = knative::compile(&KnativeSpec::default(), signal);
        let knative = Knative {
            goal,
            target: goal * defaults.target / defaults.goal,
            bounds: self.model.bounds(),
            ..defaults
        };
        let mut scenario = self.clone();
        let model = &mut scenario.model;
        model.autoscaler = Arc::new(knative);
        model.workload.timing = TIMING;
        let Gauges { gauges, inputs, .. } = Gauges::of_signal(self.demand(), signal);
        model.workload.gauges = gauges;
        model.workload.inputs = inputs;
        if let Some(requests) = &mut model.workload.requests {
            requests.is_buffered = true;
            requests.followers.clear();
            requests.has_gauge_readers = false;
        }
        scenario
    }
}
