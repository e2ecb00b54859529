//! Knative's Pod Autoscaler. It averages the requests over a stable window and a shorter panic
//! window, sizes the workload every two seconds, and can take it to zero.

mod averages;
mod config;
mod controller;
mod decision;
mod reasoning;
mod stage;
mod tunables;
mod zero;

use std::sync::Arc;

pub use config::{Knative, ScaleToZero, TIMING};
pub use stage::Stage;
pub use zero::ZeroWait;

use self::controller::KnativeController;
use super::{
    Autoscaler, Bounds, Cache, Goal, Job, Step, Target, Tolerance, Tunable, TuningContext,
};
use crate::base::units::{Milli, Replicas, Seconds};
use crate::sim::{Demand, Outcome, Workload};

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

    fn tunables(&self, context: &TuningContext<'_>) -> Vec<Tunable> {
        tunables::all(self, context)
    }
}
