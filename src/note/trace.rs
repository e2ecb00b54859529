//! What a user should know about a trace that was read.

use crate::base::error::Error;

/// An assumption or a warning about a trace that was read.
#[derive(Debug, Clone, PartialEq, serde::Serialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
#[non_exhaustive]
pub enum TraceNote {
    /// A table has times without a zone and none was given, so they are read as UTC.
    AssumedUtc,
    /// A row such as `Total` was passed over.
    SummaryRow {
        /// The file that has the row.
        file: String,
        /// The row's first word.
        label: String,
    },
    /// A cell is not a number, so its series cannot be replayed.
    UnreadableCell {
        /// The error that using the series would give.
        #[serde(serialize_with = "as_text")]
        error: Error,
    },
    /// Some series have no finite value.
    EmptySeries {
        /// Their names.
        names: Vec<String>,
    },
    /// A counter, or a series of totals for each interval, was converted to a rate.
    TotalWrittenAsRate {
        /// The name of the series.
        series: String,
    },
    /// The file holds only one page of CloudWatch's answer.
    CloudWatchHasMorePages,
    /// The file holds only one page of Cloud Monitoring's answer.
    CloudMonitoringHasMorePages,
    /// Prometheus sent a warning with its answer.
    PrometheusWarning {
        /// The warning, in the server's words.
        message: String,
    },
    /// The server marked its answer as partial.
    PartialAnswer,
    /// Prometheus answered for one instant, not for a range of time.
    InstantVector,
    /// Values were converted from the unit that the file declares.
    UnitConverted {
        /// The unit, as the file spells it.
        unit: String,
        /// What the values were multiplied by.
        factor: f64,
    },
    /// A signal's own `scale` is used in place of the conversion that its unit calls for.
    ScaleReplacesUnit {
        /// The name of the signal.
        signal: String,
        /// The unit, as the file spells it.
        unit: String,
        /// What the unit would have multiplied the values by.
        factor: f64,
    },
    /// A signal is taken as a percentage, and is so low throughout that it may be a fraction.
    PercentMayBeFraction {
        /// The name of the signal.
        signal: String,
    },
    /// A table's rows look like requests, so they are counted by the second.
    RowsAreRequests {
        /// The file that has the table.
        file: String,
    },
    /// Many of a signal's rows share their second, so they may be requests and not samples.
    RowsMayBeRequests {
        /// The name of the signal.
        signal: String,
    },
    /// Some lines of an access log record no request, and were passed over.
    LinesWithoutRequest {
        /// The log.
        file: String,
        /// How many such lines there are.
        lines: usize,
        /// The number of the first.
        first_line: usize,
    },
    /// The order of the rows does not tell apart the two passes through an hour that the clocks repeat.
    RepeatedHour {
        /// When the first pass begins, in RFC 3339.
        from: String,
    },
    /// A date's two-digit year could be first or last, and is taken to be last.
    AssumedYearLast {
        /// The first such date, as it is written.
        date: String,
    },
}

fn as_text<S: serde::Serializer>(error: &Error, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_str(error)
}

impl From<TraceNote> for super::Note {
    fn from(note: TraceNote) -> Self {
        Self::Trace(note)
    }
}
