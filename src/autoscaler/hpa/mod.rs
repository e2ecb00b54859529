//! The HPA's decision, and KEDA's poll: pure functions of their state, the observations and a time.
//!
//! The rules mirror `pkg/controller/podautoscaler` of Kubernetes. Floating-point operations stand in upstream's
//! order, because their rounding is part of the behaviour. Real ticks are slightly more than a period apart, so on
//! our ideal clock an entry whose age equals a window has expired.

mod conditions;
mod config;
mod limits;
mod proposal;
mod reconcile;
mod stabilization;

pub use conditions::{Conditions, ScalingLimited};
pub use config::{
    Behavior, Directions, Flags, Hpa, Metric, Policy, PolicyType, Rules, SelectPolicy, Target,
    Tolerance,
};
pub use limits::{Limited, ScaleEvents};
pub use proposal::{Basis, Failure, Observations, PodGroup, Proposal, Running, Sample, propose};
pub use reconcile::{Branch, Decision, State, recommend};
pub use stabilization::{Recommendation, Stabilized};
