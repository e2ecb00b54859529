//! Tells a part of a log that is missing from a time without requests.

use std::ops::Range;

use crate::base::units::Seconds;

/// A shorter silence is taken at its word.
const SHORTEST_HOLE: usize = 300;
/// A hole is this many times as long as any silence near it.
const CONTRAST: usize = 20;
/// With fewer busy seconds than this on one side, nothing shows that requests kept coming.
const FEWEST_BUSY_SECONDS: usize = 30;
const DAY: usize = Seconds::DAY.0 as usize;

/// `is_busy` tells for each second whether it has an entry. A hole is a long silence amid steady
/// traffic, at a time of day that is not silent on the day before or after.
pub fn holes(is_busy: &[bool]) -> Vec<Range<usize>> {
    let mut silences = Vec::new();
    let mut start = 0;
    for run in is_busy.chunk_by(|a, b| a == b) {
        if !run[0] && run.len() >= SHORTEST_HOLE {
            silences.push(start..start + run.len());
        }
        start += run.len();
    }
    let is_silent = |second: usize| {
        let next = silences.partition_point(|silence| silence.end <= second);
        silences.get(next).is_some_and(|next| next.start <= second)
    };
    let is_hole = |silence: &&Range<usize>| {
        let length = silence.len();
        let before = &is_busy[silence.start.saturating_sub(length)..silence.start];
        let after = &is_busy[silence.end..is_busy.len().min(silence.end + length)];
        let middle = silence.start + length / 2;
        let mut other_days = middle.checked_sub(DAY).into_iter().chain([middle + DAY]);
        let recurs = length < DAY && other_days.any(is_silent);
        !recurs && is_steady(before, length) && is_steady(after, length)
    };
    silences.iter().filter(is_hole).cloned().collect()
}

/// Marks each hole as missing. Its first second gets the mean of the minutes before it, since that
/// value holds through the gap, and the last second with an entry is no fair sample.
pub fn leave_out(holes: &[Range<usize>], sums: &mut [f64]) {
    for hole in holes {
        let before = &sums[hole.start.saturating_sub(SHORTEST_HOLE)..hole.start];
        let mean = before.iter().sum::<f64>() / before.len() as f64;
        sums[hole.clone()].fill(f64::NAN);
        sums[hole.start] = mean;
    }
}

fn is_steady(is_busy: &[bool], hole_length: usize) -> bool {
    let busy_seconds = is_busy.iter().filter(|&&is_busy| is_busy).count();
    let mut silences = is_busy.split(|&is_busy| is_busy);
    busy_seconds >= FEWEST_BUSY_SECONDS
        && silences.all(|silence| CONTRAST * silence.len() <= hole_length)
}
