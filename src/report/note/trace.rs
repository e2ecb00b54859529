//! The wording of notes about a trace that was read.

use std::fmt;

use crate::base::words;
use crate::note::TraceNote;

const CLOUD_WATCH_HAS_MORE_PAGES: &str =
    "CloudWatch has more pages than this one (NextToken), so samples are missing.";
const CLOUD_MONITORING_HAS_MORE_PAGES: &str = "Cloud Monitoring has more pages than this one (nextPageToken), \
    so series or samples are missing.";
const PARTIAL_ANSWER: &str = "The server's answer is partial (isPartial): some of its storage did not answer, \
    so the load may be too low. Fetch it again.";
const INSTANT_VECTOR: &str = "This is an instant vector, with no range of time, so it cannot be replayed: \
    use /api/v1/query_range.";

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
                "`{series}` holds totals, and is written as its rate a second."
            ),
            Self::CloudWatchHasMorePages => f.write_str(CLOUD_WATCH_HAS_MORE_PAGES),
            Self::CloudMonitoringHasMorePages => f.write_str(CLOUD_MONITORING_HAS_MORE_PAGES),
            Self::PrometheusWarning { message } => write!(f, "Prometheus warns: {message}"),
            Self::PartialAnswer => f.write_str(PARTIAL_ANSWER),
            Self::InstantVector => f.write_str(INSTANT_VECTOR),
            Self::UnitConverted { unit, factor } => write!(
                f,
                "Values with the unit `{unit}` are multiplied by {factor}."
            ),
            Self::ScaleReplacesUnit {
                signal,
                unit,
                factor,
            } => write!(
                f,
                "`{signal}` has the unit `{unit}`, and its scale or percentOf is used in place of \
                 that unit's factor of {factor}. Check that it includes that factor."
            ),
            Self::PercentMayBeFraction { signal } => write!(
                f,
                "`{signal}` never exceeds 1.5%. If the file holds fractions, in which 1 is 100%, \
                 give the signal `scale: 100`."
            ),
            Self::RowsAreRequests { file } => write!(
                f,
                "Each row of {file} is a request, so rows are counted and columns are summed by \
                 the second (--rows)."
            ),
            Self::RowsMayBeRequests { signal } => write!(
                f,
                "If each row of `{signal}` is a request, pass --rows requests \
                 (trace.format.rows) to add them up by the second."
            ),
            Self::LinesWithoutRequest {
                file,
                lines,
                first_line,
            } => write!(
                f,
                "There is no request in {} of {file}; the first is line {first_line}.",
                words::count(*lines, "line")
            ),
            Self::RepeatedHour { from } => write!(
                f,
                "The clocks repeat the hour from {from}, and the order of the rows does not tell \
                 its two passes apart, so all are put in the first. Export the times in UTC."
            ),
            Self::AssumedYearLast { date } => write!(
                f,
                "`{date}` could have the year first or last, and is read with it last. \
                 Settle it with --date-order year-first, day-first or month-first."
            ),
        }
    }
}
