//! An HPA or a ScaledObject, converted, defaulted and judged as the API server would.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::de::{DeserializeOwned, IgnoredAny};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::bundle::Object;
use super::hpa::{Behavior, HpaSpec};
use super::legacy::{self, Beta1Spec, V1Spec};
use super::scaled_object::ScaledObjectSpec;
use super::template;
use super::validate::{self, Validator};
use crate::base::decode::{Fault, FaultKind, decode, decode_known};
use crate::base::error::{Error, Result, error};
use crate::base::path::KeyPath;

const HPA_VERSIONS: [&str; 4] = [
    "autoscaling/v2",
    "autoscaling/v1",
    "autoscaling/v2beta2",
    "autoscaling/v2beta1",
];

#[derive(Debug, Clone, PartialEq)]
#[expect(clippy::large_enum_variant, reason = "the large one is the usual one")]
pub enum Spec {
    Hpa(HpaSpec),
    ScaledObject(Box<ScaledObjectSpec>),
}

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
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
struct Envelope {
    api_version: String,
    metadata: Metadata,
    spec: Value,
    #[serde(rename = "kind")]
    _kind: IgnoredAny,
    #[serde(rename = "status")]
    _status: IgnoredAny,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Metadata {
    name: String,
    generate_name: String,
    namespace: String,
    labels: BTreeMap<String, String>,
    annotations: BTreeMap<String, String>,
    #[serde(flatten)]
    others: BTreeMap<String, Value>,
}

impl AutoscalerManifest {
    /// Fails only if the object cannot be decoded at all; see `faults` for the rest.
    pub fn read(object: &Arc<Object>) -> Result<Self> {
        let document = &object.document;
        let rendered = |value: &Value| match template::placeholder(value) {
            Some(text) => Err(template::render_it_first(&document.source, text)
                .at(document.place(&KeyPath::default()))),
            None => Ok(()),
        };
        let written = &document.value["spec"];
        rendered(&document.value["metadata"]["name"])?;
        // A trigger's queries and addresses may hold placeholders of their own, and hpasim never reads those.
        rendered(if object.kind == "ScaledObject" {
            &written["scaleTargetRef"]
        } else {
            written
        })?;
        document.check_unique_keys()?;
        Self::decode(object).or_else(|fault| {
            rendered(fault.path.get(&document.value).unwrap_or_default())?;
            Err(document.blame(&fault.path, fault.error))
        })
    }

    fn decode(object: &Arc<Object>) -> Result<Self, Fault> {
        let mut faults = Vec::new();
        let Envelope {
            api_version,
            metadata,
            spec,
            ..
        } = decode(&object.document.value, &mut faults)?;
        let (mut inner, mut ignored_annotations) = (Vec::new(), Vec::new());
        let written = if spec.is_null() {
            Value::Object(Default::default())
        } else {
            spec
        };
        let annotations = &metadata.annotations;
        let decoded = match (object.kind.as_str(), api_version.as_str()) {
            ("ScaledObject", "keda.sh/v1alpha1") => {
                strictly(&written, &mut inner).map(Spec::ScaledObject)
            }
            ("ScaledObject", other) => return Err(unknown_version(other, &["keda.sh/v1alpha1"])),
            (_, "autoscaling/v2" | "autoscaling/v2beta2") => {
                strictly(&written, &mut inner).map(Spec::Hpa)
            }
            (_, "autoscaling/v1") => strictly::<V1Spec>(&written, &mut inner)
                .map(|old| Spec::Hpa(old.convert(annotations, &mut ignored_annotations))),
            (_, "autoscaling/v2beta1") => strictly::<Beta1Spec>(&written, &mut inner)
                .map(|old| Spec::Hpa(old.convert(annotations, &mut ignored_annotations))),
            (_, other) => return Err(unknown_version(other, &HPA_VERSIONS)),
        };
        let root = KeyPath::of("spec");
        let mut spec = decoded.map_err(|fault| fault.under(&root))?;
        let mut validator = Validator::default();
        if let Spec::Hpa(hpa) = &mut spec {
            match (&hpa.behavior, api_version.as_str()) {
                (Some(behavior), "autoscaling/v2beta2") => {
                    for (key, _) in behavior
                        .directions()
                        .filter(|(_, rules)| rules.tolerance.is_some())
                    {
                        validator.frown(
                            format_args!("behavior.{key}.tolerance"),
                            "unknown field in autoscaling/v2beta2",
                        );
                    }
                    legacy::read_tolerance_annotations(hpa, annotations);
                }
                // A behavior from an annotation is validated before it gets any default.
                (Some(behavior), "autoscaling/v1" | "autoscaling/v2beta1") => {
                    validator.behavior("behavior", behavior)
                }
                _ => {}
            }
        }
        spec.set_defaults();
        spec.validate(&mut validator, !api_version.contains("beta"));
        for fault in inner
            .into_iter()
            .chain(validator.faults)
            .map(|fault| fault.under(&root))
        {
            if !faults.contains(&fault) {
                faults.push(fault);
            }
        }
        faults.extend(metadata.faults());
        let object = Arc::clone(object);
        Ok(Self {
            object,
            api_version,
            annotations: metadata.annotations,
            spec,
            faults,
            ignored_annotations,
        })
    }

    /// The fault as an error with its file, line and field.
    pub fn blame(&self, fault: &Fault) -> Error {
        let document = &self.object.document;
        let converted =
            self.api_version == "autoscaling/v1" && fault.path.has_key("averageUtilization");
        let written = KeyPath::of("spec.targetCPUUtilizationPercentage");
        let path = if converted && written.get(&document.value).is_some() {
            &written
        } else {
            &fault.path
        };
        document.blame(path, fault.error.clone())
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

fn unknown_version(found: &str, known: &[&str]) -> Fault {
    Fault::fatal(
        KeyPath::of("apiVersion"),
        error!("is `{found}`, and must be one of {}", known.join(", ")),
    )
}

/// Serde would fill a struct from a list, position by position. Kubernetes does not.
fn strictly<T: DeserializeOwned + Serialize>(
    written: &Value,
    faults: &mut Vec<Fault>,
) -> Result<T, Fault> {
    fn list_for_map(written: &Value, read: &Value, path: KeyPath) -> Option<KeyPath> {
        match (written, read) {
            (Value::Array(_), Value::Object(_)) => Some(path),
            (Value::Object(map), _) => map
                .iter()
                .find_map(|(key, own)| list_for_map(own, &read[key], path.clone().key(key))),
            (Value::Array(items), _) => (0..items.len())
                .find_map(|i| list_for_map(&items[i], &read[i], path.clone().index(i))),
            _ => None,
        }
    }
    let decoded: T = decode(written, faults)?;
    match list_for_map(written, &wire_value(&decoded), KeyPath::default()) {
        Some(path) => Err(Fault::fatal(path, error!("found a list, expected a map"))),
        None => Ok(decoded),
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

impl Metadata {
    fn faults(&self) -> Vec<Fault> {
        const SERVER_FIELDS: &str = "selfLink uid resourceVersion generation creationTimestamp deletionTimestamp \
            deletionGracePeriodSeconds ownerReferences finalizers managedFields";
        let mut faults = Vec::new();
        let mut frown = |path: KeyPath, error| {
            faults.push(Fault {
                path,
                error,
                kind: FaultKind::Plain,
            })
        };
        let at = |key| KeyPath::of("metadata").key(key);
        let name = if self.name.is_empty() && !self.generate_name.is_empty() {
            self.generate_name.clone() + "x"
        } else {
            self.name.clone()
        };
        if !validate::is_dns_subdomain(&name) {
            frown(
                at("name"),
                error!(
                    "is `{}`, and must be lower-case letters, digits, - and .",
                    self.name
                ),
            );
        }
        if !self.namespace.is_empty() && !validate::is_dns_label(&self.namespace) {
            frown(
                at("namespace"),
                error!(
                    "is `{}`, and must be lower-case letters, digits and -",
                    self.namespace
                ),
            );
        }
        for (key, value) in &self.labels {
            if !validate::is_qualified_name(key) || !validate::is_label_value(value) {
                frown(
                    at("labels").key(key),
                    error!("a label's name and value are up to 63 letters, digits, -, _ and ."),
                );
            }
        }
        for key in self
            .annotations
            .keys()
            .filter(|key| !validate::is_qualified_name(&key.to_lowercase()))
        {
            frown(
                at("annotations").key(key),
                error!("an annotation's name is up to 63 letters, digits, -, _ and ."),
            );
        }
        for key in self
            .others
            .keys()
            .filter(|key| !SERVER_FIELDS.split(' ').any(|known| known == *key))
        {
            frown(at(key), error!("unknown field"));
        }
        faults
    }
}

impl Spec {
    pub fn to_value(&self) -> Value {
        match self {
            Spec::Hpa(spec) => wire_value(spec),
            Spec::ScaledObject(spec) => wire_value(spec),
        }
    }

    /// A defaulted spec of the same kind as this one, not yet validated.
    pub fn decode_alike(&self, value: &Value) -> Result<Spec, Fault> {
        let mut spec = match self {
            Spec::Hpa(_) => Spec::Hpa(decode_known(value)?),
            Spec::ScaledObject(_) => Spec::ScaledObject(decode_known(value)?),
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
        }
    }

    fn validate(&self, validator: &mut Validator, needs_group: bool) {
        match self {
            Spec::Hpa(spec) => validator.hpa(spec, needs_group),
            Spec::ScaledObject(spec) => spec.validate(validator),
        }
    }

    /// The kind and name of what is scaled.
    pub fn target(&self) -> (&str, &str) {
        match self {
            Spec::Hpa(spec) => (&spec.scale_target_ref.kind, &spec.scale_target_ref.name),
            Spec::ScaledObject(spec) => (
                spec.scale_target_ref
                    .kind
                    .as_deref()
                    .unwrap_or("Deployment"),
                &spec.scale_target_ref.name,
            ),
        }
    }

    pub fn behavior(&self) -> Option<&Behavior> {
        match self {
            Spec::Hpa(spec) => spec.behavior.as_ref(),
            Spec::ScaledObject(spec) => spec.behavior(),
        }
    }

    /// Where this kind keeps the fields that both kinds have.
    pub fn keys(&self) -> SpecKeys {
        match self {
            Spec::Hpa(_) => SpecKeys {
                prefix: "hpa",
                min: "minReplicas",
                max: "maxReplicas",
                behavior: "behavior",
            },
            Spec::ScaledObject(_) => SpecKeys {
                prefix: "scaledObject",
                min: "minReplicaCount",
                max: "maxReplicaCount",
                behavior: super::scaled_object::BEHAVIOR_PATH,
            },
        }
    }
}

#[derive(Debug, Clone, Copy)]
pub struct SpecKeys {
    /// What `--set` and `sweep` paths into the spec begin with.
    pub prefix: &'static str,
    pub min: &'static str,
    pub max: &'static str,
    pub behavior: &'static str,
}
