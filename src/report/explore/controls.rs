//! The controls of `explore`, with their labels.

use serde_json::{Value, json};

use crate::study::explore::{
    Control, Direction, Input, LOAD_CONTROL, Probe, Slider, Subject, Unit,
};

pub fn describe(control: &Control) -> Value {
    let (group, label) = name(&control.subject);
    let mut described = match &control.input {
        Input::Number(slider) => number(slider),
        Input::SelectPolicy(_) => json!({"kind": "choice", "choices": ["Max", "Min", "Disabled"]}),
        Input::Policies(_) => json!({"kind": "policies"}),
    };
    described["path"] = control.path.as_str().into();
    described["group"] = group.into();
    described["label"] = label.into();
    described["today"] = value(control);
    described
}

pub fn describe_load() -> Value {
    json!({
        "path": LOAD_CONTROL,
        "group": "Load",
        "label": "Factor on the load",
        "kind": "number",
        "today": 1,
        "min": 0.1,
        "max": 5,
        "step": 0.05,
        "unit": "×",
        "suffix": "",
    })
}

/// Null for a limit that is not set.
pub fn value(control: &Control) -> Value {
    match &control.input {
        Input::Number(slider) => slider.value.into(),
        Input::SelectPolicy(value) | Input::Policies(value) => value.clone(),
    }
}

/// The unit is shown beside the number, and the suffix is written after it in an override.
fn number(slider: &Slider) -> Value {
    let (unit, suffix) = match slider.unit {
        Unit::Plain => ("", ""),
        Unit::Pods => ("pods", ""),
        Unit::Percent => ("%", ""),
        Unit::Seconds => ("s", ""),
        Unit::Duration => ("s", "s"),
        Unit::Millicores => ("m", "m"),
        Unit::Mebibytes => ("Mi", "Mi"),
    };
    json!({
        "kind": "number",
        "min": slider.min,
        "max": slider.max,
        "step": slider.step,
        "unit": unit,
        "suffix": suffix,
    })
}

/// The heading that a control stands under, and its label.
fn name(subject: &Subject) -> (&'static str, String) {
    let scaling = |direction: &Direction| match direction {
        Direction::Up => "Scaling up",
        Direction::Down => "Scaling down",
    };
    let probe = |probe: &Probe| match probe {
        Probe::Readiness => "Readiness probe",
        Probe::Liveness => "Liveness probe",
    };
    match subject {
        Subject::Target(metric) => ("Targets", format!("Target for {metric}")),
        Subject::TargetUtilization => ("Targets", "Target utilization".into()),
        Subject::Minimum => ("Bounds", "Minimum replicas".into()),
        Subject::Maximum => ("Bounds", "Maximum replicas".into()),
        Subject::Window(direction) => (scaling(direction), "Stabilization window".into()),
        Subject::Tolerance(direction) => (scaling(direction), "Tolerance".into()),
        Subject::Policies(direction) => (scaling(direction), "Policies".into()),
        Subject::SelectPolicy(direction) => (scaling(direction), "Policy to select".into()),
        Subject::PollingInterval => ("KEDA", "Polling interval".into()),
        Subject::Cooldown => ("KEDA", "Cooldown period".into()),
        Subject::StableWindow => ("Windows", "Stable window".into()),
        Subject::PanicWindow => ("Windows", "Panic window".into()),
        Subject::PanicThreshold => ("Windows", "Panic threshold".into()),
        Subject::ScaleDownDelay => ("Windows", "Scale-down delay".into()),
        Subject::Request(resource) => ("Pods", format!("Request for {resource}")),
        Subject::Limit(resource) => ("Pods", format!("Limit on {resource}")),
        Subject::Startup => ("Pods", "Start-up time".into()),
        Subject::Timeout => ("Requests", "Callers' timeout".into()),
        Subject::Retries => ("Requests", "Retries".into()),
        Subject::WaitingPlaces => ("Requests", "Waiting places in a pod".into()),
        Subject::ProbePeriod(kind) => (probe(kind), "Period".into()),
        Subject::ProbeTimeout(kind) => (probe(kind), "Timeout".into()),
        Subject::FailureThreshold(kind) => (probe(kind), "Failure threshold".into()),
    }
}
