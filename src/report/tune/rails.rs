//! The guard rails in words: what each keeps, where it came from, and what it costs.

use crate::base::words::{count, number, percent};
use crate::report::scores::money;
use crate::scenario::Scenario;
use crate::study::tune::{BoundOrigin, PricedRail, Rail, SMALL_SAVING};

/// `cost` is that of the recommendation.
pub fn describe(priced: &PricedRail, scenario: &Scenario, cost: Option<f64>) -> String {
    let mut text = format!("{} ({}).", rule(&priced.rail, scenario), key(&priced.rail));
    if let Some(share) = priced.share_of_cost {
        let amount = cost.map(|cost| format!(", or {}", money(cost * share)));
        let amount = amount.unwrap_or_default();
        text += &format!(" Lifting it would save {}{amount}.", percent(share));
    }
    text
}

fn rule(rail: &Rail, scenario: &Scenario) -> String {
    let minimum = scenario.spec.keys().min;
    match rail {
        Rail::DisruptionBudget { budget, least } => format!(
            "{minimum} is at least {least}, so that a node can drain under {} at {}",
            budget.rule, budget.place
        ),
        Rail::PodPerZone { zones, spread } => {
            let asked = spread.as_ref().map(|place| format!(", spread at {place}"));
            let asked = asked.unwrap_or_default();
            format!(
                "There is a pod for each of {}{asked}",
                count(*zones, "zone")
            )
        }
        Rail::ZoneLoss { bound, origin } => format!(
            "Losing a zone would overload it at most {} of the time, {}",
            percent(*bound),
            describe_origin(*origin)
        ),
        Rail::Deploy {
            tolerated_peak: None,
        } => "A deploy at a typical day's peak does not run away".into(),
        Rail::Deploy {
            tolerated_peak: Some(peak),
        } => format!(
            "Nothing that was tried stops a deploy from running away, so it only goes no higher \
             than today's {peak} replicas"
        ),
        Rail::MaxUtilization { percent, origin } => {
            let why = match origin {
                BoundOrigin::Default => "since no latency or stated capacity shows that to be safe",
                _ => describe_origin(*origin),
            };
            format!("No target is raised above {percent}%, {why}")
        }
        Rail::Sidecars { bound, origin } => format!(
            "Sidecars want more than their own requests at most {} of the time, {}",
            percent(*bound),
            describe_origin(*origin)
        ),
        Rail::ScaleEvents { most } => format!(
            "Scale events stay within {}, unless the saving is {} or more",
            number(*most),
            percent(SMALL_SAVING)
        ),
    }
}

fn describe_origin(origin: BoundOrigin) -> &'static str {
    match origin {
        BoundOrigin::Default => "by default",
        BoundOrigin::Stated => "as stated",
        BoundOrigin::Today => "as it is today",
    }
}

/// The key that changes or lifts it.
fn key(rail: &Rail) -> &'static str {
    match rail {
        Rail::DisruptionBudget { .. } => "guardRails.disruptionBudget",
        Rail::PodPerZone { .. } => "zones",
        Rail::ZoneLoss { .. } => "guardRails.zoneLossOverloadShare",
        Rail::Deploy { .. } => "guardRails.deploy",
        Rail::MaxUtilization { .. } => "guardRails.maxUtilization",
        Rail::Sidecars { .. } => "guardRails.sidecars",
        Rail::ScaleEvents { .. } => "guardRails.scaleEventsRise",
    }
}

/// What is wrong with today's settings, which break this rail.
pub fn breach(rail: &Rail) -> String {
    match rail {
        Rail::DisruptionBudget { budget, .. } => {
            format!("at its minimum it blocks node drains ({})", budget.rule)
        }
        Rail::PodPerZone { zones, .. } => format!("its minimum is under its {zones} zones"),
        Rail::ZoneLoss { .. } => "it lacks the room to lose a zone".into(),
        Rail::Deploy { .. } => "a deploy makes it run away".into(),
        Rail::MaxUtilization { .. } | Rail::Sidecars { .. } | Rail::ScaleEvents { .. } => {
            format!("it is beyond {}", key(rail))
        }
    }
}
