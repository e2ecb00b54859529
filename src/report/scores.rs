//! Scores, objectives and settings in words.

use serde_json::{Map, Value, json};

use super::Cell;
use crate::base::path::{KeyPath, Segment};
use crate::base::units::Seconds;
use crate::base::words::{self, duration, number, percent};
use crate::scenario::Scenario;
use crate::sim::{Score, Scores};
use crate::study::objectives::{Check, Objectives};
use crate::trace::time;

pub fn show(score: Score, value: f64) -> String {
    match score.name() {
        name if name.ends_with("_share") => percent(value),
        name if name.contains("seconds") => duration(value),
        _ => number(value),
    }
}

pub fn cell(score: Score, scores: &Scores) -> Cell {
    scores.get(score).map_or_else(Cell::default, |value| {
        Cell::number(value, |value| show(score, value))
    })
}

/// Every score that any run has, null where this one lacks it, and the opt-in ones that it has.
pub fn to_json(scores: &Scores) -> Value {
    let shown = Score::ALL
        .iter()
        .filter(|score| !score.is_opt_in() || scores.get(**score).is_some());
    shown
        .map(|&score| (score.name().to_owned(), json!(scores.get(score))))
        .collect::<Map<_, _>>()
        .into()
}

pub fn checks_to_json(checks: impl IntoIterator<Item = Check>) -> Value {
    checks.into_iter().map(|check| json!({"score": check.score.name(), "bound": check.bound, "value": check.value, "met": check.is_met()})).collect()
}

/// Each bound that is missed, and by how much.
pub fn misses(checks: impl IntoIterator<Item = Check>) -> String {
    let missed = checks.into_iter().filter(|check| !check.is_met()).map(
        |Check {
             score,
             bound,
             value,
         }| {
            format!(
                "{} is {}, over its bound of {} by {}",
                score.name(),
                show(score, value),
                show(score, bound),
                show(score, value - bound)
            )
        },
    );
    missed.collect::<Vec<_>>().join("; ")
}

pub fn objectives(objectives: &Objectives) -> String {
    words::list(
        objectives
            .0
            .iter()
            .map(|&(score, bound)| format!("{} at most {}", score.name(), show(score, bound))),
    )
}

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

/// A setting's path, cut to what tells it from others: `scaleDown.window`.
pub fn short_name(path: &KeyPath, among: &[&KeyPath]) -> String {
    const UNTELLING: &str = "hpa scaledObject advanced horizontalPodAutoscalerConfig behavior metrics resource containerResource \
        object external target triggers metadata controller pods containers";
    let shorten = |path: &KeyPath| {
        let keys = path
            .0
            .iter()
            .enumerate()
            .filter_map(|(depth, segment)| match segment {
                Segment::Key(key) if key == "stabilizationWindowSeconds" => Some("window"),
                Segment::Key(key) if key == "averageUtilization" => Some("target"),
                Segment::Key(key)
                    if depth + 1 == path.0.len() || !UNTELLING.split(' ').any(|own| own == key) =>
                {
                    Some(key.as_str())
                }
                _ => None,
            });
        keys.collect::<Vec<_>>().join(".")
    };
    let short = shorten(path);
    if among.iter().filter(|other| shorten(other) == short).count() > 1 {
        path.to_string()
    } else {
        short
    }
}

/// A setting's value; a list of policies as `4 Pods/15s, 100 Percent/15s`.
pub fn setting(value: &Value) -> String {
    match value {
        Value::String(text) => text.clone(),
        Value::Array(items) if items.iter().all(|item| item.get("periodSeconds").is_some()) => {
            words::list(items.iter().map(|own| {
                format!(
                    "{} {}/{}s",
                    own["value"],
                    setting(&own["type"]),
                    own["periodSeconds"]
                )
            }))
        }
        other => words::excerpt(&other.to_string(), 80),
    }
}
