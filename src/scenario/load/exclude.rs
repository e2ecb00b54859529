//! Stretches of a trace that are not to be replayed, such as an incident or a load test. The clock
//! stays as it is, and ordinary load takes their place.

use std::ops::Range;

use serde_json::json;

use super::extent::Extent;
use crate::base::error::{Result, error};
use crate::base::units::Seconds;
use crate::base::words::count;
use crate::note::{Note, Notes};
use crate::scenario::input::settings::ExcludedStretch;
use crate::scenario::overrides::{Override, end_of_list};
use crate::trace::points::Points;
use crate::trace::time::{self, Spelling, TimeReader, describe};

const MAX_STRETCHES: usize = 1000;
/// How long another day's load takes to meet the real load at each end of a stretch.
const BLEND: Seconds = Seconds(900);
const MAX_SAMPLES_OF_LINE: i64 = 100_000;

/// Reads `FROM..TO`, as `--exclude` takes it.
pub fn parse_exclusion(text: &str) -> Result<ExcludedStretch> {
    let ends = text.split_once("..");
    let Some((from, to)) = ends.filter(|(from, to)| !from.is_empty() && !to.is_empty()) else {
        return Err(error!(
            "write it as FROM..TO, such as 2026-01-08T14:00:00Z..15:30 or 2d4h..2d6h"
        ));
    };
    for end in [from, to] {
        time::moment(end, Some(0))?;
    }
    Ok(ExcludedStretch {
        from: from.trim().to_owned(),
        to: to.trim().to_owned(),
    })
}

impl ExcludedStretch {
    /// The override that adds this to the scenario's own `trace.exclude`.
    pub fn addition(&self) -> Override {
        let item = json!({"from": self.from, "to": self.to});
        (end_of_list("trace.exclude"), item)
    }

    /// As times since the start of a trace of that `length`, with which it must overlap. An end
    /// that is a time of day is the first such time after the beginning.
    pub fn range(&self, epoch: Option<i64>, length: Seconds) -> Result<Range<Seconds>> {
        let written = format!("{}..{}", self.from, self.to);
        let from = time::moment(&self.from, epoch)?;
        if epoch.is_some() && is_time_of_day(&self.from) && from + Seconds::DAY < length {
            let error = error!("`{written}` could be on any of the trace's days");
            let date = time::describe(from, epoch);
            return Err(error.help(format!("begin it with the date, such as '{date}'")));
        }
        let to = match epoch {
            Some(epoch) if is_time_of_day(&self.to) => {
                from + time::moment(&self.to, Some(epoch + from.0))?
            }
            _ => time::moment(&self.to, epoch)?,
        };
        if to <= from {
            return Err(error!("`{written}` must end after it begins"));
        }
        if to <= Seconds::ZERO || from >= length {
            return Err(error!(
                "`{written}` is outside the trace, which runs from {} to {}",
                time::describe(Seconds::ZERO, epoch),
                time::describe(length, epoch)
            ));
        }
        Ok(from..to)
    }
}

fn is_time_of_day(text: &str) -> bool {
    matches!(
        TimeReader::UTC.read(text.trim()),
        Ok((_, Spelling::TimeOfDay))
    )
}

/// The excluded stretches of one trace, in its own time: in order, and apart from each other.
pub struct Exclusions {
    stretches: Vec<Range<Seconds>>,
    /// The whole trace, its last sample included.
    extent: Range<Seconds>,
}

/// A part of an excluded stretch, and the whole days from it to the load that replaces it.
struct Loan {
    part: Range<Seconds>,
    shift: Seconds,
}

impl Exclusions {
    /// `whole` is the trace before `--from` and `--to` cut it.
    pub fn new(written: &[ExcludedStretch], whole: Extent) -> Result<Self> {
        if written.len() > MAX_STRETCHES {
            return Err(error!(
                "has {} stretches, and the limit is {MAX_STRETCHES}",
                written.len()
            ));
        }
        let extent = whole.from..whole.to + Seconds(1);
        let mut stretches = Vec::new();
        for stretch in written {
            let range = stretch.range(whole.epoch, whole.to - whole.from)?;
            let mut end = whole.from + range.end;
            if end >= whole.to {
                end = extent.end;
            }
            stretches.push(whole.from + range.start.max(Seconds::ZERO)..end);
        }
        stretches.sort_by_key(|stretch| stretch.start);
        stretches.dedup_by(|later, earlier| {
            let touches = later.start <= earlier.end;
            if touches {
                earlier.end = earlier.end.max(later.end);
            }
            touches
        });
        if stretches.first() == Some(&extent) {
            return Err(error!("this leaves nothing of the trace"));
        }
        Ok(Self { stretches, extent })
    }

    /// Those within the run, as times since its start. Each gets a note.
    pub fn within(&self, run: Extent, notes: &mut Notes) -> Vec<Range<Seconds>> {
        let mut ranges = Vec::new();
        for stretch in &self.stretches {
            let from = stretch.start.max(run.from) - run.from;
            let to = stretch.end.min(run.to) - run.from;
            if from < to {
                let loans = self.loans(stretch);
                let days_later = loans.map(|loans| loans[0].shift.0 / Seconds::DAY.0);
                let sentence = format!(
                    "The load from {} to {} is replaced by {} (trace.exclude).",
                    describe(from, run.epoch),
                    describe(to, run.epoch),
                    replacement(days_later)
                );
                notes.assume(Note::new("excluded", sentence));
                ranges.push(from..to);
            }
        }
        ranges
    }

    /// Puts ordinary load in place of each stretch.
    pub fn replace_in(&self, points: &mut Points) {
        if self.stretches.is_empty() {
            return;
        }
        let mut samples = Vec::with_capacity(points.samples.len());
        let mut kept_from = Seconds::LONG_AGO;
        for stretch in &self.stretches {
            samples.extend_from_slice(samples_in(points, &(kept_from..stretch.start)));
            let before = self.value_before(points, stretch);
            let after = samples_in(points, &(stretch.end..Seconds::NEVER)).first();
            let after = after.filter(|&&(time, _)| !self.overlaps(&(time..time + Seconds(1))));
            let ends = (before, after.map(|&(_, value)| value));
            samples.extend(match self.loans(stretch) {
                Some(loans) => borrowed(points, stretch, &loans, ends),
                None => straight_line(points, stretch, ends),
            });
            kept_from = stretch.end;
        }
        samples.extend_from_slice(samples_in(points, &(kept_from..Seconds::NEVER)));
        points.samples = samples;
    }

    fn value_before(&self, points: &Points, stretch: &Range<Seconds>) -> Option<f64> {
        let &(time, value) = samples_in(points, &(Seconds::LONG_AGO..stretch.start)).last()?;
        (!self.overlaps(&(time..time + Seconds(1)))).then_some(value)
    }

    fn overlaps(&self, range: &Range<Seconds>) -> bool {
        let passed = self
            .stretches
            .partition_point(|stretch| stretch.end <= range.start);
        let next = self.stretches.get(passed);
        next.is_some_and(|stretch| stretch.start < range.end)
    }

    /// One for each day of the stretch, or None if some hours are ordinary on no other day.
    fn loans(&self, stretch: &Range<Seconds>) -> Option<Vec<Loan>> {
        let starts = (stretch.start.0..stretch.end.0).step_by(Seconds::DAY.0 as usize);
        let parts = starts
            .map(Seconds)
            .map(|start| start..stretch.end.min(start + Seconds::DAY));
        parts.map(|part| self.nearest_loan(part)).collect()
    }

    /// Of two days that are as near, the earlier is taken.
    fn nearest_loan(&self, part: Range<Seconds>) -> Option<Loan> {
        let days = (self.extent.end - self.extent.start).0 / Seconds::DAY.0;
        let is_ordinary = |&shift: &Seconds| {
            let other = part.start + shift..part.end + shift;
            self.extent.start <= other.start
                && other.end <= self.extent.end
                && !self.overlaps(&other)
        };
        let shift = (1..=days)
            .flat_map(|days| [-days, days])
            .map(|days| Seconds(days * Seconds::DAY.0))
            .find(is_ordinary)?;
        Some(Loan { part, shift })
    }
}

/// The real values just before and just after a stretch, where there are any.
type Ends = (Option<f64>, Option<f64>);

fn samples_in<'a>(points: &'a Points, range: &Range<Seconds>) -> &'a [(Seconds, f64)] {
    let count_before = |end: Seconds| points.samples.partition_point(|&(time, _)| time < end);
    &points.samples[count_before(range.start)..count_before(range.end)]
}

fn borrowed(
    points: &Points,
    stretch: &Range<Seconds>,
    loans: &[Loan],
    (before, after): Ends,
) -> Vec<(Seconds, f64)> {
    let mut samples = Vec::new();
    for Loan { part, shift } in loans {
        let second = part.start + *shift + Seconds(1);
        let held = samples_in(points, &(Seconds::LONG_AGO..second)).last();
        samples.push((part.start, held.unwrap_or(&points.samples[0]).1));
        let later = samples_in(points, &(second..part.end + *shift));
        samples.extend(later.iter().map(|&(time, value)| (time - *shift, value)));
    }
    let jump_in = before.map_or(0.0, |real| real - samples[0].1);
    let jump_out = after.map_or(0.0, |real| real - samples[samples.len() - 1].1);
    let blend = BLEND
        .as_f64()
        .min((stretch.end - stretch.start).as_f64() / 2.0);
    let weight = |from_end: Seconds| (1.0 - from_end.as_f64() / blend).max(0.0);
    for (time, value) in &mut samples {
        *value += jump_in * weight(*time - stretch.start) + jump_out * weight(stretch.end - *time);
        *value = value.max(0.0);
    }
    samples
}

fn straight_line(
    points: &Points,
    stretch: &Range<Seconds>,
    (before, after): Ends,
) -> Vec<(Seconds, f64)> {
    let first = before.or(after).unwrap_or(0.0);
    let last = after.unwrap_or(first);
    let length = stretch.end - stretch.start;
    let step = points.step().unwrap_or(length).0;
    let step = step.max(length.0 / MAX_SAMPLES_OF_LINE);
    let sample = |elapsed: i64| {
        let value = first + (last - first) * elapsed as f64 / length.as_f64();
        (stretch.start + Seconds(elapsed), value)
    };
    (0..length.0).step_by(step as usize).map(sample).collect()
}

fn replacement(days_later: Option<i64>) -> String {
    match days_later {
        Some(days) if days < 0 => format!("the same hours {} earlier", count(-days, "day")),
        Some(days) => format!("the same hours {} later", count(days, "day")),
        None => "a straight line, since no other day has those hours".into(),
    }
}
