//! The first lines of a plan: what to change, in the words of the manifest.

use super::calendar::Calendar;
use super::fleet;
use crate::base::units::Seconds;
use crate::base::words::{self, count};
use crate::study::plan::changes::{is_raise, most_demanding, todays_minimum};
use crate::study::plan::{Outlook, Plan, Service, ServicePlan};

/// More futures than this are counted, and named only in the table.
const NAMED_FUTURES: usize = 4;

/// The sentences of the verdict, the most important first.
pub fn sentences(plan: &Plan) -> Vec<String> {
    let mut sentences = Vec::new();
    if let [service] = &plan.services[..] {
        sentences.extend(raise_maximum(service));
        sentences.extend(raise_minimum(service));
        sentences.extend(beyond_any_bounds(service));
    } else {
        sentences.extend(raise_in_fleet(plan));
    }
    sentences.push(todays_settings(plan, !sentences.is_empty()));
    sentences.extend(fleet::verdict(plan));
    if !plan.doubts.is_empty() {
        sentences.push("Low confidence.".into());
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

fn raise_minimum(plan: &ServicePlan) -> Option<String> {
    let minimum = |outlook: &Outlook| Some(outlook.bounds.as_ref()?.min_replicas);
    let needed = plan.outlooks.iter().filter_map(minimum).max()?;
    let today = todays_minimum(&plan.input);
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
        .filter(|outlook| outlook.bounds.is_none());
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

fn raise_in_fleet(plan: &Plan) -> Option<String> {
    let needs_raise = |service: &&ServicePlan| {
        let mut bounds = service.outlooks.iter().flat_map(|outlook| &outlook.bounds);
        bounds.any(|bounds| is_raise(&service.input, bounds))
    };
    let raised = plan.services.iter().filter(needs_raise).count();
    let all = count(plan.services.len(), "service");
    (raised > 0).then(|| format!("Raise the bounds of {raised} of {all}."))
}

fn todays_settings(plan: &Plan, advises_change: bool) -> String {
    let mut missed = Vec::new();
    for (index, future) in plan.futures.iter().enumerate() {
        let mut services = plan.services.iter();
        if services.any(|service| !service.outlooks[index].is_met()) {
            missed.push(future);
        }
    }
    let named = |futures: Vec<_>| match futures.len() {
        ..=NAMED_FUTURES => format!(": {}", words::list(futures)),
        _ => String::new(),
    };
    if !missed.is_empty() {
        let all = count(plan.futures.len(), "future");
        let share = format!("{} of {all}", missed.len());
        return format!(
            "Today's settings miss the objectives in {share}{}.",
            named(missed)
        );
    }
    let ending = if advises_change {
        ", but with too little spare capacity".into()
    } else {
        named(plan.futures.iter().collect())
    };
    format!("Today's settings meet the objectives in every future{ending}.")
}
