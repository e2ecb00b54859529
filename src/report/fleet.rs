//! One table for many autoscalers, the riskiest first, and among equals the greatest saving.

use serde_json::{Value, json};

use super::render::csv::write_objects;
use super::scores::money;
use super::{Cell, Report, Table, Tone};
use crate::base::error::Error;
use crate::base::words::{count, duration, number, percent};
use crate::note::Notes;
use crate::sim::Score;
use crate::study::run::Run;
use crate::study::tune::{Tuning, Verdict};

/// What is kept of one member once its own report is written.
#[derive(Debug, Clone, Default)]
pub struct Member {
    pub name: String,
    pub status: &'static str,
    pub is_missed: bool,
    pub error: Option<Error>,
    overload_share: Option<f64>,
    longest_overload: Option<f64>,
    pod_hours: Option<f64>,
    /// What `tune` saves, or for `run` the most that anything could: the pod-hours above the optimum.
    saving: Option<f64>,
    price: Option<f64>,
}

impl Member {
    pub fn done(status: &'static str) -> Self {
        Self {
            status,
            ..Self::default()
        }
    }

    pub fn failed(error: Error) -> Self {
        Self {
            error: Some(error),
            ..Self::done("failed")
        }
    }

    pub fn of_run(run: &Run) -> Self {
        Self {
            is_missed: !run.meets_objectives(),
            overload_share: run.scores.get(Score::OverloadShare),
            longest_overload: run.scores.get(Score::LongestOverloadSeconds),
            pod_hours: run.scores.get(Score::PodHours),
            saving: run
                .optimum_pod_hours
                .map(|optimum| (run.scores.of(Score::PodHours) - optimum).max(0.0)),
            price: run.scenario.pod_hour_price(),
            ..Self::done(match (run.checks.is_empty(), run.meets_objectives()) {
                (true, _) => "no objectives",
                (_, true) => "met",
                (_, false) => "missed",
            })
        }
    }

    pub fn of_tuning(tuning: &Tuning) -> Self {
        let is_missed = tuning.verdict == Verdict::Unreachable;
        let saving = (!is_missed).then(|| {
            tuning.before.scores.of(Score::PodHours) - tuning.after.scores.of(Score::PodHours)
        });
        let status = [(Verdict::Change, "change"), (Verdict::Keep, "keep")]
            .iter()
            .find(|own| own.0 == tuning.verdict)
            .map_or("unreachable", |own| own.1);
        Self {
            status,
            is_missed,
            saving,
            ..Self::of_run(&tuning.before)
        }
    }

    fn money(&self) -> Option<f64> {
        Some(self.saving? * self.price?)
    }
}

/// `file` names the CSV.
pub fn report<'a>(command: &str, mut members: Vec<Member>, file: &str) -> Report<'a> {
    let key = |own: &Member| {
        (
            own.error.is_none(),
            own.is_missed,
            own.overload_share.unwrap_or(0.0),
            own.money().or(own.saving).unwrap_or(0.0),
        )
    };
    members.sort_by(|a, b| {
        key(b)
            .partial_cmp(&key(a))
            .unwrap_or(std::cmp::Ordering::Equal)
    });
    let [failed, missed] = [
        |own: &&Member| own.error.is_some(),
        |own: &&Member| own.is_missed,
    ]
    .map(|test| members.iter().filter(test).count());
    let problems = [(failed, "failed"), (missed, "missed the objectives")].map(|(count, what)| {
        if count > 0 {
            format!(", {count} {what}")
        } else {
            String::new()
        }
    });
    let verdict = format!(
        "Took {}{}.",
        count(members.len(), "autoscaler"),
        problems.concat()
    );
    let mut report = Report::new(
        format!("hpasim {command} --all"),
        if failed + missed > 0 {
            Tone::Bad
        } else {
            Tone::Good
        },
        verdict,
        Notes::default(),
    );
    type Column = (&'static str, fn(&Member) -> Option<f64>, fn(f64) -> String);
    let columns: [Column; 5] = [
        ("overload today", |own| own.overload_share, percent),
        ("longest", |own| own.longest_overload, duration),
        ("pod-hours", |own| own.pod_hours, number),
        (
            if command == "tune" {
                "saving"
            } else {
                "above the optimum"
            },
            |own| own.saving,
            number,
        ),
        ("in money", Member::money, money),
    ];
    let columns: Vec<&Column> = columns
        .iter()
        .filter(|column| members.iter().any(|own| column.1(own).is_some()))
        .collect();
    let row = |own: &Member| {
        let figures = columns.iter().map(|(_, value, show)| {
            value(own).map_or_else(Cell::default, |value| Cell::number(value, show))
        });
        [own.name.as_str().into(), own.status.into()]
            .into_iter()
            .chain(figures)
            .collect()
    };
    report.table(Table::new(
        "",
        ["name", "status"]
            .into_iter()
            .chain(columns.iter().map(|column| column.0)),
        members.iter().map(row),
    ));
    if command == "tune" {
        report.text(
            "Each recommended.yaml changes only its own autoscaler. Where several share a file, use their patches.",
        );
    }
    let entry = |own: &Member| {
        json!({
            "name": own.name,
            "status": own.status,
            "overload_share": own.overload_share,
            "longest_overload_seconds": own.longest_overload,
            "pod_hours": own.pod_hours,
            "saving_pod_hours": own.saving,
            "saving": own.money(),
            "error": own.error.as_ref().map(ToString::to_string),
        })
    };
    let entries: Vec<Value> = members.iter().map(entry).collect();
    report.summarise(json!({"autoscalers": entries, "failed": failed, "missed": missed}));
    report.file(file, move |out| write_objects(out, &entries));
    report
}
