//! What each kind of autoscaler measures, read from its spec alone.

use crate::kube::autoscaler::Spec;
use crate::kube::hpa::{HpaSpec, MetricType};
use crate::kube::keda::scaled_object::ScaledObjectSpec;

/// The containers that ContainerResource metrics name.
pub fn measured_containers(spec: &Spec) -> Vec<String> {
    spec.resource_metrics()
        .iter()
        .filter_map(|(_, metric)| metric.source()?.container.map(str::to_owned))
        .collect()
}

/// Whether two specs measure the same things, in the same order, whatever their targets.
pub fn name_the_same_signals(first: &Spec, second: &Spec) -> bool {
    fn metrics(hpa: &HpaSpec) -> impl Iterator<Item = (MetricType, &str)> {
        hpa.sources().map(|source| (source.kind, source.name))
    }
    fn triggers(object: &ScaledObjectSpec) -> impl Iterator<Item = (&String, &Option<String>)> {
        let triggers = object.triggers.iter();
        triggers.map(|trigger| (&trigger.r#type, &trigger.name))
    }
    match (first, second) {
        (Spec::Hpa(first), Spec::Hpa(second)) => metrics(first).eq(metrics(second)),
        (Spec::ScaledObject(first), Spec::ScaledObject(second)) => {
            triggers(first).eq(triggers(second))
                && first.scaling_modifiers().is_some() == second.scaling_modifiers().is_some()
        }
        (Spec::Knative(first), Spec::Knative(second)) => first.metric() == second.metric(),
        _ => false,
    }
}
