//! Where each capacity came from, and what to doubt about a fit of latency.

use crate::note::{LatencyNote, Notes, ScenarioNote};
use crate::scenario::load::latency::{LATENCY, LatencyFit};
use crate::scenario::{CapacityOrigin, Scenario};

/// An SLO of this many seconds or more was probably meant in milliseconds.
const IMPLAUSIBLE_SLO: f64 = 50.0;
/// With a larger held-out error, something other than the load decides the latency.
const POOR_FIT: f64 = 0.5;

impl Scenario {
    pub(super) fn note_capacities(&self, notes: &mut Notes) {
        for &capacity in &self.model.workload.capacities {
            let served = &self.demand().signals[capacity.signal];
            let signal = served.name.clone();
            let per_pod = served.unit.value(capacity.per_pod);
            let origin = self.capacity_origin(capacity);
            match origin {
                CapacityOrigin::Stated => {
                    notes.assume(ScenarioNote::StatedCapacity { signal, per_pod });
                }
                CapacityOrigin::Request => {
                    notes.assume(ScenarioNote::DefaultCapacity { signal, per_pod });
                }
                CapacityOrigin::Knee | CapacityOrigin::AtLeast => {
                    notes.assume(LatencyNote::FittedCapacity {
                        signal,
                        per_pod,
                        slo_seconds: self.settings().slo.latency_seconds.unwrap_or_default(),
                        is_lower_bound: origin == CapacityOrigin::AtLeast,
                    });
                }
            }
        }
        if let Some(fit) = self.latency_fit() {
            note_doubts(fit, notes);
        } else if let Some(error) = self.latency.failure() {
            notes.warn(LatencyNote::LatencyNotFitted {
                reason: error.message().to_owned(),
            });
        } else if self.has_unused_latency() {
            notes.assume(LatencyNote::LatencyWithoutSlo);
        }
    }

    fn has_unused_latency(&self) -> bool {
        let settings = self.settings();
        let main = self.traces.main(&settings.trace);
        let is_recorded = settings.trace.signals.contains_key(LATENCY)
            || main.is_some_and(|trace| !trace.named(LATENCY).is_empty());
        is_recorded && settings.queue.is_none() && self.demand().position(LATENCY).is_none()
    }
}

fn note_doubts(fit: &LatencyFit, notes: &mut Notes) {
    if !fit.counts_ready_pods {
        notes.assume(LatencyNote::ReplicasTakenAsReady);
    }
    if fit.slo_seconds >= IMPLAUSIBLE_SLO {
        notes.warn(LatencyNote::HugeSlo {
            slo_seconds: fit.slo_seconds,
        });
    }
    if fit.held_out_error > POOR_FIT {
        notes.warn(LatencyNote::PoorLatencyFit {
            held_out_error: fit.held_out_error,
        });
    }
}
