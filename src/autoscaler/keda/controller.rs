//! A ScaledObject during one run: KEDA's poll and its HPA, each on its own clock.

use super::Keda;
use super::poll::Write;
use super::reasoning::KedaReasoning;
use super::triggers::Triggers;
use crate::autoscaler::hpa::ControlLoop;
use crate::autoscaler::{Job, Step};
use crate::base::units::{Replicas, Seconds};
use crate::sim::{Controller, World};

type Observer<'a> = &'a mut dyn FnMut(&Step<'_>);

pub struct KedaController<'a, 'o> {
    keda: &'a Keda,
    hpa: ControlLoop<'a>,
    triggers: Triggers<'a>,
    next_poll: Seconds,
    last_active: Option<Seconds>,
    /// What the polls have written since the last reconcile.
    writes: Vec<Write>,
    observe: Option<Observer<'o>>,
}

impl<'a, 'o> KedaController<'a, 'o> {
    pub fn new(keda: &'a Keda, job: Job<'a>, observe: Option<Observer<'o>>) -> Self {
        Self {
            keda,
            hpa: ControlLoop::new(&keda.hpa, job),
            triggers: Triggers::new(&keda.triggers, job.demand),
            next_poll: Seconds::ZERO,
            last_active: None,
            writes: Vec::new(),
            observe,
        }
    }

    fn poll(&mut self, world: &World<'_>) -> Replicas {
        let now = world.now();
        self.next_poll += self.keda.polling_interval;
        let activity = self.triggers.poll(now, world.backlog());
        let poller = &self.keda.poller;
        match poller.poll(&mut self.last_active, activity, world.replicas(), now) {
            Some(write) => {
                self.writes.push(write);
                write.to
            }
            None => world.replicas(),
        }
    }

    fn reconcile(&mut self, world: &World<'_>) -> Replicas {
        let supplied = |index| self.triggers.metric(index, world.now(), world.backlog());
        self.hpa.read(world, supplied);
        // Pausing deletes the HPA.
        let is_paused = self.keda.poller.pauses.paused;
        let Some(observe) = &mut self.observe else {
            if is_paused {
                return world.replicas();
            }
            return self.hpa.reconcile(world).desired;
        };
        let hpa = if is_paused {
            self.hpa.stand_by(world)
        } else {
            self.hpa.reconcile_with_reasoning(world)
        };
        let reasoning = KedaReasoning {
            keda: self.keda,
            hpa: &hpa,
            writes: &self.writes,
        };
        let step = Step {
            reasoning: &reasoning,
            ..hpa.step()
        };
        observe(&step);
        step.desired
    }
}

impl Controller for KedaController<'_, '_> {
    fn next_tick(&self) -> Seconds {
        self.next_poll.min(self.hpa.next_tick)
    }

    /// When both are due, the poll comes first.
    fn tick(&mut self, world: &World<'_>) -> Replicas {
        if self.next_poll == world.now() {
            return self.poll(world);
        }
        let desired = self.reconcile(world);
        self.writes.clear();
        desired
    }
}
