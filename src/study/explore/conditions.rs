//! What today's settings and the changed ones both face: more or less load, deploys and lost zones.

use serde::Serialize;
use serde_json::json;

use crate::base::error::{Result, error};
use crate::base::path::KeyPath;
use crate::scenario::input::settings::AtPeak;
use crate::scenario::{CapacityOrigin, Override, Scenario};
use crate::sim::{DisruptionKind, LossSize};

const MOST_DISRUPTIONS: usize = 100;
const LOAD_FACTORS: std::ops::RangeInclusive<f64> = 0.01..=100.0;

#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Conditions {
    pub load_factor: f64,
    /// Each with its second of the run.
    pub disruptions: Vec<(AtPeak, u32)>,
}

impl Default for Conditions {
    fn default() -> Self {
        Self {
            load_factor: 1.0,
            disruptions: Vec::new(),
        }
    }
}

impl Conditions {
    /// The overrides that multiply every signal by the factor.
    pub fn load_overrides(&self, today: &Scenario) -> Result<Vec<Override>> {
        let factor = self.load_factor;
        if !LOAD_FACTORS.contains(&factor) {
            let (least, most) = LOAD_FACTORS.into_inner();
            return Err(error!(
                "the factor on the load is {factor}, and must be from {least} to {most}"
            ));
        }
        let mut overrides = Vec::new();
        if factor == 1.0 {
            return Ok(overrides);
        }
        let bindings = &today.settings().trace.signals;
        let signals = &today.demand().signals;
        for signal in signals {
            // `cpu` may be bound under the name of the main container's signal.
            let alias = format!("{}:{}", signal.name, today.pod.main.name);
            let is_aliased = !bindings.contains_key(&signal.name) && bindings.contains_key(&alias);
            let name = if is_aliased { &alias } else { &signal.name };
            let scale = bindings.get(name).and_then(|binding| binding.scale);
            let path = KeyPath::of("trace.signals").key(name).key("scale");
            overrides.push((path, (scale.unwrap_or(1.0) * factor).into()));
        }
        // A capacity that was found from latency would otherwise grow with the load.
        for &capacity in &today.model.workload.capacities {
            let origin = today.capacity_origin(capacity);
            if matches!(origin, CapacityOrigin::Knee | CapacityOrigin::AtLeast) {
                let signal = &signals[capacity.signal];
                let path = KeyPath::of("pods.capacity").key(&signal.name);
                overrides.push((path, signal.unit.value(capacity.per_pod).into()));
            }
        }
        Ok(overrides)
    }

    /// The overrides that add the same deploy or loss of a zone as `plan` tries.
    pub fn disruption_overrides(&self, today: &Scenario) -> Result<Vec<Override>> {
        let count = self.disruptions.len();
        if count > MOST_DISRUPTIONS {
            return Err(error!(
                "{count} disruptions are added, and the limit is {MOST_DISRUPTIONS}"
            ));
        }
        let end = today.demand().end();
        let mut overrides = Vec::new();
        for &(kind, second) in &self.disruptions {
            if i64::from(second) > end.0 {
                return Err(error!(
                    "a disruption at {second} s is outside the run, which ends at {end} s"
                ));
            }
            let item = match kind.disruption(today.model.workload.zones) {
                DisruptionKind::PodLoss {
                    size: LossSize::Share(share),
                    replaced_after,
                } => json!({"podLoss": {
                    "atSeconds": second,
                    "share": share,
                    "replacedAfterSeconds": replaced_after,
                }}),
                _ => json!({"rollout": {"atSeconds": second}}),
            };
            overrides.push((KeyPath::of("disruptions").key("-"), item));
        }
        Ok(overrides)
    }
}
