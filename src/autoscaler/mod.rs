//! One folder for each autoscaler, and the trait through which the studies know them all.
//!
//! [`Autoscaler`] is an autoscaler's settings, which many runs share. During one run it acts as a
//! [`crate::sim::Controller`]. Nothing here does I/O or holds prose.

mod bounds;
mod cache;
mod cause;
pub mod custom;
pub mod forecast;
mod goal;
pub mod hpa;
mod interface;
mod job;
pub mod keda;
pub mod knative;
mod model;
mod permits;
mod simulator;
mod step;
mod taken;
#[cfg(test)]
mod tests;
mod tunable;

pub use bounds::Bounds;
pub use cache::{Cache, Shortcuts};
pub use cause::{Cause, Setting, Shortage, Waste};
pub use goal::{Goal, Target, Tolerance};
pub use interface::{Autoscaler, Polling};
pub use job::Job;
pub use model::Model;
pub use simulator::Simulator;
pub use step::{MetricReading, Reasoning, Stage, Step};
pub use tunable::{Tunable, TuningContext};
