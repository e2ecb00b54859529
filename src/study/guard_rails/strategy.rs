//! The rollout strategy that keeps a deploy from overloading pods that have little to spare.

use serde_json::json;

use crate::base::path::KeyPath;
use crate::base::statistics::least_passing;
use crate::base::units::Replicas;
use crate::scenario::{Override, Scenario};
use crate::sim::{Owner, Portion, Strategy};

/// The replicas of which a rollout leaves this many available. None if no count up to `most` does.
pub fn replicas_that_leave(
    scenario: &Scenario,
    available: Replicas,
    most: Replicas,
) -> Option<Replicas> {
    let Owner::Deployment(strategy) = scenario.model.workload.lifecycle.owner else {
        return None;
    };
    let is_enough = |replicas| strategy.fewest_available(Replicas(replicas)) >= available;
    least_passing(available.0, most.0, is_enough).map(Replicas)
}

/// The change to `maxUnavailable: 0`, for a rolling update that takes pods away before their
/// replacements are Ready. Recreate is left alone, since nobody chooses it by accident.
pub fn safer(scenario: &Scenario) -> Option<Override> {
    let Owner::Deployment(Strategy::RollingUpdate {
        max_surge,
        max_unavailable,
    }) = scenario.model.workload.lifecycle.owner
    else {
        return None;
    };
    let is_zero = |portion| matches!(portion, Portion::Pods(Replicas::ZERO) | Portion::Percent(0));
    let (kind, _) = scenario.spec.target();
    if kind != "Deployment" || is_zero(max_unavailable) || !scenario.settings().guard_rails.deploy {
        return None;
    }
    let mut rolling_update = json!({"maxUnavailable": 0});
    // The API server does not let both be 0.
    if is_zero(max_surge) {
        // Under a ceiling, a surge would take pods from the maximum.
        if scenario.ceiling().is_some() {
            return None;
        }
        rolling_update["maxSurge"] = json!("25%");
    }
    Some((KeyPath::of("pods.rollingUpdate"), rolling_update))
}
