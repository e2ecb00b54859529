//! The wording of notes about a trace that was read.

use std::fmt;

use crate::base::words;
use crate::note::TraceNote;

impl fmt::Display for TraceNote {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::AssumedUtc => f.write_str("Times without a zone are UTC (--timezone)."),
            Self::SummaryRow { file, label } => {
                write!(f, "The `{label}` row of {file} is not a sample.")
            }
            Self::UnreadableCell { error } => write!(f, "{error}"),
            Self::EmptySeries { names } => write!(
                f,
                "There is no finite value in {}, which cannot be replayed: {}.",
                words::count(names.len(), "column"),
                words::list(names)
            ),
            Self::TotalWrittenAsRate { series } => write!(
                f,
                "`{series}` is a total for each interval, and is written as its rate a second."
            ),
            Self::CloudWatchHasMorePages => f.write_str(
                "CloudWatch has more pages than this one (NextToken), so samples are missing.",
            ),
            Self::CloudMonitoringHasMorePages => f.write_str(
                "Cloud Monitoring has more pages than this one (nextPageToken), \
                 so series or samples are missing.",
            ),
            Self::PrometheusWarning { message } => write!(f, "Prometheus warns: {message}"),
            Self::PartialAnswer => f.write_str(
                "The server's answer is partial (isPartial): some of its storage did not answer, \
                 so the load may be too low. Fetch it again.",
            ),
            Self::InstantVector => f.write_str(
                "This is an instant vector, with no range of time, so it cannot be replayed: \
                 use /api/v1/query_range.",
            ),
        }
    }
}
