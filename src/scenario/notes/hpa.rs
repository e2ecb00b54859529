//! Notes on the HPA's model: its maximum, its metrics, and what they read.

use crate::autoscaler::Target;
use crate::base::units::Seconds;
use crate::base::words::{count, list};
use crate::kube::autoscaler::Spec;
use crate::note::{Note, Notes};
use crate::scenario::Scenario;
use crate::sim::{Live, most_pods_needed};

/// Words in the name of a metric, or the type of a trigger, that suggest a queue's length.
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

/// What a metric or a trigger reads of a queue.
pub(super) enum QueueReading {
    Backlog,
    ArrivalRate,
    OldestAge,
    /// A signal that looks like a queue's length, as it was recorded.
    RecordedLength,
}

impl Scenario {
    /// A peak that needs over ten times the maximum suggests a wrong unit.
    pub(super) fn note_huge_peak(&self, notes: &mut Notes) {
        let needed = most_pods_needed(&self.model.workload, self.demand());
        let max_replicas = i64::from(self.hpa_spec().max_replicas);
        if needed > 10 * max_replicas && self.model.workload.queue.is_none() {
            let sentence = format!(
                "The peak needs {}, and the maximum is {max_replicas}.",
                count(needed, "pod")
            );
            let fix = "Check that the trace is total demand in cores, bytes or the metric's unit, \
                not percent or millicores (--scale).";
            notes.warn(Note::new("peak-far-above-maximum", sentence).with_fix(fix));
        }
    }

    pub(super) fn note_metrics(&self, notes: &mut Notes) {
        let goals = self.model.autoscaler.goals();
        for (name, goal) in self.metric_names().into_iter().zip(goals) {
            if let Target::Unusable(reason) = goal.target {
                let sentence = format!("The metric `{name}` fails on every tick, since {reason}.");
                notes.warn(Note::new("unusable-metric", sentence));
            }
        }
        for (index, outage) in self.settings().metrics.outages.iter().enumerate() {
            let span = Seconds(outage.from_seconds.into())..Seconds(outage.to_seconds.into());
            let of_gauges = self
                .model
                .workload
                .gauges
                .iter()
                .flat_map(|gauge| &gauge.outages);
            let of_triggers = self
                .polled_triggers()
                .iter()
                .flat_map(|trigger| &trigger.outages);
            if !of_gauges.chain(of_triggers).any(|read| *read == span) {
                let sentence = format!(
                    "metrics.outages[{index}] names `{}`, which the HPA does not read.",
                    outage.metric
                );
                notes.warn(Note::new("unread-outage", sentence));
            }
        }
    }

    pub(super) fn note_queue(&self, notes: &mut Notes) {
        let readings = match &self.spec {
            Spec::Hpa(_) | Spec::Knative(_) => self.queue_readings_of_metrics(),
            Spec::ScaledObject(object) => self.queue_readings_of_triggers(object),
        };
        let mut metrics = Vec::new();
        let mut is_read_by_mode = false;
        for (metric, reading) in readings {
            match reading {
                QueueReading::Backlog => metrics.push(metric),
                QueueReading::ArrivalRate => {
                    is_read_by_mode = true;
                    let sentence =
                        format!("The queue's arrival rate feeds `{metric}`, as its `mode` says.");
                    notes.assume(Note::new("arrival-rate-feeds", sentence));
                }
                QueueReading::OldestAge => {
                    is_read_by_mode = true;
                    let sentence = format!(
                        "The age of the queue's oldest message feeds `{metric}`, as its `mode` \
                         says."
                    );
                    notes.assume(Note::new("oldest-age-feeds", sentence));
                }
                QueueReading::RecordedLength => {
                    notes.warn(recorded_queue_length(&metric));
                }
            }
        }
        if self.model.workload.queue.is_none() {
            return;
        }
        let mut inputs = self.model.workload.inputs.iter();
        let messages_cost_cpu = inputs.any(|input| input.live == Some(Live::Work));
        if !metrics.is_empty() {
            let metrics = list(metrics.iter().map(|name| format!("`{name}`")));
            let sentence = format!("The queue's backlog feeds {metrics} (queue.metric).");
            notes.assume(Note::new("backlog-feeds", sentence));
        } else if !messages_cost_cpu && !is_read_by_mode {
            let sentence = "No metric reads the queue.";
            let fix = "name one in queue.metric, or set queue.cpuPerMessage.";
            notes.warn(Note::new("unread-queue", sentence).with_fix_after(':', fix));
        }
    }

    fn queue_readings_of_metrics(&self) -> Vec<(String, QueueReading)> {
        let mut readings = Vec::new();
        for (index, metric) in self.hpa_spec().sources().enumerate() {
            let mut sources = self.model.sources_of(index);
            if sources.any(|source| source.live == Some(Live::Backlog)) {
                readings.push((metric.name.to_owned(), QueueReading::Backlog));
            } else if is_named_like_a_queue(metric.name) {
                readings.push((metric.name.to_owned(), QueueReading::RecordedLength));
            }
        }
        readings
    }
}

/// Whether triggers of this type watch a queue.
pub(super) fn is_queue_scaler(scaler: &str) -> bool {
    QUEUE_WORDS.iter().any(|word| scaler.contains(word))
}

pub(super) fn is_named_like_a_queue(metric: &str) -> bool {
    let is_queue_word =
        |part: &str| part.ends_with("lag") || QUEUE_WORDS.iter().any(|word| part.starts_with(word));
    let name = metric.to_lowercase();
    name.split(|c: char| !c.is_alphanumeric())
        .any(is_queue_word)
}

fn recorded_queue_length(metric: &str) -> Note {
    let sentence = format!(
        "`{metric}` looks like a queue's length. A recorded length depends on the replicas that \
         ran then, and here it will not fall when pods are added, so other settings look no \
         better."
    );
    let fix = "Replay arrivals through `queue` instead.";
    Note::new("recorded-queue-length", sentence).with_fix(fix)
}
