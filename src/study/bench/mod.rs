//! Ranks autoscalers on the same workloads, beside three references.

mod baseline;
mod elasticity;
mod suite;

use std::sync::Arc;

pub use baseline::{Baseline, FORMAT_VERSION, Regression};
pub use elasticity::Elasticity;
pub use suite::{Scale, Suite};

use crate::base::error::Result;
use crate::base::path::KeyPath;
use crate::base::units::Replicas;
use crate::kube::autoscaler::AutoscalerManifest;
use crate::kube::bundle::Bundle;
use crate::note::Notes;
use crate::scenario::Scenario;
use crate::sim::{self, Curve, Score, Scores, Simulator, Timeline};

/// In the ranking, 1% of the time in overload weighs as much as a fifth of the optimum's cost.
pub const DEFAULT_OVERLOAD_WEIGHT: f64 = 20.0;
const REFERENCES: [&str; 3] = [
    "default behavior",
    "fixed for the peak",
    "clairvoyant optimum",
];

pub struct Entrant {
    pub name: String,
    pub bundle: Arc<Bundle>,
    pub autoscaler: Arc<AutoscalerManifest>,
}

#[derive(Debug)]
pub struct Bench {
    pub workloads: Vec<String>,
    /// The candidates from the best to the worst, then the references.
    pub standings: Vec<Standing>,
    pub overload_weight: f64,
    pub notes: Notes,
}

#[derive(Debug)]
pub struct Standing {
    pub name: String,
    pub is_reference: bool,
    /// One for each workload.
    pub results: Vec<Measured>,
}

#[derive(Debug, Clone, Copy)]
pub struct Measured {
    pub scores: Scores,
    /// Pod-hours over the optimum's.
    pub cost_multiple: f64,
    pub elasticity: Elasticity,
}

impl Standing {
    /// Each workload counts the same.
    pub fn mean(&self, of: impl Fn(&Measured) -> f64) -> f64 {
        self.results.iter().map(of).sum::<f64>() / self.results.len() as f64
    }

    /// What the ranking goes by. Less is better.
    pub fn penalised_cost(&self, overload_weight: f64) -> f64 {
        self.mean(|own| own.cost_multiple + overload_weight * own.scores.of(Score::OverloadShare))
    }
}

impl Bench {
    pub fn new(
        entrants: &[Entrant],
        workloads: &[(String, Scenario)],
        overload_weight: f64,
        mut notes: Notes,
    ) -> Result<Self> {
        let names = entrants
            .iter()
            .map(|own| (own.name.as_str(), false))
            .chain(REFERENCES.map(|name| (name, true)));
        let mut standings: Vec<_> = names
            .map(|(name, is_reference)| Standing {
                name: name.into(),
                is_reference,
                results: Vec::new(),
            })
            .collect();
        for (_, workload) in workloads {
            workload.require(Score::OverloadShare)?;
            let (demand, end) = (workload.demand(), workload.demand().end());
            let mut scenarios = entrants
                .iter()
                .map(|own| workload.with_autoscaler(Arc::clone(&own.autoscaler)))
                .collect::<Result<Vec<_>>>()?;
            for (entrant, scenario) in entrants.iter().zip(&scenarios) {
                let own = scenario.notes();
                own.assumptions
                    .iter()
                    .filter(|text| !text.to_string().contains("(initialReplicas)"))
                    .for_each(|text| notes.assume(text.clone()));
                own.warnings
                    .iter()
                    .filter(|text| !text.to_string().starts_with("trace.signals"))
                    .for_each(|text| notes.warn(format!("{}: {text}", entrant.name)));
            }
            let keys = scenarios[0].spec.keys();
            let removal = scenarios[0].spec.behavior().map(|_| {
                (
                    KeyPath::of(keys.prefix).join(&KeyPath::of(keys.behavior)),
                    serde_json::Value::Null,
                )
            });
            scenarios.push(scenarios[0].with(removal.as_slice())?);
            let mut unbounded = workload.model.clone();
            (unbounded.hpa.max_replicas, unbounded.nodes) = (Replicas::MAX, None);
            let (needed, optimum) = (
                sim::pods_needed(&unbounded, demand),
                sim::optimum(&unbounded, demand),
            );
            let runs = scenarios
                .iter()
                .map(|own| Simulator::default().timeline(&own.model, own.demand()));
            let runs = runs.chain(
                [&Curve::constant(needed.peak()), &optimum]
                    .map(|curve| sim::follow(&unbounded, demand, curve)),
            );
            for (standing, (scores, Timeline { ready, .. })) in standings.iter_mut().zip(runs) {
                let cost_multiple =
                    scores.of(Score::PodHours) / optimum.hours(end).max(1.0 / 3600.0);
                standing.results.push(Measured {
                    scores,
                    cost_multiple,
                    elasticity: Elasticity::of(&needed, &ready, end),
                });
            }
            if workload.model.queue.is_some() {
                notes.assume("The optimum never lets the queue build, so a candidate that does may cost less.");
            }
        }
        notes.assume(format!(
            "`{}` is {} without its `behavior`.",
            REFERENCES[0], entrants[0].name
        ));
        standings[..entrants.len()].sort_by(|a, b| {
            a.penalised_cost(overload_weight)
                .total_cmp(&b.penalised_cost(overload_weight))
        });
        Ok(Self {
            workloads: workloads.iter().map(|own| own.0.clone()).collect(),
            standings,
            overload_weight,
            notes,
        })
    }
}
