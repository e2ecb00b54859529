//! What happens to the pods apart from scaling, whether a script or their load causes it.

use super::cohort::Cohort;
use super::disruption::DisruptionKind;
use crate::base::units::{Replicas, Seconds};

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Event {
    Disruption(DisruptionKind),
    /// Ready pods fail their readiness probe.
    Unready(SomePods),
    /// Such pods pass it again.
    Ready(SomePods),
    /// The containers of such pods are killed, and run again after `back_off`.
    Restart {
        pods: SomePods,
        back_off: Seconds,
    },
}

/// Pods are counted and not named, and the HPA tells them apart only by their age.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct SomePods {
    pub count: Replicas,
    /// The earliest and the latest time at which they can have started.
    pub started: (Seconds, Seconds),
}

impl SomePods {
    pub(super) fn may_be_of(self, cohort: &Cohort) -> bool {
        let (earliest, latest) = self.started;
        (earliest..=latest).contains(&cohort.start)
    }
}
