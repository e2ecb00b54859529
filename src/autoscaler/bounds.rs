//! The limits on a replica count.

use crate::base::units::Replicas;

/// The fewest and the most replicas that an autoscaler allows.
#[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Serialize)]
pub struct Bounds {
    pub min: Replicas,
    pub max: Replicas,
}

impl Bounds {
    /// The maximum, unless the autoscaler has none.
    pub(crate) fn stated_max(self) -> Option<Replicas> {
        (self.max < Replicas::MAX).then_some(self.max)
    }
}
