//! From a Knative Service's settings to the numbers that its autoscaler uses.

use serde_json::json;

use crate::autoscaler::Bounds;
use crate::autoscaler::knative::{Knative, ScaleToZero};
use crate::base::decode::{Fault, decode_known};
use crate::base::units::{Replicas, Seconds};
use crate::kube::hpa::HpaSpec;
use crate::kube::knative::KnativeSpec;

/// `signal` is the index of the metric among the demand's signals.
pub fn compile(spec: &KnativeSpec, signal: usize) -> Knative {
    let config = &spec.config;
    let stable_window = spec.window().rounded_up();
    let count = |pods: i32| Replicas(pods.into());
    let max = spec.max_scale().map_or(Replicas::MAX, count);
    Knative {
        signal,
        counts_concurrency: spec.metric() == "concurrency",
        target: spec.target(),
        goal: spec.goal(),
        stable_window,
        panic_window: panic_window(stable_window, spec.panic_window_percentage()),
        is_exponential: spec.is_exponential(),
        panic_threshold: spec.panic_threshold_percentage() / 100.0,
        max_up_rate: config.max_scale_up_rate,
        max_down_rate: config.max_scale_down_rate,
        scale_down_delay: spec.scale_down_delay().rounded_up(),
        activation_scale: count(spec.activation_scale.unwrap_or(0)),
        initial_scale: count(spec.initial_scale()),
        bounds: Bounds {
            min: count(spec.min_scale()).min(max),
            max,
        },
        scale_to_zero: config.enable_scale_to_zero.then(|| ScaleToZero {
            grace_period: config.scale_to_zero_grace_period.rounded_up(),
            retention: spec.scale_to_zero_pod_retention_period().rounded_up(),
            burst_capacity: spec.target_burst_capacity(),
        }),
    }
}

/// Knative takes the percentage in whole nanoseconds, and then rounds half up.
fn panic_window(stable_window: Seconds, percentage: f64) -> Seconds {
    const SECOND: i64 = 1_000_000_000;
    let nanoseconds = ((stable_window.0 * SECOND) as f64 * percentage / 100.0) as i64;
    Seconds(((nanoseconds + SECOND / 2) / SECOND).max(1))
}

/// An HPA with the same metric and maximum, through which the studies learn what is measured.
pub fn placeholder_hpa_spec(spec: &KnativeSpec) -> Result<HpaSpec, Fault> {
    decode_known(&json!({
        "maxReplicas": spec.max_scale().unwrap_or(i32::MAX),
        "metrics": [{
            "type": "Pods",
            "pods": {"metric": {"name": spec.metric()}, "target": {"type": "AverageValue"}},
        }],
    }))
}
