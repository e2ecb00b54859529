//! Measures by how much the real load exceeded the plans made from earlier dates.
//!
//! A *trial* plans from an earlier date, with the history and the margin that were known then, and
//! replays the days that followed. It tells whether its bounds held, and what margin they needed.

use std::sync::Arc;

use rayon::prelude::*;
use serde::Serialize;

use super::advice::Advice;
use super::forecast::Forecast;
use super::sampling::sample::Sample;
use super::sampling::sample_run::SampleRun;
use super::sampling::sampler::Sampler;
use super::service::Service;
use crate::autoscaler::Simulator;
use crate::base::statistics::least_passing;
use crate::base::units::Seconds;
use crate::sim::Demand;

const MOST_TRIALS: i64 = 9;
/// With fewer trials, the margin is at least the default.
const FEWEST_TRIALS: usize = 5;
const DEFAULT_MARGIN: f64 = 1.25;
/// A few trials that went well cannot rule out a smaller surprise than this.
const LEAST_MARGIN: f64 = 1.15;
/// Margins are measured in steps of this factor, up to about two. A larger surprise was an event:
/// its day is now among those that are drawn, and a margin of its size would count it twice.
const MARGIN_STEP: f64 = 1.05;
const MOST_STEPS: i64 = 14;
/// The first trial has this many days of history.
const FEWEST_DAYS: i64 = 2;
/// A trial looks ahead by at most this many days, and one part in `HISTORY_PER_TRIAL` of the history.
const MOST_DAYS_AHEAD: i64 = 7;
const HISTORY_PER_TRIAL: i64 = 4;
/// The most demanding of this many samples is as rare as the one that decides among 200.
const TRIAL_SAMPLES: usize = 28;

/// The margin for what the history does not foretell, and how the method did on earlier dates.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Calibration {
    /// One sample in 20 has this factor on all its load, or a higher one.
    pub margin: f64,
    /// Whether that is the default, because the history is too short to measure a smaller one.
    pub is_default: bool,
    /// The earlier dates that were planned from.
    pub trials: usize,
    /// Those whose bounds met the objectives on the days that followed.
    pub held: usize,
    /// How many days followed each.
    pub days_ahead: i64,
}

struct Trial {
    /// When its result was known.
    end: Seconds,
    held: bool,
    needed_margin: f64,
}

/// Gives the service's forecast the margin that its history calls for. None without noise.
pub fn calibrate(service: &mut Service) -> Option<Calibration> {
    if service.settings.noise.is_none() {
        return None;
    }
    let calibration = Calibration::new(service);
    service.forecast.margin = calibration.margin;
    Some(calibration)
}

impl Calibration {
    fn new(service: &Service) -> Self {
        let day = Seconds::DAY.0;
        let end = service.stretch.demand.end();
        let whole_days = service.covered().0 / day;
        let planned_days = (service.duration().0 + day - 1) / day;
        let days_ahead = planned_days
            .min(whole_days / HISTORY_PER_TRIAL)
            .clamp(1, MOST_DAYS_AHEAD);
        let spare_days = whole_days - days_ahead - FEWEST_DAYS;
        let count = (spare_days + 1).min(MOST_TRIALS);

        let mut trials: Vec<Trial> = Vec::new();
        for index in (0..count).rev() {
            // Trials that are spread over a long history do not overlap.
            let stride = (spare_days / (MOST_TRIALS - 1)).clamp(1, days_ahead);
            let origin = end - Seconds((days_ahead + index * stride) * day);
            let known = trials.partition_point(|trial| trial.end <= origin);
            let until = origin + Seconds(days_ahead * day);
            let forecast = service.forecast_from(origin..until, margin_after(&trials[..known]));
            trials.extend(Trial::new(service, &forecast));
        }
        let margin = margin_after(&trials);
        Self {
            margin,
            is_default: trials.len() < FEWEST_TRIALS && margin == DEFAULT_MARGIN,
            trials: trials.len(),
            held: trials.iter().filter(|trial| trial.held).count(),
            days_ahead,
        }
    }

    /// Whether the method missed in more than one trial in five.
    pub(super) fn has_missed_often(&self) -> bool {
        5 * (self.trials - self.held) > self.trials
    }
}

fn margin_after(trials: &[Trial]) -> f64 {
    let least = if trials.len() < FEWEST_TRIALS {
        DEFAULT_MARGIN
    } else {
        LEAST_MARGIN
    };
    let needed = trials.iter().map(|trial| trial.needed_margin);
    needed.fold(least, f64::max)
}

impl Trial {
    /// None if no bounds met the objectives in its samples.
    fn new(service: &Service, forecast: &Forecast) -> Option<Self> {
        let sampler = Sampler::of_forecast(service, forecast);
        let run = |simulator: &mut Simulator, number| {
            let sample = sampler.sample(number);
            let scores = simulator.scores(&sample.model, &sample.demand);
            SampleRun::new(simulator, sampler, &sample, scores)
        };
        let runs: Vec<SampleRun> = (0..TRIAL_SAMPLES)
            .into_par_iter()
            .map_init(Simulator::default, run)
            .collect();
        let advice = Advice::for_every_day(sampler, &runs.iter().collect::<Vec<_>>())?;

        let horizon = &forecast.horizon;
        let came = service.stretch.demand.cut(horizon.start, horizon.end);
        let shortages = service.objectives.shortages();
        let mut simulator = Simulator::default();
        let mut hold = |factor: f64| {
            let demand = Arc::new(scaled(&came, factor));
            let sample = Sample::new(forecast.model.clone(), demand, None, false);
            let model = sample.with_bounds(advice.to_ship);
            shortages.are_met(&sample.scores(&mut simulator, &model))
        };
        // To test a wider margin, the load is lowered by that factor and the bounds are kept.
        let margin_of = |steps: i64| MARGIN_STEP.powi(steps as i32);
        let suffices = |steps| hold(forecast.margin / margin_of(steps));
        let steps = least_passing(0, MOST_STEPS, suffices).unwrap_or(MOST_STEPS);
        Some(Self {
            end: horizon.end,
            held: hold(1.0),
            needed_margin: margin_of(steps),
        })
    }
}

fn scaled(demand: &Demand, factor: f64) -> Demand {
    let mut scaled = demand.derive(demand.times.clone(), demand.epoch, |signal| {
        let values = signal.values.iter();
        values.map(|value| value.scaled(factor)).collect()
    });
    for (signal, original) in scaled.signals.iter_mut().zip(&demand.signals) {
        if let Some(unrounded) = &original.unrounded {
            signal.unrounded = Some(unrounded.iter().map(|value| value * factor).collect());
        }
    }
    scaled
}
