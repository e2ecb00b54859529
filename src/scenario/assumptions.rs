//! What was assumed for the user, and what they should doubt.

use super::Scenario;
use super::keda::COMPOSITE;
use super::metrics::signal_names;
use crate::autoscaler::hpa::Target;
use crate::base::units::{Replicas, Seconds, Unit};
use crate::base::words::{self, count, duration};
use crate::kube::autoscaler::Spec;
use crate::kube::gates::{Gated, gated_fields};
use crate::kube::pod::Resource;
use crate::kube::scaled_object::ScaledObjectSpec;
use crate::note::{Notes, ScenarioNote};
use crate::sim::{Live, TriggerSource, pods_needed};

/// With samples further apart than this, the bursts that an HPA reacts to are averaged away.
pub const COARSEST_STEP: Seconds = Seconds(60);

impl Scenario {
    /// What was assumed for this scenario, and the reasons to doubt its input.
    pub fn notes(&self) -> Notes {
        let mut notes = Notes::default();
        self.note_capacity(&mut notes);
        self.note_pods(&mut notes);
        self.note_controller(&mut notes);
        self.note_manifest(&mut notes);
        self.note_queue(&mut notes);
        if let Spec::ScaledObject(object) = &self.spec {
            self.note_keda(object, &mut notes);
        }
        notes.extend(&self.load.notes);
        let demand = self.demand();
        if demand.signals.is_empty() && self.model.keda.is_none() {
            notes.warn(format!(
                "No series is bound to a signal, so there is no load (--signal). The trace has: {}.",
                self.load.series_names
            ));
        } else if demand.step > COARSEST_STEP
            && !demand.signals.is_empty()
            && self.settings().trace.generate.is_none()
        {
            notes.warn(format!(
                "Samples are {} apart, too coarse to show what an HPA sees every {}: bursts are hidden, and each change \
                 looks like a jump. Export at 1m or finer.",
                duration(demand.step.as_f64()),
                duration(self.model.timing.reading_interval.as_f64()),
            ));
        }
        notes
    }

    fn note_capacity(&self, notes: &mut Notes) {
        let (model, demand) = (&self.model, self.demand());
        for capacity in &model.capacities {
            let signal = &demand.signals[capacity.signal];
            let origin = match self.settings().pods.capacity.contains_key(&signal.name) {
                true => "as stated",
                false => "the main container's request less its idle use",
            };
            let amount = words::amount(capacity.per_pod, signal.unit);
            notes.assume(format!(
                "A Ready pod serves {amount} of {}: {origin} (pods.capacity).",
                signal.name
            ));
        }
        for (index, signal) in demand.signals.iter().enumerate() {
            let (peak, capacity) = (
                signal.peaks().iter().copied().max().unwrap_or_default(),
                model.capacities.iter().find(|own| own.signal == index),
            );
            let tiny = if signal.unit == Unit::Bytes {
                1 << 20
            } else {
                capacity.map_or(0, |own| own.per_pod.0 / 100)
            };
            if (1..tiny).contains(&peak.0) {
                let peak = words::amount(peak, signal.unit);
                notes.warn(format!("`{}` peaks at only {peak}, which is nothing to one pod. Check its unit (--scale), and the request's.", signal.name));
            }
        }
        if self
            .hpa_spec()
            .sources()
            .any(|own| own.name == Resource::Memory.name())
            && self.pod.idle(&self.pod.main, Resource::Memory).is_none()
        {
            let key = format!("pods.containers.{}.idleMemory", self.pod.main.name);
            notes.assume(format!(
                "An idle pod holds no memory, so more pods always lower the use of each ({key})."
            ));
        }
        if !model.scores_overload() {
            notes.assume(format!("Overload is not scored: {}.", self.how_to_score()));
        }
        let needed = Replicas(pods_needed(model, demand).peak());
        if needed.0 > 10 * model.hpa.max_replicas.0 && model.queue.is_none() {
            notes.warn(format!(
                "The peak needs {}, and the maximum is {}. Check that the trace is total demand in cores, bytes or the \
                 metric's unit, not percent or millicores (--scale).",
                count(needed.0, "pod"),
                model.hpa.max_replicas,
            ));
        }
    }

    fn note_pods(&self, notes: &mut Notes) {
        let (pods, model) = (&self.settings().pods, &self.model);
        if pods.pending_seconds.is_none() {
            notes.assume(format!(
                "A new pod is Pending for {} (pods.pendingSeconds).",
                duration(model.pending.as_f64())
            ));
        }
        if pods.startup_seconds.is_none() {
            let basis = if self.pod.startup_follows_probes() {
                ", going by its probes"
            } else {
                ""
            };
            notes.assume(format!(
                "It is Ready {} after it starts{basis} (pods.startupSeconds).",
                duration(model.startup.as_f64())
            ));
        }
        if self.settings().initial_replicas.is_none() {
            notes.assume(ScenarioNote::InitialReplicas {
                replicas: model.initial_replicas.0,
            });
        }
        if self
            .workload
            .as_ref()
            .is_some_and(|workload| workload.has_injected_proxy)
        {
            notes.assume(
                "Istio injects an istio-proxy container, whose request the HPA counts (pods.containers.istio-proxy).",
            );
        }
        if let Some(pool) = model.nodes {
            let (start, delay) = (
                duration(pool.startup.as_f64()),
                duration(pool.scale_down_delay.as_f64()),
            );
            notes.assume(format!(
                "A node holds {}, takes {start} to come, and leaves after {delay} empty (nodes).",
                count(pool.pods_per_node.0, "pod")
            ));
        }
    }

    fn note_controller(&self, notes: &mut Notes) {
        let release = self.model.hpa.flags.release;
        if self.settings().controller.version.is_none() {
            notes.assume(format!(
                "The controller is that of Kubernetes {release} (controller.version)."
            ));
        } else if !release.is_recorded() {
            notes.assume(format!("Kubernetes {release} is modelled from its source and release notes, with no recording to check against."));
        }
        for Gated { field, gate, .. } in gated_fields(&self.spec, release) {
            match gate {
                Some(gate) => notes.assume(format!("{field} needs the feature gate {gate}, which is off by default in {release} and is simulated as on.")),
                None => notes.warn(format!("Kubernetes {release} has no {field} field, so it is ignored.")),
            }
        }
        if self.spec.behavior().is_some() && self.autoscaler.spec.behavior().is_none() {
            notes.assume(ScenarioNote::CreatesBehavior);
        }
    }

    fn note_manifest(&self, notes: &mut Notes) {
        for fault in &self.autoscaler.faults {
            let error = self.autoscaler.blame(fault);
            let place = error.place().map(ToString::to_string).unwrap_or_default();
            notes.warn(format!(
                "{place}: {}. The API server would refuse this; see `hpasim lint`.",
                error.message()
            ));
        }
        for key in &self.autoscaler.ignored_annotations {
            notes.warn(format!("The annotation {key} is not the JSON that it should be, so it is ignored, as the API server ignores it."));
        }
        let names = self.metric_names();
        for (name, metric) in names.iter().zip(&self.model.hpa.metrics) {
            if let Target::Unusable(reason) = metric.target {
                notes.warn(format!(
                    "The metric `{name}` fails on every tick, since {reason}."
                ));
            }
        }
        for (outage, index) in self.settings().metrics.outages.iter().zip(0..) {
            let span = Seconds(outage.from_seconds.into())..Seconds(outage.to_seconds.into());
            if !self
                .model
                .gauges
                .iter()
                .any(|gauge| gauge.outages.contains(&span))
            {
                notes.warn(format!(
                    "metrics.outages[{index}] names `{}`, which the HPA does not read.",
                    outage.metric
                ));
            }
        }
    }

    fn note_queue(&self, notes: &mut Notes) {
        const QUEUE_WORDS: [&str; 11] = [
            "queue",
            "lag",
            "backlog",
            "undelivered",
            "unacked",
            "depth",
            "kafka",
            "rabbitmq",
            "pubsub",
            "servicebus",
            "redis",
        ];
        let reads_backlog = |metric: usize| {
            let live = self.model.gauges[metric]
                .parts
                .iter()
                .filter_map(|part| self.model.inputs[part.input?].live)
                .next();
            match (live, &self.model.keda) {
                (Some(Live::Trigger(index)), Some(keda)) => {
                    keda.triggers[index].source == TriggerSource::Backlog
                }
                _ => live == Some(Live::Backlog),
            }
        };
        let mut fed = Vec::new();
        for (metric, source) in self.hpa_spec().sources().enumerate() {
            let name = source.name.to_lowercase();
            let looks_like_one = |word: &&str| {
                name.split(|c: char| !c.is_alphanumeric())
                    .any(|part| part.starts_with(word) || part.ends_with("lag"))
            };
            if reads_backlog(metric) {
                fed.push(format!("`{}`", source.name));
            } else if QUEUE_WORDS.iter().any(looks_like_one)
                || self.is_queue_trigger(source.name, &QUEUE_WORDS)
            {
                notes.warn(format!(
                    "`{}` looks like a queue's length. A recorded length depends on the replicas that ran then, and here it \
                     will not fall when pods are added, so other settings look no better. Replay arrivals through `queue` instead.",
                    source.name
                ));
            }
        }
        let works = self
            .model
            .inputs
            .iter()
            .any(|input| input.live == Some(Live::Work));
        match (self.model.queue, fed.is_empty()) {
            (Some(_), false) => notes.assume(format!(
                "The queue's backlog feeds {} (queue.metric).",
                words::list(fed)
            )),
            (Some(_), true) if !works => notes.warn(
                "No metric reads the queue: name one in queue.metric, or set queue.cpuPerMessage.",
            ),
            _ => {}
        }
    }

    fn is_queue_trigger(&self, signal: &str, queue_words: &[&str]) -> bool {
        let Spec::ScaledObject(object) = &self.spec else {
            return false;
        };
        let named = object
            .triggers
            .iter()
            .find(|trigger| trigger.name.as_deref() == Some(signal));
        named.is_some_and(|trigger| queue_words.iter().any(|word| trigger.r#type.contains(word)))
    }

    fn note_keda(&self, object: &ScaledObjectSpec, notes: &mut Notes) {
        let triggers = self.model.keda.iter().flat_map(|keda| &keda.triggers);
        if self.hpa_spec().behavior.is_none() {
            notes.assume("KEDA's HPA has no `behavior`, so it may double on each tick and follows the controller's scale-down window.");
        }
        if self.pauses.paused {
            notes.warn("The ScaledObject is paused by an annotation, so nothing scales it.");
        }
        if object.fallback.is_some() && triggers.clone().any(|trigger| !trigger.outages.is_empty())
        {
            notes.warn("`fallback` is not modelled: during the outages the trigger just fails, where KEDA would report its fallback replicas.");
        }
        if object.scaling_modifiers().is_some() {
            notes.warn(format!(
                "The formula of `scalingModifiers` is not modelled: `{COMPOSITE}` is taken as its result."
            ));
            return;
        }
        if self.demand().epoch.is_none()
            && object
                .triggers
                .iter()
                .any(|trigger| trigger.r#type == "cron")
        {
            notes.warn("The trace has no dates, so for cron triggers it starts on Monday 2026-01-05 at 00:00 UTC (trace.start).");
        }
        let kafka = object
            .triggers
            .iter()
            .filter(|trigger| trigger.r#type == "kafka");
        if kafka.clone().count() > triggers.filter(|trigger| trigger.cap.is_some()).count() {
            notes.warn("The Kafka topic's partitions are not known, so the lag is not capped (queue.partitions, or triggers.NAME.partitions).");
        }
        if kafka.clone().any(|trigger| {
            trigger
                .metadata
                .get("limitToPartitionsWithLag")
                .is_some_and(|own| own == "true")
        }) {
            notes.assume("For limitToPartitionsWithLag, every partition has lag.");
        }
        let sources: Vec<_> = self
            .hpa_spec()
            .sources()
            .filter(|source| Resource::named(source.name).is_none())
            .collect();
        for (trigger, index) in object
            .triggers
            .iter()
            .zip(0..)
            .filter(|(trigger, _)| trigger.r#type != "cron")
        {
            if let [own, shared] = &signal_names(trigger, index)[..]
                && sources
                    .iter()
                    .filter(|source| source.name == shared)
                    .count()
                    > 1
            {
                notes.warn(format!(
                    "Several unnamed triggers read `{shared}`. Name them, or give each a signal such as `{own}`."
                ));
                break;
            }
        }
    }
}
