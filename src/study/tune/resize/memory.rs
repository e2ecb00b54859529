//! The memory request: one pod's peak, with a margin.

use serde::Serialize;

use super::sizes::request_of;
use crate::base::path::KeyPath;
use crate::base::units::Amount;
use crate::kube::workload::pod::Resource;
use crate::scenario::Scenario;
use crate::study::run::usage::Usage;

const MEMORY: Resource = Resource::Memory;
pub const MEMORY_MARGIN: f64 = 0.2;
/// A request is a multiple of this many bytes.
const ROUND: i64 = 32 << 20;
/// A smaller cut is not worth restarting the pods for.
const LEAST_CUT: f64 = 0.1;

/// What is known of the main container's memory.
#[derive(Debug, Clone, Copy, Serialize)]
#[serde(tag = "basis", rename_all = "snake_case")]
pub enum Memory {
    NoSignal,
    NoRequest,
    /// The autoscaler reads memory, so its request is part of a target.
    Scaled,
    /// The highest use of one pod in bytes, with today's pods or with the recommended ones.
    Peak {
        bytes: Amount,
    },
}

impl Memory {
    pub fn today(today: &Scenario) -> Self {
        let mut sources = today.hpa_spec().sources();
        if sources.any(|source| source.kind.is_resource() && source.name == MEMORY.name()) {
            return Self::Scaled;
        }
        match reading_memory(today).and_then(|reading| Usage::seen(&reading, MEMORY)) {
            None => Self::NoSignal,
            Some(usage) if usage.peak() == Amount::ZERO => Self::NoSignal,
            Some(_) if request_of(today, MEMORY).is_none() => Self::NoRequest,
            Some(usage) => Self::Peak {
                bytes: usage.peak(),
            },
        }
    }

    /// Fewer pods may each hold more. That more pods each hold less is not assumed.
    pub fn with_pods_of(self, tuned: &Scenario) -> Self {
        let Self::Peak { bytes } = self else {
            return self;
        };
        let usage = reading_memory(tuned).and_then(|reading| Usage::simulated(&reading, MEMORY));
        Self::Peak {
            bytes: usage.map_or(bytes, |usage| usage.peak().max(bytes)),
        }
    }

    /// None if today's should stay.
    pub fn request(self, today: &Scenario) -> Option<Amount> {
        let Self::Peak { bytes } = self else {
            return None;
        };
        let old = request_of(today, MEMORY)?;
        let needed = bytes.scaled(1.0 + MEMORY_MARGIN);
        let new = Amount((needed.0 + ROUND - 1) / ROUND * ROUND);
        (needed > old || new <= old.scaled(1.0 - LEAST_CUT)).then_some(new)
    }
}

/// A signal is only read if a metric or a capacity names it, so this states a capacity that no pod
/// reaches. None if the trace has no such signal.
fn reading_memory(scenario: &Scenario) -> Option<Scenario> {
    let capacity = (KeyPath::of("pods.capacity.memory"), "32Ti".into());
    scenario.with(&[capacity]).ok()
}
