//! Notes on a Knative Service: what its model leaves out.

use crate::kube::knative::{Config, KnativeSpec};
use crate::note::{KnativeNote, Notes};
use crate::scenario::Scenario;
use crate::sim::DisruptionKind;

impl Scenario {
    pub(super) fn note_knative(&self, spec: &KnativeSpec, notes: &mut Notes) {
        if spec.config == Config::default() {
            notes.assume(KnativeNote::DefaultAutoscalerConfig);
        }
        notes.assume(KnativeNote::NoActivatorBuffer);
        if spec.metric() == "concurrency" {
            notes.assume(KnativeNote::NoLatencyFeedback);
        }
        let mut disruptions = self.model.workload.lifecycle.disruptions.iter();
        if disruptions.any(|event| matches!(event.kind, DisruptionKind::Rollout { .. })) {
            notes.warn(KnativeNote::RolloutWithinRevision);
        }
        let metrics = &self.settings().metrics;
        let times_readings = metrics.interval_seconds.or(metrics.delay_seconds).is_some();
        if times_readings || !self.draft.written["controller"].is_null() {
            notes.warn(KnativeNote::HpaTimingIgnored);
        }
    }
}
