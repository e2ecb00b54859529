//! Which settings to ship.

use std::path::Path;

use serde_json::{Map, json};

use super::diff;
use super::figure::{Figure, Ink, Panel};
use super::run::{about, cause_of_overload};
use super::scores::{self, cell, money, show, when};
use super::{Block, Cell, Report, Table, Tone, panels};
use crate::base::document::to_yaml;
use crate::base::error::Result;
use crate::base::words::{change, count, duration, number, percent, quoted};
use crate::kube::autoscaler::{AutoscalerManifest, Spec};
use crate::kube::edit::Edited;
use crate::sim::{Score, Scores};
use crate::study::episodes::main_cause;
use crate::study::run::Run;
use crate::study::tune::{Tuning, Verdict};

const ROWS: [(Score, &str); 9] = [
    (Score::PodHours, "pod-hours"),
    (Score::OverloadShare, "overload share"),
    (Score::LongestOverloadSeconds, "longest overload"),
    (Score::ScaleEvents, "scale events"),
    (Score::PeakReplicas, "peak replicas"),
    (Score::P95WaitSeconds, "95% of waits within"),
    (Score::LongestWaitSeconds, "longest wait"),
    (Score::PeakBacklog, "peak backlog"),
    (Score::NodeHours, "node-hours"),
];

/// `folder` is where the files will be, for the command that applies the patch.
pub fn report<'a>(tuning: &'a Tuning, folder: &Path) -> Result<Report<'a>> {
    let Tuning {
        before,
        after,
        held_out,
        held_out_scores,
        objectives,
        ..
    } = tuning;
    let (scenario, (tone, verdict)) = (&before.scenario, verdict(tuning));
    let mut report = Report {
        notes: tuning.notes.clone(),
        explained: Some((after, "the tuned")),
        ..about(scenario, "tune", tone, verdict)
    };
    report.table(comparison(tuning));
    if tuning.verdict == Verdict::Unreachable {
        report.text(
            cause_of_overload(after)
                .unwrap_or_else(|| "The objectives rule each other out: loosen one.".into()),
        );
    }
    let role = match tuning.first_miss {
        _ if !tuning.is_held_out => "could not be kept out of the choice".into(),
        None => "took no part in the choice".into(),
        Some(miss) => format!(
            "took no part in the first choice, which missed there ({}). This is a safer one, so those figures are no longer an independent test",
            Some(scores::misses(
                objectives
                    .shortages()
                    .scaled(held_out.share(), 1.0)
                    .checks(&miss)
            ))
            .filter(|own| !own.is_empty())
            .unwrap_or("on the whole trace".into()),
        ),
    };
    let (from, length) = (
        when(scenario, held_out.from.as_f64()),
        duration((held_out.to - held_out.from).as_f64()),
    );
    report.text(format!(
        "Searched {} for {}. The last {length}, from {from}, is also run by itself, and {role}.",
        count(tuning.configurations, "configuration"),
        scores::objectives(objectives)
    ));
    if tuning.raises_max {
        let (key, [old, new]) = (
            scenario.spec.keys().max,
            [before, after].map(|run| run.scenario.model.hpa.max_replicas),
        );
        report.text(format!(
            "{key} is raised from {old} to {new}, because even {old} pods all the time miss the objectives."
        ));
    }
    report.list("Confidence is low", tuning.doubts.iter().cloned());
    match &tuning.manifest {
        Some(edited) => ship(&mut report, &scenario.autoscaler, edited, folder)?,
        None => report.outdated = &["recommended.yaml", "patch.yaml"],
    }

    let side = |run: &Run| {
        let mut side = scores::to_json(&run.scores);
        side["cost"] = json!(
            run.scenario
                .pod_hour_price()
                .map(|price| price * run.scores.of(Score::PodHours))
        );
        side["cost_multiple"] = json!(run.cost_multiple());
        side
    };
    report.summarise(json!({
        "autoscaler": scenario.autoscaler.object.full_name(),
        "verdict": tuning.verdict,
        "confidence": if tuning.doubts.is_empty() { "normal" } else { "low" },
        "doubts": tuning.doubts,
        "changes": tuning.changes.iter().map(|(path, value)| (path.to_string(), value.clone())).collect::<Map<_, _>>(),
        "before": side(before),
        "after": side(after),
        "held_out": {
            "from_seconds": held_out.from,
            "is_independent": tuning.is_held_out && tuning.first_miss.is_none(),
            "before": scores::to_json(&held_out_scores[0]),
            "after": scores::to_json(&held_out_scores[1]),
        },
        "objectives": scores::checks_to_json(objectives.checks(&after.scores)),
        "main_cause": main_cause(&after.overloads).map(|cause| cause.0),
        "configurations": tuning.configurations,
    }));
    report.figures.push((
        "before-after",
        Figure {
            title: report.title.clone(),
            subtitle: report.verdict.clone(),
            panels: before_and_after(tuning),
        },
    ));
    Ok(report)
}

fn verdict(tuning: &Tuning) -> (Tone, String) {
    let (before, after) = (&tuning.before.scores, &tuning.after.scores);
    let (tone, doubt) = if tuning.doubts.is_empty() {
        (Tone::Good, "")
    } else {
        (Tone::Doubtful, " Low confidence.")
    };
    match tuning.verdict {
        Verdict::Keep => (
            tone,
            format!(
                "Keep what you have: it meets the objectives, and nothing that does so with a margin is cheaper.{doubt}"
            ),
        ),
        Verdict::Change => {
            let (old, new) = (before.of(Score::PodHours), after.of(Score::PodHours));
            let size = if old > 0.0 {
                percent((new / old - 1.0).abs())
            } else {
                number(new)
            };
            let cost = format!("{size} {}", if new > old { "more" } else { "fewer" });
            let today = match tuning.objectives.are_met(before) {
                true => "still meeting the objectives".into(),
                false => {
                    format!(
                        "to meet the objectives, where today {}",
                        scores::misses(tuning.objectives.checks(before))
                    )
                }
            };
            (
                tone,
                format!(
                    "Change {}, for {cost} pod-hours, {today}.{doubt}",
                    count(tuning.changes.len(), "setting")
                ),
            )
        }
        Verdict::Unreachable => {
            let obstacle = main_cause(&tuning.after.overloads)
                .map(|cause| format!(" What stands in the way is {}.", cause.0.name()));
            (
                Tone::Bad,
                format!(
                    "Nothing meets the objectives: at best, {}.{}",
                    scores::misses(tuning.objectives.checks(after)),
                    obstacle.unwrap_or_default()
                ),
            )
        }
    }
}

fn comparison(tuning: &Tuning) -> Table {
    let (before, after, [held_before, held_after]) =
        (&tuning.before, &tuning.after, &tuning.held_out_scores);
    let all = [&before.scores, &after.scores, held_before, held_after];
    let difference = |old: f64, new: f64| Cell::number(new - old, |_| change(old, new));
    let row = |name: &str, score: Score, cell: &dyn Fn(&Scores) -> Cell| {
        let [a, b, c, d] = all.map(cell);
        vec![
            name.into(),
            a,
            b,
            difference(all[0].of(score), all[1].of(score)),
            c,
            d,
        ]
    };
    let extra = tuning
        .objectives
        .0
        .iter()
        .filter(|own| ROWS.iter().all(|row| row.0 != own.0))
        .map(|own| (own.0, own.0.name()));
    let scored = ROWS
        .into_iter()
        .chain(extra)
        .filter(|(score, _)| before.scores.get(*score).is_some());
    let mut rows: Vec<Vec<Cell>> = scored
        .map(|(score, name)| row(name, score, &|scores| cell(score, scores)))
        .collect();
    if let Some((old, new)) = before.cost_multiple().zip(after.cost_multiple()) {
        let multiple = |value| Cell::number(value, |value| format!("{value:.2}"));
        rows.insert(
            1,
            vec![
                "times the optimum".into(),
                multiple(old),
                multiple(new),
                Cell::default(),
                Cell::default(),
                Cell::default(),
            ],
        );
    }
    if let Some(price) = before.scenario.pod_hour_price() {
        rows.insert(
            1,
            row("cost at your prices", Score::PodHours, &|scores| {
                Cell::number(price * scores.of(Score::PodHours), money)
            }),
        );
    }
    let new = if tuning.verdict == Verdict::Unreachable {
        "nearest"
    } else {
        "after"
    };
    Table::new(
        "",
        ["", "before", new, "change", "held out: before", new],
        rows,
    )
}

fn ship(
    report: &mut Report<'_>,
    autoscaler: &AutoscalerManifest,
    edited: &Edited,
    folder: &Path,
) -> Result<()> {
    let object = &autoscaler.object;
    report.text_file("recommended.yaml", edited.text.clone());
    report.text_file("patch.yaml", to_yaml(&edited.patch)?);
    if edited.text != object.document.source.text {
        let old = diff::Version {
            name: &object.document.source.name,
            text: &object.document.source.text,
        };
        let new = diff::Version {
            name: "recommended.yaml",
            text: &edited.text,
        };
        report.blocks.push(Block::Code(diff::unified(old, new)));
        let kind = if let Spec::Hpa(_) = autoscaler.spec {
            "hpa.v2.autoscaling"
        } else {
            "scaledobject"
        };
        let namespace = object
            .namespace
            .as_deref()
            .map(|own| format!(" -n {}", quoted(own)))
            .unwrap_or_default();
        let patch = quoted(&folder.join("patch.yaml").to_string_lossy());
        report.blocks.push(Block::Code(format!(
            "kubectl patch {kind} {}{namespace} --type merge --patch-file {patch}",
            quoted(&object.name)
        )));
    }
    Ok(())
}

fn before_and_after(tuning: &Tuning) -> Vec<Panel> {
    let mut shown = Vec::new();
    for (name, run) in [("Before", &tuning.before), ("After", &tuning.after)] {
        let mut panel = panels::backlog(run).or_else(|| panels::demand(run).into_iter().next());
        if let Some(panel) = &mut panel {
            let overload = show(
                Score::OverloadSeconds,
                run.scores.of(Score::OverloadSeconds),
            );
            panel.title = format!(
                "{name}: {} pod-hours, {overload} of overload. {}",
                number(run.scores.of(Score::PodHours)),
                panel.title
            );
        }
        shown.extend(panel);
    }
    let [before, after] = [&tuning.before, &tuning.after].map(|run| &run.timeline.replicas);
    shown.push(panels::replicas(
        &tuning.after,
        [("before", Ink::GREY, before), ("after", Ink::ORANGE, after)],
    ));
    shown
}
