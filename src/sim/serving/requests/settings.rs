//! How a workload serves its requests. Times are in seconds.

use std::sync::Arc;

use super::server::Server;
use crate::base::units::{Amount, Seconds};
use crate::sim::capacity::Capacity;
use crate::sim::demand::Demand;

#[derive(Debug, Clone, PartialEq)]
pub struct Requests {
    /// The signal that the first attempts follow, and how much of it makes one pod full.
    pub full: Capacity,
    pub server: Arc<Server>,
    /// None for a probe that load cannot fail.
    pub readiness: Option<ProbeRule>,
    pub liveness: Option<ProbeRule>,
    /// A pod with more of this signal is killed.
    pub memory_limit: Option<Capacity>,
    pub warmup: Option<Warmup>,
    /// Requests for which no pod has room wait in one queue in front of them all, as in Knative's activator.
    pub is_buffered: bool,
    /// The inputs that show the work that was done, and not the work that was offered.
    pub followers: Vec<Follower>,
    /// Some metric or trigger reads what the pods report of their requests.
    pub has_gauge_readers: bool,
}

/// A probe that waits in the same queue as the requests.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct ProbeRule {
    pub period: Seconds,
    pub timeout: Seconds,
    pub failure_threshold: u32,
}

/// For this long after it is Ready, a pod serves only this share of its capacity.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Warmup {
    pub length: Seconds,
    pub speed: f64,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Follower {
    /// An index into the workload's inputs.
    pub input: usize,
    /// What it shows for one pod that is busy all the time.
    pub per_busy_pod: Amount,
}

impl Requests {
    /// How many pods the first attempts keep busy at one of the demand's samples.
    #[inline(always)]
    pub fn busy_pods(&self, demand: &Demand, sample: usize) -> f64 {
        demand.signals[self.full.signal].values[sample].as_f64() / self.full.per_pod.as_f64()
    }

    /// Whether load can take a pod out of service.
    pub fn can_fail_pods(&self) -> bool {
        self.readiness.is_some() || self.liveness.is_some() || self.memory_limit.is_some()
    }

    pub fn warmup_length(&self) -> Seconds {
        self.warmup.map_or(Seconds::ZERO, |warmup| warmup.length)
    }

    pub(super) fn warming_speed(&self) -> f64 {
        self.warmup.map_or(1.0, |warmup| warmup.speed)
    }
}
