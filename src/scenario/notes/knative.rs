//! Notes on a Knative Service: what its model leaves out.

use crate::kube::knative::{Config, KnativeSpec};
use crate::note::{Note, Notes};
use crate::scenario::Scenario;
use crate::sim::DisruptionKind;

impl Scenario {
    pub(super) fn note_knative(&self, spec: &KnativeSpec, notes: &mut Notes) {
        if spec.config == Config::default() {
            let sentence = "Knative has its default settings.";
            let fix = "If yours differ, add the ConfigMap config-autoscaler to the manifests.";
            notes.assume(Note::new("knative-default-config", sentence).with_fix(fix));
        }
        notes.assume(Note::new(
            "knative-no-activator-buffer",
            "Knative's activator holds requests until a pod has room. That is not modelled: they \
             count as overload, and are not served later.",
        ));
        if spec.metric() == "concurrency" {
            notes.assume(Note::new(
                "knative-no-latency-feedback",
                "Concurrency is replayed as it was recorded. In a cluster it grows when pods are \
                 short and requests slow down, so Knative would add more pods than it does here.",
            ));
        }
        let mut disruptions = self.model.workload.lifecycle.disruptions.iter();
        if disruptions.any(|event| matches!(event.kind, DisruptionKind::Rollout { .. })) {
            notes.warn(Note::new(
                "knative-rollout",
                "A rollout is simulated as a Deployment's. Knative starts a second revision with \
                 an autoscaler of its own, which is not modelled.",
            ));
        }
        let metrics = &self.settings().metrics;
        let times_readings = metrics.interval_seconds.or(metrics.delay_seconds).is_some();
        if times_readings || !self.draft.written["controller"].is_null() {
            notes.warn(Note::new(
                "knative-ignores-hpa-timing",
                "Knative reads every second and decides every 2 s, so the keys under \
                 `controller`, metrics.intervalSeconds and metrics.delaySeconds have no effect.",
            ));
        }
    }
}
