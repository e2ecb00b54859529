//! A program's own autoscaler during one run.

use super::config::{Custom, Decide};
use super::interface::{Decision, Observation, Reading};
use crate::autoscaler::hpa::{ControlLoop, Hpa, Proposal};
use crate::autoscaler::{
    Cause, Job, MetricReading, Reasoning, Shortage, Stage, Step, Target, Waste,
};
use crate::base::units::{Amount, Replicas, Seconds};
use crate::sim::{Controller, World};

pub struct CustomController<'a> {
    hpa: &'a Hpa,
    /// Keeps the time and takes the readings. It never reconciles.
    control_loop: ControlLoop<'a>,
    decide: Decide,
    observe: &'a mut dyn FnMut(&Step<'_>),
}

impl<'a> CustomController<'a> {
    pub fn new(custom: &'a Custom, job: Job<'a>, observe: &'a mut dyn FnMut(&Step<'_>)) -> Self {
        Self {
            hpa: &custom.hpa,
            control_loop: ControlLoop::new(&custom.hpa, job),
            decide: (custom.rule.start)(),
            observe,
        }
    }

    fn reading(&self, world: &World<'_>, metric: usize, proposal: Proposal) -> Option<Reading> {
        let observed = proposal.observed as f64;
        let (value, target, pods) = match self.hpa.metrics[metric].target {
            Target::Utilization { percent, .. } => (observed, percent as f64, proposal.counted),
            Target::PodAverage(target) => (observed / 1e3, target.as_f64() / 1e3, proposal.counted),
            Target::Value(target) => (observed / 1e3, target.as_f64() / 1e3, world.pods().ready()),
            Target::AverageValue(target) => {
                let pods = world.replicas().max(Replicas::ONE);
                let total = world.workload().gauges[metric].total(self.control_loop.inputs());
                (
                    total.as_f64() / 1e3 / pods.as_f64(),
                    target.as_f64() / 1e3,
                    pods,
                )
            }
            Target::Unusable(_) => return None,
        };
        Some(Reading {
            value,
            target,
            pods: pods.0,
        })
    }
}

impl Controller for CustomController<'_> {
    fn next_tick(&self) -> Seconds {
        self.control_loop.next_tick
    }

    fn tick(&mut self, world: &World<'_>) -> Replicas {
        self.control_loop.read(world, |_| Amount::ZERO);
        let proposals = self.control_loop.measure(world);
        let readings = proposals
            .iter()
            .enumerate()
            .map(|(metric, &proposal)| self.reading(world, metric, proposal?));
        let observation = Observation {
            elapsed_seconds: world.now().0,
            replicas: world.replicas().0,
            ready: world.pods().ready().0,
            readings: readings.collect(),
            backlog: world
                .workload()
                .queue
                .map(|_| world.backlog().as_f64() / 1e3),
        };
        let decision = (self.decide)(&observation);
        let wanted = Replicas(decision.replicas).clamp(Replicas::ZERO, Replicas::MAX);
        let desired = wanted.clamp(self.hpa.min_replicas, self.hpa.max_replicas);
        let is_at_maximum = desired == self.hpa.max_replicas;
        (self.observe)(&Step {
            world,
            recommended: Some(wanted),
            desired,
            reasoning: &CustomReasoning {
                world,
                proposals,
                decision,
                is_at_maximum,
            },
        });
        desired
    }
}

struct CustomReasoning<'a> {
    world: &'a World<'a>,
    proposals: Vec<Option<Proposal>>,
    decision: Decision,
    is_at_maximum: bool,
}

impl Reasoning for CustomReasoning<'_> {
    fn stages(&self) -> Vec<Stage> {
        let mut stages = Stage::of_world(self.world);
        stages.push(Stage::Custom(self.decision.clone()));
        stages
    }

    fn cause_of_overload(&self, shortage: Shortage) -> Cause {
        if self.is_at_maximum {
            Cause::MaxReplicas
        } else if shortage.came_after_reading {
            Cause::StaleReadings
        } else if shortage.was_throttled {
            Cause::LimitHidesLoad
        } else {
            Cause::Target
        }
    }

    /// Only the program knows why it keeps a pod.
    fn waste(&self) -> Option<Waste> {
        None
    }

    fn metric(&self, gauge: usize) -> Option<MetricReading> {
        let Proposal {
            observed, ratio, ..
        } = self.proposals[gauge]?;
        Some(MetricReading { observed, ratio })
    }
}
