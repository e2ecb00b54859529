//! Series of numbers over time: read from exports, generated, and combined. Nothing here knows Kubernetes.

pub mod generate;
pub mod json;
pub mod points;
mod series;
mod table;
pub mod time;

use std::path::Path;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::base::error::{Place, Result, error};
use crate::base::source::Source;
pub use series::{Measure, Series, Trace};

const MAX_BYTES: u64 = 2 << 30;
/// In all series of a file together.
pub const MAX_SAMPLES: usize = 50_000_000;

/// How to read a table, where its contents leave that open.
#[derive(Debug, Clone, Default, PartialEq, Deserialize, Serialize, JsonSchema)]
#[cfg_attr(feature = "cli", derive(clap::Args))]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
#[cfg_attr(feature = "cli", command(next_help_heading = "Reading a table"))]
pub struct Format {
    /// The character between cells [default: the one that fits]
    #[cfg_attr(feature = "cli", arg(long, value_name = "CHAR"))]
    pub delimiter: Option<char>,
    /// The decimal mark, where 1,234 could be either
    #[cfg_attr(feature = "cli", arg(long))]
    pub decimal: Option<Decimal>,
    /// Which comes first, where 01/02/2026 could be either
    #[cfg_attr(feature = "cli", arg(long, value_name = "ORDER"))]
    pub date_order: Option<DateOrder>,
    /// The IANA zone of times that state none [default: UTC]
    #[cfg_attr(feature = "cli", arg(long, value_name = "ZONE"))]
    pub timezone: Option<String>,
    /// The column that holds the time
    #[cfg_attr(feature = "cli", arg(long, value_name = "NAME"))]
    pub time_column: Option<String>,
    /// What a plain number in the time column counts [default: seconds, or Unix time by its size]
    #[cfg_attr(feature = "cli", arg(long, value_name = "UNIT"))]
    pub time_unit: Option<TimeUnit>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize, Serialize, JsonSchema)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[serde(rename_all = "kebab-case")]
pub enum Decimal {
    Point,
    Comma,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize, Serialize, JsonSchema)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[serde(rename_all = "kebab-case")]
pub enum DateOrder {
    DayFirst,
    MonthFirst,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize, Serialize, JsonSchema)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[serde(rename_all = "kebab-case")]
pub enum TimeUnit {
    Milliseconds,
    Seconds,
    Minutes,
    Hours,
    /// A spreadsheet's serial date: days since 30 December 1899.
    SerialDate,
}

pub fn read(path: &Path, format: &Format) -> Result<Trace> {
    parse(&Source::read(path, MAX_BYTES)?, format)
}

/// Goes by the contents, since exports are often saved under any name.
pub fn parse(source: &Source, format: &Format) -> Result<Trace> {
    let mut marks = source.text.chars().filter(|c| !c.is_whitespace());
    let trace = match (marks.next(), marks.next()) {
        (None, _) => Err(error!("the file is empty")),
        (Some('{'), _) | (Some('['), Some('{' | '[' | ']')) => json::read(source),
        (Some('<'), _) => Err(error!("this is XML or HTML, which hpasim does not read")
            .help("export CSV; for JMeter, set jmeter.save.saveservice.output_format=csv")),
        _ => table::read(source, format),
    };
    trace.map_err(|cause| cause.at(Place::file(&source.name)))
}
