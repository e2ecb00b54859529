//! One configuration of a sweep: its cost, its risk and its settings.

use serde_json::Value;

use crate::base::units::Seconds;
use crate::base::words::{list, number, quoted};
use crate::report::scores::{money, setting, short_name, show};
use crate::scenario::override_text;
use crate::sim::{Score, Scores};
use crate::study::month::per_month;
use crate::study::sweep::Sweep;
use crate::study::sweep::grid::Axis;

/// What a sweep's costs are shown in.
#[derive(Clone, Copy)]
pub enum CostUnit {
    /// Money for a month, from runs of this length.
    Month(Seconds),
    /// Money for each whole run, since the sweep may vary their length.
    Run,
    /// The pods have no price.
    PodHours,
}

impl CostUnit {
    pub fn of(sweep: &Sweep) -> Self {
        let sets_length = |axis: &Axis| {
            let within_trace = axis.path.after(&["trace"]);
            within_trace.is_some_and(|rest| !rest.has_key("signals") && !rest.has_key("exclude"))
        };
        if !sweep.costs.is_in_money {
            Self::PodHours
        } else if sweep.results.grid.axes.iter().any(sets_length) {
            Self::Run
        } else {
            Self::Month(sweep.current.scenario.demand().end())
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Month(_) => "cost a month",
            Self::Run => "cost of the run",
            Self::PodHours => "pod-hours",
        }
    }

    fn convert(self, cost_of_run: f64) -> f64 {
        match self {
            Self::Month(length) => per_month(cost_of_run, length),
            Self::Run | Self::PodHours => cost_of_run,
        }
    }

    fn show(self, cost: f64) -> String {
        match self {
            Self::Month(_) => format!("{} a month", money(cost)),
            Self::Run => format!("{} for the run", money(cost)),
            Self::PodHours => format!("{} pod-hours", number(cost)),
        }
    }
}

/// Today's settings, or one configuration.
#[derive(Clone, Copy)]
pub struct Point<'a> {
    /// In the sweep's [`CostUnit`].
    pub cost: f64,
    pub scores: &'a Scores,
}

impl<'a> Point<'a> {
    pub fn today(sweep: &'a Sweep) -> Self {
        let scores = &sweep.current.scores;
        let cost = sweep.costs.money_or_pod_hours(sweep.current.cost(), scores);
        Self {
            cost: CostUnit::of(sweep).convert(cost),
            scores,
        }
    }

    pub fn of(sweep: &'a Sweep, configuration: usize) -> Self {
        let scores = scores_of(sweep, configuration);
        let cost = sweep.costs.ranked(configuration, scores);
        Self {
            cost: CostUnit::of(sweep).convert(cost),
            scores,
        }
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
        let unit = CostUnit::of(sweep);
        let dot = |(configuration, scores)| Self {
            configuration,
            cost: unit.convert(sweep.costs.ranked(configuration, scores)),
            risk: scores.of(sweep.risk),
            meets_objectives: meets_objectives(sweep, scores) == Some(true),
        };
        sweep.results.iter().map(dot).collect()
    }
}

/// Such as `365 a month, with 3m of overload`.
pub fn cost_and_risk(sweep: &Sweep, point: Point<'_>) -> String {
    let scores = point.scores;
    let cost = CostUnit::of(sweep).show(point.cost);
    let risk = show(sweep.risk, scores.of(sweep.risk));
    match sweep.risk {
        Score::SlowShare => format!("{cost}, with {risk} of requests failed or slow"),
        Score::FailedShare => format!("{cost}, with {risk} of requests failed"),
        Score::OverloadSeconds => format!("{cost}, with {risk} of overload"),
        _ => format!("{cost}, with {risk} scale events"),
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
