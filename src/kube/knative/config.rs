//! The ConfigMap `config-autoscaler`: a cluster's defaults, and the settings that only it has.

use serde::{Deserialize, Serialize};

use super::KPA_CLASS;
use super::duration::Duration;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Config {
    pub pod_autoscaler_class: String,
    pub container_concurrency_target_default: f64,
    pub container_concurrency_target_percentage: f64,
    pub requests_per_second_target_default: f64,
    pub target_burst_capacity: f64,
    pub stable_window: Duration,
    pub panic_window_percentage: f64,
    pub panic_threshold_percentage: f64,
    pub max_scale_up_rate: f64,
    pub max_scale_down_rate: f64,
    pub scale_down_delay: Duration,
    pub enable_scale_to_zero: bool,
    pub scale_to_zero_grace_period: Duration,
    pub scale_to_zero_pod_retention_period: Duration,
    pub initial_scale: i32,
    pub allow_zero_initial_scale: bool,
    pub min_scale: i32,
    pub max_scale: i32,
    pub max_scale_limit: i32,
}

impl Default for Config {
    fn default() -> Self {
        Self {
            pod_autoscaler_class: KPA_CLASS.into(),
            container_concurrency_target_default: 100.0,
            container_concurrency_target_percentage: 70.0,
            requests_per_second_target_default: 200.0,
            target_burst_capacity: 211.0,
            stable_window: Duration::of_seconds(60),
            panic_window_percentage: 10.0,
            panic_threshold_percentage: 200.0,
            max_scale_up_rate: 1000.0,
            max_scale_down_rate: 2.0,
            scale_down_delay: Duration::of_seconds(0),
            enable_scale_to_zero: true,
            scale_to_zero_grace_period: Duration::of_seconds(30),
            scale_to_zero_pod_retention_period: Duration::of_seconds(0),
            initial_scale: 1,
            allow_zero_initial_scale: false,
            min_scale: 0,
            max_scale: 0,
            max_scale_limit: 0,
        }
    }
}

impl Config {
    /// Knative takes a percentage of up to 1 for a fraction.
    pub fn concurrency_utilization(&self) -> f64 {
        let stated = self.container_concurrency_target_percentage;
        if stated > 1.0 { stated / 100.0 } else { stated }
    }
}
