//! Traps that only a ScaledObject has.

use super::Subject;
use crate::base::error::error;
use crate::kube::autoscaler::Spec;
use crate::kube::scaled_object::{BEHAVIOR_PATH, ScaledObjectSpec};
use crate::kube::scalers::{External, Scaler};
use crate::scenario::signal_names;

pub fn check(subject: &mut Subject<'_>) {
    if let Spec::ScaledObject(object) = &subject.autoscaler.spec {
        cooldown(subject, object);
        partitions(subject, object);
    }
}

fn cooldown(subject: &mut Subject<'_>, object: &ScaledObjectSpec) {
    let Some(cooldown) =
        subject.autoscaler.object.document.value["spec"]["cooldownPeriod"].as_i64()
    else {
        return;
    };
    let own_window = object
        .behavior()
        .and_then(|behavior| behavior.scale_down.as_ref()?.stabilization_window_seconds);
    let window = own_window.map_or(
        subject
            .draft
            .settings
            .controller
            .downscale_stabilization_seconds
            .unwrap_or(300)
            .into(),
        i64::from,
    );
    let help =
        format!("to time scaling down, set {BEHAVIOR_PATH}.scaleDown.stabilizationWindowSeconds");
    let error = match object
        .min_replica_count
        .filter(|&min| min > 0 && object.idle_replica_count.is_none())
    {
        Some(min) => error!(
            "{cooldown} s only times the step to zero, which minReplicaCount: {min} rules out. Pods leave by the HPA's {window} s window"
        ),
        None if own_window.is_none() && cooldown > window => {
            error!(
                "{cooldown} s only times the last step, to zero. All other pods leave by the HPA's {window} s window"
            )
        }
        None => return,
    };
    subject.warn(
        "cooldown-is-not-the-window",
        "cooldownPeriod",
        error.help(help),
    );
}

/// Capped lag asks for the partition count at most, and from one fewer that ratio can lie within the tolerance.
fn partitions(subject: &mut Subject<'_>, object: &ScaledObjectSpec) {
    let (settings, tolerance) = (&subject.draft.settings, subject.tolerances()[0]);
    let written_max = subject.autoscaler.object.document.value["spec"]
        .get("maxReplicaCount")
        .and(object.max_replica_count);
    for (index, trigger) in object.triggers.iter().enumerate() {
        let Ok(Scaler::External(External {
            kafka: Some(options),
            ..
        })) = Scaler::read(trigger)
        else {
            continue;
        };
        let of_trigger = signal_names(trigger, index)
            .iter()
            .find_map(|name| settings.triggers.get(name)?.partitions);
        let stated = of_trigger
            .or(settings.queue.as_ref().and_then(|queue| queue.partitions))
            .map(f64::from);
        let Some(partitions) = stated.or(written_max.map(f64::from)) else {
            continue;
        };
        let lowest_stuck = (partitions / (1.0 + tolerance) - 1e-9).ceil();
        if !options.allow_idle_consumers
            && lowest_stuck < partitions
            && object
                .max_replica_count
                .is_some_and(|max| f64::from(max) >= partitions)
        {
            let basis = if stated.is_some() {
                ""
            } else {
                " (going by maxReplicaCount)"
            };
            let error = error!(
                "KEDA caps the lag at one threshold for each of {partitions} partitions{basis}. From {lowest_stuck} to {} pods that is within the \
                 tolerance of {tolerance}, so the count stays short of {partitions}, whatever the lag",
                partitions - 1.0,
            );
            let help = format!(
                "set allowIdleConsumers: \"true\" with maxReplicaCount: {partitions}, or a smaller scale-up tolerance"
            );
            subject.warn(
                "short-of-partitions",
                &format!("triggers[{index}]"),
                error.help(help),
            );
        }
    }
}
