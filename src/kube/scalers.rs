//! What each KEDA scaler makes of its trigger's metadata.

use croner::Cron;
use jiff::Timestamp;
use jiff::tz::TimeZone;

use super::hpa::{MetricSpec, MetricTarget};
use super::quantity::Quantity;
use super::scaled_object::{ScalingModifiers, TriggerSpec};
use crate::base::decode::Fault;
use crate::base::error::{Error, Result, error};
use crate::base::path::KeyPath;
use crate::base::units::{Amount, Milli};

#[derive(Debug, Clone)]
pub enum Scaler {
    /// cpu and memory become ordinary resource metrics.
    Resource(Box<MetricSpec>),
    Cron(Box<Schedule>),
    External(External),
}

#[derive(Debug, Clone, Copy, Default)]
pub struct External {
    /// None for a scaler whose keys hpasim does not know.
    pub target: Option<Milli>,
    /// The metadata key that holds the target, and whether it must be a whole number.
    pub target_key: Option<(&'static str, bool)>,
    pub activation: Milli,
    /// The metric's type is Value, not AverageValue.
    pub is_value: bool,
    pub kafka: Option<KafkaOptions>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct KafkaOptions {
    pub allow_idle_consumers: bool,
    pub even_distribution: bool,
}

#[derive(Debug, Clone)]
pub struct Schedule {
    start: Cron,
    end: Cron,
    zone: TimeZone,
    pub desired_replicas: Milli,
}

/// A scaler's target keys (the first that is present counts), default target, activation keys, and whether its
/// numbers are whole.
type Keys = (
    &'static [&'static str],
    Option<i64>,
    &'static [&'static str],
    bool,
);

fn keys_of(scaler: &str) -> Option<Keys> {
    Some(match scaler {
        "prometheus" => (&["threshold"], None, &["activationThreshold"], false),
        "kafka" => (
            &["lagThreshold"],
            Some(10),
            &["activationLagThreshold"],
            true,
        ),
        "rabbitmq" => (
            &["value", "queueLength"],
            Some(20),
            &["activationValue"],
            false,
        ),
        "aws-sqs-queue" => (&["queueLength"], Some(5), &["activationQueueLength"], true),
        "redis" => (&["listLength"], Some(5), &["activationListLength"], true),
        "gcp-pubsub" => (&["value"], Some(10), &["activationValue"], false),
        "azure-servicebus" => (
            &["messageCount"],
            Some(5),
            &["activationMessageCount"],
            true,
        ),
        "datadog" => (
            &["targetValue", "queryValue"],
            None,
            &["activationQueryValue", "activationTargetValue"],
            false,
        ),
        _ => return None,
    })
}

impl Scaler {
    /// A fault's path starts at the trigger.
    pub fn read(trigger: &TriggerSpec) -> Result<Self, Fault> {
        let refuse =
            |path, message: &str| Err(Fault::fatal(KeyPath::of(path), Error::new(message)));
        let has_no_cache = trigger.is_resource() || trigger.r#type == "cron";
        match trigger.r#type.as_str() {
            "" => refuse("type", "is required"),
            _ if has_no_cache && trigger.use_cached_metrics == Some(true) => refuse(
                "useCachedMetrics",
                "is not allowed for cpu, memory and cron",
            ),
            "cpu" | "memory" => resource(trigger),
            _ if !matches!(
                trigger.metric_type.as_deref(),
                None | Some("AverageValue" | "Value")
            ) =>
            {
                refuse("metricType", "must be AverageValue or Value")
            }
            "cron" => schedule(trigger),
            "gcp-pubsub" if trigger.metadata.contains_key("subscriptionSize") => refuse(
                "metadata.subscriptionSize",
                "is refused since KEDA 2.20: write `value`",
            ),
            _ => external(trigger),
        }
    }

    /// The one metric that stands for every trigger under `scalingModifiers`.
    pub fn composite(modifiers: &ScalingModifiers) -> Result<External> {
        let target = positive(number(
            modifiers.target.as_deref().unwrap_or_default(),
            false,
        ))
        .map_err(|e| e.about("target"))?;
        let activation = modifiers
            .activation_target
            .as_deref()
            .map_or(Ok(Milli::ZERO), |text| number(text, false))?;
        let is_value = modifiers.metric_type.as_deref() == Some("Value");
        Ok(External {
            target: Some(target),
            activation,
            is_value,
            ..External::default()
        })
    }
}

fn required<T>(
    trigger: &TriggerSpec,
    key: &str,
    read: impl FnOnce(&str) -> Result<T>,
) -> Result<T, Fault> {
    let read = trigger
        .metadata
        .get(key)
        .ok_or_else(|| error!("is required"))
        .and_then(|text| read(text));
    read.map_err(|error| Fault::fatal(KeyPath::of("metadata").key(key), error))
}

fn number(text: &str, whole: bool) -> Result<Milli> {
    let value = text
        .trim()
        .parse::<f64>()
        .ok()
        .filter(|value| !whole || value.fract() == 0.0);
    let milli = value
        .map(|value| (value * 1000.0).round())
        .filter(|milli| (0.0..=Amount::MAX.as_f64()).contains(milli));
    let kind = if whole { "whole number" } else { "number" };
    milli
        .map(|milli| Milli(milli as i64))
        .ok_or_else(|| error!("is `{text}`, and must be a {kind} from 0 to 9e12"))
}

fn positive(milli: Result<Milli>) -> Result<Milli> {
    milli.and_then(|milli| {
        if milli.0 > 0 {
            Ok(milli)
        } else {
            Err(error!("must be more than 0"))
        }
    })
}

fn resource(trigger: &TriggerSpec) -> Result<Scaler, Fault> {
    let target = match trigger.metric_type.as_deref() {
        Some("Utilization") => required(trigger, "value", |text| {
            let percent = text.trim().parse().ok().filter(|&percent| percent > 0);
            percent
                .map(MetricTarget::utilization)
                .ok_or_else(|| error!("is `{text}`, and must be a whole percent"))
        })?,
        Some("AverageValue") => required(trigger, "value", |text| {
            let quantity: Quantity = text.parse()?;
            positive(quantity.milli()).map(|_| MetricTarget::average_value(Some(quantity)))
        })?,
        _ => {
            let error = error!(
                "must be Utilization or AverageValue (metadata.type is refused since KEDA 2.18)"
            );
            return Err(Fault::fatal(KeyPath::of("metricType"), error));
        }
    };
    let container = trigger
        .metadata
        .get("containerName")
        .map(String::as_str)
        .filter(|name| !name.is_empty());
    Ok(Scaler::Resource(Box::new(MetricSpec::resource(
        &trigger.r#type,
        container,
        target,
    ))))
}

fn external(trigger: &TriggerSpec) -> Result<Scaler, Fault> {
    let mut scaler = External {
        is_value: trigger.metric_type.as_deref() == Some("Value"),
        ..External::default()
    };
    let Some((targets, default, activations, whole)) = keys_of(&trigger.r#type) else {
        return Ok(Scaler::External(scaler));
    };
    let present = |keys: &[&'static str]| {
        keys.iter()
            .copied()
            .find(|&key| trigger.metadata.contains_key(key))
    };
    let key = present(targets).unwrap_or(targets[0]);
    scaler.target_key = Some((key, whole || key == "queueLength"));
    scaler.target = Some(match default.filter(|_| present(targets).is_none()) {
        Some(default) => Milli(default * 1000),
        None => required(trigger, key, |text| positive(number(text, whole)))?,
    });
    if let Some(key) = present(activations) {
        scaler.activation = required(trigger, key, |text| number(text, whole))?;
    }
    let is_on = |key: &str| {
        trigger
            .metadata
            .get(key)
            .is_some_and(|text| text.eq_ignore_ascii_case("true"))
    };
    if is_on("allowIdleConsumers") && is_on("limitToPartitionsWithLag") {
        let error = error!("cannot be combined with limitToPartitionsWithLag");
        return Err(Fault::fatal(
            KeyPath::of("metadata.allowIdleConsumers"),
            error,
        ));
    }
    scaler.kafka = (trigger.r#type == "kafka").then(|| KafkaOptions {
        allow_idle_consumers: is_on("allowIdleConsumers"),
        even_distribution: is_on("ensureEvenDistributionOfPartitions"),
    });
    Ok(Scaler::External(scaler))
}

fn schedule(trigger: &TriggerSpec) -> Result<Scaler, Fault> {
    let cron = |text: &str| {
        let parsed = text
            .parse::<Cron>()
            .ok()
            .filter(|_| text.split_whitespace().count() == 5);
        parsed.ok_or_else(|| error!("is `{text}`, and must be a five-field cron expression"))
    };
    let zone = |name: &str| {
        TimeZone::get(name).map_err(|_| error!("is `{name}`, and must be an IANA time zone"))
    };
    let same_as_start = trigger.metadata.get("start") == trigger.metadata.get("end");
    Ok(Scaler::Cron(Box::new(Schedule {
        start: required(trigger, "start", cron)?,
        end: required(trigger, "end", |text| {
            if same_as_start {
                Err(error!("must differ from start"))
            } else {
                cron(text)
            }
        })?,
        zone: required(trigger, "timezone", zone)?,
        desired_replicas: required(trigger, "desiredReplicas", |text| {
            positive(number(text, true))
        })?,
    })))
}

impl Schedule {
    /// The stretches of Unix time in `from..=to` during which the trigger is active: the next start is not before
    /// the next end.
    pub fn windows(&self, from: i64, to: i64) -> Vec<(i64, i64)> {
        let next = |cron: &Cron, after: i64| {
            let now = Timestamp::from_second(after)
                .ok()?
                .to_zoned_datetime(self.zone.clone());
            Some(
                cron.find_next_occurrence(&now, false)
                    .ok()?
                    .timestamp()
                    .as_second(),
            )
            .filter(|&next| next > after)
        };
        let (mut windows, mut now) = (Vec::new(), from);
        while now <= to {
            let [start, end] =
                [&self.start, &self.end].map(|cron| next(cron, now).unwrap_or(i64::MAX));
            if start >= end && end != i64::MAX {
                windows.push((now, end));
            }
            now = start.min(end);
        }
        windows
    }
}
