//! A scenario's `plan` block, checked and with its defaults.

use super::event::Event;
use crate::base::decode::Fault;
use crate::base::error::{Result, error};
use crate::base::path::KeyPath;
use crate::base::random::DEFAULT_SEED;
use crate::base::units::Seconds;
use crate::scenario::input::settings::{AtPeak, EventSettings, PlanSettings};
use crate::scenario::{Scenario, within};
use crate::study::trace_part::TracePart;
use crate::trace::time;

/// Settings are good enough if they meet the objectives in this share of the samples.
pub const CONFIDENCE: f64 = 0.95;

const DEFAULT_SAMPLES: u32 = 200;
const DEFAULT_DEMAND_NOISE: f64 = 0.05;
const DEFAULT_CORRELATION_SECONDS: u32 = 1800;
const DEFAULT_STARTUP_NOISE: f64 = 0.2;

const MAX_SAMPLES: u32 = 100_000;
/// The limit on growth factors, and on events.
const MAX_ITEMS: usize = 100;
const MAX_FACTOR: f64 = 1000.0;

#[derive(Debug, Clone)]
pub struct Settings {
    pub growth: Vec<f64>,
    pub events: Vec<Event>,
    pub at_peak: Vec<AtPeak>,
    /// Like the events' times, it counts from the start of the history.
    pub until: Option<Seconds>,
    pub trend_per_week: Option<f64>,
    pub samples: usize,
    pub seed: u64,
    pub noise: Noise,
}

/// How the samples of a future differ from each other.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Noise {
    /// Whether each day of a sample is drawn from the trace's days.
    pub resamples_days: bool,
    /// The sigma of a log-normal factor on the load.
    pub demand: f64,
    /// How long that factor takes to change.
    pub correlation: Seconds,
    /// The sigma of a log-normal factor on the start-up time.
    pub startup: f64,
}

impl Settings {
    pub fn new(scenario: &Scenario, stretch: &TracePart) -> Result<Self> {
        Self::check(&scenario.settings().plan, scenario.demand().epoch, stretch)
            .map_err(|fault| scenario.draft.blame(fault))
    }

    fn check(plan: &PlanSettings, epoch: Option<i64>, stretch: &TracePart) -> Result<Self, Fault> {
        within("plan.growth", plan.growth.len(), 0..=MAX_ITEMS)?;
        within("plan.events", plan.events.len(), 0..=MAX_ITEMS)?;
        let noise = Noise::check(plan, stretch)?;

        let mut growth = Vec::new();
        for &factor in &plan.growth {
            growth.push(within("plan.growth", factor, 0.001..=MAX_FACTOR)?);
        }
        if growth.is_empty() {
            growth.push(1.0);
        }

        let until = plan.until.as_ref();
        let until = until.map(|text| check_until(text, epoch, stretch));
        let until = until.transpose()?;
        let mut events = Vec::new();
        for event in &plan.events {
            events.push(check_event(event, &events, until, epoch, stretch)?);
        }
        let trend = plan.trend_per_week;
        let trend = trend.map(|trend| within("plan.trendPerWeek", trend, -0.5..=1.0));

        let samples = plan.samples.unwrap_or(DEFAULT_SAMPLES);
        Ok(Self {
            growth,
            events,
            at_peak: plan.at_peak.clone(),
            until,
            trend_per_week: trend.transpose()?,
            samples: within("plan.samples", samples, 1..=MAX_SAMPLES)? as usize,
            seed: plan.seed.unwrap_or(DEFAULT_SEED),
            noise,
        })
    }
}

fn check_until(text: &str, epoch: Option<i64>, stretch: &TracePart) -> Result<Seconds, Fault> {
    let fault = |error| Fault::fatal(KeyPath::of("plan.until"), error);
    let until = time::moment(text, epoch).map_err(fault)?;
    if until <= stretch.to {
        let end = time::describe(stretch.to, epoch);
        let error = error!("is not after the trace, which ends at {end}");
        let help = "give a later date; a duration counts from the start of the trace";
        return Err(fault(error.help(help)));
    }
    Ok(until - stretch.from)
}

fn check_event(
    event: &EventSettings,
    earlier: &[Event],
    until: Option<Seconds>,
    epoch: Option<i64>,
    stretch: &TracePart,
) -> Result<Event, Fault> {
    let index = earlier.len();
    let fault = |key, error| Fault::fatal(KeyPath::of("plan.events").index(index).key(key), error);
    let describe = |time| time::describe(time, epoch);
    if earlier.iter().any(|other| other.name == event.name) {
        return Err(fault("name", error!("stands twice")));
    }
    let at = time::moment(&event.at, epoch).map_err(|error| fault("at", error))?;
    if at < stretch.from {
        let error = error!(
            "is before the trace, which begins at {}",
            describe(stretch.from)
        );
        return Err(fault(
            "at",
            error.help("give the date on which you expect it"),
        ));
    }
    if let Some(until) = until.filter(|&until| at - stretch.from >= until) {
        let error = error!(
            "is after the plan, which ends at {}",
            describe(stretch.from + until)
        );
        return Err(fault("at", error.help("give a later plan.until, or none")));
    }
    let Some(size) = event.size.or(event.like.as_ref().map(|_| 1.0)) else {
        let help = "give the factor on the load, or `like`, the start of a past event";
        return Err(fault("size", error!("is missing").help(help)));
    };
    let mut checked = Event {
        name: event.name.clone(),
        at: at - stretch.from,
        size: within(
            format_args!("plan.events[{index}].size"),
            size,
            0.0..=MAX_FACTOR,
        )?,
        ramp: Seconds(event.ramp_seconds.into()),
        length: Seconds(event.length_seconds.into()),
        like: None,
    };
    if let Some(text) = &event.like {
        let like = time::moment(text, epoch).map_err(|error| fault("like", error))?;
        if like < stretch.from || like + (checked.end() - checked.at) > stretch.to {
            let error = error!(
                "begins a stretch that is not all within the trace, which runs from {} to {}",
                describe(stretch.from),
                describe(stretch.to)
            );
            return Err(fault(
                "like",
                error.help("give a trace that has the past event"),
            ));
        }
        checked.like = Some(like - stretch.from);
    }
    Ok(checked)
}

impl Noise {
    fn check(plan: &PlanSettings, stretch: &TracePart) -> Result<Self, Fault> {
        let written = &plan.noise;
        let has_two_days = (stretch.demand.end() + stretch.demand.step).0 >= 2 * Seconds::DAY.0;
        let demand = written.demand.unwrap_or(DEFAULT_DEMAND_NOISE);
        let correlation = written
            .correlation_seconds
            .unwrap_or(DEFAULT_CORRELATION_SECONDS);
        let startup = written.startup.unwrap_or(DEFAULT_STARTUP_NOISE);
        Ok(Self {
            resamples_days: written.resample_days.unwrap_or(true) && has_two_days,
            demand: within("plan.noise.demand", demand, 0.0..=1.0)?,
            correlation: Seconds(
                within("plan.noise.correlationSeconds", correlation, 1..=u32::MAX)?.into(),
            ),
            startup: within("plan.noise.startup", startup, 0.0..=1.0)?,
        })
    }

    pub fn silenced(self) -> Self {
        Self {
            resamples_days: false,
            demand: 0.0,
            startup: 0.0,
            ..self
        }
    }

    pub fn is_none(&self) -> bool {
        !self.resamples_days && self.demand == 0.0 && self.startup == 0.0
    }
}
