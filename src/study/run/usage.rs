//! How much of a resource the main container of one pod uses, and whether its request is far above that.

use std::cmp::Reverse;

use crate::autoscaler::Simulator;
use crate::base::units::{Amount, Replicas, Seconds};
use crate::kube::workload::pod::Resource;
use crate::scenario::Scenario;
use crate::sim::{Curve, Timeline};
use crate::study::recording::history::History;

/// A level is sustained if it is reached for this share of the time, and for `LEAST_SUSTAINED`.
const SUSTAINED_SHARE: f64 = 0.01;
const LEAST_SUSTAINED: Seconds = Seconds(600);
/// A request is far too large from this multiple of the usage on,
const FAR_ABOVE: i64 = 4;
/// if the pods are at their minimum for this share of the time,
const SHARE_AT_MINIMUM: f64 = 0.9;
/// and it is at least this many millicores.
const WORTH_A_WORD: Amount = Amount(250);
/// A shorter trace may have missed the daily peak.
const ONE_DAY: Seconds = Seconds(86_400);

/// Each level of use, the highest first, with how long it lasted.
pub struct Usage(Vec<(Amount, Seconds)>);

impl Usage {
    /// With these Ready pods. None without a signal for the resource.
    pub fn with_pods(scenario: &Scenario, resource: Resource, ready: &Curve) -> Option<Self> {
        let demand = scenario.demand();
        let values = &demand.signals[demand.position(resource.name())?].values;
        let pod = &scenario.pod;
        let idle = pod.idle(&pod.main, resource).unwrap_or_default();
        let mut levels = Vec::new();
        for (from, to, pods) in ready.spans(demand.end()) {
            if pods == 0 {
                continue;
            }
            for (sample, from, to) in demand.pieces(from, to) {
                levels.push((idle + values[sample].share(Replicas(pods)), to - from));
            }
        }
        levels.sort_unstable_by_key(|&(level, _)| Reverse(level));
        Some(Self(levels))
    }

    pub fn simulated(scenario: &Scenario, resource: Resource) -> Option<Self> {
        let outcome = Simulator::default().outcome(&scenario.model, scenario.demand());
        Self::with_pods(scenario, resource, &outcome.timeline.ready)
    }

    /// With the recorded pods or, if the trace has none, the simulated ones.
    pub fn seen(scenario: &Scenario, resource: Resource) -> Option<Self> {
        match History::of(scenario) {
            Some(history) => Self::with_pods(scenario, resource, &history.ready),
            None => Self::simulated(scenario, resource),
        }
    }

    pub fn peak(&self) -> Amount {
        self.0.first().map_or(Amount::ZERO, |&(level, _)| level)
    }

    /// The highest level that is more than a passing spike.
    pub fn sustained(&self) -> Amount {
        let total: f64 = self.0.iter().map(|(_, length)| length.as_f64()).sum();
        let needed = (SUSTAINED_SHARE * total).max(LEAST_SUSTAINED.as_f64());
        let mut time_above = Seconds::ZERO;
        for &(level, length) in &self.0 {
            time_above += length;
            if time_above.as_f64() >= needed {
                return level;
            }
        }
        self.0.last().map_or(Amount::ZERO, |&(level, _)| level)
    }
}

/// The pods sit at their minimum and use a small part of their CPU request. Amounts are millicores.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct LargeRequest {
    pub request: Amount,
    /// The highest sustained use of one pod.
    pub usage: Amount,
}

impl LargeRequest {
    pub fn in_run(scenario: &Scenario, timeline: &Timeline) -> Option<Self> {
        let cpu = Resource::Cpu;
        let request = cpu.unit().amount(scenario.pod.main.request(cpu)?);
        let end = scenario.demand().end();
        if request < WORTH_A_WORD || end < ONE_DAY || scenario.model.workload.queue.is_some() {
            return None;
        }
        let minimum = scenario.model.bounds().min;
        let mut time_at_minimum = Seconds::ZERO;
        for (from, to, pods) in timeline.replicas.spans(end) {
            if Replicas(pods) <= minimum {
                time_at_minimum += to - from;
            }
        }
        if time_at_minimum.as_f64() < SHARE_AT_MINIMUM * end.as_f64() {
            return None;
        }
        let usage = Usage::with_pods(scenario, cpu, &timeline.ready)?.sustained();
        (usage > Amount::ZERO && request.0 >= FAR_ABOVE * usage.0)
            .then_some(Self { request, usage })
    }
}
