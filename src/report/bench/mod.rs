//! How configurations rank, and how far from ideal they are.

mod gate;
mod picture;
mod rivals;

use std::collections::BTreeMap;

use serde::Serialize;

use super::render::csv::write_objects;
use super::render::markdown;
use super::scores::show;
use super::{Cell, Report, Table, Tone};
use crate::base::words::{change, count, number, percent};
use crate::study::bench::{
    Bench, FORMAT_VERSION, Measurement, Record, Regression, Scale, Unjudged, mean,
};

/// The verdict against a baseline, for a pull request.
const COMMENT_FILE: &str = "comment.md";

/// The headings of [`figures`].
const FIGURE_HEADINGS: [&str; 8] = [
    "cost",
    "overload",
    "events",
    "under",
    "over",
    "time under",
    "time over",
    "jitter",
];

/// `summary.json`, which a later benchmark can take as its baseline.
#[derive(Serialize)]
struct Summary<'a> {
    format_version: u64,
    scale: Option<&'a Scale>,
    ranking: Vec<Rank<'a>>,
    regressions: Option<&'a [Regression]>,
    unjudged: &'a [Unjudged],
    results: &'a [ResultRow],
    settings: BTreeMap<&'a str, &'a [Record]>,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    scales: &'a BTreeMap<String, Scale>,
}

#[derive(Serialize)]
struct Rank<'a> {
    candidate: &'a str,
    score: f64,
}

/// One candidate on one workload: a row of `bench.csv`.
#[derive(Serialize)]
struct ResultRow {
    candidate: String,
    workload: String,
    reference: bool,
    #[serde(flatten)]
    measurement: Measurement,
}

pub fn report<'a>(bench: &Bench) -> Report<'a> {
    let answer = match rivals::savings(&bench.fronts) {
        Some(savings) => savings,
        None => winner(bench),
    };
    let regressions = bench.regressions.as_deref();
    let (tone, verdict) = match gate::verdict(bench) {
        None => (Tone::Plain, answer.clone()),
        Some((tone, verdict)) => (tone, format!("{verdict}. {answer}")),
    };
    let mut report = Report::new("hpasim bench".into(), tone, verdict, bench.notes.clone());
    report.table(regressions_table(regressions.unwrap_or_default()));
    report.table(gate::unjudged_table(bench));
    if !bench.fronts.is_empty() {
        report.text(format!("At today's targets, {}", winner(bench)));
    }
    report.table(standings_table(bench));
    report.text(format!(
        "Figures are means over the workloads. Cost is a multiple of the optimum's, \
         and the score is cost plus {} times the overload share (--overload-weight). \
         The last five are SPEC's provisioning accuracies, timeshares and jitter.",
        number(bench.overload_weight)
    ));
    let results = result_rows(bench);
    report.table(results_table(&results).for_page_only());

    let ranking = bench.ranking().map(|standing| Rank {
        candidate: &standing.name,
        score: standing.score,
    });
    report.summarise(Summary {
        format_version: FORMAT_VERSION,
        scale: bench.scale.as_ref(),
        ranking: ranking.collect(),
        regressions,
        unjudged: &bench.unjudged,
        results: &results,
        settings: bench
            .ranking()
            .map(|standing| (standing.name.as_str(), &standing.records[..]))
            .collect(),
        scales: &bench.scales,
    });
    report.outdated = &[COMMENT_FILE, rivals::FRONTS_FILE];
    rivals::add_fronts(&mut report, &bench.fronts);
    if regressions.is_some() {
        let comment = markdown::report(&report);
        report.file(COMMENT_FILE, move |out| out.write_all(comment.as_bytes()));
    }
    report.file("bench.csv", move |out| write_objects(out, &results));
    let figure = picture::figure(bench, report.title.clone(), answer);
    report.figures.push(("bench", figure));
    report
}

fn winner(bench: &Bench) -> String {
    let best = &bench.standings[0];
    format!(
        "{} ranks first on {}, at {:.2} times the optimum's cost with {} overload.",
        best.name,
        count(bench.workloads.len(), "workload"),
        mean(&best.results, |result| result.cost_multiple),
        percent(mean(&best.results, Measurement::overload_share)),
    )
}

fn result_rows(bench: &Bench) -> Vec<ResultRow> {
    let mut rows = Vec::new();
    for standing in &bench.standings {
        for (workload, &measurement) in bench.workloads.iter().zip(&standing.results) {
            rows.push(ResultRow {
                candidate: standing.name.clone(),
                workload: workload.clone(),
                reference: standing.is_reference,
                measurement,
            });
        }
    }
    rows
}

fn regressions_table(regressions: &[Regression]) -> Table {
    let row = |regression: &Regression| {
        let cell = |value| {
            Cell::number(value, |value| match regression.score.parse() {
                Ok(score) => show(score, value),
                Err(_) => number(value),
            })
        };
        vec![
            regression.candidate.as_str().into(),
            regression.workload.as_str().into(),
            regression.score.into(),
            cell(regression.baseline),
            cell(regression.value),
            change(regression.baseline, regression.value).into(),
        ]
    };
    let headings = ["candidate", "workload", "score", "baseline", "now", ""];
    Table::new("Regressions", headings, regressions.iter().map(row))
}

fn standings_table(bench: &Bench) -> Table {
    let mut rows = Vec::new();
    for (index, standing) in bench.standings.iter().enumerate() {
        let rank = if standing.is_reference {
            "ref".into()
        } else {
            (index + 1).to_string()
        };
        let mut row = vec![
            rank.into(),
            standing.name.as_str().into(),
            two_decimals(standing.score),
        ];
        row.extend(figures(&standing.results));
        rows.push(row);
    }
    Table::new(
        "",
        ["", "", "score"].into_iter().chain(FIGURE_HEADINGS),
        rows,
    )
}

fn results_table(results: &[ResultRow]) -> Table {
    let row = |result: &ResultRow| {
        let mut row = vec![
            result.candidate.as_str().into(),
            result.workload.as_str().into(),
        ];
        row.extend(figures(&[result.measurement]));
        row
    };
    let headings = ["candidate", "workload"].into_iter().chain(FIGURE_HEADINGS);
    Table::new("Each workload", headings, results.iter().map(row))
}

/// Means over some results.
fn figures(results: &[Measurement]) -> [Cell; FIGURE_HEADINGS.len()] {
    let share = |value: fn(&Measurement) -> f64| Cell::number(mean(results, value), percent);
    let jitter = mean(results, |result| result.elasticity.jitter_per_hour);
    [
        two_decimals(mean(results, |result| result.cost_multiple)),
        share(Measurement::overload_share),
        Cell::number(mean(results, Measurement::scale_events).round(), number),
        share(|result| result.elasticity.under_provisioning_accuracy),
        share(|result| result.elasticity.over_provisioning_accuracy),
        share(|result| result.elasticity.under_provisioning_timeshare),
        share(|result| result.elasticity.over_provisioning_timeshare),
        Cell::number(jitter, number),
    ]
}

fn two_decimals(value: f64) -> Cell {
    Cell::number(value, |value| format!("{value:.2}"))
}
