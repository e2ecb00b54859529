//! Replica counts that no autoscaler chose: what the demand needs, and the references built on that.

use std::collections::VecDeque;
use std::ops::Range;

use super::demand::Demand;
use super::engine::{Controller, run};
use super::scoring::outcome::Outcome;
use super::scoring::timeline::Curve;
use super::workload::Workload;
use super::world::World;
use crate::base::units::{Replicas, Seconds};

/// The fewest Ready pods that serve the demand at each moment.
pub fn pods_needed(workload: &Workload, demand: &Demand) -> Curve {
    let mut needed = Curve::default();
    for sample in served_samples(demand) {
        let mut pods = match &workload.queue {
            Some(queue) => queue.pods_needed(queue.arrival_rate(demand, sample)),
            None => Replicas::ZERO,
        };
        for capacity in &workload.capacities {
            let value = demand.signals[capacity.signal].values[sample];
            pods = pods.max(value.pods_at(capacity.per_pod));
        }
        needed.set(demand.times[sample], pods.0);
    }
    needed
}

/// The peak of [`pods_needed`], which without a queue follows from each signal's own peak.
pub fn most_pods_needed(workload: &Workload, demand: &Demand) -> i64 {
    if workload.queue.is_some() {
        return pods_needed(workload, demand).peak();
    }
    let mut pods = Replicas::ZERO;
    for capacity in &workload.capacities {
        let values = &demand.signals[capacity.signal].values[served_samples(demand)];
        let peak = values.iter().copied().max().unwrap_or_default();
        pods = pods.max(peak.pods_at(capacity.per_pod));
    }
    pods.0
}

/// The last sample ends the run, and so never has to be served.
fn served_samples(demand: &Demand) -> Range<usize> {
    0..(demand.times.len() - 1).max(1)
}

/// The fewest pods with no overload, which no autoscaler beats: at each moment, the most that are
/// needed before a pod that is ordered then could serve.
pub fn optimum(workload: &Workload, demand: &Demand) -> Curve {
    let mut lookahead = Lookahead::default();
    for (from, to, pods) in pods_needed(workload, demand).spans(Seconds::NEVER) {
        let order_at = (from - workload.lead_time()).max(Seconds::ZERO);
        lookahead.expire_until(order_at);
        lookahead.add(order_at, Need { until: to, pods });
    }
    lookahead.expire_until(Seconds::NEVER - Seconds(1));
    lookahead.curve
}

/// A sliding maximum of the needs that pods must already exist for.
#[derive(Default)]
struct Lookahead {
    /// Falling from front to back.
    needs: VecDeque<Need>,
    curve: Curve,
}

struct Need {
    until: Seconds,
    pods: i64,
}

impl Lookahead {
    fn add(&mut self, time: Seconds, need: Need) {
        while let Some(last) = self.needs.back()
            && last.pods <= need.pods
        {
            self.needs.pop_back();
        }
        self.needs.push_back(need);
        self.curve.set(time, self.needs[0].pods);
    }

    fn expire_until(&mut self, time: Seconds) {
        while let Some(expired) = self.needs.pop_front_if(|need| need.until <= time) {
            let pods = self.needs.front().map_or(0, |need| need.pods);
            self.curve.set(expired.until, pods);
        }
    }
}

/// Scores a replica curve that is given in advance.
pub fn follow(workload: &Workload, demand: &Demand, replicas: &Curve) -> Outcome {
    let initial = Replicas(replicas.at(Seconds::ZERO));
    let mut world = World::new(workload, demand, initial, Replicas::MAX);
    world.keep_timeline();
    let spans = replicas.spans(demand.end());
    let changes = spans.map(|(from, _, count)| (from, Replicas(count)));
    run(world, &mut Script(changes.collect()))
}

/// Replica counts, each with its time.
struct Script(VecDeque<(Seconds, Replicas)>);

impl Controller for Script {
    fn next_tick(&self) -> Seconds {
        self.0.front().map_or(Seconds::NEVER, |&(time, _)| time)
    }

    fn tick(&mut self, world: &World<'_>) -> Replicas {
        let change = self.0.pop_front();
        change.map_or(world.replicas(), |(_, replicas)| replicas)
    }
}
