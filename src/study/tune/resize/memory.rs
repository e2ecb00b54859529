//! The memory request: one pod's peak, with a margin.

use serde::Serialize;

use super::sizes::{nearest_accepted, request_of};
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
/// No running container uses less, so a lower peak has a wrong unit.
const LEAST_PEAK: Amount = Amount(4 << 20);

/// What is known of the main container's memory.
#[derive(Debug, Clone, Copy, Serialize)]
#[serde(tag = "basis", rename_all = "snake_case")]
pub enum Memory {
    NoSignal,
    NoRequest,
    /// The autoscaler reads memory, so its request is part of a target.
    Scaled,
    /// A pod's peak would be less than any pod uses.
    Implausible {
        bytes: Amount,
    },
    /// The signal's peak fits in one pod, so it may be one pod's use and not the total.
    MayBeOnePod {
        bytes: Amount,
    },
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
        let Some(reading) = reading_memory(today) else {
            return Self::NoSignal;
        };
        let bytes = Usage::seen(&reading, MEMORY).map_or(Amount::ZERO, |usage| usage.peak());
        if bytes == Amount::ZERO {
            return Self::NoSignal;
        }
        let Some(request) = request_of(today, MEMORY) else {
            return Self::NoRequest;
        };
        if bytes < LEAST_PEAK {
            return Self::Implausible { bytes };
        }
        match peak_that_fits_one_pod(&reading, request) {
            Some(total) if total > bytes => Self::MayBeOnePod { bytes: total },
            _ => Self::Peak { bytes },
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

    /// None if that of these pods should stay.
    pub fn request(self, pods: &Scenario) -> Option<Amount> {
        let (Self::Peak { bytes } | Self::MayBeOnePod { bytes }) = self else {
            return None;
        };
        let old = request_of(pods, MEMORY)?;
        let needed = bytes.scaled(1.0 + MEMORY_MARGIN);
        let is_raise = needed > old;
        if is_raise && matches!(self, Self::MayBeOnePod { .. }) {
            return None;
        }
        let wanted = Amount((needed.0 + ROUND - 1) / ROUND * ROUND);
        let new = nearest_accepted(pods, MEMORY, wanted, Amount(ROUND))?;
        (is_raise || new <= old.scaled(1.0 - LEAST_CUT)).then_some(new)
    }
}

/// The signal's own peak, if one pod could hold it and nothing in the scenario shows it to be a total.
fn peak_that_fits_one_pod(reading: &Scenario, request: Amount) -> Option<Amount> {
    let pod = &reading.pod;
    let binding = reading.settings().trace.signals.get(MEMORY.name());
    let is_added_up = binding.is_some_and(|signal| signal.sum || signal.replicas.is_some());
    if is_added_up || pod.idle(&pod.main, MEMORY).is_some() {
        return None;
    }
    let demand = reading.demand();
    let signal = &demand.signals[demand.position(MEMORY.name())?];
    let peak = signal.peaks().iter().copied().max()?;
    let limit = pod.limit(&pod.main, MEMORY);
    (peak <= limit.map_or(request, |limit| MEMORY.unit().amount(limit))).then_some(peak)
}

/// A signal is only read if a metric, a limit or a capacity names it, so this states a capacity that no pod
/// reaches. None if the trace has no such signal.
fn reading_memory(scenario: &Scenario) -> Option<Scenario> {
    let capacity = (KeyPath::of("pods.capacity.memory"), "32Ti".into());
    scenario.with(&[capacity]).ok()
}
