//! Notes on a ScaledObject and on KEDA's model of it.

use crate::autoscaler::keda::{Keda, Trigger};
use crate::kube::pod::Resource;
use crate::kube::scaled_object::ScaledObjectSpec;
use crate::note::{Notes, ScenarioNote};
use crate::scenario::Scenario;
use crate::scenario::build::COMPOSITE;
use crate::scenario::metrics::signal_names;

impl Scenario {
    pub(super) fn note_keda(&self, object: &ScaledObjectSpec, notes: &mut Notes) {
        if self.hpa_spec().behavior.is_none() {
            notes.assume(ScenarioNote::KedaWithoutBehavior);
        }
        if self.pauses.paused {
            notes.warn(ScenarioNote::Paused);
        }
        let mut polled = self.polled_triggers().iter();
        if object.fallback.is_some() && polled.any(|trigger| !trigger.outages.is_empty()) {
            notes.warn(ScenarioNote::FallbackNotModelled);
        }
        if object.scaling_modifiers().is_some() {
            // The formula's result takes the place of the triggers, so nothing about them matters.
            notes.warn(ScenarioNote::FormulaNotModelled { signal: COMPOSITE });
            return;
        }
        let has_cron = object
            .triggers
            .iter()
            .any(|trigger| trigger.r#type == "cron");
        if has_cron && self.demand().epoch.is_none() {
            notes.warn(ScenarioNote::CronWithoutDates);
        }
        self.note_kafka(object, notes);
        self.note_shared_signal(object, notes);
    }

    fn note_kafka(&self, object: &ScaledObjectSpec, notes: &mut Notes) {
        let kafka = object
            .triggers
            .iter()
            .filter(|trigger| trigger.r#type == "kafka");
        let capped = self
            .polled_triggers()
            .iter()
            .filter(|trigger| trigger.cap.is_some());
        if kafka.clone().count() > capped.count() {
            notes.warn(ScenarioNote::UnknownPartitions);
        }
        for trigger in kafka {
            let option = trigger.metadata.get("limitToPartitionsWithLag");
            if option.is_some_and(|value| value == "true") {
                notes.assume(ScenarioNote::EveryPartitionLags);
            }
        }
    }

    fn note_shared_signal(&self, object: &ScaledObjectSpec, notes: &mut Notes) {
        let readers = |signal: &str| {
            let sources = self.hpa_spec().sources();
            sources.filter(|source| source.name == signal).count()
        };
        for (index, trigger) in object.triggers.iter().enumerate() {
            if trigger.r#type == "cron" || Resource::named(&trigger.r#type).is_some() {
                continue;
            }
            if let [distinct, shared] = &signal_names(trigger, index)[..]
                && readers(shared) > 1
            {
                notes.warn(ScenarioNote::SharedTriggerSignal {
                    signal: shared.clone(),
                    distinct_name: distinct.clone(),
                });
                return;
            }
        }
    }

    /// The triggers that KEDA's own loop polls, which leaves out CPU and memory.
    fn polled_triggers(&self) -> &[Trigger] {
        let keda = self.model.autoscaler_as::<Keda>();
        keda.map_or(&[], |keda| &keda.triggers)
    }
}
