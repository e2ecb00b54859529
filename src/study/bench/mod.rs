//! Ranks autoscalers on the same workloads, beside three references.

mod baseline;
mod elasticity;
mod record;
mod rivals;
mod scale;
mod suite;
mod unjudged;

use std::collections::BTreeMap;
use std::sync::Arc;

pub use baseline::{Baseline, FORMAT_VERSION, Regression};
pub use elasticity::Elasticity;
pub use record::Record;
pub use rivals::{Front, FrontPoint};
pub use scale::Scale;
use serde::Serialize;
pub use unjudged::{Change, Unjudged};

use crate::autoscaler::Simulator;
use crate::autoscaler::custom::Rule;
use crate::base::error::{Result, error};
use crate::base::path::KeyPath;
use crate::base::units::Seconds;
use crate::kube::autoscaler::AutoscalerManifest;
use crate::kube::bundle::{Bundle, Object};
use crate::kube::workload::Workload;
use crate::note::{BenchNote, DisruptionNote, Note, Notes, ScenarioNote};
use crate::scenario::{Override, Scenario, read_autoscaler};
use crate::sim::{self, Curve, Lifecycle, Outcome, Score, Scores};

/// In the ranking, 1% of the time in overload weighs as much as a fifth of the optimum's cost.
pub const DEFAULT_OVERLOAD_WEIGHT: f64 = 20.0;

/// The names under which results are saved for the references, in the order in which they are measured.
const REFERENCES: [&str; 3] = [
    DEFAULT_BEHAVIOR,
    "fixed for the peak",
    "clairvoyant optimum",
];
const DEFAULT_BEHAVIOR: &str = "default behavior";

/// An autoscaler to be ranked.
#[derive(Debug, Clone)]
pub struct Candidate {
    pub(crate) name: String,
    /// The manifests that it came with, which may hold its workload.
    pub(crate) bundle: Arc<Bundle>,
    autoscaler: Arc<AutoscalerManifest>,
    workload: Option<Arc<Workload>>,
    /// A program's own autoscaler, which decides in place of the manifest's.
    pub(crate) rule: Option<Rule>,
}

/// The loads and pods that every candidate faces.
pub struct Workloads {
    /// Each with its name.
    pub scenarios: Vec<(String, Scenario)>,
    /// How the built-in suite was scaled, if they come from it.
    scale: Option<Scale>,
    notes: Notes,
}

/// How some autoscalers rank on the same workloads.
#[derive(Debug, Serialize)]
#[non_exhaustive]
pub struct Bench {
    /// The workloads' names.
    pub workloads: Vec<String>,
    /// The candidates from the best to the worst. After them come three references: the first candidate without its
    /// `behavior`, a fixed count that covers the peak, and an optimum that knows the load in advance.
    pub standings: Vec<Standing>,
    /// What the share of time in overload is multiplied by in a [`Standing::score`].
    pub overload_weight: f64,
    /// What was assumed, and what is suspect in the input.
    pub notes: Notes,
    pub(crate) scale: Option<Scale>,
    /// Where each candidate ran on a suite of its own, the scale of each.
    #[serde(skip)]
    pub(crate) scales: BTreeMap<String, Scale>,
    /// None until it is compared with a baseline.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) regressions: Option<Vec<Regression>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) unjudged: Vec<Unjudged>,
    /// The first candidate's and its rivals', if they were asked for.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) fronts: Vec<Front>,
}

/// How one candidate or reference does.
#[derive(Debug, Serialize)]
#[non_exhaustive]
pub struct Standing {
    /// The candidate's name, or the reference's.
    pub name: String,
    /// Whether it is a reference, and so has no rank.
    pub is_reference: bool,
    /// What the ranking goes by: the cost multiple plus the weighted overload share, as a mean over the workloads.
    /// Less is better.
    pub score: f64,
    /// One for each workload, in the order of [`Bench::workloads`].
    pub results: Vec<Measurement>,
    /// Likewise, but none for a reference.
    #[serde(skip)]
    pub(crate) records: Vec<Record>,
}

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

impl Candidate {
    /// `autoscaler` says which one to take, where the bundle holds several.
    pub(crate) fn of_bundle(
        name: String,
        bundle: Bundle,
        autoscaler: Option<&str>,
    ) -> Result<Self> {
        let object = Arc::clone(bundle.pick(autoscaler)?);
        Self::of_object(name, Arc::new(bundle), &object)
    }

    pub(crate) fn of_object(
        name: String,
        bundle: Arc<Bundle>,
        object: &Arc<Object>,
    ) -> Result<Self> {
        let autoscaler = Arc::new(read_autoscaler(object, &bundle)?);
        let workload = Workload::find(&bundle, &autoscaler)?.map(Arc::new);
        Ok(Self {
            rule: None,
            name,
            bundle,
            autoscaler,
            workload,
        })
    }

    /// The scenario with this candidate in place of its autoscaler, in the candidate's pods if it has any.
    fn facing(&self, scenario: &Scenario) -> Result<Scenario> {
        if self.rule.is_none() && scenario.draft.rule.is_none() {
            return self.manifests_facing(scenario);
        }
        self.manifests_facing(&scenario.with_rule(None)?)?
            .with_rule(self.rule.clone())
    }

    fn manifests_facing(&self, scenario: &Scenario) -> Result<Scenario> {
        let autoscaler = Arc::clone(&self.autoscaler);
        match &self.workload {
            Some(workload) => scenario.with_workload(autoscaler, Arc::clone(workload)),
            None => scenario.with_autoscaler(autoscaler),
        }
    }
}

impl Workloads {
    pub fn of_scenarios(scenarios: Vec<Scenario>) -> Self {
        let named = scenarios
            .into_iter()
            .map(|scenario| (scenario.name(), scenario));
        Self {
            scenarios: named.collect(),
            scale: None,
            notes: Notes::default(),
        }
    }
}

impl Bench {
    pub(crate) fn new(
        candidates: &[Candidate],
        workloads: Workloads,
        overload_weight: f64,
    ) -> Result<Self> {
        let first = first_of(candidates)?;
        let Workloads {
            scenarios,
            scale,
            mut notes,
        } = workloads;
        let mut by_workload = Vec::new();
        let mut records = vec![Vec::new(); candidates.len() + REFERENCES.len()];
        for (_, workload) in &scenarios {
            workload.require(Score::OverloadShare)?;
            let mut faced = Vec::new();
            for (candidate, records) in candidates.iter().zip(&mut records) {
                let scenario = candidate.facing(workload)?;
                scenario.require(Score::OverloadShare)?;
                add_notes(candidate, &scenario, &mut notes);
                records.push(Record::new(candidate, &scenario));
                faced.push(scenario);
            }
            by_workload.push(measure(faced, workload, &mut notes)?);
        }
        notes.assume(BenchNote::DefaultBehavior {
            reference: DEFAULT_BEHAVIOR.into(),
            candidate: first.name.clone(),
        });

        let names = candidates
            .iter()
            .map(|candidate| candidate.name.as_str())
            .chain(REFERENCES);
        let mut standings = Vec::new();
        for (index, (name, records)) in names.zip(records).enumerate() {
            let results: Vec<Measurement> = by_workload
                .iter()
                .map(|measurements| measurements[index])
                .collect();
            let score = mean(&results, |result| result.score(overload_weight));
            standings.push(Standing {
                name: name.into(),
                is_reference: index >= candidates.len(),
                score,
                results,
                records,
            });
        }
        standings[..candidates.len()].sort_by(|a, b| a.score.total_cmp(&b.score));
        Ok(Self {
            workloads: scenarios.into_iter().map(|(name, _)| name).collect(),
            standings,
            overload_weight,
            notes,
            scale,
            scales: BTreeMap::new(),
            regressions: None,
            unjudged: Vec::new(),
            fronts: Vec::new(),
        })
    }

    /// Each candidate on a suite that is scaled for it alone, without the references.
    pub(crate) fn of_each(
        candidates: &[Candidate],
        overrides: &[Override],
        baseline: Option<&Baseline>,
        overload_weight: f64,
    ) -> Result<Self> {
        let mut joined: Option<Self> = None;
        for candidate in candidates {
            let alone = std::slice::from_ref(candidate);
            let mut bench = Workloads::of_suite(alone, overrides, baseline)
                .and_then(|workloads| Self::new(alone, workloads, overload_weight))
                .map_err(|error| error.about(&candidate.name))?;
            bench.standings.truncate(1);
            bench.notes.assumptions.clear();
            if let Some(scale) = bench.scale.take() {
                bench.scales.insert(candidate.name.clone(), scale);
            }
            if let Some(all) = &mut joined {
                all.standings.append(&mut bench.standings);
                all.scales.append(&mut bench.scales);
                all.notes.extend(&bench.notes);
            } else {
                joined = Some(bench);
            }
        }
        let mut all = joined.ok_or_else(|| error!("there is no autoscaler"))?;
        all.standings.sort_by(|a, b| a.score.total_cmp(&b.score));
        Ok(all)
    }

    /// The standings without the references, from the best to the worst.
    pub fn ranking(&self) -> impl Iterator<Item = &Standing> {
        self.standings
            .iter()
            .filter(|standing| !standing.is_reference)
    }

    pub(crate) fn fails_gate(&self) -> bool {
        let has_regressed = self
            .regressions
            .as_ref()
            .is_some_and(|found| !found.is_empty());
        has_regressed || !self.unjudged.is_empty()
    }
}

impl Measurement {
    pub(crate) fn score(&self, overload_weight: f64) -> f64 {
        self.cost_multiple + overload_weight * self.overload_share()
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

fn first_of(candidates: &[Candidate]) -> Result<&Candidate> {
    candidates
        .first()
        .ok_or_else(|| error!("a benchmark needs at least one candidate"))
}

/// Measures each candidate on one workload, and then each of the [`REFERENCES`].
fn measure(
    mut scenarios: Vec<Scenario>,
    workload: &Scenario,
    notes: &mut Notes,
) -> Result<Vec<Measurement>> {
    scenarios.push(without_behavior(&scenarios[0].with_rule(None)?)?);
    if workload.model.workload.queue.is_some() {
        notes.assume(BenchNote::OptimumHasNoBacklog);
    }

    let lifecycle = &workload.model.workload.lifecycle;
    if !lifecycle.disruptions.is_empty()
        || lifecycle.terminating > Seconds::ZERO
        || lifecycle.owner.is_ordered()
        || lifecycle.load_half_life.is_some()
    {
        notes.assume(DisruptionNote::UndisruptedReferences);
    }

    // Neither the workload's nodes nor what befalls its pods may hold the references back.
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
        measurements.push(Measurement {
            cost_multiple: relative_price * scores.of(Score::PodHours) / optimum_pod_hours,
            cost: scenario.cost(&scores),
            scores,
            elasticity: Elasticity::of(&needed, &timeline.ready, demand.end()),
        });
    }
    Ok(measurements)
}

fn add_notes(candidate: &Candidate, scenario: &Scenario, notes: &mut Notes) {
    let Notes {
        assumptions,
        warnings,
    } = scenario.notes();
    for note in assumptions {
        // The initial count differs for each candidate and workload, and would be a long list.
        if !matches!(note, Note::Scenario(ScenarioNote::InitialReplicas { .. })) {
            notes.assume(note);
        }
    }
    for note in warnings {
        // A signal that this candidate does not read may be there for another.
        if !matches!(note, Note::Scenario(ScenarioNote::UnreadSignal { .. })) {
            notes.warn(BenchNote::OfCandidate {
                candidate: candidate.name.clone(),
                note: Box::new(note),
            });
        }
    }
}

fn without_behavior(scenario: &Scenario) -> Result<Scenario> {
    if scenario.spec.behavior().is_none() {
        return Ok(scenario.clone());
    }
    let keys = scenario.spec.keys();
    let behavior = KeyPath::of(keys.prefix).join(&KeyPath::of(keys.behavior));
    scenario.with(&[(behavior, serde_json::Value::Null)])
}
