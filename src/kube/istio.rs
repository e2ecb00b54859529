//! The sidecar that Istio injects, which real pods have and their template does not.

use serde_json::Value;

use super::pod::{Container, Requirements, Resources, Size};
use super::quantity::Quantity;
use crate::base::error::Result;
use crate::base::units::Milli;

const PROXY: &str = "istio-proxy";

/// The proxy that a pod with this `metadata` gets, in a namespace with these labels.
pub fn injected_proxy(metadata: &Value, namespace_labels: &Value) -> Result<Option<Container>> {
    if !is_injected(metadata, namespace_labels) {
        return Ok(None);
    }
    Ok(Some(Container {
        name: PROXY.into(),
        resources: proxy_resources(&metadata["annotations"])?,
        ..Container::default()
    }))
}

fn is_injected(metadata: &Value, namespace_labels: &Value) -> bool {
    const INJECT: &str = "sidecar.istio.io/inject";
    let labels = &metadata["labels"];
    let pod_setting = text(&labels[INJECT]).or(text(&metadata["annotations"][INJECT]));
    let namespace_setting = text(&namespace_labels["istio-injection"]);
    let has_revision = |labels: &Value| !labels["istio.io/rev"].is_null();
    match (pod_setting, namespace_setting.as_deref()) {
        (_, Some("disabled")) => false,
        (Some(setting), _) => setting.eq_ignore_ascii_case("true"),
        (None, Some(setting)) => setting == "enabled",
        (None, None) => has_revision(labels) || has_revision(namespace_labels),
    }
}

fn proxy_resources(annotations: &Value) -> Result<Requirements> {
    let size = |name: &str| {
        let key = format!("sidecar.istio.io/{name}");
        let parsed =
            text(&annotations[&key]).map(|text| text.parse::<Quantity>().and_then(Size::try_from));
        parsed.transpose().map_err(|cause| cause.about(key))
    };
    let annotated = Requirements {
        requests: Resources {
            cpu: size("proxyCPU")?,
            memory: size("proxyMemory")?,
        },
        limits: Resources {
            cpu: size("proxyCPULimit")?,
            memory: size("proxyMemoryLimit")?,
        },
    };
    // In Istio's injection template, any one of the annotations replaces all four defaults.
    if annotated != Requirements::default() {
        return Ok(annotated);
    }
    let resources = |millicores, mebibytes: i64| Resources {
        cpu: Some(Size(Milli(millicores))),
        memory: Some(Size(Milli((mebibytes << 20) * 1000))),
    };
    Ok(Requirements {
        requests: resources(100, 128),
        limits: resources(2000, 1024),
    })
}

/// The value of a label or an annotation, with or without quotes around it.
fn text(value: &Value) -> Option<String> {
    match value {
        Value::Null => None,
        Value::String(text) => Some(text.clone()),
        other => Some(other.to_string()),
    }
}
