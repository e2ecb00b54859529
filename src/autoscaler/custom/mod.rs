//! A program's own autoscaler, which reads the metrics of an HPA and decides in its place.

mod config;
mod controller;
pub mod interface;

use std::sync::Arc;

pub use config::{Custom, Rule};

use self::controller::CustomController;
use super::{Autoscaler, Bounds, Goal, Job, Step};
use crate::base::units::Replicas;
use crate::sim::{Demand, Outcome, Workload};

impl Autoscaler for Custom {
    fn bounds(&self) -> Bounds {
        self.hpa.bounds()
    }

    fn with_bounds(&self, bounds: Bounds) -> Arc<dyn Autoscaler> {
        let mut custom = self.clone();
        custom.hpa.min_replicas = bounds.min;
        custom.hpa.max_replicas = bounds.max;
        Arc::new(custom)
    }

    fn goals(&self) -> Vec<Goal> {
        self.hpa.goals()
    }

    fn initial_replicas(&self, workload: &Workload, demand: &Demand) -> Replicas {
        self.hpa.initial_replicas(workload, demand)
    }

    fn replay(&self, job: Job<'_>, observe: &mut dyn FnMut(&Step<'_>)) -> Outcome {
        job.run(&mut CustomController::new(self, job, observe))
    }
}
