//! Notes on how the pods come and go, and on how load reaches them.

use crate::kube::hpa::MetricType;
use crate::note::{Note, Notes};
use crate::scenario::Scenario;

impl Scenario {
    pub(super) fn note_lifecycle(&self, notes: &mut Notes) {
        let is_stated = self.settings().pods.load_half_life_seconds.is_some();
        if !is_stated && self.spreads_load_over_pods() {
            notes.assume(Note::new(
                "load-spreads-at-once",
                "Load spreads at once over the Ready pods, which it does not with long-lived \
                 connections (pods.loadHalfLifeSeconds).",
            ));
        }
        notes.extend(&self.lifecycle_notes);
    }

    /// Whether a metric or a score depends on each pod's share of the load.
    fn spreads_load_over_pods(&self) -> bool {
        let workload = &self.model.workload;
        if workload.queue.is_some() || self.demand().signals.is_empty() {
            return false;
        }
        let mut kinds = self.hpa_spec().sources().map(|source| source.kind);
        let has_per_pod_metric = kinds.any(|kind| kind.is_resource() || kind == MetricType::Pods);
        has_per_pod_metric || !workload.capacities.is_empty()
    }
}
