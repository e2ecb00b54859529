//! One decision as a chain of the controller's own stages. Nothing is calculated a second time.

use crate::autoscaler::hpa::{
    Basis, Branch, Conditions, Decision, Failure, Limited, PolicyType, Proposal, ScalingLimited,
    Stabilized, Target,
};
use crate::autoscaler::keda::{Reason, Write};
use crate::base::error::{Result, error};
use crate::base::units::{Milli, Replicas, Seconds};
use crate::base::words::{self, count, duration, number};
use crate::scenario::Scenario;
use crate::sim::{self, Step};
use crate::trace::time;

#[derive(Debug, Clone)]
pub struct Explanation {
    pub now: Seconds,
    pub ready: Replicas,
    pub decision: Decision,
    pub conditions: Conditions,
    /// What changed, and which loop changed it.
    pub outcome: String,
    /// Each stage's name, and what it did.
    pub chain: Vec<(String, String)>,
}

/// The last reconcile at or before a time that the user wrote.
pub fn at(scenario: &Scenario, moment: &str) -> Result<Explanation> {
    let (model, demand) = (&scenario.model, scenario.demand());
    let wanted = time::moment(moment, demand.epoch).map_err(|error| error.about("--at"))?;
    let (mut found, names) = (None, scenario.metric_names());
    if wanted <= demand.end() {
        sim::replay(model, demand, |step| {
            if step.now <= wanted && wanted < step.now + model.timing.sync_period {
                found = Some(explain(scenario, &names, step));
            }
        });
    }
    let [first, last] =
        [model.timing.phase, demand.end()].map(|elapsed| time::describe(elapsed, demand.epoch));
    found.ok_or_else(|| {
        error!("--at {moment} is outside the run, whose decisions go from {first} to {last}")
            .help("a duration counts from the run's start, which --from moves")
    })
}

pub fn explain(scenario: &Scenario, metric_names: &[String], step: &Step<'_>) -> Explanation {
    let (hpa, decision) = (&scenario.model.hpa, step.decision);
    let Decision {
        current,
        desired,
        branch,
    } = decision;
    let mut chain = Vec::new();
    let mut link = |stage: &str, text: String| chain.push((stage.to_owned(), text));
    step.keda_writes
        .iter()
        .for_each(|write| link("KEDA", keda_write(write, step.now)));
    link("Pods", format!("{current}, of which {} Ready", step.ready));
    if scenario.model.queue.is_some() {
        link(
            "Backlog",
            format!("{} messages", number(step.backlog.as_f64() / 1000.0)),
        );
    }
    if !step.proposals.is_empty() {
        link(
            "Reading",
            format!(
                "taken {}, when {} shared the load",
                ago(step.now, step.taken),
                count(step.serving.0, "pod")
            ),
        );
    }
    for (index, (name, proposal)) in metric_names.iter().zip(step.proposals).enumerate() {
        link(
            name,
            proposal.map_or_else(failure, |proposal| metric(scenario, index, &proposal)),
        );
    }
    let (min, max) = (hpa.min_replicas, hpa.max_replicas);
    match branch {
        Branch::Paused => link("HPA", "KEDA has paused it, so nothing reconciles".into()),
        Branch::Disabled if scenario.model.keda.is_some() => link(
            "HPA",
            "does nothing at zero replicas; only KEDA's poll wakes the workload".into(),
        ),
        Branch::Disabled => link(
            "HPA",
            "does not wake a target that it finds at zero replicas".into(),
        ),
        Branch::OutOfBounds => link(
            "Bounds",
            format!("{current} is outside {min} to {max}, so it goes straight to {desired}"),
        ),
        Branch::Failed(_) => link(
            "Proposal",
            "none: a failed metric might have wanted more than the others, so the count holds"
                .into(),
        ),
        Branch::Normalized {
            proposed,
            stabilized,
            limited,
        } => {
            if step.proposals.len() > 1 {
                link("Proposal", format!("the largest stands: {proposed}"));
            }
            link("Window", window(scenario, proposed, stabilized, step.now));
            if stabilized.replicas != current {
                link(
                    "Policy",
                    policy(scenario, current, stabilized.replicas, limited),
                );
            }
            link(
                "Bounds",
                match limited.reason {
                    ScalingLimited::TooManyReplicas => format!("the maximum cuts it to {max}"),
                    ScalingLimited::TooFewReplicas => format!("the minimum lifts it to {min}"),
                    _ => format!("{desired} is within {min} to {max}"),
                },
            );
        }
    }
    let conditions = decision.conditions(hpa);
    let reasons = Conditions::TYPES
        .iter()
        .zip(conditions.reasons())
        .filter(|(_, reason)| !reason.is_empty());
    if branch != Branch::Paused {
        link(
            "Conditions",
            words::list(reasons.map(|(kind, reason)| format!("{kind}={reason}"))),
        );
    }
    let of_hpa = match desired == current {
        true => format!("the HPA keeps {}", count(current.0, "replica")),
        false => {
            format!(
                "the HPA scales {} from {current} to {desired}",
                if desired > current { "up" } else { "down" }
            )
        }
    };
    let outcome = match step.keda_writes.last() {
        Some(write) => format!(
            "KEDA has scaled from {} to {}, and {of_hpa}",
            write.from, write.to
        ),
        None => of_hpa,
    };
    Explanation {
        now: step.now,
        ready: step.ready,
        decision,
        conditions,
        outcome,
        chain,
    }
}

fn ago(now: Seconds, then: Seconds) -> String {
    if now == then {
        "just now".into()
    } else {
        format!("{} ago", duration((now - then).as_f64()))
    }
}

fn keda_write(write: &Write, now: Seconds) -> String {
    let why = match write.reason {
        Reason::Activated => "a trigger was active",
        Reason::CooledDown => "no trigger had been active for cooldownPeriod",
        Reason::RaisedToMinimum => "the count was under minReplicaCount",
        Reason::Paused => "the annotation paused-replicas asks for it",
    };
    format!(
        "its poll {} scaled from {} to {}: {why}",
        ago(now, write.time),
        write.from,
        write.to
    )
}

fn failure(failure: Failure) -> String {
    match failure {
        Failure::Unavailable => "failed: the metrics API gave nothing".into(),
        Failure::NoSamples => "failed: no Ready pod has a sample that counts".into(),
        Failure::Unusable(reason) => format!("failed: {reason}"),
    }
}

fn metric(scenario: &Scenario, index: usize, proposal: &Proposal) -> String {
    let (hpa, unit) = (&scenario.model.hpa, scenario.model.gauges[index].unit);
    let Proposal {
        replicas,
        observed,
        ratio,
        multiplier,
        counted,
        unready,
        missing,
        ..
    } = *proposal;
    let quantity = |milli: i64| words::amount(unit.amount(Milli(milli)), unit);
    let mut text = match hpa.metrics[index].target {
        Target::Utilization { percent, .. } => {
            format!(
                "{observed}% of the request over {}, target {percent}%",
                count(counted.0, "pod")
            )
        }
        Target::PodAverage(target) => {
            format!(
                "{} on average over {}, target {}",
                quantity(observed),
                count(counted.0, "pod"),
                quantity(target.0)
            )
        }
        Target::AverageValue(target) => {
            format!(
                "{} for each replica, target {}",
                quantity(observed),
                quantity(target.0)
            )
        }
        Target::Value(target) => format!("{}, target {}", quantity(observed), quantity(target.0)),
        Target::Unusable(reason) => reason.into(),
    };
    if ratio.is_finite() {
        text += &format!(": ratio {ratio:.3}");
    }
    if unready + missing > Replicas::ZERO {
        text += &format!(". Set aside: {unready} unready, {missing} without a sample");
    }
    if let Some(adjusted) = proposal.adjusted_ratio {
        text += &format!(
            "; counted {}, they make it {adjusted:.3}",
            if ratio < 1.0 { "as busy" } else { "as idle" }
        );
    }
    let band = format!(
        "the tolerance ({} to {})",
        number(1.0 - hpa.tolerance.down),
        number(1.0 + hpa.tolerance.up)
    );
    text + &match proposal.basis {
        Basis::WithinTolerance => format!(". That is within {band}, so it proposes {replicas}"),
        Basis::Reversed => format!(". That turns the direction around, so it proposes {replicas}"),
        Basis::Ratio => {
            format!(". Outside {band}: times {multiplier}, rounded up, it proposes {replicas}")
        }
        Basis::Quotient => {
            format!(". Outside {band}: the value over the target, rounded up, proposes {replicas}")
        }
    }
}

fn window(scenario: &Scenario, proposed: Replicas, stabilized: Stabilized, now: Seconds) -> String {
    let Some(held) = stabilized.held_by else {
        return format!("no earlier recommendation holds {proposed} back");
    };
    let windows = scenario.model.hpa.windows();
    let (direction, length) = if stabilized.replicas > proposed {
        ("down", windows.down)
    } else {
        ("up", windows.up)
    };
    format!(
        "the {} scale-{direction} window still holds {}, recommended {}: {}",
        duration(length.as_f64()),
        held.replicas,
        ago(now, held.time),
        stabilized.replicas
    )
}

fn policy(scenario: &Scenario, current: Replicas, wanted: Replicas, limited: Limited) -> String {
    let (direction, allowed) = (
        if wanted > current { "up" } else { "down" },
        limited.allowance.replicas,
    );
    let is_binding = matches!(
        limited.reason,
        ScalingLimited::ScaleUpLimit | ScalingLimited::ScaleDownLimit
    );
    let effect = if is_binding {
        ", which limits this step"
    } else {
        ""
    };
    match limited.allowance.policy {
        Some((policy, start)) => {
            let size = if policy.kind == PolicyType::Pods {
                count(policy.value, "pod")
            } else {
                format!("{}%", policy.value)
            };
            format!(
                "{size} in {}, counted from {start}, allows {direction} to {allowed}{effect}",
                duration(policy.period.as_f64())
            )
        }
        None if scenario.model.hpa.behavior.is_some() => format!("scaling {direction} is Disabled"),
        None if wanted > current => {
            format!(
                "without `behavior` a step may double the count or reach 4, so {allowed}{effect}"
            )
        }
        None => "without `behavior` a step down may be of any size".into(),
    }
}
