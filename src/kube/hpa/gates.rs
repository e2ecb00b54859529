//! Fields that a release, with its default feature gates, drops or refuses.

use super::{Behavior, MetricType};
use crate::base::path::KeyPath;
use crate::kube::autoscaler::Spec;
use crate::kube::release::Release;

/// A field of a spec that needs a feature gate, or a later release.
#[derive(Debug, Clone, PartialEq)]
pub struct Gated {
    /// Within the spec.
    pub path: KeyPath,
    pub field: &'static str,
    /// None if the release does not have the field at all.
    pub gate: Option<&'static str>,
    /// Without the gate the API server refuses the object, where it would otherwise drop the field.
    pub is_refused: bool,
}

pub fn gated_fields(spec: &Spec, release: Release) -> Vec<Gated> {
    let mut found = Vec::new();
    let directions = spec.behavior().into_iter().flat_map(Behavior::directions);
    for (direction, rules) in directions {
        if rules.tolerance.is_some() && !release.enables_tolerance_per_direction() {
            let path = KeyPath::of(spec.keys().behavior)
                .key(direction)
                .key("tolerance");
            let gate = release
                .has_tolerance_per_direction()
                .then_some("HPAConfigurableTolerance");
            found.push(Gated {
                path,
                field: "`tolerance`",
                gate,
                is_refused: false,
            });
        }
    }
    let Spec::Hpa(hpa) = spec else { return found };
    if hpa.min_replicas == Some(0) && !release.enables_scale_to_zero() {
        let path = KeyPath::of("minReplicas");
        found.push(Gated {
            path,
            field: "`minReplicas: 0`",
            gate: Some("HPAScaleToZero"),
            is_refused: true,
        });
    }
    for (index, source) in hpa.sources().enumerate() {
        if source.kind == MetricType::ContainerResource && !release.enables_container_resource() {
            let path = KeyPath::of("metrics").index(index);
            found.push(Gated {
                path,
                field: "`containerResource`",
                gate: Some("HPAContainerMetrics"),
                is_refused: true,
            });
        }
    }
    found
}
