//! What each KEDA scaler makes of its trigger's metadata.

use super::cron;
pub use super::cron::Schedule;
use super::scaled_object::{ScalingModifiers, TriggerSpec};
use crate::base::decode::Fault;
use crate::base::error::{Error, Result, error};
use crate::base::path::KeyPath;
use crate::base::units::{Amount, Milli};
use crate::kube::hpa::{MetricSpec, MetricTarget};
use crate::kube::quantity::Quantity;

#[derive(Debug, Clone)]
pub enum Scaler {
    /// cpu and memory become ordinary resource metrics.
    Resource(Box<MetricSpec>),
    Cron(Box<Schedule>),
    External(External),
}

/// A scaler that gives the HPA an External metric.
#[derive(Debug, Clone, Copy, Default)]
pub struct External {
    /// None for a scaler whose keys hpasim does not know.
    pub target: Option<Milli>,
    /// The metadata key that holds the target, and whether it must be a whole number.
    pub target_key: Option<(&'static str, bool)>,
    /// Unlike the target, it is not rounded to thousandths.
    pub activation: f64,
    /// The metric's type is Value, not AverageValue.
    pub is_value: bool,
    pub kafka: Option<KafkaOptions>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct KafkaOptions {
    pub allow_idle_consumers: bool,
    pub even_distribution: bool,
}

/// Where a scaler keeps its numbers in a trigger's metadata. In each list, the first key that is
/// present counts.
struct MetadataKeys {
    target: &'static [&'static str],
    default_target: Option<i64>,
    activation: &'static [&'static str],
    numbers: Numbers,
}

/// The numbers that a key takes.
#[derive(Clone, Copy, PartialEq)]
enum Numbers {
    Whole,
    Fractional,
}

fn metadata_keys(scaler: &str) -> Option<MetadataKeys> {
    Some(match scaler {
        "prometheus" => MetadataKeys {
            target: &["threshold"],
            default_target: None,
            activation: &["activationThreshold"],
            numbers: Numbers::Fractional,
        },
        "kafka" => MetadataKeys {
            target: &["lagThreshold"],
            default_target: Some(10),
            activation: &["activationLagThreshold"],
            numbers: Numbers::Whole,
        },
        "rabbitmq" => MetadataKeys {
            target: &["value", "queueLength"],
            default_target: Some(20),
            activation: &["activationValue"],
            numbers: Numbers::Fractional,
        },
        "aws-sqs-queue" => MetadataKeys {
            target: &["queueLength"],
            default_target: Some(5),
            activation: &["activationQueueLength"],
            numbers: Numbers::Whole,
        },
        "redis" => MetadataKeys {
            target: &["listLength"],
            default_target: Some(5),
            activation: &["activationListLength"],
            numbers: Numbers::Whole,
        },
        "gcp-pubsub" => MetadataKeys {
            target: &["value"],
            default_target: Some(10),
            activation: &["activationValue"],
            numbers: Numbers::Fractional,
        },
        "azure-servicebus" => MetadataKeys {
            target: &["messageCount"],
            default_target: Some(5),
            activation: &["activationMessageCount"],
            numbers: Numbers::Whole,
        },
        "datadog" => MetadataKeys {
            target: &["targetValue", "queryValue"],
            default_target: None,
            activation: &["activationQueryValue", "activationTargetValue"],
            numbers: Numbers::Fractional,
        },
        _ => return None,
    })
}

impl Scaler {
    /// A fault's path starts at the trigger.
    pub fn read(trigger: &TriggerSpec) -> Result<Self, Fault> {
        if trigger.r#type.is_empty() {
            return Err(refusal("type", "is required"));
        }
        let is_cron = trigger.r#type == "cron";
        if (trigger.is_resource() || is_cron) && trigger.use_cached_metrics == Some(true) {
            return Err(refusal(
                "useCachedMetrics",
                "is not allowed for cpu, memory and cron",
            ));
        }
        if trigger.is_resource() {
            return Ok(Self::Resource(Box::new(read_resource(trigger)?)));
        }
        let metric_type = trigger.metric_type.as_deref();
        if !matches!(metric_type, None | Some("" | "AverageValue" | "Value")) {
            return Err(refusal("metricType", "must be AverageValue or Value"));
        }
        if is_cron {
            Ok(Self::Cron(Box::new(read_schedule(trigger)?)))
        } else {
            Ok(Self::External(read_external(trigger)?))
        }
    }

    /// The one metric that stands for every trigger under `scalingModifiers`.
    pub fn composite(modifiers: &ScalingModifiers) -> Result<External> {
        let target = modifiers.target.as_deref().unwrap_or_default();
        let target =
            parse_positive(target, Numbers::Fractional).map_err(|error| error.about("target"))?;
        let activation = match modifiers.activation_target.as_deref() {
            None | Some("") => 0.0,
            Some(text) => parse_number(text, Numbers::Fractional)?,
        };
        Ok(External {
            target: Some(target),
            activation,
            is_value: modifiers.metric_type.as_deref() == Some("Value"),
            ..External::default()
        })
    }
}

fn read_resource(trigger: &TriggerSpec) -> Result<MetricSpec, Fault> {
    let target = match trigger.metric_type.as_deref() {
        Some("Utilization") => required(trigger, "value", parse_utilization)?,
        Some("AverageValue") => required(trigger, "value", parse_average_value)?,
        _ => {
            return Err(refusal(
                "metricType",
                "must be Utilization or AverageValue (metadata.type is refused since KEDA 2.18)",
            ));
        }
    };
    let container = trigger.setting("containerName");
    Ok(MetricSpec::resource(&trigger.r#type, container, target))
}

fn read_schedule(trigger: &TriggerSpec) -> Result<Schedule, Fault> {
    let start = required(trigger, "start", cron::parse_expression)?;
    if trigger.setting("start") == trigger.setting("end") {
        return Err(refusal("metadata.end", "must differ from start"));
    }
    Ok(Schedule {
        start,
        end: required(trigger, "end", cron::parse_expression)?,
        zone: required(trigger, "timezone", cron::parse_zone)?,
        desired_replicas: required(trigger, "desiredReplicas", |text| {
            parse_positive(text, Numbers::Whole)
        })?,
    })
}

fn read_external(trigger: &TriggerSpec) -> Result<External, Fault> {
    if trigger.r#type == "gcp-pubsub" && trigger.setting("subscriptionSize").is_some() {
        return Err(refusal(
            "metadata.subscriptionSize",
            "is refused since KEDA 2.20: write `value`",
        ));
    }
    let mut scaler = External {
        is_value: trigger.metric_type.as_deref() == Some("Value"),
        ..External::default()
    };
    let Some(keys) = metadata_keys(&trigger.r#type) else {
        return Ok(scaler);
    };

    let written_key = first_present(trigger, keys.target);
    let target_key = match written_key {
        Some(key) => key,
        // RabbitMQ's `value` is refused without a `mode`, so a tuned target cannot go there.
        None if trigger.r#type == "rabbitmq" && trigger.setting("mode").is_none() => "queueLength",
        None => keys.target[0],
    };
    let is_whole = keys.numbers == Numbers::Whole || target_key == "queueLength";
    scaler.target_key = Some((target_key, is_whole));
    scaler.target = Some(match keys.default_target {
        Some(default) if written_key.is_none() => Milli(default * 1000),
        _ => required(trigger, target_key, |text| {
            parse_positive(text, keys.numbers)
        })?,
    });
    if let Some(key) = first_present(trigger, keys.activation) {
        scaler.activation = required(trigger, key, |text| parse_number(text, keys.numbers))?;
    }

    if is_on(trigger, "allowIdleConsumers") && is_on(trigger, "limitToPartitionsWithLag") {
        return Err(refusal(
            "metadata.allowIdleConsumers",
            "cannot be combined with limitToPartitionsWithLag",
        ));
    }
    if trigger.r#type == "kafka" {
        scaler.kafka = Some(KafkaOptions {
            allow_idle_consumers: is_on(trigger, "allowIdleConsumers"),
            even_distribution: is_on(trigger, "ensureEvenDistributionOfPartitions"),
        });
    }
    Ok(scaler)
}

fn refusal(path: &str, message: &str) -> Fault {
    Fault::fatal(KeyPath::of(path), Error::new(message))
}

/// Parses the value of a key that the trigger's metadata must have.
fn required<T>(
    trigger: &TriggerSpec,
    key: &str,
    parse: impl FnOnce(&str) -> Result<T>,
) -> Result<T, Fault> {
    let parsed = match trigger.setting(key) {
        Some(text) => parse(text),
        None => Err(error!("is required")),
    };
    parsed.map_err(|error| Fault::fatal(KeyPath::of("metadata").key(key), error))
}

fn first_present(trigger: &TriggerSpec, keys: &[&'static str]) -> Option<&'static str> {
    keys.iter()
        .copied()
        .find(|&key| trigger.setting(key).is_some())
}

fn is_on(trigger: &TriggerSpec, key: &str) -> bool {
    let value = trigger.setting(key).unwrap_or_default();
    ["1", "t", "true"]
        .iter()
        .any(|on| value.eq_ignore_ascii_case(on))
}

fn parse_utilization(text: &str) -> Result<MetricTarget> {
    match text.trim().parse() {
        Ok(percent) if percent > 0 => Ok(MetricTarget::utilization(percent)),
        _ => Err(error!("is `{text}`, and must be a whole percent")),
    }
}

fn parse_average_value(text: &str) -> Result<MetricTarget> {
    let quantity: Quantity = text.parse()?;
    check_positive(quantity.milli()?)?;
    Ok(MetricTarget::average_value(Some(quantity)))
}

fn parse_positive(text: &str, numbers: Numbers) -> Result<Milli> {
    let milli = Milli((parse_number(text, numbers)? * 1000.0).round() as i64);
    check_positive(milli)?;
    Ok(milli)
}

fn parse_number(text: &str, numbers: Numbers) -> Result<f64> {
    let malformed = || {
        let expected = match numbers {
            Numbers::Whole => "whole number",
            Numbers::Fractional => "number",
        };
        error!("is `{text}`, and must be a {expected} from 0 to 9e12")
    };
    let value: f64 = text.trim().parse().map_err(|_| malformed())?;
    if numbers == Numbers::Whole && value.fract() != 0.0 {
        return Err(malformed());
    }
    let milli = (value * 1000.0).round();
    if !(0.0..=Amount::MAX.as_f64()).contains(&milli) {
        return Err(malformed());
    }
    Ok(value.max(0.0))
}

fn check_positive(milli: Milli) -> Result<()> {
    if milli > Milli::ZERO {
        Ok(())
    } else {
        Err(error!("must be more than 0"))
    }
}
