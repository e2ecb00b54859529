//! The report of `tune`: which settings to ship.

mod description;
pub mod files;
pub mod helm;
mod picture;
mod rails;
mod resilience;
mod resize;
mod schedule;

use std::path::Path;

use serde::Serialize;

use super::render::figure::Figure;
use crate::autoscaler::Cause;
use crate::base::error::Result;
use crate::base::units::Seconds;
use crate::base::words::{change, count, duration, number, percent};
use crate::kube::edit::file_names::ADVICE_FILES;
use crate::report::run::{about, cause_of_overload};
use crate::report::scores::{self, cell, money, when};
use crate::report::{Cell, Report, Table, Tone, Topic};
use crate::scenario::Override;
use crate::sim::{Score, Scores};
use crate::study::backtest::{Agreement, Trust};
use crate::study::confidence::Doubt;
use crate::study::explain::episodes::main_cause;
use crate::study::objectives::Check;
use crate::study::run::Run;
use crate::study::tune::resize::Resizing;
use crate::study::tune::schedule::ScheduleFinding;
use crate::study::tune::{HeldOut, HeldOutRole, PricedRail, Rail, Resilience, Tuning, Verdict};

/// The scores that are compared, where the run has them. Any other score that has an objective follows.
const ROWS: [(Score, &str); 12] = [
    (Score::PodHours, "pod-hours"),
    (Score::OverloadShare, "overload share"),
    (Score::LongestOverloadSeconds, "longest overload"),
    (Score::SidecarOverloadShare, "sidecar over its request"),
    (Score::ThrottledSeconds, "throttled"),
    (Score::ScaleEvents, "scale events"),
    (Score::PeakReplicas, "peak replicas"),
    (Score::P95WaitSeconds, "95% of waits within"),
    (Score::LongestWaitSeconds, "longest wait"),
    (Score::PeakBacklog, "peak backlog"),
    (Score::InterruptedJobs, "interrupted jobs"),
    (Score::NodeHours, "node-hours"),
];

#[derive(Serialize)]
struct Summary<'a> {
    autoscaler: String,
    verdict: Verdict,
    confidence: &'static str,
    doubts: Vec<String>,
    #[serde(serialize_with = "crate::study::serialize_overrides")]
    changes: &'a [Override],
    before: RunSummary<'a>,
    after: RunSummary<'a>,
    held_out: HeldOutSummary<'a>,
    objectives: Vec<Check>,
    main_cause: Option<Cause>,
    configurations: usize,
    guard_rails: &'a [PricedRail],
    rails_broken_today: &'a [Rail],
    typical_peak_seconds: Seconds,
    schedule: Option<&'a ScheduleFinding>,
    #[serde(skip_serializing_if = "Option::is_none")]
    resizing: Option<&'a Resizing>,
}

#[derive(Serialize)]
struct RunSummary<'a> {
    #[serde(flatten)]
    scores: &'a Scores,
    cost: Option<f64>,
    cost_multiple: Option<f64>,
    resilience: Resilience,
}

#[derive(Serialize)]
struct HeldOutSummary<'a> {
    from_seconds: Seconds,
    is_independent: bool,
    before: &'a Scores,
    after: &'a Scores,
}

/// `folder` is where the files will be, for the command that applies the patch.
pub fn report<'a>(
    tuning: &'a Tuning,
    backtest: Option<(Agreement, Trust)>,
    folder: &Path,
) -> Result<Report<'a>> {
    let scenario = &tuning.before.scenario;
    let (tone, verdict) = verdict(tuning);
    let mut report = Report {
        notes: tuning.notes.clone(),
        explained: picture::explained(tuning),
        pull_request: Some(description::pull_request(tuning, backtest)),
        ..about(scenario, "tune", tone, verdict)
    };
    report.table(comparison(tuning));
    schedule::add_finding(&mut report, tuning);
    if tuning.verdict == Verdict::Unreachable {
        match cause_of_overload(&tuning.after) {
            Some(cause) => report.text(cause),
            None => report.text("The objectives rule each other out: loosen one."),
        }
    }
    if tuning.needs_larger_request {
        report.text(
            "More pods would only hide that, so no setting of the autoscaler was tried. \
             `hpasim tune --resize` searches the request too.",
        );
    } else {
        report.set_topic(Topic::Risks);
        report.table(resilience::table(tuning, after_heading(tuning)));
        let describe = |rail| rails::describe(rail, scenario, tuning.after.cost());
        report.list("Guard rails", tuning.rails.iter().map(describe));
        report.set_topic(Topic::Evidence);
        report.text(describe_search(tuning));
    }
    report.set_topic(Topic::Risks);
    resize::add(&mut report, tuning);
    if tuning.raises_max {
        report.text(describe_raised_max(tuning));
    }
    if tuning.doubts.is_empty() {
        report.text(
            "Confidence is normal: the trace is long and fine enough, and no other check raised a doubt.",
        );
    }
    report.list(
        "Confidence is low",
        tuning.doubts.iter().map(Doubt::to_string),
    );
    report.set_topic(Topic::Change);
    report.outdated = &ADVICE_FILES;
    if let Some(recommended) = &tuning.manifest {
        files::add_manifest(&mut report, scenario, recommended, folder)?;
    }
    schedule::add_handover(&mut report, tuning, folder);
    report.summarise(Summary::of(tuning));
    let figure = Figure {
        title: report.title.clone(),
        subtitle: report.verdict.clone(),
        panels: picture::before_and_after(tuning),
    };
    report.figures.push(("before-after", figure));
    Ok(report)
}

impl<'a> Summary<'a> {
    fn of(tuning: &'a Tuning) -> Self {
        let Tuning {
            before,
            after,
            held_out,
            ..
        } = tuning;
        let summarise = |run: &'a Run, resilience| RunSummary {
            resilience,
            scores: &run.scores,
            cost: run.cost(),
            cost_multiple: run.cost_multiple(),
        };
        Self {
            autoscaler: before.scenario.autoscaler.object.full_name(),
            verdict: tuning.verdict,
            confidence: if tuning.doubts.is_empty() {
                "normal"
            } else {
                "low"
            },
            doubts: tuning.doubts.iter().map(Doubt::to_string).collect(),
            changes: &tuning.changes,
            before: summarise(before, tuning.resilience_before),
            after: summarise(after, tuning.resilience_after),
            held_out: HeldOutSummary {
                from_seconds: held_out.interval.from,
                is_independent: held_out.role == HeldOutRole::Independent,
                before: &held_out.before,
                after: &held_out.after,
            },
            objectives: tuning.objectives.checks(&after.scores).collect(),
            main_cause: main_cause(&after.overloads).map(|(cause, _)| cause),
            configurations: tuning.configurations,
            guard_rails: &tuning.rails,
            rails_broken_today: &tuning.breaches,
            typical_peak_seconds: tuning.typical_peak,
            schedule: tuning.schedule.as_ref(),
            resizing: tuning.resizing.as_ref(),
        }
    }
}

fn verdict(tuning: &Tuning) -> (Tone, String) {
    let advice = match tuning.verdict {
        Verdict::Unreachable => return (Tone::Bad, describe_nearest_miss(tuning)),
        Verdict::Change => describe_change(tuning),
        Verdict::Keep if !tuning.breaches.is_empty() => format!("Today's settings meet the objectives, but {}. Nothing that was tried does both.", describe_breaches(tuning)),
Verdict::Keep => "Keep what you have: it meets the objectives, \
                          and nothing that does so with a margin and within the guard rails is cheaper."
            .into(),
    };
    if tuning.doubts.is_empty() {
        (Tone::Good, advice)
    } else {
        (Tone::Doubtful, advice + " Low confidence.")
    }
}

fn describe_change(tuning: &Tuning) -> String {
    let today = &tuning.before.scores;
    let [old, new] =
        [&tuning.before, &tuning.after].map(|run| run.scenario.ranked_cost(&run.scores));
    let amount = if old > 0.0 {
        percent((new / old - 1.0).abs())
    } else {
        number(new)
    };
    let direction = if new > old { "more" } else { "less" };
    let purpose = if !tuning.objectives.are_met(today) {
        let misses = scores::misses(tuning.objectives.checks(today));
        format!("to meet the objectives, where today {misses}")
    } else if !tuning.breaches.is_empty() {
        format!("where today {}", describe_breaches(tuning))
    } else {
        "still meeting the objectives".into()
    };
    let settings = count(tuning.changes.len(), "setting");
    format!("Change {settings}, for {amount} {direction} cost, {purpose}.")
}

fn describe_breaches(tuning: &Tuning) -> String {
    let breaches: Vec<String> = tuning.breaches.iter().map(rails::breach).collect();
    breaches.join(", and ")
}

fn describe_nearest_miss(tuning: &Tuning) -> String {
    let misses = scores::misses(tuning.objectives.checks(&tuning.after.scores));
    let mut text = if misses.is_empty() {
        "Nothing meets the objectives within the guard rails.".into()
    } else {
        format!("Nothing meets the objectives: at best, {misses}.")
    };
    if let Some((cause, _)) = main_cause(&tuning.after.overloads) {
        text += &format!(" What stands in the way is {cause}.");
    }
    text
}

fn describe_search(tuning: &Tuning) -> String {
    let interval = tuning.held_out.interval;
    format!(
        "Searched {} for {}. The last {}, from {}, is also run by itself, and {}.",
        count(tuning.configurations, "configuration"),
        scores::objectives(&tuning.objectives),
        duration(interval.length().as_f64()),
        when(&tuning.before.scenario, interval.from.as_f64()),
        describe_role(&tuning.held_out)
    )
}

fn describe_role(held_out: &HeldOut) -> String {
    match &held_out.role {
        HeldOutRole::Independent => {
            "took no part in the choice, except that the guard rails hold there too".into()
        }
        HeldOutRole::Searched => "could not be kept out of the choice".into(),
        HeldOutRole::RejectedFirstChoice(first_scores) => {
            let misses = if held_out.objectives.are_met(first_scores) {
                "on the whole trace".into()
            } else {
                scores::misses(held_out.objectives.checks(first_scores))
            };
            format!(
                "took no part in the first choice, which missed there ({misses}). \
                 This is a safer one, so those figures are no longer an independent test"
            )
        }
    }
}

fn describe_raised_max(tuning: &Tuning) -> String {
    let key = tuning.before.scenario.spec.keys().max;
    let old = tuning.before.scenario.model.bounds().max;
    let new = tuning.after.scenario.model.bounds().max;
    format!(
        "{key} is raised from {old} to {new}, \
         because even {old} pods all the time miss the objectives or a guard rail."
    )
}

fn comparison(tuning: &Tuning) -> Table {
    let before = &tuning.before;
    let mut compared = ROWS.to_vec();
    for objective in tuning.objectives.iter() {
        if ROWS.iter().all(|&(score, _)| score != objective.score) {
            compared.push((objective.score, objective.score.name()));
        }
    }
    compared.retain(|&(score, _)| before.scores.get(score).is_some());
    let throttled = |run: &Run| run.scores.of(Score::ThrottledSeconds) > 0.0;
    if !throttled(before) && !throttled(&tuning.after) {
        compared.retain(|&(score, _)| score != Score::ThrottledSeconds);
    }
    let mut rows = Vec::new();
    for (score, name) in compared {
        rows.push(comparison_row(tuning, name, score, |scores| {
            cell(score, scores)
        }));
        if score == Score::PodHours {
            rows.extend(cost_rows(tuning));
        }
    }
    let after = after_heading(tuning);
    Table::new(
        "",
        ["", "before", after, "change", "held out: before", after],
        rows,
    )
}

fn after_heading(tuning: &Tuning) -> &'static str {
    if tuning.verdict == Verdict::Unreachable {
        "nearest"
    } else {
        "after"
    }
}

/// The cost in money and as a multiple of the optimum's, where those are known.
fn cost_rows(tuning: &Tuning) -> Vec<Vec<Cell>> {
    let mut rows = Vec::new();
    rows.extend(money_row(tuning));
    if let (Some(old), Some(new)) = (tuning.before.cost_multiple(), tuning.after.cost_multiple()) {
        let multiple = |value| Cell::number(value, |value| format!("{value:.2}"));
        rows.push(vec![
            "times the optimum".into(),
            multiple(old),
            multiple(new),
            Cell::default(),
            Cell::default(),
            Cell::default(),
        ]);
    }
    rows
}

fn money_row(tuning: &Tuning) -> Option<Vec<Cell>> {
    let today = &tuning.before.scenario;
    let tuned = &tuning.after.scenario;
    let old = today.cost(&tuning.before.scores)?;
    let new = tuned.cost(&tuning.after.scores)?;
    Some(vec![
        "cost".into(),
        Cell::number(old, money),
        Cell::number(new, money),
        Cell::number(new - old, |_| change(old, new)),
        Cell::number(today.cost(&tuning.held_out.before)?, money),
        Cell::number(tuned.cost(&tuning.held_out.after)?, money),
    ])
}

fn comparison_row(
    tuning: &Tuning,
    name: &str,
    score: Score,
    cell: impl Fn(&Scores) -> Cell,
) -> Vec<Cell> {
    let old = tuning.before.scores.of(score);
    let new = tuning.after.scores.of(score);
    vec![
        name.into(),
        cell(&tuning.before.scores),
        cell(&tuning.after.scores),
        Cell::number(new - old, |_| change(old, new)),
        cell(&tuning.held_out.before),
        cell(&tuning.held_out.after),
    ]
}
