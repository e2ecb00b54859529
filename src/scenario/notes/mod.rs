//! What was assumed for the user, and what they should doubt.
//!
//! Only `hpa`, `keda` and `knative` look into the autoscaler's model. The rest holds for any autoscaler.

mod capacity;
mod hpa;
mod keda;
mod knative;
mod lifecycle;
mod queue;

use super::Scenario;
use crate::base::path::KeyPath;
use crate::base::units::{Seconds, Unit};
use crate::kube::autoscaler::Spec;
use crate::kube::hpa::gates::{Gated, gated_fields};
use crate::kube::workload::pod::Resource;
use crate::note::{Notes, ScenarioNote};

/// With samples further apart than this, the bursts that an HPA reacts to are averaged away.
pub const COARSEST_STEP: Seconds = Seconds(60);
const MEBIBYTE: i64 = 1 << 20;

impl Scenario {
    /// What was assumed for this scenario, and the reasons to doubt its input.
    pub fn notes(&self) -> Notes {
        let mut notes = Notes::default();
        self.note_stand_in(&mut notes);
        self.note_capacities(&mut notes);
        self.note_tiny_peaks(&mut notes);
        self.note_idle_memory(&mut notes);
        self.note_unscored_overload(&mut notes);
        self.note_huge_peak(&mut notes);
        self.note_pods(&mut notes);
        self.note_lifecycle(&mut notes);
        match &self.spec {
            Spec::Knative(spec) => self.note_knative(spec, &mut notes),
            _ => self.note_controller(&mut notes),
        }
        self.note_manifest(&mut notes);
        self.note_metrics(&mut notes);
        self.note_queue(&mut notes);
        self.note_queue_workers(&mut notes);
        if let Spec::ScaledObject(object) = &self.spec {
            self.note_keda(object, &mut notes);
        }
        notes.extend(&self.load.notes);
        self.note_samples(&mut notes);
        notes
    }

    /// A peak under a mebibyte, or under a hundredth of one pod's capacity, suggests a wrong unit.
    fn note_tiny_peaks(&self, notes: &mut Notes) {
        for (index, signal) in self.demand().signals.iter().enumerate() {
            let mut capacities = self.model.workload.capacities.iter();
            let capacity = capacities.find(|capacity| capacity.signal == index);
            let plausible = if signal.unit == Unit::Bytes {
                MEBIBYTE
            } else {
                capacity.map_or(0, |capacity| capacity.per_pod.0 / 100)
            };
            let peak = signal.peaks().iter().copied().max().unwrap_or_default();
            if (1..plausible).contains(&peak.0) {
                notes.warn(ScenarioNote::TinyPeak {
                    signal: signal.name.clone(),
                    peak: signal.unit.value(peak),
                });
            }
        }
    }

    fn note_idle_memory(&self, notes: &mut Notes) {
        let main = &self.pod.main;
        let mut sources = self.hpa_spec().sources();
        let scales_on_memory = sources.any(|source| source.name == Resource::Memory.name());
        if scales_on_memory && self.pod.idle(main, Resource::Memory).is_none() {
            notes.assume(ScenarioNote::NoIdleMemory {
                container: main.name.clone(),
            });
        }
    }

    fn note_unscored_overload(&self, notes: &mut Notes) {
        if !self.model.workload.scores_overload() {
            let first = self.demand().signals.first();
            notes.assume(ScenarioNote::OverloadNotScored {
                has_queue: self.model.workload.queue.is_some(),
                signal: first.map(|signal| signal.name.clone()),
            });
        }
    }

    fn note_pods(&self, notes: &mut Notes) {
        let settings = self.settings();
        if settings.pods.pending_seconds.is_none() {
            notes.assume(ScenarioNote::PendingTime {
                seconds: self.cluster.pending.0,
            });
        }
        if settings.pods.startup_seconds.is_none() {
            notes.assume(ScenarioNote::StartupTime {
                seconds: self.cluster.startup.0,
                follows_probes: self.pod.startup_follows_probes(),
            });
        }
        if settings.initial_replicas.is_none() {
            notes.assume(ScenarioNote::InitialReplicas {
                replicas: self.model.initial_replicas.0,
            });
        }
        if let Some(workload) = &self.workload
            && workload.has_injected_proxy
        {
            notes.assume(ScenarioNote::InjectedProxy);
        }
        if let Some(pool) = self.cluster.nodes {
            notes.assume(ScenarioNote::NodePool {
                pods_per_node: pool.pods_per_node.0,
                startup_seconds: pool.startup.0,
                scale_down_delay_seconds: pool.scale_down_delay.0,
            });
        }
    }

    fn note_controller(&self, notes: &mut Notes) {
        let version = self.cluster.flags.release;
        let release = version.to_string();
        if self.settings().controller.version.is_none() {
            notes.assume(ScenarioNote::DefaultRelease { release });
        } else if !version.is_recorded() {
            notes.assume(ScenarioNote::UnrecordedRelease { release });
        }
        for Gated { field, gate, .. } in gated_fields(&self.spec, version) {
            let release = version.to_string();
            match gate {
                Some(gate) => notes.assume(ScenarioNote::GatedField {
                    field,
                    gate,
                    release,
                }),
                None => notes.warn(ScenarioNote::FieldNotInRelease { field, release }),
            }
        }
        if self.spec.behavior().is_some() && self.autoscaler.spec.behavior().is_none() {
            notes.assume(ScenarioNote::CreatesBehavior);
        }
    }

    fn note_manifest(&self, notes: &mut Notes) {
        let manifest = &self.autoscaler;
        let whole_object = manifest.object.document.place(&KeyPath::default());
        for fault in &manifest.faults {
            let error = manifest.blame(fault);
            let place = error.place().unwrap_or(&whole_object);
            notes.warn(ScenarioNote::InvalidManifest {
                file: place.file.clone(),
                line: place.line,
                fault: error.message().to_owned(),
            });
        }
        for note in &manifest.passed_over {
            notes.warn(note.clone());
        }
        for key in &manifest.ignored_annotations {
            notes.warn(ScenarioNote::MalformedAnnotation { key: key.clone() });
        }
    }

    fn note_samples(&self, notes: &mut Notes) {
        let demand = self.demand();
        let settings = &self.settings().trace;
        if demand.signals.is_empty() {
            // A ScaledObject with only cron triggers needs no signal.
            if matches!(self.spec, Spec::Hpa(_)) {
                let trace = self.traces.main(settings);
                let series = trace.iter().flat_map(|trace| &trace.series);
                notes.warn(ScenarioNote::NoSignal {
                    series: series.map(|series| series.name.clone()).collect(),
                });
            }
        } else if demand.step > COARSEST_STEP && settings.generate.is_none() {
            notes.warn(ScenarioNote::CoarseSamples {
                step_seconds: demand.step.0,
                reading_interval_seconds: self.model.workload.timing.reading_interval.0,
            });
        }
    }
}
