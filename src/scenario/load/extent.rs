//! The part of a trace that a run covers.

use super::signal::{Binder, BoundSignal};
use crate::base::error::{Error, ErrorKind, Result, error};
use crate::base::units::Seconds;
use crate::base::words::duration;
use crate::note::{Note, Notes};
use crate::scenario::input::settings::TraceSettings;
use crate::trace::Trace;
use crate::trace::time::{self, TimeReader};

/// Its ends are in the trace's own time.
#[derive(Debug, Clone, Copy)]
pub struct Extent {
    pub from: Seconds,
    pub to: Seconds,
    /// The Unix time of `from`, if it is known.
    pub epoch: Option<i64>,
}

impl Extent {
    /// From when every signal has a value to the last sample of any.
    pub fn of(
        binder: &Binder<'_>,
        signals: &[BoundSignal<'_>],
        records: &[&BoundSignal<'_>],
        notes: &mut Notes,
    ) -> Result<Self> {
        let mut extents: Vec<_> = signals.iter().map(BoundSignal::extent).collect();
        let mut traces: Vec<_> = signals
            .iter()
            .chain(records.iter().copied())
            .map(|signal| signal.trace)
            .collect();
        // With no signal, as for a cron trigger alone, the trace still says how long the run is.
        if let Some(trace) = binder.main
            && signals.is_empty()
        {
            extents.extend(extent_of(trace));
            traces.push(trace);
        }
        let mut extent = Self::shared(&extents, &traces, notes)?;
        if let Some(start) = &binder.settings.start {
            let epoch = unix_time(start).map_err(|error| error.of_kind(ErrorKind::Setting))?;
            extent.epoch = Some(epoch);
        }
        Ok(extent)
    }

    /// `extents` has the times of each signal's first and last samples.
    fn shared(
        extents: &[(Seconds, Seconds)],
        traces: &[&Trace],
        notes: &mut Notes,
    ) -> Result<Self> {
        let firsts = extents.iter().map(|&(first, _)| first);
        let lasts = extents.iter().map(|&(_, last)| last);
        let (Some(from), Some(to)) = (firsts.clone().max(), lasts.clone().max()) else {
            return Err(error!("the scenario has no load")
                .help("give --trace FILE, or `trace` in the scenario"));
        };
        let trace = traces[0];
        if let Some(other) = traces
            .iter()
            .find(|other| other.has_clock != trace.has_clock)
        {
            return Err(error!(
                "of {} and {}, one has dates and the other only seconds",
                trace.file, other.file
            ));
        }
        if from == to {
            return Err(trace.error(one_moment_only(notes)));
        }
        if lasts.min() < Some(from) {
            return Err(trace.error(error!("the signals have no time in common")));
        }
        let earliest = firsts.min().unwrap_or(from);
        if earliest < from {
            let sentence = format!(
                "The run starts {} in, when every signal has a value.",
                duration((from - earliest).as_f64())
            );
            notes.assume(Note::new("late-start", sentence));
        }
        Ok(Self {
            from,
            to,
            epoch: trace.has_clock.then_some(from.0),
        })
    }

    /// Applies `trace.from` and `trace.to`.
    pub fn cut(self, settings: &TraceSettings) -> Result<Self> {
        let epoch = self.epoch;
        let mut from = self.from;
        if let Some(text) = &settings.from {
            from += time::moment(text, epoch)?.max(Seconds::ZERO);
        }
        let mut to = self.to;
        if let Some(text) = &settings.to {
            to = to.min(self.from + time::moment(text, epoch)?);
        }
        if from >= to {
            let begins = time::describe(Seconds::ZERO, epoch);
            let ends = time::describe(self.to - self.from, epoch);
            return Err(error!(
                "--from and --to leave nothing of the trace, which runs from {begins} to {ends}"
            ));
        }
        Ok(Self {
            from,
            to,
            epoch: epoch.map(|epoch| epoch + (from - self.from).0),
        })
    }
}

fn extent_of(trace: &Trace) -> Option<(Seconds, Seconds)> {
    let times = trace.series.iter().flat_map(|series| series.times.iter());
    let first = times.clone().min()?;
    let last = times.max()?;
    Some((first.whole_seconds(), last.whole_seconds()))
}

/// The warnings so far go with this error, since they often say where the other samples went.
fn one_moment_only(notes: &Notes) -> Error {
    let warnings: String = notes
        .warnings
        .iter()
        .map(|note| format!(" {note}"))
        .collect();
    error!("the trace has samples of one moment only, and a replay needs at least two.{warnings}")
}

fn unix_time(start: &str) -> Result<i64> {
    match TimeReader::UTC.read(start) {
        Ok((time, spelling)) if spelling.has_clock() => Ok(time.whole_seconds().0),
        _ => Err(error!(
            "trace.start: `{start}` is not a date such as 2026-01-05T00:00:00Z"
        )),
    }
}
