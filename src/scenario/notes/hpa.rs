//! Notes on the HPA's model: its maximum, its metrics, and what they read.

use crate::autoscaler::Target;
use crate::base::units::Seconds;
use crate::kube::autoscaler::Spec;
use crate::note::{Notes, ScenarioNote};
use crate::scenario::Scenario;
use crate::sim::{Live, pods_needed};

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

impl Scenario {
    /// A peak that needs over ten times the maximum suggests a wrong unit.
    pub(super) fn note_huge_peak(&self, notes: &mut Notes) {
        let needed = pods_needed(&self.model.workload, self.demand()).peak();
        let max_replicas = i64::from(self.hpa_spec().max_replicas);
        if needed > 10 * max_replicas && self.model.workload.queue.is_none() {
            notes.warn(ScenarioNote::PeakFarAboveMaximum {
                needed,
                max_replicas,
            });
        }
    }

    pub(super) fn note_metrics(&self, notes: &mut Notes) {
        let goals = self.model.autoscaler.goals();
        for (name, goal) in self.metric_names().into_iter().zip(goals) {
            if let Target::Unusable(reason) = goal.target {
                notes.warn(ScenarioNote::UnusableMetric {
                    metric: name,
                    reason,
                });
            }
        }
        for (index, outage) in self.settings().metrics.outages.iter().enumerate() {
            let span = Seconds(outage.from_seconds.into())..Seconds(outage.to_seconds.into());
            let mut gauges = self.model.workload.gauges.iter();
            if !gauges.any(|gauge| gauge.outages.contains(&span)) {
                notes.warn(ScenarioNote::UnreadOutage {
                    index,
                    metric: outage.metric.clone(),
                });
            }
        }
    }

    pub(super) fn note_queue(&self, notes: &mut Notes) {
        let mut metrics = Vec::new();
        for (index, source) in self.hpa_spec().sources().enumerate() {
            let metric = source.name.to_owned();
            if self.reads_backlog(index) {
                metrics.push(metric);
            } else if is_named_like_a_queue(&metric) || self.is_queue_trigger(&metric) {
                notes.warn(ScenarioNote::RecordedQueueLength { metric });
            }
        }
        if self.model.workload.queue.is_none() {
            return;
        }
        let mut inputs = self.model.workload.inputs.iter();
        let messages_cost_cpu = inputs.any(|input| input.live == Some(Live::Work));
        if !metrics.is_empty() {
            notes.assume(ScenarioNote::BacklogFeeds { metrics });
        } else if !messages_cost_cpu {
            notes.warn(ScenarioNote::UnreadQueue);
        }
    }

    fn reads_backlog(&self, metric: usize) -> bool {
        let mut sources = self.model.sources_of(metric);
        sources.any(|source| source.live == Some(Live::Backlog))
    }

    /// Whether the trigger of that name is of a type that watches a queue.
    fn is_queue_trigger(&self, name: &str) -> bool {
        let Spec::ScaledObject(object) = &self.spec else {
            return false;
        };
        let mut triggers = object.triggers.iter();
        let named = triggers.find(|trigger| trigger.name.as_deref() == Some(name));
        named.is_some_and(|trigger| QUEUE_WORDS.iter().any(|word| trigger.r#type.contains(word)))
    }
}

fn is_named_like_a_queue(metric: &str) -> bool {
    let is_queue_word =
        |part: &str| part.ends_with("lag") || QUEUE_WORDS.iter().any(|word| part.starts_with(word));
    let name = metric.to_lowercase();
    name.split(|c: char| !c.is_alphanumeric())
        .any(is_queue_word)
}
