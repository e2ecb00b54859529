//! The report of `backtest`: whether the simulation matches a cluster.

pub mod history;

use std::path::Path;

use serde::Serialize;
use serde_json::{Map, Value};

use super::render::figure::{Colour, Figure};
use super::run::about;
use super::run::{panels, timeline};
use super::scores::when;
use super::{Block, Cell, Report, Table, Tone};
use crate::base::document::to_yaml;
use crate::base::error::Result;
use crate::base::file_names::FITTED_FILE;
use crate::base::units::Seconds;
use crate::base::words::{count, duration, list, number, percent, quoted};
use crate::scenario::Scenario;
use crate::sim::Scores;
use crate::study::backtest::fit::{Fit, Parameter};
use crate::study::backtest::foreign_changes::{Change, ForeignChange, Reason};
use crate::study::backtest::{Agreement, Backtest, Disagreement, Trust};
use crate::study::evidence::Evidence;
use crate::study::time_range::TimeRange;

/// How many items of each list are shown, and how many are in the summary.
const SHOWN: usize = 3;
const IN_SUMMARY: usize = 100;

#[derive(Serialize)]
struct Summary<'a> {
    #[serde(flatten)]
    agreement: Agreement,
    ready: Option<Agreement>,
    verdict: Trust,
    fitted: Option<Map<String, Value>>,
    kept: Option<Vec<&'static str>>,
    seconds_at_limit: Seconds,
    at_limit: &'a [TimeRange],
    disagreements: &'a [Disagreement],
    foreign_changes: Vec<ExplainedChange>,
    #[serde(flatten)]
    scores: &'a Scores,
}

#[derive(Serialize)]
struct ExplainedChange {
    #[serde(flatten)]
    change: Change,
    why: String,
}

/// `folder` is where the files will be. The paths in the fitted scenario are relative to it.
pub fn report<'a>(backtest: &'a Backtest, folder: &Path) -> Result<Report<'a>> {
    let run = &backtest.run;
    let scenario = &run.scenario;
    let (tone, advice) = advice(backtest);
    let agreement = describe_agreement(&backtest.agreement);
    let mut report = Report {
        notes: backtest.notes.clone(),
        explained: vec![super::Explained::new(run, "today's settings")],
        ..about(scenario, "backtest", tone, format!("{advice} {agreement}"))
    };
    if let Some(ready) = &backtest.ready_agreement {
        report.essential(format!(
            "The Ready pods are off by {} on average, and are within one {} of the time.",
            number(ready.mean_absolute_error),
            percent(ready.within_one_share)
        ));
    }
    if let Some(fit) = &backtest.fit {
        report.essential(fit_table(fit, &backtest.agreement));
        if let Some(text) = describe_kept(fit) {
            report.detail(text);
        }
        let fitted = quoted(&folder.join(FITTED_FILE).to_string_lossy());
        report.next_step(
            "To use these timings",
            vec![format!("hpasim tune {fitted}")],
        );
        report.text_file(FITTED_FILE, to_yaml(&scenario.draft.relocated(folder))?);
    }
    let disagreements = disagreement_table(scenario, &backtest.disagreements);
    if backtest.fit.is_some() {
        report.detail(disagreements);
    } else {
        report.essential(disagreements);
    }
    if let Some(text) = describe_time_at_limit(scenario, &backtest.at_limit) {
        report.essential(text);
    }
    list_foreign_changes(&mut report, scenario, &backtest.foreign_changes);
    report.summarise(Summary::of(backtest));

    let curves = [
        ("recorded", Colour::BLUE, &backtest.recorded),
        ("simulated", Colour::ORANGE, &run.timeline.replicas),
    ];
    let mut panels = vec![panels::replicas(run, curves)];
    panels.extend(panels::demand(run));
    let figure = Figure {
        title: report.title.clone(),
        subtitle: agreement,
        panels,
    };
    report.figures.push(("backtest", figure));
    report.file("timeline.csv", |out| timeline::write(run, out));
    Ok(report)
}

impl<'a> Summary<'a> {
    fn of(backtest: &'a Backtest) -> Self {
        let fitted = backtest.fit.as_ref().map(|fit| {
            let overrides = fit.overrides().into_iter();
            overrides
                .map(|(path, value)| (path.to_string(), value))
                .collect()
        });
        let explained = |foreign: &ForeignChange| ExplainedChange {
            change: foreign.change,
            why: describe_reason(foreign.reason),
        };
        Self {
            agreement: backtest.agreement,
            ready: backtest.ready_agreement,
            verdict: backtest.trust,
            fitted,
            kept: backtest.fit.as_ref().map(kept_keys),
            seconds_at_limit: total_length(&backtest.at_limit),
            at_limit: first(&backtest.at_limit, IN_SUMMARY),
            disagreements: first(&backtest.disagreements, IN_SUMMARY),
            foreign_changes: first(&backtest.foreign_changes, IN_SUMMARY)
                .iter()
                .map(explained)
                .collect(),
            scores: &backtest.run.scores,
        }
    }
}

fn advice(backtest: &Backtest) -> (Tone, String) {
    let evidence = Evidence::of(&backtest.run.scenario);
    if evidence.refusal.is_some() || evidence.outage.is_some() {
        let advice = "Do not trust `tune` here, however well the simulation follows the replicas.";
        return (Tone::Bad, advice.into());
    }
    let next_step = if backtest.fit.is_some() {
        "check the manifests, the controller's flags and the signals"
    } else {
        "try --fit"
    };
    match backtest.trust {
        Trust::Close => (
            Tone::Good,
            "The simulation follows this cluster closely: trust `tune` here.".into(),
        ),
        Trust::Rough => (
            Tone::Doubtful,
            format!(
                "The simulation follows this cluster only roughly: \
                 take `tune` as a guide, and {next_step}."
            ),
        ),
        Trust::Poor => (
            Tone::Bad,
            format!(
                "The simulation does not match this cluster: \
                 do not trust `tune` here yet, and {next_step}."
            ),
        ),
        Trust::TooQuiet => (
            Tone::Doubtful,
            "The recording does not scale both up and down, \
             so it cannot show whether to trust `tune`: record a busier time."
                .into(),
        ),
    }
}

fn describe_agreement(agreement: &Agreement) -> String {
    format!(
        "It is off by {} replicas on average, is within one replica {} of the time, \
         and uses {:.3} times the recorded pod-hours.",
        number(agreement.mean_absolute_error),
        percent(agreement.within_one_share),
        agreement.pod_hours_ratio,
    )
}

fn fit_table(fit: &Fit, agreement: &Agreement) -> Table {
    let row = |name: &str, given: f64, fitted: f64| {
        vec![
            name.into(),
            Cell::number(given, number),
            Cell::number(fitted, number),
        ]
    };
    let mut rows = Vec::new();
    for parameter in Parameter::ALL {
        let given = fit.before.get(parameter);
        let fitted = fit.after.get(parameter);
        rows.push(row(parameter.key(), given.as_f64(), fitted.as_f64()));
    }
    rows.push(row(
        "mean absolute error",
        fit.agreement_before.mean_absolute_error,
        agreement.mean_absolute_error,
    ));
    let title = format!(
        "The best of the {} that were tried, saved in fitted.yaml",
        count(fit.tried, "timing")
    );
    Table::new(&title, ["", "given", "fitted"], rows)
}

fn kept_keys(fit: &Fit) -> Vec<&'static str> {
    fit.kept.iter().map(|parameter| parameter.key()).collect()
}

fn describe_kept(fit: &Fit) -> Option<String> {
    if fit.kept.is_empty() {
        return None;
    }
    let reason = if fit.forgone_gain > 0.0 {
        format!(
            "Other values lower the error by only {}",
            number(fit.forgone_gain)
        )
    } else {
        "No other values that were tried lower the error".into()
    };
    Some(format!(
        "The fit left these as they were: {}. {reason}.",
        list(kept_keys(fit))
    ))
}

fn disagreement_table(scenario: &Scenario, disagreements: &[Disagreement]) -> Table {
    let rows = first(disagreements, SHOWN).iter().map(|disagreement| {
        vec![
            when(scenario, disagreement.interval.from.as_f64()).into(),
            Cell::number(disagreement.interval.length().as_f64(), duration),
            Cell::number(disagreement.simulated as f64, number),
            Cell::number(disagreement.recorded as f64, number),
        ]
    });
    Table::new(
        "Greatest disagreements, with the counts where they are furthest apart",
        ["from", "for", "simulated", "recorded"],
        rows,
    )
}

fn describe_time_at_limit(scenario: &Scenario, at_limit: &[TimeRange]) -> Option<String> {
    let longest = at_limit.iter().max_by_key(|interval| interval.length())?;
    Some(format!(
        "The recorded pods were at their CPU limit for {} in all. The longest time was {}, from {}. \
         At those times the real demand was higher than the trace shows.",
        duration(total_length(at_limit).as_f64()),
        duration(longest.length().as_f64()),
        when(scenario, longest.from.as_f64()),
    ))
}

fn list_foreign_changes(report: &mut Report<'_>, scenario: &Scenario, changes: &[ForeignChange]) {
    let heading = format!(
        "{} that this autoscaler cannot have made, such as a rollout or a manual scale",
        count(changes.len(), "change")
    );
    let items = first(changes, SHOWN).iter().map(|foreign| {
        let Change { time, from, to } = foreign.change;
        let time = when(scenario, time.as_f64());
        format!(
            "{time}: from {from} to {to}, {}",
            describe_reason(foreign.reason)
        )
    });
    report.essential(Block::list(heading, items));
}

fn describe_reason(reason: Reason) -> String {
    match reason {
        Reason::OutsideBounds { min, max } => format!("outside the bounds of {min} to {max}"),
        Reason::BeyondPolicies { allowed } => format!("the policies allow only {allowed}"),
        Reason::WithinScaleDownWindow { since_rise, window } => format!(
            "{} after a rise, within the {} scale-down window",
            duration(since_rise.as_f64()),
            duration(window.as_f64())
        ),
    }
}

fn total_length(intervals: &[TimeRange]) -> Seconds {
    intervals.iter().map(TimeRange::length).sum()
}

fn first<T>(items: &[T], at_most: usize) -> &[T] {
    &items[..items.len().min(at_most)]
}
