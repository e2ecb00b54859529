//! The stages of an HPA's reconcile, in words.

use super::{StageLine, ago, direction};
use crate::autoscaler::hpa::{
    Basis, Conditions, Failure, PolicyType, Proposal, RateLimit, ScalingLimited, Stage,
};
use crate::autoscaler::{Bounds, Goal, Target};
use crate::base::units::{Milli, Replicas, Unit};
use crate::base::words::{self, count, duration, number};

pub fn line(stage: &Stage, metric_names: &[String]) -> StageLine {
    let name = match stage {
        Stage::Reading { .. } => "Reading",
        Stage::Metric { index, .. } => &metric_names[*index],
        Stage::Disabled => "HPA",
        Stage::NoProposal | Stage::Largest(_) => "Proposal",
        Stage::WindowPassed(_) | Stage::WindowHeld { .. } => "Window",
        Stage::Policy { .. } => "Policy",
        Stage::OutOfBounds { .. } | Stage::Bounds { .. } => "Bounds",
        Stage::Conditions(_) => "Conditions",
    };
    StageLine::new(name, text(stage))
}

fn text(stage: &Stage) -> String {
    match *stage {
        Stage::Reading { age, serving } => {
            let pods = count(serving.0, "pod");
            format!("taken {}, when {pods} shared the load", ago(age))
        }
        Stage::Metric {
            goal,
            unit,
            proposal,
            ..
        } => proposal.map_or_else(failure, |proposal| metric(goal, unit, &proposal)),
        Stage::Disabled => "does not wake a target that it finds at zero replicas".into(),
        Stage::OutOfBounds {
            bounds: Bounds { min, max },
            current,
            desired,
        } => format!("{current} is outside {min} to {max}, so it goes straight to {desired}"),
        Stage::NoProposal => {
            "none: a failed metric might have wanted more than the others, so the count holds"
                .into()
        }
        Stage::Largest(proposed) => format!("the largest stands: {proposed}"),
        Stage::WindowPassed(proposed) => format!("no earlier recommendation holds {proposed} back"),
        Stage::WindowHeld {
            is_scale_down,
            window,
            recommended,
            age,
            stabilized,
        } => format!(
            "the {} scale-{} window still holds {recommended}, recommended {}: {stabilized}",
            duration(window.as_f64()),
            direction(!is_scale_down),
            ago(age),
        ),
        Stage::Policy {
            is_scale_up,
            rate_limit,
            allowed,
            limits_step,
        } => policy(is_scale_up, rate_limit, allowed, limits_step),
        Stage::Bounds {
            bounds: Bounds { min, max },
            desired,
            reason,
        } => match reason {
            ScalingLimited::TooManyReplicas => format!("the maximum cuts it to {max}"),
            ScalingLimited::TooFewReplicas => format!("the minimum lifts it to {min}"),
            _ => format!("{desired} is within {min} to {max}"),
        },
        Stage::Conditions(reasons) => {
            let conditions = Conditions::TYPES.iter().zip(reasons);
            let set = conditions.filter(|(_, reason)| !reason.is_empty());
            words::list(set.map(|(kind, reason)| format!("{kind}={reason}")))
        }
    }
}

fn failure(failure: Failure) -> String {
    match failure {
        Failure::Unavailable => "failed: the metrics API gave nothing".into(),
        Failure::NoSamples => "failed: no Ready pod has a sample that counts".into(),
        Failure::Unusable(reason) => format!("failed: {reason}"),
    }
}

fn metric(goal: Goal, unit: Unit, proposal: &Proposal) -> String {
    let Proposal {
        replicas,
        ratio,
        multiplier,
        unready,
        missing,
        ..
    } = *proposal;
    let mut text = observed_and_target(goal.target, unit, proposal);
    if ratio.is_finite() {
        text += &format!(": ratio {ratio:.3}");
    }
    if unready + missing > Replicas::ZERO {
        text += &format!(". Set aside: {unready} unready, {missing} without a sample");
    }
    if let Some(adjusted) = proposal.adjusted_ratio {
        let stand_in = if ratio < 1.0 { "busy" } else { "idle" };
        text += &format!("; counted as {stand_in}, they make it {adjusted:.3}");
    }
    let low = number(1.0 - goal.tolerance.down);
    let high = number(1.0 + goal.tolerance.up);
    let band = format!("the tolerance ({low} to {high})");
    let conclusion = match proposal.basis {
        Basis::WithinTolerance => format!("That is within {band}, so it proposes"),
        Basis::Reversed => "That turns the direction around, so it proposes".into(),
        Basis::Ratio => format!("Outside {band}: times {multiplier}, rounded up, it proposes"),
        Basis::Quotient => {
            format!("Outside {band}: the value over the target, rounded up, proposes")
        }
    };
    format!("{text}. {conclusion} {replicas}")
}

fn observed_and_target(target: Target, unit: Unit, proposal: &Proposal) -> String {
    let quantity = |milli: Milli| words::amount(unit.amount(milli), unit);
    let observed = || quantity(Milli(proposal.observed));
    let pods = count(proposal.counted.0, "pod");
    match target {
        Target::Utilization { percent, .. } => {
            let observed = proposal.observed;
            format!("{observed}% of the request over {pods}, target {percent}%")
        }
        Target::PodAverage(target) => {
            let target = quantity(target);
            format!("{} on average over {pods}, target {target}", observed())
        }
        Target::AverageValue(target) => {
            format!(
                "{} for each replica, target {}",
                observed(),
                quantity(target)
            )
        }
        Target::Value(target) => format!("{}, target {}", observed(), quantity(target)),
        Target::Unusable(reason) => reason.into(),
    }
}

fn policy(is_scale_up: bool, limit: RateLimit, allowed: Replicas, limits_step: bool) -> String {
    let direction = direction(is_scale_up);
    let effect = if limits_step {
        ", which limits this step"
    } else {
        ""
    };
    match limit {
        RateLimit::Policy { policy, start } => {
            let size = match policy.kind {
                PolicyType::Pods => count(policy.value, "pod"),
                PolicyType::Percent => format!("{}%", policy.value),
            };
            let period = duration(policy.period.as_f64());
            format!(
                "{size} in {period}, counted from {start}, allows {direction} to {allowed}{effect}"
            )
        }
        RateLimit::Disabled => format!("scaling {direction} is Disabled"),
        RateLimit::WithoutBehavior if is_scale_up => format!(
            "without `behavior` a step may double the count or reach 4, so {allowed}{effect}"
        ),
        RateLimit::WithoutBehavior => "without `behavior` a step down may be of any size".into(),
    }
}
