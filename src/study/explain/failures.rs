//! When requests fail, and which loop between the load and the pods keeps them failing.

use crate::autoscaler::{Cause, Step};
use crate::base::units::{Replicas, Seconds};
use crate::scenario::Scenario;
use crate::sim::{Live, RequestGauge, RequestRow, Timeline, Workload};

/// A service is failing while at least this share of its requests fail.
pub const FAILING_SHARE: f64 = 0.05;
/// Retries are a storm from this share of the attempts on.
const STORM_SHARE: f64 = 0.2;

/// What became of the requests that were sent from each of these times until the next.
pub fn request_rows<'a>(
    scenario: &Scenario,
    timeline: &'a Timeline,
) -> impl Iterator<Item = (f64, &'a RequestRow)> + use<'a> {
    let timing = scenario.model.workload.timing;
    let start = move |index: usize| match index {
        0 => 0.0,
        _ => timing.phase.as_f64() + index as f64 * timing.sync_period.as_f64(),
    };
    let rows = timeline.requests.iter().enumerate();
    rows.map(move |(index, row)| (start(index), row))
}

/// The start and end of each stretch in which the service is failing.
pub fn failing_stretches(scenario: &Scenario, timeline: &Timeline) -> Vec<(f64, f64)> {
    let starts = request_rows(scenario, timeline).map(|(from, _)| from);
    let ends = starts.skip(1).chain([scenario.demand().end().as_f64()]);
    let failing = request_rows(scenario, timeline)
        .zip(ends)
        .filter(|&((from, row), to)| from < to && row.failed_share() >= FAILING_SHARE);
    joined(failing.map(|((from, _), to)| (from, to)).collect())
}

/// The stretches in which it is overloaded or failing. A retry storm is only the second.
pub fn troubled_stretches(scenario: &Scenario, timeline: &Timeline) -> Vec<(f64, f64)> {
    let mut stretches = failing_stretches(scenario, timeline);
    if stretches.is_empty() {
        return timeline.overloads.clone();
    }
    stretches.extend(&timeline.overloads);
    joined(stretches)
}

fn joined(mut stretches: Vec<(f64, f64)>) -> Vec<(f64, f64)> {
    stretches.sort_by(|(first, _), (second, _)| first.total_cmp(second));
    stretches.dedup_by(|(from, to), (_, end)| {
        let touches = from <= end;
        if touches {
            *end = end.max(*to);
        }
        touches
    });
    stretches
}

/// How many containers were killed for this cause.
pub fn kills(cause: Cause, scenario: &Scenario, timeline: &Timeline) -> i64 {
    let changes = timeline.restarts.0.iter();
    let counts_before = [0]
        .into_iter()
        .chain(changes.clone().map(|&(_, count)| count));
    changes
        .zip(counts_before)
        .filter(|&(&(time, _), _)| cause_of_kill(scenario, timeline, time) == cause)
        .map(|(&(_, count), before)| count - before)
        .sum()
}

fn cause_of_kill(scenario: &Scenario, timeline: &Timeline, time: Seconds) -> Cause {
    let before = (time - Seconds(1)).max(Seconds::ZERO);
    let ready = Replicas(timeline.ready.at(before));
    let requests = scenario.model.workload.requests.as_ref();
    let is_for_memory = requests.is_some_and(|requests| {
        requests.memory_limit.is_some_and(|limit| {
            let used = scenario.demand().value_at(limit.signal, before);
            requests.liveness.is_none() || used > limit.per_pod.times(ready)
        })
    });
    if is_for_memory {
        Cause::MemoryKills
    } else {
        Cause::LivenessRestarts
    }
}

/// The gauge that stops at a pod's workers, unless another shows the requests that wait.
pub fn capped_gauge(workload: &Workload) -> Option<RequestGauge> {
    let mut capped = None;
    for input in &workload.inputs {
        match input.live {
            Some(Live::Requests(RequestGauge::Waiting | RequestGauge::InFlight)) => return None,
            Some(Live::Requests(gauge)) => capped = Some(gauge),
            _ => {}
        }
    }
    capped
}

/// The cause of the trouble from this step until `to`, where requests are simulated. `of_shortage` is
/// what the lack of pods is put down to, and is None if there are enough for the first attempts.
pub fn cause(
    scenario: &Scenario,
    timeline: &Timeline,
    step: &Step<'_>,
    to: Seconds,
    of_shortage: Option<Cause>,
) -> Cause {
    let world = step.world;
    let restarts = &timeline.restarts;
    if world.pods().restarting() > Replicas::ZERO || restarts.at(to) > restarts.at(world.now()) {
        return cause_of_kill(scenario, timeline, restarts.last_change(to).unwrap_or(to));
    }
    let has_unready = world.pods().failing_probes(world.now()) > Replicas::ZERO;
    let is_capped = capped_gauge(world.workload()).is_some();
    let requests = world.requests();
    match of_shortage {
        Some(Cause::Target | Cause::Tolerance | Cause::LimitHidesLoad) if is_capped => {
            Cause::CappedMetric
        }
        // No probe would give it the pods that it lacks.
        Some(limit @ (Cause::MaxReplicas | Cause::Nodes | Cause::Quota)) => limit,
        _ if has_unready => Cause::ReadinessCascade,
        Some(cause) => cause,
        None if requests.is_some_and(|now| now.retry_share() >= STORM_SHARE) => Cause::RetryStorm,
        None if requests.is_some_and(|now| now.waiting_per_pod() > 0.0) => Cause::RequestBacklog,
        None => Cause::RequestLimits,
    }
}
