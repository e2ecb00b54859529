//! What an autoscaler scales: a Deployment, StatefulSet, ReplicaSet, Argo Rollout, or anything with
//! a pod template.

pub mod availability;
pub mod istio;
pub mod pod;
pub mod probe;
pub mod selector;
pub mod startup;
pub mod strategy;

use std::sync::Arc;

use serde_json::Map;

use super::autoscaler::AutoscalerManifest;
use super::bundle::{Bundle, Object};
use super::bundle::{renderer, template};
use super::knative;
use crate::base::decode::decode;
use crate::base::document::Document;
use crate::base::error::{ErrorKind, Result, error};
use crate::base::path::KeyPath;
use availability::Availability;
use pod::{MAX_CONTAINERS, PodSpec};
use strategy::Management;

#[derive(Debug)]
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
        Ok(Some(Self {
            object: Arc::clone(object),
            template_owner: Arc::clone(owner),
            pod,
            has_injected_proxy,
            availability: Availability::read(bundle, &owner.document, namespace),
            management,
        }))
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
    let Some(written) = path.get(&document.value) else {
        return Ok(None);
    };
    let pod: PodSpec = decode(written, &mut Vec::new()).map_err(|fault| {
        let path = path.join(&fault.path);
        let error = match path.get(&document.value).and_then(template::placeholder) {
            Some(text) => {
                template::render_it_first(&document.source, text).at(document.place(&path))
            }
            None => document.blame(&path, fault.error),
        };
        error.of_kind(ErrorKind::Manifest)
    })?;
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
    Ok(Some(pod))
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
