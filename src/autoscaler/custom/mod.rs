//! A program's own autoscaler, which reads the metrics of an HPA and decides in its place.

mod controller;
pub mod interface;

use std::fmt;
use std::ops::RangeInclusive;
use std::panic::{AssertUnwindSafe, RefUnwindSafe};
use std::sync::Arc;

use self::controller::CustomController;
use self::interface::{Decision, Observation};
use super::hpa::Hpa;
use super::{Autoscaler, Bounds, Goal, Job, Step};
use crate::base::units::Replicas;
use crate::sim::{Demand, Outcome, Workload};

type Decide = Box<dyn FnMut(&Observation) -> Decision>;

/// A program's autoscaler, without its type.
#[derive(Clone)]
pub struct Rule {
    start: Arc<dyn Fn() -> Decide + Send + Sync + RefUnwindSafe>,
    pub period_seconds: Option<u32>,
    pub bounds: Option<RangeInclusive<u32>>,
}

impl Rule {
    pub fn new(autoscaler: impl interface::Autoscaler) -> Self {
        let period_seconds = autoscaler.period_seconds();
        let bounds = autoscaler.bounds();
        // Only its clones ever decide, so a panic cannot leave it half changed.
        let original = AssertUnwindSafe(autoscaler);
        let start = move || -> Decide {
            let mut running = (*original).clone();
            Box::new(move |observation| running.decide(observation))
        };
        Self {
            start: Arc::new(start),
            period_seconds,
            bounds,
        }
    }
}

impl fmt::Debug for Rule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Rule").finish_non_exhaustive()
    }
}

#[derive(Debug, Clone)]
pub struct Custom {
    pub rule: Rule,
    /// Gives the metrics and the bounds.
    pub hpa: Hpa,
}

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
