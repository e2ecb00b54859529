//! The hour that a zone's clocks show twice when they go back.

use std::ops::Range;

use jiff::Timestamp;
use jiff::tz::TimeZone;

use super::Millis;

/// The first of the two passes through a repeated hour.
struct Fold(Range<Millis>);

/// Local times in a repeated hour are read as its first pass. This moves those of the second pass
/// to their true time, going by the order of the rows, oldest or newest first.
///
/// Returns the start of an hour in which that order does not tell the passes apart.
pub fn unfold(times: &mut [Millis], zone: &TimeZone) -> Option<Millis> {
    let folds = folds_over(times, zone)?;
    if folds.is_empty() {
        return None;
    }
    let direction: i64 = times.array_windows().map(|[a, b]| b.cmp(a) as i64).sum();
    if direction < 0 {
        times.reverse();
    }
    let fold_of = |time: &Millis| {
        let index = folds.partition_point(|fold| fold.0.end <= *time);
        let is_inside = folds.get(index)?.0.contains(time);
        is_inside.then_some(index)
    };
    let mut doubtful = None;
    let total = times.len();
    let runs = times.chunk_by_mut(|a, b| fold_of(a) == fold_of(b));
    for (position, run) in runs.enumerate() {
        let Some(index) = fold_of(&run[0]) else {
            continue;
        };
        let fold = &folds[index];
        let opens_the_trace = position == 0 && run.len() < total;
        match fold.start_of_second_pass(run, opens_the_trace) {
            Some(start) => {
                for time in &mut run[start..] {
                    time.0 += fold.length();
                }
            }
            None => doubtful = Some(fold.0.start),
        }
    }
    if direction < 0 {
        times.reverse();
    }
    doubtful
}

fn folds_over(times: &[Millis], zone: &TimeZone) -> Option<Vec<Fold>> {
    let first = Timestamp::from_millisecond(times.iter().min()?.0).ok()?;
    let last = *times.iter().max()?;
    let mut offset = zone.to_offset(first);
    let mut folds = Vec::new();
    for transition in zone.following(first) {
        let end = Millis(transition.timestamp().as_millisecond());
        let set_back = i64::from(offset.seconds() - transition.offset().seconds()) * 1000;
        let start = Millis(end.0 - set_back.max(0));
        if start > last {
            break;
        }
        if set_back > 0 {
            folds.push(Fold(start..end));
        }
        offset = transition.offset();
    }
    Some(folds)
}

impl Fold {
    fn length(&self) -> i64 {
        self.0.end.0 - self.0.start.0
    }

    /// Where the clock jumps back in these neighbouring rows. None if that cannot be told.
    fn start_of_second_pass(&self, run: &[Millis], opens_the_trace: bool) -> Option<usize> {
        // A log's entries are slightly out of order, so the longest step back is the clock's.
        let step_back = |index: &usize| run[index - 1].0 - run[*index].0;
        let longest = (1..run.len()).max_by_key(step_back);
        let is_long = |index: &usize| step_back(index) * 2 >= self.length();
        match longest {
            Some(_) if (1..run.len()).filter(is_long).count() > 1 => None,
            Some(index) if step_back(&index) > 0 => Some(index).filter(is_long),
            // Hourly samples show the same time twice.
            Some(index) if step_back(&index) == 0 => (run.len() == 2).then_some(index),
            // There is one pass. If the trace goes on from it, it is the second.
            _ if opens_the_trace => Some(0),
            _ => Some(run.len()),
        }
    }
}
