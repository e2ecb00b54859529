//! How configurations rank, and how far from ideal they are.

mod gate;
mod picture;
mod rivals;

use std::collections::BTreeMap;

use serde::Serialize;

use super::render::csv::write_objects;
use super::render::markdown;
use super::scores::{REQUEST_COLUMNS, show};
use super::{Cell, Report, Table, Tone};
use crate::base::words::{change, count, number, percent};
use crate::sim::Score;
use crate::study::bench::{
    Bench, FORMAT_VERSION, Measurement, Record, Regression, Scale, Standing, Unjudged, mean,
};

/// The verdict against a baseline, for a pull request.
const COMMENT_FILE: &str = "comment.md";

/// How many rows of a table the short answer has.
const SHOWN_BRIEFLY: usize = 10;
/// The short answer has this many of the figures, and leaves out SPEC's.
const MAIN_FIGURES: usize = 3;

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
    report.abridged(
        regressions_table(regressions.unwrap_or_default()),
        SHOWN_BRIEFLY,
    );
    report.abridged(gate::unjudged_table(bench), SHOWN_BRIEFLY / 2);
    if !bench.fronts.is_empty() {
        report.essential(format!("At today's targets, {}", winner(bench)));
    }
    add_standings(&mut report, bench);
    let results = result_rows(bench);
    report.appendix(results_table(&results, &request_columns(bench)));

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
    let mut figures = format!(
        "costs {:.2} times the optimum, and is overloaded {} of the time",
        mean(&best.results, |result| result.cost_multiple),
        percent(mean(&best.results, Measurement::overload_share)),
    );
    if let Some(failed) = mean_score(&best.results, Score::FailedShare) {
        figures += &format!(", with {} of its requests failed", percent(failed));
    }
    let name = &best.name;
    let workloads = count(bench.workloads.len(), "workload");
    if bench.ranking().count() == 1 {
        format!("{name} {figures}, over {workloads}.")
    } else if bench.workloads.len() == 1 {
        format!("{name} has the best score. It {figures}.")
    } else {
        let wins = wins(bench, best);
        format!("{name} has the best mean over {workloads}, and wins {wins} of them. It {figures}.")
    }
}

/// On how many workloads it beats every other candidate. A tie is no win.
fn wins(bench: &Bench, candidate: &Standing) -> usize {
    let is_win = |&workload: &usize| {
        let score = |standing: &Standing| standing.results[workload].score(bench.overload_weight);
        let mut others = bench.ranking().filter(|other| other.name != candidate.name);
        others.all(|other| score(candidate) < score(other))
    };
    (0..bench.workloads.len()).filter(is_win).count()
}

fn add_standings(report: &mut Report<'_>, bench: &Bench) {
    let or_failed = if request_columns(bench).is_empty() {
        ""
    } else {
        " or, if it is higher, the failed share"
    };
    let legend = format!(
        "Figures are means over the workloads. Cost is a multiple of the optimum's. \
         The score is the cost plus {} times the overload share{or_failed} (--overload-weight), \
         and less is better.",
        number(bench.overload_weight)
    );
    // When the gate fails, its reasons are the answer.
    if !bench.fails_gate() {
        let table = standings_table(bench, MAIN_FIGURES);
        report.brief(table.head(SHOWN_BRIEFLY));
        if table.rows.len() > SHOWN_BRIEFLY {
            report.brief("--verbose lists the rest.");
        }
        report.brief(legend.as_str());
    }
    report.detail(standings_table(bench, FIGURE_HEADINGS.len()));
    report.detail(format!(
        "{legend} The last five columns are SPEC's measures of elasticity: how far and how long \
         the pods were under and over the demand, and the extra scale events in an hour."
    ));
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

fn standings_table(bench: &Bench, figure_count: usize) -> Table {
    let of_requests = request_columns(bench);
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
        row.extend(request_cells(&standing.results, &of_requests));
        row.extend(figures(&standing.results).into_iter().take(figure_count));
        rows.push(row);
    }
    Table::new(
        "",
        ["", "", "score"]
            .iter()
            .chain(of_requests.iter().map(|(_, heading)| heading))
            .chain(&FIGURE_HEADINGS[..figure_count])
            .copied(),
        rows,
    )
}

fn results_table(results: &[ResultRow], of_requests: &[(Score, &str)]) -> Table {
    let row = |result: &ResultRow| {
        let mut row = vec![
            result.candidate.as_str().into(),
            result.workload.as_str().into(),
        ];
        row.extend(request_cells(&[result.measurement], of_requests));
        row.extend(figures(&[result.measurement]));
        row
    };
    let headings = ["candidate", "workload"]
        .into_iter()
        .chain(of_requests.iter().map(|&(_, heading)| heading))
        .chain(FIGURE_HEADINGS);
    Table::new("Each workload", headings, results.iter().map(row))
}

/// The scores of the requests that some result has.
fn request_columns(bench: &Bench) -> Vec<(Score, &'static str)> {
    let mut columns = REQUEST_COLUMNS.to_vec();
    columns.retain(|&(score, _)| {
        let mut standings = bench.standings.iter();
        standings.any(|standing| mean_score(&standing.results, score).is_some())
    });
    columns
}

fn request_cells(results: &[Measurement], columns: &[(Score, &str)]) -> Vec<Cell> {
    let cell = |&(score, _): &(Score, &str)| match mean_score(results, score) {
        Some(value) => Cell::number(value, |value| show(score, value)),
        None => Cell::default(),
    };
    columns.iter().map(cell).collect()
}

/// Over the results that have this score.
fn mean_score(results: &[Measurement], score: Score) -> Option<f64> {
    let values = results.iter().filter_map(|result| result.scores.get(score));
    let values: Vec<f64> = values.collect();
    (!values.is_empty()).then(|| values.iter().sum::<f64>() / values.len() as f64)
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
