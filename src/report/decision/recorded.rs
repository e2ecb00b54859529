//! The recorded cluster at one moment, in words that keep it apart from the simulation.

use super::StageLine;
use crate::base::units::{Amount, Seconds};
use crate::base::words::{amount, count, duration, list, percent};
use crate::study::backtest::foreign_changes::Change;
use crate::study::backtest::history::{Circumstance, PodLoad, RecordedMoment, RecordedOverload};
use crate::trace::time;

pub const DIFFERS: &str = "The simulation differs from what the cluster did.";

/// What the cluster had at that moment, and whether the simulation has the same.
pub fn headline(moment: &RecordedMoment) -> String {
    let time = time::describe(moment.time, moment.epoch);
    let replicas = count(moment.replicas.0, "replica");
    let mut text = if moment.differs() {
        let simulated = moment.simulated_replicas;
        format!(
            "{DIFFERS} At {time} the cluster had {replicas}, and the simulation has {simulated}."
        )
    } else {
        format!("At {time} the cluster had {replicas}, and so does the simulation.")
    };
    if !moment.outages.is_empty() {
        let metrics = list(moment.outages.iter().map(|outage| &outage.metric));
        text += &format!(" The autoscaler could not read {metrics}.");
    }
    if let Some(overload) = moment.overload {
        let length = duration(overload.interval.length().as_f64());
        let circumstance = describe_circumstance(overload.circumstance);
        text += &format!(" The cluster was in an overload of {length}, {circumstance}.");
    }
    text
}

/// A line for each thing that is known of that moment.
pub fn facts(moment: &RecordedMoment) -> Vec<StageLine> {
    let date = |time: Seconds| time::describe(time, moment.epoch);
    let mut pods = format!("{}, of which {} Ready", moment.replicas, moment.ready);
    if moment.ready_is_estimated {
        pods += " (estimated from the start-up time)";
    }
    let mut facts = vec![StageLine::new("Pods", pods)];
    if moment.is_excluded {
        let text = "this moment is in an excluded stretch, so the simulation has other load";
        facts.push(StageLine::new("Load", text));
    }
    for load in &moment.loads {
        facts.push(StageLine::new("Load", describe_load(load)));
    }
    if let Some(RecordedOverload {
        interval,
        most_pods,
        ..
    }) = moment.overload
    {
        let text = format!(
            "from {} to {}, at worst {} short",
            date(interval.from),
            date(interval.to),
            count(most_pods, "pod")
        );
        facts.push(StageLine::new("Overload", text));
    }
    for outage in &moment.outages {
        let text = format!(
            "{} could not be read for {} from {} (metrics.outages); \
             an HPA does not scale on a metric that it cannot read",
            outage.metric,
            duration(outage.interval.length().as_f64()),
            date(outage.interval.from)
        );
        facts.push(StageLine::new("Outage", text));
    }
    let describe_change = |change: Option<Change>, side: &str| match change {
        Some(Change { time, from, to }) => {
            let distance = duration((time - moment.time).as_f64().abs());
            format!("from {from} to {to} at {}, {distance} {side}", date(time))
        }
        None => "none in the trace".to_owned(),
    };
    facts.push(StageLine::new(
        "Last change",
        describe_change(moment.change_before, "earlier"),
    ));
    facts.push(StageLine::new(
        "Next change",
        describe_change(moment.change_after, "later"),
    ));
    facts
}

/// Where to look for the reason, if the simulation differs.
pub fn advice(moment: &RecordedMoment) -> Option<&'static str> {
    if !moment.differs() || moment.is_excluded {
        return None;
    }
    if moment.is_held_unexplained {
        return Some(
            "Nothing in the scenario explains why the real count was held so low. \
             The HPA may have been unable to read its metrics (metrics.outages), \
             or had other settings then: look at its events and conditions.",
        );
    }
    Some(
        "`hpasim backtest` shows where else the two differ, \
         and --fit looks for timings that bring them closer.",
    )
}

fn describe_load(load: &PodLoad) -> String {
    let per_one = load.unit.per_one() as f64;
    let show = |value: f64| amount(Amount((value * per_one).round() as i64), load.unit);
    let total = format!("{} of {}", show(load.total), load.signal);
    match load.per_pod {
        Some(per_pod) => format!(
            "{total}: {} on each Ready pod, {} of its capacity of {}",
            show(per_pod),
            percent(per_pod / load.capacity),
            show(load.capacity)
        ),
        None => format!("{total}, with no Ready pod"),
    }
}

pub fn describe_circumstance(circumstance: Circumstance) -> &'static str {
    match circumstance {
        Circumstance::MetricsOutage => "during a metrics outage",
        Circumstance::AtMaximum => "at the maximum count",
        Circumstance::PodsNotReady => "while pods were not Ready",
        Circumstance::TooFewReplicas => "with too few replicas",
    }
}
