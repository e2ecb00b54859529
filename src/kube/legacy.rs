//! Conversion of autoscaling/v1, v2beta1 and v2beta2 to v2.

use std::collections::BTreeMap;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::hpa::{
    Behavior, HpaSpec, LabelSelector, MetricIdentifier, MetricSpec, MetricTarget, NamedSource,
    ObjectReference, ObjectSource, wire,
};
use super::quantity::Quantity;
use crate::base::decode::{FaultKind, decode};

pub const ANNOTATION_PREFIX: &str = "autoscaling.alpha.kubernetes.io/";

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
        spec.metrics.extend(
            cpu.map(|percent| {
                MetricSpec::resource("cpu", None, MetricTarget::utilization(percent))
            }),
        );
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
        let behavior =
            annotation(annotations, "behavior", ignored).filter(|own| *own != Behavior::default());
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
pub fn read_tolerance_annotations(spec: &mut HpaSpec, annotations: &Annotations) {
    let Some(behavior) = &mut spec.behavior else {
        return;
    };
    for (rules, key) in [
        (&mut behavior.scale_up, "scale-up"),
        (&mut behavior.scale_down, "scale-down"),
    ] {
        let annotated = annotations.get(&format!("{ANNOTATION_PREFIX}{key}-tolerance"));
        rules.get_or_insert_default().tolerance = annotated.and_then(|text| text.parse().ok());
    }
}

impl Beta1Metric {
    fn convert(self) -> MetricSpec {
        let resource_target = |average_utilization: Option<i32>, average_value| {
            let kind = if average_utilization.is_some() {
                "Utilization"
            } else {
                "AverageValue"
            };
            MetricTarget {
                r#type: kind.into(),
                average_utilization,
                average_value,
                value: None,
            }
        };
        // These fields are not pointers upstream, so an absent one is zero.
        let or_zero = |quantity: Option<Quantity>| quantity.or(Some(Quantity::ZERO));
        MetricSpec {
            r#type: self.r#type,
            resource: self.resource.and_then(|old| {
                let target =
                    resource_target(old.target_average_utilization, old.target_average_value);
                MetricSpec::resource(&old.name, None, target).resource
            }),
            container_resource: self.container_resource.and_then(|old| {
                let target =
                    resource_target(old.target_average_utilization, old.target_average_value);
                MetricSpec::resource(&old.name, Some(&old.container), target).container_resource
            }),
            pods: self.pods.map(|old| NamedSource {
                metric: MetricIdentifier {
                    name: old.metric_name,
                    selector: old.selector,
                },
                target: MetricTarget::average_value(or_zero(old.target_average_value)),
            }),
            object: self.object.map(|old| ObjectSource {
                described_object: old.target,
                metric: MetricIdentifier {
                    name: old.metric_name,
                    selector: old.selector,
                },
                target: match old.average_value {
                    None => MetricTarget::value(or_zero(old.target_value)),
                    average => MetricTarget {
                        value: or_zero(old.target_value),
                        ..MetricTarget::average_value(average)
                    },
                },
            }),
            external: self.external.map(|old| NamedSource {
                metric: MetricIdentifier {
                    name: old.metric_name,
                    selector: old.metric_selector,
                },
                target: match old.target_value {
                    None => MetricTarget::average_value(old.target_average_value),
                    value => MetricTarget {
                        average_value: old.target_average_value,
                        ..MetricTarget::value(value)
                    },
                },
            }),
        }
    }
}

/// Reads JSON as Go's standard decoder does: keys in any case, unknown ones passed over, wrong types refused.
fn annotation<T: DeserializeOwned>(
    annotations: &Annotations,
    name: &str,
    ignored: &mut Vec<String>,
) -> Option<T> {
    let key = format!("{ANNOTATION_PREFIX}{name}");
    let mut faults = Vec::new();
    let json = serde_json::from_str(annotations.get(&key)?).ok();
    let decoded = json.and_then(|json| decode(&with_wire_keys(json), &mut faults).ok());
    let decoded = decoded.filter(|_| faults.iter().all(|fault| fault.kind == FaultKind::Unknown));
    if decoded.is_none() {
        ignored.push(key);
    }
    decoded
}

fn with_wire_keys(value: Value) -> Value {
    const KEYS: &str = "scaleUp scaleDown stabilizationWindowSeconds selectPolicy policies tolerance type value \
        periodSeconds resource containerResource pods object external name container target kind apiVersion \
        targetAverageUtilization targetAverageValue targetValue averageValue metricName metricSelector selector \
        matchLabels matchExpressions key operator values";
    match value {
        Value::Array(items) => items.into_iter().map(with_wire_keys).collect(),
        Value::Object(map) => {
            let entries = map.into_iter().map(|(key, inner)| {
                let key = KEYS
                    .split(' ')
                    .find(|known| known.eq_ignore_ascii_case(&key))
                    .map_or(key, str::to_owned);
                let inner = if key == "matchLabels" {
                    inner
                } else {
                    with_wire_keys(inner)
                };
                (key, inner)
            });
            entries.collect()
        }
        other => other,
    }
}
