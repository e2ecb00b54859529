//! One table for many autoscalers: those at most risk first, and among equals those that could save most.

use std::cmp::Ordering;

use serde::Serialize;

use super::render::csv::write_objects;
use super::scores::money;
use super::{Cell, Report, Table, Tone};
use crate::base::error::Error;
use crate::base::words::{count, duration, number, percent};
use crate::note::Notes;
use crate::sim::Score;
use crate::study::run::Run;
use crate::study::tune::{Tuning, Verdict};

/// The command that was run for each autoscaler.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Command {
    Run,
    Tune,
    Fetch,
}

/// What is kept of one autoscaler once its own report is written.
#[derive(Debug, Clone, Default)]
pub struct Member {
    pub name: String,
    pub status: &'static str,
    pub misses_objectives: bool,
    pub error: Option<Error>,
    overload_share: Option<f64>,
    longest_overload_seconds: Option<f64>,
    pod_hours: Option<f64>,
    /// What `tune` saves. For `run` it is the most that any settings could save: the pod-hours above the optimum.
    saved_pod_hours: Option<f64>,
    pod_hour_price: Option<f64>,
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
        let status = if run.checks.is_empty() {
            "no objectives"
        } else if run.meets_objectives() {
            "met"
        } else {
            "missed"
        };
        let above = |optimum: f64| (run.scores.of(Score::PodHours) - optimum).max(0.0);
        Self {
            misses_objectives: !run.meets_objectives(),
            overload_share: run.scores.get(Score::OverloadShare),
            longest_overload_seconds: run.scores.get(Score::LongestOverloadSeconds),
            pod_hours: run.scores.get(Score::PodHours),
            saved_pod_hours: run.optimum_pod_hours.map(above),
            pod_hour_price: run.scenario.pod_hour_price(),
            ..Self::done(status)
        }
    }

    pub fn of_tuning(tuning: &Tuning) -> Self {
        let before = tuning.before.scores.of(Score::PodHours);
        let after = tuning.after.scores.of(Score::PodHours);
        let (status, saved_pod_hours) = match tuning.verdict {
            Verdict::Change => ("change", Some(before - after)),
            Verdict::Keep => ("keep", Some(before - after)),
            Verdict::Unreachable => ("unreachable", None),
        };
        Self {
            status,
            misses_objectives: tuning.verdict == Verdict::Unreachable,
            saved_pod_hours,
            ..Self::of_run(&tuning.before)
        }
    }

    fn saved_money(&self) -> Option<f64> {
        Some(self.saved_pod_hours? * self.pod_hour_price?)
    }

    fn urgency(&self) -> Urgency {
        Urgency {
            has_result: self.error.is_none(),
            misses_objectives: self.misses_objectives,
            overload_share: self.overload_share.unwrap_or(0.0),
            saving: self.saved_money().or(self.saved_pod_hours).unwrap_or(0.0),
        }
    }

    fn row(&self) -> Row {
        Row {
            name: self.name.clone(),
            status: self.status,
            overload_share: self.overload_share,
            longest_overload_seconds: self.longest_overload_seconds,
            pod_hours: self.pod_hours,
            saving_pod_hours: self.saved_pod_hours,
            saving: self.saved_money(),
            error: self.error.as_ref().map(Error::to_string),
        }
    }
}

/// The order of the table, greatest first. Each field breaks the ties of the one above it.
#[derive(PartialEq, PartialOrd)]
struct Urgency {
    has_result: bool,
    misses_objectives: bool,
    overload_share: f64,
    saving: f64,
}

#[derive(Serialize)]
struct Summary {
    autoscalers: Vec<Row>,
    failed: usize,
    missed: usize,
}

/// One autoscaler in the JSON and the CSV.
#[derive(Serialize)]
struct Row {
    name: String,
    status: &'static str,
    overload_share: Option<f64>,
    longest_overload_seconds: Option<f64>,
    pod_hours: Option<f64>,
    saving_pod_hours: Option<f64>,
    /// In money.
    saving: Option<f64>,
    error: Option<String>,
}

pub fn report<'a>(command: Command, mut members: Vec<Member>, csv_name: &str) -> Report<'a> {
    members.sort_by(|first, second| {
        let order = second.urgency().partial_cmp(&first.urgency());
        order.unwrap_or(Ordering::Equal)
    });
    let summary = Summary {
        autoscalers: members.iter().map(Member::row).collect(),
        failed: members
            .iter()
            .filter(|member| member.error.is_some())
            .count(),
        missed: members
            .iter()
            .filter(|member| member.misses_objectives)
            .count(),
    };
    let title = match command {
        Command::Run => "hpasim run --all",
        Command::Tune => "hpasim tune --all",
        Command::Fetch => "hpasim trace fetch --all",
    };
    let is_all_well = summary.failed == 0 && summary.missed == 0;
    let tone = if is_all_well { Tone::Good } else { Tone::Bad };
    let mut report = Report::new(title.into(), tone, verdict(&summary), Notes::default());
    report.table(table(command, &summary.autoscalers));
    if command == Command::Tune {
        report.text(
            "Each recommended.yaml changes only its own autoscaler. Where several share a file, use their patches.",
        );
    }
    report.summarise(&summary);
    report.file(csv_name, move |out| {
        write_objects(out, &summary.autoscalers)
    });
    report
}

fn verdict(summary: &Summary) -> String {
    let mut verdict = format!("Took {}", count(summary.autoscalers.len(), "autoscaler"));
    if summary.failed > 0 {
        verdict += &format!(", {} failed", summary.failed);
    }
    if summary.missed > 0 {
        verdict += &format!(", {} missed the objectives", summary.missed);
    }
    verdict + "."
}

/// A column of figures in the table.
struct Column {
    heading: &'static str,
    value: fn(&Row) -> Option<f64>,
    format: fn(f64) -> String,
}

fn columns(command: Command) -> Vec<Column> {
    let saving_heading = match command {
        Command::Tune => "saving",
        Command::Run | Command::Fetch => "above the optimum",
    };
    vec![
        Column {
            heading: "overload today",
            value: |row| row.overload_share,
            format: percent,
        },
        Column {
            heading: "longest",
            value: |row| row.longest_overload_seconds,
            format: duration,
        },
        Column {
            heading: "pod-hours",
            value: |row| row.pod_hours,
            format: number,
        },
        Column {
            heading: saving_heading,
            value: |row| row.saving_pod_hours,
            format: number,
        },
        Column {
            heading: "in money",
            value: |row| row.saving,
            format: money,
        },
    ]
}

/// A column that would be empty is left out.
fn table(command: Command, rows: &[Row]) -> Table {
    let mut columns = columns(command);
    columns.retain(|column| rows.iter().any(|row| (column.value)(row).is_some()));
    let mut header = vec!["name", "status"];
    header.extend(columns.iter().map(|column| column.heading));
    let cells = |row: &Row| {
        let mut cells = vec![Cell::from(&row.name), Cell::from(row.status)];
        for column in &columns {
            cells.push(match (column.value)(row) {
                Some(value) => Cell::number(value, column.format),
                None => Cell::default(),
            });
        }
        cells
    };
    Table::new("", header, rows.iter().map(cells))
}
