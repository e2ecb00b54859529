//! How much sudden load today's settings survive, by hour of the day.

use std::sync::Arc;

use serde::Serialize;

use super::service::Service;
use crate::autoscaler::{Model, Simulator};
use crate::base::statistics::least_passing;
use crate::base::units::{Replicas, Seconds};
use crate::sim::{Capacity, Curve, Score, Signal};

/// A step is held, and a ramp goes on, for this long.
pub const TRIAL_LENGTH: Seconds = Seconds(900);
/// The load is steady for this long before the step or the ramp.
const LEAD_IN: Seconds = Seconds(60);
/// The seconds between two values of a trial's load.
const TRIAL_SPACING: usize = 5;
/// The seconds between the moments that may stand for an hour.
const MOMENT_SPACING: usize = 600;
/// The largest surge that is tried, in thousandths of the load.
const MAX_THOUSANDTHS: i64 = 100_000;

/// How much sudden load today's settings survive without overload, at one hour of a typical day.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Headroom {
    /// From 0 to 23.
    pub hour: i64,
    /// The pods that are Ready then.
    pub replicas: i64,
    /// The largest step, as a share of the load before it.
    pub step: f64,
    /// The steepest ramp, as the share of that load that it adds each minute.
    pub ramp_per_minute: f64,
}

#[derive(Clone, Copy)]
enum Surge {
    Step,
    Ramp,
}

/// A surge that starts from the load and the pods of one moment of today's run.
struct Trial<'a> {
    service: &'a Service,
    model: &'a Model,
    moment: Seconds,
    ready: Replicas,
}

pub fn by_hour(service: &Service) -> Vec<Headroom> {
    if !service.model.workload.scores_overload() {
        return Vec::new();
    }
    // Headroom is that of a typical moment, in which nothing else goes wrong.
    let model = Model {
        workload: service.model.workload.without_disruptions(),
        ..service.model.clone()
    };
    let mut simulator = Simulator::default();
    let outcome = simulator.outcome(&model, &service.stretch.demand);
    let timeline = outcome.timeline;
    let mut headroom = Vec::new();
    for (hour, moment) in typical_moments(service, &timeline.ready) {
        let ready = Replicas(timeline.ready.at(moment));
        let trial = Trial {
            service,
            model: &model,
            moment,
            ready,
        };
        headroom.push(Headroom {
            hour,
            replicas: ready.0,
            step: trial.largest_survived(Surge::Step, &mut simulator),
            ramp_per_minute: trial.largest_survived(Surge::Ramp, &mut simulator),
        });
    }
    headroom
}

/// Each hour of the day that has load, with the moment at which its pods' utilization is the median over all days.
fn typical_moments(service: &Service, ready: &Curve) -> Vec<(i64, Seconds)> {
    let demand = &service.stretch.demand;
    let capacities = service.model.workload.serving_capacities();
    let utilization = |time: Seconds| {
        let full_pods = |capacity: &Capacity| {
            demand.value_at(capacity.signal, time).as_f64() / capacity.per_pod.as_f64()
        };
        capacities.iter().map(full_pods).fold(0.0, f64::max) / ready.at(time) as f64
    };
    let mut moments_by_hour = vec![Vec::new(); 24];
    for time in (0..demand.end().0).step_by(MOMENT_SPACING).map(Seconds) {
        if utilization(time) > 0.0 {
            let time_of_day = (demand.epoch.unwrap_or(0) + time.0).rem_euclid(Seconds::DAY.0);
            moments_by_hour[(time_of_day / Seconds::HOUR.0) as usize].push(time);
        }
    }
    let mut typical = Vec::new();
    for (hour, mut moments) in (0..).zip(moments_by_hour) {
        moments.sort_by(|&a, &b| utilization(a).total_cmp(&utilization(b)));
        if let Some(&median) = moments.get(moments.len() / 2) {
            typical.push((hour, median));
        }
    }
    typical
}

impl Trial<'_> {
    fn largest_survived(&self, surge: Surge, simulator: &mut Simulator) -> f64 {
        let overloads =
            |thousandths: i64| self.overloads(surge, thousandths as f64 / 1000.0, simulator);
        let survived = match least_passing(1, MAX_THOUSANDTHS, overloads) {
            Some(first_overload) => first_overload - 1,
            None => MAX_THOUSANDTHS,
        };
        survived as f64 / 1000.0
    }

    fn overloads(&self, surge: Surge, size: f64, simulator: &mut Simulator) -> bool {
        let trace = &self.service.stretch.demand;
        let times: Vec<Seconds> = (0..=(LEAD_IN + TRIAL_LENGTH).0)
            .step_by(TRIAL_SPACING)
            .map(Seconds)
            .collect();
        let surging = |signal: &Signal| {
            let level = signal.values[trace.index_at(self.moment)];
            times
                .iter()
                .map(|&time| level.scaled(surge.factor(size, time)))
                .collect()
        };
        let mut demand = trace.derive(times.clone(), None, surging);
        if let Some(queue) = self.model.workload.queue {
            let level = trace.unrounded_at(queue.arrivals, self.moment);
            let unrounded = times.iter().map(|&time| level * surge.factor(size, time));
            demand.signals[queue.arrivals].unrounded = Some(unrounded.collect());
        }
        let demand = Arc::new(demand);
        let mut model = self.model.clone().starting_at(self.moment, &demand);
        model.initial_replicas = self.ready;
        simulator.scores(&model, &demand).of(Score::OverloadSeconds) > 0.0
    }
}

impl Surge {
    /// The factor on the load, at a time of the trial.
    fn factor(self, size: f64, time: Seconds) -> f64 {
        if time < LEAD_IN {
            return 1.0;
        }
        let minutes = (time - LEAD_IN).as_f64() / 60.0;
        match self {
            Self::Step => 1.0 + size,
            Self::Ramp => 1.0 + size * minutes,
        }
    }
}
