//! The guard rails in words: what each keeps, where it came from, and what it costs.

use super::cost::CostEffect;
use crate::base::words::{count, number, percent};
use crate::report::scores::{money, monthly, rough_percent};
use crate::scenario::Scenario;
use crate::study::tune::{BoundOrigin, PricedRail, Rail, SMALL_SAVING, Tuning};

pub fn describe(priced: &PricedRail, tuning: &Tuning) -> String {
    let rule = rule(&priced.rail, &tuning.before.scenario);
    let mut text = format!("{rule} ({}).", key(&priced.rail));
    if let Some(share) = priced.share_of_cost {
        text += &format!(" Lifting it would save {}", percent(share));
        if let Some(cost) = tuning.after.cost() {
            let amount = monthly(&tuning.after.scenario, cost * share);
            text += &format!(", or {} a month", money(amount));
        }
        text.push('.');
    }
    text
}

/// The rail that costs most. None if lifting any one of them would save next to nothing.
pub fn describe_binding(tuning: &Tuning) -> Option<String> {
    let rails = tuning.rails.iter();
    let priced = rails.filter_map(|priced| Some((&priced.rail, priced.share_of_cost?)));
    let (rail, share) = priced.max_by(|(_, first), (_, second)| first.total_cmp(second))?;
    let effect = if CostEffect::of(tuning).is_saving() {
        "is what limits the saving".into()
    } else {
        format!("accounts for {} of the cost", rough_percent(share))
    };
    Some(format!("{} {effect} ({}).", purpose(rail), key(rail)))
}

/// What a rail keeps, as the subject of a sentence.
fn purpose(rail: &Rail) -> String {
    match rail {
        Rail::DisruptionBudget { .. } => "Room to drain a node".into(),
        Rail::PodPerZone { .. } => "Keeping a pod in each zone".into(),
        Rail::ZoneLoss { .. } => "Room to lose a zone".into(),
        Rail::Deploy { .. } => "Keeping a deploy from running away".into(),
        Rail::MaxUtilization { percent, .. } => format!("The cap of {percent}% on targets"),
        Rail::Sidecars { .. } => "Keeping sidecars within their requests".into(),
        Rail::ScaleEvents { .. } => "The cap on scale events".into(),
    }
}

fn rule(rail: &Rail, scenario: &Scenario) -> String {
    let minimum = scenario.spec.keys().min;
    match rail {
        Rail::DisruptionBudget { budget, least } => format!(
            "{minimum} is at least {least}, so that a node can drain under {} at {}",
            budget.rule, budget.place
        ),
        Rail::PodPerZone { zones, spread } => {
            let asked = spread.as_ref().map(|place| format!(", as {place} asks"));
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
            "Nothing that was tried stops a deploy from running away, so it may reach, but not \
             exceed, today's {peak} replicas"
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
        BoundOrigin::Default => "which is the default limit",
        BoundOrigin::Stated => "which is your limit",
        BoundOrigin::Today => "which is no worse than today",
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
        Rail::PodPerZone { zones, .. } => {
            format!("its minimum is too low for a pod in each of its {zones} zones")
        }
        Rail::ZoneLoss { .. } => "it lacks the room to lose a zone".into(),
        Rail::Deploy { .. } => "a deploy makes it run away".into(),
        Rail::MaxUtilization { .. } | Rail::Sidecars { .. } | Rail::ScaleEvents { .. } => {
            format!("it breaks the guard rail {}", key(rail))
        }
    }
}
