//! Ranks autoscalers on the same workloads, beside three references.

mod baseline;
mod candidate;
mod elasticity;
mod measurement;
mod record;
mod rivals;
mod scale;
mod suite;
mod unjudged;

use std::collections::BTreeMap;

pub use baseline::{Baseline, FORMAT_VERSION, Regression};
pub use candidate::Candidate;
pub use elasticity::Elasticity;
pub use measurement::{Measurement, mean};
pub use record::Record;
pub use rivals::{Front, FrontPoint};
pub use scale::Scale;
use serde::Serialize;
pub use unjudged::{Change, Unjudged};

use self::measurement::{DEFAULT_BEHAVIOR, REFERENCES, measure};
use crate::base::error::{Result, error};
use crate::note::{Note, Notes};
use crate::scenario::{INITIAL_REPLICAS, Override, Scenario, UNREAD_SIGNAL};
use crate::sim::Score;

/// In the ranking, 1% of the time in overload weighs as much as a fifth of the optimum's cost.
pub const DEFAULT_OVERLOAD_WEIGHT: f64 = 20.0;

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
        let sentence = format!(
            "`{DEFAULT_BEHAVIOR}` is {} without its `behavior`.",
            first.name
        );
        notes.assume(Note::new("default-behavior-reference", sentence));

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

fn first_of(candidates: &[Candidate]) -> Result<&Candidate> {
    candidates
        .first()
        .ok_or_else(|| error!("a benchmark needs at least one candidate"))
}

fn add_notes(candidate: &Candidate, scenario: &Scenario, notes: &mut Notes) {
    let Notes {
        assumptions,
        warnings,
    } = scenario.notes();
    for note in assumptions {
        // The initial count differs for each candidate and workload, and would be a long list.
        if note.code() != INITIAL_REPLICAS {
            notes.assume(note);
        }
    }
    for note in warnings {
        // A signal that this candidate does not read may be there for another.
        if note.code() != UNREAD_SIGNAL {
            notes.warn(note.about(&candidate.name));
        }
    }
}
