//! What KEDA makes of a ScaledObject: an HPA, and triggers for its own loop.

use super::builder::{Builder, or_leave_out};
use crate::autoscaler::hpa::Hpa;
use crate::autoscaler::keda::{Keda, PartitionCap, Poller, Trigger, TriggerSource};
use crate::base::decode::Fault;
use crate::base::error::error;
use crate::base::path::KeyPath;
use crate::base::units::{Amount, Milli, Replicas, Seconds, Unit};
use crate::kube::hpa::{
    Behavior, HpaSpec, MetricIdentifier, MetricSpec, MetricTarget, NamedSource,
};
use crate::kube::quantity::Quantity;
use crate::kube::scaled_object::{Pauses, ScaledObjectSpec, TriggerSpec};
use crate::kube::scalers::{External, Scaler, Schedule};
use crate::scenario::metrics::signal_names;

/// The signal that stands for the result of `scalingModifiers`' formula, by KEDA's own name for it.
pub const COMPOSITE: &str = "composite-metric";

/// A trigger, and the External metric by which the HPA reads it.
struct ExternalTrigger {
    metric: MetricSpec,
    trigger: Trigger,
}

pub fn compile(
    object: &ScaledObjectSpec,
    pauses: Pauses,
    hpa: Hpa,
    triggers: Vec<Trigger>,
) -> Keda {
    Keda {
        hpa,
        poller: Poller {
            min_replicas: Replicas(object.min_replica_count.unwrap_or(0).into()),
            idle_replicas: object.idle_replica_count.map(|idle| Replicas(idle.into())),
            cooldown: seconds(object.cooldown_period),
            initial_cooldown: seconds(object.initial_cooldown_period),
            pauses,
        },
        polling_interval: polling_interval(object),
        triggers,
    }
}

pub fn polling_interval(object: &ScaledObjectSpec) -> Seconds {
    seconds(object.polling_interval)
}

fn seconds(field: Option<i32>) -> Seconds {
    Seconds(field.unwrap_or(0).into())
}

/// The generated HPA, and the triggers that are its External metrics, in order.
pub fn generate_hpa(
    builder: &Builder<'_>,
    object: &ScaledObjectSpec,
    pauses: Pauses,
) -> Result<(HpaSpec, Vec<Trigger>), Fault> {
    let modifiers = object.scaling_modifiers();
    let composite = modifiers.and_then(|modifiers| Scaler::composite(modifiers).ok());
    let mut metrics = Vec::new();
    let mut externals = Vec::new();
    for (index, spec) in object.triggers.iter().enumerate() {
        let names = signal_names(spec, index);
        let external = match Scaler::read(spec)? {
            // Beside a formula, KEDA keeps Resource metrics and drops ContainerResource ones.
            Scaler::Resource(metric) if composite.is_none() || metric.resource.is_some() => {
                metrics.push(*metric);
                continue;
            }
            Scaler::Resource(_) => continue,
            _ if composite.is_some() => continue,
            Scaler::External(scaler) => external_trigger(builder, &names, scaler, None),
            Scaler::Cron(schedule) => cron_trigger(builder, &names, spec, &schedule),
        };
        let mut external = external.map_err(|fault| {
            let path = format_args!("scaledObject.triggers[{index}]");
            or_leave_out(fault, path, object.triggers.len())
        })?;
        external.trigger.is_cached = spec.use_cached_metrics == Some(true);
        externals.push(external);
    }
    if let Some(scaler) = composite {
        externals.push(composite_trigger(builder, scaler)?);
    }
    let mut triggers = Vec::new();
    for external in externals {
        metrics.push(external.metric);
        triggers.push(external.trigger);
    }
    metrics.sort_by(|first, second| first.r#type.cmp(&second.r#type));
    let mut hpa = HpaSpec {
        min_replicas: Some(object.min_replica_count.unwrap_or(0).max(1)),
        max_replicas: object.max_replica_count.unwrap_or_default(),
        metrics,
        behavior: behavior(object, pauses),
        ..HpaSpec::default()
    };
    hpa.set_defaults();
    Ok((hpa, triggers))
}

/// Pausing one direction disables it in the HPA, and creates a `behavior` if there was none.
fn behavior(object: &ScaledObjectSpec, pauses: Pauses) -> Option<Behavior> {
    let mut behavior = object.behavior().cloned();
    if pauses.scale_in {
        let rules = &mut behavior.get_or_insert_default().scale_down;
        rules.get_or_insert_default().select_policy = Some("Disabled".into());
    }
    if pauses.scale_out {
        let rules = &mut behavior.get_or_insert_default().scale_up;
        rules.get_or_insert_default().select_policy = Some("Disabled".into());
    }
    behavior
}

fn cron_trigger(
    builder: &Builder<'_>,
    names: &[String],
    spec: &TriggerSpec,
    schedule: &Schedule,
) -> Result<ExternalTrigger, Fault> {
    let epoch = builder.load.calendar_start();
    let mut windows = Vec::new();
    for (from, to) in schedule.windows(epoch, epoch + builder.demand().end().0) {
        windows.push(Seconds(from - epoch)..Seconds(to - epoch));
    }
    let source = TriggerSource::Cron {
        value: Amount(schedule.desired_replicas.0),
        windows,
    };
    let scaler = External {
        target: Some(Milli(1000)),
        is_value: spec.metric_type.as_deref() == Some("Value"),
        ..External::default()
    };
    external_trigger(builder, names, scaler, Some(source))
}

fn composite_trigger(builder: &Builder<'_>, scaler: External) -> Result<ExternalTrigger, Fault> {
    let queue = builder.settings.queue.as_ref();
    let names_queue_metric = queue.is_some_and(|queue| queue.metric.is_some());
    if builder.demand().position(COMPOSITE).is_none() && !names_queue_metric {
        let error = error!(
            "the formula of scalingModifiers is not modelled, and it decides this object's one \
             external metric"
        );
        let help = format!(
            "supply its result as the signal `{COMPOSITE}`, or set queue.metric={COMPOSITE} if \
             that is the backlog"
        );
        return Err(Fault::fatal(KeyPath::of("trace"), error.help(help)));
    }
    external_trigger(builder, &[COMPOSITE.into()], scaler, None)
}

/// `names` are the signals that it may go by, the usual one last. Without a `source`, it reads one
/// of those or the backlog.
fn external_trigger(
    builder: &Builder<'_>,
    names: &[String],
    scaler: External,
    source: Option<TriggerSource>,
) -> Result<ExternalTrigger, Fault> {
    let usual_name = &names[names.len() - 1];
    let is_in_trace = |name: &&String| builder.demand().position(name).is_some();
    let name = names.iter().find(is_in_trace).unwrap_or(usual_name);
    let stated = names
        .iter()
        .find_map(|name| builder.settings.triggers.get(name));
    let stated = stated.cloned().unwrap_or_default();
    let target = match stated.target.map(|size| size.0).or(scaler.target) {
        Some(target) if target > Milli::ZERO => target,
        _ => return Err(unknown_target(usual_name)),
    };
    let reads_backlog =
        names.iter().any(|name| builder.names_backlog(name)) || builder.defaults_to_backlog(name);
    let source = match source {
        Some(source) => source,
        None if reads_backlog => TriggerSource::Backlog,
        None => TriggerSource::Signal(builder.signal(name)?),
    };
    let queue = builder.settings.queue.as_ref();
    let partitions = stated
        .partitions
        .or(queue.and_then(|queue| queue.partitions));
    let cap = match (scaler.kafka, partitions) {
        (Some(options), Some(partitions)) => Some(PartitionCap {
            partitions: Replicas(partitions.into()),
            threshold: Unit::MilliUnits.amount(target),
            options,
        }),
        _ => None,
    };
    let activation = stated.activation.map_or(scaler.activation, |size| size.0);
    let outages = names.iter().flat_map(|name| builder.outages(name));
    Ok(ExternalTrigger {
        metric: external_metric(name, target, scaler.is_value),
        trigger: Trigger {
            source,
            activation: Unit::MilliUnits.amount(activation),
            is_cached: false,
            cap,
            outages: outages.collect(),
        },
    })
}

fn unknown_target(trigger: &str) -> Fault {
    let path = KeyPath::of("triggers").key(trigger).key("target");
    let help = format!("give the value that one pod should handle: --set {path}=NUMBER");
    let error = error!("hpasim does not know which key holds this scaler's target");
    Fault::fatal(path, error.help(help))
}

fn external_metric(name: &str, target: Milli, is_value: bool) -> MetricSpec {
    let target = Some(Quantity::from_milli(target));
    let source = NamedSource {
        metric: MetricIdentifier {
            name: name.to_owned(),
            selector: None,
        },
        target: if is_value {
            MetricTarget::value(target)
        } else {
            MetricTarget::average_value(target)
        },
    };
    MetricSpec {
        r#type: "External".into(),
        external: Some(source),
        ..MetricSpec::default()
    }
}
