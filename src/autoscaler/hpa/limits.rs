//! Rate limits and bounds: convertDesiredReplicasWithRules and convertDesiredReplicasWithBehaviorRate.

use super::conditions::ScalingLimited;
use super::config::{Hpa, Policy, PolicyType, Rules, SelectPolicy};
use crate::base::units::{Replicas, Seconds};

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Limited {
    pub replicas: Replicas,
    pub reason: ScalingLimited,
    /// How far the policies let the count move.
    pub allowance: Allowance,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Allowance {
    pub replicas: Replicas,
    /// The policy that was selected, and the count at the start of its period.
    pub policy: Option<(Policy, Replicas)>,
}

/// The HPA's own past writes.
#[derive(Debug, Clone, Default)]
pub struct ScaleEvents {
    ups: Vec<ScaleEvent>,
    downs: Vec<ScaleEvent>,
}

#[derive(Debug, Clone, Copy)]
struct ScaleEvent {
    size: Replicas,
    time: Seconds,
}

impl ScaleEvents {
    /// storeScaleEvent. A new event overwrites the last one that its own direction's policies no longer see, even
    /// if the other direction's longer period still does. So the order matters, and nothing is pruned by age.
    #[inline(always)]
    pub fn record(&mut self, hpa: &Hpa, from: Replicas, to: Replicas, now: Seconds) {
        let Some(behavior) = hpa.behavior.as_ref().filter(|_| from != to) else {
            return;
        };
        let (events, rules) = if to > from {
            (&mut self.ups, &behavior.up)
        } else {
            (&mut self.downs, &behavior.down)
        };
        let longest = rules
            .policies
            .iter()
            .map(|policy| policy.period)
            .max()
            .unwrap_or_default();
        let event = ScaleEvent {
            size: Replicas((to - from).0.abs()),
            time: now,
        };
        match events
            .iter_mut()
            .rev()
            .find(|old| now - old.time >= longest)
        {
            Some(outdated) => *outdated = event,
            None => events.push(event),
        }
    }

    /// Takes `current` as far toward `wanted` as the policies and the bounds allow.
    #[inline(always)]
    pub fn limit(&self, hpa: &Hpa, current: Replicas, wanted: Replicas, now: Seconds) -> Limited {
        let rises = wanted > current;
        let allowance = match &hpa.behavior {
            _ if wanted == current => Allowance {
                replicas: current,
                policy: None,
            },
            Some(behavior) if rises => self.allowance::<true>(&behavior.up, current, now),
            Some(behavior) => self.allowance::<false>(&behavior.down, current, now),
            None if rises => Allowance {
                replicas: Replicas((2 * current.0).max(4)),
                policy: None,
            },
            None => Allowance {
                replicas: Replicas::ZERO,
                policy: None,
            },
        };
        let (furthest, reason) = match rises {
            true if allowance.replicas < hpa.max_replicas => {
                (allowance.replicas, ScalingLimited::ScaleUpLimit)
            }
            true => (hpa.max_replicas, ScalingLimited::TooManyReplicas),
            false if allowance.replicas > hpa.min_replicas => {
                (allowance.replicas, ScalingLimited::ScaleDownLimit)
            }
            false => (hpa.min_replicas, ScalingLimited::TooFewReplicas),
        };
        let replicas = if rises {
            wanted.min(furthest)
        } else {
            wanted.max(furthest)
        };
        Limited {
            replicas,
            reason: if replicas == wanted {
                ScalingLimited::DesiredWithinRange
            } else {
                reason
            },
            allowance,
        }
    }

    /// calculateScaleUpLimitWithScalingRules and calculateScaleDownLimitWithBehaviors.
    #[inline(always)]
    fn allowance<const UP: bool>(
        &self,
        rules: &Rules,
        current: Replicas,
        now: Seconds,
    ) -> Allowance {
        let mut chosen = Allowance {
            replicas: current,
            policy: None,
        };
        if rules.select_policy == SelectPolicy::Disabled {
            return chosen;
        }
        let takes_largest = (rules.select_policy == SelectPolicy::Max) == UP;
        for &policy in &rules.policies {
            let recent = |events: &[ScaleEvent]| -> Replicas {
                events
                    .iter()
                    .map(|event| {
                        if now - event.time < policy.period {
                            event.size
                        } else {
                            Replicas::ZERO
                        }
                    })
                    .sum()
            };
            let start = current - recent(&self.ups) + recent(&self.downs);
            // Rounding error is behaviour: up 10% from 50 allows 56, and down 80% from 10 allows 1.
            let replicas = match (policy.kind, UP) {
                (PolicyType::Pods, true) => start + Replicas(policy.value),
                (PolicyType::Pods, false) => start - Replicas(policy.value),
                (PolicyType::Percent, true) => {
                    Replicas::ceil(start.as_f64() * (1.0 + policy.value as f64 / 100.0))
                }
                (PolicyType::Percent, false) => {
                    Replicas((start.as_f64() * (1.0 - policy.value as f64 / 100.0)) as i64)
                }
            };
            if chosen.policy.is_none()
                || if takes_largest {
                    replicas > chosen.replicas
                } else {
                    replicas < chosen.replicas
                }
            {
                chosen = Allowance {
                    replicas,
                    policy: Some((policy, start)),
                };
            }
        }
        chosen.replicas = if UP {
            chosen.replicas.max(current)
        } else {
            chosen.replicas.min(current)
        };
        chosen
    }
}
