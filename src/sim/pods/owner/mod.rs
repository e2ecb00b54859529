//! The controller that owns the pods: it turns `spec.replicas` and a rollout into pods that are
//! created and deleted.

mod deployment;
mod stateful_set;

pub use deployment::{Portion, Strategy};

use self::deployment::Deployment;
use self::stateful_set::StatefulSet;
use super::Revision;
use super::scheduler::Scheduler;
use crate::base::units::Replicas;

/// The kind of object that the autoscaler scales, with the fields that say how it manages pods.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Owner {
    Deployment(Strategy),
    StatefulSet {
        /// `podManagementPolicy: OrderedReady`, where the other policy is Parallel.
        is_ordered: bool,
    },
}

impl Default for Owner {
    fn default() -> Self {
        Self::Deployment(Strategy::default())
    }
}

impl Owner {
    /// Whether it starts and stops its pods one at a time.
    pub fn is_ordered(self) -> bool {
        self == Self::StatefulSet { is_ordered: true }
    }
}

/// An owner during one run.
pub enum OwnerState {
    Deployment(Deployment),
    StatefulSet(StatefulSet),
}

impl OwnerState {
    pub fn new(owner: Owner, replicas: Replicas) -> Self {
        match owner {
            Owner::Deployment(strategy) => Self::Deployment(Deployment::new(strategy, replicas)),
            Owner::StatefulSet { is_ordered } => Self::StatefulSet(StatefulSet::new(is_ordered)),
        }
    }

    /// Repeats the controller's sync until it changes nothing.
    #[inline]
    pub fn settle(&mut self, replicas: Replicas, newest: Revision, scheduler: &mut Scheduler<'_>) {
        match self {
            Self::Deployment(deployment) => deployment.settle(replicas, newest, scheduler),
            Self::StatefulSet(stateful_set) => stateful_set.settle(replicas, newest, scheduler),
        }
    }

    /// Whether it has no work left and remembers nothing, so that its pods are its whole state.
    #[inline]
    pub fn is_at_rest(&self, replicas: Replicas, newest: Revision) -> bool {
        match self {
            Self::Deployment(deployment) => deployment.is_at_rest(replicas, newest),
            Self::StatefulSet(stateful_set) => stateful_set.is_at_rest(),
        }
    }
}
