//! The fast engine: an autoscaler's shortcuts, with the work that successive runs can share.

use std::sync::Arc;

use super::Cache;
use super::{Job, Model};
use crate::sim::{Demand, Outcome, Readings, Scores, Workload};

/// Gives the plain engine's results. It is quickest when successive models are alike.
#[derive(Default)]
pub struct Simulator {
    /// What the readings and the cache were prepared for.
    last: Option<(Workload, Arc<Demand>)>,
    readings: Readings,
    cache: Cache,
}

impl Simulator {
    pub fn scores(&mut self, model: &Model, demand: &Arc<Demand>) -> Scores {
        self.simulate(model, demand, false).scores
    }

    /// The scores with the timeline.
    pub fn outcome(&mut self, model: &Model, demand: &Arc<Demand>) -> Outcome {
        self.simulate(model, demand, true)
    }

    /// Frees what was prepared from the last demand, and keeps what was learnt about the metrics.
    pub fn forget_demand(&mut self) {
        self.last = None;
        self.readings = Readings::default();
    }

    fn simulate(&mut self, model: &Model, demand: &Arc<Demand>, keeps_timeline: bool) -> Outcome {
        self.prepare(&model.workload, demand);
        let job = Job {
            keeps_timeline,
            ..model.job(demand, &self.readings)
        };
        model.autoscaler.simulate(job, &mut self.cache)
    }

    fn prepare(&mut self, workload: &Workload, demand: &Arc<Demand>) {
        let last_on_demand = match &self.last {
            Some((last, last_demand)) if Arc::ptr_eq(last_demand, demand) => Some(last),
            _ => None,
        };
        if last_on_demand == Some(workload) {
            return;
        }
        let reads_alike = last_on_demand
            .is_some_and(|last| last.inputs == workload.inputs && last.timing == workload.timing);
        if !reads_alike {
            self.readings = Readings::new(workload, demand);
        }
        self.cache.forget_runs();
        self.last = Some((workload.clone(), Arc::clone(demand)));
    }
}
