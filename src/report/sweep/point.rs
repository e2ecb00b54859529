//! One configuration of a sweep: its cost, its risk and its settings.

use serde_json::Value;

use crate::base::words::{list, number, quoted};
use crate::report::scores::{money, setting, short_name, show};
use crate::scenario::override_text;
use crate::sim::{Score, Scores};
use crate::study::sweep::Sweep;
use crate::study::sweep::grid::Axis;

/// Today's settings, or one configuration.
#[derive(Clone, Copy)]
pub struct Point<'a> {
    /// In money, or in pod-hours if the pods have no price.
    pub cost: f64,
    pub scores: &'a Scores,
}

impl<'a> Point<'a> {
    pub fn today(sweep: &'a Sweep) -> Self {
        let scores = &sweep.current.scores;
        let cost = sweep.costs.money_or_pod_hours(sweep.current.cost(), scores);
        Self { cost, scores }
    }

    pub fn of(sweep: &'a Sweep, configuration: usize) -> Self {
        let scores = scores_of(sweep, configuration);
        let cost = sweep.costs.ranked(configuration, scores);
        Self { cost, scores }
    }
}

/// What the pictures need of a configuration, so that a large grid is gone through only once.
#[derive(Clone, Copy)]
pub struct Dot {
    pub configuration: usize,
    pub cost: f64,
    pub risk: f64,
    pub meets_objectives: bool,
}

impl Dot {
    pub fn all(sweep: &Sweep) -> Vec<Self> {
        let dot = |(configuration, scores)| Self {
            configuration,
            cost: sweep.costs.ranked(configuration, scores),
            risk: scores.of(sweep.risk),
            meets_objectives: meets_objectives(sweep, scores) == Some(true),
        };
        sweep.results.iter().map(dot).collect()
    }
}

/// Such as `120 pod-hours (cost 5.40) with 3m of overload`.
pub fn cost_and_risk(sweep: &Sweep, point: Point<'_>) -> String {
    let scores = point.scores;
    let mut cost = format!("{} pod-hours", number(scores.of(Score::PodHours)));
    if sweep.costs.is_in_money {
        cost += &format!(" (cost {})", money(point.cost));
    }
    let risk = show(sweep.risk, scores.of(sweep.risk));
    if sweep.risk == Score::OverloadSeconds {
        format!("{cost} with {risk} of overload")
    } else {
        format!("{cost} with {risk} scale events")
    }
}

pub fn axis_names(sweep: &Sweep) -> Vec<String> {
    let axes = &sweep.results.grid.axes;
    let paths: Vec<_> = axes.iter().map(|axis| &axis.path).collect();
    paths.iter().map(|path| short_name(path, &paths)).collect()
}

/// Such as `minReplicas 2, target 60`.
pub fn describe_settings(sweep: &Sweep, configuration: usize) -> String {
    let named = axis_names(sweep)
        .into_iter()
        .zip(values_of(sweep, configuration));
    list(named.map(|(name, value)| format!("{name} {}", setting(&value))))
}

/// The words of a command that give an axis one of its values.
pub fn set_flag(axis: &Axis, position: usize) -> String {
    let text = override_text(&axis.key, &axis.values[position]);
    format!("--set {}", quoted(&text))
}

/// A configuration's value on each axis.
pub fn values_of(sweep: &Sweep, configuration: usize) -> impl Iterator<Item = Value> {
    let overrides = sweep.results.grid.overrides(configuration);
    overrides.into_iter().map(|(_, value)| value)
}

pub fn scores_of(sweep: &Sweep, configuration: usize) -> &Scores {
    sweep.results.get(configuration).unwrap_or(&Scores::EMPTY)
}

/// None without objectives.
pub fn meets_objectives(sweep: &Sweep, scores: &Scores) -> Option<bool> {
    (!sweep.objectives.is_empty()).then(|| sweep.objectives.are_met(scores))
}
