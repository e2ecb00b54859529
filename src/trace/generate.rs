//! Seeded load shapes that stand in for a file, and add up.

use std::collections::{BTreeMap, VecDeque};
use std::f64::consts::TAU;

use rand::RngExt;
use rand_distr::Exp1;
use schemars::JsonSchema;
use serde::Deserialize;

use super::{MAX_SAMPLES, Series, Trace};
use crate::base::error::{ErrorKind, Result, error};
use crate::base::random::{self, Random};
use crate::base::units::Seconds;

const DEFAULT_STEP_SECONDS: u32 = 15;
const DEFAULT_PEAK_HOUR: f64 = 14.0;
/// Wednesday noon.
const DEFAULT_PEAK_DAY: f64 = 2.5;
/// The most samples times shapes, which bounds the time that generating takes.
const MAX_EVALUATIONS: usize = 20 * MAX_SAMPLES;
const MAX_BURSTS_PER_HOUR: f64 = 3600.0;

/// Generated series.
#[derive(Debug, Clone, PartialEq, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct Generator {
    /// The length of the trace.
    pub duration_seconds: u32,
    /// The time between samples; default 15.
    pub step_seconds: Option<u32>,
    /// Default 1.
    pub seed: Option<u64>,
    /// Each series is the sum of its shapes, and never below zero.
    pub series: BTreeMap<String, Vec<Shape>>,
}

/// Sizes are in the series' own unit. Time 0 is midnight at the start of a Monday.
#[derive(Debug, Clone, Copy, PartialEq, Deserialize, JsonSchema)]
#[serde(
    deny_unknown_fields,
    rename_all = "camelCase",
    rename_all_fields = "camelCase"
)]
pub enum Shape {
    /// The same value throughout.
    Constant(f64),
    /// `size` from `atSeconds` on.
    Step { at_seconds: u32, size: f64 },
    /// An even rise from 0 to `size`, which then stays.
    Ramp {
        from_seconds: u32,
        to_seconds: u32,
        size: f64,
    },
    /// A cosine of one day, from minus to plus `amplitude`; `peakHour` defaults to 14.
    Daily {
        amplitude: f64,
        peak_hour: Option<f64>,
    },
    /// A cosine of one week; `peakDay` defaults to 2.5, Wednesday noon.
    Weekly {
        amplitude: f64,
        peak_day: Option<f64>,
    },
    /// An even rise to `size`, a plateau, and an exponential decay.
    FlashCrowd {
        at_seconds: u32,
        size: f64,
        ramp_seconds: u32,
        #[serde(default)]
        hold_seconds: u32,
        decay_seconds: u32,
    },
    /// Bursts of `size` that begin at random (Poisson) times, and add up where they overlap.
    Bursts {
        per_hour: f64,
        size: f64,
        duration_seconds: u32,
    },
    /// Normal noise whose correlation falls to 1/e over `correlationSeconds`.
    Noise {
        sigma: f64,
        correlation_seconds: u32,
    },
}

impl Generator {
    pub fn generate(&self) -> Result<Trace> {
        let times = self.times()?;
        let mut trace = Trace {
            file: "trace.generate".into(),
            ..Trace::default()
        };
        for (name, shapes) in &self.series {
            trace.series.push(self.sum_of_shapes(name, shapes, &times)?);
        }
        Ok(trace)
    }

    /// The times of the samples in seconds: at least two, and the last is the trace's end.
    fn times(&self) -> Result<Vec<f64>> {
        let step = self.step_seconds.unwrap_or(DEFAULT_STEP_SECONDS);
        if step == 0 || self.duration_seconds == 0 {
            return Err(error!("durationSeconds and stepSeconds must be at least 1"));
        }
        let count = self.duration_seconds.div_ceil(step) as usize + 1;
        let shapes: usize = self.series.values().map(|shapes| shapes.len().max(1)).sum();
        if count * self.series.len() > MAX_SAMPLES || count * shapes > MAX_EVALUATIONS {
            let error = error!(
                "{count} samples in each series is beyond the limit of {MAX_SAMPLES} in all"
            );
            return Err(error.help("raise stepSeconds").of_kind(ErrorKind::Limit));
        }
        let end = f64::from(self.duration_seconds);
        let time_of = |index| (index as f64 * f64::from(step)).min(end);
        Ok((0..count).map(time_of).collect())
    }

    fn sum_of_shapes(&self, name: &str, shapes: &[Shape], times: &[f64]) -> Result<Series> {
        let seed = self.seed.unwrap_or(random::DEFAULT_SEED);
        let mut sum = Sum {
            times,
            values: vec![0.0; times.len()],
        };
        for (shape, position) in shapes.iter().zip(0..) {
            let random = random::stream(seed, &[random::label(name), position]);
            shape.add_to(&mut sum, random)?;
        }
        if sum.values.iter().any(|value| !value.is_finite()) {
            return Err(error!(
                "the shapes of `{name}` add up to more than a number can hold"
            ));
        }
        let times = times.iter().map(|&time| Seconds(time as i64).into());
        let values = sum.values.into_iter().map(|value| value.max(0.0));
        Ok(Series::new(name, times.zip(values)))
    }
}

/// The sum of the shapes so far, with a value for each time.
struct Sum<'a> {
    times: &'a [f64],
    values: Vec<f64>,
}

impl Sum<'_> {
    /// Calls `value_at` once for each time, in order.
    fn add(&mut self, mut value_at: impl FnMut(f64) -> f64) {
        for (value, &time) in self.values.iter_mut().zip(self.times) {
            *value += value_at(time);
        }
    }
}

impl Shape {
    fn add_to(self, sum: &mut Sum<'_>, random: Random) -> Result<()> {
        let day = Seconds::DAY.as_f64();
        match self {
            Shape::Constant(size) => sum.add(|_| size),
            Shape::Step { at_seconds, size } => {
                sum.add(|time| size * rise(time, at_seconds.into(), 0.0))
            }
            Shape::Ramp {
                from_seconds,
                to_seconds,
                size,
            } => {
                let Some(length) = to_seconds.checked_sub(from_seconds) else {
                    return Err(error!("a ramp ends before it begins"));
                };
                sum.add(|time| size * rise(time, from_seconds.into(), length.into()));
            }
            Shape::Daily {
                amplitude,
                peak_hour,
            } => {
                let peak = peak_hour.unwrap_or(DEFAULT_PEAK_HOUR) * 3600.0;
                sum.add(|time| amplitude * wave(time, peak, day));
            }
            Shape::Weekly {
                amplitude,
                peak_day,
            } => {
                let peak = peak_day.unwrap_or(DEFAULT_PEAK_DAY) * day;
                sum.add(|time| amplitude * wave(time, peak, 7.0 * day));
            }
            Shape::FlashCrowd {
                at_seconds,
                size,
                ramp_seconds,
                hold_seconds,
                decay_seconds,
            } => {
                let start = f64::from(at_seconds);
                let ramp = f64::from(ramp_seconds);
                let plateau_end = start + ramp + f64::from(hold_seconds);
                sum.add(|time| {
                    size * rise(time, start, ramp) * decay(time, plateau_end, decay_seconds.into())
                });
            }
            Shape::Bursts {
                per_hour,
                size,
                duration_seconds,
            } => {
                check_burst_rate(per_hour, sum.times[sum.times.len() - 1])?;
                let mut bursts_at = burst_counter(per_hour, duration_seconds.into(), random);
                sum.add(|time| size * bursts_at(time) as f64);
            }
            Shape::Noise {
                sigma,
                correlation_seconds,
            } => {
                let step = sum.times[1] - sum.times[0];
                let mut noise = random::correlated_noise(random, step, correlation_seconds.into());
                sum.add(|_| sigma * noise.next().unwrap_or(0.0));
            }
        }
        Ok(())
    }
}

/// From 0 before `from` to 1 at `from + length` and after.
pub fn rise(time: f64, from: f64, length: f64) -> f64 {
    if time >= from + length {
        1.0
    } else {
        ((time - from) / length).max(0.0)
    }
}

/// 1 up to `from`, and then an exponential fall toward 0.
fn decay(time: f64, from: f64, time_constant: f64) -> f64 {
    if time > from {
        ((from - time) / time_constant).exp()
    } else {
        1.0
    }
}

/// A cosine that is 1 at `peak`.
fn wave(time: f64, peak: f64, period: f64) -> f64 {
    (TAU * (time - peak) / period).cos()
}

fn check_burst_rate(per_hour: f64, trace_seconds: f64) -> Result<()> {
    let expected_bursts = per_hour * trace_seconds / 3600.0;
    let kind = if !(0.0..=MAX_BURSTS_PER_HOUR).contains(&per_hour) {
        ErrorKind::Setting
    } else if expected_bursts > MAX_SAMPLES as f64 {
        ErrorKind::Limit
    } else {
        return Ok(());
    };
    let error = error!(
        "perHour is {per_hour}, and must be 0 to {MAX_BURSTS_PER_HOUR}, \
         for {MAX_SAMPLES} bursts at most"
    );
    Err(error.of_kind(kind))
}

/// A function that gives the number of bursts under way, when it is called with rising times.
fn burst_counter(per_hour: f64, duration: f64, mut random: Random) -> impl FnMut(f64) -> usize {
    // Without `abs`, a rate of -0 would give waits of minus infinity, and bursts without end.
    let mut wait = move || random.sample::<f64, _>(Exp1) * 3600.0 / per_hour.abs();
    let mut next_start = wait();
    let mut ends = VecDeque::new();
    move |time| {
        while next_start <= time {
            ends.push_back(next_start + duration);
            next_start += wait();
        }
        while ends.front().is_some_and(|&end| end <= time) {
            ends.pop_front();
        }
        ends.len()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use serde_json::json;

    fn values(duration: u32, step: u32, shapes: serde_json::Value) -> Vec<f64> {
        let spec =
            json!({"durationSeconds": duration, "stepSeconds": step, "series": {"x": shapes}});
        serde_json::from_value::<Generator>(spec)
            .unwrap()
            .generate()
            .unwrap()
            .series
            .remove(0)
            .values
    }

    #[test]
    fn shapes_add_up_and_stop_at_zero() {
        let shapes = json!([
            {"constant": 1},
            {"ramp": {"fromSeconds": 10, "toSeconds": 30, "size": 4}},
            {"step": {"atSeconds": 40, "size": -9}},
        ]);
        assert_eq!(values(40, 10, shapes), [1.0, 1.0, 3.0, 5.0, 0.0]);
        let crowd = json!([
            {"flashCrowd": {"atSeconds": 10, "size": 8, "rampSeconds": 20, "decaySeconds": 10}},
        ]);
        assert_eq!(
            values(40, 10, crowd),
            [0.0, 0.0, 4.0, 8.0, 8.0 * (-1f64).exp()]
        );
        assert_eq!(
            values(
                86_400,
                43_200,
                json!([{"constant": 3}, {"daily": {"amplitude": 2, "peakHour": 12}}])
            ),
            [1.0, 5.0, 1.0]
        );
    }

    #[test]
    fn random_shapes_have_their_stated_size() {
        let mean = |values: &[f64]| values.iter().sum::<f64>() / values.len() as f64;
        let bursts = values(
            3_600_000,
            60,
            json!([{"bursts": {"perHour": 6, "size": 2, "durationSeconds": 300}}]),
        );
        assert!((mean(&bursts) - 1.0).abs() < 0.05);
        let noise = values(
            3_600_000,
            60,
            json!([{"constant": 50}, {"noise": {"sigma": 3, "correlationSeconds": 60}}]),
        );
        let products = |lag: usize| {
            noise
                .iter()
                .zip(&noise[lag..])
                .map(|(a, b)| (a - 50.0) * (b - 50.0))
                .collect::<Vec<_>>()
        };
        assert!((mean(&products(0)) - 9.0).abs() < 0.3);
        assert!((mean(&products(1)) / 9.0 - (-1f64).exp()).abs() < 0.03);
    }
}
