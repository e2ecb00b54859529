//! The autoscaler's metrics, and what is known of where Prometheus has each.

use std::fmt;

use super::matcher::promql_string;
use super::promql::Queries;
use crate::base::words::quoted;
use crate::kube::autoscaler::Spec;
use crate::kube::keda::scaled_object::TriggerSpec;
use crate::kube::llm::LlmMetric;
use crate::scenario::{Effect, is_queue_scaler};

/// A metric of the autoscaler other than CPU and memory.
pub struct CustomMetric {
    /// The names that its signal may go by, the most specific first.
    pub names: Vec<String>,
    /// None if the query depends on the rules of a metrics adapter, which are not known.
    pub query: Option<String>,
    /// The query is the trigger's own, so it has neither the namespace nor the user's matchers.
    pub is_verbatim: bool,
    /// KEDA reads an empty result as 0.
    pub is_zero_when_empty: bool,
    pub queue: Option<QueueQueries>,
    /// What it measures, if that is not demand.
    pub effect: Option<Effect>,
    /// It is an LLM server's gauge, which `serving` simulates.
    pub is_llm_gauge: bool,
}

/// PromQL for a queue, in messages a second.
pub struct QueueQueries {
    /// What is sent to it.
    pub arrivals: String,
    /// What all the pods together take from it.
    pub drained: String,
}

impl fmt::Display for QueueQueries {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "give its arrivals with --query {}, and what one pod drains a second with --set \
             queue.ratePerPod=RATE. That rate is {} divided by the Ready pods, at a time when \
             there is a backlog",
            quoted(&format!("arrivals={}", self.arrivals)),
            self.drained
        )
    }
}

pub fn custom_metrics(queries: &Queries<'_>, spec: &Spec) -> Vec<CustomMetric> {
    let mut metrics = Vec::new();
    match spec {
        Spec::Knative(_) => {}
        Spec::Hpa(hpa) => {
            for (metric, source) in hpa.metrics.iter().zip(hpa.sources()) {
                if source.kind.is_resource() {
                    continue;
                }
                metrics.push(CustomMetric {
                    names: vec![source.name.to_owned()],
                    query: queries.custom(source),
                    is_verbatim: false,
                    is_zero_when_empty: false,
                    queue: None,
                    effect: Effect::of_metric(metric, source.name),
                    is_llm_gauge: LlmMetric::named(source.name).is_some(),
                });
            }
        }
        Spec::ScaledObject(object) => {
            for (index, trigger) in object.triggers.iter().enumerate() {
                if trigger.is_resource() || trigger.r#type == "cron" {
                    continue;
                }
                let is_prometheus = trigger.r#type == "prometheus";
                metrics.push(CustomMetric {
                    names: trigger.signal_names(index),
                    query: trigger
                        .metadata
                        .get("query")
                        .filter(|_| is_prometheus)
                        .cloned(),
                    is_verbatim: true,
                    is_zero_when_empty: is_prometheus && !trigger.fails_when_empty(),
                    queue: queue_queries(trigger),
                    effect: Effect::of_trigger(trigger, ""),
                    is_llm_gauge: LlmMetric::of_trigger(trigger).is_some(),
                });
            }
        }
    }
    metrics
}

/// Queries over the metrics of each broker's usual exporter, and placeholders for the others.
fn queue_queries(trigger: &TriggerSpec) -> Option<QueueQueries> {
    let scaler = trigger.r#type.as_str();
    if !is_queue_scaler(scaler) {
        return None;
    }
    let stated = |key: &str| trigger.metadata.get(key).map_or("NAME", String::as_str);
    let rate = |counter: &str, matchers: &str| format!("sum(rate({counter}{matchers}[2m]))");
    let (arrivals, drained) = match scaler {
        "kafka" | "apache-kafka" => {
            let topic = format!("topic={}", promql_string(stated("topic")));
            let group = format!("consumergroup={}", promql_string(stated("consumerGroup")));
            (
                rate(
                    "kafka_topic_partition_current_offset",
                    &format!("{{{topic}}}"),
                ),
                rate(
                    "kafka_consumergroup_current_offset",
                    &format!("{{{group},{topic}}}"),
                ),
            )
        }
        "rabbitmq" => {
            let queue = format!("{{queue={}}}", promql_string(stated("queueName")));
            (
                rate("rabbitmq_queue_messages_published_total", &queue),
                rate("rabbitmq_queue_messages_ack_total", &queue),
            )
        }
        "aws-sqs-queue" => {
            let name = stated("queueURL").rsplit('/').next().unwrap_or_default();
            let queue = format!("{{queue_name={}}}", promql_string(name));
            (
                format!("sum(aws_sqs_number_of_messages_sent_sum{queue}) / 60"),
                format!("sum(aws_sqs_number_of_messages_deleted_sum{queue}) / 60"),
            )
        }
        _ => (rate("MESSAGES_SENT", ""), rate("MESSAGES_FINISHED", "")),
    };
    Some(QueueQueries { arrivals, drained })
}
