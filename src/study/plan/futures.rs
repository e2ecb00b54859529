//! What is planned for: growth factors and events, and how their samples vary.

use crate::base::decode::Fault;
use crate::base::error::{Result, error};
use crate::base::path::KeyPath;
use crate::base::random::DEFAULT_SEED;
use crate::base::units::Seconds;
use crate::scenario::settings::{EventSettings, PlanSettings};
use crate::scenario::{Scenario, within};
use crate::study::stretch::Stretch;
use crate::trace::generate::rise;
use crate::trace::time;

const MAX_SAMPLES: u32 = 100_000;
const MAX_ITEMS: usize = 100;
const MAX_FACTOR: f64 = 1000.0;

#[derive(Debug, Clone, PartialEq)]
pub struct Future {
    pub growth: f64,
    pub event: Option<String>,
}

#[derive(Debug, Clone)]
pub struct Event {
    pub name: String,
    pub at: Seconds,
    pub size: f64,
    pub ramp: Seconds,
    pub length: Seconds,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Noise {
    pub resamples_days: bool,
    pub demand: f64,
    pub correlation: Seconds,
    pub startup: f64,
}

/// A scenario's `plan` block, checked.
#[derive(Debug, Clone)]
pub struct Brief {
    pub growth: Vec<f64>,
    pub events: Vec<Event>,
    pub samples: usize,
    pub seed: u64,
    pub noise: Noise,
}

impl Future {
    pub fn name(&self) -> String {
        format!(
            "{}x{}",
            self.growth,
            self.event
                .as_ref()
                .map(|name| format!(" + {name}"))
                .unwrap_or_default()
        )
    }

    /// Each growth alone, and with each event.
    pub fn all(briefs: &[&Brief]) -> Vec<Self> {
        let mut growths: Vec<f64> = briefs
            .iter()
            .flat_map(|brief| brief.growth.clone())
            .collect();
        growths.sort_by(f64::total_cmp);
        growths.dedup();
        let mut events = vec![None];
        for event in briefs
            .iter()
            .flat_map(|brief| &brief.events)
            .map(|event| Some(event.name.clone()))
        {
            events.extend((!events.contains(&event)).then_some(event));
        }
        events
            .iter()
            .flat_map(|event| {
                growths.iter().map(|&growth| Self {
                    growth,
                    event: event.clone(),
                })
            })
            .collect()
    }
}

impl Event {
    pub fn end(&self) -> Seconds {
        self.at + self.ramp + self.length + self.ramp
    }

    /// The factor on the load.
    pub fn factor(&self, time: Seconds) -> f64 {
        let risen = |from: Seconds| rise(time.as_f64(), from.as_f64(), self.ramp.as_f64());
        1.0 + (self.size - 1.0) * (risen(self.at) - risen(self.at + self.ramp + self.length))
    }

    /// The times at which it changes the load, so that a coarse trace still shows its ramps.
    pub fn knots(&self) -> Vec<Seconds> {
        let steps = (self.ramp.0 / 5).clamp(1, 120);
        let ramp =
            |from: Seconds| (0..=steps).map(move |step| from + Seconds(self.ramp.0 * step / steps));
        ramp(self.at)
            .chain(ramp(self.at + self.ramp + self.length))
            .collect()
    }
}

impl Brief {
    pub fn new(scenario: &Scenario, stretch: &Stretch) -> Result<Self> {
        Self::check(&scenario.settings().plan, scenario, stretch)
            .map_err(|fault| scenario.draft.blame(fault))
    }

    fn check(plan: &PlanSettings, scenario: &Scenario, stretch: &Stretch) -> Result<Self, Fault> {
        within("plan.growth", plan.growth.len(), 0..=MAX_ITEMS)?;
        within("plan.events", plan.events.len(), 0..=MAX_ITEMS)?;
        let growth = plan
            .growth
            .iter()
            .map(|&factor| within("plan.growth", factor, 0.001..=MAX_FACTOR));
        let event = |(index, event): (usize, &EventSettings)| {
            let at_fault =
                |key, error| Fault::fatal(KeyPath::of("plan.events").index(index).key(key), error);
            if plan.events[..index]
                .iter()
                .any(|earlier| earlier.name == event.name)
            {
                return Err(at_fault("name", error!("stands twice")));
            }
            let epoch = scenario.demand().epoch;
            let at = time::moment(&event.at, epoch).map_err(|error| at_fault("at", error))?;
            if !(stretch.from..stretch.to).contains(&at) {
                let [from, to] = [stretch.from, stretch.to].map(|time| time::describe(time, epoch));
                let help = "an event is laid over the trace: give a moment in it that is like the one you expect";
                return Err(at_fault(
                    "at",
                    error!("is outside the trace, which runs from {from} to {to}").help(help),
                ));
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
        };
        let noise = Noise {
            resamples_days: plan.noise.resample_days.unwrap_or(true)
                && stretch.demand.end().0 >= 2 * Seconds::DAY.0,
            demand: within(
                "plan.noise.demand",
                plan.noise.demand.unwrap_or(0.05),
                0.0..=1.0,
            )?,
            correlation: Seconds(
                within(
                    "plan.noise.correlationSeconds",
                    plan.noise.correlation_seconds.unwrap_or(1800),
                    1..=u32::MAX,
                )?
                .into(),
            ),
            startup: within(
                "plan.noise.startup",
                plan.noise.startup.unwrap_or(0.2),
                0.0..=1.0,
            )?,
        };
        Ok(Self {
            growth: if plan.growth.is_empty() {
                vec![1.0]
            } else {
                growth.collect::<Result<_, _>>()?
            },
            events: plan
                .events
                .iter()
                .enumerate()
                .map(event)
                .collect::<Result<_, _>>()?,
            samples: within("plan.samples", plan.samples.unwrap_or(200), 1..=MAX_SAMPLES)? as usize,
            seed: plan.seed.unwrap_or(DEFAULT_SEED),
            noise,
        })
    }
}

impl Noise {
    pub fn is_none(&self) -> bool {
        !self.resamples_days && self.demand == 0.0 && self.startup == 0.0
    }
}
