//! How a workload's pods come and go, beyond the autoscaler's own requests.

use std::sync::Arc;

use super::disruption::Disruption;
use super::owner::Owner;
use crate::base::units::Seconds;
use crate::sim::serving::balance::HalfLife;

/// The default is a Deployment that nothing disrupts, whose pods go at once and share load evenly.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Lifecycle {
    pub owner: Owner,
    /// How long a pod must have been Ready to be available.
    pub min_ready: Seconds,
    /// From the deletion of a running pod until it is gone.
    pub terminating: Seconds,
    /// In order of time, and none before 0.
    pub disruptions: Arc<[Disruption]>,
    /// None if a new pod has its share of the load at once.
    pub load_half_life: Option<HalfLife>,
    /// For how long after its start the autoscaler treats a pod that is lost differently.
    pub age_memory: Seconds,
}

impl Lifecycle {
    /// The last disruption at or before `time`.
    pub fn last_disruption(&self, time: Seconds) -> Option<&Disruption> {
        let past = self
            .disruptions
            .partition_point(|disruption| disruption.time <= time);
        self.disruptions[..past].last()
    }

    /// Keeps the disruptions from `from` on, for a run that begins then.
    pub fn start_at(&mut self, from: Seconds) {
        if self.disruptions.is_empty() {
            return;
        }
        let all = self.disruptions.iter();
        self.disruptions = all
            .filter(|disruption| disruption.time >= from)
            .map(|disruption| Disruption {
                time: disruption.time - from,
                ..*disruption
            })
            .collect();
    }
}
