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
    /// A series of totals for each interval was converted to a rate.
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
}

fn as_text<S: serde::Serializer>(error: &Error, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_str(error)
}

impl From<TraceNote> for super::Note {
    fn from(note: TraceNote) -> Self {
        Self::Trace(note)
    }
}
