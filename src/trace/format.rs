//! What a user can say about how a table is written.
//!
//! The doc comments here are also the help of the flags and the descriptions in the schema.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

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
    /// Which comes first, where 01/02/2026 or 26-01-05 could be either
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
    /// What each row is [default: told from the columns and the pace of the rows]
    #[cfg_attr(feature = "cli", arg(long, value_name = "KIND"))]
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rows: Option<Rows>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize, Serialize, JsonSchema)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[serde(rename_all = "kebab-case")]
pub enum Rows {
    /// Values that hold until the next row.
    Samples,
    /// Requests or other events, which are counted by the second.
    Requests,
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
#[expect(
    clippy::enum_variant_names,
    reason = "these are the values that users write"
)]
pub enum DateOrder {
    DayFirst,
    MonthFirst,
    YearFirst,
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
    /// A date in digits alone, from 20260105 to 20260105143000.
    CompactDate,
}
