//! A web server's access log, in the common or the combined format, or in Envoy's.

use std::sync::Arc;

use jiff::Timestamp;

use super::{entries, opening, sum_by_second};
use crate::base::error::{Place, Result, error};
use crate::base::source::Source;
use crate::base::words::count;
use crate::note::{Note, Notes};
use crate::trace::Trace;
use crate::trace::time::Millis;

/// A container's log may begin with the server's own messages, so any early line will do.
pub fn is_log(text: &str) -> bool {
    // A doubled quote is that of a CSV cell, which only cites a log.
    let mut lines = lines_of(opening(text));
    lines.any(|line| time_of(line).is_some() && !line.contains("] \"\""))
}

pub fn read(source: &Source) -> Result<Trace> {
    let mut times = Vec::new();
    let mut other_lines = 0;
    let mut first_other_line = None;
    for (line, number) in lines_of(&source.text).zip(1..) {
        if let Some(time) = time_of(line) {
            times.push(time);
        } else if !line.trim().is_empty() {
            other_lines += 1;
            first_other_line.get_or_insert(number);
        }
    }
    let mut notes = Notes::default();
    if let Some(first_line) = first_other_line {
        if other_lines > times.len() {
            let error = error!(
                "{} of the log's {} lines hold no request that can be read; this is the first",
                other_lines,
                other_lines + times.len()
            );
            let help = "a request is a line in the common, the combined or Envoy's format. Write \
                the others in that form or, if they are no requests, remove them";
            return Err(error.help(help).at(Place::line(&source.name, first_line)));
        }
        let sentence = format!(
            "There is no request in {} of {}; the first is line {first_line}.",
            count(other_lines, "line"),
            source.name
        );
        notes.warn(Note::new("lines-without-request", sentence));
    }
    Ok(Trace {
        file: source.name.clone(),
        series: sum_by_second(vec![entries(Arc::new(times))])?,
        has_clock: true,
        notes,
    })
}

fn lines_of(text: &str) -> impl Iterator<Item = &str> {
    text.lines().flat_map(|line| line.split('\r'))
}

/// The time in brackets before the quoted request: `[05/Jan/2026:10:00:00 +0100] "GET / …`.
fn time_of(line: &str) -> Option<Millis> {
    let (before, _) = line.split_once("] \"")?;
    let (_, text) = before.rsplit_once('[')?;
    let time = Timestamp::strptime("%d/%b/%Y:%H:%M:%S%.f %z", text).or_else(|_| text.parse());
    Millis::from_seconds(time.ok()?.as_second() as f64)
}
