//! A replay that shows only some stretches of a run, and skips what it can between them.
//!
//! A skip keeps the pods, the count and the scale events as they would be, and only forgets some
//! proposals. It ends a whole stabilization window before the next stretch, so those have all
//! expired by then, and each decision that is shown has the plain engine's reasons.

use std::ops::Range;

use super::bands::Bands;
use super::skip::Skipper;
use crate::autoscaler::hpa::config::Hpa;
use crate::autoscaler::hpa::control_loop::ControlLoop;
use crate::autoscaler::{Job, Step};
use crate::base::units::{Amount, Replicas, Seconds};
use crate::sim::{Controller, World};

struct ExcerptController<'a> {
    control_loop: ControlLoop<'a>,
    skipper: Skipper<'a>,
    /// False at the first reconcile, which seeds the history, and at one that a skip has led to.
    may_skip: bool,
    /// Those that are not over.
    excerpts: &'a [Range<Seconds>],
    observe: &'a mut dyn FnMut(&Step<'_>),
}

/// The workload has no live inputs, and the excerpts are in the order of their starts.
pub fn replay_excerpts(
    hpa: &Hpa,
    job: Job<'_>,
    excerpts: &[Range<Seconds>],
    observe: &mut dyn FnMut(&Step<'_>),
) {
    let mut bands = Bands::default();
    job.run(&mut ExcerptController {
        control_loop: ControlLoop::new(hpa, job),
        skipper: Skipper::new(hpa, job, &mut bands),
        may_skip: false,
        excerpts,
        observe,
    });
}

impl Controller for ExcerptController<'_> {
    fn next_tick(&self) -> Seconds {
        self.control_loop.next_tick
    }

    fn tick(&mut self, world: &World<'_>) -> Replicas {
        self.control_loop.read(world, |_| Amount::ZERO);
        while let [first, later @ ..] = self.excerpts
            && first.end <= world.now()
        {
            self.excerpts = later;
        }
        let next = self.excerpts.first();
        let shown_from = next.map_or(Seconds::NEVER, |excerpt| excerpt.start);
        let may_skip = std::mem::replace(&mut self.may_skip, true);
        if may_skip && world.now() + self.skipper.memory() < shown_from && world.is_settled() {
            self.skipper
                .need_whole_history_at(shown_from, &world.workload().timing);
            if self.skipper.skip(&mut self.control_loop, world) {
                self.may_skip = false;
                return world.replicas();
            }
        }
        let reasoning = self.control_loop.reconcile_with_reasoning(world, &[]);
        let step = reasoning.step();
        if world.now() >= shown_from {
            (self.observe)(&step);
        }
        step.desired
    }
}
