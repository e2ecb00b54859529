//! A scenario made ready for planning, over the time that all the planned traces share.

use super::settings::Settings;
use crate::autoscaler::Model;
use crate::base::error::{ErrorKind, Result, error};
use crate::base::units::{Replicas, Seconds};
use crate::note::{Notes, PlanNote};
use crate::scenario::Scenario;
use crate::sim::{self, Demand};
use crate::study::objectives::Objectives;
use crate::study::stretch::Stretch;

#[derive(Debug)]
pub struct Service {
    pub name: String,
    pub scenario: Scenario,
    /// The part of its trace during which every service has samples.
    pub stretch: Stretch,
    /// The scenario's model, for that stretch.
    pub model: Model,
    pub objectives: Objectives,
    pub(super) settings: Settings,
    /// The pods that the trace's highest load needs.
    pub(super) peak_pods_needed: i64,
}

impl Service {
    pub(super) fn all(scenarios: Vec<(String, Scenario)>, notes: &mut Notes) -> Result<Vec<Self>> {
        let stretches = shared_stretches(&scenarios, notes)?;
        let is_fleet = scenarios.len() > 1;
        let mut services: Vec<Self> = Vec::new();
        for ((name, scenario), stretch) in scenarios.into_iter().zip(stretches) {
            let mut service = Self::new(name, scenario, stretch, notes)?;
            // Totals add up the services sample by sample, so all must draw the same samples.
            if let Some(first) = services.first() {
                service.settings.samples = first.settings.samples;
                service.settings.seed = first.settings.seed;
            }
            service.add_notes(is_fleet, notes);
            services.push(service);
        }
        Ok(services)
    }

    fn new(name: String, scenario: Scenario, stretch: Stretch, notes: &mut Notes) -> Result<Self> {
        let objectives = Objectives::or_default(&scenario, notes)?;
        let settings = Settings::new(&scenario, &stretch)?;
        let (model, demand) = stretch.prepare(scenario.model.clone(), scenario.demand());
        let peak_pods_needed = sim::pods_needed(&model.workload, &demand).peak();
        Ok(Self {
            name,
            scenario,
            stretch,
            model,
            objectives,
            settings,
            peak_pods_needed,
        })
    }

    fn add_notes(&self, is_fleet: bool, notes: &mut Notes) {
        let scenario_notes = self.scenario.notes();
        if is_fleet {
            // The services' assumptions would drown the plan's, and `run` lists them.
            for warning in scenario_notes.warnings {
                notes.warn(PlanNote::OfService {
                    service: self.name.clone(),
                    note: Box::new(warning),
                });
            }
        } else {
            notes.extend(&scenario_notes);
        }
        let noise = self.settings.noise;
        if noise.is_none() {
            notes.assume(PlanNote::NoNoise);
        } else {
            notes.assume(PlanNote::Noise {
                resamples_days: noise.resamples_days,
                demand: noise.demand,
                startup: noise.startup,
            });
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
        self.stretch.demand.end()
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

/// For each scenario, the stretch during which all have samples.
fn shared_stretches(scenarios: &[(String, Scenario)], notes: &mut Notes) -> Result<Vec<Stretch>> {
    let demands = || scenarios.iter().map(|(_, scenario)| scenario.demand());
    let all_have_dates = demands().all(|demand| demand.epoch.is_some());
    if !all_have_dates && scenarios.len() > 1 {
        notes.assume(PlanNote::TracesStartTogether);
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
        notes.assume(PlanNote::SharedTime { seconds: shared.0 });
    }
    Ok(demands()
        .map(|demand| Stretch::new(demand, from - start(demand), to - start(demand)))
        .collect())
}
