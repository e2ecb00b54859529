//! A part of the trace that can be run by itself.

use std::sync::Arc;

use crate::autoscaler::{Model, Simulator};
use crate::base::units::Seconds;
use crate::sim::{Demand, Scores};

#[derive(Debug, Clone)]
pub struct TracePart {
    pub from: Seconds,
    pub to: Seconds,
    /// The demand from `from` to `to`, with its time starting at zero.
    pub demand: Arc<Demand>,
    /// What that was cut from.
    whole: Arc<Demand>,
}

impl TracePart {
    pub fn new(whole: &Arc<Demand>, from: Seconds, to: Seconds) -> Self {
        let demand = if from == Seconds::ZERO && to == whole.end() {
            Arc::clone(whole)
        } else {
            Arc::new(whole.cut(from, to))
        };
        Self {
            from,
            to,
            demand,
            whole: Arc::clone(whole),
        }
    }

    pub fn whole(demand: &Arc<Demand>) -> Self {
        Self::new(demand, Seconds::ZERO, demand.end())
    }

    /// Its length divided by the length of the whole trace.
    pub fn share(&self) -> f64 {
        (self.to - self.from).as_f64() / self.whole.end().as_f64()
    }

    /// Adapts a model of the whole run, and the demand that it reads, to this stretch.
    pub fn prepare(&self, model: Model, whole: &Arc<Demand>) -> (Model, Arc<Demand>) {
        // A configuration that reads other signals comes with a demand of its own, which must be cut afresh.
        let demand = if Arc::ptr_eq(whole, &self.whole) {
            Arc::clone(&self.demand)
        } else {
            Arc::new(whole.cut(self.from, self.to))
        };
        (model.starting_at(self.from, &demand), demand)
    }

    /// What a model of the whole run scores on this stretch.
    pub fn scores(&self, simulator: &mut Simulator, model: Model, whole: &Arc<Demand>) -> Scores {
        let (model, demand) = self.prepare(model, whole);
        simulator.scores(&model, &demand)
    }
}
