//! Where an axis has its labels, and what they say.

use jiff::Timestamp;
use plotters::coord::ranged1d::Ranged;
use plotters::coord::types::RangedCoordf64;

use crate::base::words::{duration, number};
use crate::report::render::figure::YAxis;

const MINUTE: i64 = 60;
const HOUR: i64 = 60 * MINUTE;
const DAY: i64 = 24 * HOUR;
const MAX_VERTICAL_TICKS: usize = 6;

/// The labels of a logarithmic axis of durations.
const DURATIONS: [i64; 10] = [
    0,
    10,
    MINUTE,
    5 * MINUTE,
    20 * MINUTE,
    HOUR,
    4 * HOUR,
    DAY,
    7 * DAY,
    30 * DAY,
];

/// The labels of a logarithmic axis of percentages.
const PERCENTAGES: [f64; 11] = [0.0, 0.05, 0.1, 0.2, 0.5, 1.0, 2.0, 5.0, 10.0, 20.0, 50.0];

/// The round distances between the labels of a time axis: a unit, and its multiples.
const TIME_STEPS: [(i64, &[i64]); 4] = [
    (1, &[1, 5, 15, 30]),
    (MINUTE, &[1, 2, 5, 10, 15, 30]),
    (HOUR, &[1, 2, 3, 6, 12]),
    (DAY, &[1, 2, 7, 14, 28, 91, 182, 364, 728]),
];

#[derive(Debug)]
pub struct Tick {
    pub value: f64,
    pub label: String,
}

pub fn vertical(axis: YAxis, top: f64) -> Vec<Tick> {
    match axis {
        YAxis::Number => numbers(0.0, top, MAX_VERTICAL_TICKS),
        YAxis::Percent => {
            let mut ticks = numbers(0.0, top, MAX_VERTICAL_TICKS);
            for tick in &mut ticks {
                tick.label.push('%');
            }
            ticks
        }
        YAxis::LogPercent => PERCENTAGES
            .into_iter()
            .filter(|&value| value <= top)
            .map(|value| Tick {
                value,
                label: format!("{value}%"),
            })
            .collect(),
        YAxis::Duration => DURATIONS
            .into_iter()
            .map(|seconds| seconds as f64)
            .filter(|&value| value <= top)
            .map(|value| Tick {
                value,
                label: duration(value),
            })
            .collect(),
    }
}

pub fn numbers(from: f64, to: f64, max_count: usize) -> Vec<Tick> {
    RangedCoordf64::from(from..to)
        .key_points(max_count)
        .into_iter()
        .map(|value| Tick {
            value,
            label: compact(value),
        })
        .collect()
}

fn compact(value: f64) -> String {
    for (unit, suffix) in [(1e12, "T"), (1e9, "G"), (1e6, "M")] {
        if value >= unit {
            return number(value / unit) + suffix;
        }
    }
    // Rounding removes what floating point has added to a round number.
    number((value * 1e9).round() / 1e9)
}

/// Round times: on the clock, in UTC, if there is an `epoch`, and otherwise since the start.
pub fn times(end: f64, epoch: Option<i64>, max_count: usize) -> Vec<Tick> {
    let step = time_step(end, max_count);
    // The Unix epoch was a Thursday, and weeks begin on Mondays.
    let first = epoch.map_or(0, |epoch| (4 * DAY - epoch).rem_euclid(step));
    (first..=end as i64)
        .step_by(step as usize)
        .map(|elapsed| Tick {
            value: elapsed as f64,
            label: time_label(elapsed, epoch, step),
        })
        .collect()
}

/// The shortest round step that needs no more than `max_count` labels.
fn time_step(end: f64, max_count: usize) -> i64 {
    for (unit, multiples) in TIME_STEPS {
        for multiple in multiples {
            let step = unit * multiple;
            if end / step as f64 <= max_count as f64 {
                return step;
            }
        }
    }
    end as i64
}

fn time_label(elapsed: i64, epoch: Option<i64>, step: i64) -> String {
    let Some(Ok(time)) = epoch.map(|epoch| Timestamp::from_second(epoch + elapsed)) else {
        return duration(elapsed as f64);
    };
    let format = if step >= 28 * DAY {
        "%-d %b %Y"
    } else if time.as_second() % DAY == 0 {
        "%a %-d %b"
    } else if step < MINUTE {
        "%H:%M:%S"
    } else {
        "%H:%M"
    };
    time.strftime(format).to_string()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn time_labels_are_round() {
        let labels = |end, epoch| -> Vec<String> {
            let ticks = times(end, epoch, 4);
            ticks.into_iter().map(|tick| tick.label).collect()
        };
        assert_eq!(labels(600.0, None), ["0s", "5m", "10m"]);
        assert_eq!(
            labels(86_400.0, Some(1_709_654_760)),
            ["18:00", "Wed 6 Mar", "06:00", "12:00"]
        );
        assert_eq!(
            labels(20.0 * 86_400.0, Some(1_709_654_760)),
            ["Mon 11 Mar", "Mon 18 Mar", "Mon 25 Mar"]
        );
    }
}
