//! Traps that other objects among the manifests set for an autoscaler.

use std::collections::BTreeMap;

use serde_json::Value;

use super::subject::{FoundTrap, Subject};
use super::trap::Trap;
use crate::base::path::KeyPath;
use crate::base::words::list;
use crate::kube::bundle::{Bundle, Object};
use crate::kube::workload::pod::Resource;
use crate::kube::workload::selector::{Selector, pod_labels};

/// A finding names no more workloads than this.
const MAX_NAMED: usize = 10;

/// The objects of a bundle, indexed so that each autoscaler looks at only a few.
#[derive(Default)]
pub struct Neighbours<'a> {
    pod_owners: Vec<&'a Object>,
    /// By the key and the value of each label of their pods.
    pod_owners_by_label: BTreeMap<(&'a str, String), Vec<&'a Object>>,
    /// VerticalPodAutoscalers, by the kind and name of their target.
    vpas: BTreeMap<(&'a str, &'a str), Vec<&'a Object>>,
}

impl<'a> Neighbours<'a> {
    pub fn new(bundle: &'a Bundle) -> Self {
        let mut neighbours = Self::default();
        for object in bundle.objects() {
            if let Some(labels) = pod_labels(object) {
                neighbours.pod_owners.push(object);
                for (key, value) in labels.as_object().into_iter().flatten() {
                    let entry = neighbours
                        .pod_owners_by_label
                        .entry((key, value.to_string()));
                    entry.or_default().push(object);
                }
            }
            let target = &object.document.value["spec"]["targetRef"];
            if object.kind == "VerticalPodAutoscaler"
                && let Some(target) = target["kind"].as_str().zip(target["name"].as_str())
            {
                neighbours.vpas.entry(target).or_default().push(object);
            }
        }
        neighbours
    }

    pub fn traps(&self, subject: &Subject<'_>) -> Vec<FoundTrap> {
        let mut found = self.resized_requests(subject);
        if let Some(trap) = self.shared_selector(subject) {
            found.push(trap);
        }
        found
    }

    fn shared_selector(&self, subject: &Subject<'_>) -> Option<FoundTrap> {
        let workload = &subject.workload?.object;
        let selector = Selector::of(workload)?;
        // A Rollout takes the place of the Deployment whose template it borrows.
        let lender = &workload.document.value["spec"]["workloadRef"];
        let is_target = |object: &Object| {
            (object.kind == workload.kind && object.name == workload.name)
                || (lender["kind"] == object.kind && lender["name"] == object.name)
        };
        let others: Vec<String> = self
            .candidates(&selector)
            .iter()
            .filter(|object| object.is_in(namespace(subject)) && !is_target(object))
            .filter(|object| pod_labels(object).is_some_and(|labels| selector.matches(labels)))
            .map(|object| format!("{} {}", object.kind, object.name))
            .take(MAX_NAMED)
            .collect();
        if others.is_empty() {
            return None;
        }
        let message = format!(
            "also matches the pods of {}. The HPA finds pods by this selector, so it counts their \
             usage too, and one without a request makes a utilization metric fail",
            list(others)
        );
        let fix = "give the other pods labels that this selector does not match";
        let trap = Trap::new("shared-selector", message, fix);
        Some(FoundTrap::new(
            workload,
            &KeyPath::of("spec.selector"),
            trap,
        ))
    }

    /// Those that have the rarest of the selector's labels.
    fn candidates<'s>(&'s self, selector: &Selector<'s>) -> &'s [&'s Object] {
        let with_label = |(key, value): (&'s String, &Value)| {
            let owners = self
                .pod_owners_by_label
                .get(&(key.as_str(), value.to_string()));
            owners.map_or(&[][..], Vec::as_slice)
        };
        let rarest = selector
            .labels()
            .map(with_label)
            .min_by_key(|owners| owners.len());
        rarest.unwrap_or(&self.pod_owners)
    }

    /// Only a utilization depends on the request that a VPA sets.
    fn resized_requests(&self, subject: &Subject<'_>) -> Vec<FoundTrap> {
        let spec = &subject.autoscaler.spec;
        let Some(vpas) = self.vpas.get(&spec.target()) else {
            return Vec::new();
        };
        let mut found = Vec::new();
        for (index, metric) in spec.resource_metrics() {
            let Some(source) = metric.source() else {
                continue;
            };
            let resizes_it = |vpa: &&&Object| {
                let mut measured =
                    subject.pod.spec.running().filter(|container| {
                        source.container.is_none_or(|name| name == container.name)
                    });
                vpa.is_in(namespace(subject))
                    && measured.any(|container| resizes(vpa, &container.name, source.name))
            };
            if source.target.average_utilization.is_some()
                && let Some(resource) = Resource::named(source.name)
                && let Some(vpa) = vpas.iter().find(resizes_it)
            {
                let trap = resized_request(&vpa.full_name(), resource);
                found.push(subject.in_metric(index, trap));
            }
        }
        found
    }
}

fn resized_request(vpa: &str, resource: Resource) -> Trap {
    let name = resource.name();
    let message = format!(
        "the VerticalPodAutoscaler {vpa} sets the {name} request that this utilization is a share \
         of, so each autoscaler reacts to what the other does"
    );
    let fix = format!(
        "leave {name} out of its controlledResources, set its updateMode to \"Off\", or use an \
         AverageValue target"
    );
    match resource {
        Resource::Cpu => Trap::new("vpa-on-cpu", message, fix),
        Resource::Memory => Trap::new("vpa-on-memory", message, fix),
    }
}

fn namespace<'a>(subject: &Subject<'a>) -> Option<&'a str> {
    let of_workload = subject
        .workload
        .and_then(|workload| workload.object.namespace.as_deref());
    subject
        .autoscaler
        .object
        .namespace
        .as_deref()
        .or(of_workload)
}

/// Whether a VerticalPodAutoscaler sets that container's request for that resource.
fn resizes(vpa: &Object, container: &str, resource: &str) -> bool {
    let spec = &vpa.document.value["spec"];
    let policy_for = |name: &str| {
        let policies = spec["resourcePolicy"]["containerPolicies"].as_array()?;
        policies
            .iter()
            .find(|policy| policy["containerName"] == name)
    };
    let policy = policy_for(container)
        .or(policy_for("*"))
        .unwrap_or(&Value::Null);
    let controlled = policy["controlledResources"].as_array();
    spec["updatePolicy"]["updateMode"] != "Off"
        && policy["mode"] != "Off"
        && controlled.is_none_or(|names| names.iter().any(|name| name == resource))
}
