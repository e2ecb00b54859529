//! Reads the autoscaler's ConfigMap.

use super::config::Config;
use super::text::Kind;
use super::validate;
use crate::base::decode::{Fault, decode_known};
use crate::base::error::{ErrorKind, Result};
use crate::base::path::KeyPath;
use crate::kube::autoscaler::wire_value;
use crate::kube::bundle::Bundle;
use crate::kube::hpa::validate::Validator;
use serde_json::Value;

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
}
