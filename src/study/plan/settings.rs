//! A scenario's `plan` block, checked and with its defaults.

use super::future::Event;
use crate::base::decode::Fault;
use crate::base::error::{Result, error};
use crate::base::path::KeyPath;
use crate::base::random::DEFAULT_SEED;
use crate::base::units::Seconds;
use crate::scenario::settings::{EventSettings, PlanSettings};
use crate::scenario::{Scenario, within};
use crate::study::stretch::Stretch;
use crate::trace::time;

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
    pub fn new(scenario: &Scenario, stretch: &Stretch) -> Result<Self> {
        Self::check(&scenario.settings().plan, scenario.demand().epoch, stretch)
            .map_err(|fault| scenario.draft.blame(fault))
    }

    fn check(plan: &PlanSettings, epoch: Option<i64>, stretch: &Stretch) -> Result<Self, Fault> {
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

        let mut events = Vec::new();
        for event in &plan.events {
            events.push(check_event(event, &events, epoch, stretch)?);
        }

        let samples = plan.samples.unwrap_or(DEFAULT_SAMPLES);
        Ok(Self {
            growth,
            events,
            samples: within("plan.samples", samples, 1..=MAX_SAMPLES)? as usize,
            seed: plan.seed.unwrap_or(DEFAULT_SEED),
            noise,
        })
    }
}

fn check_event(
    event: &EventSettings,
    earlier: &[Event],
    epoch: Option<i64>,
    stretch: &Stretch,
) -> Result<Event, Fault> {
    let index = earlier.len();
    let fault = |key, error| Fault::fatal(KeyPath::of("plan.events").index(index).key(key), error);
    if earlier.iter().any(|other| other.name == event.name) {
        return Err(fault("name", error!("stands twice")));
    }
    let at = time::moment(&event.at, epoch).map_err(|error| fault("at", error))?;
    if !(stretch.from..stretch.to).contains(&at) {
        let from = time::describe(stretch.from, epoch);
        let to = time::describe(stretch.to, epoch);
        let error = error!("is outside the trace, which runs from {from} to {to}");
        let help =
            "an event is laid over the trace: give a moment in it that is like the one you expect";
        return Err(fault("at", error.help(help)));
    }
    Ok(Event {
        name: event.name.clone(),
        at: at - stretch.from,
        size: within(
            format_args!("plan.events[{index}].size"),
            event.size,
            0.0..=MAX_FACTOR,
        )?,
        ramp: Seconds(event.ramp_seconds.into()),
        length: Seconds(event.length_seconds.into()),
    })
}

impl Noise {
    fn check(plan: &PlanSettings, stretch: &Stretch) -> Result<Self, Fault> {
        let written = &plan.noise;
        let has_two_days = stretch.demand.end().0 >= 2 * Seconds::DAY.0;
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

    pub fn is_none(&self) -> bool {
        !self.resamples_days && self.demand == 0.0 && self.startup == 0.0
    }
}
