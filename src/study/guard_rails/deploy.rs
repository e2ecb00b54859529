//! A typical day's peak, and how some settings fare there: under a rollout, and under a sudden step.

use std::sync::Arc;

use serde::Serialize;

use super::recovery::{Recovery, load_at};
use crate::autoscaler::{Model, Simulator};
use crate::base::statistics::percentile;
use crate::base::units::{Replicas, Seconds};
use crate::scenario::Scenario;
use crate::sim::{self, Demand, Disruption, DisruptionKind, Outcome, Score};
use crate::study::trace_part::TracePart;

/// The trial begins this long before the peak, so that the autoscaler has settled by then.
const LEAD_IN: Seconds = Seconds::HOUR;
const AFTERMATH: Seconds = Seconds::HOUR;
/// A rollout runs away if it takes the count this many times higher than the load does, and by
/// more than one pod.
const RUNAWAY_FACTOR: f64 = 1.25;

/// The hours around the peak of the day whose peak is the median one.
#[derive(Debug, Clone)]
pub struct TypicalPeak {
    pub time: Seconds,
    stretch: TracePart,
}

/// What a rollout at that peak does, beside the same hours without it.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub struct Deploy {
    pub peak_replicas: Replicas,
    pub peak_replicas_without: Replicas,
    /// The overload that the rollout adds.
    pub overload_seconds: f64,
    pub runs_away: bool,
}

impl TypicalPeak {
    pub fn of(scenario: &Scenario) -> Self {
        let demand = scenario.demand();
        let whole_days = (demand.end().0 / Seconds::DAY.0).max(1);
        let mut peaks = Vec::new();
        for day in 0..whole_days {
            let from = Seconds(day * Seconds::DAY.0);
            let to = (from + Seconds::DAY).min(demand.end());
            let loads = loads_between(scenario, from, to);
            let first_highest =
                |best: (f64, _), next: (f64, _)| if next.0 > best.0 { next } else { best };
            peaks.extend(loads.into_iter().reduce(first_highest));
        }
        let (_, peak) = percentile(&mut peaks, 0.5).unwrap_or_default();
        // A rollout needs some time after it to show what it does.
        let latest = demand.end() - AFTERMATH.min(Seconds(demand.end().0 / 2));
        let time = peak.min(latest);
        let from = (time - LEAD_IN).max(Seconds::ZERO);
        let to = (time + AFTERMATH).min(demand.end());
        Self {
            time,
            stretch: TracePart::new(demand, from, to),
        }
    }

    pub fn deploy(&self, model: &Model, demand: &Arc<Demand>) -> Deploy {
        let rollout = Disruption {
            time: self.time - self.stretch.from,
            kind: DisruptionKind::Rollout {
                becomes_ready: true,
            },
        };
        let with = self.run(model, demand, &[rollout]);
        let without = self.run(model, demand, &[]);
        let peak_after = |outcome: &Outcome| {
            let replicas = &outcome.timeline.replicas;
            Replicas(replicas.peak_in(rollout.time, Seconds::NEVER))
        };
        let overload = |outcome: &Outcome| outcome.scores.of(Score::OverloadSeconds);
        let peak_replicas = peak_after(&with);
        let peak_replicas_without = peak_after(&without);
        Deploy {
            peak_replicas,
            peak_replicas_without,
            overload_seconds: (overload(&with) - overload(&without)).max(0.0),
            runs_away: peak_replicas > peak_replicas_without + Replicas::ONE
                && peak_replicas.as_f64() > RUNAWAY_FACTOR * peak_replicas_without.as_f64(),
        }
    }

    /// The stretch with these disruptions in place of its own.
    fn run(&self, model: &Model, demand: &Arc<Demand>, disruptions: &[Disruption]) -> Outcome {
        let (mut model, demand) = self.stretch.prepare(model.clone(), demand);
        model.workload.lifecycle.disruptions = disruptions.into();
        Simulator::default().outcome(&model, &demand)
    }

    /// Whether it recovers when the load rises at once to `factor` times the peak's.
    pub fn survives(&self, model: &Model, demand: &Arc<Demand>, factor: f64) -> bool {
        self.recovery(model, demand, factor) != Recovery::Never
    }

    pub(super) fn recovery(&self, model: &Model, demand: &Arc<Demand>, factor: f64) -> Recovery {
        let (mut model, demand) = self.stretch.prepare(model.clone(), demand);
        model.workload = model.workload.without_disruptions();
        Recovery::from_rise(&model, &demand, self.time - self.stretch.from, factor)
    }
}

/// The loads among which a peak is sought, each with its time.
fn loads_between(scenario: &Scenario, from: Seconds, to: Seconds) -> Vec<(f64, Seconds)> {
    let demand = scenario.demand();
    let model = &scenario.model;
    if let Some(requests) = &model.workload.requests {
        // The highest sample may be a burst in a quiet hour, which the queues absorb.
        let mean_at = |time| load_at(model, demand, requests.full.signal, time).as_f64();
        let minutes = (from.0..to.0).step_by(60).map(Seconds);
        return minutes.map(|time| (mean_at(time), time)).collect();
    }
    let capacities = model.workload.serving_capacities();
    let load = |sample: usize| {
        let pods = |capacity: &sim::Capacity| {
            demand.signals[capacity.signal].values[sample].as_f64() / capacity.per_pod.as_f64()
        };
        capacities.iter().map(pods).fold(0.0, f64::max)
    };
    let samples = demand.pieces(from, to);
    samples
        .map(|(sample, start, _)| (load(sample), start))
        .collect()
}
