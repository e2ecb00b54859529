//! A ScaledObject's settings that `tune` may change, and the values that it tries.

use serde_json::Value;

use super::Keda;
use crate::autoscaler::tunable::{LEAST_SCALE_DOWN_DELAY_SECONDS, targets_around};
use crate::autoscaler::{Autoscaler, Tunable, TuningContext, hpa};
use crate::base::units::Milli;
use crate::kube::autoscaler::Spec;
use crate::kube::keda::scaled_object::TriggerSpec;
use crate::kube::keda::scalers::Scaler;

const POLLING_INTERVALS: [i64; 2] = [10, 15];
const COOLDOWNS: [i64; 4] = [LEAST_SCALE_DOWN_DELAY_SECONDS, 300, 900, 1800];

pub fn all(keda: &Keda, context: &TuningContext<'_>) -> Vec<Tunable> {
    let mut tunables = targets(context);
    tunables.push(Tunable::minimum(keda.bounds(), context));
    tunables.extend(hpa::tunables::behavior(&keda.hpa, context));
    let poller = &keda.poller;
    // The poll only matters to a workload that it can put to sleep.
    if poller.can_sleep() {
        let today = keda.polling_interval.0;
        let shorter = POLLING_INTERVALS
            .into_iter()
            .filter(|&interval| interval < today);
        tunables.push(Tunable::new("pollingInterval", today, shorter));
        tunables.push(Tunable::new("cooldownPeriod", poller.cooldown.0, COOLDOWNS));
    }
    tunables
}

fn targets(context: &TuningContext<'_>) -> Vec<Tunable> {
    let Spec::ScaledObject(object) = context.spec else {
        return Vec::new();
    };
    let mut tunables = Vec::new();
    for (index, trigger) in object.triggers.iter().enumerate() {
        // A formula replaces the targets of the external triggers.
        if object.scaling_modifiers().is_some() && !trigger.is_resource() {
            continue;
        }
        if let Some(mut tunable) = target(trigger) {
            tunable.path = format!("triggers[{index}].metadata.{}", tunable.path);
            tunables.push(tunable);
        }
    }
    tunables
}

/// One trigger's target, with a path that starts within its metadata, where every value is text.
fn target(trigger: &TriggerSpec) -> Option<Tunable> {
    match Scaler::read(trigger).ok()? {
        Scaler::Resource(metric) => {
            let of_hpa = hpa::tunables::target(metric.source()?)?;
            let values = of_hpa.values.into_iter().map(as_text);
            Some(Tunable::new("value", as_text(of_hpa.current), values))
        }
        Scaler::External(scaler) => {
            let today = scaler.target?;
            let (key, is_whole) = scaler.target_key?;
            let unit = if is_whole { Milli(1000) } else { Milli(1) };
            let written = |target: Milli| (target.as_f64() / 1000.0).to_string();
            let values = targets_around(today, unit).into_iter().map(written);
            Some(Tunable::new(key, written(today), values))
        }
        Scaler::Cron(_) => None,
    }
}

fn as_text(value: Value) -> String {
    match value {
        Value::String(text) => text,
        number => number.to_string(),
    }
}
