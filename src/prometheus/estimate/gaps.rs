//! An empty result means either that there was nothing to measure, or that nothing was recorded.

use crate::base::units::Seconds;
use crate::base::words::{duration, list};
use crate::note::{Note, Notes};
use crate::prometheus::Range;
use crate::trace::Series;
use crate::trace::time::describe_date;

/// A fetch that gives less than this share of its range is warned of.
const LEAST_COVERAGE: f64 = 0.9;

/// Puts 0 at each of the range's times at which the series has no value and `is_zero` is set.
pub fn fill_with_zero(series: &mut Series, is_zero: &[bool], range: Range) {
    let mut values = range.values(series);
    for (value, &is_zero) in values.iter_mut().zip(is_zero) {
        if is_zero && !value.is_finite() {
            *value = 0.0;
        }
    }
    *series = range.series(&series.name, &values);
}

/// For each of the range's times, whether it lies in a gap between two values of the series.
pub fn inner_gaps(series: &Series, range: Range) -> Vec<bool> {
    let values = range.values(series);
    let first = values.iter().position(|value| value.is_finite());
    let last = values.iter().rposition(|value| value.is_finite());
    let is_inside = |index: usize| first.is_some_and(|first| first < index) && Some(index) < last;
    let is_gap = |(index, value): (usize, &f64)| !value.is_finite() && is_inside(index);
    values.iter().enumerate().map(is_gap).collect()
}

/// Warns once for each group of signals that cover equally little of the range.
pub fn note_coverage<'a>(all: impl Iterator<Item = &'a Series>, range: Range, notes: &mut Notes) {
    let mut groups: Vec<(usize, Seconds, Vec<String>)> = Vec::new();
    for series in all {
        let samples = series.finite();
        let Some(&(first, _)) = samples.first() else {
            continue;
        };
        if samples.len() as f64 >= LEAST_COVERAGE * range.points() as f64 {
            continue;
        }
        let is_alike = |points: usize| points.abs_diff(samples.len()) <= range.points() / 100;
        match groups.iter_mut().find(|(points, ..)| is_alike(*points)) {
            Some((.., signals)) => signals.push(series.name.clone()),
            None => groups.push((
                samples.len(),
                first.whole_seconds(),
                vec![series.name.clone()],
            )),
        }
    }
    for (points, first, signals) in groups {
        let sentence = format!(
            "Prometheus has samples of {} for only {} of the {} that were asked for, from {} on.",
            list(signals.iter().map(|signal| format!("`{signal}`"))),
            duration(points as f64 * range.step.as_f64()),
            duration((range.to - range.from).as_f64()),
            describe_date(first)
        );
        let fix = "Check its retention, and when the workload ran.";
        notes.warn(Note::new("part-of-range", sentence).with_fix(fix));
    }
}
