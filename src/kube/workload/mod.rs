//! What an autoscaler scales: a Deployment, StatefulSet, ReplicaSet, Argo Rollout, or anything with
//! a pod template.

pub mod availability;
mod gpu;
pub mod istio;
pub mod limit_range;
pub mod pod;
pub mod probe;
pub mod quota;
pub mod selector;
pub mod startup;
pub mod strategy;

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

use super::autoscaler::AutoscalerManifest;
use super::bundle::{Bundle, Object};
use super::bundle::{renderer, template};
use super::knative;
use crate::base::decode::decode;
use crate::base::document::Document;
use crate::base::error::{ErrorKind, Result, error};
use crate::base::path::KeyPath;
use crate::base::units::Milli;
use availability::Availability;
use limit_range::LimitRange;
use pod::{MAX_CONTAINERS, PodSpec, Size};
use quota::Quota;
use strategy::Management;

#[derive(Debug, Clone)]
pub struct Workload {
    pub object: Arc<Object>,
    /// The object that holds the pod template, which is the same one unless a Rollout borrows it.
    pub template_owner: Arc<Object>,
    /// With the injected sidecar, if there is one.
    pub pod: PodSpec,
    pub has_injected_proxy: bool,
    /// Most runs do not depend on it, so a fault here is left for the reader to weigh.
    pub management: Result<Management>,
    pub availability: Availability,
    /// Those of its namespace. `pod` does not have their defaults yet.
    pub limit_ranges: Vec<LimitRange>,
    pub quotas: Vec<Quota>,
}

impl Workload {
    /// The autoscaler's target, if the bundle holds it.
    pub fn find(bundle: &Bundle, autoscaler: &AutoscalerManifest) -> Result<Option<Self>> {
        let (kind, name) = autoscaler.spec.target();
        let namespace = autoscaler.object.namespace.as_deref();
        let is_knative = autoscaler.object.is_knative_service();
        let found = if is_knative {
            Some(&autoscaler.object)
        } else {
            bundle.find_one(kind, name, namespace)?
        };
        let Some(object) = found else {
            return Ok(None);
        };
        let namespace = namespace.or(object.namespace.as_deref());
        let Some(owner) = template_owner(bundle, object, namespace)? else {
            return Ok(None);
        };
        let Some(mut pod) = read_pod(&owner.document)? else {
            return Ok(None);
        };
        if is_knative {
            name_containers(&mut pod);
        }
        let mut management = Management::read(&object.kind, &object.document);
        if is_knative && let Ok(management) = &mut management {
            // Knative moves the traffic only to a revision that is Ready.
            let changes = Map::from_iter([("maxUnavailable".to_owned(), 0.into())]);
            management.change_rolling_update(&changes)?;
        }
        let has_injected_proxy = inject_proxy(bundle, &owner.document, namespace, &mut pod)?;
        let mut workload = Self {
            object: Arc::clone(object),
            template_owner: Arc::clone(owner),
            pod,
            has_injected_proxy,
            availability: Availability::read(bundle, &owner.document, namespace),
            management,
            limit_ranges: LimitRange::all_in(bundle, namespace)?,
            quotas: Vec::new(),
        };
        workload.quotas = Quota::all_of(bundle, &workload, namespace)?;
        Ok(Some(workload))
    }
}

/// A Knative Service may leave its containers without names.
fn name_containers(pod: &mut PodSpec) {
    let is_alone = pod.containers.len() == 1;
    for (index, container) in pod.containers.iter_mut().enumerate() {
        if container.name.is_empty() {
            container.name = knative::DEFAULT_CONTAINER.into();
            if !is_alone {
                container.name += &format!("-{index}");
            }
        }
    }
}

/// The object that holds the pod template: a Rollout may borrow its template from a Deployment.
fn template_owner<'a>(
    bundle: &'a Bundle,
    workload: &'a Arc<Object>,
    namespace: Option<&str>,
) -> Result<Option<&'a Arc<Object>>> {
    let reference = &workload.document.value["spec"]["workloadRef"];
    match (reference["kind"].as_str(), reference["name"].as_str()) {
        (Some(kind), Some(name)) => bundle.find_one(kind, name, namespace),
        _ => Ok(Some(workload)),
    }
}

/// None if the object has no pod template.
fn read_pod(document: &Document) -> Result<Option<PodSpec>> {
    let path = KeyPath::of("spec.template.spec");
    let Some(mut pod) = read_at::<PodSpec>(document, &path)? else {
        return Ok(None);
    };
    let wrong_count = |kind| {
        let error = error!("a pod has 1 to {MAX_CONTAINERS} containers").of_kind(kind);
        document.blame(&path.clone().key("containers"), error)
    };
    if pod.containers.is_empty() {
        let patch = renderer::unapplied_patch(document);
        return Err(patch.unwrap_or_else(|| wrong_count(ErrorKind::Manifest)));
    }
    if pod.containers.len() + pod.init_containers.len() > MAX_CONTAINERS {
        return Err(wrong_count(ErrorKind::Limit));
    }
    for (list, containers) in [
        ("containers", &mut pod.containers),
        ("initContainers", &mut pod.init_containers),
    ] {
        for (index, container) in containers.iter_mut().enumerate() {
            let resources = path.clone().key(list).index(index).key("resources");
            container.extended = read_extended(document, &resources)?;
        }
    }
    Ok(Some(pod))
}

/// The resources whose names have a domain. A limit stands for the request.
fn read_extended(document: &Document, resources: &KeyPath) -> Result<BTreeMap<String, Milli>> {
    let mut extended = BTreeMap::new();
    for section in ["limits", "requests"] {
        let path = resources.clone().key(section);
        let written = path.get(&document.value).and_then(Value::as_object);
        let names = written.into_iter().flat_map(Map::keys);
        for name in names.filter(|name| name.contains('/')) {
            if let Some(Size(size)) = read_at(document, &path.clone().key(name))? {
                extended.insert(name.clone(), size);
            }
        }
    }
    Ok(extended)
}

/// None if there is nothing at that path.
fn read_at<T: DeserializeOwned>(document: &Document, path: &KeyPath) -> Result<Option<T>> {
    let Some(written) = path.get(&document.value) else {
        return Ok(None);
    };
    decode(written, &mut Vec::new()).map_err(|fault| {
        let path = path.clone().join(&fault.path);
        let error = match path.get(&document.value).and_then(template::placeholder) {
            Some(text) => {
                template::render_it_first(&document.source, text).at(document.place(&path))
            }
            None => document.blame(&path, fault.error),
        };
        error.of_kind(ErrorKind::Manifest)
    })
}

/// Gives the pod the proxy that Istio would, and tells whether there is one.
fn inject_proxy(
    bundle: &Bundle,
    document: &Document,
    namespace: Option<&str>,
    pod: &mut PodSpec,
) -> Result<bool> {
    let namespace_labels = match namespace.map(|name| bundle.find_one("Namespace", name, None)) {
        Some(Ok(Some(namespace))) => Some(&namespace.document.value["metadata"]["labels"]),
        _ => None,
    };
    let admission = istio::Admission {
        template: &document.value["spec"]["template"],
        namespace,
        namespace_labels,
    };
    admission.inject(pod).map_err(|error| {
        let annotations = KeyPath::of("spec.template.metadata.annotations");
        error
            .at(document.place(&annotations))
            .of_kind(ErrorKind::Manifest)
    })
}
