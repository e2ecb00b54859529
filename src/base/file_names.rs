//! The names of the files that hpasim writes, and that it must know again when it meets them.

pub const SUMMARY_FILE: &str = "summary.json";
pub const PAGE_FILE: &str = "report.html";
pub const SCENARIO_FILE: &str = "scenario.yaml";
pub const TRACE_FILE: &str = "trace.csv";
pub const FITTED_FILE: &str = "fitted.yaml";
