//! What KEDA makes of a ScaledObject: an HPA, and triggers for its own loop.

use super::build::{Builder, or_leave_out};
use super::metrics::signal_names;
use crate::autoscaler::keda::{PartitionCap, Poller};
use crate::base::decode::Fault;
use crate::base::error::error;
use crate::base::path::KeyPath;
use crate::base::units::{Amount, Milli, Replicas, Seconds, Unit};
use crate::kube::hpa::{HpaSpec, MetricIdentifier, MetricSpec, MetricTarget, NamedSource};
use crate::kube::quantity::Quantity;
use crate::kube::scaled_object::{Pauses, ScaledObjectSpec};
use crate::kube::scalers::{External, Scaler};
use crate::sim::{Keda, Trigger, TriggerSource};

/// The signal that stands for the result of `scalingModifiers`' formula, by KEDA's own name for it.
pub const COMPOSITE: &str = "composite-metric";
/// Where cron triggers meet a trace without dates, it is taken to start on this Monday at 00:00 UTC.
pub const ASSUMED_EPOCH: i64 = 1_767_571_200;

/// The generated HPA, whose External metrics are the loop's triggers, in order.
pub fn generate(
    builder: &Builder<'_>,
    object: &ScaledObjectSpec,
    pauses: Pauses,
) -> Result<(HpaSpec, Keda), Fault> {
    let (mut metrics, mut triggers) = (Vec::new(), Vec::new());
    let composite = object
        .scaling_modifiers()
        .and_then(|modifiers| Scaler::composite(modifiers).ok());
    for (index, spec) in object.triggers.iter().enumerate() {
        let names = signal_names(spec, index);
        let (scaler, source) = match Scaler::read(spec)? {
            Scaler::Resource(metric) => {
                metrics.extend(
                    Some(*metric).filter(|metric| composite.is_none() || metric.resource.is_some()),
                );
                continue;
            }
            _ if composite.is_some() => continue,
            Scaler::External(scaler) => (scaler, None),
            Scaler::Cron(schedule) => {
                let epoch = builder.demand().epoch.unwrap_or(ASSUMED_EPOCH);
                let windows = schedule.windows(epoch, epoch + builder.demand().end().0);
                let windows = windows
                    .into_iter()
                    .map(|(from, to)| Seconds(from - epoch)..Seconds(to - epoch))
                    .collect();
                let is_value = spec.metric_type.as_deref() == Some("Value");
                let scaler = External {
                    target: Some(Milli(1000)),
                    is_value,
                    ..External::default()
                };
                (
                    scaler,
                    Some(TriggerSource::Cron(
                        Amount(schedule.desired_replicas.0),
                        windows,
                    )),
                )
            }
        };
        let made = external(builder, &names, scaler, source);
        let (metric, mut trigger) = made.map_err(|fault| {
            or_leave_out(
                fault,
                format_args!("scaledObject.triggers[{index}]"),
                object.triggers.len(),
            )
        })?;
        trigger.is_cached = spec.use_cached_metrics == Some(true);
        metrics.push(metric);
        triggers.push(trigger);
    }
    if let Some(scaler) = composite {
        if builder.demand().position(COMPOSITE).is_none()
            && builder
                .settings
                .queue
                .as_ref()
                .is_none_or(|own| own.metric.is_none())
        {
            let error = error!(
                "the formula of scalingModifiers is not modelled, and it decides this object's one external metric"
            );
            let help = format!(
                "supply its result as the signal `{COMPOSITE}`, or set queue.metric={COMPOSITE} if that is the backlog"
            );
            return Err(Fault::fatal(KeyPath::of("trace"), error.help(help)));
        }
        let (metric, trigger) = external(builder, &[COMPOSITE.into()], scaler, None)?;
        metrics.push(metric);
        triggers.push(trigger);
    }
    metrics.sort_by(|a, b| a.r#type.cmp(&b.r#type));

    let mut behavior = object.behavior().cloned();
    if pauses.scale_in || pauses.scale_out {
        let behavior = behavior.get_or_insert_default();
        for (is_paused, rules) in [
            (pauses.scale_in, &mut behavior.scale_down),
            (pauses.scale_out, &mut behavior.scale_up),
        ] {
            if is_paused {
                rules.get_or_insert_default().select_policy = Some("Disabled".into());
            }
        }
    }
    let min = object.min_replica_count.unwrap_or(0);
    let max_replicas = object.max_replica_count.unwrap_or_default();
    let mut hpa = HpaSpec {
        min_replicas: Some(min.max(1)),
        max_replicas,
        metrics,
        behavior,
        ..HpaSpec::default()
    };
    hpa.set_defaults();
    let seconds = |field: Option<i32>| Seconds(field.unwrap_or(0).into());
    let poller = Poller {
        min_replicas: Replicas(min.into()),
        idle_replicas: object.idle_replica_count.map(|idle| Replicas(idle.into())),
        cooldown: seconds(object.cooldown_period),
        initial_cooldown: seconds(object.initial_cooldown_period),
        pauses,
    };
    Ok((
        hpa,
        Keda {
            poller,
            polling_interval: seconds(object.polling_interval),
            triggers,
        },
    ))
}

fn external(
    builder: &Builder<'_>,
    names: &[String],
    scaler: External,
    source: Option<TriggerSource>,
) -> Result<(MetricSpec, Trigger), Fault> {
    let usual_name = &names[names.len() - 1];
    let name = names
        .iter()
        .find(|name| builder.demand().position(name).is_some())
        .unwrap_or(usual_name);
    let stated = names
        .iter()
        .find_map(|name| builder.settings.triggers.get(name))
        .cloned()
        .unwrap_or_default();
    let target = stated
        .target
        .map(|size| size.0)
        .or(scaler.target)
        .filter(|target| target.0 > 0)
        .ok_or_else(|| {
            let path = KeyPath::of("triggers").key(usual_name).key("target");
            let help = format!("give the value that one pod should handle: --set {path}=NUMBER");
            Fault::fatal(
                path,
                error!("hpasim does not know which key holds this scaler's target").help(help),
            )
        })?;
    let source = match source {
        Some(source) => source,
        None if names.iter().any(|name| builder.names_backlog(name))
            || builder.reads_backlog(name) =>
        {
            TriggerSource::Backlog
        }
        None => TriggerSource::Signal(builder.signal(name)?),
    };
    let partitions = stated.partitions.or(builder
        .settings
        .queue
        .as_ref()
        .and_then(|queue| queue.partitions));
    let amount = |milli| Unit::MilliUnits.amount(milli);
    let trigger = Trigger {
        source,
        activation: amount(stated.activation.map_or(scaler.activation, |size| size.0)),
        is_cached: false,
        cap: scaler
            .kafka
            .zip(partitions)
            .map(|(options, partitions)| PartitionCap {
                partitions: Replicas(partitions.into()),
                threshold: amount(target),
                options,
            }),
        outages: names
            .iter()
            .flat_map(|name| builder.outages(name))
            .collect(),
    };
    let target = Some(Quantity::from_milli(target));
    let source = NamedSource {
        metric: MetricIdentifier {
            name: name.clone(),
            selector: None,
        },
        target: if scaler.is_value {
            MetricTarget::value(target)
        } else {
            MetricTarget::average_value(target)
        },
    };
    Ok((
        MetricSpec {
            r#type: "External".into(),
            external: Some(source),
            ..MetricSpec::default()
        },
        trigger,
    ))
}
