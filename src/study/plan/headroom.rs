//! How much sudden load today's settings survive, by hour of the day.

use std::sync::Arc;

use super::Service;
use crate::base::statistics::least_passing;
use crate::base::units::{Replicas, Seconds};
use crate::sim::{self, Score, Simulator};

/// A step is held, and a ramp goes on, for this long.
pub const TRIAL: Seconds = Seconds(900);
/// The load is steady for this long before.
const CALM: Seconds = Seconds(60);
/// In thousandths of the load: a hundred times it.
const LARGEST: i64 = 100_000;

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Headroom {
    pub hour: i64,
    pub replicas: i64,
    /// The largest step with no overload, as a share of the load before it.
    pub step: f64,
    /// Likewise the steepest ramp, for each minute.
    pub ramp: f64,
}

/// For each hour, from the day on which its state was the median one by spare capacity.
pub fn by_hour(service: &Service) -> Vec<Headroom> {
    let (model, demand) = (&service.model, &service.stretch.demand);
    if !model.scores_overload() {
        return Vec::new();
    }
    let mut simulator = Simulator::default();
    let (timeline, capacities) = (
        simulator.timeline(model, demand).1,
        model.serving_capacities(),
    );
    let busy = |time: Seconds| {
        let of =
            |own: &sim::Capacity| demand.value_at(own.signal, time).as_f64() / own.per_pod.as_f64();
        capacities.iter().map(of).fold(0.0, f64::max) / timeline.ready.at(time) as f64
    };
    let mut moments = vec![Vec::new(); 24];
    for time in (0..demand.end().0)
        .step_by(600)
        .map(Seconds)
        .filter(|&time| busy(time) > 0.0)
    {
        moments[((demand.epoch.unwrap_or(0) + time.0).rem_euclid(Seconds::DAY.0) / Seconds::HOUR.0)
            as usize]
            .push(time);
    }
    let hours = moments
        .into_iter()
        .zip(0..)
        .filter(|(times, _)| !times.is_empty());
    let headroom = hours.map(|(mut times, hour)| {
        times.sort_by(|&a, &b| busy(a).total_cmp(&busy(b)));
        let moment = times[times.len() / 2];
        let mut most = |shape: &dyn Fn(Seconds) -> f64| {
            let times: Vec<Seconds> = (0..=(CALM + TRIAL).0).step_by(5).map(Seconds).collect();
            let fails = |thousandths: i64| {
                let factor = |&time: &Seconds| {
                    if time < CALM {
                        1.0
                    } else {
                        1.0 + thousandths as f64 / 1000.0 * shape(time - CALM)
                    }
                };
                let level = |signal: &sim::Signal| signal.values[demand.index_at(moment)];
                let trial = Arc::new(demand.derive(times.clone(), None, |own| {
                    times
                        .iter()
                        .map(|time| level(own).scaled(factor(time)))
                        .collect()
                }));
                let mut model = model.clone().starting_at(moment, &trial);
                model.initial_replicas = Replicas(timeline.ready.at(moment));
                simulator.scores(&model, &trial).of(Score::OverloadSeconds) > 0.0
            };
            (least_passing(1, LARGEST, fails).unwrap_or(LARGEST + 1) - 1) as f64 / 1000.0
        };
        Headroom {
            hour,
            replicas: timeline.ready.at(moment),
            step: most(&|_| 1.0),
            ramp: most(&|since| since.as_f64() / 60.0),
        }
    });
    headroom.collect()
}
