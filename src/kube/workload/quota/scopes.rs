//! Which pods a ResourceQuota tracks: podMatchesScopeFunc.

use serde_json::Value;

use crate::kube::workload::pod::{PodSpec, Resource};

/// `quota` and `written` are the specs of the quota and of the pod. `pod` has its defaults.
pub fn tracks(quota: &Value, written: &Value, pod: &PodSpec) -> bool {
    let is_in_scope = |scope: &Value| match scope.as_str().unwrap_or_default() {
        "Terminating" => !written["activeDeadlineSeconds"].is_null(),
        "NotTerminating" => written["activeDeadlineSeconds"].is_null(),
        "BestEffort" => is_best_effort(pod),
        "NotBestEffort" => !is_best_effort(pod),
        "PriorityClass" => priority_class(written).is_some(),
        "CrossNamespacePodAffinity" => has_cross_namespace_affinity(written),
        _ => false,
    };
    let matches = |expression: &Value| {
        let scope = &expression["scopeName"];
        if scope != "PriorityClass" {
            return is_in_scope(scope);
        }
        let class = priority_class(written);
        let is_listed = items(&expression["values"]).any(|value| value.as_str() == class);
        match expression["operator"].as_str() {
            Some("In") => is_listed,
            Some("NotIn") => !is_listed,
            Some("DoesNotExist") => class.is_none(),
            _ => class.is_some(),
        }
    };
    items(&quota["scopes"]).all(is_in_scope)
        && items(&quota["scopeSelector"]["matchExpressions"]).all(matches)
}

fn is_best_effort(pod: &PodSpec) -> bool {
    let sizes = Resource::BOTH.map(|resource| [pod.request(resource), pod.limit(resource)]);
    sizes.iter().flatten().flatten().all(|size| size.0 == 0)
}

fn priority_class(pod: &Value) -> Option<&str> {
    let class = pod["priorityClassName"].as_str();
    class.filter(|name| !name.is_empty())
}

fn has_cross_namespace_affinity(pod: &Value) -> bool {
    ["podAffinity", "podAntiAffinity"].iter().any(|kind| {
        let rules = &pod["affinity"][kind];
        let required = items(&rules["requiredDuringSchedulingIgnoredDuringExecution"]);
        let preferred = items(&rules["preferredDuringSchedulingIgnoredDuringExecution"]);
        let mut terms = required.chain(preferred.map(|weighted| &weighted["podAffinityTerm"]));
        terms.any(|term| !term["namespaces"][0].is_null() || !term["namespaceSelector"].is_null())
    })
}

fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}
