//! A workload with its autoscaler: all that a run needs but the demand.

use std::ops::Range;
use std::sync::Arc;

use super::{Autoscaler, Bounds, Job, Step};
use crate::base::units::{Replicas, Seconds};
use crate::sim::{Demand, Input, Live, Outcome, Readings, Workload};

#[derive(Debug, Clone)]
pub struct Model {
    pub workload: Workload,
    pub autoscaler: Arc<dyn Autoscaler>,
    pub initial_replicas: Replicas,
}

impl Model {
    pub fn bounds(&self) -> Bounds {
        self.autoscaler.bounds()
    }

    pub fn set_bounds(&mut self, bounds: Bounds) {
        self.autoscaler = self.autoscaler.with_bounds(bounds);
    }

    /// What a gauge reads. A value that the autoscaler supplies is traced back to its source.
    pub fn sources_of(&self, gauge: usize) -> impl Iterator<Item = Input> {
        self.workload.gauges[gauge].inputs().filter_map(|index| {
            let input = self.workload.inputs[index];
            match input.live {
                Some(Live::Supplied(index)) => self.autoscaler.source_of_supplied(index),
                _ => Some(input),
            }
        })
    }

    /// Starts with the count that suits the first sample of `demand`.
    pub fn reset_initial_replicas(&mut self, demand: &Demand) {
        self.initial_replicas = self.autoscaler.initial_replicas(&self.workload, demand);
    }

    /// When a formula's result is first negative or not finite, and what it is then.
    pub fn first_unusable_result(&self, demand: &Demand) -> Option<(Seconds, f64)> {
        let readings = Readings::new(&self.workload, demand);
        self.autoscaler
            .first_unusable_result(self.job(demand, &readings))
    }

    /// Whether the fast engine leaves out most of a run's decisions.
    pub fn skips_decisions(&self) -> bool {
        self.autoscaler.skips_decisions(&self.workload)
    }

    /// This model for `demand`, which is the stretch of its own that begins at `from`.
    pub fn starting_at(mut self, from: Seconds, demand: &Demand) -> Self {
        let timing = &mut self.workload.timing;
        timing.phase = timing.phase.min(demand.end());
        if from == Seconds::ZERO {
            return self;
        }
        self.workload.start_at(from);
        if let Some(shifted) = self.autoscaler.starting_at(from) {
            self.autoscaler = shifted;
        }
        self.reset_initial_replicas(demand);
        self
    }

    /// A run of this model for its scores alone.
    pub(super) fn job<'a>(&'a self, demand: &'a Demand, readings: &'a Readings) -> Job<'a> {
        Job {
            workload: &self.workload,
            demand,
            readings,
            initial_replicas: self.initial_replicas,
            max_replicas: self.bounds().max,
            keeps_timeline: false,
        }
    }

    /// The plain engine, which shows `observe` every decision.
    pub fn replay(&self, demand: &Demand, mut observe: impl FnMut(&Step<'_>)) -> Outcome {
        let readings = Readings::new(&self.workload, demand);
        let job = Job {
            keeps_timeline: true,
            ..self.job(demand, &readings)
        };
        self.autoscaler.replay(job, &mut observe)
    }

    /// Shows `observe` the decisions within the excerpts, and perhaps others.
    pub fn replay_excerpts(
        &self,
        demand: &Demand,
        mut excerpts: Vec<Range<Seconds>>,
        mut observe: impl FnMut(&Step<'_>),
    ) {
        let readings = Readings::new(&self.workload, demand);
        let job = self.job(demand, &readings);
        excerpts.sort_by_key(|excerpt| excerpt.start);
        self.autoscaler
            .replay_excerpts(job, &excerpts, &mut observe);
    }
}
