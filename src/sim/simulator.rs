//! The fast engine: the stepping core with quiet stretches skipped, and with work shared between runs.

use std::sync::Arc;

use super::demand::Demand;
use super::engine::Engine;
use super::model::Model;
use super::precedent::{Log, Precedent};
use super::readings::Readings;
use super::scores::Scores;
use super::skip::Skipper;
use super::timeline::Timeline;
use crate::autoscaler::hpa::Branch;
use crate::base::units::Replicas;

const MAX_PRECEDENTS: usize = 24;

/// Gives the plain engine's results. It is quickest when successive models are alike, and quickest of all when they
/// differ only in bounds and policies, with the loosest minimum first.
#[derive(Default)]
pub struct Simulator {
    /// What the fields below were prepared for.
    model: Option<Model>,
    demand: Option<Arc<Demand>>,
    readings: Readings,
    skipper: Skipper,
    precedents: Vec<Precedent>,
    spare_logs: Vec<Log>,
}

impl Simulator {
    pub fn scores(&mut self, model: &Model, demand: &Arc<Demand>) -> Scores {
        self.prepare(model, demand);
        // KEDA moves the count behind the HPA's back, so its pushes do not tell the whole run.
        if model.keda.is_some() {
            return self.run_alone(model, demand, false).0;
        }
        let (hpa, newest_first) = (&model.hpa, || self.precedents.iter().rev());
        let within_bounds = || newest_first().filter(|own| own.holds_within(model));
        if let Some(same) = within_bounds().find(|own| own.hpa.behavior == hpa.behavior) {
            return same.scores;
        }
        if let Some(alike) = within_bounds().find(|own| own.holds_under_policies(hpa)) {
            // Kept under these policies too, so that other bounds need not check them again.
            return self.keep(alike.under(hpa));
        }
        // A queue or a node pool remembers all that went before, so there the pods and the history are not the whole state.
        let usable = || {
            newest_first()
                .filter(|own| model.queue.is_none() && model.nodes.is_none() && own.can_guide(hpa))
        };
        let nearest = [true, false].map(|has_same_policies| {
            usable().find(|own| (own.hpa.behavior == hpa.behavior) == has_same_policies)
        });
        let mut guides: Vec<_> = nearest
            .into_iter()
            .flatten()
            .map(Precedent::guide)
            .collect();
        let mut log = self.spare_logs.pop().unwrap_or_default();
        let (scores, _) = run(
            Engine::new(model, demand, &self.readings, false),
            &mut self.skipper,
            |engine, wanted, desired| {
                log.note(engine, wanted, desired);
                engine.act(desired);
                log.follow(&mut guides, engine);
            },
        );
        if log.is_cut_short {
            return scores;
        }
        self.keep(Precedent::new(model, log, scores))
    }

    pub fn timeline(&mut self, model: &Model, demand: &Arc<Demand>) -> (Scores, Timeline) {
        self.prepare(model, demand);
        self.run_alone(model, demand, true)
    }

    /// Frees what was prepared from the last demand, and keeps what was learnt about the metrics.
    pub fn forget_demand(&mut self) {
        (self.demand, self.readings) = (None, Readings::default());
    }

    fn run_alone(
        &mut self,
        model: &Model,
        demand: &Demand,
        keeps_timeline: bool,
    ) -> (Scores, Timeline) {
        run(
            Engine::new(model, demand, &self.readings, keeps_timeline),
            &mut self.skipper,
            |engine, _, desired| engine.act(desired),
        )
    }

    fn keep(&mut self, precedent: Precedent) -> Scores {
        if self.precedents.len() == MAX_PRECEDENTS {
            self.spare_logs
                .extend(self.precedents.remove(0).into_spare_log());
        }
        self.precedents.push_mut(precedent).scores
    }

    fn prepare(&mut self, model: &Model, demand: &Arc<Demand>) {
        let last = self.model.as_ref();
        let has_demand = self
            .demand
            .as_ref()
            .is_some_and(|own| Arc::ptr_eq(own, demand));
        if has_demand && last.is_some_and(|own| own.differs_only_in_limits(model)) {
            return;
        }
        if !(has_demand
            && last.is_some_and(|own| own.inputs == model.inputs && own.timing == model.timing))
        {
            self.readings = Readings::new(demand, &model.inputs, &model.timing);
        }
        if !last.is_some_and(|own| own.hpa.proposes_like(&model.hpa) && own.gauges == model.gauges)
        {
            self.skipper = Skipper::default();
        }
        self.spare_logs.extend(
            self.precedents
                .drain(..)
                .filter_map(Precedent::into_spare_log),
        );
        (self.model, self.demand) = (Some(model.clone()), Some(Arc::clone(demand)));
    }
}

/// `on_push` is given the count that the windows let through and the one that was decided, and has to act on it.
#[inline(always)]
fn run<'a>(
    mut engine: Engine<'a>,
    skipper: &mut Skipper,
    mut on_push: impl FnMut(&mut Engine<'a>, Replicas, Replicas),
) -> (Scores, Timeline) {
    skipper.begin_run(engine.model);
    // The first reconcile seeds the history, so it is never skipped.
    let (mut may_skip, can_skip) = (false, !engine.model.has_live_inputs());
    while engine.arrive() {
        if may_skip && engine.world.pods.are_settled() {
            skipper.skip(&mut engine);
        }
        may_skip = can_skip;
        let decision = engine.decide(|_| {});
        match decision.branch {
            Branch::Normalized { stabilized, .. } if stabilized.replicas != decision.current => {
                on_push(&mut engine, stabilized.replicas, decision.desired)
            }
            _ => engine.act(decision.desired),
        }
    }
    engine.finish()
}
