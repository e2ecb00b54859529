//! The Horizontal Pod Autoscaler.
//!
//! The rules mirror `pkg/controller/podautoscaler` of Kubernetes. Floating-point operations stand
//! in upstream's order, because their rounding is part of the behaviour. Real ticks are slightly
//! more than a period apart, so on our ideal clock an entry whose age equals a window has expired.

mod causes;
mod climb;
mod conditions;
mod config;
mod control_loop;
mod initial;
mod limits;
mod proposal;
mod reasoning;
mod reconcile;
mod record;
mod shortcuts;
mod stabilization;
mod stage;
pub(super) mod tunables;
mod view;

use std::ops::Range;
use std::sync::Arc;

pub use conditions::{Conditions, ScalingLimited};
pub use config::{Behavior, Flags, Hpa, Metric, Policy, PolicyType, Rules, SelectPolicy};
pub(super) use control_loop::ControlLoop;
pub use limits::ScaleEvents;
pub use proposal::{Basis, Failure, Proposal};
pub(super) use record::HpaReasoning;
pub(super) use shortcuts::{HpaShortcuts, PlannedWrite, QueuePoller, SecondWriter, WriterId};
pub use stage::{RateLimit, Stage};

use self::control_loop::PlainController;
use super::permits::Permits;
use super::{Autoscaler, Bounds, Cache, Cause, Goal, Job, Setting, Step, Tunable, TuningContext};
use crate::base::units::{Amount, Replicas, Seconds};
use crate::sim::{Demand, Outcome, Workload};

impl Autoscaler for Hpa {
    fn bounds(&self) -> Bounds {
        Bounds {
            min: self.min_replicas,
            max: self.max_replicas,
        }
    }

    fn with_bounds(&self, bounds: Bounds) -> Arc<dyn Autoscaler> {
        Arc::new(Hpa {
            min_replicas: bounds.min,
            max_replicas: bounds.max,
            ..self.clone()
        })
    }

    fn goals(&self) -> Vec<Goal> {
        let goal = |metric: &Metric| Goal {
            target: metric.target,
            tolerance: self.tolerance,
        };
        self.metrics.iter().map(goal).collect()
    }

    fn initial_replicas(&self, workload: &Workload, demand: &Demand) -> Replicas {
        // In these releases an HPA does not wake a workload that it found at zero.
        let least = if self.flags.release.has_scaled_to_zero_condition() {
            self.min_replicas.max(Replicas::ONE)
        } else {
            self.min_replicas
        };
        self.fewest_at_target(workload, demand, least, |_| Amount::ZERO)
    }

    fn replay(&self, job: Job<'_>, observe: &mut dyn FnMut(&Step<'_>)) -> Outcome {
        job.run(&mut PlainController::new(self, job, observe))
    }

    fn replay_excerpts(
        &self,
        job: Job<'_>,
        excerpts: &[Range<Seconds>],
        observe: &mut dyn FnMut(&Step<'_>),
    ) {
        if self.skips_decisions(job.workload) {
            shortcuts::replay_excerpts(self, job, excerpts, observe);
        } else {
            self.replay(job, observe);
        }
    }

    fn simulate(&self, job: Job<'_>, cache: &mut Cache) -> Outcome {
        cache.with(|shortcuts: &mut HpaShortcuts| shortcuts.simulate(self, job))
    }

    fn skips_decisions(&self, workload: &Workload) -> bool {
        Permits::of(workload).skip_quiet
    }

    fn setting_behind(&self, cause: Cause) -> Option<Setting> {
        match cause {
            Cause::Tolerance => Some(Setting::Tolerance(self.tolerance)),
            Cause::ScaleUpWindow => Some(Setting::Duration(self.windows().up)),
            Cause::ScaleDownWindow => Some(Setting::Duration(self.windows().down)),
            Cause::ScaleUpPolicy if self.behavior.is_none() => Some(Setting::DoublingLimit),
            _ => None,
        }
    }

    fn tunables(&self, context: &TuningContext<'_>) -> Vec<Tunable> {
        let mut all = tunables::targets(self, context);
        all.push(Tunable::minimum(self.bounds(), context));
        all.extend(tunables::behavior(self, context));
        all
    }

    fn replaceable_hpa(&self) -> Option<&Hpa> {
        Some(self)
    }

    fn hpa(&self) -> Option<&Hpa> {
        Some(self)
    }
}
