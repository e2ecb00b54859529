//! What `trace fetch` shows and writes.

use std::path::Path;

use super::trace::{show, write_csv};
use super::{Block, Report};
use crate::base::words;
use crate::trace::{Series, Trace};

/// The files that `trace fetch` writes.
pub const TRACE_FILE: &str = "trace.csv";
pub const SCENARIO_FILE: &str = "scenario.yaml";

/// What was fetched, with the files for `folder`: the trace, and a scenario if there is one.
pub fn fetched<'a>(mut trace: Trace, scenario: Option<String>, folder: &Path) -> Report<'a> {
    trace.file = folder.join(TRACE_FILE).display().to_string();
    let mut report = show(&trace);
    if let Some(yaml) = scenario {
        report.text_file(SCENARIO_FILE, yaml);
        let path = words::quoted(&folder.join(SCENARIO_FILE).to_string_lossy());
        report
            .blocks
            .push(Block::Code(format!("hpasim run {path}")));
    }
    report.file(TRACE_FILE, move |out| {
        let series: Vec<&Series> = trace.series.iter().collect();
        write_csv(&series, trace.has_clock, out)
    });
    report
}
