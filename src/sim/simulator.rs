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
    hpa: Hpa,
    lowest: Replicas,
    pushes: Arc<Vec<Push>>,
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
        let (hpa, within_bounds) =
            (&model.hpa, || self.precedents.iter().rev().filter(|own| own.holds_within(&model.hpa)));
        if let Some(same) = within_bounds().find(|own| own.hpa.behavior == hpa.behavior) {
            return same.scores;
        }
        if let Some(alike) = within_bounds().find(|own| own.holds_under_policies(hpa)) {
            // Kept under these policies too, so that other bounds need not check them again.
            return self.keep(Precedent { hpa: hpa.clone(), pushes: Arc::clone(&alike.pushes), ..*alike });
        }
        let mut pushes = Vec::with_capacity(self.precedents.last().map_or(0, |last| last.pushes.len()));
        let (scores, _) =
            self.run(model, demand, false, |push| pushes.extend((pushes.len() < MAX_PUSHES).then_some(push)));
        // KEDA moves the count behind the HPA's back, and so does a start outside the bounds.
        let is_complete =
            model.keda.is_none() && (hpa.min_replicas..=hpa.max_replicas).contains(&model.initial_replicas);
        if !is_complete || pushes.len() == MAX_PUSHES {
            return scores;
        }
        let lowest = pushes.iter().map(|push| push.desired).fold(model.initial_replicas, Replicas::min);
        self.keep(Precedent { hpa: hpa.clone(), lowest, pushes: Arc::new(pushes), scores })
    }

    fn keep(&mut self, precedent: Precedent) -> Scores {
        if self.precedents.len() == MAX_PRECEDENTS {
            self.precedents.remove(0);
        }
        self.precedents.push_mut(precedent).scores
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
    fn holds_within(&self, hpa: &Hpa) -> bool {
        let never_at_max = self.scores.of(Score::PeakReplicas) < hpa.max_replicas.min(self.hpa.max_replicas).as_f64();
        (self.hpa.min_replicas..=self.lowest).contains(&hpa.min_replicas)
            && (hpa.max_replicas == self.hpa.max_replicas || never_at_max)
    }

    fn holds_under_policies(&self, hpa: &Hpa) -> bool {
        let mut events = ScaleEvents::default();
        self.pushes.iter().all(|push| {
            let desired = events.limit(hpa, push.current, push.wanted, push.now).replicas;
            events.record(hpa, push.current, desired, push.now);
            desired == push.desired
        })
    }
}
