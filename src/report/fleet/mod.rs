//! One table for many autoscalers: those at risk first, and then by money.

mod money;

use std::cmp::Ordering;
use std::fmt;
use std::path::Path;

use serde::Serialize;

use self::money::{Bill, Total};
use super::render::csv::write_objects;
use super::render::pull_request;
use super::scores;
use super::{Cell, Report, Table, Tone};
use crate::base::error::Error;
use crate::base::file_names::{ADVICE_FILES, PAGE_FILE, SUMMARY_FILE};
use crate::base::words::{count, duration, number, percent};
use crate::note::Notes;
use crate::sim::Score;
use crate::study::backtest::{Agreement, Backtest, Trust};
use crate::study::run::Run;
use crate::study::tune::{Tuning, Verdict};

/// A run without objectives is at risk if it is overloaded for more than this share of the time.
const RISKY_OVERLOAD_SHARE: f64 = 0.01;

/// The command that was run for each autoscaler.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Command {
    Run,
    Tune,
    Backtest,
    Fetch,
}

impl Command {
    /// The files of a member's report. Fetched history and fitted scenarios are not among them,
    /// since other commands read those.
    pub fn result_files(self) -> Vec<&'static str> {
        let mut files = match self {
            Self::Run => vec!["timeline.csv", "replicas.png", "replicas.svg"],
            Self::Tune => [
                &ADVICE_FILES[..],
                &[pull_request::FILE, "before-after.png", "before-after.svg"],
            ]
            .concat(),
            Self::Backtest => vec!["timeline.csv", "backtest.png", "backtest.svg"],
            Self::Fetch => return Vec::new(),
        };
        files.extend([SUMMARY_FILE, PAGE_FILE]);
        files
    }
}

/// Something that might have been taken for a member, and is not one.
pub enum LeftOut<'a> {
    Unknown(&'a Path),
    Fitted(&'a Path),
    BesideScenario(&'a Path),
    ScaledJob(&'a str),
    KnativeService(&'a str),
}

impl fmt::Display for LeftOut<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (file, reason) = match self {
            Self::Unknown(file) => (
                file,
                "it is not a scenario or a manifest, and no scenario reads it",
            ),
            Self::Fitted(file) => (
                file,
                "it is a backtest's copy of a scenario. Rename it to take it",
            ),
            Self::BesideScenario(file) => (
                file,
                "the folder stands for its scenario.yaml. Name both to take both",
            ),
            Self::KnativeService(name) => {
                return write!(
                    f,
                    "`{name}` is left out: beside other autoscalers, a Knative Service is taken only by --hpa."
                );
            }
            Self::ScaledJob(name) => {
                return write!(f, "`{name}` is left out: a ScaledJob is not modelled.");
            }
        };
        write!(f, "{} is left out: {reason}.", file.display())
    }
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
    bill: Bill,
    /// Today's settings miss their objectives or, without any, are often overloaded.
    is_at_risk: bool,
    agreement: Option<Agreement>,
    /// For a backtest: 0 for close agreement, and more the less it can be trusted.
    distrust: u8,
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
        let saved_pod_hours = run.optimum_pod_hours.map(above);
        let priced = saved_pod_hours.zip(run.scenario.pod_hour_price());
        let overload_share = run.scores.get(Score::OverloadShare);
        let is_often_overloaded = overload_share.is_some_and(|share| share > RISKY_OVERLOAD_SHARE);
        Self {
            is_at_risk: !run.meets_objectives() || (run.checks.is_empty() && is_often_overloaded),
            misses_objectives: !run.meets_objectives(),
            overload_share,
            longest_overload_seconds: run.scores.get(Score::LongestOverloadSeconds),
            pod_hours: run.scores.get(Score::PodHours),
            saved_pod_hours,
            bill: Bill::new(run, priced.map(|(hours, price)| hours * price)),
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
        // The advice may change what a pod costs, so the saving is not the saved pod-hours at one price.
        let saving = match (tuning.before.cost(), tuning.after.cost()) {
            (Some(old), Some(new)) if tuning.verdict != Verdict::Unreachable => Some(old - new),
            _ => None,
        };
        Self {
            status,
            bill: Bill::new(&tuning.before, saving),
            is_at_risk: !tuning.objectives.are_met(&tuning.before.scores),
            misses_objectives: tuning.verdict == Verdict::Unreachable,
            saved_pod_hours,
            ..Self::of_run(&tuning.before)
        }
    }

    pub fn of_backtest(backtest: &Backtest) -> Self {
        let (status, distrust) = match backtest.trust {
            Trust::Close => ("close", 0),
            Trust::TooQuiet => ("too_quiet", 1),
            Trust::Rough => ("rough", 2),
            Trust::Poor => ("poor", 3),
        };
        Self {
            status,
            distrust,
            agreement: Some(backtest.agreement),
            misses_objectives: false,
            saved_pod_hours: None,
            bill: Bill::default(),
            ..Self::of_run(&backtest.run)
        }
    }

    fn urgency(&self, command: Command) -> Urgency {
        Urgency {
            has_result: self.error.is_none(),
            distrust: self.distrust,
            replica_error: self
                .agreement
                .map(|agreement| agreement.mean_absolute_error),
            misses_objectives: self.misses_objectives,
            is_at_risk: self.is_at_risk,
            money: match command {
                Command::Tune => self.bill.saving_per_30_days,
                _ => self.bill.cost_per_30_days,
            },
            overload_share: self.overload_share.unwrap_or(0.0),
            saved_pod_hours: self.saved_pod_hours,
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
            saving: self.bill.saving,
            error: self.error.as_ref().map(Error::to_string),
            agreement: self.agreement,
            bill: self.bill,
        }
    }
}

/// The order of the table, greatest first. Each field breaks the ties of the one above it.
#[derive(PartialEq, PartialOrd)]
struct Urgency {
    has_result: bool,
    distrust: u8,
    replica_error: Option<f64>,
    misses_objectives: bool,
    is_at_risk: bool,
    money: Option<f64>,
    overload_share: f64,
    saved_pod_hours: Option<f64>,
}

#[derive(Serialize)]
struct Summary {
    autoscalers: Vec<Row>,
    failed: usize,
    missed: usize,
    total: Total,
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
    #[serde(flatten)]
    agreement: Option<Agreement>,
    #[serde(flatten)]
    bill: Bill,
}

pub fn report<'a>(command: Command, mut members: Vec<Member>, csv_name: &str) -> Report<'a> {
    members.sort_by(|first, second| {
        let order = second.urgency(command).partial_cmp(&first.urgency(command));
        order.unwrap_or(Ordering::Equal)
    });
    let bills: Vec<Bill> = members.iter().map(|member| member.bill).collect();
    let summary = Summary {
        total: Total::of(&bills),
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
        Command::Backtest => "hpasim backtest --all",
        Command::Fetch => "hpasim trace fetch --all",
    };
    let is_all_well = summary.failed == 0 && summary.missed == 0;
    let tone = if !is_all_well {
        Tone::Bad
    } else if members.iter().any(|member| member.distrust > 0) {
        Tone::Doubtful
    } else {
        Tone::Good
    };
    let mut report = Report::new(title.into(), tone, verdict(&summary), Notes::default());
    report.table(table(command, &summary.autoscalers));
    if let Some(total) = summary.total.describe(command == Command::Tune) {
        report.text(total);
    }
    report.list("Money", money::basis(&bills));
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
    let (saved_hours_heading, saving_heading) = match command {
        Command::Backtest => return agreement_columns(),
        Command::Tune => ("saved", "saving in 30 days"),
        Command::Run | Command::Fetch => ("above the optimum", "in money"),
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
            heading: saved_hours_heading,
            value: |row| row.saving_pod_hours,
            format: number,
        },
        Column {
            heading: "cost in 30 days",
            value: |row| row.bill.cost_per_30_days,
            format: scores::money,
        },
        Column {
            heading: saving_heading,
            value: |row| row.bill.saving_per_30_days,
            format: scores::money,
        },
    ]
}

fn agreement_columns() -> Vec<Column> {
    vec![
        Column {
            heading: "mean error in pods",
            value: |row| Some(row.agreement?.mean_absolute_error),
            format: number,
        },
        Column {
            heading: "time within one pod",
            value: |row| Some(row.agreement?.within_one_share),
            format: percent,
        },
        Column {
            heading: "pod-hours, of the recorded",
            value: |row| Some(row.agreement?.pod_hours_ratio),
            format: percent,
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
