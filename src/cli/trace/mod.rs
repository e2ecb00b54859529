//! `hpasim trace`.

mod fetch;

use std::path::{Path, PathBuf};

use super::Status;
use super::output::{self, Style};
use crate::base::error::{Result, error};
use crate::report::folder::Folder;
use crate::report::{self, Contents};
use crate::trace::points::Points;
use crate::trace::{self, Format, Measure, Series, Trace};

#[derive(Debug, clap::Subcommand)]
pub enum Command {
    /// List each series in an export, with a sparkline
    Show {
        /// A CSV or JSON export, or - for standard input
        file: PathBuf,
        #[command(flatten)]
        format: Format,
        #[command(flatten)]
        style: Style,
    },
    /// Write an export as clean CSV: a time column, and one for each series
    Convert(Convert),
    /// Get a workload's history from Prometheus, with a scenario that is ready to run
    Fetch(Box<fetch::Args>),
}

#[derive(Debug, clap::Args)]
pub struct Convert {
    /// A CSV or JSON export, or - for standard input
    file: PathBuf,
    /// The file to write [default: standard output]
    #[arg(short, long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// Keep only the series with this name, or that match this pattern with *; repeatable
    #[arg(long, value_name = "PATTERN")]
    series: Vec<String>,
    #[command(flatten)]
    format: Format,
}

impl Command {
    pub fn run(&self) -> Result<Status> {
        match self {
            Command::Show {
                file,
                format,
                style,
            } => style
                .show(&report::trace::show(&trace::read(file, format)?), None)
                .map(|()| Status::Done),
            Command::Convert(args) => args.run().map(|()| Status::Done),
            Command::Fetch(args) => args.run(),
        }
    }
}

impl Convert {
    fn run(&self) -> Result<()> {
        let mut trace = trace::read(&self.file, &self.format)?;
        rates_for_totals(&mut trace);
        let selected = self
            .series
            .iter()
            .map(|pattern| trace.select(pattern))
            .collect::<Result<Vec<_>>>()?
            .concat();
        let series = if self.series.is_empty() {
            trace.series.iter().collect()
        } else {
            selected
        };
        if let Some(fault) = series.iter().find_map(|own| own.fault.clone()) {
            return Err(fault.help("mend the cell, or leave its column out with --series"));
        }
        if series
            .iter()
            .all(|own| own.values.iter().all(|value| !value.is_finite()))
        {
            return Err(trace.error(error!("there is no finite value to write")));
        }
        trace
            .notes
            .warnings
            .iter()
            .for_each(|warning| output::warn(&warning.to_string()));
        let contents: Contents<'_> =
            Box::new(|out| report::trace::write_csv(&series, trace.has_clock, out));
        match self.out.as_deref().filter(|path| *path != Path::new("-")) {
            None => output::to_standard_output(contents),
            Some(path) => {
                let name = path.file_name().filter(|_| !path.is_dir()).ok_or_else(|| {
                    error!("--out {} is a folder, and must name a file", path.display())
                })?;
                let folder = Folder::open(
                    path.parent().unwrap_or(Path::new("")),
                    std::slice::from_ref(&self.file),
                )?;
                folder
                    .write(&[&(name.to_string_lossy().into_owned(), contents)])
                    .map(drop)
            }
        }
    }
}

/// Clean CSV cannot say that a value is a total for its interval, and it would then be replayed as a rate.
fn rates_for_totals(trace: &mut Trace) {
    for series in trace
        .series
        .iter_mut()
        .filter(|series| series.measure == Measure::PerInterval && series.fault.is_none())
    {
        trace.notes.warn(format!(
            "`{}` is a total for each interval, and is written as its rate a second.",
            series.name
        ));
        *series = Series::new(
            &series.name,
            Points::rate_of(series)
                .samples
                .into_iter()
                .map(|(time, rate)| (time.into(), rate)),
        );
    }
}
