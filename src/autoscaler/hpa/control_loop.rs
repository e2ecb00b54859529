//! The HPA during one run: it reads, decides, and waits a sync period.

use super::config::Hpa;
use super::proposal::{Failure, Proposal, propose};
use super::reconcile::{Branch, Decision, State};
use super::record::HpaReasoning;
use super::view::View;
use crate::autoscaler::{Job, Step};
use crate::base::units::{Amount, Replicas, Seconds};
use crate::sim::{Controller, ReadingCursor, World};

/// The one stepping core that the plain engine, the fast one and KEDA all drive.
pub struct ControlLoop<'a> {
    pub(super) hpa: &'a Hpa,
    pub(super) state: State,
    pub(super) cursor: ReadingCursor<'a>,
    pub next_tick: Seconds,
    /// Of the last reconcile that was made with its reasoning.
    proposals: Vec<Result<Proposal, Failure>>,
}

impl<'a> ControlLoop<'a> {
    pub fn new(hpa: &'a Hpa, job: Job<'a>) -> Self {
        let workload = job.workload;
        Self {
            hpa,
            state: State::default(),
            cursor: ReadingCursor::new(workload, job.readings),
            next_tick: workload.timing.phase,
            proposals: Vec::new(),
        }
    }

    /// The HPA's spec has been edited. The controller keeps what it remembers.
    pub fn patch(&mut self, hpa: &'a Hpa) {
        self.hpa = hpa;
    }

    /// Begins a tick. `supplied` gives the metrics that an adapter works out.
    #[inline(always)]
    pub fn read(&mut self, world: &World<'_>, supplied: impl Fn(usize) -> Amount) {
        self.cursor.read(world, supplied);
        self.next_tick = world.now() + world.workload().timing.sync_period;
    }

    #[inline(always)]
    pub fn reconcile(&mut self, world: &World<'_>) -> Decision {
        self.reconcile_without(world, &[])
    }

    /// `failed` are the metrics for which an adapter has answered with an error.
    #[inline(always)]
    pub fn reconcile_without(&mut self, world: &World<'_>, failed: &[usize]) -> Decision {
        let view = View::new(world, self.cursor.inputs()).with_failed(failed);
        self.state.reconcile(self.hpa, &view, world.now(), |_| {})
    }

    /// The same, keeping all that went into the decision.
    pub fn reconcile_with_reasoning<'s>(
        &'s mut self,
        world: &'s World<'s>,
        failed: &[usize],
    ) -> HpaReasoning<'s> {
        let view = View::new(world, self.cursor.inputs()).with_failed(failed);
        self.proposals.clear();
        let on_proposal = |proposal| self.proposals.push(proposal);
        let decision = self
            .state
            .reconcile(self.hpa, &view, world.now(), on_proposal);
        HpaReasoning {
            hpa: self.hpa,
            world,
            inputs: self.cursor.inputs(),
            proposals: &self.proposals,
            decision,
        }
    }

    pub fn inputs(&self) -> &[Amount] {
        self.cursor.inputs()
    }

    /// What each metric reads, with no decision.
    pub fn measure(&self, world: &World<'_>) -> Vec<Option<Proposal>> {
        let view = View::new(world, self.inputs());
        let measure = |metric| propose(self.hpa, metric, &view, world.now()).ok();
        (0..self.hpa.metrics.len()).map(measure).collect()
    }

    /// The reasoning of a tick on which the HPA is switched off.
    pub fn stand_by<'s>(&'s self, world: &'s World<'s>) -> HpaReasoning<'s> {
        HpaReasoning {
            hpa: self.hpa,
            world,
            inputs: self.cursor.inputs(),
            proposals: &[],
            decision: Decision {
                current: world.replicas(),
                desired: world.replicas(),
                branch: Branch::Disabled,
            },
        }
    }
}

/// Makes every reconcile, and shows it to an observer.
pub struct PlainController<'a> {
    control_loop: ControlLoop<'a>,
    observe: &'a mut dyn FnMut(&Step<'_>),
}

impl<'a> PlainController<'a> {
    pub fn new(hpa: &'a Hpa, job: Job<'a>, observe: &'a mut dyn FnMut(&Step<'_>)) -> Self {
        Self {
            control_loop: ControlLoop::new(hpa, job),
            observe,
        }
    }
}

impl Controller for PlainController<'_> {
    fn next_tick(&self) -> Seconds {
        self.control_loop.next_tick
    }

    fn tick(&mut self, world: &World<'_>) -> Replicas {
        self.control_loop.read(world, |_| Amount::ZERO);
        let reasoning = self.control_loop.reconcile_with_reasoning(world, &[]);
        let step = reasoning.step();
        (self.observe)(&step);
        step.desired
    }
}
