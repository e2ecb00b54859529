//! The ConfigMap `config-autoscaler`: a cluster's defaults, and the settings that only it has.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::duration::Duration;
use super::text::Kind;
use super::{KPA_CLASS, validate};
use crate::base::decode::{Fault, decode_known};
use crate::base::error::{ErrorKind, Result};
use crate::base::path::KeyPath;
use crate::kube::autoscaler::wire_value;
use crate::kube::bundle::Bundle;
use crate::kube::hpa::validate::Validator;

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
    /// The ConfigMap among the manifests, or else Knative's defaults.
    pub fn find(bundle: &Bundle) -> Result<Self> {
        let Some(object) = bundle.find_one("ConfigMap", "config-autoscaler", None)? else {
            return Ok(Self::default());
        };
        let document = &object.document;
        Self::read(&document.value["data"]).map_err(|fault| {
            let path = KeyPath::of("data").join(&fault.path);
            let error = document.blame(&path, fault.error);
            error.of_kind(ErrorKind::Manifest)
        })
    }

    /// As in Knative, a key that is not a setting, such as `_example`, is ignored.
    fn read(data: &Value) -> Result<Self, Fault> {
        let mut fields = wire_value(&Self::default());
        for (key, field) in fields.as_object_mut().into_iter().flatten() {
            if !data[key].is_null() {
                let parsed = Kind::of(field).parse(&data[key]);
                *field = parsed.map_err(|error| Fault::fatal(KeyPath::of(key), error))?;
            }
        }
        let config = decode_known(&fields)?;
        let mut validator = Validator::default();
        validate::config(&config, "", &mut validator);
        match validator.faults.into_iter().next() {
            Some(fault) => Err(fault),
            None => Ok(config),
        }
    }

    /// Knative takes a percentage of up to 1 for a fraction.
    pub fn concurrency_utilization(&self) -> f64 {
        let stated = self.container_concurrency_target_percentage;
        if stated > 1.0 { stated / 100.0 } else { stated }
    }
}
