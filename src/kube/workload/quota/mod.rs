//! How many of a workload's pods a ResourceQuota admits: `pkg/quota/v1/evaluator/core/pods.go`.

mod scopes;
mod tenants;

use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;

use self::tenants::Tenant;
use super::limit_range::LimitRange;
use super::pod::{Container, PodSpec, Resource};
use super::read::read_at;
use crate::base::error::{Place, Result};
use crate::base::path::KeyPath;
use crate::base::units::{Milli, Replicas};
use crate::kube::bundle::{Bundle, Object};
use crate::kube::quantity::Quantity;

/// One entry under `hard` in a quota that tracks the workload's pods.
#[derive(Debug, Clone, PartialEq)]
pub struct Quota {
    pub name: String,
    pub key: String,
    pub place: Place,
    /// The other workloads that it tracks, with their replicas.
    pub others: Vec<(String, Replicas)>,
    measure: Measure,
    hard: Milli,
    used_by_others: Milli,
}

/// What an entry adds up.
#[derive(Debug, Clone, PartialEq)]
enum Measure {
    Pods,
    Requests(Resource),
    Limits(Resource),
    Extended(String),
}

/// The room that one entry leaves for pods of one size.
#[derive(Debug, Clone, PartialEq)]
pub struct Allowance {
    pub quota: Quota,
    pub pods: Replicas,
    per_pod: Milli,
}

impl Quota {
    /// `own` is the workload, and then the object that holds its `pod`.
    pub fn all_of(
        bundle: &Bundle,
        namespace: Option<&str>,
        own: [&Arc<Object>; 2],
        pod: &PodSpec,
        ranges: &[LimitRange],
    ) -> Result<Vec<Self>> {
        let [_, template_owner] = own;
        let mut found = Vec::new();
        for object in bundle.objects() {
            if object.kind != "ResourceQuota" || !object.is_in(namespace) {
                continue;
            }
            let spec = &object.document.value["spec"];
            let tracks =
                |tenant: &Tenant<'_>| scopes::tracks(spec, tenant.written_pod(), &tenant.pod);
            let tenant = Tenant::new(template_owner, pod.clone(), ranges, Replicas::ONE);
            if !tracks(&tenant) {
                continue;
            }
            let namespace = namespace.or(object.namespace.as_deref());
            let mut others = Tenant::others(bundle, namespace, own, ranges);
            others.retain(|other| other.replicas > Replicas::ZERO && tracks(other));
            let path = KeyPath::of("spec.hard");
            let entries: Option<BTreeMap<String, Quantity>> = read_at(&object.document, &path)?;
            for (key, hard) in entries.unwrap_or_default() {
                // A quantity beyond 64 bits limits nothing.
                let (Some(measure), Ok(hard)) = (Measure::named(&key), hard.milli()) else {
                    continue;
                };
                let mut quota = Self {
                    name: object.name.clone(),
                    place: object.document.place(&path.clone().key(&key)),
                    key,
                    others: Vec::new(),
                    measure,
                    hard: hard.max(Milli::ZERO),
                    used_by_others: Milli::ZERO,
                };
                for other in &others {
                    quota.charge(other);
                }
                found.push(quota);
            }
        }
        Ok(found)
    }

    fn charge(&mut self, other: &Tenant<'_>) {
        let per_pod = self.measure.of(&other.pod);
        if per_pod > Milli::ZERO {
            self.used_by_others = self.used_with(per_pod, other.replicas);
            self.others
                .push((other.object.name.clone(), other.replicas));
        }
    }

    fn used_with(&self, per_pod: Milli, pods: Replicas) -> Milli {
        let added = per_pod.0.saturating_mul(pods.0);
        Milli(self.used_by_others.0.saturating_add(added))
    }

    /// None if such a pod takes nothing of it.
    pub fn allowance(&self, pod: &PodSpec) -> Option<Allowance> {
        let per_pod = self.measure.of(pod);
        let pods = (self.hard - self.used_by_others).0.checked_div(per_pod.0)?;
        Some(Allowance {
            quota: self.clone(),
            pods: Replicas(pods.clamp(0, Replicas::MAX.0)),
            per_pod,
        })
    }

    /// A quota on CPU or memory refuses a pod in which some container does not state it, unless
    /// the pod has resources of its own.
    pub fn container_without_size<'a>(&self, pod: &'a PodSpec) -> Option<&'a Container> {
        if !pod.resources.requests.is_empty() || !pod.resources.limits.is_empty() {
            return None;
        }
        pod.all().find(|container| match self.measure {
            Measure::Requests(resource) => container.request(resource).is_none(),
            Measure::Limits(resource) => container.limit(resource).is_none(),
            Measure::Pods | Measure::Extended(_) => false,
        })
    }

    /// The entry as a manifest would have it.
    fn entry(&self, amount: Milli) -> String {
        let amount = match self.measure {
            Measure::Requests(Resource::Memory) | Measure::Limits(Resource::Memory) => {
                memory_quantity(amount)
            }
            _ => (amount.as_f64() / 1000.0).to_string(),
        };
        format!("{}: {amount}", self.key)
    }
}

impl fmt::Display for Quota {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let entry = self.entry(self.hard);
        write!(f, "the ResourceQuota {} ({entry})", self.name)
    }
}

impl Allowance {
    /// The entry that would admit this many pods, such as `requests.cpu: 24`.
    pub fn entry_for(&self, pods: Replicas) -> String {
        self.quota.entry(self.quota.used_with(self.per_pod, pods))
    }
}

impl Measure {
    /// None for what pods do not use, such as `services`.
    fn named(key: &str) -> Option<Self> {
        if key == "pods" || key == "count/pods" {
            return Some(Self::Pods);
        }
        if let Some(name) = key.strip_prefix("limits.") {
            return Resource::named(name).map(Self::Limits);
        }
        match key.strip_prefix("requests.") {
            Some(name) if name.contains('/') => Some(Self::Extended(name.into())),
            name => Resource::named(name.unwrap_or(key)).map(Self::Requests),
        }
    }

    fn of(&self, pod: &PodSpec) -> Milli {
        match self {
            Self::Pods => Milli(1000),
            Self::Requests(resource) => pod.reserved(*resource),
            Self::Limits(resource) => {
                let overhead = pod.overhead.get(*resource).unwrap_or_default();
                pod.limit(*resource)
                    .map_or(Milli::ZERO, |limit| limit + overhead)
            }
            Self::Extended(name) => pod.extended(name),
        }
    }
}

/// Rounded up to a mebibyte, so that it is never too little.
fn memory_quantity(amount: Milli) -> String {
    let mebibytes = amount.0.unsigned_abs().div_ceil(1000 << 20);
    match mebibytes % 1024 {
        0 => format!("{}Gi", mebibytes / 1024),
        _ => format!("{mebibytes}Mi"),
    }
}
