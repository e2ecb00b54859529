//! A ScaledObject's settings.

use super::{Composite, Fallback, Poller, Trigger};
use crate::autoscaler::hpa::Hpa;
use crate::base::units::Seconds;

#[derive(Debug, Clone, PartialEq)]
pub struct Keda {
    /// The HPA that KEDA generates. Its External metrics are supplied to it by their order: one for
    /// each trigger, or only the composite.
    pub hpa: Hpa,
    pub poller: Poller,
    pub polling_interval: Seconds,
    /// All but cpu and memory, which the poll never sees.
    pub triggers: Vec<Trigger>,
    pub composite: Option<Composite>,
    pub fallback: Option<Fallback>,
}
