//! Scores, objectives and settings in words.

use serde_json::Value;

use super::Cell;
use crate::base::path::{KeyPath, Segment};
use crate::base::units::Seconds;
use crate::base::words::{self, duration, number, percent};
use crate::scenario::Scenario;
use crate::sim::{Score, ScoreUnit, Scores};
use crate::study::objectives::{Check, Objective, Objectives};
use crate::trace::time;

/// Keys that only group other keys, so that a setting's short name can do without them.
const GROUPING_KEYS: [&str; 17] = [
    "hpa",
    "scaledObject",
    "knative",
    "advanced",
    "horizontalPodAutoscalerConfig",
    "behavior",
    "metrics",
    "resource",
    "containerResource",
    "object",
    "external",
    "target",
    "triggers",
    "metadata",
    "controller",
    "pods",
    "containers",
];

/// A value of `score`, in its unit.
pub fn show(score: Score, value: f64) -> String {
    match score.unit() {
        ScoreUnit::Share => percent(value),
        ScoreUnit::Seconds => duration(value),
        ScoreUnit::Hours | ScoreUnit::Count => number(value),
    }
}

/// Empty if the run lacks that score.
pub fn cell(score: Score, scores: &Scores) -> Cell {
    match scores.get(score) {
        Some(value) => Cell::number(value, |value| show(score, value)),
        None => Cell::default(),
    }
}

/// Each objective that is missed, and by how much.
pub fn misses(checks: impl IntoIterator<Item = Check>) -> String {
    let mut missed = Vec::new();
    for check in checks.into_iter().filter(|check| !check.is_met()) {
        let Check {
            score,
            bound,
            value,
            ..
        } = check;
        missed.push(format!(
            "{} is {}, over its bound of {} by {}",
            score.name(),
            show(score, value),
            show(score, bound),
            show(score, value - bound)
        ));
    }
    missed.join("; ")
}

pub fn objectives(objectives: &Objectives) -> String {
    let describe =
        |Objective { score, bound }| format!("{} at most {}", score.name(), show(score, bound));
    words::list(objectives.iter().map(describe))
}

/// The moment that is `elapsed` seconds into the run.
pub fn when(scenario: &Scenario, elapsed: f64) -> String {
    time::describe(Seconds(elapsed as i64), scenario.demand().epoch)
}

pub fn money(amount: f64) -> String {
    if amount.abs() < 100.0 {
        format!("{amount:.2}")
    } else {
        number(amount)
    }
}

/// A short name for a setting, such as `scaleDown.window`, or its whole path if several in `among` share that name.
pub fn short_name(path: &KeyPath, among: &[&KeyPath]) -> String {
    let short = shorten(path);
    let namesakes = among.iter().filter(|other| shorten(other) == short).count();
    if namesakes > 1 {
        path.to_string()
    } else {
        short
    }
}

fn shorten(path: &KeyPath) -> String {
    let mut kept = Vec::new();
    for (depth, segment) in path.0.iter().enumerate() {
        let Segment::Key(key) = segment else {
            continue;
        };
        let is_last = depth + 1 == path.0.len();
        match key.as_str() {
            "stabilizationWindowSeconds" => kept.push("window"),
            "averageUtilization" => kept.push("target"),
            key if is_last || !GROUPING_KEYS.contains(&key) => kept.push(key),
            _ => {}
        }
    }
    kept.join(".")
}

/// A setting's value. A list of policies reads `4 Pods/15s, 100 Percent/15s`.
pub fn setting(value: &Value) -> String {
    let is_policy = |item: &Value| item.get("periodSeconds").is_some();
    match value {
        Value::String(text) => text.clone(),
        Value::Array(items) if items.iter().all(is_policy) => words::list(items.iter().map(policy)),
        other => words::excerpt(&other.to_string(), 80),
    }
}

fn policy(policy: &Value) -> String {
    format!(
        "{} {}/{}s",
        policy["value"],
        setting(&policy["type"]),
        policy["periodSeconds"]
    )
}
