//! A part of the trace, as a run of its own.

use std::sync::Arc;

use crate::base::units::Seconds;
use crate::sim::{Demand, Model};

#[derive(Debug, Clone)]
pub struct Stretch {
    pub from: Seconds,
    pub to: Seconds,
    pub demand: Arc<Demand>,
    whole: Arc<Demand>,
}

impl Stretch {
    pub fn new(whole: &Arc<Demand>, from: Seconds, to: Seconds) -> Self {
        let is_whole = (from, to) == (Seconds::ZERO, whole.end());
        Self {
            from,
            to,
            demand: if is_whole {
                Arc::clone(whole)
            } else {
                Arc::new(whole.cut(from, to))
            },
            whole: Arc::clone(whole),
        }
    }

    pub fn whole(demand: &Arc<Demand>) -> Self {
        Self::new(demand, Seconds::ZERO, demand.end())
    }

    /// Its length over the whole trace's.
    pub fn share(&self) -> f64 {
        (self.to - self.from).as_f64() / self.whole.end().as_f64()
    }

    /// A model of the whole run, and the demand that it reads, made ready for this stretch.
    pub fn prepare(&self, model: Model, whole: &Arc<Demand>) -> (Model, Arc<Demand>) {
        let demand = match Arc::ptr_eq(whole, &self.whole) {
            true => Arc::clone(&self.demand),
            false => Arc::new(whole.cut(self.from, self.to)),
        };
        (model.starting_at(self.from, &demand), demand)
    }
}
