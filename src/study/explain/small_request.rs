//! Finds a CPU request that is so far below the pods' usage that it, and no setting of the autoscaler, makes the overload.

use crate::autoscaler::Simulator;
use crate::base::path::KeyPath;
use crate::base::statistics::percentile;
use crate::base::units::{Amount, Replicas, Seconds};
use crate::kube::workload::pod::Resource;
use crate::scenario::Scenario;
use crate::sim::{Capacity, Curve, Demand, Score, Timeline};
use crate::study::recording::history::History;

/// Usage is far above the request from this multiple on.
const FAR_ABOVE: i64 = 2;
/// One thread can use this much. That a pod can use more needs a recording to show it.
const ONE_CORE: Amount = Amount(1000);
/// A recording shows it if the pods were far above their request for this share of the time.
const LASTING_SHARE: f64 = 0.1;
/// The requests that are tried, in millicores.
pub const USUAL_REQUESTS: [i64; 18] = [
    20, 50, 100, 150, 200, 250, 300, 400, 500, 750, 1000, 1500, 2000, 3000, 4000, 6000, 8000,
    16_000,
];
/// The request is to blame if a higher one leaves at most this share of the overload.
const SHARE_LEFT: f64 = 0.1;
/// A still higher one is not worth it for this share of the overload.
const NEGLIGIBLE_SHARE: f64 = 0.01;

/// The main container's CPU request is the real problem. All amounts are millicores.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct SmallRequest {
    pub request: Amount,
    /// The median that a Ready pod uses during overload.
    pub usage: Amount,
    /// The request that would do, with the autoscaler's settings as they are.
    pub enough: Amount,
    /// The share of the time that is still overloaded with that request.
    pub overload_share_left: f64,
}

impl SmallRequest {
    /// None unless the request is the real problem.
    pub fn find(scenario: &Scenario) -> Option<Self> {
        capacity_from_request(scenario)?;
        let outcome = Simulator::default().outcome(&scenario.model, scenario.demand());
        Self::in_run(scenario, &outcome.timeline)
    }

    /// The same, where the scenario has been run already.
    pub fn in_run(scenario: &Scenario, timeline: &Timeline) -> Option<Self> {
        let capacity = capacity_from_request(scenario)?;
        let main = &scenario.pod.main;
        let unit = Resource::Cpu.unit();
        let request = unit.amount(main.request(Resource::Cpu)?);
        let far_above = Amount(FAR_ABOVE * request.0);
        let limit = main.limit(Resource::Cpu);
        let mut highest = limit.map_or(Amount::MAX, |limit| unit.amount(limit));
        let idle = request - capacity.per_pod;
        if !is_recorded_above(scenario, capacity, far_above - idle) {
            highest = highest.min(ONE_CORE);
        }
        if far_above > highest {
            return None;
        }

        let demand = scenario.demand();
        let usage = idle + median_load(demand, capacity, &timeline.ready, &timeline.overloads)?;
        if usage < far_above {
            return None;
        }
        let share_today = total(&timeline.overloads) / demand.end().as_f64();
        let (enough, overload_share_left) = least_that_does(scenario, usage, highest, share_today)?;
        Some(Self {
            request,
            usage,
            enough,
            overload_share_left,
        })
    }
}

/// The CPU capacity, if it is only the request's. One that was stated or measured does not change with the request.
fn capacity_from_request(scenario: &Scenario) -> Option<Capacity> {
    let name = Resource::Cpu.name();
    if scenario.settings().pods.capacity.contains_key(name) {
        return None;
    }
    let from_request = Capacity {
        signal: scenario.demand().position(name)?,
        per_pod: scenario.pod.default_capacity()?,
    };
    let capacities = &scenario.model.workload.capacities;
    capacities.contains(&from_request).then_some(from_request)
}

/// Whether each recorded pod carried `load` or more for a fair part of the time.
fn is_recorded_above(scenario: &Scenario, capacity: Capacity, load: Amount) -> bool {
    let Some(history) = History::of(scenario) else {
        return false;
    };
    let demand = scenario.demand();
    let mut time_above = Seconds::ZERO;
    for (from, to, pods) in history.ready.spans(demand.end()) {
        for (sample, from, to) in demand.pieces(from, to) {
            let value = demand.signals[capacity.signal].values[sample];
            if pods > 0 && value >= load.times(Replicas(pods)) {
                time_above += to - from;
            }
        }
    }
    time_above.as_f64() >= LASTING_SHARE * demand.end().as_f64()
}

/// The median load on one Ready pod, over the samples in these stretches.
fn median_load(
    demand: &Demand,
    capacity: Capacity,
    ready: &Curve,
    stretches: &[(f64, f64)],
) -> Option<Amount> {
    let mut loads = Vec::new();
    for &(from, to) in stretches {
        for (sample, time, _) in demand.pieces(Seconds(from as i64), Seconds(to.ceil() as i64)) {
            let pods = Replicas(ready.at(time));
            if pods > Replicas::ZERO {
                loads.push(demand.signals[capacity.signal].values[sample].share(pods));
            }
        }
    }
    percentile(&mut loads, 0.5)
}

/// The least of the usual requests from `usage` to `highest` that ends the overload, and the share that it leaves.
fn least_that_does(
    scenario: &Scenario,
    usage: Amount,
    highest: Amount,
    share_today: f64,
) -> Option<(Amount, f64)> {
    let mut trials = Vec::new();
    for request in USUAL_REQUESTS.map(Amount) {
        let request = request.min(highest);
        if request < usage {
            continue;
        }
        let change = (
            KeyPath::of("pods.requests.cpu"),
            format!("{request}m").into(),
        );
        let resized = scenario.with(&[change]).ok()?;
        let share = resized.scores().of(Score::OverloadShare);
        trials.push((request, share));
        if request == highest || share == 0.0 {
            break;
        }
    }
    let least = trials.iter().map(|&(_, share)| share).reduce(f64::min)?;
    if least > SHARE_LEFT * share_today {
        return None;
    }
    let tolerated = least + NEGLIGIBLE_SHARE * share_today;
    trials.into_iter().find(|&(_, share)| share <= tolerated)
}

fn total(stretches: &[(f64, f64)]) -> f64 {
    stretches.iter().map(|(from, to)| to - from).sum()
}
