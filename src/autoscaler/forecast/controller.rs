//! The forecast during one run: it patches the HPA's minimum, and the HPA decides.

use super::predictor::{Prediction, Predictor};
use crate::autoscaler::hpa::{ControlLoop, Hpa, HpaReasoning};
use crate::autoscaler::{Cause, Job, MetricReading, Reasoning, Shortage, Stage, Step, Waste};
use crate::base::units::{Amount, Replicas, Seconds};
use crate::sim::{Controller, Curve, World};

/// The HPA as it stands from some time on.
pub struct Patch {
    time: Seconds,
    hpa: Hpa,
}

pub fn patches(hpa: &Hpa, minimums: &Curve) -> Vec<Patch> {
    let patch = |&(time, minimum): &(Seconds, i64)| Patch {
        time,
        hpa: Hpa {
            min_replicas: Replicas(minimum),
            ..hpa.clone()
        },
    };
    minimums.0.iter().map(patch).collect()
}

pub struct ForecastController<'a, 'o> {
    control_loop: ControlLoop<'a>,
    predictor: Predictor<'a>,
    /// Those that are still to come.
    patches: &'a [Patch],
    observe: Option<&'o mut dyn FnMut(&Step<'_>)>,
}

impl<'a, 'o> ForecastController<'a, 'o> {
    pub fn new(
        predictor: Predictor<'a>,
        patches: &'a [Patch],
        job: Job<'a>,
        observe: Option<&'o mut dyn FnMut(&Step<'_>)>,
    ) -> Self {
        Self {
            control_loop: ControlLoop::new(predictor.hpa(), job),
            predictor,
            patches,
            observe,
        }
    }
}

impl Controller for ForecastController<'_, '_> {
    fn next_tick(&self) -> Seconds {
        self.control_loop.next_tick
    }

    fn tick(&mut self, world: &World<'_>) -> Replicas {
        while let [patch, later @ ..] = self.patches
            && patch.time <= world.now()
        {
            self.control_loop.patch(&patch.hpa);
            self.patches = later;
        }
        self.control_loop.read(world, |_| Amount::ZERO);
        let Some(observe) = &mut self.observe else {
            return self.control_loop.reconcile(world).desired;
        };
        let reasoning = ForecastReasoning {
            hpa: self.control_loop.reconcile_with_reasoning(world, &[]),
            prediction: self.predictor.at(world.now()),
        };
        let step = Step {
            reasoning: &reasoning,
            ..reasoning.hpa.step()
        };
        observe(&step);
        step.desired
    }
}

struct ForecastReasoning<'a> {
    hpa: HpaReasoning<'a>,
    prediction: Prediction,
}

impl Reasoning for ForecastReasoning<'_> {
    fn stages(&self) -> Vec<Stage> {
        let mut stages = self.hpa.stages();
        let first_of_hpa = stages.partition_point(|stage| !matches!(stage, Stage::Hpa(_)));
        stages.insert(first_of_hpa, Stage::Forecast(self.prediction.clone()));
        stages
    }

    fn cause_of_overload(&self, shortage: Shortage) -> Cause {
        self.hpa.cause_of_overload(shortage)
    }

    fn waste(&self) -> Option<Waste> {
        let mut waste = self.hpa.waste()?;
        let is_raised = self.prediction.minimum > self.prediction.stated_minimum;
        if waste.cause == Cause::MinReplicas && is_raised {
            waste.cause = Cause::Forecast;
        }
        Some(waste)
    }

    fn metric(&self, gauge: usize) -> Option<MetricReading> {
        self.hpa.metric(gauge)
    }

    fn conditions(&self) -> [&'static str; 3] {
        self.hpa.conditions()
    }

    fn extra_value(&self, _: usize) -> Option<Replicas> {
        Some(self.prediction.minimum)
    }
}
