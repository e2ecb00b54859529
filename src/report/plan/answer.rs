//! The first lines of a plan: what to change, in the words of the manifest.

use super::calendar::Calendar;
use super::fleet;
use crate::base::units::Seconds;
use crate::base::words::{self, count};
use crate::study::plan::changes::{is_raise, most_demanding};
use crate::study::plan::{Outlook, Plan, Service, ServicePlan};

/// More futures than this are counted, and named only in the table.
const NAMED_FUTURES: usize = 4;
/// Likewise for the services of a fleet.
const NAMED_SERVICES: usize = 3;

/// The sentences of the verdict, the most important first.
pub fn sentences(plan: &Plan) -> Vec<String> {
    let mut sentences = outages(plan);
    if let [service] = &plan.services[..] {
        sentences.extend(raise_maximum(service));
        sentences.extend(lower_maximum(service));
        sentences.extend(raise_minimum(service));
        sentences.extend(beyond_limits(service));
        sentences.extend(beyond_any_bounds(service));
    } else {
        sentences.extend(change_in_fleet(plan));
        sentences.extend(beyond_limits_in_fleet(plan));
    }
    sentences.extend(todays_settings(plan));
    sentences.extend(fleet::verdict(plan));
    if !plan.doubts.is_empty() {
        sentences.push("Low confidence.".into());
    }
    sentences
}

/// A plan rests on the recorded load, which an outage may have cut short.
fn outages(plan: &Plan) -> Vec<String> {
    let about = |service: &ServicePlan| {
        let outage = service.input.evidence.outage.as_ref()?;
        Some(if plan.is_fleet() {
            format!("{}: {outage}", service.name)
        } else {
            outage.to_string()
        })
    };
    let mut sentences: Vec<String> = plan.services.iter().filter_map(about).collect();
    if sentences.len() > NAMED_SERVICES {
        let more = count(sentences.split_off(NAMED_SERVICES).len(), "other service");
        sentences.push(format!("There was also an outage in {more}."));
    }
    sentences
}

fn raise_maximum(plan: &ServicePlan) -> Option<String> {
    let service = &plan.input;
    let (outlook, bounds) = most_demanding(plan.outlooks.iter())?;
    let today = service.max_replicas().0;
    let key = service.scenario.spec.keys().max;
    let future = for_future(plan, outlook);
    let pool_limit = bounds.nodes.and_then(|nodes| over_pool(service, nodes));
    if bounds.max_replicas <= today {
        return pool_limit.map(|limit| {
            let nodes = count(bounds.nodes.unwrap_or_default(), "node");
            format!("Raise the node pool's limit{future}: you will need {nodes}{limit}.")
        });
    }
    let mut sentence = format!("Raise {key} from {today} to {}", bounds.max_replicas);
    sentence += &deadline(plan).unwrap_or_default();
    sentence += &future;
    if let Some(nodes) = bounds.nodes {
        sentence += &format!("; you will need {}", count(nodes, "node"));
        sentence += &pool_limit.unwrap_or_default();
    }
    Some(sentence + ".")
}

/// The first time, in any future, that the maximum runs out or that an event's minimum would exceed it.
fn deadline(plan: &ServicePlan) -> Option<String> {
    let service = &plan.input;
    if !service.is_dated() {
        return None;
    }
    let outlooks = || plan.outlooks.iter();
    let runs_out = outlooks().filter_map(|outlook| outlook.max_runs_out_seconds);
    let exceeded = outlooks()
        .filter_map(|outlook| outlook.warm_start)
        .filter(|start| start.pods > service.max_replicas().0)
        .map(|start| start.from_seconds);
    let time = runs_out.chain(exceeded).min()?;
    if time < Seconds::DAY.0 {
        return Some(" now".into());
    }
    Some(format!(" before {}", Calendar::of(service).day(time)))
}

/// The end of a sentence about that many nodes, if the pool may not grow so far.
pub fn over_pool(service: &Service, nodes: i64) -> Option<String> {
    let limit = service.model.workload.nodes?.max_nodes;
    (nodes > limit).then(|| format!(", and the pool's maxNodes is only {limit}"))
}

fn lower_maximum(plan: &ServicePlan) -> Option<String> {
    let service = &plan.input;
    let today = service.max_replicas().0;
    let max = plan.to_ship.as_ref()?.max_replicas?;
    let broken = service.broken_limits();
    let limit = &broken.first().filter(|_| max < today)?.limit;
    let key = service.scenario.spec.keys().max;
    let stated = service.model.bounds().stated_max();
    let from = stated
        .map(|today| format!(" from {today}"))
        .unwrap_or_default();
    Some(format!(
        "Lower {key}{from} to {max}, to stay within {limit}."
    ))
}

/// Names the futures that a limit rules out, and how far the most demanding of them would move it.
fn beyond_limits(plan: &ServicePlan) -> Option<String> {
    let blocked = || {
        plan.outlooks
            .iter()
            .filter(|outlook| !outlook.obstacles.is_empty())
    };
    let worst = blocked().max_by_key(|outlook| outlook.obstacles[0].least_max_replicas)?;
    let futures = match blocked().count() {
        _ if plan.outlooks.len() == 1 => String::new(),
        ..=NAMED_FUTURES => format!(
            " in {}",
            words::list(blocked().map(|outlook| &outlook.future))
        ),
        many => format!(" in {many} futures"),
    };
    let limits: Vec<String> = worst.obstacles.iter().map(ToString::to_string).collect();
    Some(format!(
        "The objectives cannot be met{futures} within {}.",
        limits.join(", nor within ")
    ))
}

fn raise_minimum(plan: &ServicePlan) -> Option<String> {
    let minimum = |outlook: &Outlook| Some(outlook.bounds.as_ref()?.min_replicas);
    let needed = plan.outlooks.iter().filter_map(minimum).max()?;
    let today = plan.input.min_replicas();
    if needed <= today {
        return None;
    }
    let mut outlooks = plan.outlooks.iter();
    let outlook = outlooks.find(|outlook| minimum(outlook) == Some(needed))?;
    let key = plan.input.scenario.spec.keys().min;
    let future = for_future(plan, outlook);
    Some(format!("Raise {key} from {today} to {needed}{future}."))
}

fn beyond_any_bounds(plan: &ServicePlan) -> Option<String> {
    let hopeless = plan
        .outlooks
        .iter()
        .filter(|outlook| outlook.bounds.is_none() && outlook.obstacles.is_empty());
    let futures = words::list(hopeless.map(|outlook| &outlook.future));
    (!futures.is_empty())
        .then(|| format!("No minimum and maximum meet the objectives in {futures}."))
}

/// Names the future, if there are several.
pub fn for_future(plan: &ServicePlan, outlook: &Outlook) -> String {
    if plan.outlooks.len() > 1 {
        format!(" for {}", outlook.future)
    } else {
        String::new()
    }
}

fn change_in_fleet(plan: &Plan) -> Vec<String> {
    let mut rises = Vec::new();
    let mut others = 0;
    for service in &plan.services {
        let Some(to_ship) = &service.to_ship else {
            continue;
        };
        let today = service.input.max_replicas().0;
        let max = to_ship.bounds.max.0;
        if max > today {
            rises.push(format!("{} from {today} to {max}", service.name));
        } else if max < today || to_ship.min_replicas != service.input.min_replicas() {
            others += 1;
        }
    }
    let changed = rises.len() + others;
    let all = count(plan.services.len(), "service");
    if changed == 0 {
        return Vec::new();
    }
    let mut sentences = vec![format!("Change the bounds of {changed} of {all}.")];
    if rises.len() > NAMED_SERVICES {
        let more = rises.split_off(NAMED_SERVICES).len();
        rises.push(format!("{more} more"));
    }
    if !rises.is_empty() {
        sentences.push(format!("Raise the maximum of {}.", words::list(rises)));
    }
    sentences
}

fn beyond_limits_in_fleet(plan: &Plan) -> Vec<String> {
    let about =
        |service: &ServicePlan| Some(format!("{}: {}", service.name, beyond_limits(service)?));
    let mut sentences: Vec<String> = plan.services.iter().filter_map(about).collect();
    if sentences.len() > NAMED_SERVICES {
        let more = count(sentences.split_off(NAMED_SERVICES).len(), "other service");
        sentences.push(format!("Limits also hold back {more} (see plan.csv)."));
    }
    sentences
}

fn has_rise(plan: &Plan) -> bool {
    plan.services.iter().any(|service| {
        let mut bounds = service.outlooks.iter().flat_map(|outlook| &outlook.bounds);
        bounds.any(|bounds| is_raise(&service.input, bounds))
    })
}

/// None if the plan fails only on a limit, a quota or a pool, which another sentence names.
fn todays_settings(plan: &Plan) -> Option<String> {
    let named = |futures: Vec<_>| match futures.len() {
        ..=NAMED_FUTURES => format!(": {}", words::list(futures)),
        _ => String::new(),
    };
    let mut missed = Vec::new();
    for (index, future) in plan.futures.iter().enumerate() {
        let mut services = plan.services.iter();
        let runs_out = plan
            .fleet
            .get(index)
            .is_some_and(|total| !total.fits_today());
        if runs_out || services.any(|service| !service.outlooks[index].today.is_met()) {
            missed.push(future);
        }
    }
    if !missed.is_empty() {
        let all = count(plan.futures.len(), "future");
        let share = format!("{} of {all}", missed.len());
        return Some(format!(
            "Today's settings miss the objectives in {share}{}.",
            named(missed)
        ));
    }
    let ending = if has_rise(plan) {
        ", but with too little spare capacity".into()
    } else {
        named(plan.futures.iter().collect())
    };
    let sentence = format!("Today's settings meet the objectives in every future{ending}.");
    plan.is_met().then_some(sentence)
}
