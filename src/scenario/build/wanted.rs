//! The signals that a model can use, which are known before the trace is read.

use super::keda::COMPOSITE;
use super::memory::limited_signals;
use crate::base::decode::Fault;
use crate::base::error::error;
use crate::base::path::KeyPath;
use crate::base::words::list;
use crate::kube::autoscaler::Spec;
use crate::kube::keda::scaled_object::ScaledObjectSpec;
use crate::kube::workload::pod::Resource;
use crate::scenario::input::settings::Settings;
use crate::scenario::load::REQUEST_SIGNALS;
use crate::scenario::workload::pod::Pod;

/// In name order. Those that the trace has are bound.
pub fn wanted_signals(spec: &Spec, settings: &Settings, pod: &Pod) -> Vec<String> {
    // Every container's CPU is scored, whatever the autoscaler reads.
    let mut wanted = of_resource(Resource::Cpu.name(), pod);
    match spec {
        Spec::Hpa(hpa) => {
            for source in hpa.sources() {
                if source.kind.is_resource() {
                    wanted.extend(of_resource(source.name, pod));
                } else {
                    wanted.push(source.name.to_owned());
                }
            }
        }
        Spec::Knative(spec) => wanted.push(spec.metric().to_owned()),
        Spec::ScaledObject(object) => wanted.extend(of_triggers(object, settings, pod)),
    }
    wanted.extend(settings.pods.capacity.keys().cloned());
    match &settings.queue {
        Some(queue) => wanted.push(queue.arrivals().to_owned()),
        None => wanted.extend(limited_signals(pod)),
    }
    if settings.serving.is_some() {
        wanted.extend(REQUEST_SIGNALS.map(str::to_owned));
    }
    wanted.sort();
    wanted.dedup();
    wanted
}

/// Fails if `serving.metrics` has a name that the autoscaler does not read.
pub fn check_served_metrics(spec: &Spec, settings: &Settings, pod: &Pod) -> Result<(), Fault> {
    let Some(serving) = &settings.serving else {
        return Ok(());
    };
    let mut read = match spec {
        Spec::Knative(_) => Vec::new(),
        _ => wanted_signals(spec, &Settings::default(), pod),
    };
    read.retain(|name| pod.subject_of(name).is_none());
    let Some(name) = serving.metrics.keys().find(|name| !read.contains(name)) else {
        return Ok(());
    };
    let help = if read.is_empty() {
        "remove it".to_owned()
    } else {
        format!("remove it, or name one of: {}", list(&read))
    };
    let error = error!("no metric or trigger of the autoscaler has this name").help(help);
    Err(Fault::fatal(
        KeyPath::of("serving.metrics").key(name),
        error,
    ))
}

/// One for each container, if there is such a resource.
fn of_resource(name: &str, pod: &Pod) -> Vec<String> {
    let Some(resource) = Resource::named(name) else {
        return Vec::new();
    };
    let containers = pod.spec.running();
    containers
        .map(|container| pod.signal(container, resource))
        .collect()
}

fn of_triggers(object: &ScaledObjectSpec, settings: &Settings, pod: &Pod) -> Vec<String> {
    let has_formula = object.scaling_modifiers().is_some();
    let queue_metric = settings
        .queue
        .as_ref()
        .and_then(|queue| queue.metric.as_deref());
    let states_result =
        settings.trace.signals.contains_key(COMPOSITE) || queue_metric == Some(COMPOSITE);
    let reads_triggers = !(has_formula && states_result);
    let mut wanted = Vec::new();
    for (index, trigger) in object.triggers.iter().enumerate() {
        if trigger.is_resource() {
            wanted.extend(of_resource(&trigger.r#type, pod));
        } else if reads_triggers && trigger.r#type != "cron" {
            wanted.extend(trigger.signal_names(index));
        }
    }
    if has_formula {
        wanted.push(COMPOSITE.into());
    }
    wanted
}
