//! Replica counts that no controller chose: what the demand needs, and the references built on that.

use std::collections::VecDeque;

use super::demand::Demand;
use super::model::{Capacity, Model};
use super::scores::Scores;
use super::timeline::{Curve, Timeline};
use super::world::World;
use crate::base::units::{Replicas, Seconds};

/// The fewest Ready pods that serve the demand at each moment.
pub fn pods_needed(model: &Model, demand: &Demand) -> Curve {
    let capacities = model.serving_capacities();
    let needed = |index: usize| {
        let pods = |own: &Capacity| {
            demand.signals[own.signal].values[index]
                .pods_at(own.per_pod)
                .0
        };
        capacities.iter().map(pods).max().unwrap_or(0)
    };
    // The last sample ends the run, and so never has to be served.
    (0..(demand.times.len() - 1).max(1))
        .map(|index| (demand.times[index], needed(index)))
        .collect()
}

/// The fewest pods with no overload: at each moment, the most that are needed within the next `lead` seconds.
fn clairvoyant(needed: &Curve, lead: Seconds) -> Curve {
    let mut curve = Curve::default();
    // Needs that pods must already exist for, and when each ends; falling from front to back.
    let mut open: VecDeque<(Seconds, i64)> = VecDeque::new();
    let close_until = |open: &mut VecDeque<(Seconds, i64)>, curve: &mut Curve, time: Seconds| {
        while let Some((end, _)) = open.pop_front_if(|need| need.0 <= time) {
            curve.set(end, open.front().map_or(0, |need| need.1));
        }
    };
    for (from, to, pods) in needed.spans(Seconds::NEVER) {
        let order_at = (from - lead).max(Seconds::ZERO);
        close_until(&mut open, &mut curve, order_at);
        while open.pop_back_if(|need| need.1 <= pods).is_some() {}
        open.push_back((to, pods));
        curve.set(order_at, open[0].1);
    }
    close_until(&mut open, &mut curve, Seconds::NEVER - Seconds(1));
    curve
}

/// The clairvoyant curve, which no autoscaler beats without overload.
pub fn optimum(model: &Model, demand: &Demand) -> Curve {
    clairvoyant(&pods_needed(model, demand), model.lead_time())
}

/// Scores a replica curve that is given in advance.
pub fn follow(model: &Model, demand: &Demand, replicas: &Curve) -> (Scores, Timeline) {
    let mut world = World::new(model, demand, Replicas(replicas.at(Seconds::ZERO)), true);
    for (from, _, count) in replicas.spans(demand.end()) {
        world.advance(from);
        world.scale(Replicas(count), from);
    }
    world.finish()
}
