//! The trait through which the studies know every autoscaler.

use std::fmt::Debug;
use std::ops::Range;
use std::panic::RefUnwindSafe;
use std::sync::Arc;

use super::hpa::Hpa;
use super::keda::Trigger;
use super::{Bounds, Cache, Cause, Goal, Job, Setting, Step, Tunable, TuningContext};
use crate::base::units::{Replicas, Seconds};
use crate::sim::{Demand, Input, Outcome, Workload};

/// A study calls `replay` or `simulate` once for each run. The ticks within it are not dispatched.
pub trait Autoscaler: Debug + Send + Sync + RefUnwindSafe {
    fn bounds(&self) -> Bounds;

    fn with_bounds(&self, bounds: Bounds) -> Arc<dyn Autoscaler>;

    /// What it aims for, with one goal for each of the workload's gauges.
    fn goals(&self) -> Vec<Goal>;

    /// The count to start with when the user states none.
    fn initial_replicas(&self, workload: &Workload, demand: &Demand) -> Replicas;

    /// The plain engine: makes every decision, and shows each to `observe`.
    fn replay(&self, job: Job<'_>, observe: &mut dyn FnMut(&Step<'_>)) -> Outcome;

    /// Shows `observe` at least the decisions within the excerpts, which are in the order of their starts.
    fn replay_excerpts(
        &self,
        job: Job<'_>,
        _excerpts: &[Range<Seconds>],
        observe: &mut dyn FnMut(&Step<'_>),
    ) {
        self.replay(job, observe);
    }

    /// The same outcome by any shortcut. `cache` keeps what one run has learnt for the next.
    fn simulate(&self, job: Job<'_>, _cache: &mut Cache) -> Outcome {
        self.replay(job, &mut |_| {})
    }

    /// Whether `simulate` leaves out most decisions, so that a search can afford more runs.
    fn skips_decisions(&self, _workload: &Workload) -> bool {
        false
    }

    /// Its settings for a run that begins `from` later, if any of them are tied to the clock.
    fn starting_at(&self, _from: Seconds) -> Option<Arc<dyn Autoscaler>> {
        None
    }

    /// Where a value that it supplies itself comes from, if that is a signal or the queue.
    fn source_of_supplied(&self, _index: usize) -> Option<Input> {
        None
    }

    /// Its setting that bears on a cause, if one does.
    fn setting_behind(&self, _cause: Cause) -> Option<Setting> {
        None
    }

    /// The settings that `tune` may change, those that matter most first.
    fn tunables(&self, _context: &TuningContext<'_>) -> Vec<Tunable> {
        Vec::new()
    }

    /// The columns that it adds to `timeline.csv`; see [`super::Reasoning::extra_value`].
    fn extra_columns(&self) -> &'static [&'static str] {
        &[]
    }

    /// Its second loop, which takes the workload to and from zero, if it has one.
    fn polling(&self) -> Option<Polling<'_>> {
        None
    }

    /// When its formula's result is first negative or not finite, and what it is then.
    fn first_unusable_result(&self, _job: Job<'_>) -> Option<(Seconds, f64)> {
        None
    }

    /// Itself, if it is an HPA and nothing more, so that another autoscaler can take its metrics.
    fn replaceable_hpa(&self) -> Option<&Hpa> {
        None
    }

    /// The HPA that sizes the workload, if this is one or wraps one.
    fn hpa(&self) -> Option<&Hpa> {
        None
    }
}

#[derive(Debug, Clone, Copy)]
pub struct Polling<'a> {
    pub interval: Seconds,
    pub cooldown: Seconds,
    /// All but CPU and memory.
    pub triggers: &'a [Trigger],
    /// A signal or the backlog stands for the result of the formula.
    pub is_formula_supplied: bool,
}
