//! What KEDA refuses in a ScaledObject whose meaning is clear all the same.

use super::formula;
use super::scaled_object::{ScaledObjectSpec, TriggerSpec};
use crate::base::words;
use crate::kube::hpa::validate::Validator;

const RABBITMQ_MODES: [&str; 5] = [
    "QueueLength",
    "MessageRate",
    "DeliverGetRate",
    "PublishedToDeliveredRatio",
    "ExpectedQueueConsumptionTime",
];

/// A key of a trigger's metadata, and what is wrong with it.
type Objection = (&'static str, String);

pub fn check(spec: &ScaledObjectSpec, validator: &mut Validator) {
    for (index, trigger) in spec.triggers.iter().enumerate() {
        let objection = match trigger.r#type.as_str() {
            "cpu" | "memory" => resource(trigger),
            "rabbitmq" => rabbitmq(trigger),
            _ => None,
        };
        if let Some((key, message)) = objection {
            validator.tolerate(format_args!("triggers[{index}].metadata.{key}"), message);
        }
    }
    check_modifiers(spec, validator);
}

fn resource(trigger: &TriggerSpec) -> Option<Objection> {
    trigger.setting("type")?;
    let message = "is refused since KEDA 2.18: remove it, and keep metricType";
    Some(("type", message.into()))
}

fn rabbitmq(trigger: &TriggerSpec) -> Option<Objection> {
    let mode = trigger.setting("mode");
    let has_value = trigger.setting("value").is_some();
    if trigger.setting("queueLength").is_some() && (mode.is_some() || has_value) {
        let message = "cannot be combined with `mode` or `value`: remove it";
        return Some(("queueLength", message.into()));
    }
    let Some(mode) = mode else {
        let message = "is required beside `value`: write `mode: QueueLength` for the backlog";
        return has_value.then(|| ("mode", message.into()));
    };
    if !RABBITMQ_MODES.contains(&mode) {
        let modes = RABBITMQ_MODES.join(", ");
        return Some(("mode", format!("is `{mode}`, and must be one of {modes}")));
    }
    if !has_value {
        return Some(("value", "is required beside `mode`".into()));
    }
    if mode != "QueueLength" && speaks_amqp(trigger) {
        let message = format!("is `{mode}`, which needs `protocol: http` and an HTTP host");
        return Some(("mode", message));
    }
    None
}

fn speaks_amqp(trigger: &TriggerSpec) -> bool {
    match trigger.setting("protocol") {
        None | Some("auto") => trigger
            .setting("host")
            .is_some_and(|host| host.starts_with("amqp")),
        Some(protocol) => protocol == "amqp",
    }
}

fn check_modifiers(spec: &ScaledObjectSpec, validator: &mut Validator) {
    const FORMULA: &str = "advanced.scalingModifiers.formula";
    let advanced = spec.advanced.as_ref();
    let Some(modifiers) = advanced.and_then(|advanced| advanced.scaling_modifiers.as_ref()) else {
        return;
    };
    let text = modifiers.formula.as_deref().unwrap_or_default();
    if text.is_empty() && !modifiers.target.as_deref().unwrap_or_default().is_empty() {
        validator.tolerate(FORMULA, "is required beside `target`");
    }
    let metric_type = modifiers.metric_type.as_deref().unwrap_or_default();
    if !["", "AverageValue", "Value"].contains(&metric_type) {
        let path = "advanced.scalingModifiers.metricType";
        validator.tolerate(path, "must be AverageValue or Value");
    }
    let readable = spec
        .triggers
        .iter()
        .filter(|trigger| !trigger.is_resource());
    let names: Vec<&str> = readable
        .filter_map(|trigger| trigger.name.as_deref())
        .collect();
    if let Some(unknown) = formula::unknown_variable(text, &names) {
        let known = if names.is_empty() {
            "there is none".to_owned()
        } else {
            words::list(names)
        };
        let message = format_args!(
            "names `{}`, and KEDA gives a formula only the triggers that have a `name` and are \
             not cpu or memory: {known}",
            words::excerpt(unknown, 60)
        );
        validator.tolerate(FORMULA, message);
    }
}
