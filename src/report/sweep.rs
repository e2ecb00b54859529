//! What other settings cost and risk.

use std::collections::BTreeSet;
use std::io::{self, Write};

use serde_json::{Map, Value, json};

use super::figure::{Figure, Ink, Mark, Panel, Shape, XAxis, YAxis, points_of};
use super::render::csv::Csv;
use super::run::about;
use super::scores::{self, cell, setting, short_name, show};
use super::{Cell, Report, Table, Tone, panels};
use crate::base::words::{change, count, number};
use crate::sim::{Score, Scores};
use crate::study::sweep::Sweep;

/// Of the front, in the terminal; and of all configurations, on the page.
const SHOWN: usize = 8;
const SHOWN_ON_PAGE: usize = 400;

pub fn report(sweep: &Sweep) -> Report<'_> {
    let (scenario, today, risk) = (&sweep.current.scenario, &sweep.current.scores, sweep.risk);
    let skipped = sweep.results.grid.size() - sweep.simulated;
    let scores_of = |number: usize| sweep.results.get(number).copied().unwrap_or(Scores::EMPTY);
    let trade = |scores: &Scores| {
        let what = if risk == Score::OverloadSeconds {
            "of overload"
        } else {
            "scale events"
        };
        format!(
            "{} pod-hours with {} {what}",
            number(scores.of(Score::PodHours)),
            show(risk, scores.of(risk))
        )
    };
    let no_riskier = sweep
        .front
        .iter()
        .map(|&number| scores_of(number))
        .find(|scores| scores.of(risk) <= today.of(risk))
        .filter(|scores| scores.of(Score::PodHours) < today.of(Score::PodHours));
    let versus =
        |scores: Scores| match change(today.of(Score::PodHours), scores.of(Score::PodHours)) {
            same if same.is_empty() => trade(&scores),
            change => format!("{}, a change in cost of {change}", trade(&scores)),
        };
    let best = match (sweep.objectives.0.is_empty(), sweep.cheapest_passing) {
        (true, _) => no_riskier.map_or("None is cheaper without being riskier.".into(), |scores| {
            format!("The cheapest that is no riskier takes {}.", versus(scores))
        }),
        (false, None) => "None meets the objectives.".into(),
        (false, Some(cheapest)) => format!(
            "{} meet the objectives; the cheapest takes {}.",
            number(sweep.passing as f64),
            versus(scores_of(cheapest))
        ),
    };
    let refused = if skipped > 0 {
        format!(
            ", and skipped {} that the API server would refuse",
            number(skipped as f64)
        )
    } else {
        String::new()
    };
    let verdict = format!(
        "Simulated {}{refused}. Today's settings take {}. {best}",
        count(sweep.simulated, "configuration"),
        trade(today)
    );
    let mut report = Report {
        notes: sweep.notes.clone(),
        explained: Some((&sweep.current, "today's")),
        ..about(scenario, "sweep", Tone::Plain, verdict)
    };

    let spread = (0..SHOWN).map(|index| sweep.front[index * (sweep.front.len() - 1) / (SHOWN - 1)]);
    let shown: BTreeSet<usize> = spread.chain(sweep.cheapest_passing).collect();
    report.table(table(sweep, "From the Pareto front", shown));
    let others = sweep
        .results
        .iter()
        .map(|own| own.0)
        .step_by(sweep.simulated.div_ceil(SHOWN_ON_PAGE));
    let on_page: BTreeSet<usize> = sweep
        .front
        .iter()
        .copied()
        .take(SHOWN_ON_PAGE)
        .chain(others)
        .collect();
    let title = if on_page.len() < sweep.simulated {
        "The front and a sample of the rest; all are in sweep.csv"
    } else {
        "Every configuration"
    };
    report.table(table(sweep, title, on_page).for_page_only());

    let entry = |number: usize| {
        let settings = sweep
            .results
            .grid
            .axes
            .iter()
            .zip(sweep.results.grid.overrides(number))
            .map(|(axis, (_, value))| (axis.key.clone(), value));
        json!({"settings": settings.collect::<Map<_, _>>(), "scores": scores::to_json(&scores_of(number))})
    };
    report.summarise(json!({
        "configurations": sweep.simulated,
        "skipped": skipped,
        "meeting_objectives": (!sweep.objectives.0.is_empty()).then_some(sweep.passing),
        "current": scores::to_json(today),
        "cheapest_meeting_objectives": sweep.cheapest_passing.map(entry),
        "front": sweep.front.iter().map(|&number| entry(number)).collect::<Value>(),
    }));
    let figure = |subtitle: String, panels| Figure {
        title: report.title.clone(),
        subtitle,
        panels,
    };
    let pareto = figure(
        format!(
            "{}. Today: {}.",
            count(sweep.simulated, "configuration"),
            trade(today)
        ),
        vec![pareto(sweep)],
    );
    let curves = figure(
        "Today's replicas, and those of settings from the Pareto front.".into(),
        curves(sweep, &trade),
    );
    report.figures = vec![("pareto", pareto), ("curves", curves)];
    report.file("sweep.csv", |out| write_csv(sweep, out));
    report
}

fn names(sweep: &Sweep) -> Vec<String> {
    let paths: Vec<_> = sweep
        .results
        .grid
        .axes
        .iter()
        .map(|axis| &axis.path)
        .collect();
    paths.iter().map(|path| short_name(path, &paths)).collect()
}

/// The cheapest first.
fn table(sweep: &Sweep, title: &str, numbers: BTreeSet<usize>) -> Table {
    let mut columns = vec![
        (Score::PodHours, "pod-hours"),
        (Score::OverloadSeconds, "overload"),
        (Score::ScaleEvents, "events"),
    ];
    columns.retain(|column| sweep.current.scores.get(column.0).is_some());
    let is_judged = !sweep.objectives.0.is_empty();
    let header = columns
        .iter()
        .map(|column| column.1.to_owned())
        .chain(is_judged.then(|| "meets".into()))
        .chain(names(sweep));
    let mut rows: Vec<_> = numbers
        .into_iter()
        .filter_map(|number| Some((number, sweep.results.get(number)?)))
        .collect();
    rows.sort_by(|a, b| a.1.of(Score::PodHours).total_cmp(&b.1.of(Score::PodHours)));
    let row = |(number, scores): (usize, &Scores)| {
        let settings = sweep
            .results
            .grid
            .overrides(number)
            .into_iter()
            .map(|(_, value)| Cell {
                text: setting(&value),
                number: value.as_f64(),
            });
        let meets = is_judged.then(|| {
            if sweep.objectives.are_met(scores) {
                "yes"
            } else {
                "no"
            }
            .into()
        });
        columns
            .iter()
            .map(|column| cell(column.0, scores))
            .chain(meets)
            .chain(settings)
            .collect()
    };
    Table::new(title, header, rows.into_iter().map(row))
}

fn pareto(sweep: &Sweep) -> Panel {
    let point = |scores: &Scores| (scores.of(Score::PodHours), scores.of(sweep.risk));
    let points = |numbers: &[usize]| {
        numbers
            .iter()
            .filter_map(|&number| sweep.results.get(number))
            .map(point)
            .collect()
    };
    let (passing, others): (Vec<_>, Vec<_>) = sweep
        .results
        .iter()
        .map(|own| own.1)
        .partition(|scores| sweep.passing > 0 && sweep.objectives.are_met(scores));
    let mut marks = vec![
        Mark::new(
            "configurations",
            Ink::PALE,
            Shape::Dots { radius: 2 },
            others.into_iter().map(point).collect(),
        ),
        Mark::new(
            "meet the objectives",
            Ink::GREEN,
            Shape::Dots { radius: 2 },
            passing.into_iter().map(point).collect(),
        ),
        Mark::new("Pareto front", Ink::BLUE, Shape::Line, points(&sweep.front)),
        Mark::new(
            "today",
            Ink::RED,
            Shape::Dots { radius: 8 },
            vec![point(&sweep.current.scores)],
        ),
    ];
    marks.retain(|mark| !mark.points.is_empty());
    let (title, axis) = if sweep.risk == Score::OverloadSeconds {
        ("Overload (log scale)", YAxis::Duration)
    } else {
        ("Scale events", YAxis::Number)
    };
    Panel::new(title, XAxis::Number("pod-hours".into()), axis, marks)
}

fn curves(sweep: &Sweep, trade: &dyn Fn(&Scores) -> String) -> Vec<Panel> {
    let today = Mark::new(
        "today",
        Ink::GREY,
        Shape::Area,
        points_of(&sweep.current.timeline.replicas),
    );
    let panels = sweep
        .curves
        .iter()
        .zip(Ink::CYCLE)
        .filter_map(|((number, curve), ink)| {
            let settings = names(sweep)
                .into_iter()
                .zip(sweep.results.grid.overrides(*number))
                .map(|(name, (_, value))| format!("{name} {}", setting(&value)));
            let marks = vec![
                today.clone(),
                Mark::new(
                    crate::base::words::list(settings),
                    ink,
                    Shape::Steps,
                    points_of(curve),
                ),
            ];
            let title = format!("Replicas: {}", trade(sweep.results.get(*number)?));
            Some(Panel::new(
                title,
                panels::time_axis(sweep.current.scenario.demand()),
                YAxis::Number,
                marks,
            ))
        });
    panels.collect()
}

fn write_csv(sweep: &Sweep, out: &mut dyn Write) -> io::Result<()> {
    let (grid, front) = (
        &sweep.results.grid,
        sweep.front.iter().collect::<BTreeSet<_>>(),
    );
    let has = |score: &&Score| {
        !score.is_opt_in()
            || sweep
                .results
                .iter()
                .any(|(_, scores)| scores.get(**score).is_some())
    };
    let columns: Vec<Score> = Score::ALL.iter().filter(has).copied().collect();
    let header = grid
        .axes
        .iter()
        .map(|axis| axis.key.as_str())
        .chain(columns.iter().map(|score| score.name()));
    let mut csv = Csv::new(out, header.chain(["meets_objectives", "pareto"]))?;
    for (number, scores) in sweep.results.iter() {
        grid.axes
            .iter()
            .zip(grid.choice(number))
            .try_for_each(|(axis, at)| csv.value(&axis.values[at]))?;
        columns
            .iter()
            .try_for_each(|&score| csv.optional(scores.get(score)))?;
        csv.optional((!sweep.objectives.0.is_empty()).then(|| sweep.objectives.are_met(scores)))?;
        csv.plain(front.contains(&number))?;
        csv.end_row()?;
    }
    csv.finish()
}
