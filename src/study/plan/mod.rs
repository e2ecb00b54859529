//! What must be provisioned for the coming peak, for one service or for a fleet.
//!
//! A *future* is a growth factor, with or without an event and trouble at the peak. A *sample* is one way in which a
//! future could go: `days` drawn from the history and carried along its `trend`, with that growth, that event and some
//! `noise`, of which `calibration` measures the widest part. Each future is simulated on many samples: first with
//! `today`'s settings, then in a `search` for the least bounds, and last with the `advice` that follows from those.

mod advice;
mod bounds;
mod calibration;
mod days;
mod doubt;
mod fan;
mod fleet;
mod forecast;
mod future;
mod headroom;
mod horizon;
mod layout;
mod noise;
mod outcome;
mod outlook;
mod sample;
mod sampler;
mod search;
mod service;
mod settings;
mod today;
mod trend;

pub use bounds::Bounds;
pub use calibration::Calibration;
pub use days::DayKind;
pub use doubt::PlanDoubt;
pub use fan::Fan;
pub use fleet::{Account, FleetTotal, Need, Quota, Resource, ResourceTotal};
pub use future::{AtPeak, Future};
pub use headroom::{Headroom, TRIAL_LENGTH};
pub use outcome::{Chance, Outcome, Spread};
pub use outlook::{Outlook, WarmStart};
pub use service::Service;
pub use trend::{Trend, TrendBasis};

use rayon::prelude::*;
use serde::Serialize;

use self::fleet::Fleet;
use super::Progress;
use super::confidence::doubts;
use crate::base::error::{ErrorKind, Result, error};
use crate::note::Notes;
use crate::scenario::Scenario;

/// Settings are good enough if they meet the objectives in this share of the samples.
const CONFIDENCE: f64 = 0.95;
/// A new sample is worse than all of n earlier ones with a chance of 1 in n + 1, which must not exceed 5%.
const FEWEST_SAMPLES: usize = 19;
/// A plan that looks further ahead than this many times its history rests on little.
const FARTHEST_HORIZON: i64 = 3;
/// The limit on services times futures times samples, since the scores of all those runs are kept.
const MAX_RUNS: usize = 2_000_000;

/// How today's settings fare in each future, and what each future needs.
#[derive(Debug, Serialize)]
#[non_exhaustive]
pub struct Plan {
    /// One for each scenario that was planned.
    pub services: Vec<ServicePlan>,
    /// Each growth factor alone, and then with each event.
    pub futures: Vec<Future>,
    /// One for each future, if there are several services or a quota.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) fleet: Vec<FleetTotal>,
    /// Reasons to have low confidence in the plan.
    pub doubts: Vec<PlanDoubt>,
    /// What was assumed, and what is suspect in the input.
    pub notes: Notes,
}

/// One service's part of a [`Plan`].
#[derive(Debug, Serialize)]
#[non_exhaustive]
pub struct ServicePlan {
    /// The scenario's name.
    pub name: String,
    /// One for each of the plan's futures, in the same order.
    pub outlooks: Vec<Outlook>,
    /// For each hour of the day that has load. Empty if overload cannot be measured.
    pub headroom: Vec<Headroom>,
    /// How its load grows.
    pub trend: Trend,
    /// How far its samples were widened, and how well that did in the past. None without noise.
    pub calibration: Option<Calibration>,
    #[serde(skip)]
    pub(crate) input: Service,
}

impl Plan {
    /// There is at least one scenario, and each comes with a name that no other has.
    pub(crate) fn new(
        scenarios: Vec<(String, Scenario)>,
        quotas: &[Quota],
        progress: &dyn Progress,
    ) -> Result<Self> {
        let mut notes = Notes::default();
        let services = Service::all(scenarios, &mut notes)?;
        let fleet = Fleet::new(&services, quotas, &mut notes)?;
        let futures = Future::all(services.iter().map(|service| &service.settings));
        // Each sample is run with today's settings, is searched, and has a fresh sample to check the answer.
        // Totals take one more run, with the bounds to ship.
        let passes = if fleet.has_totals() { 4 } else { 3 };
        progress.begin("samples", passes * count_runs(&services, &futures)?);

        let mut outlooks: Vec<Vec<Outlook>> = services.iter().map(|_| Vec::new()).collect();
        let mut totals = Vec::new();
        for future in &futures {
            let samples = today::simulate(&services, future, &fleet, progress);
            outlooks
                .par_iter_mut()
                .enumerate()
                .for_each(|(index, outlooks)| {
                    let runs = samples.iter().map(|sample| &sample.runs[index]);
                    let service = &services[index];
                    outlooks.push(Outlook::new(service, future, runs, outlooks, progress));
                });
            if fleet.has_totals() {
                let latest: Vec<&Outlook> = outlooks.iter().filter_map(|all| all.last()).collect();
                totals.push(fleet.total(future, &samples, &latest, progress));
            }
        }

        let doubts = find_doubts(&services);
        let services = services
            .into_iter()
            .zip(outlooks)
            .map(|(service, outlooks)| ServicePlan {
                name: service.name.clone(),
                outlooks,
                headroom: headroom::by_hour(&service),
                trend: service.forecast.trend,
                calibration: service.calibration,
                input: service,
            });
        Ok(Self {
            services: services.collect(),
            futures,
            fleet: totals,
            doubts,
            notes,
        })
    }

    /// Whether today's settings meet the objectives in every future, within any quotas.
    pub fn is_met(&self) -> bool {
        let mut outlooks = self.services.iter().flat_map(|service| &service.outlooks);
        outlooks.all(Outlook::is_met) && self.fleet.iter().all(FleetTotal::fits)
    }

    pub(crate) fn is_fleet(&self) -> bool {
        self.services.len() > 1
    }
}

fn count_runs(services: &[Service], futures: &[Future]) -> Result<usize> {
    let samples: usize = services.iter().map(Service::samples).sum();
    let runs = futures.len() * samples;
    if runs > MAX_RUNS {
        let error = error!(
            "services times futures times samples is {runs}, beyond the limit of {MAX_RUNS}"
        );
        return Err(error.help("take fewer --samples").of_kind(ErrorKind::Limit));
    }
    Ok(runs)
}

fn find_doubts(services: &[Service]) -> Vec<PlanDoubt> {
    let is_fleet = services.len() > 1;
    let mut found = Vec::new();
    for service in services {
        for doubt in doubts(&service.scenario) {
            let service = is_fleet.then(|| service.name.clone());
            found.push(PlanDoubt::Trace { service, doubt });
        }
        if let Some(calibration) = service.calibration.filter(Calibration::has_missed_often) {
            found.push(PlanDoubt::MissedInThePast {
                service: is_fleet.then(|| service.name.clone()),
                trials: calibration.trials,
                held: calibration.held,
            });
        }
    }
    let forecast = &services[0].forecast;
    if forecast.is_dated() {
        if let Some(kind) = forecast.days.unseen_kind(&forecast.horizon) {
            found.push(PlanDoubt::UnseenDays { kind });
        }
        if forecast.duration().0 > FARTHEST_HORIZON * forecast.origin.0 {
            found.push(PlanDoubt::FarHorizon {
                history_seconds: forecast.origin.0,
                horizon_seconds: forecast.duration().0,
            });
        }
    }
    if services
        .iter()
        .any(|service| (2..FEWEST_SAMPLES).contains(&service.samples()))
    {
        found.push(PlanDoubt::FewSamples {
            wanted: FEWEST_SAMPLES,
        });
    }
    found
}
