//! What some settings can take at a typical peak, beyond the load that was traced.

use serde::Serialize;

use super::breaking_point::BreakingPoint;
use super::deploy::{Deploy, TypicalPeak};
use super::recovery::{DOUBLING, Recovery};
use crate::base::statistics::percentile;
use crate::base::units::Seconds;
use crate::scenario::Scenario;
use crate::sim::{self, Score};

/// The room for a sudden step is taken over this long before the peak and after it.
const AROUND_PEAK: Seconds = Seconds(900);

#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub struct Resilience {
    /// The rise in load, as a share of it, that the Ready pods absorb at once at a typical peak.
    pub sudden_step: Option<f64>,
    pub zone_loss_overload_share: Option<f64>,
    pub deploy: Deploy,
    /// From a doubling of the load at a typical peak.
    #[serde(rename = "doubling_recovery_seconds")]
    pub recovery: Recovery,
    /// Without `serving`, it comes from a trial of the probes. None if there are no such probes either.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub breaking_point: Option<BreakingPoint>,
}

impl Resilience {
    /// `scores` and `ready` are those of the scenario's own run.
    pub fn at(
        peak: &TypicalPeak,
        scenario: &Scenario,
        scores: &sim::Scores,
        ready: &sim::Curve,
    ) -> Self {
        let trial = scenario.with_trial_serving();
        let served = trial.as_ref().unwrap_or(scenario);
        Self {
            breaking_point: BreakingPoint::find(peak, &served.model, served.demand()),
            sudden_step: sudden_step(peak.time, scenario, ready),
            zone_loss_overload_share: scores.get(Score::ZoneLossOverloadShare),
            deploy: peak.deploy(&scenario.model, scenario.demand()),
            recovery: peak.recovery(&scenario.model, scenario.demand(), DOUBLING),
        }
    }
}

/// The median over the samples around the peak. None without a capacity, or without load.
fn sudden_step(peak: Seconds, scenario: &Scenario, ready: &sim::Curve) -> Option<f64> {
    let demand = scenario.demand();
    let capacities = &scenario.model.workload.capacities;
    let from = (peak - AROUND_PEAK).max(Seconds::ZERO);
    let mut steps = Vec::new();
    for (sample, start, _) in demand.pieces(from, peak + AROUND_PEAK) {
        let room = |capacity: &sim::Capacity| {
            let load = demand.signals[capacity.signal].values[sample];
            capacity.per_pod.as_f64() * ready.at(start) as f64 / load.as_f64()
        };
        let least = capacities.iter().map(room).fold(f64::INFINITY, f64::min);
        if least.is_finite() {
            steps.push((least - 1.0).max(0.0));
        }
    }
    percentile(&mut steps, 0.5)
}
