//! Knative's Pod Autoscaler. It averages the requests over a stable window and a shorter panic
//! window, sizes the workload every two seconds, and can take it to zero.

mod averages;
mod controller;
mod decision;
mod reasoning;
mod tunables;
mod zero;

use std::sync::Arc;

pub use reasoning::Stage;
pub use zero::{ScaleToZero, ZeroWait};

use self::controller::KnativeController;
use super::{
    Autoscaler, Bounds, Cache, Goal, Job, Step, Target, Tolerance, Tunable, TuningContext,
};
use crate::base::units::{Milli, Replicas, Seconds};
use crate::sim::{Demand, Outcome, Timing, Workload};

const TICK: Seconds = Seconds(2);
/// Knative has its own collector, and no setting changes its pace.
pub const TIMING: Timing = Timing {
    sync_period: TICK,
    phase: Seconds::ZERO,
    reading_interval: Seconds(1),
    reading_delay: Seconds::ZERO,
};

#[derive(Debug, Clone, PartialEq)]
pub struct Knative {
    /// The metric's index among the demand's signals.
    pub signal: usize,
    /// What one pod is meant to take at most.
    pub target: f64,
    /// The load that is wanted on each pod: the target times the utilization.
    pub goal: f64,
    pub stable_window: Seconds,
    /// No longer than the stable one.
    pub panic_window: Seconds,
    pub is_exponential: bool,
    /// A multiple of the Ready pods.
    pub panic_threshold: f64,
    pub max_up_rate: f64,
    pub max_down_rate: f64,
    pub scale_down_delay: Seconds,
    /// Zero if there is none.
    pub activation_scale: Replicas,
    pub initial_scale: Replicas,
    pub bounds: Bounds,
    /// None if the cluster has it switched off.
    pub scale_to_zero: Option<ScaleToZero>,
}

impl Knative {
    fn pods_for(&self, load: f64) -> Replicas {
        Replicas::ceil(load / self.goal)
    }

    /// `count`, raised to the activation scale if the load wants any pod at all.
    fn activated(&self, count: Replicas, wanted: Replicas) -> Replicas {
        if wanted > Replicas::ZERO {
            count.max(self.activation_scale)
        } else {
            count
        }
    }
}

impl Autoscaler for Knative {
    fn bounds(&self) -> Bounds {
        self.bounds
    }

    fn with_bounds(&self, bounds: Bounds) -> Arc<dyn Autoscaler> {
        Arc::new(Self {
            bounds,
            ..self.clone()
        })
    }

    fn goals(&self) -> Vec<Goal> {
        vec![Goal {
            target: Target::PodAverage(Milli((self.goal * 1000.0).round() as i64)),
            tolerance: Tolerance { up: 0.0, down: 0.0 },
        }]
    }

    fn initial_replicas(&self, _: &Workload, demand: &Demand) -> Replicas {
        let wanted = self.pods_for(demand.unrounded_at(self.signal, Seconds::ZERO));
        let least = self.bounds.min.max(self.initial_scale);
        let count = self.activated(wanted, wanted);
        count.max(least).min(self.bounds.max)
    }

    fn replay(&self, job: Job<'_>, observe: &mut dyn FnMut(&Step<'_>)) -> Outcome {
        job.run(&mut KnativeController::new(self, job, Some(observe)))
    }

    fn simulate(&self, job: Job<'_>, _: &mut Cache) -> Outcome {
        job.run(&mut KnativeController::new(self, job, None))
    }

    fn tunables(&self, context: &mut TuningContext<'_>) -> Vec<Tunable> {
        tunables::all(self, context)
    }
}
