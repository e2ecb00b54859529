//! The report of `sweep`: what other settings cost and risk.

mod csv;
mod pictures;
mod point;
mod scatter;
mod table;
mod thinning;

use serde::Serialize;
use serde_json::{Map, Value};

use self::point::{Dot, Point, cost_and_risk, describe_settings, scores_of, set_flag, values_of};
use super::render::figure::Figure;
use super::run::about;
use super::{Explained, Report, Tone};
use crate::base::words::{change, count, number};
use crate::sim::Scores;
use crate::study::sweep::Sweep;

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

/// `input` is the user's, as words of a shell command.
pub fn report<'a>(sweep: &'a Sweep, input: &str) -> Report<'a> {
    let mut report = Report {
        notes: sweep.notes.clone(),
        explained: explained(sweep, input),
        ..about(
            &sweep.current.scenario,
            "sweep",
            Tone::Plain,
            verdict(sweep),
        )
    };
    let dots = Dot::all(sweep);
    let front_rows = table::front_rows(sweep);
    report.table(table::from_front(sweep, &front_rows));
    let page_rows = table::page_rows(sweep, &dots);
    report.table(table::for_page(sweep, &page_rows));
    let rows = [front_rows, page_rows].concat();
    report.scatter = Some(scatter::of(sweep, &dots, &rows, input));
    report.summarise(Summary::of(sweep));
    let pareto = Figure {
        title: report.title.clone(),
        subtitle: format!(
            "{}. Today: {}.",
            count(sweep.simulated, "configuration"),
            cost_and_risk(sweep, Point::today(sweep))
        ),
        panels: vec![pictures::pareto_panel(sweep, &dots)],
    };
    let curves = Figure {
        title: report.title.clone(),
        subtitle: "Today's replicas, and those of settings from the Pareto front.".into(),
        panels: pictures::curve_panels(sweep),
    };
    report.figures = vec![("pareto", pareto), ("curves", curves)];
    report.file("sweep.csv", |out| csv::write(sweep, out));
    report
}

/// Today's run, then one for each curve. Replaying those for their decisions would slow every sweep,
/// so the page offers the command.
fn explained<'a>(sweep: &'a Sweep, input: &str) -> Vec<Explained<'a>> {
    let mut all = vec![Explained {
        arguments: Some(input.to_owned()),
        ..Explained::new(&sweep.current, "today's settings")
    }];
    let grid = &sweep.results.grid;
    for &(configuration, _) in &sweep.curves {
        let mut words = vec![input.to_owned()];
        for (axis, position) in grid.axes.iter().zip(grid.choice(configuration)) {
            words.push(set_flag(axis, position));
        }
        all.push(Explained {
            run: None,
            settings: describe_settings(sweep, configuration),
            arguments: Some(words.join(" ")),
        });
    }
    all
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

/// How many configurations the API server would refuse.
fn skipped(sweep: &Sweep) -> usize {
    sweep.results.grid.size() - sweep.simulated
}
