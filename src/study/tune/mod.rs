//! Finds the cheapest settings that meet the objectives, and still meet them on days that were kept out of the search.
//!
//! `space` lists the values to try, `search` finds the cheapest with a given margin, `selection` tests that choice on
//! the part of the trace that `validation` holds out, and `manifest` writes it into the user's file.

mod manifest;
mod search;
mod selection;
mod space;
mod validation;

use serde::Serialize;

use self::search::{COST_TOLERANCE, cost};
use self::selection::{Outcome, Selection};
use self::space::Space;
use self::validation::Validation;
use super::confidence::{self, Doubt, Interval};
use super::grid::MAX_CONFIGURATIONS;
use super::objectives::Objectives;
use super::run::{Detail, Run};
use super::{Progress, serialize_scores};
use crate::base::error::{Result, error};
use crate::base::path::KeyPath;
use crate::base::statistics::least_passing;
use crate::base::units::Replicas;
use crate::kube::edit::Edited;
use crate::note::Notes;
use crate::scenario::{Override, Scenario};
use crate::sim::{self, Curve, DisruptionKind, LossSize, Scores, Workload};

/// The reconciles that an automatic grid may take in all. They are much cheaper where the simulator can skip them.
const RECONCILE_BUDGET: f64 = 4e9;
const RECONCILE_BUDGET_WITHOUT_SKIPPING: f64 = 1.5e8;
const MIN_GRID_SIZE: f64 = 100.0;
const MAX_GRID_SIZE: f64 = 12_000.0;
const MIN_RECONCILES: i64 = 10;
/// A raised maxReplicas is this many times the fewest pods that would do.
const MAX_REPLICAS_HEADROOM: f64 = 1.25;
/// A fixed count is sought up to this many times what the peak needs, which covers a loss of 95% of the pods.
const MAX_SPARE_FACTOR: i64 = 20;

#[derive(Debug, Serialize)]
pub struct Tuning {
    pub verdict: Verdict,
    pub objectives: Objectives,
    #[serde(serialize_with = "serialize_scores")]
    pub before: Run,
    /// The recommendation or, if nothing meets the objectives, the nearest miss.
    #[serde(serialize_with = "serialize_scores")]
    pub after: Run,
    #[serde(serialize_with = "super::serialize_overrides")]
    pub changes: Vec<Override>,
    /// Whether maxReplicas was raised, because it alone made the objectives unreachable.
    pub raises_max: bool,
    pub held_out: HeldOut,
    /// Why confidence is low, if it is.
    pub doubts: Vec<Doubt>,
    /// The size of the grid that was searched.
    pub configurations: usize,
    /// None if nothing meets the objectives.
    #[serde(skip)]
    pub manifest: Option<Edited>,
    pub notes: Notes,
}

/// What tuning concludes.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Verdict {
    /// Other settings are cheaper, or meet objectives that today's settings miss.
    Change,
    /// Today's settings meet the objectives, and nothing that does so with a margin saves 1%.
    Keep,
    /// No settings that were tried meet the objectives.
    Unreachable,
}

/// The last fifth of the trace, run by itself.
#[derive(Debug, Serialize)]
pub struct HeldOut {
    #[serde(flatten)]
    pub interval: Interval,
    /// The objectives that apply to it.
    pub objectives: Objectives,
    pub role: HeldOutRole,
    pub before: Scores,
    pub after: Scores,
}

/// What part the held-out stretch had in the choice.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum HeldOutRole {
    /// None, so it is an independent test.
    Independent,
    /// The first choice was given up. These were its scores there.
    RejectedFirstChoice(Scores),
    /// It was searched on, like the rest of the trace.
    Searched,
}

/// Where the search starts, and what it tries.
struct Setup {
    /// Today's scenario, with `raised_max` applied.
    base: Scenario,
    raised_max: Option<Override>,
    space: Space,
    grid_size: usize,
}

impl Tuning {
    pub fn new(scenario: &Scenario, progress: &dyn Progress) -> Result<Self> {
        if reconciles(scenario) < MIN_RECONCILES {
            return Err(error!(
                "the trace is too short to tune on: it has fewer than {MIN_RECONCILES} reconciles"
            ));
        }
        let mut notes = Notes::default();
        let objectives = Objectives::or_default(scenario, &mut notes)?;
        let validation = Validation::new(scenario.demand(), objectives.clone());
        let setup = Setup::new(scenario, &objectives, &mut notes)?;
        let selection = selection::select(
            &setup.base,
            &setup.space,
            &validation,
            setup.grid_size,
            progress,
        )?;

        let mut changes = Vec::from_iter(setup.raised_max.clone());
        changes.extend_from_slice(&selection.changes);
        let mut tuned = scenario.with(&changes)?;
        let before = Run::new(scenario, Detail::Coarse);
        let verdict = verdict(&before, &tuned, &objectives, selection.outcome);
        if verdict == Verdict::Keep {
            tuned = scenario.clone();
            changes.clear();
        }

        let held_out = HeldOut::new(
            &validation,
            scenario,
            &tuned,
            held_out_role(&selection, verdict),
        );
        let mut doubts = confidence::doubts(scenario);
        doubts.extend(super::backtest::doubt(scenario)?);
        doubts.extend(doubt_about_choice(verdict, selection.outcome, &held_out));
        notes.extend(&tuned.notes());
        for warning in scenario.notes().warnings {
            notes.warn(warning);
        }
        let manifest = match verdict {
            Verdict::Change | Verdict::Keep => {
                Some(manifest::recommended(scenario, &tuned, &mut notes)?)
            }
            Verdict::Unreachable => None,
        };
        Ok(Self {
            verdict,
            objectives,
            before,
            after: Run::new(&tuned, Detail::Fine),
            changes,
            raises_max: setup.raised_max.is_some() && verdict != Verdict::Keep,
            held_out,
            doubts,
            configurations: selection.configurations,
            manifest,
            notes,
        })
    }
}

impl Setup {
    /// Searches the scenario's `sweep` block if it has one, and otherwise the automatic space.
    fn new(scenario: &Scenario, objectives: &Objectives, notes: &mut Notes) -> Result<Self> {
        if !scenario.settings().sweep.is_empty() {
            return Ok(Self {
                base: scenario.clone(),
                raised_max: None,
                space: Space::stated(scenario, notes)?,
                grid_size: MAX_CONFIGURATIONS,
            });
        }
        let max = scenario.model.bounds().max;
        let needed = fewest_fixed_pods(scenario, objectives, 1.0);
        let ample = fewest_fixed_pods(scenario, objectives, 0.0)
            .or(needed)
            .map_or(max, |pods| {
                Replicas::ceil(pods.as_f64() * MAX_REPLICAS_HEADROOM)
            });
        let raised_max = needed.is_some_and(|needed| needed > max).then(|| {
            let keys = scenario.spec.keys();
            (KeyPath::of(keys.prefix).key(keys.max), ample.0.into())
        });
        let base = scenario.with(raised_max.as_slice())?;
        Ok(Self {
            space: Space::automatic(&base, ample, notes),
            grid_size: affordable_grid_size(scenario),
            base,
            raised_max,
        })
    }
}

impl HeldOut {
    fn new(validation: &Validation, today: &Scenario, tuned: &Scenario, role: HeldOutRole) -> Self {
        let stretch = &validation.held_out;
        Self {
            interval: Interval {
                from: stretch.from,
                to: stretch.to,
            },
            objectives: validation.objectives.for_part(stretch.share()),
            role,
            before: validation.held_out_scores(&today.model, today.demand()),
            after: validation.held_out_scores(&tuned.model, tuned.demand()),
        }
    }
}

fn verdict(before: &Run, tuned: &Scenario, objectives: &Objectives, outcome: Outcome) -> Verdict {
    let today_meets = objectives.are_met(&before.scores);
    if outcome == Outcome::NearestMiss {
        return if today_meets {
            Verdict::Keep
        } else {
            Verdict::Unreachable
        };
    }
    let saves = cost(&tuned.scores()) < cost(&before.scores) * (1.0 - COST_TOLERANCE);
    if tuned.spec == before.scenario.spec || (today_meets && !saves) {
        Verdict::Keep
    } else {
        Verdict::Change
    }
}

fn held_out_role(selection: &Selection, verdict: Verdict) -> HeldOutRole {
    match (selection.outcome, selection.first_miss) {
        (Outcome::NothingHeldOut | Outcome::NearestMiss, _) => HeldOutRole::Searched,
        (_, Some(scores)) if verdict == Verdict::Change => HeldOutRole::RejectedFirstChoice(scores),
        _ => HeldOutRole::Independent,
    }
}

fn doubt_about_choice(verdict: Verdict, outcome: Outcome, held_out: &HeldOut) -> Option<Doubt> {
    match (verdict, outcome) {
        (Verdict::Change, Outcome::ThinMargin) => Some(Doubt::ThinMargin),
        (Verdict::Change, Outcome::NothingHeldOut) => Some(Doubt::NothingHeldOut),
        (Verdict::Keep, _) if !held_out.objectives.are_met(&held_out.after) => {
            Some(Doubt::MissesWhenHeldOut)
        }
        _ => None,
    }
}

/// The fewest pods that, with no scaling, use at most the share `allowance` of each limit on a shortage.
fn fewest_fixed_pods(
    scenario: &Scenario,
    objectives: &Objectives,
    allowance: f64,
) -> Option<Replicas> {
    let demand = scenario.demand();
    let workload = without_manual_scales(&scenario.model.workload);
    let peak = sim::pods_needed(&workload, demand).peak().max(1);

    let objectives = objectives.shortages().scaled(1.0, allowance);
    let fewest = least_passing(1, with_spares(peak, &workload), |pods| {
        let fixed = sim::follow(&workload, demand, &Curve::constant(pods));
        objectives.are_met(&fixed.scores)
    });
    fewest.map(Replicas)
}

/// An autoscaler whose bounds fix the count undoes a manual scale at once.
fn without_manual_scales(workload: &Workload) -> Workload {
    let mut workload = workload.clone();
    let all = workload.lifecycle.disruptions.iter().copied();
    let kept = all.filter(|disruption| !matches!(disruption.kind, DisruptionKind::Scale { .. }));
    workload.lifecycle.disruptions = kept.collect();
    workload
}

/// The highest fixed count worth trying, where `peak` Ready pods serve the demand.
fn with_spares(peak: i64, workload: &Workload) -> i64 {
    let disruptions = &workload.lifecycle.disruptions;
    if disruptions.is_empty() {
        return peak;
    }
    let mut most_lost = Replicas::ZERO;
    for disruption in disruptions.iter() {
        if let DisruptionKind::PodLoss {
            size: LossSize::Pods(pods),
            ..
        } = disruption.kind
        {
            most_lost = most_lost.max(pods);
        }
    }
    ((peak + most_lost.0) * MAX_SPARE_FACTOR).min(Replicas::MAX.0)
}

fn affordable_grid_size(scenario: &Scenario) -> usize {
    let budget = if scenario.model.skips_decisions() {
        RECONCILE_BUDGET
    } else {
        RECONCILE_BUDGET_WITHOUT_SKIPPING
    };
    (budget / reconciles(scenario) as f64).clamp(MIN_GRID_SIZE, MAX_GRID_SIZE) as usize
}

fn reconciles(scenario: &Scenario) -> i64 {
    scenario
        .model
        .workload
        .timing
        .reconciles(scenario.demand().end())
}
