//! What a finished run has to tell, to stand for a run with other bounds or looser policies.
//!
//! Say that in one direction the rate policies never held an attempt back. Policies that differ from
//! them only in larger values allow at least as much after the same scale events. So they hold no
//! attempt back either, and make the same run.

use crate::autoscaler::hpa::config::{Directions, Hpa, Policy, PolicyType, Rules};
use crate::base::units::Replicas;

#[derive(Clone, Copy)]
pub struct LimitsHit {
    /// The lowest count of the run.
    pub lowest: Replicas,
    was_held_back: Directions<bool>,
}

impl LimitsHit {
    pub fn new(initial: Replicas) -> Self {
        Self {
            lowest: initial,
            was_held_back: Directions::default(),
        }
    }

    /// At a scale attempt, the windows let `wanted` through and the count became `desired`.
    #[inline(always)]
    pub fn note(&mut self, hpa: &Hpa, wanted: Replicas, desired: Replicas) {
        self.lowest = self.lowest.min(desired);
        if desired != wanted {
            self.was_held_back.up |= desired < wanted.min(hpa.max_replicas);
            self.was_held_back.down |= desired > wanted.max(hpa.min_replicas);
        }
    }

    /// Whether the policies of `other` would have answered every attempt as those of `own` did.
    pub fn is_repeated(&self, own: &Hpa, other: &Hpa) -> bool {
        let (Some(own), Some(other)) = (&own.behavior, &other.behavior) else {
            return own.behavior == other.behavior;
        };
        let answers_alike = |own: &Rules, other: &Rules, was_held_back: bool| {
            own == other || (!was_held_back && is_looser(other, own))
        };
        answers_alike(&own.down, &other.down, self.was_held_back.down)
            && answers_alike(&own.up, &other.up, self.was_held_back.up)
    }
}

fn is_looser(rules: &Rules, than: &Rules) -> bool {
    let mut pairs = rules.policies.iter().zip(&than.policies);
    rules.select_policy == than.select_policy
        && rules.policies.len() == than.policies.len()
        && pairs.all(|(policy, than)| policy == than || allows_more(policy, than))
}

fn allows_more(policy: &Policy, than: &Policy) -> bool {
    // The controller can take a period to have begun below zero, and then more than 100% down allows less.
    let is_orderly = policy.kind == PolicyType::Pods || policy.value <= 100;
    is_orderly
        && policy.kind == than.kind
        && policy.period == than.period
        && policy.value > than.value
}
