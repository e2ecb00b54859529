//! Knative's account of a decision: its stages, and which of them held the count too low or high.

use super::Knative;
use super::decision::Decision;
use super::stage::Stage;
use super::zero::ZeroWait;
use crate::autoscaler::{self, Cause, MetricReading, Reasoning, Shortage, Waste};
use crate::base::units::Replicas;
use crate::sim::World;

/// A request arrived at zero pods, in the second before this tick.
#[derive(Clone, Copy)]
pub struct Waking {
    pub to: Replicas,
}

pub struct KnativeReasoning<'a> {
    pub knative: &'a Knative,
    pub world: &'a World<'a>,
    /// In the current second.
    pub load: f64,
    pub decision: Decision,
    pub zero_wait: Option<ZeroWait>,
    pub desired: Replicas,
    pub waking: Option<Waking>,
}

impl KnativeReasoning<'_> {
    fn ready(&self) -> f64 {
        let ready = self.world.pods().with_ready_condition();
        ready.max(Replicas::ONE).as_f64()
    }

    fn windows(&self) -> [Stage; 2] {
        let knative = self.knative;
        let decision = &self.decision;
        [
            Stage::StableWindow {
                seconds: knative.stable_window,
                average: decision.averages.stable,
                goal: knative.goal,
                wants: decision.stable_wants,
            },
            Stage::PanicWindow {
                seconds: knative.panic_window,
                average: decision.averages.panic,
                wants: decision.panic_wants,
                threshold: self.panic_threshold(),
            },
        ]
    }

    /// The product alone can be one too high: 10 × 1.1 is a little over 11.
    fn panic_threshold(&self) -> Replicas {
        let threshold = self.knative.panic_threshold;
        let product = Replicas::ceil(self.ready() * threshold);
        let below = product - Replicas::ONE;
        if below.as_f64() / self.ready() >= threshold {
            below
        } else {
            product
        }
    }

    fn adjustments(&self) -> Vec<Stage> {
        let decision = &self.decision;
        let mut stages = Vec::new();
        if decision.rate_limited != decision.wanted {
            stages.push(Stage::RateLimit {
                from: decision.wanted,
                to: decision.rate_limited,
            });
        }
        if decision.activated != decision.rate_limited {
            stages.push(Stage::ActivationScale(decision.activated));
        }
        if let Some(since) = decision.panic_time {
            let peak = decision.after_panic;
            stages.push(Stage::Panic { since, peak });
        }
        if decision.recommended != decision.after_panic {
            stages.push(Stage::Delay {
                seconds: self.knative.scale_down_delay,
                holds: decision.recommended,
            });
        }
        if decision.bounded < decision.recommended {
            stages.push(Stage::MaxScale(decision.bounded));
        } else if decision.bounded > decision.recommended {
            stages.push(if decision.is_initializing {
                Stage::InitialScale(decision.bounded)
            } else {
                Stage::MinScale(decision.bounded)
            });
        }
        if let Some(wait) = self.zero_wait {
            stages.push(Stage::ScaleToZero(wait));
        }
        stages
    }

    /// The last stage that raised the count, since a later one overrules an earlier one.
    fn cause_of_waste(&self) -> Cause {
        let decision = &self.decision;
        if self.zero_wait.is_some() {
            Cause::ScaleToZero
        } else if self.desired <= self.knative.bounds.min {
            Cause::MinReplicas
        } else if decision.bounded > decision.recommended {
            Cause::InitialScale
        } else if decision.recommended > decision.after_panic {
            Cause::ScaleDownDelay
        } else if decision.after_panic > decision.activated {
            Cause::Panic
        } else if decision.activated > decision.rate_limited {
            Cause::ActivationScale
        } else if decision.rate_limited > decision.wanted {
            Cause::ScaleDownPolicy
        } else {
            Cause::StableWindow
        }
    }
}

impl Reasoning for KnativeReasoning<'_> {
    fn stages(&self) -> Vec<autoscaler::Stage> {
        let mut stages = Vec::new();
        if let Some(Waking { to }) = self.waking {
            stages.push(autoscaler::Stage::Knative(Stage::Woken { to }));
        }
        stages.extend(autoscaler::Stage::of_world(self.world));
        let of_tick = self.windows().into_iter().chain(self.adjustments());
        stages.extend(of_tick.map(autoscaler::Stage::Knative));
        stages
    }

    fn cause_of_overload(&self, shortage: Shortage) -> Cause {
        let decision = &self.decision;
        if self.desired >= self.knative.bounds.max {
            Cause::MaxReplicas
        } else if self.desired == Replicas::ZERO {
            Cause::Activation
        } else if decision.rate_limited < decision.wanted {
            Cause::ScaleUpPolicy
        } else if shortage.came_after_reading || self.knative.pods_for(self.load) > self.desired {
            Cause::StableWindow
        } else {
            Cause::Target
        }
    }

    fn waste(&self) -> Option<Waste> {
        let wanted = self.knative.pods_for(self.load);
        (self.desired > wanted).then(|| Waste {
            spare_pods: self.desired - wanted,
            cause: self.cause_of_waste(),
            inflated_by: None,
            held_since: None,
        })
    }

    /// The stable average, for each Ready pod.
    fn metric(&self, _: usize) -> Option<MetricReading> {
        let per_pod = self.decision.averages.stable / self.ready();
        Some(MetricReading {
            observed: (per_pod * 1000.0).round() as i64,
            ratio: per_pod / self.knative.goal,
        })
    }

    fn changes_between_steps(&self) -> usize {
        self.waking.is_some().into()
    }
}
