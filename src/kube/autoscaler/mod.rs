//! An HPA, a ScaledObject or a Knative Service, converted, defaulted and validated as the API server would.

mod kinds;
mod metadata;
mod read;

use std::collections::BTreeMap;
use std::ops::Deref;
use std::sync::Arc;

use serde::Serialize;
use serde_json::Value;

pub use kinds::AutoscalerSpec;

use super::bundle::Object;
use super::hpa::HpaSpec;
use super::hpa::validate::Validator;
use super::keda::scaled_object::ScaledObjectSpec;
use super::knative::KnativeSpec;
use crate::base::decode::{Fault, FaultKind, decode_known};
use crate::base::error::{Error, ErrorKind, Result};
use crate::base::path::KeyPath;
use crate::note::Note;

/// An autoscaler's settings, with their defaults. An HPA's are in the form of autoscaling/v2.
#[derive(Debug, Clone, PartialEq)]
#[expect(clippy::large_enum_variant, reason = "the large one is the usual one")]
pub enum Spec {
    Hpa(HpaSpec),
    ScaledObject(Box<ScaledObjectSpec>),
    Knative(Box<KnativeSpec>),
}

/// An autoscaler as it was read from a user's file.
#[derive(Debug, Clone)]
pub struct AutoscalerManifest {
    pub object: Arc<Object>,
    pub api_version: String,
    pub annotations: BTreeMap<String, String>,
    pub spec: Spec,
    /// Why the API server would refuse it. Paths start at the object's root.
    pub faults: Vec<Fault>,
    /// Annotations that hold malformed JSON, which the API server drops in silence.
    pub ignored_annotations: Vec<String>,
    /// What stood beside it in the files, and is left out of a simulation.
    pub passed_over: Vec<Note>,
}

impl AutoscalerManifest {
    /// The fault as an error with its file, line and field.
    pub fn blame(&self, fault: &Fault) -> Error {
        let document = &self.object.document;
        // Validation sees the spec as v2, but the user should be shown the field that they wrote.
        let v1_target = KeyPath::of("spec.targetCPUUtilizationPercentage");
        let is_v1_target = self.api_version == "autoscaling/v1"
            && fault.path.has_key("averageUtilization")
            && v1_target.get(&document.value).is_some();
        let path = if is_v1_target {
            &v1_target
        } else {
            &fault.path
        };
        document
            .blame(path, fault.error.clone())
            .of_kind(ErrorKind::Manifest)
    }

    /// The release that stopped serving this apiVersion, if one has.
    pub fn removed_in(&self) -> Option<&'static str> {
        match self.api_version.as_str() {
            "autoscaling/v2beta1" => Some("1.25"),
            "autoscaling/v2beta2" => Some("1.26"),
            _ => None,
        }
    }
}

impl Deref for Spec {
    type Target = dyn AutoscalerSpec;

    fn deref(&self) -> &Self::Target {
        match self {
            Spec::Hpa(spec) => spec,
            Spec::ScaledObject(spec) => spec.as_ref(),
            Spec::Knative(spec) => spec.as_ref(),
        }
    }
}

impl Spec {
    pub fn to_value(&self) -> Value {
        match self {
            Spec::Hpa(spec) => wire_value(spec),
            Spec::ScaledObject(spec) => wire_value(spec),
            Spec::Knative(spec) => wire_value(spec),
        }
    }

    /// A defaulted spec of the same kind as this one, not yet validated.
    pub fn decode_alike(&self, value: &Value) -> Result<Spec, Fault> {
        let mut spec = match self {
            Spec::Hpa(_) => Spec::Hpa(decode_known(value)?),
            Spec::ScaledObject(_) => Spec::ScaledObject(decode_known(value)?),
            Spec::Knative(old) => Spec::Knative(Box::new(KnativeSpec {
                name: old.name.clone(),
                ..decode_known(value)?
            })),
        };
        spec.set_defaults();
        Ok(spec)
    }

    /// The first reason for refusal that bears on a simulation.
    pub fn refusal(&self) -> Option<Fault> {
        let mut validator = Validator::default();
        self.validate(&mut validator, false);
        validator
            .faults
            .into_iter()
            .find(|fault| fault.kind == FaultKind::Fatal)
    }

    fn set_defaults(&mut self) {
        match self {
            Spec::Hpa(spec) => spec.set_defaults(),
            Spec::ScaledObject(spec) => spec.set_defaults(),
            Spec::Knative(_) => {}
        }
    }

    fn validate(&self, validator: &mut Validator, needs_group: bool) {
        match self {
            Spec::Hpa(spec) => validator.hpa(spec, needs_group),
            Spec::ScaledObject(spec) => spec.validate(validator),
            Spec::Knative(spec) => spec.validate(validator),
        }
    }
}

/// As JSON, without the absent fields.
pub fn wire_value(typed: &impl Serialize) -> Value {
    fn prune(value: &mut Value) {
        match value {
            Value::Object(map) => {
                map.retain(|_, field| !field.is_null());
                map.values_mut().for_each(prune);
            }
            Value::Array(items) => items.iter_mut().for_each(prune),
            _ => {}
        }
    }
    let mut value = serde_json::to_value(typed).unwrap_or_default();
    prune(&mut value);
    value
}
