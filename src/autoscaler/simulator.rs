//! The fast engine: an autoscaler's shortcuts, with the work that successive runs can share.

use std::any::Any;
use std::sync::Arc;

use super::model::{Job, Model};
use crate::sim::{Demand, Outcome, Readings, Scores, Workload};

/// Gives the plain engine's results. It is quickest when successive models are alike.
#[derive(Default)]
pub struct Simulator {
    /// What the readings and the cache were prepared for.
    last: Option<(Workload, Arc<Demand>)>,
    readings: Readings,
    cache: Cache,
}

/// What an autoscaler keeps from one run to the next.
pub trait Shortcuts: Any + Send {
    /// The next run has another workload or another demand.
    fn forget_runs(&mut self);
}

/// Holds the [`Shortcuts`] of the kind of autoscaler that ran last.
#[derive(Default)]
pub struct Cache(Option<Box<dyn Shortcuts>>);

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
            model,
            demand,
            readings: &self.readings,
            keeps_timeline,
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
        if let Some(shortcuts) = &mut self.cache.0 {
            shortcuts.forget_runs();
        }
        self.last = Some((workload.clone(), Arc::clone(demand)));
    }
}

impl Cache {
    /// Lends the shortcuts of this type, which are new if another kind of autoscaler ran last.
    pub fn with<T: Shortcuts + Default, R>(&mut self, work: impl FnOnce(&mut T) -> R) -> R {
        let kept = self.0.take().map(|kept| kept as Box<dyn Any>);
        let kept = kept.and_then(|kept| kept.downcast::<T>().ok());
        let mut shortcuts = kept.unwrap_or_default();
        let result = work(&mut shortcuts);
        self.0 = Some(shortcuts);
        result
    }
}
