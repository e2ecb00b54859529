//! Conversion of autoscaling/v1, v2beta1 and v2beta2 to v2.

use std::collections::BTreeMap;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::{
    Behavior, ContainerResourceSource, HpaSpec, LabelSelector, MetricIdentifier, MetricSpec,
    MetricTarget, NamedSource, ObjectReference, ObjectSource, ResourceSource, wire,
};
use crate::base::decode::{FaultKind, decode};
use crate::kube::quantity::Quantity;

pub const ANNOTATION_PREFIX: &str = "autoscaling.alpha.kubernetes.io/";

/// Every key that the JSON in an annotation can have.
const WIRE_KEYS: [&str; 31] = [
    "scaleUp",
    "scaleDown",
    "stabilizationWindowSeconds",
    "selectPolicy",
    "policies",
    "tolerance",
    "type",
    "value",
    "periodSeconds",
    "resource",
    "containerResource",
    "pods",
    "object",
    "external",
    "name",
    "container",
    "target",
    "kind",
    "apiVersion",
    "targetAverageUtilization",
    "targetAverageValue",
    "targetValue",
    "averageValue",
    "metricName",
    "metricSelector",
    "selector",
    "matchLabels",
    "matchExpressions",
    "key",
    "operator",
    "values",
];

type Annotations = BTreeMap<String, String>;

wire! {
    V1Spec {
        scale_target_ref: ObjectReference,
        min_replicas: Option<i32>,
        max_replicas: i32,
        #[serde(rename = "targetCPUUtilizationPercentage")]
        target_cpu_utilization_percentage: Option<i32>,
    }
    Beta1Spec {
        scale_target_ref: ObjectReference,
        min_replicas: Option<i32>,
        max_replicas: i32,
        metrics: Vec<Beta1Metric>,
    }
    Beta1Metric {
        r#type: String,
        resource: Option<Beta1Resource>,
        container_resource: Option<Beta1ContainerResource>,
        pods: Option<Beta1Pods>,
        object: Option<Beta1Object>,
        external: Option<Beta1External>,
    }
    Beta1Resource {
        name: String,
        target_average_utilization: Option<i32>,
        target_average_value: Option<Quantity>,
    }
    Beta1ContainerResource {
        name: String,
        container: String,
        target_average_utilization: Option<i32>,
        target_average_value: Option<Quantity>,
    }
    Beta1Pods {
        metric_name: String,
        selector: Option<LabelSelector>,
        target_average_value: Option<Quantity>,
    }
    Beta1Object {
        target: ObjectReference,
        metric_name: String,
        selector: Option<LabelSelector>,
        target_value: Option<Quantity>,
        average_value: Option<Quantity>,
    }
    Beta1External {
        metric_name: String,
        metric_selector: Option<LabelSelector>,
        target_value: Option<Quantity>,
        target_average_value: Option<Quantity>,
    }
}

impl V1Spec {
    /// Annotations that the API server would ignore as malformed are named in `ignored`.
    pub fn convert(self, annotations: &Annotations, ignored: &mut Vec<String>) -> HpaSpec {
        let Self {
            scale_target_ref,
            min_replicas,
            max_replicas,
            target_cpu_utilization_percentage: cpu,
        } = self;
        let metrics = annotation(annotations, "metrics", ignored).unwrap_or_default();
        let mut spec = Beta1Spec {
            scale_target_ref,
            min_replicas,
            max_replicas,
            metrics,
        }
        .convert(annotations, ignored);
        if let Some(percent) = cpu {
            let target = MetricTarget::utilization(percent);
            spec.metrics.push(MetricSpec::resource("cpu", None, target));
        }
        spec
    }
}

impl Beta1Spec {
    pub fn convert(self, annotations: &Annotations, ignored: &mut Vec<String>) -> HpaSpec {
        let Self {
            scale_target_ref,
            min_replicas,
            max_replicas,
            metrics,
        } = self;
        let behavior = annotation(annotations, "behavior", ignored)
            .filter(|behavior| *behavior != Behavior::default());
        let metrics = metrics.into_iter().map(Beta1Metric::convert).collect();
        HpaSpec {
            scale_target_ref,
            min_replicas,
            max_replicas,
            metrics,
            behavior,
        }
    }
}

/// v2beta2 has no `tolerance` fields: they travel in annotations.
pub fn read_tolerance_annotations(behavior: &mut Behavior, annotations: &Annotations) {
    let tolerance = |name: &str| {
        let text = annotations.get(&format!("{ANNOTATION_PREFIX}{name}"))?;
        text.parse().ok()
    };
    behavior.scale_up.get_or_insert_default().tolerance = tolerance("scale-up-tolerance");
    behavior.scale_down.get_or_insert_default().tolerance = tolerance("scale-down-tolerance");
}

impl Beta1Metric {
    fn convert(self) -> MetricSpec {
        MetricSpec {
            r#type: self.r#type,
            resource: self.resource.map(Beta1Resource::convert),
            container_resource: self.container_resource.map(Beta1ContainerResource::convert),
            pods: self.pods.map(Beta1Pods::convert),
            object: self.object.map(Beta1Object::convert),
            external: self.external.map(Beta1External::convert),
        }
    }
}

impl Beta1Resource {
    fn convert(self) -> ResourceSource {
        ResourceSource {
            name: self.name,
            target: resource_target(self.target_average_utilization, self.target_average_value),
        }
    }
}

impl Beta1ContainerResource {
    fn convert(self) -> ContainerResourceSource {
        ContainerResourceSource {
            name: self.name,
            container: self.container,
            target: resource_target(self.target_average_utilization, self.target_average_value),
        }
    }
}

impl Beta1Pods {
    fn convert(self) -> NamedSource {
        NamedSource {
            metric: MetricIdentifier {
                name: self.metric_name,
                selector: self.selector,
            },
            target: MetricTarget::average_value(zero_if_absent(self.target_average_value)),
        }
    }
}

impl Beta1Object {
    fn convert(self) -> ObjectSource {
        let kind = if self.average_value.is_some() {
            "AverageValue"
        } else {
            "Value"
        };
        ObjectSource {
            described_object: self.target,
            metric: MetricIdentifier {
                name: self.metric_name,
                selector: self.selector,
            },
            target: MetricTarget {
                r#type: kind.into(),
                value: zero_if_absent(self.target_value),
                average_value: self.average_value,
                average_utilization: None,
            },
        }
    }
}

impl Beta1External {
    fn convert(self) -> NamedSource {
        let kind = if self.target_value.is_some() {
            "Value"
        } else {
            "AverageValue"
        };
        NamedSource {
            metric: MetricIdentifier {
                name: self.metric_name,
                selector: self.metric_selector,
            },
            target: MetricTarget {
                r#type: kind.into(),
                value: self.target_value,
                average_value: self.target_average_value,
                average_utilization: None,
            },
        }
    }
}

fn resource_target(
    average_utilization: Option<i32>,
    average_value: Option<Quantity>,
) -> MetricTarget {
    let kind = if average_utilization.is_some() {
        "Utilization"
    } else {
        "AverageValue"
    };
    MetricTarget {
        r#type: kind.into(),
        value: None,
        average_value,
        average_utilization,
    }
}

/// For a field that is not a pointer upstream, where Go reads an absent one as zero.
fn zero_if_absent(quantity: Option<Quantity>) -> Option<Quantity> {
    quantity.or(Some(Quantity::ZERO))
}

/// The JSON in an annotation. If it is malformed, its key is added to `ignored`.
fn annotation<T: DeserializeOwned>(
    annotations: &Annotations,
    name: &str,
    ignored: &mut Vec<String>,
) -> Option<T> {
    let key = format!("{ANNOTATION_PREFIX}{name}");
    let decoded = decode_like_go(annotations.get(&key)?);
    if decoded.is_none() {
        ignored.push(key);
    }
    decoded
}

/// Go's standard decoder takes keys in any case, passes over unknown ones, and refuses wrong types.
fn decode_like_go<T: DeserializeOwned>(text: &str) -> Option<T> {
    let json = serde_json::from_str(text).ok()?;
    let mut faults = Vec::new();
    let decoded = decode(&with_wire_keys(json), &mut faults).ok()?;
    let types_match = faults.iter().all(|fault| fault.kind == FaultKind::Unknown);
    types_match.then_some(decoded)
}

/// Respells each known key in the case that the wire types use.
fn with_wire_keys(value: Value) -> Value {
    match value {
        Value::Array(items) => items.into_iter().map(with_wire_keys).collect(),
        Value::Object(map) => {
            let mut respelled = Map::new();
            for (key, mut field) in map {
                let known = WIRE_KEYS
                    .into_iter()
                    .find(|known| known.eq_ignore_ascii_case(&key));
                let key = known.map_or(key, str::to_owned);
                // The keys of `matchLabels` are the user's own.
                if key != "matchLabels" {
                    field = with_wire_keys(field);
                }
                respelled.insert(key, field);
            }
            Value::Object(respelled)
        }
        other => other,
    }
}
