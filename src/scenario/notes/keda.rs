//! Notes on a ScaledObject and on KEDA's model of it.

use super::hpa::{QueueReading, is_named_like_a_queue, is_queue_scaler};
use crate::autoscaler::keda::{Keda, Trigger, TriggerSource};
use crate::kube::keda::scaled_object::ScaledObjectSpec;
use crate::kube::keda::scaler_mode::Mode;
use crate::kube::workload::pod::Resource;
use crate::note::{Notes, ScenarioNote};
use crate::scenario::Scenario;
use crate::scenario::build::COMPOSITE;
use crate::scenario::build::metrics::signal_names;

impl Scenario {
    pub(super) fn note_keda(&self, object: &ScaledObjectSpec, notes: &mut Notes) {
        if self.hpa_spec().behavior.is_none() {
            notes.assume(ScenarioNote::KedaWithoutBehavior);
        }
        if self.pauses.paused {
            notes.warn(ScenarioNote::Paused);
        }
        if let Some(modifiers) = object.scaling_modifiers()
            && object.fallback.is_some()
            && !modifiers.allows_fallback()
        {
            notes.warn(ScenarioNote::FallbackIgnored);
        }
        if self.supplies_result() {
            // The formula's result takes the place of the triggers, so nothing about them matters.
            notes.assume(ScenarioNote::SuppliedFormulaResult { signal: COMPOSITE });
            return;
        }
        self.note_unusable_result(notes);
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

    fn note_unusable_result(&self, notes: &mut Notes) {
        if let Some(keda) = self.model.autoscaler_as::<Keda>()
            && let Some((time, result)) = keda.first_unusable_result(&self.model, self.demand())
        {
            notes.warn(ScenarioNote::UnusableFormulaResult {
                is_negative: result.is_finite(),
                first_at_seconds: time.0,
                start_unix_seconds: self.demand().epoch,
            });
        }
    }

    pub(super) fn queue_readings_of_triggers(
        &self,
        object: &ScaledObjectSpec,
    ) -> Vec<(String, QueueReading)> {
        let specs = object.triggers.iter().filter(|spec| !spec.is_resource());
        let mut readings = Vec::new();
        for (trigger, spec) in self.polled_triggers().iter().zip(specs) {
            let grows_with_backlog = matches!(Mode::of(spec), Mode::Backlog | Mode::OldestAge);
            let watches_queue =
                is_named_like_a_queue(&trigger.name) || is_queue_scaler(&spec.r#type);
            let reading = match trigger.source {
                TriggerSource::Backlog => QueueReading::Backlog,
                TriggerSource::ArrivalRate(_) => QueueReading::ArrivalRate,
                TriggerSource::OldestAge => QueueReading::OldestAge,
                TriggerSource::Signal(_)
                    if watches_queue && grows_with_backlog && !self.supplies_result() =>
                {
                    QueueReading::RecordedLength
                }
                _ => continue,
            };
            readings.push((trigger.name.clone(), reading));
        }
        readings
    }

    /// Whether a signal or the backlog stands for the result of the formula.
    fn supplies_result(&self) -> bool {
        let keda = self.model.autoscaler_as::<Keda>();
        let composite = keda.and_then(|keda| keda.composite.as_ref());
        composite.is_some_and(|composite| composite.formula.is_none())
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
    pub(super) fn polled_triggers(&self) -> &[Trigger] {
        let keda = self.model.autoscaler_as::<Keda>();
        keda.map_or(&[], |keda| &keda.triggers)
    }
}
