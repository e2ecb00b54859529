//! Seeded load shapes that stand in for a file, and add up.

use std::collections::BTreeMap;
use std::f64::consts::TAU;

use rand::RngExt;
use rand_distr::Exp1;
use schemars::JsonSchema;
use serde::Deserialize;

use super::{MAX_SAMPLES, Series, Trace};
use crate::base::error::{Result, error};
use crate::base::random::{self, Random};
use crate::base::units::Seconds;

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
        let step = self.step_seconds.unwrap_or(15);
        if step == 0 || self.duration_seconds == 0 {
            return Err(error!("durationSeconds and stepSeconds must be at least 1"));
        }
        let count = self.duration_seconds.div_ceil(step) as usize + 1;
        let shapes = self
            .series
            .values()
            .map(|shapes| shapes.len().max(1))
            .sum::<usize>();
        if count * self.series.len() > MAX_SAMPLES || count * shapes > 20 * MAX_SAMPLES {
            return Err(error!(
                "{count} samples in each series is beyond the limit of {MAX_SAMPLES} in all"
            )
            .help("raise stepSeconds"));
        }
        let times: Vec<f64> = (0..count)
            .map(|index| (index as f64 * f64::from(step)).min(self.duration_seconds.into()))
            .collect();
        let mut trace = Trace {
            file: "trace.generate".into(),
            ..Trace::default()
        };
        for (name, shapes) in &self.series {
            let mut values = vec![0.0; count];
            for (shape, position) in shapes.iter().zip(0..) {
                let random = random::stream(
                    self.seed.unwrap_or(random::DEFAULT_SEED),
                    &[random::label(name), position],
                );
                shape.add_to(&mut values, &times, random)?;
            }
            if values.iter().any(|value| !value.is_finite()) {
                return Err(error!(
                    "the shapes of `{name}` add up to more than a number can hold"
                ));
            }
            let samples = times
                .iter()
                .zip(values)
                .map(|(&time, value)| (Seconds(time as i64).into(), value.max(0.0)));
            trace.series.push(Series::new(name, samples));
        }
        Ok(trace)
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

impl Shape {
    fn add_to(self, values: &mut [f64], times: &[f64], mut random: Random) -> Result<()> {
        let mut add = |shape: &mut dyn FnMut(f64) -> f64| {
            values
                .iter_mut()
                .zip(times)
                .for_each(|(value, &time)| *value += shape(time))
        };
        let wave = |time: f64, peak: f64, period: f64| (TAU * (time - peak) / period).cos();
        let day = Seconds::DAY.as_f64();
        match self {
            Shape::Constant(size) => add(&mut |_| size),
            Shape::Step { at_seconds, size } => {
                add(&mut |time| size * rise(time, at_seconds.into(), 0.0))
            }
            Shape::Ramp {
                from_seconds,
                to_seconds,
                size,
            } => {
                let length = to_seconds
                    .checked_sub(from_seconds)
                    .ok_or_else(|| error!("a ramp ends before it begins"))?;
                add(&mut |time| size * rise(time, from_seconds.into(), length.into()));
            }
            Shape::Daily {
                amplitude,
                peak_hour,
            } => add(&mut |time| amplitude * wave(time, peak_hour.unwrap_or(14.0) * 3600.0, day)),
            Shape::Weekly {
                amplitude,
                peak_day,
            } => add(&mut |time| amplitude * wave(time, peak_day.unwrap_or(2.5) * day, 7.0 * day)),
            Shape::FlashCrowd {
                at_seconds,
                size,
                ramp_seconds,
                hold_seconds,
                decay_seconds,
            } => {
                let falls_from = [at_seconds, ramp_seconds, hold_seconds]
                    .map(f64::from)
                    .iter()
                    .sum::<f64>();
                let left = |time: f64| {
                    if time > falls_from {
                        ((falls_from - time) / f64::from(decay_seconds)).exp()
                    } else {
                        1.0
                    }
                };
                add(&mut |time| {
                    size * rise(time, at_seconds.into(), ramp_seconds.into()) * left(time)
                });
            }
            Shape::Bursts {
                per_hour,
                size,
                duration_seconds,
            } => {
                let expected = per_hour * times[times.len() - 1] / 3600.0;
                if !(0.0..=MAX_BURSTS_PER_HOUR).contains(&per_hour) || expected > MAX_SAMPLES as f64
                {
                    return Err(error!(
                        "perHour is {per_hour}, and must be 0 to {MAX_BURSTS_PER_HOUR}, for {MAX_SAMPLES} bursts at most"
                    ));
                }
                let mut gap = move || random.sample::<f64, _>(Exp1) * 3600.0 / per_hour.abs();
                let (mut next, mut ends) = (gap(), std::collections::VecDeque::new());
                add(&mut |time| {
                    while next <= time {
                        ends.push_back(next + f64::from(duration_seconds));
                        next += gap();
                    }
                    while ends.pop_front_if(|end| *end <= time).is_some() {}
                    size * ends.len() as f64
                });
            }
            Shape::Noise {
                sigma,
                correlation_seconds,
            } => {
                let mut noise = random::correlated_noise(
                    random,
                    times[1] - times[0],
                    correlation_seconds.into(),
                );
                add(&mut |_| sigma * noise.next().unwrap_or(0.0));
            }
        }
        Ok(())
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
        let shapes = json!([{"constant": 1}, {"ramp": {"fromSeconds": 10, "toSeconds": 30, "size": 4}}, {"step": {"atSeconds": 40, "size": -9}}]);
        assert_eq!(values(40, 10, shapes), [1.0, 1.0, 3.0, 5.0, 0.0]);
        let crowd = json!([{"flashCrowd": {"atSeconds": 10, "size": 8, "rampSeconds": 20, "decaySeconds": 10}}]);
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
