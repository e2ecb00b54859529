//! Kubernetes manifests: versions, quantities, defaults, validation and edits. Nothing here
//! simulates.

pub mod autoscaler;
pub mod availability;
pub mod bundle;
pub mod cron;
pub mod edit;
#[cfg(feature = "cli")]
pub mod excerpt;
pub mod formula;
pub mod gates;
pub mod handover;
pub mod helm;
pub mod hpa;
mod istio;
pub mod knative;
pub mod kustomize;
mod legacy;
mod names;
pub mod pod;
pub mod probe;
pub mod quantity;
pub mod release;
mod renderer;
pub mod scaled_object;
pub mod scaler_mode;
mod scaler_rules;
pub mod scalers;
pub mod selector;
pub mod splice;
pub mod strategy;
mod template;
mod validate;
mod verbatim;
pub mod workload;
pub mod workload_edit;
