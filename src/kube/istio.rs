//! The sidecar that Istio injects, which real pods have and their template does not.

use serde_json::Value;

use super::pod::{Container, Requirements, Resources, Size};
use super::quantity::Quantity;
use crate::base::error::Result;
use crate::base::units::Milli;

const PROXY: &str = "istio-proxy";

fn text(value: &Value) -> Option<String> {
    (!value.is_null()).then(|| {
        value
            .as_str()
            .map_or_else(|| value.to_string(), str::to_owned)
    })
}

/// The proxy that a pod with this `metadata` gets, in a namespace with these labels.
pub fn injected_proxy(metadata: &Value, namespace_labels: &Value) -> Result<Option<Container>> {
    const INJECT: &str = "sidecar.istio.io/inject";
    let (labels, annotations) = (&metadata["labels"], &metadata["annotations"]);
    let wanted = match (
        text(&labels[INJECT]).or(text(&annotations[INJECT])),
        text(&namespace_labels["istio-injection"]),
    ) {
        (_, Some(setting)) if setting == "disabled" => false,
        (Some(asked), _) => asked.eq_ignore_ascii_case("true"),
        (None, Some(setting)) => setting == "enabled",
        (None, None) => [labels, namespace_labels]
            .iter()
            .any(|labels| !labels["istio.io/rev"].is_null()),
    };
    if !wanted {
        return Ok(None);
    }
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
    let sized = |millicores, mebibytes: i64| Resources {
        cpu: Some(Size(Milli(millicores))),
        memory: Some(Size(Milli((mebibytes << 20) * 1000))),
    };
    // In Istio's injection template, any one of the annotations replaces all four defaults.
    let defaults = Requirements {
        requests: sized(100, 128),
        limits: sized(2000, 1024),
    };
    let resources = if annotated == Requirements::default() {
        defaults
    } else {
        annotated
    };
    Ok(Some(Container {
        name: PROXY.into(),
        resources,
        ..Container::default()
    }))
}
