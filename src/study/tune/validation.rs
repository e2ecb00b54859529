//! Cross-validation: how the trace is split, and how much room to spare a configuration must show on each part.
//!
//! Settings are chosen on the first four fifths of the trace, the *training* stretch. That is also cut into *folds*,
//! so that one calm day cannot make up for a bad one. The last fifth is *held out*, to test the choice.

use std::sync::Arc;

use crate::autoscaler::{Model, Simulator};
use crate::base::units::{Amount, Seconds};
use crate::sim::{Demand, Scores};
use crate::study::objectives::Objectives;
use crate::study::stretch::Stretch;

/// One part in this many of the trace is held out.
const HELD_OUT_ONE_IN: i64 = 5;
const FOLDS: i64 = 4;

/// The room to spare that a configuration must show.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Margin {
    /// The share of each limit on a shortage that may be used, over the whole training stretch.
    allowance: f64,
    /// If set, each fold must meet the objectives by itself, with pods that serve less by this share.
    capacity_margin: Option<f64>,
}

impl Margin {
    pub const NONE: Self = Self::new(1.0, None);
    pub const USUAL: Self = Self::new(0.5, Some(0.03));
    /// Tried in turn while the choice misses on the held-out stretch.
    pub const WIDER: [Self; 3] = [
        Self::new(0.25, Some(0.1)),
        Self::new(0.1, Some(0.2)),
        Self::new(0.0, Some(0.35)),
    ];
    /// Tried in turn if no configuration has the usual margin.
    pub const THINNER: [Self; 2] = [Self::new(0.75, None), Self::NONE];

    const fn new(allowance: f64, capacity_margin: Option<f64>) -> Self {
        Self {
            allowance,
            capacity_margin,
        }
    }
}

/// The objectives, and the parts of the trace on which they are checked.
#[derive(Debug, Clone)]
pub struct Validation {
    pub objectives: Objectives,
    pub training: Stretch,
    folds: Vec<Stretch>,
    pub held_out: Stretch,
}

/// One simulator for each stretch, so that each keeps what it has cached.
#[derive(Default)]
pub struct Simulators {
    pub whole: Simulator,
    training: Simulator,
    folds: [Simulator; FOLDS as usize],
}

impl Validation {
    pub fn new(demand: &Arc<Demand>, objectives: Objectives) -> Self {
        let end = demand.end();
        let split = end - Seconds(end.0 / HELD_OUT_ONE_IN);
        let fold_start = |fold: i64| Seconds(split.0 * fold / FOLDS);
        Self {
            objectives,
            training: Stretch::new(demand, Seconds::ZERO, split),
            folds: (0..FOLDS)
                .map(|fold| Stretch::new(demand, fold_start(fold), fold_start(fold + 1)))
                .collect(),
            held_out: Stretch::new(demand, split, end),
        }
    }

    /// The same objectives, with all of `demand` to train on and no folds.
    pub fn training_on_all(&self, demand: &Arc<Demand>) -> Self {
        Self {
            training: Stretch::whole(demand),
            folds: Vec::new(),
            ..self.clone()
        }
    }

    pub fn training_scores(
        &self,
        simulators: &mut Simulators,
        model: &Model,
        demand: &Arc<Demand>,
    ) -> Scores {
        self.training
            .scores(&mut simulators.training, model.clone(), demand)
    }

    /// A wider margin is only tried after a miss on the held-out stretch. That is then no independent
    /// test, so a candidate has to pass it.
    pub fn avoids_known_miss(&self, model: &Model, demand: &Arc<Demand>, margin: Margin) -> bool {
        !Margin::WIDER.contains(&margin)
            || self.passes_held_out(&self.held_out_scores(model, demand))
    }

    pub fn held_out_scores(&self, model: &Model, demand: &Arc<Demand>) -> Scores {
        self.held_out
            .scores(&mut Simulator::default(), model.clone(), demand)
    }

    /// The first half of a margin's test, which needs no further run.
    pub fn is_within_allowance(&self, training_scores: &Scores, margin: Margin) -> bool {
        self.objectives
            .scaled(self.training.share(), margin.allowance)
            .are_met(training_scores)
    }

    /// The second half of a margin's test.
    pub fn passes_every_fold(
        &self,
        simulators: &mut Simulators,
        model: &Model,
        demand: &Arc<Demand>,
        margin: Margin,
    ) -> bool {
        let Some(capacity_margin) = margin.capacity_margin else {
            return true;
        };
        let weaker = with_scaled_capacity(model, 1.0 - capacity_margin);
        for (fold, simulator) in self.folds.iter().zip(&mut simulators.folds) {
            let scores = fold.scores(simulator, weaker.clone(), demand);
            if !self.objectives.for_part(fold.share()).are_met(&scores) {
                return false;
            }
        }
        true
    }

    pub fn passes_held_out(&self, held_out_scores: &Scores) -> bool {
        self.objectives
            .for_part(self.held_out.share())
            .are_met(held_out_scores)
    }
}

/// The same model with pods that serve `factor` times as much.
fn with_scaled_capacity(model: &Model, factor: f64) -> Model {
    let scale = |per_pod: &mut Amount| *per_pod = per_pod.scaled(factor).max(Amount(1));
    let mut model = model.clone();
    for capacity in &mut model.workload.capacities {
        scale(&mut capacity.per_pod);
    }
    if let Some(queue) = &mut model.workload.queue {
        queue.rate_per_pod *= factor;
    }
    model
}
