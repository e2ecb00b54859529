//! What an autoscaler scales: a Deployment, StatefulSet, ReplicaSet, Argo Rollout, or anything with a pod template.

use std::sync::Arc;

use serde_json::Value;

use super::autoscaler::AutoscalerManifest;
use super::bundle::{Bundle, Object};
use super::pod::{MAX_CONTAINERS, PodSpec};
use super::{istio, template};
use crate::base::decode::decode;
use crate::base::error::{Result, error};
use crate::base::path::KeyPath;

#[derive(Debug)]
pub struct Workload {
    pub object: Arc<Object>,
    /// With the injected sidecar, if there is one.
    pub pod: PodSpec,
    pub has_injected_proxy: bool,
}

impl Workload {
    /// The autoscaler's target, if the bundle holds it.
    pub fn find(bundle: &Bundle, autoscaler: &AutoscalerManifest) -> Result<Option<Self>> {
        let ((kind, name), namespace) = (
            autoscaler.spec.target(),
            autoscaler.object.namespace.as_deref(),
        );
        let Some(object) = bundle.find_one(kind, name, namespace)? else {
            return Ok(None);
        };
        let namespace = namespace.or(object.namespace.as_deref());
        // A Rollout may borrow its template from a Deployment.
        let borrowed = &object.document.value["spec"]["workloadRef"];
        let holder = match borrowed["kind"].as_str().zip(borrowed["name"].as_str()) {
            Some((kind, name)) => bundle.find_one(kind, name, namespace)?,
            None => Some(object),
        };
        let Some(document) = holder.map(|holder| &holder.document) else {
            return Ok(None);
        };
        let path = KeyPath::of("spec.template.spec");
        let Some(written) = path.get(&document.value) else {
            return Ok(None);
        };
        let mut pod: PodSpec = decode(written, &mut Vec::new()).map_err(|fault| {
            let path = path.join(&fault.path);
            match path.get(&document.value).and_then(template::placeholder) {
                Some(text) => {
                    template::render_it_first(&document.source, text).at(document.place(&path))
                }
                None => document.blame(&path, fault.error),
            }
        })?;
        if pod.containers.is_empty()
            || pod.containers.len() + pod.init_containers.len() > MAX_CONTAINERS
        {
            return Err(document.blame(
                &path.key("containers"),
                error!("a pod has 1 to {MAX_CONTAINERS} containers"),
            ));
        }
        let namespace =
            namespace.and_then(|name| bundle.find_one("Namespace", name, None).ok().flatten());
        let labels = namespace.map_or(&Value::Null, |namespace| {
            &namespace.document.value["metadata"]["labels"]
        });
        let proxy = istio::injected_proxy(&document.value["spec"]["template"]["metadata"], labels)
            .map_err(|cause| {
                cause.at(document.place(&KeyPath::of("spec.template.metadata.annotations")))
            })?
            .filter(|proxy| pod.running().all(|container| container.name != proxy.name));
        let has_injected_proxy = proxy.is_some();
        pod.containers.extend(proxy);
        Ok(Some(Self {
            object: Arc::clone(object),
            pod,
            has_injected_proxy,
        }))
    }
}
