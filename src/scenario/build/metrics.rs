//! What each kind of autoscaler measures, read from its spec alone.

use crate::kube::autoscaler::Spec;
use crate::kube::hpa::{HpaSpec, MetricSpec, MetricType};
use crate::kube::keda::scaled_object::{ScaledObjectSpec, TriggerSpec};
use crate::kube::keda::scalers::Scaler;

/// The signals that a trigger may go by, the most specific first. Unnamed triggers of one type can
/// be told apart by the start of KEDA's name for their metric, such as `s0-kafka`.
pub fn signal_names(trigger: &TriggerSpec, index: usize) -> Vec<String> {
    match &trigger.name {
        Some(name) => vec![name.clone()],
        None => vec![
            format!("s{index}-{}", trigger.r#type),
            trigger.r#type.clone(),
        ],
    }
}

/// The CPU and memory metrics, each with its position among the metrics or the triggers.
pub fn resource_metrics(spec: &Spec) -> Vec<(usize, MetricSpec)> {
    let mut found = Vec::new();
    match spec {
        Spec::Knative(_) => {}
        Spec::Hpa(hpa) => {
            for (index, metric) in hpa.metrics.iter().enumerate() {
                if metric.kind().is_some_and(MetricType::is_resource) {
                    found.push((index, metric.clone()));
                }
            }
        }
        Spec::ScaledObject(object) => {
            for (index, trigger) in object.triggers.iter().enumerate() {
                if let Ok(Scaler::Resource(metric)) = Scaler::read(trigger) {
                    found.push((index, *metric));
                }
            }
        }
    }
    found
}

/// The containers that ContainerResource metrics name.
pub fn measured_containers(spec: &Spec) -> Vec<String> {
    resource_metrics(spec)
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
