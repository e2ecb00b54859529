//! The HPA's settings that `tune` may change, and the values that it tries.

use serde_json::{Value, json};

use super::config::Hpa;
use crate::autoscaler::tunable::{LEAST_SCALE_DOWN_DELAY_SECONDS, targets_around};
use crate::autoscaler::{Target, Tunable, TuningContext};
use crate::base::units::{Milli, Seconds};
use crate::kube::autoscaler::{Spec, wire_value};
use crate::kube::hpa::MetricSource;
use crate::kube::quantity::Quantity;
use crate::kube::workload::pod::Resource;
use crate::sim::round_up;

const MEBIBYTE: Milli = Milli(1000 << 20);
const SCALE_UP_WINDOWS: [i64; 3] = [0, 30, 60];
const SCALE_DOWN_WINDOWS: [i64; 9] = [
    LEAST_SCALE_DOWN_DELAY_SECONDS,
    180,
    300,
    450,
    600,
    900,
    1200,
    1800,
    3600,
];

/// The target of each metric that can be read.
pub fn targets(hpa: &Hpa, context: &TuningContext<'_>) -> Vec<Tunable> {
    let Spec::Hpa(spec) = context.spec else {
        return Vec::new();
    };
    let mut tunables = Vec::new();
    for (index, (source, metric)) in spec.sources().zip(&hpa.metrics).enumerate() {
        if matches!(metric.target, Target::Unusable(_)) {
            continue;
        }
        if let Some(mut tunable) = target(source) {
            let block = source.kind.block_key();
            tunable.path = format!("metrics[{index}].{block}.target.{}", tunable.path);
            tunables.push(tunable);
        }
    }
    tunables
}

/// One metric's target, with a path that starts within `target`.
pub fn target(source: MetricSource<'_>) -> Option<Tunable> {
    let target = source.target;
    let (key, today) = match (target.average_value, target.average_utilization) {
        (Some(today), _) => ("averageValue", today),
        (None, Some(today)) => {
            let percents = (20..=90).step_by(5);
            return Some(Tunable::new("averageUtilization", today, percents));
        }
        (None, None) => ("value", target.value?),
    };
    let is_memory = source.name == Resource::Memory.name();
    let unit = if is_memory { MEBIBYTE } else { Milli(1) };
    let written = |target: Milli| {
        if is_memory && target.0 % MEBIBYTE.0 == 0 {
            format!("{}Mi", target.0 / MEBIBYTE.0)
        } else {
            Quantity::from_milli(target).to_string()
        }
    };
    let values = targets_around(today.milli().ok()?, unit);
    Some(Tunable::new(
        key,
        today.to_string(),
        values.into_iter().map(written),
    ))
}

/// The stabilization windows and the rate policies.
pub fn behavior(hpa: &Hpa, context: &TuningContext<'_>) -> Vec<Tunable> {
    let spec = context.spec;
    let root = spec.keys().behavior;
    let windows = hpa.windows();
    let window_path = |direction| format!("{root}.{direction}.stabilizationWindowSeconds");
    let mut tunables = vec![
        Tunable::new(
            window_path("scaleUp"),
            windows.up.0,
            scale_up_windows(context.warmup),
        ),
        Tunable::new(window_path("scaleDown"), windows.down.0, SCALE_DOWN_WINDOWS),
    ];

    let mut behavior = spec.behavior().cloned().unwrap_or_default();
    behavior.set_defaults();
    let today = wire_value(&behavior);
    let rises = vec![
        json!([policy("Pods", 4, 15), policy("Percent", 100, 15)]),
        json!([policy("Pods", 10, 15), policy("Percent", 300, 15)]),
    ];
    let falls = vec![
        json!([policy("Percent", 100, 15)]),
        json!([policy("Percent", 25, 60)]),
        json!([policy("Percent", 10, 60)]),
    ];
    for (direction, policy_lists) in [("scaleUp", rises), ("scaleDown", falls)] {
        // Under Min or Disabled the policies express a limit that the user means.
        if today[direction]["selectPolicy"] == "Max" {
            let path = format!("{root}.{direction}.policies");
            let current = today[direction]["policies"].clone();
            tunables.push(Tunable::new(path, current, policy_lists));
        }
    }
    tunables
}

/// With those that outlast one, two and three waves of warming pods.
fn scale_up_windows(warmup: Seconds) -> Vec<i64> {
    let mut windows = SCALE_UP_WINDOWS.to_vec();
    if warmup > Seconds::ZERO {
        for waves in 1..=3 {
            let window = round_up(Seconds(waves * warmup.0 + 1), Seconds(30));
            windows.push(window.min(Seconds::HOUR).0);
        }
    }
    windows.sort_unstable();
    windows
}

fn policy(kind: &str, value: i64, period_seconds: i64) -> Value {
    json!({"type": kind, "value": value, "periodSeconds": period_seconds})
}
