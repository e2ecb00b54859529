//! Which rails a scenario has, and whether some settings keep them.

use std::sync::Arc;

use serde::Serialize;

use super::deploy::{Deploy, TypicalPeak};
use crate::autoscaler::{Model, Target};
use crate::base::error::Place;
use crate::base::units::Replicas;
use crate::kube::workload::availability::Budget;
use crate::kube::workload::pod::Resource;
use crate::scenario::{CapacityOrigin, Scenario};
use crate::sim::{Demand, Score, Scores};
use crate::study::objectives::Objectives;

const ZONE_LOSS_OVERLOAD_SHARE: f64 = 0.01;
/// The highest utilization target that is advised without a stated or measured capacity.
pub const MAX_UTILIZATION: u32 = 80;
/// For sidecars, where no objective bounds the share of overload.
const SIDECAR_OVERLOAD_SHARE: f64 = 0.001;
/// A saving of less than this share is not worth much more churn.
pub const SMALL_SAVING: f64 = 0.15;

#[derive(Debug, Clone, PartialEq, Serialize)]
#[serde(tag = "rail", rename_all = "snake_case")]
pub enum Rail {
    /// The minimum leaves this budget room for one eviction.
    DisruptionBudget {
        budget: Budget,
        least: Replicas,
    },
    PodPerZone {
        zones: u32,
        /// Where the manifest asks for the spread. None if only the key `zones` does.
        spread: Option<Place>,
    },
    ZoneLoss {
        bound: f64,
        origin: BoundOrigin,
    },
    /// A rollout at a typical peak does not run away or, where nothing cures today's runaway, goes
    /// no higher than that.
    Deploy {
        tolerated_peak: Option<Replicas>,
    },
    /// No utilization target is raised above this.
    MaxUtilization {
        percent: u32,
        origin: BoundOrigin,
    },
    Sidecars {
        bound: f64,
        origin: BoundOrigin,
    },
    /// Unless the saving is large.
    ScaleEvents {
        most: f64,
    },
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum BoundOrigin {
    Default,
    Stated,
    /// Today's settings are beyond the default already.
    Today,
}

/// Today's settings, which several rails are measured from.
pub struct TodaysSettings<'a> {
    pub scenario: &'a Scenario,
    pub scores: Scores,
    pub peak: TypicalPeak,
    pub deploy: Deploy,
}

/// The rails for configurations that have the pods of one scenario.
#[derive(Clone)]
pub struct Rails<'a> {
    today: &'a TodaysSettings<'a>,
    pods_of: &'a Scenario,
    pub list: Vec<Rail>,
}

/// The rails that a choice of bounds alone can keep.
#[derive(Debug, Clone)]
pub struct BoundRails {
    pub least_minimum: Replicas,
    /// Each score with the most that it may be.
    pub bounded_scores: Vec<(Score, f64)>,
}

impl BoundRails {
    pub fn new(scenario: &Scenario, objectives: &Objectives) -> Self {
        let today = TodaysSettings::new(scenario);
        let rails = Rails::new(&today, scenario, objectives);
        Self {
            least_minimum: rails.least_minimum(),
            bounded_scores: rails.list.iter().filter_map(Rail::bounded_score).collect(),
        }
    }
}

impl<'a> TodaysSettings<'a> {
    pub fn new(scenario: &'a Scenario) -> Self {
        let peak = TypicalPeak::of(scenario);
        Self {
            scenario,
            scores: scenario.scores(),
            deploy: peak.deploy(&scenario.model, scenario.demand()),
            peak,
        }
    }

    pub fn cost(&self) -> f64 {
        self.scenario.ranked_cost(&self.scores)
    }

    /// `default`, or today's score if that is higher.
    fn bound(&self, score: Score, default: f64) -> (f64, BoundOrigin) {
        match self.scores.get(score) {
            Some(today) if today > default => (today, BoundOrigin::Today),
            _ => (default, BoundOrigin::Default),
        }
    }
}

impl<'a> Rails<'a> {
    pub fn new(
        today: &'a TodaysSettings<'a>,
        pods_of: &'a Scenario,
        objectives: &Objectives,
    ) -> Self {
        let mut list = minimum_rails(pods_of);
        list.extend(zone_loss_rail(today, pods_of));
        list.extend(utilization_rail(pods_of));
        list.extend(sidecar_rail(today, pods_of, objectives));
        let settings = &pods_of.settings().guard_rails;
        if settings.deploy {
            list.push(Rail::Deploy {
                tolerated_peak: None,
            });
        }
        // Churn is limited only where the change is for a saving, and not to meet the objectives.
        if objectives.are_met(&today.scores) {
            // Moving to the new settings takes one event, even where today has none.
            let events = today.scores.of(Score::ScaleEvents).max(1.0);
            let most = (events * (1.0 + settings.scale_events_rise)).floor();
            list.push(Rail::ScaleEvents { most });
        }
        Self {
            today,
            pods_of,
            list,
        }
    }

    pub fn without(&self, index: usize) -> Self {
        let mut rails = self.clone();
        rails.list.remove(index);
        rails
    }

    /// The same rails, but a deploy may be as bad as today's. None if that changes nothing.
    pub fn tolerating_todays_runaway(&self) -> Option<Self> {
        let strict = Rail::Deploy {
            tolerated_peak: None,
        };
        let index = self.list.iter().position(|rail| *rail == strict)?;
        if !self.today.deploy.runs_away {
            return None;
        }
        let mut rails = self.clone();
        rails.list[index] = Rail::Deploy {
            tolerated_peak: Some(self.today.deploy.peak_replicas),
        };
        Some(rails)
    }

    /// The lowest minimum that they allow.
    pub fn least_minimum(&self) -> Replicas {
        let leasts = self.list.iter().map(Rail::least_minimum);
        leasts.max().unwrap_or_default()
    }

    /// Whether no utilization target is raised too far. It needs no run.
    pub fn allow_targets(&self, model: &Model) -> bool {
        let is_allowed = |rail: &Rail| self.allows_target(rail, model);
        self.list.iter().all(is_allowed)
    }

    /// Whether a run could keep the rails, given its scores over this leading share of the trace.
    pub fn allow_start(&self, scores: &Scores, share: f64) -> bool {
        self.list.iter().all(|rail| match rail.bounded_score() {
            Some((score, bound)) => scores.of(score) * share <= bound,
            None => true,
        })
    }

    /// The rails that a model breaks, given its scores on the whole trace. They are tested one by
    /// one, as they are asked for.
    pub fn broken<'s>(
        &'s self,
        model: &'s Model,
        demand: &'s Arc<Demand>,
        scores: &'s Scores,
    ) -> impl Iterator<Item = &'s Rail> {
        let rails = self.list.iter();
        rails.filter(|rail| !self.is_kept(rail, model, demand, scores))
    }

    pub fn are_kept(&self, model: &Model, demand: &Arc<Demand>, scores: &Scores) -> bool {
        self.broken(model, demand, scores).next().is_none()
    }

    fn is_kept(&self, rail: &Rail, model: &Model, demand: &Arc<Demand>, scores: &Scores) -> bool {
        match *rail {
            Rail::DisruptionBudget { .. } | Rail::PodPerZone { .. } => {
                model.bounds().min >= rail.least_minimum()
            }
            Rail::ZoneLoss { .. } | Rail::Sidecars { .. } => {
                let bounded = rail.bounded_score();
                bounded.is_none_or(|(score, bound)| scores.of(score) <= bound)
            }
            Rail::MaxUtilization { .. } => self.allows_target(rail, model),
            Rail::ScaleEvents { most } => {
                let cost = self.pods_of.ranked_cost(scores);
                let saves_much = cost <= (1.0 - SMALL_SAVING) * self.today.cost();
                saves_much || scores.of(Score::ScaleEvents) <= most
            }
            Rail::Deploy { tolerated_peak } => {
                let deploy = self.today.peak.deploy(model, demand);
                !deploy.runs_away || Some(deploy.peak_replicas) <= tolerated_peak
            }
        }
    }

    fn allows_target(&self, rail: &Rail, model: &Model) -> bool {
        let &Rail::MaxUtilization { percent: most, .. } = rail else {
            return true;
        };
        let today = utilization_targets(&self.today.scenario.model);
        let mut targets = utilization_targets(model).into_iter().enumerate();
        targets.all(|(index, percent)| {
            percent <= most.into() || today.get(index).is_some_and(|&today| percent <= today)
        })
    }
}

impl Rail {
    fn least_minimum(&self) -> Replicas {
        match *self {
            Self::DisruptionBudget { least, .. } => least,
            Self::PodPerZone { zones, .. } => Replicas(zones.into()),
            _ => Replicas::ZERO,
        }
    }

    fn bounded_score(&self) -> Option<(Score, f64)> {
        match *self {
            Self::ZoneLoss { bound, .. } => Some((Score::ZoneLossOverloadShare, bound)),
            Self::Sidecars { bound, .. } => Some((Score::SidecarOverloadShare, bound)),
            _ => None,
        }
    }
}

fn utilization_targets(model: &Model) -> Vec<i64> {
    let goals = model.autoscaler.goals().into_iter();
    let percents = goals.filter_map(|goal| match goal.target {
        Target::Utilization { percent, .. } => Some(percent),
        _ => None,
    });
    percents.collect()
}

fn minimum_rails(scenario: &Scenario) -> Vec<Rail> {
    let availability = scenario.workload.as_ref().map(|found| &found.availability);
    let mut rails = Vec::new();
    if let Some(availability) = availability
        && scenario.settings().guard_rails.disruption_budget
    {
        for budget in &availability.budgets {
            if let Some(least) = budget.least_replicas {
                let budget = budget.clone();
                rails.push(Rail::DisruptionBudget { budget, least });
            }
        }
    }
    if let Some(zones) = scenario.model.workload.zones {
        let spread = availability.and_then(|availability| availability.zone_spread.clone());
        rails.push(Rail::PodPerZone { zones, spread });
    }
    rails
}

fn zone_loss_rail(today: &TodaysSettings<'_>, scenario: &Scenario) -> Option<Rail> {
    let score = Score::ZoneLossOverloadShare;
    if !scenario.model.workload.has(score) {
        return None;
    }
    let request = |scenario: &Scenario| scenario.pod.main.request(Resource::Cpu);
    let (bound, origin) = match scenario.settings().guard_rails.zone_loss_overload_share {
        Some(stated) => (stated, BoundOrigin::Stated),
        None if request(scenario) == request(today.scenario) => {
            today.bound(score, ZONE_LOSS_OVERLOAD_SHARE)
        }
        // Today's figure may only reflect a request that is too small.
        None => (ZONE_LOSS_OVERLOAD_SHARE, BoundOrigin::Default),
    };
    (bound < 1.0).then_some(Rail::ZoneLoss { bound, origin })
}

fn utilization_rail(scenario: &Scenario) -> Option<Rail> {
    if utilization_targets(&scenario.model).is_empty() {
        return None;
    }
    let capacities = &scenario.model.workload.capacities;
    let is_guess = |&capacity| scenario.capacity_origin(capacity) == CapacityOrigin::Request;
    let has_evidence = !capacities.is_empty() && !capacities.iter().any(is_guess);
    let (percent, origin) = match scenario.settings().guard_rails.max_utilization {
        Some(stated) => (stated, BoundOrigin::Stated),
        None if has_evidence => return None,
        None => (MAX_UTILIZATION, BoundOrigin::Default),
    };
    Some(Rail::MaxUtilization { percent, origin })
}

fn sidecar_rail(
    today: &TodaysSettings<'_>,
    scenario: &Scenario,
    objectives: &Objectives,
) -> Option<Rail> {
    let score = Score::SidecarOverloadShare;
    if !scenario.settings().guard_rails.sidecars || !scenario.model.workload.has(score) {
        return None;
    }
    let mut objectives = objectives.iter();
    let of_overload = objectives.find(|objective| objective.score == Score::OverloadShare);
    let allowed = of_overload.map_or(SIDECAR_OVERLOAD_SHARE, |objective| objective.bound);
    let (bound, origin) = today.bound(score, allowed);
    Some(Rail::Sidecars { bound, origin })
}
