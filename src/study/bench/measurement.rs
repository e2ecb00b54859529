//! Runs the candidates and the three references on one workload.

use serde::Serialize;

use super::Elasticity;
use crate::autoscaler::Simulator;
use crate::base::error::Result;
use crate::base::path::KeyPath;
use crate::base::units::Seconds;
use crate::note::{Note, Notes};
use crate::scenario::Scenario;
use crate::sim::{self, Curve, Lifecycle, Outcome, Score, Scores};

/// The names under which results are saved for the references, in the order in which they are measured.
pub(super) const REFERENCES: [&str; 3] = [
    DEFAULT_BEHAVIOR,
    "fixed for the peak",
    "clairvoyant optimum",
];
pub(super) const DEFAULT_BEHAVIOR: &str = "default behavior";

/// How one candidate or reference does on one workload.
#[derive(Debug, Clone, Copy, Serialize)]
#[non_exhaustive]
pub struct Measurement {
    /// Its cost divided by the optimum's, or its pod-hours by the optimum's if some pod has no price.
    pub cost_multiple: f64,

    /// The scores of its run.
    #[serde(flatten)]
    pub scores: Scores,
    /// How closely its Ready pods follow the demand.
    #[serde(flatten)]
    pub elasticity: Elasticity,
    /// What its pods' requests cost. None if they request nothing that has a price.
    pub cost: Option<f64>,
}

impl Measurement {
    pub(crate) fn score(&self, overload_weight: f64) -> f64 {
        // A retry storm fails requests with no overload.
        let shortage = self
            .overload_share()
            .max(self.scores.of(Score::FailedShare));
        self.cost_multiple + overload_weight * shortage
    }

    pub(crate) fn overload_share(&self) -> f64 {
        self.scores.of(Score::OverloadShare)
    }

    pub(crate) fn scale_events(&self) -> f64 {
        self.scores.of(Score::ScaleEvents)
    }
}

/// Each workload counts the same, however long it is.
pub fn mean(results: &[Measurement], value: impl Fn(&Measurement) -> f64) -> f64 {
    results.iter().map(value).sum::<f64>() / results.len() as f64
}

/// Measures each candidate on one workload, and then each of the [`REFERENCES`].
pub(super) fn measure(
    mut scenarios: Vec<Scenario>,
    workload: &Scenario,
    notes: &mut Notes,
) -> Result<Vec<Measurement>> {
    scenarios.push(without_behavior(&scenarios[0].with_rule(None)?)?);
    if workload.model.workload.queue.is_some() {
        notes.assume(Note::new(
            "optimum-has-no-backlog",
            "The optimum never lets the queue build, so a candidate that does may cost less.",
        ));
    }

    let lifecycle = &workload.model.workload.lifecycle;
    if !lifecycle.disruptions.is_empty()
        || lifecycle.terminating > Seconds::ZERO
        || lifecycle.owner.is_ordered()
        || lifecycle.load_half_life.is_some()
    {
        notes.assume(Note::new(
            "undisrupted-references",
            "The fixed count and the optimum face no disruptions, and their pods start together, \
             share the load evenly and stop at once.",
        ));
    }

    // The references run without node limits or disruptions, so that they stay ideal.
    let mut unbounded = workload.model.workload.clone();
    unbounded.nodes = None;
    unbounded.lifecycle = Lifecycle::default();
    let demand = workload.demand();
    let needed = sim::pods_needed(&unbounded, demand);
    let optimum = sim::optimum(&unbounded, demand);

    let mut runs = Vec::new();
    for scenario in &scenarios {
        runs.push((
            scenario,
            Simulator::default().outcome(&scenario.model, scenario.demand()),
        ));
    }
    for curve in [&Curve::constant(needed.peak()), &optimum] {
        runs.push((workload, sim::follow(&unbounded, demand, curve)));
    }

    // With no load the optimum costs nothing, so it is taken to cost one pod-second at least.
    let optimum_pod_hours = optimum
        .hours(demand.end())
        .max(1.0 / Seconds::HOUR.as_f64());
    let optimum_node_cost = workload.node_cost(&optimum);
    let is_in_money = runs
        .iter()
        .all(|(scenario, _)| scenario.pod_hour_price().is_some());
    let mut measurements = Vec::new();
    for (scenario, Outcome { scores, timeline }) in runs {
        let relative_price = match (scenario.pod_hour_price(), workload.pod_hour_price()) {
            (Some(price), Some(optimum_price)) if is_in_money => price / optimum_price,
            _ => 1.0,
        };
        let needed = sim::pods_needed(&scenario.model.workload, scenario.demand());
        let cost = scenario.cost(&scores);
        let cost_multiple = match cost.zip(optimum_node_cost) {
            Some((cost, least)) => cost / least,
            None => relative_price * scores.of(Score::PodHours) / optimum_pod_hours,
        };
        measurements.push(Measurement {
            cost_multiple,
            cost,
            scores,
            elasticity: Elasticity::of(&needed, &timeline.ready, demand.end()),
        });
    }
    Ok(measurements)
}

fn without_behavior(scenario: &Scenario) -> Result<Scenario> {
    if scenario.spec.behavior().is_none() {
        return Ok(scenario.clone());
    }
    let keys = scenario.spec.keys();
    let behavior = KeyPath::of(keys.prefix).join(&KeyPath::of(keys.behavior));
    scenario.with(&[(behavior, serde_json::Value::Null)])
}
