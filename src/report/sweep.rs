//! The report of `sweep`: what other settings cost and risk.

use std::collections::BTreeSet;
use std::io::{self, Write};

use serde::Serialize;
use serde_json::{Map, Value};

use super::figure::{Figure, Ink, Mark, Panel, Shape, XAxis, YAxis, points_of};
use super::render::csv::Csv;
use super::run::about;
use super::scores::{cell, money, setting, short_name, show};
use super::{Cell, Report, Table, Tone, panels};
use crate::base::words::{change, count, list, number};
use crate::sim::{Score, Scores};
use crate::study::sweep::{Sweep, evenly_spaced};

/// How many configurations of the front the terminal shows.
const SHOWN: usize = 8;
/// How many of the front the page shows, and how many of the rest.
const SHOWN_ON_PAGE: usize = 400;
const COLUMNS: [(Score, &str); 3] = [
    (Score::PodHours, "pod-hours"),
    (Score::OverloadSeconds, "overload"),
    (Score::ScaleEvents, "events"),
];

#[derive(Serialize)]
struct Summary<'a> {
    configurations: usize,
    skipped: usize,
    /// None without objectives.
    meeting_objectives: Option<usize>,
    current: &'a Scores,
    current_cost: Option<f64>,
    cheapest_meeting_objectives: Option<Entry<'a>>,
    front: Vec<Entry<'a>>,
}

#[derive(Serialize)]
struct Entry<'a> {
    settings: Map<String, Value>,
    scores: &'a Scores,
    cost: Option<f64>,
}

/// Today's settings, or one configuration.
#[derive(Clone, Copy)]
struct Point<'a> {
    /// In money, or in pod-hours if the pods have no price.
    cost: f64,
    scores: &'a Scores,
}

impl<'a> Point<'a> {
    fn today(sweep: &'a Sweep) -> Self {
        let scores = &sweep.current.scores;
        let cost = sweep.costs.money_or_pod_hours(sweep.current.cost(), scores);
        Self { cost, scores }
    }

    fn of(sweep: &'a Sweep, configuration: usize) -> Self {
        let scores = scores_of(sweep, configuration);
        let cost = sweep.costs.ranked(configuration, scores);
        Self { cost, scores }
    }
}

pub fn report(sweep: &Sweep) -> Report<'_> {
    let mut report = Report {
        notes: sweep.notes.clone(),
        explained: Some((&sweep.current, "today's")),
        ..about(
            &sweep.current.scenario,
            "sweep",
            Tone::Plain,
            verdict(sweep),
        )
    };
    let shown = evenly_spaced(&sweep.front, SHOWN).chain(sweep.cheapest_passing);
    report.table(table(sweep, "From the Pareto front", shown.collect()));
    report.table(page_table(sweep));
    report.summarise(Summary::of(sweep));
    let pareto = Figure {
        title: report.title.clone(),
        subtitle: format!(
            "{}. Today: {}.",
            count(sweep.simulated, "configuration"),
            cost_and_risk(sweep, Point::today(sweep))
        ),
        panels: vec![pareto_panel(sweep)],
    };
    let curves = Figure {
        title: report.title.clone(),
        subtitle: "Today's replicas, and those of settings from the Pareto front.".into(),
        panels: curve_panels(sweep),
    };
    report.figures = vec![("pareto", pareto), ("curves", curves)];
    report.file("sweep.csv", |out| write_csv(sweep, out));
    report
}

impl<'a> Summary<'a> {
    fn of(sweep: &'a Sweep) -> Self {
        let keys = || sweep.results.grid.axes.iter().map(|axis| axis.key.clone());
        let entry = |configuration| Entry {
            settings: keys().zip(values_of(sweep, configuration)).collect(),
            scores: scores_of(sweep, configuration),
            cost: sweep
                .costs
                .money(configuration, scores_of(sweep, configuration)),
        };
        Self {
            configurations: sweep.simulated,
            skipped: skipped(sweep),
            meeting_objectives: (!sweep.objectives.is_empty()).then_some(sweep.passing),
            current: &sweep.current.scores,
            current_cost: sweep.current.cost(),
            cheapest_meeting_objectives: sweep.cheapest_passing.map(entry),
            front: sweep.front.iter().copied().map(entry).collect(),
        }
    }
}

fn verdict(sweep: &Sweep) -> String {
    let mut simulated = count(sweep.simulated, "configuration");
    if skipped(sweep) > 0 {
        let skipped = number(skipped(sweep) as f64);
        simulated += &format!(", and skipped {skipped} that the API server would refuse");
    }
    format!(
        "Simulated {simulated}. Today's settings take {}. {}",
        cost_and_risk(sweep, Point::today(sweep)),
        describe_best(sweep)
    )
}

fn describe_best(sweep: &Sweep) -> String {
    if sweep.objectives.is_empty() {
        return match cheaper_and_no_riskier(sweep) {
            Some(point) => format!(
                "The cheapest that is no riskier takes {}.",
                compared_with_today(sweep, point)
            ),
            None => "None is cheaper without being riskier.".into(),
        };
    }
    match sweep.cheapest_passing {
        Some(cheapest) => format!(
            "{} meet the objectives; the cheapest takes {}.",
            number(sweep.passing as f64),
            compared_with_today(sweep, Point::of(sweep, cheapest))
        ),
        None => "None meets the objectives.".into(),
    }
}

fn cheaper_and_no_riskier(sweep: &Sweep) -> Option<Point<'_>> {
    let today = Point::today(sweep);
    sweep
        .front
        .iter()
        .map(|&configuration| Point::of(sweep, configuration))
        .find(|point| point.scores.of(sweep.risk) <= today.scores.of(sweep.risk))
        .filter(|point| point.cost < today.cost)
}

fn compared_with_today(sweep: &Sweep, point: Point<'_>) -> String {
    let text = cost_and_risk(sweep, point);
    let change = change(Point::today(sweep).cost, point.cost);
    if change.is_empty() {
        text
    } else {
        format!("{text}, a change in cost of {change}")
    }
}

/// Such as `120 pod-hours (cost 5.40) with 3m of overload`.
fn cost_and_risk(sweep: &Sweep, point: Point<'_>) -> String {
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

fn page_table(sweep: &Sweep) -> Table {
    let mut shown: BTreeSet<usize> = sweep.front.iter().copied().take(SHOWN_ON_PAGE).collect();
    let stride = sweep.simulated.div_ceil(SHOWN_ON_PAGE);
    for (configuration, _) in sweep.results.iter().step_by(stride) {
        shown.insert(configuration);
    }
    let title = if shown.len() < sweep.simulated {
        "The front and a sample of the rest; all are in sweep.csv"
    } else {
        "Every configuration"
    };
    table(sweep, title, shown).for_page_only()
}

/// A row for each configuration, the cheapest first.
fn table(sweep: &Sweep, title: &str, configurations: BTreeSet<usize>) -> Table {
    let mut columns = COLUMNS.to_vec();
    columns.retain(|&(score, _)| sweep.current.scores.get(score).is_some());
    let mut header: Vec<String> = columns.iter().map(|&(_, name)| name.into()).collect();
    if sweep.costs.is_in_money {
        header.insert(0, "cost".into());
    }
    if !sweep.objectives.is_empty() {
        header.push("meets".into());
    }
    header.extend(axis_names(sweep));

    let cost = |configuration| Point::of(sweep, configuration).cost;
    let mut configurations = Vec::from_iter(configurations);
    configurations.sort_by(|&a, &b| cost(a).total_cmp(&cost(b)));
    let mut rows = Vec::new();
    for configuration in configurations {
        let scores = scores_of(sweep, configuration);
        let mut row: Vec<Cell> = columns
            .iter()
            .map(|&(score, _)| cell(score, scores))
            .collect();
        if sweep.costs.is_in_money {
            row.insert(0, Cell::number(cost(configuration), money));
        }
        if let Some(meets) = meets_objectives(sweep, scores) {
            row.push(if meets { "yes" } else { "no" }.into());
        }
        for value in values_of(sweep, configuration) {
            row.push(Cell {
                text: setting(&value),
                number: value.as_f64(),
            });
        }
        rows.push(row);
    }
    Table::new(title, header, rows)
}

fn pareto_panel(sweep: &Sweep) -> Panel {
    let place = |point: Point<'_>| (point.cost, point.scores.of(sweep.risk));
    let mut passing = Vec::new();
    let mut others = Vec::new();
    for (configuration, scores) in sweep.results.iter() {
        let cost = sweep.costs.ranked(configuration, scores);
        let dot = place(Point { cost, scores });
        if meets_objectives(sweep, scores) == Some(true) {
            passing.push(dot);
        } else {
            others.push(dot);
        }
    }
    let front = sweep
        .front
        .iter()
        .map(|&configuration| place(Point::of(sweep, configuration)));
    let today = vec![place(Point::today(sweep))];
    let dots = |radius| Shape::Dots { radius };
    let mut marks = vec![
        Mark::new("configurations", Ink::PALE, dots(2), others),
        Mark::new("meet the objectives", Ink::GREEN, dots(2), passing),
        Mark::new("Pareto front", Ink::BLUE, Shape::Line, front.collect()),
        Mark::new("today", Ink::RED, dots(8), today),
    ];
    marks.retain(|mark| !mark.points.is_empty());
    let unit = if sweep.costs.is_in_money {
        "cost"
    } else {
        "pod-hours"
    };
    let cost_axis = XAxis::Number(unit.into());
    if sweep.risk == Score::OverloadSeconds {
        Panel::new("Overload (log scale)", cost_axis, YAxis::Duration, marks)
    } else {
        Panel::new("Scale events", cost_axis, YAxis::Number, marks)
    }
}

fn curve_panels(sweep: &Sweep) -> Vec<Panel> {
    let current = &sweep.current;
    let today = Mark::new(
        "today",
        Ink::GREY,
        Shape::Area,
        points_of(&current.timeline.replicas),
    );
    let names = axis_names(sweep);
    let mut curve_panels = Vec::new();
    for ((configuration, curve), ink) in sweep.curves.iter().zip(Ink::CYCLE) {
        let settings = names
            .iter()
            .zip(values_of(sweep, *configuration))
            .map(|(name, value)| format!("{name} {}", setting(&value)));
        let varied = Mark::new(list(settings), ink, Shape::Steps, points_of(curve));
        let point = Point::of(sweep, *configuration);
        let panel = Panel::new(
            format!("Replicas: {}", cost_and_risk(sweep, point)),
            panels::time_axis(current.scenario.demand()),
            YAxis::Number,
            vec![today.clone(), varied],
        );
        let workload = &current.scenario.model.workload;
        curve_panels.push(panels::with_disruptions(workload, panel));
    }
    curve_panels
}

fn write_csv(sweep: &Sweep, out: &mut dyn Write) -> io::Result<()> {
    let grid = &sweep.results.grid;
    let front: BTreeSet<_> = sweep.front.iter().collect();
    let some_run_has = |score| {
        sweep
            .results
            .iter()
            .any(|(_, scores)| scores.get(score).is_some())
    };
    let mut columns = Score::ALL.to_vec();
    columns.retain(|&score| !score.is_opt_in() || some_run_has(score));
    let header = grid
        .axes
        .iter()
        .map(|axis| axis.key.as_str())
        .chain(columns.iter().map(|score| score.name()))
        .chain(["meets_objectives", "pareto", "cost"]);
    let mut csv = Csv::new(out, header)?;
    for (configuration, scores) in sweep.results.iter() {
        for (axis, position) in grid.axes.iter().zip(grid.choice(configuration)) {
            csv.value(&axis.values[position])?;
        }
        for &score in &columns {
            csv.optional(scores.get(score))?;
        }
        csv.optional(meets_objectives(sweep, scores))?;
        csv.plain(front.contains(&configuration))?;
        csv.optional(sweep.costs.money(configuration, scores))?;
        csv.end_row()?;
    }
    csv.finish()
}

fn axis_names(sweep: &Sweep) -> Vec<String> {
    let axes = &sweep.results.grid.axes;
    let paths: Vec<_> = axes.iter().map(|axis| &axis.path).collect();
    paths.iter().map(|path| short_name(path, &paths)).collect()
}

/// A configuration's value on each axis.
fn values_of(sweep: &Sweep, configuration: usize) -> impl Iterator<Item = Value> {
    let overrides = sweep.results.grid.overrides(configuration);
    overrides.into_iter().map(|(_, value)| value)
}

fn scores_of(sweep: &Sweep, configuration: usize) -> &Scores {
    sweep.results.get(configuration).unwrap_or(&Scores::EMPTY)
}

/// None without objectives.
fn meets_objectives(sweep: &Sweep, scores: &Scores) -> Option<bool> {
    (!sweep.objectives.is_empty()).then(|| sweep.objectives.are_met(scores))
}

/// How many configurations the API server would refuse.
fn skipped(sweep: &Sweep) -> usize {
    sweep.results.grid.size() - sweep.simulated
}
