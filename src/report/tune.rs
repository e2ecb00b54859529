//! The report of `tune`: which settings to ship.

use std::path::Path;

use serde::Serialize;

use super::figure::{Figure, Ink, Panel};
use super::run::{about, cause_of_overload, cost, shown};
use super::scores::{self, cell, money, when};
use super::{Block, Cell, Report, Table, Tone, diff, panels};
use crate::autoscaler::Cause;
use crate::base::document::to_yaml;
use crate::base::error::Result;
use crate::base::units::Seconds;
use crate::base::words::{change, count, duration, number, percent, quoted};
use crate::kube::autoscaler::Spec;
use crate::kube::edit::Edited;
use crate::scenario::{Override, Scenario};
use crate::sim::{Score, Scores};
use crate::study::confidence::Doubt;
use crate::study::episodes::main_cause;
use crate::study::objectives::Check;
use crate::study::run::Run;
use crate::study::tune::{HeldOut, HeldOutRole, Tuning, Verdict};

pub(super) const MANIFEST_FILE: &str = "recommended.yaml";
pub(super) const PATCH_FILE: &str = "patch.yaml";

/// The scores that are compared, where the run has them. Any other score that has an objective follows.
const ROWS: [(Score, &str); 10] = [
    (Score::PodHours, "pod-hours"),
    (Score::OverloadShare, "overload share"),
    (Score::LongestOverloadSeconds, "longest overload"),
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
}

#[derive(Serialize)]
struct RunSummary<'a> {
    #[serde(flatten)]
    scores: &'a Scores,
    cost: Option<f64>,
    cost_multiple: Option<f64>,
}

#[derive(Serialize)]
struct HeldOutSummary<'a> {
    from_seconds: Seconds,
    is_independent: bool,
    before: &'a Scores,
    after: &'a Scores,
}

/// `folder` is where the files will be, for the command that applies the patch.
pub fn report<'a>(tuning: &'a Tuning, folder: &Path) -> Result<Report<'a>> {
    let scenario = &tuning.before.scenario;
    let (tone, verdict) = verdict(tuning);
    let mut report = Report {
        notes: tuning.notes.clone(),
        explained: Some((&tuning.after, "the tuned")),
        ..about(scenario, "tune", tone, verdict)
    };
    report.table(comparison(tuning));
    if tuning.verdict == Verdict::Unreachable {
        match cause_of_overload(&tuning.after) {
            Some(cause) => report.text(cause),
            None => report.text("The objectives rule each other out: loosen one."),
        }
    }
    report.text(describe_search(tuning));
    if tuning.raises_max {
        report.text(describe_raised_max(tuning));
    }
    report.list(
        "Confidence is low",
        tuning.doubts.iter().map(Doubt::to_string),
    );
    match &tuning.manifest {
        Some(edited) => add_manifest(&mut report, scenario, edited, folder)?,
        None => report.outdated = &[MANIFEST_FILE, PATCH_FILE],
    }
    report.summarise(Summary::of(tuning));
    let figure = Figure {
        title: report.title.clone(),
        subtitle: report.verdict.clone(),
        panels: before_and_after(tuning),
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
        let summarise = |run: &'a Run| RunSummary {
            scores: &run.scores,
            cost: cost(run),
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
            before: summarise(before),
            after: summarise(after),
            held_out: HeldOutSummary {
                from_seconds: held_out.interval.from,
                is_independent: held_out.role == HeldOutRole::Independent,
                before: &held_out.before,
                after: &held_out.after,
            },
            objectives: tuning.objectives.checks(&after.scores).collect(),
            main_cause: main_cause(&after.overloads).map(|(cause, _)| cause),
            configurations: tuning.configurations,
        }
    }
}

fn verdict(tuning: &Tuning) -> (Tone, String) {
    let advice = match tuning.verdict {
        Verdict::Unreachable => return (Tone::Bad, describe_nearest_miss(tuning)),
        Verdict::Change => describe_change(tuning),
        Verdict::Keep => "Keep what you have: it meets the objectives, \
                          and nothing that does so with a margin is cheaper."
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
    let old = today.of(Score::PodHours);
    let new = tuning.after.scores.of(Score::PodHours);
    let amount = if old > 0.0 {
        percent((new / old - 1.0).abs())
    } else {
        number(new)
    };
    let direction = if new > old { "more" } else { "fewer" };
    let purpose = if tuning.objectives.are_met(today) {
        "still meeting the objectives".into()
    } else {
        let misses = scores::misses(tuning.objectives.checks(today));
        format!("to meet the objectives, where today {misses}")
    };
    let settings = count(tuning.changes.len(), "setting");
    format!("Change {settings}, for {amount} {direction} pod-hours, {purpose}.")
}

fn describe_nearest_miss(tuning: &Tuning) -> String {
    let misses = scores::misses(tuning.objectives.checks(&tuning.after.scores));
    let mut text = format!("Nothing meets the objectives: at best, {misses}.");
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
        HeldOutRole::Independent => "took no part in the choice".into(),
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
         because even {old} pods all the time miss the objectives."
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
    let mut rows = Vec::new();
    for (score, name) in compared {
        rows.push(comparison_row(tuning, name, score, |scores| {
            cell(score, scores)
        }));
        if score == Score::PodHours {
            rows.extend(cost_rows(tuning));
        }
    }
    let after = if tuning.verdict == Verdict::Unreachable {
        "nearest"
    } else {
        "after"
    };
    Table::new(
        "",
        ["", "before", after, "change", "held out: before", after],
        rows,
    )
}

/// The cost in money and as a multiple of the optimum's, where those are known.
fn cost_rows(tuning: &Tuning) -> Vec<Vec<Cell>> {
    let mut rows = Vec::new();
    if let Some(price) = tuning.before.scenario.pod_hour_price() {
        let priced = |scores: &Scores| Cell::number(price * scores.of(Score::PodHours), money);
        rows.push(comparison_row(
            tuning,
            "cost at your prices",
            Score::PodHours,
            priced,
        ));
    }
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

/// Adds the files to apply and, if they change anything, the diff and the command.
fn add_manifest(
    report: &mut Report<'_>,
    scenario: &Scenario,
    edited: &Edited,
    folder: &Path,
) -> Result<()> {
    report.text_file(MANIFEST_FILE, edited.text.clone());
    report.text_file(PATCH_FILE, to_yaml(&edited.patch)?);
    let source = &scenario.autoscaler.object.document.source;
    if edited.text != source.text {
        let old = diff::Version {
            name: &source.name,
            text: &source.text,
        };
        let new = diff::Version {
            name: MANIFEST_FILE,
            text: &edited.text,
        };
        report.blocks.push(Block::Code(diff::unified(old, new)));
        report
            .blocks
            .push(Block::Code(patch_command(scenario, folder)));
    }
    Ok(())
}

fn patch_command(scenario: &Scenario, folder: &Path) -> String {
    let autoscaler = &scenario.autoscaler;
    let kind = match autoscaler.spec {
        Spec::Hpa(_) => "hpa.v2.autoscaling",
        Spec::ScaledObject(_) => "scaledobject",
    };
    let mut object = quoted(&autoscaler.object.name);
    if let Some(namespace) = scenario.namespace() {
        object += &format!(" -n {}", quoted(namespace));
    }
    let patch = quoted(&folder.join(PATCH_FILE).to_string_lossy());
    format!("kubectl patch {kind} {object} --type merge --patch-file {patch}")
}

fn before_and_after(tuning: &Tuning) -> Vec<Panel> {
    let mut all = Vec::new();
    for (name, run) in [("Before", &tuning.before), ("After", &tuning.after)] {
        let load = panels::backlog(run).or_else(|| panels::demand(run).into_iter().next());
        if let Some(mut panel) = load {
            panel.title = format!(
                "{name}: {} pod-hours, {} of overload. {}",
                shown(run, Score::PodHours),
                shown(run, Score::OverloadSeconds),
                panel.title
            );
            all.push(panel);
        }
    }
    let curves = [
        ("before", Ink::GREY, &tuning.before.timeline.replicas),
        ("after", Ink::ORANGE, &tuning.after.timeline.replicas),
    ];
    all.push(panels::replicas(&tuning.after, curves));
    all
}
