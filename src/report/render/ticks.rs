//! Where an axis has its labels, and what they say.

use plotters::coord::ranged1d::Ranged;
use plotters::coord::types::RangedCoordf64;

use crate::base::words::{duration, number};
use crate::report::figure::YAxis;

pub type Ticks = Vec<(f64, String)>;

pub fn numbers(from: f64, to: f64, most: usize) -> Ticks {
    RangedCoordf64::from(from..to)
        .key_points(most)
        .into_iter()
        .map(|value| (value, compact(value)))
        .collect()
}

fn compact(value: f64) -> String {
    let large = [(1e12, "T"), (1e9, "G"), (1e6, "M")]
        .into_iter()
        .find(|own| value >= own.0);
    large.map_or_else(
        || number((value * 1e9).round() / 1e9),
        |(size, suffix)| number(value / size) + suffix,
    )
}

pub fn vertical(axis: YAxis, top: f64) -> Ticks {
    match axis {
        YAxis::Number => numbers(0.0, top, 6),
        YAxis::Percent => numbers(0.0, top, 6)
            .into_iter()
            .map(|(value, text)| (value, text + "%"))
            .collect(),
        YAxis::Duration => {
            let steps = [
                0.0,
                10.0,
                60.0,
                300.0,
                1200.0,
                3600.0,
                14_400.0,
                86_400.0,
                604_800.0,
                2_592_000.0,
            ];
            steps
                .into_iter()
                .filter(|&step| step <= top)
                .map(|step| (step, duration(step)))
                .collect()
        }
    }
}

/// Round times: on the clock, in UTC, if there is an `epoch`, and otherwise since the start.
pub fn times(end: f64, epoch: Option<i64>, most: usize) -> Ticks {
    const DAY: i64 = 86_400;
    let within_day = [
        1, 5, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 10_800, 21_600, 43_200,
    ];
    let mut steps = within_day
        .into_iter()
        .chain([1, 2, 7, 14, 28, 91, 182, 364, 728].map(|days| days * DAY));
    let step = steps
        .find(|&step| end / step as f64 <= most as f64)
        .unwrap_or(end as i64);
    let label = |elapsed: i64| match epoch
        .and_then(|epoch| jiff::Timestamp::from_second(epoch + elapsed).ok())
    {
        None => duration(elapsed as f64),
        Some(time) if step >= 28 * DAY => time.strftime("%-d %b %Y").to_string(),
        Some(time) if time.as_second() % DAY == 0 => time.strftime("%a %-d %b").to_string(),
        Some(time) => time
            .strftime(if step < 60 { "%H:%M:%S" } else { "%H:%M" })
            .to_string(),
    };
    // The Unix epoch was a Thursday, and weeks begin on Mondays.
    let first = epoch.map_or(0, |epoch| (4 * DAY - epoch).rem_euclid(step));
    (first..=end as i64)
        .step_by(step as usize)
        .map(|elapsed| (elapsed as f64, label(elapsed)))
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn time_labels_are_round() {
        let labels = |end, epoch| {
            times(end, epoch, 4)
                .into_iter()
                .map(|tick| tick.1)
                .collect::<Vec<_>>()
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
