//! An HPA as the controller uses it: checked, defaulted, and in numbers.

use crate::autoscaler::{Target, Tolerance};
use crate::base::units::{Replicas, Seconds};
use crate::kube::hpa::MetricType;
use crate::kube::release::Release;

#[derive(Debug, Clone, PartialEq)]
pub struct Hpa {
    pub min_replicas: Replicas,
    pub max_replicas: Replicas,
    pub metrics: Vec<Metric>,
    /// Without one, the controller takes an older path with other rules.
    pub behavior: Option<Behavior>,
    pub tolerance: Tolerance,
    pub flags: Flags,
}

/// One value for scaling up, and one for scaling down.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Directions<T> {
    pub up: T,
    pub down: T,
}

/// The release of kube-controller-manager, and its `--horizontal-pod-autoscaler-*` flags.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Flags {
    pub release: Release,
    pub downscale_stabilization: Seconds,
    pub cpu_initialization_period: Seconds,
    pub initial_readiness_delay: Seconds,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Metric {
    pub kind: MetricType,
    /// Only CPU sets running pods aside as unready.
    pub is_cpu: bool,
    pub target: Target,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Behavior {
    pub up: Rules,
    pub down: Rules,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Rules {
    pub stabilization_window: Seconds,
    pub select_policy: SelectPolicy,
    pub policies: Vec<Policy>,
    /// Of those policies.
    pub longest_period: Seconds,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum SelectPolicy {
    Max,
    Min,
    Disabled,
}

#[derive(Debug, Clone, Copy, PartialEq, serde::Serialize)]
pub struct Policy {
    pub kind: PolicyType,
    pub value: i64,
    pub period: Seconds,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Serialize)]
pub enum PolicyType {
    Pods,
    Percent,
}

impl Hpa {
    #[inline]
    pub fn within_tolerance(&self, ratio: f64) -> bool {
        if self.flags.release.has_tolerance_per_direction() {
            1.0 - self.tolerance.down <= ratio && ratio <= 1.0 + self.tolerance.up
        } else {
            // At a ratio of 1.1 this form scales, and the newer one holds.
            (1.0 - ratio).abs() <= self.tolerance.up
        }
    }

    /// The lengths of the stabilization windows.
    #[inline]
    pub fn windows(&self) -> Directions<Seconds> {
        match &self.behavior {
            Some(behavior) => Directions {
                up: behavior.up.stabilization_window,
                down: behavior.down.stabilization_window,
            },
            None => Directions {
                up: Seconds::ZERO,
                down: self.flags.downscale_stabilization,
            },
        }
    }

    /// Which directions have `selectPolicy: Disabled`.
    #[inline]
    pub fn disabled(&self) -> Directions<bool> {
        match &self.behavior {
            Some(behavior) => Directions {
                up: behavior.up.select_policy == SelectPolicy::Disabled,
                down: behavior.down.select_policy == SelectPolicy::Disabled,
            },
            None => Directions {
                up: false,
                down: false,
            },
        }
    }

    /// From when the bounds and `selectPolicy` let this count move in each direction: from the start, or never.
    #[inline(always)]
    pub fn opening_times(&self, count: Replicas) -> Directions<Seconds> {
        let disabled = self.disabled();
        let never_if = |is_closed| {
            if is_closed {
                Seconds::NEVER
            } else {
                Seconds::ZERO
            }
        };
        Directions {
            up: never_if((count >= self.max_replicas) | disabled.up),
            down: never_if((count <= self.min_replicas) | disabled.down),
        }
    }

    /// Whether both propose the same from the same observations.
    pub fn proposes_like(&self, other: &Hpa) -> bool {
        self.metrics == other.metrics
            && self.tolerance == other.tolerance
            && self.flags == other.flags
    }

    /// Whether the two differ at most in their bounds and rate policies.
    pub fn stabilizes_like(&self, other: &Hpa) -> bool {
        self.proposes_like(other)
            && self.behavior.is_some() == other.behavior.is_some()
            && self.windows() == other.windows()
            && self.disabled() == other.disabled()
    }
}
