//! Which rails a scenario has.

use super::rail::{BoundOrigin, Rail};
use super::targets::{fullness, utilization_percents};
use super::today::TodaysSettings;
use crate::kube::workload::pod::Resource;
use crate::scenario::{CapacityOrigin, Scenario};
use crate::sim::{Score, Scores};
use crate::study::objectives::Objectives;

const ZONE_LOSS_OVERLOAD_SHARE: f64 = 0.01;
/// The highest utilization target that is advised without a stated or measured capacity.
pub const MAX_UTILIZATION: u32 = 80;
/// For sidecars, where no objective bounds the share of overload.
const SIDECAR_OVERLOAD_SHARE: f64 = 0.001;
/// No target holds the room for more than a doubling at a fair price. A minimum does.
const MOST_ROOM_FOR_A_RISE: f64 = 1.0;
/// Today's score is far beyond a default bound from this many times it.
const FAR_BEYOND: f64 = 5.0;

/// For configurations that have the pods of `pods_of`.
pub fn rails(today: &TodaysSettings<'_>, pods_of: &Scenario, objectives: &Objectives) -> Vec<Rail> {
    let mut list = minimum_rails(pods_of);
    list.extend(zone_loss_rail(today, pods_of));
    list.extend(utilization_rail(pods_of));
    list.extend(capacity_rail(pods_of));
    list.extend(sudden_rise_rail(today, pods_of));
    list.extend(ceiling_rail(pods_of));
    list.extend(today.is_evidence_thin.then_some(Rail::ThinEvidence));
    list.extend(sidecar_rail(today, pods_of, objectives));
    let settings = &pods_of.settings().guard_rails;
    if settings.deploy {
        list.push(Rail::Deploy {
            tolerated_peak: None,
        });
    }
    if today.survives_doubling && settings.sudden_rise != Some(0.0) {
        list.push(Rail::Doubling);
    }
    // Churn is limited only where the change is for a saving, and not to meet the objectives.
    if objectives.are_met(&today.scores) {
        // Moving to the new settings takes one event, even where today has none.
        let events = today.scores.of(Score::ScaleEvents).max(1.0);
        let most = (events * (1.0 + settings.scale_events_rise)).floor();
        list.push(Rail::ScaleEvents { most });
    }
    list
}

/// Whether this rail had to be loosened for today's settings, and these scores are still far beyond its default.
pub fn stays_badly_broken(rail: &Rail, scores: &Scores) -> bool {
    match *rail {
        Rail::ZoneLoss {
            origin: BoundOrigin::Today,
            ..
        } => scores.of(Score::ZoneLossOverloadShare) >= FAR_BEYOND * ZONE_LOSS_OVERLOAD_SHARE,
        Rail::Sidecars {
            origin: BoundOrigin::Today,
            ..
        } => scores.of(Score::SidecarOverloadShare) >= FAR_BEYOND * SIDECAR_OVERLOAD_SHARE,
        _ => rail.tolerates_today(),
    }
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
    // A stated 1 lifts the rail. Today's 1 is the worst breach of it, which the answer must name.
    let is_lifted = bound >= 1.0 && origin == BoundOrigin::Stated;
    (!is_lifted).then_some(Rail::ZoneLoss { bound, origin })
}

fn utilization_rail(scenario: &Scenario) -> Option<Rail> {
    if utilization_percents(&scenario.model).is_empty() {
        return None;
    }
    let capacities = &scenario.model.workload.capacities;
    let origins = capacities
        .iter()
        .map(|&capacity| scenario.capacity_origin(capacity));
    // A memory limit says where a pod is killed, and not how near to that it is safe.
    let mut origins = origins
        .filter(|&origin| origin != CapacityOrigin::MemoryLimit)
        .peekable();
    let has_evidence =
        origins.peek().is_some() && origins.all(|origin| origin != CapacityOrigin::Request);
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

/// The cap on utilization covers a capacity that is only the request, unless the user has lifted it.
fn capacity_rail(scenario: &Scenario) -> Option<Rail> {
    let model = &scenario.model;
    let is_known = |&capacity| scenario.capacity_origin(capacity) != CapacityOrigin::Request;
    let is_wanted = model.workload.capacities.iter().any(is_known)
        || scenario.settings().guard_rails.max_utilization.is_some();
    (is_wanted && has_target_on_capacity(scenario)).then_some(Rail::TargetWithinCapacity {
        tolerates_today: false,
    })
}

fn sudden_rise_rail(today: &TodaysSettings<'_>, scenario: &Scenario) -> Option<Rail> {
    let (share, origin) = match scenario.settings().guard_rails.sudden_rise {
        Some(stated) => (stated, BoundOrigin::Stated),
        None => (
            today.sharpest_rise.min(MOST_ROOM_FOR_A_RISE),
            BoundOrigin::Default,
        ),
    };
    (share > 0.0 && has_target_on_capacity(scenario)).then_some(Rail::SuddenRise { share, origin })
}

fn has_target_on_capacity(scenario: &Scenario) -> bool {
    let model = &scenario.model;
    let mut metrics = 0..model.workload.gauges.len();
    metrics.any(|metric| fullness(model, scenario.demand(), metric, 1.0).is_some())
}

fn ceiling_rail(scenario: &Scenario) -> Option<Rail> {
    let ceiling = scenario.ceiling()?;
    let mut highest_maximum = ceiling.highest_maximum;
    if scenario.settings().guard_rails.max_pods.is_none() {
        // The cluster enforces a quota itself, so a maximum that is beyond it already may stay.
        highest_maximum = highest_maximum.max(scenario.model.bounds().max);
    }
    Some(Rail::Ceiling {
        ceiling,
        highest_maximum,
    })
}
