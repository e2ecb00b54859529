//! A scenario made ready for planning, over the time that all the planned traces share.

use std::ops::Range;
use std::sync::Arc;

use super::forecast::Forecast;
use super::forecast::days::Days;
use super::forecast::trend::Trend;
use super::input::event::Event;
use super::input::future::Future;
use super::input::horizon;
use super::input::limits::{Limits, Obstacle};
use super::input::settings::Settings;
use crate::autoscaler::Model;
use crate::base::error::{ErrorKind, Result, error};
use crate::base::units::{Replicas, Seconds};
use crate::base::words::{duration, percent};
use crate::note::{Note, Notes};
use crate::scenario::{INITIAL_REPLICAS, Scenario};
use crate::sim::{Capacity, Demand};
use crate::study::evidence::Evidence;
use crate::study::guard_rails::rails::BoundRails;
use crate::study::objectives::Objectives;
use crate::study::trace_part::TracePart;

#[derive(Debug)]
pub struct Service {
    pub name: String,
    pub scenario: Scenario,
    /// Its history: the part of its trace during which every service has samples.
    pub stretch: TracePart,
    /// The scenario's model, for that stretch.
    pub model: Model,
    pub objectives: Objectives,
    pub evidence: Evidence,
    /// The signal that needs the most pods. It is 0 if there are no signals.
    pub signal: usize,
    /// Its events count from the start of the horizon.
    pub(super) settings: Settings,
    pub(super) rails: BoundRails,
    pub(super) limits: Limits,
    pub(super) forecast: Forecast,
    calendar: Arc<Calendar>,
}

/// What the services of a plan have in common, so that they all draw the same days. Its times
/// count from the start of the history.
#[derive(Debug)]
struct Calendar {
    /// None unless every trace has dates.
    epoch: Option<i64>,
    /// The history's end, and the time for which its last sample stands.
    covered: Seconds,
    horizon: Range<Seconds>,
    /// The stretches that events take their shape from.
    past_events: Vec<Range<Seconds>>,
}

impl Calendar {
    fn new(stretches: &[TracePart], settings: &[Settings]) -> Self {
        let histories = || stretches.iter().map(|stretch| &stretch.demand);
        let end = stretches[0].demand.end();
        let last_step = histories().map(|history| history.step).min();
        let wanted_ends = settings.iter().map(|plan| horizon::wanted_end(plan, end));
        let events = settings.iter().flat_map(|plan| &plan.events);
        Self {
            epoch: histories().map(|history| history.epoch).min().flatten(),
            covered: end + last_step.unwrap_or_default().min(Seconds::HOUR),
            horizon: match wanted_ends.max().flatten() {
                Some(until) => end..until,
                None => Seconds::ZERO..end,
            },
            past_events: events.filter_map(Event::past_span).collect(),
        }
    }
}

impl Service {
    pub(super) fn all(scenarios: Vec<(String, Scenario)>, notes: &mut Notes) -> Result<Vec<Self>> {
        let is_fleet = scenarios.len() > 1;
        let evidence_of = |(name, scenario): &(String, Scenario)| {
            scenario
                .check_kept_paths()
                .and_then(|()| Evidence::for_advice(scenario))
                .map_err(|error| if is_fleet { error.about(name) } else { error })
        };
        let all_evidence = scenarios
            .iter()
            .map(evidence_of)
            .collect::<Result<Vec<_>>>()?;
        let stretches = shared_stretches(&scenarios, notes)?;
        let mut all_settings = Vec::new();
        for ((_, scenario), stretch) in scenarios.iter().zip(&stretches) {
            all_settings.push(Settings::new(scenario, stretch)?);
        }
        let calendar = Arc::new(Calendar::new(&stretches, &all_settings));
        let mut services: Vec<Self> = Vec::new();
        for (((named, evidence), stretch), mut settings) in scenarios
            .into_iter()
            .zip(all_evidence)
            .zip(stretches)
            .zip(all_settings)
        {
            // Totals add up the services sample by sample, so all must draw the same samples.
            if let Some(first) = services.first() {
                settings.samples = first.settings.samples;
                settings.seed = first.settings.seed;
            }
            let service = Self::new(named, evidence, stretch, settings, &calendar, notes)?;
            service.add_notes(is_fleet, notes);
            services.push(service);
        }
        Ok(services)
    }

    fn new(
        (name, scenario): (String, Scenario),
        evidence: Evidence,
        stretch: TracePart,
        mut settings: Settings,
        calendar: &Arc<Calendar>,
        notes: &mut Notes,
    ) -> Result<Self> {
        let objectives = Objectives::or_default(&scenario, notes)?;
        let (model, history) = stretch.prepare(scenario.model.clone(), scenario.demand());
        let horizon = calendar.horizon.clone();
        let mut model_ahead = model.clone();
        if horizon.start > Seconds::ZERO {
            horizon::check(&settings, &history, calendar.covered, &horizon)
                .map_err(|fault| scenario.draft.blame(fault))?;
            let longer = scenario.model_until(stretch.from + horizon.end)?;
            model_ahead = longer.starting_at(stretch.from + horizon.start, &history);
        }
        for event in &mut settings.events {
            event.at -= horizon.start;
        }
        let signal = leading_signal(&model, &history);
        let days = Days::new(calendar.epoch, calendar.covered, &calendar.past_events);
        let forecast = Forecast {
            origin: history.end(),
            horizon,
            trend: Trend::new(&history, signal, &days, settings.trend_per_week),
            days,
            margin: 1.0,
            model: model_ahead,
        };
        Ok(Self {
            rails: BoundRails::new(&scenario, &objectives),
            limits: Limits::new(&scenario, &objectives),
            name,
            scenario,
            stretch,
            model,
            objectives,
            evidence,
            signal,
            settings,
            forecast,
            calendar: Arc::clone(calendar),
        })
    }

    /// The forecast of a stretch of the history, from the days before it alone.
    pub(super) fn forecast_from(&self, horizon: Range<Seconds>, margin: f64) -> Forecast {
        let history = &self.stretch.demand;
        let days = Days::new(
            self.calendar.epoch,
            horizon.start,
            &self.calendar.past_events,
        );
        Forecast {
            origin: horizon.start,
            // A stated trend is about the future, so a past forecast fits its own.
            trend: Trend::new(history, self.signal, &days, None),
            days,
            margin,
            model: self.model.clone().starting_at(horizon.start, history),
            horizon,
        }
    }

    fn add_notes(&self, is_fleet: bool, notes: &mut Notes) {
        let mut scenario_notes = self.scenario.notes();
        if is_fleet {
            // The services' assumptions would drown the plan's, and `run` lists them.
            for warning in scenario_notes.warnings {
                notes.warn(warning.about(&self.name));
            }
        } else {
            for note in &mut scenario_notes.assumptions {
                if note.code() == INITIAL_REPLICAS {
                    *note = Note::new(
                        "plan-initial-replicas",
                        "Each run starts with enough pods for its first load (initialReplicas).",
                    );
                }
            }
            notes.extend(&scenario_notes);
        }
        self.scenario.note_forecast_in_plan(notes);
        let noise = self.settings.noise;
        if noise.is_none() {
            notes.assume(Note::new(
                "no-noise",
                "There is no noise, so each future is one run (plan.noise).",
            ));
        } else {
            let days = if noise.resamples_days {
                "draw whole days from the trace"
            } else {
                "keep the trace's order"
            };
            let sentence = format!(
                "Samples {days}, with {} noise on the load and {} on the start-up time \
                 (plan.noise).",
                percent(noise.demand),
                percent(noise.startup)
            );
            notes.assume(Note::new("noise", sentence));
        }
    }

    /// How many samples each future has. Without noise they would all be the same.
    pub fn samples(&self) -> usize {
        if self.settings.noise.is_none() {
            1
        } else {
            self.settings.samples
        }
    }

    /// The length of each sample.
    pub fn duration(&self) -> Seconds {
        self.forecast.duration()
    }

    /// The length of the history, with the time for which its last sample stands.
    pub(super) fn covered(&self) -> Seconds {
        self.calendar.covered
    }

    /// Whether samples begin where the history ends. Otherwise they cover the history's own days.
    pub fn is_dated(&self) -> bool {
        self.forecast.is_dated()
    }

    /// The Unix time at which each sample begins, if the trace has dates.
    pub fn epoch(&self) -> Option<i64> {
        Some(self.stretch.demand.epoch? + self.forecast.horizon.start.0)
    }

    /// Those of the future's events that this service names, with the future's own first.
    pub(super) fn events<'a>(&'a self, future: &'a Future) -> impl Iterator<Item = &'a Event> {
        let names = future.event.iter().chain(&future.during);
        names.filter_map(|name| {
            self.settings
                .events
                .iter()
                .find(|event| &event.name == name)
        })
    }

    /// The event by which this service is judged in that future.
    pub fn event<'a>(&'a self, future: &'a Future) -> Option<&'a Event> {
        self.events(future).next()
    }

    /// However many the pool allows. None if the scenario describes no nodes.
    pub(super) fn nodes_for(&self, pods: Replicas) -> Option<i64> {
        Some(self.model.workload.nodes?.without_limit().nodes_for(pods))
    }

    /// Today's minimum, as the manifest has it. A ScaledObject may idle below that.
    pub fn min_replicas(&self) -> i64 {
        self.scenario.spec.minimum().into()
    }

    /// Whether a maximum that breaks a limit may be brought down to it.
    pub(super) fn may_lower_maximum(&self) -> bool {
        !self.limits.keeps_maximum && self.evidence.thin.is_none()
    }

    /// The limits that today's maximum breaks.
    pub fn broken_limits(&self) -> Vec<Obstacle> {
        self.limits.broken_by(self.max_replicas(), &self.scenario)
    }

    /// Today's maximum.
    pub fn max_replicas(&self) -> Replicas {
        self.model.bounds().max
    }

    pub fn cores_per_pod(&self) -> f64 {
        self.scenario.pod.size().0
    }

    pub fn gibibytes_per_pod(&self) -> f64 {
        self.scenario.pod.size().1
    }
}

fn leading_signal(model: &Model, history: &Demand) -> usize {
    let pods = |capacity: &Capacity| history.integral(capacity.signal) / capacity.per_pod.as_f64();
    let capacities = model.workload.serving_capacities().into_iter();
    let leading = capacities.max_by(|a, b| pods(a).total_cmp(&pods(b)));
    leading.map_or(0, |capacity| capacity.signal)
}

/// For each scenario, the stretch during which all have samples.
fn shared_stretches(scenarios: &[(String, Scenario)], notes: &mut Notes) -> Result<Vec<TracePart>> {
    let demands = || scenarios.iter().map(|(_, scenario)| scenario.demand());
    let all_have_dates = demands().all(|demand| demand.epoch.is_some());
    if !all_have_dates && scenarios.len() > 1 {
        notes.assume(Note::new(
            "traces-start-together",
            "Not every trace has dates, so all are taken to start at the same moment \
             (trace.start).",
        ));
    }
    let start = |demand: &Demand| match demand.epoch {
        Some(epoch) if all_have_dates => Seconds(epoch),
        _ => Seconds::ZERO,
    };
    let from = demands()
        .map(|demand| start(demand))
        .max()
        .unwrap_or_default();
    let to = demands()
        .map(|demand| start(demand) + demand.end())
        .min()
        .unwrap_or_default();
    if from >= to {
        return Err(error!("the traces have no time in common")
            .help("give traces of the same days, or date them alike with trace.start")
            .of_kind(ErrorKind::Trace));
    }
    let shared = to - from;
    if demands().any(|demand| demand.end() > shared) {
        let sentence = format!(
            "The plan covers the {} that all the traces share.",
            duration(shared.as_f64())
        );
        notes.assume(Note::new("shared-time", sentence));
    }
    Ok(demands()
        .map(|demand| TracePart::new(demand, from - start(demand), to - start(demand)))
        .collect())
}
