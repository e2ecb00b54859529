//! A Knative Service's annotations that `tune` may change, and the values that it tries.

use serde_json::Value;

use super::Knative;
use crate::autoscaler::tunable::targets_around;
use crate::autoscaler::{Tunable, TuningContext};
use crate::base::units::{Milli, Seconds};
use crate::kube::autoscaler::Spec;
use crate::kube::knative::{Duration, KnativeSpec};

const UTILIZATIONS: [f64; 9] = [20.0, 30.0, 40.0, 50.0, 60.0, 70.0, 80.0, 90.0, 100.0];
const WINDOWS: [i64; 4] = [30, 60, 120, 300];
const DELAYS: [i64; 4] = [0, 120, 300, 900];
const PANIC_THRESHOLDS: [f64; 3] = [120.0, 150.0, 200.0];

pub fn all(knative: &Knative, context: &TuningContext<'_>) -> Vec<Tunable> {
    let Spec::Knative(spec) = context.spec else {
        return Vec::new();
    };
    let threshold = spec.panic_threshold_percentage();
    vec![
        goal(spec),
        Tunable::minimum(knative.bounds, context),
        durations("scale-down-delay", knative.scale_down_delay, DELAYS),
        durations("window", knative.stable_window, WINDOWS),
        numbers("panic-threshold-percentage", threshold, PANIC_THRESHOLDS),
    ]
}

/// The target and the utilization only act as their product, so one of them is varied. That is the
/// target, unless `containerConcurrency` caps it.
fn goal(spec: &KnativeSpec) -> Tunable {
    if spec.target_cap().is_some() {
        let stated = spec.target_utilization_percentage;
        let today = stated.unwrap_or((spec.utilization() * 1e8).round() / 1e6);
        return numbers("target-utilization-percentage", today, UTILIZATIONS);
    }
    let today = spec.target();
    let targets = targets_around(Milli((today * 1000.0).round() as i64), Milli(10));
    let targets = targets.into_iter().map(|target| target.as_f64() / 1000.0);
    numbers("target", today, targets)
}

fn numbers(name: &str, today: f64, others: impl IntoIterator<Item = f64>) -> Tunable {
    let written = |number: f64| {
        if number.fract() == 0.0 && number < 1e15 {
            Value::from(number as i64)
        } else {
            Value::from(number)
        }
    };
    let mut values: Vec<f64> = others.into_iter().chain([today]).collect();
    values.sort_by(f64::total_cmp);
    Tunable::new(name, written(today), values.into_iter().map(written))
}

fn durations(name: &str, today: Seconds, others: impl IntoIterator<Item = i64>) -> Tunable {
    let written = |seconds| Duration::of_seconds(seconds).to_string();
    let mut values: Vec<i64> = others.into_iter().chain([today.0]).collect();
    values.sort_unstable();
    Tunable::new(name, written(today.0), values.into_iter().map(written))
}
