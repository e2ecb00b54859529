//! One run, ready for an autoscaler to drive.

use crate::base::units::Replicas;
use crate::sim::{self, Controller, Demand, Outcome, Readings, Workload, World};

#[derive(Clone, Copy)]
pub struct Job<'a> {
    pub workload: &'a Workload,
    pub demand: &'a Demand,
    pub readings: &'a Readings,
    pub initial_replicas: Replicas,
    /// Only for the score of the time spent there.
    pub max_replicas: Replicas,
    /// Otherwise only the scores are wanted.
    pub keeps_timeline: bool,
}

impl Job<'_> {
    #[inline(always)]
    pub fn run(self, controller: &mut impl Controller) -> Outcome {
        let mut world = World::new(
            self.workload,
            self.demand,
            self.initial_replicas,
            self.max_replicas,
        );
        if self.keeps_timeline {
            world.keep_timeline();
        }
        sim::run(world, controller)
    }
}
