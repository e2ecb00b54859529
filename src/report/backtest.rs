//! Whether the simulation matches a cluster.

use std::path::Path;

use serde_json::{Map, Value, json};

use super::figure::{Figure, Ink};
use super::run::about;
use super::scores::{self, when};
use super::{Cell, Report, Table, Tone, panels, timeline};
use crate::base::document::to_yaml;
use crate::base::error::Result;
use crate::base::units::Seconds;
use crate::base::words::{count, duration, number, percent};
use crate::study::backtest::{Backtest, Disagreement, ForeignChange, Trust};
use crate::study::fit::KEYS;

const SHOWN: usize = 3;

/// `folder` is where the files will be, which the fitted scenario's paths start from.
pub fn report<'a>(backtest: &'a Backtest, folder: &Path) -> Result<Report<'a>> {
    let Backtest {
        run,
        agreement,
        disagreements,
        at_limit,
        foreign_changes,
        ..
    } = backtest;
    let scenario = &run.scenario;
    let next = if backtest.fit.is_some() {
        "check the manifests, the controller's flags and the signals"
    } else {
        "try --fit"
    };
    let (tone, advice) = match backtest.trust {
        Trust::Close => (Tone::Good, "The simulation follows this cluster closely: trust `tune` here.".into()),
        Trust::Rough => (
            Tone::Doubtful,
            format!("The simulation follows this cluster only roughly: take `tune` as a guide, and {next}."),
        ),
        Trust::Poor => (
            Tone::Bad,
            format!("The simulation does not match this cluster: do not trust `tune` here yet, and {next}."),
        ),
        Trust::TooQuiet => (
            Tone::Doubtful,
            "The recording does not scale both up and down, so it cannot show whether to trust `tune`: take a busier stretch.".into(),
        ),
    };
    let figures = format!(
        "It is off by {} replicas on average, is within one {} of the time, and uses {:.3} times the recorded pod-hours.",
        number(agreement.mean_absolute_error),
        percent(agreement.within_one_share),
        agreement.pod_hours_ratio,
    );
    let mut report = Report {
        notes: backtest.notes.clone(),
        explained: Some((run, "today's")),
        ..about(scenario, "backtest", tone, format!("{advice} {figures}"))
    };
    if let Some(fit) = &backtest.fit {
        let whole = |value: i64| Cell::number(value as f64, number);
        let mut rows: Vec<_> = (0..KEYS.len())
            .map(|key| {
                vec![
                    KEYS[key].into(),
                    whole(fit.before[key]),
                    whole(fit.after[key]),
                ]
            })
            .collect();
        let errors = [fit.agreement_before, *agreement]
            .map(|own| Cell::number(own.mean_absolute_error, number));
        rows.push([vec!["mean absolute error".into()], errors.to_vec()].concat());
        report.table(Table::new(
            &format!(
                "The best of {}, saved in fitted.yaml",
                count(fit.tried, "timing")
            ),
            ["", "given", "fitted"],
            rows,
        ));
        report.text_file("fitted.yaml", to_yaml(&scenario.draft.relocated(folder))?);
    }
    let time = |elapsed: Seconds| when(scenario, elapsed.as_f64());
    let row = |own: &Disagreement| {
        let [simulated, recorded] =
            [own.simulated, own.recorded].map(|pods| Cell::number(pods as f64, number));
        vec![
            time(own.from).into(),
            Cell::number((own.to - own.from).as_f64(), duration),
            simulated,
            recorded,
        ]
    };
    report.table(Table::new(
        "Greatest disagreements",
        ["from", "for", "simulated", "recorded"],
        disagreements.iter().take(SHOWN).map(row),
    ));
    let capped: Seconds = at_limit.iter().map(|&(from, to)| to - from).sum();
    if let Some(&(from, to)) = at_limit.iter().max_by_key(|&&(from, to)| to - from) {
        report.text(format!(
            "The recorded pods were at their CPU limit for {} in all, at longest for {} from {}. Usage there understates demand.",
            duration(capped.as_f64()),
            duration((to - from).as_f64()),
            time(from),
        ));
    }
    let heading = format!(
        "{} that this autoscaler cannot have made, such as a rollout or a manual scale",
        count(foreign_changes.len(), "change")
    );
    report.list(
        heading,
        foreign_changes.iter().take(SHOWN).map(|own| {
            format!(
                "{}: from {} to {}, {}",
                time(own.time),
                own.from,
                own.to,
                own.why
            )
        }),
    );

    let span = |from: Seconds, to: Seconds| json!({"from_seconds": from, "to_seconds": to});
    let disagreement = |own: &Disagreement| json!({"from_seconds": own.from, "to_seconds": own.to, "simulated": own.simulated, "recorded": own.recorded});
    let foreign = |own: &ForeignChange| json!({"elapsed_seconds": own.time, "from": own.from, "to": own.to, "why": own.why});
    report.summarise(json!({
        "mean_absolute_error": agreement.mean_absolute_error,
        "within_one_share": agreement.within_one_share,
        "pod_hours_ratio": agreement.pod_hours_ratio,
        "verdict": backtest.trust,
        "fitted": backtest.fit.as_ref().map(|fit| fit.overrides().into_iter().map(|(path, value)| (path.to_string(), value)).collect::<Map<_, _>>()),
        "seconds_at_limit": capped,
        "at_limit": at_limit.iter().take(100).map(|&(from, to)| span(from, to)).collect::<Value>(),
        "disagreements": disagreements.iter().take(100).map(disagreement).collect::<Value>(),
        "foreign_changes": foreign_changes.iter().take(100).map(foreign).collect::<Value>(),
    }));
    report.summarise(scores::to_json(&run.scores));
    let replicas = panels::replicas(
        run,
        [
            ("recorded", Ink::BLUE, &backtest.recorded),
            ("simulated", Ink::ORANGE, &run.timeline.replicas),
        ],
    );
    report.figures.push((
        "backtest",
        Figure {
            title: report.title.clone(),
            subtitle: figures,
            panels: [vec![replicas], panels::demand(run)].concat(),
        },
    ));
    report.file("timeline.csv", |out| {
        timeline::write(scenario, &run.timeline, out)
    });
    Ok(report)
}
