//! The commands that take one scenario: run, tune, sweep, backtest and explain.

use std::path::Path;

use super::Status;
use super::fleet::{self, Selection};
use super::input::{Input, pair};
use super::output::{Bar, Output, Style};
use crate::base::error::{Result, error};
use crate::base::path::KeyPath;
use crate::report::fleet::Member;
use crate::report::folder::Folder;
use crate::report::{self, Report};
use crate::scenario::{Scenario, parse_value};
use crate::study::run::{Detail, Run};
use crate::study::tune::Tuning;
use crate::study::{self, episodes, explain};

/// Studies a scenario, and hands on its report for this folder.
pub type Job = fn(&Scenario, &Path, &dyn Fn(&Report<'_>) -> Result<()>) -> Result<Member>;

pub fn run(
    scenario: &Scenario,
    _: &Path,
    deliver: &dyn Fn(&Report<'_>) -> Result<()>,
) -> Result<Member> {
    let run = Run::new(scenario, Detail::Fine);
    deliver(&report::run::report(&run)).map(|()| Member::of_run(&run))
}

pub fn tune(
    scenario: &Scenario,
    folder: &Path,
    deliver: &dyn Fn(&Report<'_>) -> Result<()>,
) -> Result<Member> {
    let tuning = Tuning::new(scenario, &Bar::new())?;
    deliver(&report::tune::report(&tuning, folder)?).map(|()| Member::of_tuning(&tuning))
}

#[derive(Debug, clap::Args)]
pub struct Many {
    #[command(flatten)]
    input: Input,
    #[command(flatten)]
    selection: Selection,
    #[command(flatten)]
    output: Output,
}

impl Many {
    pub fn each(&self, command: &str, job: Job) -> Result<Status> {
        if !self.selection.all {
            let scenario = self.input.open(Vec::new())?;
            let folder = self.output.open(&scenario)?;
            return Ok(Status::of(
                !job(&scenario, &folder.path, &|report| {
                    self.output.deliver(report, &folder)
                })?
                .is_missed,
            ));
        }
        let members = fleet::sources(
            self.input.scenario.as_deref(),
            &self.input.flags.overrides(),
        )?;
        let mut files = Default::default();
        self.selection.each(
            command,
            members,
            self.output.out.as_deref(),
            self.output.style,
            |source, path| {
                let scenario = source.open(&mut files)?;
                let folder = Folder::open(path, &scenario.input_files())?;
                job(&scenario, path, &|report| {
                    fleet::file_away(&source.name, report, || {
                        folder.write_report(report, self.output.svg)
                    })
                })
            },
        )
    }
}

#[derive(Debug, clap::Args)]
pub struct Sweep {
    /// Add a setting to the sweep: hpa.minReplicas=2,4,8 or hpa.minReplicas='{from: 2, to: 20, step: 2}'; repeatable
    #[arg(long, value_name = "PATH=VALUES", value_parser = pair)]
    vary: Vec<(String, String)>,
    #[command(flatten)]
    input: Input,
    #[command(flatten)]
    output: Output,
}

impl Sweep {
    pub fn run(&self) -> Result<Status> {
        if let Some(((path, _), _)) = self
            .vary
            .iter()
            .zip(0..)
            .find(|(own, index)| self.vary[..*index].iter().any(|other| other.0 == own.0))
        {
            return Err(error!("--vary names {path} twice").help("list all its values in one"));
        }
        let axis = |(path, values): &(String, String)| {
            let written = if values.trim_start().starts_with(['[', '{']) {
                values.clone()
            } else {
                format!("[{values}]")
            };
            Ok((KeyPath::of("sweep").key(path), parse_value(&written)?))
        };
        let scenario = self
            .input
            .open(self.vary.iter().map(axis).collect::<Result<_>>()?)?;
        let folder = self.output.open(&scenario)?;
        let sweep = study::sweep::Sweep::new(&scenario, &Bar::new())?;
        self.output
            .deliver(&report::sweep::report(&sweep), &folder)
            .map(|()| Status::Done)
    }
}

#[derive(Debug, clap::Args)]
pub struct Backtest {
    /// Search for the start-up time, the readings' interval and delay, and the tick's phase; write fitted.yaml
    #[arg(long)]
    fit: bool,
    #[command(flatten)]
    input: Input,
    #[command(flatten)]
    output: Output,
}

impl Backtest {
    pub fn run(&self) -> Result<Status> {
        let scenario = self.input.open(Vec::new())?;
        let folder = self.output.open(&scenario)?;
        let backtest = study::backtest::Backtest::new(&scenario, self.fit, &Bar::new())?;
        self.output
            .deliver(&report::backtest::report(&backtest, &folder.path)?, &folder)
            .map(|()| Status::Done)
    }
}

#[derive(Debug, clap::Args)]
pub struct Explain {
    /// A date, a time of day in UTC, or the time since the run's start, such as 900 or 2d4h
    #[arg(long, value_name = "TIME")]
    at: Option<String>,
    #[command(flatten)]
    input: Input,
    #[command(flatten)]
    style: Style,
    /// Also write the answer there, as explain.json
    #[arg(short, long, value_name = "DIR", help_heading = "Output")]
    out: Option<std::path::PathBuf>,
}

impl Explain {
    pub fn run(&self) -> Result<Status> {
        let scenario = self.input.open(Vec::new())?;
        let mut report = match &self.at {
            Some(moment) => report::explain::decision(&scenario, &explain::at(&scenario, moment)?),
            None => {
                let (overloads, waste) = episodes::survey(&scenario);
                report::explain::survey(&scenario, &overloads, &waste)
            }
        };
        let folder = self
            .out
            .as_deref()
            .map(|path| Folder::open(path, &scenario.input_files()))
            .transpose()?;
        report.text_file("explain.json", report::render::json(&report));
        let names = folder
            .as_ref()
            .map(|folder| folder.write_files(&report))
            .transpose()?;
        self.style
            .show(&report, folder.as_ref().zip(names.as_deref()))
            .map(|()| Status::Done)
    }
}
