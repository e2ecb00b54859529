//! One decision, or the worst stretches of a run with their causes.

use std::collections::BTreeSet;

use serde::Serialize;

use super::cause::remedy;
use super::decision::{self, Link};
use super::run::about;
use super::scores::when;
use super::{Cell, Report, Table, Tone};
use crate::autoscaler::Cause;
use crate::base::units::{Replicas, Seconds};
use crate::base::words::{count, duration, number, percent};
use crate::scenario::Scenario;
use crate::study::episodes::{Causes, Episode, main_cause};
use crate::study::explain::Explanation;

/// Of each kind of episode, in the tables and in the summary.
const SHOWN: usize = 5;
const SUMMARISED: usize = 100;

#[derive(Serialize)]
struct DecisionSummary {
    elapsed_seconds: Seconds,
    replicas: Replicas,
    ready: Replicas,
    recommended: Option<Replicas>,
    desired: Replicas,
    able_to_scale: &'static str,
    scaling_active: &'static str,
    scaling_limited: &'static str,
    outcome: String,
    chain: Vec<Link>,
}

#[derive(Serialize)]
struct CausesSummary {
    waste_pod_hours: f64,
    overloads: Vec<EpisodeSummary>,
    waste: Vec<EpisodeSummary>,
}

#[derive(Serialize)]
struct EpisodeSummary {
    from_seconds: f64,
    to_seconds: f64,
    most_pods: i64,
    cause: Option<Cause>,
}

pub fn decision<'a>(scenario: &Scenario, explanation: &Explanation) -> Report<'a> {
    let outcome = decision::outcome(explanation);
    let chain = decision::chain(explanation);
    let time = when(scenario, explanation.now.as_f64());
    let verdict = format!("At {time} {outcome}.");
    let mut report = about(scenario, "explain", Tone::Plain, verdict);
    let rows = chain.iter().cloned().map(|link| (link.stage, link.text));
    report.table(Table::of_pairs("", rows));
    let [able_to_scale, scaling_active, scaling_limited] = explanation.conditions;
    report.summarise(DecisionSummary {
        elapsed_seconds: explanation.now,
        replicas: explanation.replicas,
        ready: explanation.ready,
        recommended: explanation.recommended,
        desired: explanation.desired,
        able_to_scale,
        scaling_active,
        scaling_limited,
        outcome,
        chain,
    });
    report
}

pub fn causes<'a>(scenario: &Scenario, causes: &Causes) -> Report<'a> {
    let Causes { overloads, waste } = causes;
    let mut report = about(scenario, "explain", Tone::Plain, verdict(scenario, causes));
    let worst_overloads = &overloads[..overloads.len().min(SHOWN)];
    let longest_waste = &waste[..waste.len().min(SHOWN)];
    let row = |episode: &Episode, size: f64| {
        let cause = episode.cause().map(|cause| cause.to_string());
        vec![
            when(scenario, episode.from).into(),
            Cell::number(episode.length(), duration),
            Cell::number(size, number),
            cause.unwrap_or_default().into(),
        ]
    };
    report.table(Table::new(
        "Worst overloads",
        ["from", "for", "pods short", "cause"],
        worst_overloads
            .iter()
            .map(|episode| row(episode, episode.most_pods as f64)),
    ));
    report.table(Table::new(
        "Longest stretches of waste",
        ["from", "for", "pod-hours", "cause"],
        longest_waste
            .iter()
            .map(|episode| row(episode, hours(episode.total()))),
    ));
    let shown = worst_overloads.iter().chain(longest_waste);
    let named: BTreeSet<Cause> = shown.filter_map(Episode::cause).collect();
    let with_remedy = |cause| format!("{cause}: {}.", remedy(cause, scenario));
    report.list("What bears on them", named.into_iter().map(with_remedy));
    if let Some(first) = overloads.first().or(waste.first()) {
        let time = first.from.ceil();
        report.text(format!("To see one decision, add --at {time}"));
    }
    report.summarise(CausesSummary {
        waste_pod_hours: hours(total(waste)),
        overloads: summaries(overloads),
        waste: summaries(waste),
    });
    report
}

fn verdict(scenario: &Scenario, causes: &Causes) -> String {
    let Causes { overloads, waste } = causes;
    let of_overload = if !scenario.model.workload.scores_overload() {
        "Overload is not scored".into()
    } else if overloads.is_empty() {
        "There is no overload".into()
    } else {
        format!(
            "Overload lasts {} in {}{}",
            duration(total(overloads)),
            count(overloads.len(), "episode"),
            mostly_from(overloads)
        )
    };
    format!(
        "{of_overload}. {} pod-hours are beyond what the targets ask for{}.",
        number(hours(total(waste))),
        mostly_from(waste)
    )
}

fn mostly_from(episodes: &[Episode]) -> String {
    match main_cause(episodes) {
        Some((cause, share)) => format!(", {} of it from {cause}", percent(share)),
        None => String::new(),
    }
}

fn total(episodes: &[Episode]) -> f64 {
    // An empty `sum` would be -0.
    let totals = episodes.iter().map(Episode::total);
    totals.fold(0.0, |sum, total| sum + total)
}

fn hours(seconds: f64) -> f64 {
    seconds / Seconds::HOUR.as_f64()
}

fn summaries(episodes: &[Episode]) -> Vec<EpisodeSummary> {
    let summary = |episode: &Episode| EpisodeSummary {
        from_seconds: episode.from,
        to_seconds: episode.to,
        most_pods: episode.most_pods,
        cause: episode.cause(),
    };
    episodes.iter().take(SUMMARISED).map(summary).collect()
}
