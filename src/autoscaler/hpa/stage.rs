//! The steps that explain a reconcile.

use serde::Serialize;

use super::conditions::ScalingLimited;
use super::config::Policy;
use super::proposal::{Failure, Proposal};
use crate::autoscaler::{Bounds, Goal};
use crate::base::units::{Replicas, Seconds, Unit};

#[derive(Debug, Clone, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Stage {
    Reading {
        age: Seconds,
        /// The pods that shared the load then.
        serving: Replicas,
    },
    Metric {
        /// Its position in the spec.
        index: usize,
        goal: Goal,
        unit: Unit,
        proposal: Result<Proposal, Failure>,
    },
    /// The target is at zero, and the HPA may not wake it.
    Disabled,
    OutOfBounds {
        bounds: Bounds,
        current: Replicas,
        desired: Replicas,
    },
    /// A failed metric might have wanted more than the others.
    NoProposal,
    /// Of several metrics' proposals.
    Largest(Replicas),
    /// No earlier recommendation held this proposal back.
    WindowPassed(Replicas),
    WindowHeld {
        is_scale_down: bool,
        window: Seconds,
        /// The recommendation in the window, and how long ago it was made.
        recommended: Replicas,
        age: Seconds,
        stabilized: Replicas,
    },
    Policy {
        is_scale_up: bool,
        rate_limit: RateLimit,
        allowed: Replicas,
        limits_step: bool,
    },
    Bounds {
        bounds: Bounds,
        desired: Replicas,
        reason: ScalingLimited,
    },
    /// In the order of [`super::Conditions::TYPES`].
    Conditions([&'static str; 3]),
}

/// The rule that said how far the count may move.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum RateLimit {
    Policy {
        policy: Policy,
        /// The count at the start of its period.
        start: Replicas,
    },
    Disabled,
    WithoutBehavior,
}
