//! One folder for each autoscaler.

pub mod hpa;
pub mod keda;
