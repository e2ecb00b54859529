//! What the page's scatter shows of a sweep.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;

use super::point::{CostUnit, Dot, Point, axis_names, meets_objectives, scores_of, set_flag};
use super::thinning::{self, RiskScale};
use crate::base::path::KeyPath;
use crate::base::words::{count, list, number, percent};
use crate::report::render::scatter::{Axis, Choice, Scatter, ScatterPoint};
use crate::report::scores::REQUEST_COLUMNS;
use crate::report::scores::{self, money, setting, show};
use crate::scenario::Scenario;
use crate::sim::Score;
use crate::study::sweep::Sweep;

/// The scores that a point shows, where the run has them. Any other score that has an objective follows.
const SCORES: [(Score, &str); 6] = [
    (Score::PodHours, "pod-hours"),
    (Score::OverloadShare, "overload share"),
    (Score::OverloadSeconds, "overload"),
    (Score::LongestOverloadSeconds, "longest overload"),
    (Score::ScaleEvents, "scale events"),
    (Score::PeakReplicas, "peak replicas"),
];

/// `rows` are the configurations in the page's tables, and `input` the user's, as words of a command.
pub fn of(sweep: &Sweep, dots: &[Dot], rows: &[usize], input: &str) -> Scatter {
    let scale = RiskScale::of(sweep, dots);
    let mut kept = thinning::representatives(dots, scale);
    kept.extend(rows);
    let drawn = super::table::cheapest_first(sweep, kept);
    let indices: BTreeMap<usize, usize> = drawn.iter().copied().zip(0..).collect();
    let index_of = |configuration: &usize| indices[configuration];

    let columns = columns(sweep);
    let mut score_names: Vec<_> = columns.iter().map(|&(_, name)| name).collect();
    if sweep.costs.is_in_money {
        score_names.insert(0, CostUnit::of(sweep).name());
    }
    let mut points = Vec::new();
    for &configuration in &drawn {
        let at = sweep.results.grid.choice(configuration);
        points.push(scatter_point(
            sweep,
            &columns,
            Point::of(sweep, configuration),
            at,
        ));
    }
    let risk = drawn_risk(sweep);
    let mut objectives = sweep.objectives.iter();
    let risk_objective = objectives.find(|objective| objective.score == risk);
    Scatter {
        introduction: introduction(sweep),
        omission: omission(sweep, drawn.len()),
        cost_name: score_names[0],
        risk_name: match risk {
            Score::OverloadShare => "overload share (log scale)",
            Score::SlowShare => "failed or slow requests (log scale)",
            Score::FailedShare => "failed requests (log scale)",
            _ => "scale events",
        },
        knee: scale.knee.map(|knee| knee_as_share(sweep, knee)),
        risk_bound: risk_objective.map(|objective| objective.bound),
        command: format!("hpasim explore {input}"),
        axes: axes(sweep, &points),
        score_names,
        today: scatter_point(sweep, &columns, Point::today(sweep), Vec::new()),
        points,
        front: sweep.front.iter().map(index_of).collect(),
        rows: rows.iter().map(index_of).collect(),
        best: sweep.cheapest_passing.as_ref().map(index_of),
    }
}

/// Overload is drawn as a share, since objectives are usually stated so.
fn drawn_risk(sweep: &Sweep) -> Score {
    match sweep.risk {
        Score::OverloadSeconds => Score::OverloadShare,
        other => other,
    }
}

fn knee_as_share(sweep: &Sweep, knee: f64) -> f64 {
    match sweep.risk {
        Score::OverloadSeconds => knee / sweep.current.scenario.demand().end().as_f64().max(1.0),
        _ => knee,
    }
}

fn columns(sweep: &Sweep) -> Vec<(Score, &'static str)> {
    let mut columns = [&SCORES[..], &REQUEST_COLUMNS].concat();
    for objective in sweep.objectives.iter() {
        if columns.iter().all(|&(score, _)| score != objective.score) {
            columns.push((objective.score, objective.score.name()));
        }
    }
    let cheapest = scores_of(sweep, sweep.front[0]);
    let today = &sweep.current.scores;
    columns.retain(|&(score, _)| today.get(score).or(cheapest.get(score)).is_some());
    columns
}

fn scatter_point(
    sweep: &Sweep,
    columns: &[(Score, &str)],
    point: Point<'_>,
    at: Vec<usize>,
) -> ScatterPoint {
    let mut texts = Vec::new();
    if sweep.costs.is_in_money {
        texts.push(money(point.cost));
    }
    for &(score, _) in columns {
        let text = point.scores.get(score).map(|value| show(score, value));
        texts.push(text.unwrap_or_default());
    }
    ScatterPoint {
        cost: point.cost as f32,
        risk: point.scores.of(drawn_risk(sweep)) as f32,
        meets: meets_objectives(sweep, point.scores),
        at,
        scores: texts,
    }
}

fn axes(sweep: &Sweep, points: &[ScatterPoint]) -> Vec<Axis> {
    let mut axes = Vec::new();
    let names = axis_names(sweep);
    for (index, (axis, name)) in sweep.results.grid.axes.iter().zip(names).enumerate() {
        let used: BTreeSet<usize> = points.iter().map(|point| point.at[index]).collect();
        let mut choices = BTreeMap::new();
        for position in used {
            let value = &axis.values[position];
            let choice = Choice {
                text: setting(value),
                words: set_flag(axis, position),
            };
            choices.insert(position, choice);
        }
        axes.push(Axis {
            name,
            today: todays_setting(&sweep.current.scenario, &axis.path),
            choices,
        });
    }
    axes
}

fn todays_setting(scenario: &Scenario, path: &KeyPath) -> String {
    let spec = scenario.spec.to_value();
    let value: Option<&Value> = match path.after(&[scenario.spec.keys().prefix]) {
        Some(within_spec) => within_spec.get(&spec),
        None => path.get(&scenario.draft.written),
    };
    value.map_or("not set".into(), setting)
}

fn introduction(sweep: &Sweep) -> Vec<String> {
    let today = &sweep.current;
    let mut settings = Vec::new();
    for (axis, name) in sweep.results.grid.axes.iter().zip(axis_names(sweep)) {
        let value = todays_setting(&today.scenario, &axis.path);
        settings.push(format!("{name} {value}"));
    }
    let mut about_today = format!("Today's settings are {}.", list(settings));
    if let Some(share) = today.scores.get(Score::OverloadShare) {
        about_today += &format!(" The pods are overloaded {} of the time.", percent(share));
    }
    if sweep.objectives.is_empty() {
        return vec!["The scenario states no objectives.".into(), about_today];
    }
    if sweep.objectives.are_met(&today.scores) {
        about_today += " That meets the objectives.";
    } else {
        let misses = scores::misses(sweep.objectives.checks(&today.scores));
        about_today += &format!(" That misses the objectives: {misses}.");
    }
    let objectives = scores::objectives(&sweep.objectives);
    vec![format!("Objectives: {objectives}."), about_today]
}

fn omission(sweep: &Sweep, drawn: usize) -> Option<String> {
    (drawn < sweep.simulated).then(|| {
        format!(
            "{} of the {} are drawn, with the whole front. Each of the others lies next to one \
             that is drawn, and all are in sweep.csv.",
            number(drawn as f64),
            count(sweep.simulated, "configuration")
        )
    })
}
