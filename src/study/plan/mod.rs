//! What must be provisioned for the coming peak: sampled futures of one service, or of a fleet.

mod fan;
mod fleet;
mod futures;
mod headroom;
mod outlook;
mod sampler;
mod today;

pub use fan::Fan;
pub use fleet::{Need, Supply, Together};
pub use futures::Future;
pub use headroom::{Headroom, TRIAL};
pub use outlook::{Chance, Outcome, Outlook};

use rayon::prelude::*;

use self::futures::Brief;
use super::Progress;
use super::confidence::doubts;
use super::objectives::Objectives;
use super::stretch::Stretch;
use crate::base::error::{Result, error};
use crate::base::statistics::percentile;
use crate::base::units::Seconds;
use crate::base::words::{duration, percent};
use crate::note::Notes;
use crate::scenario::Scenario;
use crate::sim::{self, Model};

/// Of services times futures times samples, whose scores are all kept.
const MAX_RUNS: usize = 2_000_000;

#[derive(Debug)]
pub struct Plan {
    pub services: Vec<Service>,
    pub futures: Vec<Future>,
    /// For each service, one for each future.
    pub outlooks: Vec<Vec<Outlook>>,
    /// For each service.
    pub headroom: Vec<Vec<Headroom>>,
    /// For each future, if there are several services or a quota.
    pub together: Vec<Together>,
    pub doubts: Vec<String>,
    pub notes: Notes,
}

#[derive(Debug)]
pub struct Service {
    pub name: String,
    pub scenario: Scenario,
    /// The time that all the services share.
    pub stretch: Stretch,
    pub model: Model,
    pub objectives: Objectives,
    /// One, if there is no noise.
    pub samples: usize,
    brief: Brief,
    peak_needed: i64,
}

/// The median, and the 95th and 99th percentiles.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Spread {
    pub p50: f64,
    pub p95: f64,
    pub p99: f64,
}

impl Spread {
    fn of(values: impl Iterator<Item = f64>) -> Option<Self> {
        let mut values: Vec<f64> = values.collect();
        let mut at = |share| percentile(&mut values, share);
        Some(Self {
            p50: at(0.5)?,
            p95: at(0.95)?,
            p99: at(0.99)?,
        })
    }

    pub fn times(self, factor: f64) -> Self {
        Self {
            p50: self.p50 * factor,
            p95: self.p95 * factor,
            p99: self.p99 * factor,
        }
    }
}

impl Plan {
    /// Each scenario comes with a name that no other has.
    pub fn new(
        scenarios: Vec<(String, Scenario)>,
        quotas: &[(Supply, f64)],
        progress: &dyn Progress,
    ) -> Result<Self> {
        let (mut notes, mut all_doubts, mut services) =
            (Notes::default(), Vec::new(), Vec::<Service>::new());
        let (stretches, is_fleet) = (shared_time(&scenarios, &mut notes)?, scenarios.len() > 1);
        for ((name, scenario), stretch) in scenarios.into_iter().zip(stretches) {
            let own = |text: &String| {
                if is_fleet {
                    format!("{name}: {text}")
                } else {
                    text.clone()
                }
            };
            let objectives = Objectives::or_default(&scenario, &mut notes)?;
            let mut brief = Brief::new(&scenario, &stretch)?;
            if let Some(first) = services.first() {
                (brief.samples, brief.seed) = (first.brief.samples, first.brief.seed);
            }
            let Notes {
                assumptions,
                warnings,
            } = scenario.notes();
            // In a fleet the services' own assumptions would drown the plan's; `run` lists them.
            notes.extend(&Notes {
                assumptions: if is_fleet { Vec::new() } else { assumptions },
                warnings: warnings
                    .iter()
                    .map(|note| own(&note.to_string()).into())
                    .collect(),
            });
            notes.assume(describe_noise(&brief));
            all_doubts.extend(
                doubts(&scenario)
                    .iter()
                    .map(|doubt| own(&doubt.to_string())),
            );
            let model = stretch.prepare(scenario.model.clone(), scenario.demand()).0;
            let samples = if brief.noise.is_none() {
                1
            } else {
                brief.samples
            };
            let peak_needed = sim::pods_needed(&model, &stretch.demand).peak();
            services.push(Service {
                name,
                scenario,
                stretch,
                model,
                objectives,
                samples,
                brief,
                peak_needed,
            });
        }
        if let Some((supply, _)) = quotas.iter().find(|quota| !quota.0.applies_to(&services)) {
            let help = "pods need requests for a quota of cpu or memory, and the scenario `nodes` for one of nodes";
            return Err(error!(
                "--quota bounds {}, which no service is known to use",
                format!("{supply:?}").to_lowercase()
            )
            .help(help));
        }
        if Supply::Nodes.applies_to(&services)
            && services.iter().any(|service| service.model.nodes.is_none())
        {
            notes.warn("Some services have no `nodes`, and are left out of the node counts.");
        }
        if services
            .iter()
            .any(|service| service.samples > 1 && service.samples < 19)
        {
            all_doubts.push("fewer than 19 samples cannot show 95% confidence".into());
        }
        let futures = Future::all(
            &services
                .iter()
                .map(|service| &service.brief)
                .collect::<Vec<_>>(),
        );
        let runs = futures.len()
            * services
                .iter()
                .map(|service| service.samples)
                .sum::<usize>();
        if runs > MAX_RUNS {
            return Err(error!(
                "services times futures times samples is {runs}, beyond the limit of {MAX_RUNS}"
            )
            .help("take fewer --samples"));
        }
        let adds_up = is_fleet || !quotas.is_empty();
        let supplies: Vec<Supply> = Supply::ALL
            .into_iter()
            .filter(|supply| adds_up && supply.applies_to(&services))
            .collect();
        let (mut outlooks, mut together) = (
            services.iter().map(|_| Vec::new()).collect::<Vec<_>>(),
            Vec::new(),
        );
        progress.begin("samples", 3 * runs);
        for future in &futures {
            let draws = today::draws(&services, future, &supplies, progress);
            together.extend(
                adds_up.then(|| Together::new(&services, future, &supplies, quotas, &draws)),
            );
            outlooks.par_iter_mut().zip(&services).enumerate().for_each(
                |(index, (outlooks, service))| {
                    outlooks.push(Outlook::new(
                        service,
                        future,
                        draws.iter().map(|draw| &draw.runs[index]),
                        progress,
                    ));
                },
            );
        }
        Ok(Self {
            outlooks,
            together,
            headroom: services.iter().map(headroom::by_hour).collect(),
            doubts: all_doubts,
            services,
            futures,
            notes,
        })
    }

    /// Whether today's settings meet the objectives, within the quotas, in every future.
    pub fn is_met(&self) -> bool {
        self.outlooks.iter().flatten().all(Outlook::is_met)
            && self
                .together
                .iter()
                .flat_map(|own| &own.needs)
                .all(Need::fits)
    }
}

fn describe_noise(brief: &Brief) -> String {
    if brief.noise.is_none() {
        return "There is no noise, so each future is one run (plan.noise).".into();
    }
    format!(
        "Samples {}, with {} noise on the load and {} on the start-up time (plan.noise).",
        if brief.noise.resamples_days {
            "draw whole days from the trace"
        } else {
            "keep the trace's order"
        },
        percent(brief.noise.demand),
        percent(brief.noise.startup)
    )
}

/// For each scenario, the stretch during which all have samples.
fn shared_time(scenarios: &[(String, Scenario)], notes: &mut Notes) -> Result<Vec<Stretch>> {
    let demands = || scenarios.iter().map(|(_, scenario)| scenario.demand());
    let have_clocks = demands().all(|demand| demand.epoch.is_some());
    if !have_clocks && scenarios.len() > 1 {
        notes.assume("Not every trace has dates, so all are taken to start at the same moment (trace.start).");
    }
    let start = |demand: &sim::Demand| Seconds(demand.epoch.filter(|_| have_clocks).unwrap_or(0));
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
            .help("give traces of the same days, or date them alike with trace.start"));
    }
    if demands().any(|demand| demand.end() > to - from) {
        notes.assume(format!(
            "The plan covers the {} that all the traces share.",
            duration((to - from).as_f64())
        ));
    }
    Ok(demands()
        .map(|demand| Stretch::new(demand, from - start(demand), to - start(demand)))
        .collect())
}
