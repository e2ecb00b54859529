//! Kubernetes manifests: versions, quantities, defaults, validation and edits. Nothing here
//! simulates.

pub mod autoscaler;
pub mod bundle;
pub mod edit;
pub mod hpa;
pub mod keda;
pub mod knative;
pub mod llm;
mod names;
pub mod quantity;
pub mod release;
pub mod workload;
