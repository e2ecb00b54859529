//! The workloads that share a namespace's quota.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use serde_json::Value;

use crate::base::units::Replicas;
use crate::kube::autoscaler::AutoscalerManifest;
use crate::kube::bundle::{Bundle, Object};
use crate::kube::workload::limit_range::LimitRange;
use crate::kube::workload::pod::PodSpec;
use crate::kube::workload::read::{inject_proxy, read_pod};

/// Those that keep a number of pods running. A DaemonSet's number depends on the nodes.
const KINDS: [&str; 5] = [
    "Deployment",
    "StatefulSet",
    "Rollout",
    "ReplicaSet",
    "ReplicationController",
];

/// A workload, with its pod as it is admitted.
pub struct Tenant<'a> {
    pub object: &'a Object,
    pub pod: PodSpec,
    pub replicas: Replicas,
}

impl<'a> Tenant<'a> {
    pub fn new(
        object: &'a Object,
        mut pod: PodSpec,
        limit_ranges: &[LimitRange],
        replicas: Replicas,
    ) -> Self {
        for range in limit_ranges {
            range.apply_defaults(&mut pod);
        }
        Self {
            object,
            pod,
            replicas,
        }
    }

    pub fn written_pod(&self) -> &Value {
        &self.object.document.value["spec"]["template"]["spec"]
    }

    /// Those of a namespace but for `own`, each at its stated replicas or its autoscaler's minimum.
    /// One that cannot be read is left to its own checks.
    pub fn others(
        bundle: &'a Bundle,
        namespace: Option<&str>,
        own: [&'a Arc<Object>; 2],
        limit_ranges: &[LimitRange],
    ) -> Vec<Self> {
        let is_here = |object: &Object| {
            object.namespace.is_none() || object.namespace.as_deref() == namespace
        };
        let minimums = minimums(bundle, is_here);
        let mut seen = BTreeSet::from(own.map(|object| (&object.kind, &object.name)));
        let mut others = Vec::new();
        for object in bundle.objects().filter(|object| is_here(object)) {
            let document = &object.document;
            let has_owner = !document.value["metadata"]["ownerReferences"][0].is_null();
            let is_counted_by_owner = object.kind == "ReplicaSet" && has_owner;
            if KINDS.contains(&object.kind.as_str())
                && !is_counted_by_owner
                && let Ok(Some(mut pod)) = read_pod(document)
                && inject_proxy(bundle, document, namespace, &mut pod).is_ok()
                && seen.insert((&object.kind, &object.name))
            {
                let stated = document.value["spec"]["replicas"].as_i64();
                let minimum = minimums.get(&(object.kind.clone(), object.name.clone()));
                let replicas = stated.max(minimum.copied()).unwrap_or(1);
                let replicas = Replicas(replicas.clamp(0, Replicas::MAX.0));
                others.push(Self::new(object, pod, limit_ranges, replicas));
            }
        }
        others
    }
}

/// By the kind and name of each autoscaler's target.
fn minimums(bundle: &Bundle, is_here: impl Fn(&Object) -> bool) -> BTreeMap<(String, String), i64> {
    let mut minimums = BTreeMap::new();
    for object in bundle.autoscalers() {
        if is_here(object)
            && let Ok(autoscaler) = AutoscalerManifest::read(object)
        {
            let (kind, name) = autoscaler.spec.target();
            let target = (kind.to_owned(), name.to_owned());
            minimums.insert(target, autoscaler.spec.minimum().into());
        }
    }
    minimums
}
