//! The steps that explain a decision of Knative.

use super::zero::ZeroWait;
use crate::base::units::{Replicas, Seconds};

/// Those after the windows are shown only if they change the count, but for a panic.
#[derive(Debug, Clone, PartialEq, serde::Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Stage {
    Woken {
        to: Replicas,
    },
    StableWindow {
        seconds: Seconds,
        average: f64,
        goal: f64,
        wants: Replicas,
    },
    PanicWindow {
        seconds: Seconds,
        average: f64,
        wants: Replicas,
        /// The count from which it causes panic.
        threshold: Replicas,
    },
    RateLimit {
        from: Replicas,
        to: Replicas,
    },
    ActivationScale(Replicas),
    Panic {
        /// When the threshold was last met, or the autoscaler started.
        since: Seconds,
        peak: Replicas,
    },
    Delay {
        seconds: Seconds,
        holds: Replicas,
    },
    InitialScale(Replicas),
    MinScale(Replicas),
    MaxScale(Replicas),
    ScaleToZero(ZeroWait),
}
