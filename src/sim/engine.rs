//! The stepping core, and the plain engine that makes every reconcile with it.

use super::demand::Demand;
use super::keda::KedaState;
use super::model::{Live, Model};
use super::readings::Readings;
use super::scores::Scores;
use super::timeline::Timeline;
use super::view::View;
use super::world::World;
use crate::autoscaler::hpa::{Branch, Decision, Failure, Proposal, State};
use crate::autoscaler::keda::Write;
use crate::base::units::{Amount, Replicas, Seconds};

/// One reconcile, with all that went into it.
#[derive(Debug, Clone, Copy)]
pub struct Step<'a> {
    pub now: Seconds,
    /// When the reading was taken.
    pub taken: Seconds,
    pub ready: Replicas,
    /// The pods that shared the load at the reading.
    pub serving: Replicas,
    pub inputs: &'a [Amount],
    /// One for each metric, or none if the reconcile did not get that far.
    pub proposals: &'a [Result<Proposal, Failure>],
    pub decision: Decision,
    /// What KEDA's polls wrote since the reconcile before.
    pub keda_writes: &'a [Write],
    pub backlog: Amount,
}

/// Runs the model over the demand, and shows `observe` every reconcile.
pub fn replay(
    model: &Model,
    demand: &Demand,
    mut observe: impl FnMut(&Step<'_>),
) -> (Scores, Timeline) {
    let readings = Readings::new(demand, &model.inputs, &model.timing);
    let mut engine = Engine::new(model, demand, &readings, true);
    let mut proposals = Vec::new();
    while engine.arrive() {
        proposals.clear();
        let decision = engine.decide(|proposal| proposals.push(proposal));
        observe(&Step {
            now: engine.now,
            taken: engine.taken,
            ready: engine.world.pods.ready(),
            serving: engine.world.pods.serving(engine.taken),
            inputs: engine.inputs(),
            proposals: &proposals,
            decision,
            keda_writes: engine.keda.as_ref().map_or(&[], |keda| &keda.writes),
            backlog: engine.world.backlog(),
        });
        engine.act(decision.desired);
    }
    engine.finish()
}

/// A step is `arrive`, `decide`, `act`. At one instant, pods change state first; then comes the reading, then
/// KEDA's poll, and last the reconcile.
pub struct Engine<'a> {
    pub model: &'a Model,
    pub readings: &'a Readings,
    pub world: World<'a>,
    pub controller: State,
    keda: Option<KedaState<'a>>,
    /// The time of the reconcile that is next, or under way.
    pub now: Seconds,
    /// Where in the readings that is.
    pub spell: usize,
    taken: Seconds,
    end: Seconds,
    settling_time: Seconds,
    /// The inputs, if some depend on the run itself.
    live_inputs: Option<Vec<Amount>>,
}

impl<'a> Engine<'a> {
    pub fn new(
        model: &'a Model,
        demand: &'a Demand,
        readings: &'a Readings,
        keeps_timeline: bool,
    ) -> Self {
        Self {
            model,
            readings,
            world: World::new(model, demand, model.initial_replicas, keeps_timeline),
            controller: State::default(),
            keda: model.keda.as_ref().map(|keda| KedaState::new(keda, demand)),
            now: model.timing.phase,
            spell: 0,
            taken: Seconds::ZERO,
            end: demand.end(),
            settling_time: model.settling_time(),
            live_inputs: model.has_live_inputs().then(Vec::new),
        }
    }

    /// Brings the world and the reading up to the next reconcile; false if the run is over.
    #[inline(always)]
    pub fn arrive(&mut self) -> bool {
        if self.now > self.end {
            return false;
        }
        if self.keda.is_some() {
            self.poll_until(self.now);
        }
        self.world.advance(self.now);
        self.taken = self.model.timing.reading_time_after(self.taken, self.now);
        self.world.pods.settle(self.taken, self.settling_time);
        self.spell += usize::from(self.readings.lasts[self.spell] < self.now);
        if self.live_inputs.is_some() {
            self.read_live_inputs();
        }
        true
    }

    #[inline(always)]
    pub fn decide(&mut self, witness: impl FnMut(Result<Proposal, Failure>)) -> Decision {
        let pods = &self.world.pods;
        if self.keda.as_ref().is_some_and(KedaState::is_paused) {
            return Decision {
                current: pods.total(),
                desired: pods.total(),
                branch: Branch::Paused,
            };
        }
        let inputs = self
            .live_inputs
            .as_deref()
            .unwrap_or_else(|| self.readings.spell(self.spell));
        let view = View::new(self.model, pods, inputs, self.now, self.taken);
        self.controller
            .reconcile(&self.model.hpa, &view, self.now, witness)
    }

    #[inline(always)]
    pub fn act(&mut self, desired: Replicas) {
        self.world.scale(desired, self.now);
        self.now += self.model.timing.sync_period;
        if let Some(keda) = &mut self.keda {
            keda.writes.clear();
        }
    }

    /// Moves from one reconcile to a later one, in `spell`. Only with no live inputs, when the count stays the
    /// same in between.
    #[inline(always)]
    pub fn leap(&mut self, now: Seconds, spell: usize) {
        (self.now, self.spell, self.taken) = (now, spell, self.model.timing.reading_time(now));
        self.world.advance(now);
    }

    /// Makes a later reconcile of which only the last stage is in doubt, if that takes `wanted` to `desired`. The count
    /// must not have changed in between, and the controller's history is left for the caller to bring up to date.
    #[inline]
    pub fn repeat(
        &mut self,
        now: Seconds,
        spell: usize,
        wanted: Replicas,
        desired: Replicas,
    ) -> bool {
        let repeats = self.controller.repeats(
            &self.model.hpa,
            self.world.pods.total(),
            wanted,
            desired,
            now,
        );
        if repeats {
            self.leap(now, spell);
            self.world.pods.settle(self.taken, self.settling_time);
            self.act(desired);
        }
        repeats
    }

    pub fn finish(mut self) -> (Scores, Timeline) {
        self.poll_until(self.end);
        self.world.finish()
    }

    fn inputs(&self) -> &[Amount] {
        self.live_inputs
            .as_deref()
            .unwrap_or_else(|| self.readings.spell(self.spell))
    }

    fn poll_until(&mut self, time: Seconds) {
        while let Some(keda) = self.keda.as_mut().filter(|keda| keda.next_poll <= time) {
            let now = keda.next_poll;
            self.world.advance(now);
            let replicas = keda.poll(self.world.pods.total(), self.world.backlog());
            self.world.scale(replicas, now);
        }
    }

    fn read_live_inputs(&mut self) {
        let Some(inputs) = &mut self.live_inputs else {
            return;
        };
        let (backlog, snapshot) = (
            self.world.backlog(),
            self.world
                .queue
                .as_mut()
                .map(|queue| queue.reading(self.taken)),
        );
        inputs.clear();
        for (input, &traced) in self
            .model
            .inputs
            .iter()
            .zip(self.readings.spell(self.spell))
        {
            let live = input.live.and_then(|live| match live {
                Live::Backlog => snapshot.map(|snapshot| snapshot.backlog),
                Live::Work => snapshot.map(|snapshot| snapshot.work),
                Live::Trigger(index) => self
                    .keda
                    .as_ref()
                    .map(|keda| keda.metric(index, self.now, backlog)),
            });
            inputs.push((traced + live.unwrap_or_default()).min(Amount::MAX));
        }
    }
}
