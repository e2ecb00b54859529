//! How much room to spare a configuration must show on the days that it is chosen on.

use std::sync::Arc;

use crate::base::units::Seconds;
use crate::sim::{Demand, Model, Scores, Simulator};
use crate::study::objectives::Objectives;
use crate::study::stretch::Stretch;

/// The last fifth of the trace takes no part in the choice.
const HELD_OUT_PART: i64 = 5;
const FOLDS: i64 = 4;

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Margin {
    /// The share of each bound on a shortage that may be used, over all the days of the choice.
    pub allowance: f64,
    /// Each fold must meet the objectives by itself, with pods that serve this much less than is believed.
    pub handicap: Option<f64>,
}

impl Margin {
    pub const NONE: Self = Self {
        allowance: 1.0,
        handicap: None,
    };
    pub const USUAL: Self = Self {
        allowance: 0.5,
        handicap: Some(0.03),
    };
    /// Taken in turn while the held-out stretch misses.
    pub const SAFER: [Self; 3] = [
        Self {
            allowance: 0.25,
            handicap: Some(0.1),
        },
        Self {
            allowance: 0.1,
            handicap: Some(0.2),
        },
        Self {
            allowance: 0.0,
            handicap: Some(0.35),
        },
    ];
    /// Taken in turn while nothing has the margin.
    pub const THINNER: [Self; 2] = [
        Self {
            allowance: 0.75,
            handicap: None,
        },
        Self::NONE,
    ];
}

#[derive(Debug, Clone)]
pub struct Judge {
    pub objectives: Objectives,
    /// What the choice is made on.
    pub past: Stretch,
    folds: Vec<Stretch>,
    pub held_out: Stretch,
    pub whole: Stretch,
}

/// One simulator for each stretch, so that each keeps what it has prepared.
#[derive(Default)]
pub struct Simulators {
    past: Simulator,
    folds: [Simulator; FOLDS as usize],
}

impl Judge {
    pub fn new(demand: &Arc<Demand>, objectives: Objectives) -> Self {
        let split = Seconds(demand.end().0 - demand.end().0 / HELD_OUT_PART);
        let edge = |index: i64| Seconds(split.0 * index / FOLDS);
        let folds = (0..FOLDS).map(|index| Stretch::new(demand, edge(index), edge(index + 1)));
        Self {
            objectives,
            past: Stretch::new(demand, Seconds::ZERO, split),
            folds: folds.collect(),
            held_out: Stretch::new(demand, split, demand.end()),
            whole: Stretch::whole(demand),
        }
    }

    /// A judge that chooses on the whole trace.
    pub fn with_nothing_held_out(&self) -> Self {
        Self {
            past: self.whole.clone(),
            folds: Vec::new(),
            ..self.clone()
        }
    }

    pub fn past_scores(
        &self,
        simulators: &mut Simulators,
        model: &Model,
        demand: &Arc<Demand>,
    ) -> Scores {
        scores_on(&self.past, &mut simulators.past, model.clone(), demand)
    }

    /// The quick half of the test, on scores over the past.
    pub fn is_within_allowance(&self, scores: &Scores, margin: Margin) -> bool {
        self.objectives
            .scaled(self.past.share(), margin.allowance)
            .are_met(scores)
    }

    pub fn holds_on_every_fold(
        &self,
        simulators: &mut Simulators,
        model: &Model,
        demand: &Arc<Demand>,
        margin: Margin,
    ) -> bool {
        let Some(handicap) = margin.handicap else {
            return true;
        };
        let mut model = model.clone();
        for capacity in model
            .capacities
            .iter_mut()
            .chain(model.queue.as_mut().map(|queue| &mut queue.capacity))
        {
            capacity.per_pod = capacity
                .per_pod
                .scaled(1.0 - handicap)
                .max(crate::base::units::Amount(1));
        }
        let mut folds = self.folds.iter().zip(&mut simulators.folds);
        folds.all(|(fold, simulator)| {
            self.has_no_shortage(fold, &scores_on(fold, simulator, model.clone(), demand))
        })
    }

    /// A bound on cost or churn belongs to the whole trace, so a part is held only to those on shortages.
    pub fn has_no_shortage(&self, stretch: &Stretch, scores: &Scores) -> bool {
        self.objectives
            .shortages()
            .scaled(stretch.share(), 1.0)
            .are_met(scores)
    }
}

pub fn scores_on(
    stretch: &Stretch,
    simulator: &mut Simulator,
    model: Model,
    demand: &Arc<Demand>,
) -> Scores {
    let (model, demand) = stretch.prepare(model, demand);
    simulator.scores(&model, &demand)
}
