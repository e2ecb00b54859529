//! What KEDA reports for a trigger that keeps failing: `fallback.go` of v2.20.

use super::quantity::{approximate, truncated};
use super::triggers::Situation;
use crate::autoscaler::Target;
use crate::base::units::{Amount, Replicas};
use crate::kube::keda::scaled_object::FallbackBehavior;

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Fallback {
    /// It starts with the first failure in a row beyond this many.
    pub failure_threshold: i64,
    pub replicas: Replicas,
    pub behavior: FallbackBehavior,
}

/// What one read of a trigger came to, once the fallback has had its say.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Reading {
    Value(Amount),
    Failed,
    /// KEDA does not write the count. It reports the value that makes the HPA propose it.
    Fallback {
        replicas: Replicas,
        value: Amount,
    },
    /// The formula gets nil for this trigger.
    Nil,
}

impl Fallback {
    /// What stands in for a read that is the last of `failures` in a row. `target` is that of the
    /// metric that the trigger feeds.
    pub(super) fn replace(
        &self,
        failures: i64,
        target: Target,
        situation: &Situation<'_>,
    ) -> Reading {
        if failures <= self.failure_threshold {
            return Reading::Failed;
        }
        let current = situation.replicas;
        let replicas = match self.behavior {
            FallbackBehavior::Static => self.replicas,
            FallbackBehavior::CurrentReplicas => current,
            FallbackBehavior::CurrentReplicasIfHigher => current.max(self.replicas),
            FallbackBehavior::CurrentReplicasIfLower => current.min(self.replicas),
            FallbackBehavior::ScalingModifiers => return Reading::Nil,
        };
        let multiple = match target {
            Target::Value(_) if situation.ready == Replicas::ZERO => return Reading::Failed,
            // The HPA multiplies a Value's ratio by the Ready pods.
            Target::Value(_) => replicas.as_f64() / situation.ready.as_f64(),
            _ => replicas.as_f64(),
        };
        Reading::Fallback {
            replicas,
            value: times(target, multiple),
        }
    }

    /// What stands in for a formula's result of nil.
    pub(super) fn replace_nil(&self, target: Target) -> Amount {
        times(target, self.replicas.as_f64())
    }
}

fn times(target: Target, multiple: f64) -> Amount {
    match target {
        Target::Value(milli) | Target::AverageValue(milli) => {
            truncated(approximate(Amount(milli.0)) * 1000.0 * multiple)
        }
        _ => Amount::ZERO,
    }
}
