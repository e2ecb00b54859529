//! Label selectors, and the pods that they can match.

use serde_json::{Map, Value};

use crate::kube::bundle::Object;

/// A workload's `spec.selector`.
pub struct Selector<'a> {
    labels: Option<&'a Map<String, Value>>,
    expressions: &'a [Value],
}

impl<'a> Selector<'a> {
    /// None if the workload has none.
    pub fn of(workload: &'a Object) -> Option<Self> {
        let written = &workload.document.value["spec"]["selector"];
        let labels = match workload.kind.as_str() {
            "ReplicationController" | "DeploymentConfig" => written,
            _ => &written["matchLabels"],
        };
        let selector = Self {
            labels: labels.as_object(),
            expressions: written["matchExpressions"]
                .as_array()
                .map_or(&[], Vec::as_slice),
        };
        let is_empty = selector.labels().next().is_none() && selector.expressions.is_empty();
        (!is_empty).then_some(selector)
    }

    /// The labels that every matching pod has.
    pub fn labels(&self) -> impl Iterator<Item = (&'a String, &'a Value)> + use<'a> {
        self.labels.into_iter().flatten()
    }

    pub fn matches(&self, labels: &Value) -> bool {
        let holds = |expression: &Value| {
            let label = labels.get(expression["key"].as_str().unwrap_or_default());
            let mut values = expression["values"].as_array().into_iter().flatten();
            match expression["operator"].as_str() {
                Some("In") => values.any(|value| Some(value) == label),
                Some("NotIn") => values.all(|value| Some(value) != label),
                Some("Exists") => label.is_some(),
                Some("DoesNotExist") => label.is_none(),
                _ => false,
            }
        };
        self.labels().all(|(key, value)| labels[key] == *value)
            && self.expressions.iter().all(holds)
    }
}

/// The labels of the pods that an object runs. None if it runs none, or runs them for an owner.
pub fn pod_labels(object: &Object) -> Option<&Value> {
    let value = &object.document.value;
    let is_owned = !value["metadata"]["ownerReferences"][0].is_null();
    let pod = match object.kind.as_str() {
        "Pod" | "ReplicaSet" | "ReplicationController" if is_owned => return None,
        "Pod" => value,
        "CronJob" => &value["spec"]["jobTemplate"]["spec"]["template"],
        "ScaledJob" => &value["spec"]["jobTargetRef"]["template"],
        _ if value["spec"]["replicas"] == 0 => return None,
        _ => &value["spec"]["template"],
    };
    pod["spec"].get("containers")?;
    Some(&pod["metadata"]["labels"])
}
