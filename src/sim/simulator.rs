//! The fast engine: the stepping core with quiet stretches skipped, and with work shared between runs.

use std::sync::Arc;

use super::course::Course;
use super::demand::Demand;
use super::engine::Engine;
use super::model::Model;
use super::readings::Readings;
use super::scores::{Score, Scores};
use super::skip::Skipper;
use crate::base::units::{Replicas, Seconds};
use crate::controller::{Branch, Hpa, ScaleEvents};

/// Bounds on the memory for precedents. A run past them is still right; it is only not reused.
const MAX_PRECEDENTS: usize = 32;
const MAX_PUSHES: usize = 50_000;

/// Gives the plain engine's results. It is quickest when successive models are alike, and quickest of all when they
/// differ only in bounds and policies.
#[derive(Default)]
pub struct Simulator {
    /// What the fields below were prepared for.
    model: Option<Model>,
    demand: Option<Arc<Demand>>,
    readings: Readings,
    skipper: Skipper,
    precedents: Vec<Precedent>,
}

/// A finished run. Another whose bounds and policies would have answered every push alike is the same run.
struct Precedent {
    min_replicas: Replicas,
    max_replicas: Replicas,
    lowest: Replicas,
    pushes: Vec<Push>,
    scores: Scores,
}

/// A reconcile at which the windows let a change through to the bounds and policies.
struct Push {
    now: Seconds,
    current: Replicas,
    wanted: Replicas,
    desired: Replicas,
}

impl Simulator {
    pub fn scores(&mut self, model: &Model, demand: &Arc<Demand>) -> Scores {
        self.prepare(model, demand);
        if let Some(precedent) = self.precedents.iter().rev().find(|precedent| precedent.holds_for(&model.hpa)) {
            return precedent.scores;
        }
        let mut pushes = Vec::new();
        let (scores, _) =
            self.run(model, demand, false, |push| pushes.extend((pushes.len() < MAX_PUSHES).then_some(push)));
        let Hpa { min_replicas, max_replicas, .. } = model.hpa;
        // KEDA moves the count behind the HPA's back, and so does a start outside the bounds.
        let is_complete = model.keda.is_none() && (min_replicas..=max_replicas).contains(&model.initial_replicas);
        if is_complete && pushes.len() < MAX_PUSHES {
            if self.precedents.len() == MAX_PRECEDENTS {
                self.precedents.remove(0);
            }
            let lowest = pushes.iter().map(|push| push.desired).fold(model.initial_replicas, Replicas::min);
            self.precedents.push(Precedent { min_replicas, max_replicas, lowest, pushes, scores });
        }
        scores
    }

    pub fn course(&mut self, model: &Model, demand: &Arc<Demand>) -> (Scores, Course) {
        self.prepare(model, demand);
        self.run(model, demand, true, |_| {})
    }

    /// Frees what was prepared from the last demand, and keeps what was learnt about the metrics.
    pub fn forget_demand(&mut self) {
        (self.demand, self.readings) = (None, Readings::default());
    }

    fn prepare(&mut self, model: &Model, demand: &Arc<Demand>) {
        let last = self.model.as_ref();
        let has_demand = self.demand.as_ref().is_some_and(|own| Arc::ptr_eq(own, demand));
        if has_demand && last.is_some_and(|own| own.differs_only_in_limits(model)) {
            return;
        }
        if !(has_demand && last.is_some_and(|own| own.inputs == model.inputs && own.timing == model.timing)) {
            self.readings = Readings::new(demand, &model.inputs, &model.timing);
        }
        if !last.is_some_and(|own| own.hpa.proposes_like(&model.hpa) && own.gauges == model.gauges) {
            self.skipper = Skipper::default();
        }
        self.precedents.clear();
        (self.model, self.demand) = (Some(model.clone()), Some(Arc::clone(demand)));
    }

    #[inline(always)]
    fn run(
        &mut self,
        model: &Model,
        demand: &Demand,
        keeps_course: bool,
        mut note: impl FnMut(Push),
    ) -> (Scores, Course) {
        let mut engine = Engine::new(model, demand, &self.readings, keeps_course);
        self.skipper.begin_run(model);
        // The first reconcile seeds the history, so it is never skipped.
        let mut may_skip = false;
        while engine.arrive() {
            if may_skip && engine.world.pods.are_settled() {
                self.skipper.skip(&mut engine);
            }
            may_skip = !model.has_live_inputs();
            let decision = engine.decide(|_| {});
            if let Branch::Normalized { stabilized, .. } = decision.branch
                && stabilized.replicas != decision.current
            {
                note(Push {
                    now: engine.now,
                    current: decision.current,
                    wanted: stabilized.replicas,
                    desired: decision.desired,
                });
            }
            engine.act(decision);
        }
        engine.finish()
    }
}

impl Precedent {
    /// Pushes against a bound are skipped without a trace, so only tighter bounds can be judged.
    fn holds_for(&self, hpa: &Hpa) -> bool {
        let never_at_max = self.scores.of(Score::PeakReplicas) < hpa.max_replicas.min(self.max_replicas).as_f64();
        let mut events = ScaleEvents::default();
        (self.min_replicas..=self.lowest).contains(&hpa.min_replicas)
            && (hpa.max_replicas == self.max_replicas || never_at_max)
            && self.pushes.iter().all(|push| {
                let desired = events.limit(hpa, push.current, push.wanted, push.now).replicas;
                events.record(hpa, push.current, desired, push.now);
                desired == push.desired
            })
    }
}
