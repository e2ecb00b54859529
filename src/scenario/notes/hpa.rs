//! Notes on the HPA's model: its metrics, and what they read.

use crate::autoscaler::Target;
use crate::base::units::Seconds;
use crate::base::words::list;
use crate::kube::autoscaler::Spec;
use crate::note::{Note, Notes};
use crate::scenario::Scenario;
use crate::sim::Live;

/// What a metric or a trigger reads of a queue.
pub(super) enum QueueReading {
    Backlog,
    ArrivalRate,
    OldestAge,
}

impl Scenario {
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
            Spec::ScaledObject(_) => self.queue_readings_of_triggers(),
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
            }
        }
        readings
    }
}
