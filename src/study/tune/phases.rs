//! The phases of the controller's tick. A cluster has any of them, and it changes with each restart.

use std::sync::Arc;

use crate::autoscaler::{Model, Simulator};
use crate::base::units::Seconds;
use crate::sim::{Demand, Scores};
use crate::study::objectives::Objectives;

/// A finalist is tried at this many.
pub const SOME: usize = 3;
/// With the usual sync period, that is every second.
const MANY: usize = 15;

/// The model at up to `count` phases from the first second of a period to the last, but for its own.
pub fn at_other_phases(model: &Model, count: usize) -> Vec<Model> {
    let timing = model.workload.timing;
    if model.autoscaler.hpa().is_none() {
        return Vec::new();
    }
    let last = timing.sync_period.0 - 1;
    let steps = count as i64 - 1;
    // The latest comes first, since it sees each new sample last and so misses most often.
    let mut phases: Vec<Seconds> = (0..=steps)
        .rev()
        .map(|step| Seconds(last * step / steps))
        .collect();
    phases.dedup();
    phases.retain(|&phase| phase != timing.phase);
    let at = |phase| {
        let mut shifted = model.clone();
        shifted.workload.timing.phase = phase;
        shifted
    };
    phases.into_iter().map(at).collect()
}

/// The scores at a phase at which the objectives are missed, if there is one besides the model's own.
pub fn miss(model: &Model, demand: &Arc<Demand>, objectives: &Objectives) -> Option<Scores> {
    let mut simulator = Simulator::default();
    let others = at_other_phases(model, MANY).into_iter();
    others
        .map(|shifted| simulator.scores(&shifted, demand))
        .find(|scores| !objectives.are_met(scores))
}
