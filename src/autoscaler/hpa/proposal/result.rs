//! A metric's proposal, or why it has none.

use crate::base::units::Replicas;

/// The count that a metric asks for, and the figures that led to it.
#[derive(Debug, Clone, Copy, PartialEq, serde::Serialize)]
pub struct Proposal {
    pub replicas: Replicas,
    pub basis: Basis,
    /// What the status reports: a percent for Utilization, else milli-units.
    pub observed: i64,
    /// Observed over target.
    pub ratio: f64,
    /// The ratio with the values assumed for missing and unready pods, if any had to be assumed.
    pub adjusted_ratio: Option<f64>,
    /// The pods that the final ratio is multiplied by.
    pub multiplier: Replicas,
    /// Pods whose samples count. This and the next two are zero for Object and External metrics.
    pub counted: Replicas,
    /// Pods that are Pending, or whose CPU samples are set aside.
    pub unready: Replicas,
    /// Running pods without a sample.
    pub missing: Replicas,
}

/// The rule that gave a proposal its count.
#[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Serialize)]
pub enum Basis {
    /// The ratio times the pods, rounded up.
    Ratio,
    /// The value over the target, rounded up.
    Quotient,
    /// The ratio is close enough to 1, so the count stays.
    WithinTolerance,
    /// The values assumed for missing and unready pods reversed the direction, so the count stays.
    Reversed,
}

/// Why a metric proposes nothing.
#[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Serialize)]
pub enum Failure {
    /// The metrics API gives no answer.
    Unavailable,
    /// There are no pods, or none with a sample that counts.
    NoSamples,
    /// The metric can never be computed, for this reason.
    Unusable(&'static str),
}

impl Proposal {
    /// What the metric would ask for with no tolerance.
    pub fn untolerated(&self) -> Replicas {
        match self.basis {
            Basis::WithinTolerance => {
                Replicas::ceil(self.adjusted_ratio.unwrap_or(self.ratio) * self.multiplier.as_f64())
            }
            _ => self.replicas,
        }
    }

    /// The proposal of an Object or External metric, which looks at no pod's sample.
    #[inline]
    pub(super) fn of_single_value(
        replicas: Replicas,
        basis: Basis,
        observed: i64,
        ratio: f64,
        multiplier: Replicas,
    ) -> Self {
        Self {
            replicas,
            basis,
            observed,
            ratio,
            adjusted_ratio: None,
            multiplier,
            counted: Replicas::ZERO,
            unready: Replicas::ZERO,
            missing: Replicas::ZERO,
        }
    }
}
