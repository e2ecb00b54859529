//! From a manifest's pod template to the pod that it gives.

use std::collections::BTreeMap;

use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

use super::istio;
use super::pod::{MAX_CONTAINERS, PodSpec, Size};
use crate::base::decode::decode;
use crate::base::document::Document;
use crate::base::error::{ErrorKind, Result, error};
use crate::base::path::KeyPath;
use crate::base::units::Milli;
use crate::kube::bundle::{Bundle, renderer, template};

/// None if the object has no pod template.
pub fn read_pod(document: &Document) -> Result<Option<PodSpec>> {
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
pub fn read_at<T: DeserializeOwned>(document: &Document, path: &KeyPath) -> Result<Option<T>> {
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
pub fn inject_proxy(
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
