//! The settings that can be changed while exploring, with their values in one scenario.

use serde::Serialize;
use serde_json::Value;

use crate::autoscaler::Polling;
use crate::autoscaler::hpa::Hpa;
use crate::autoscaler::{Tunable, TuningContext};
use crate::base::units::Seconds;
use crate::kube::autoscaler::{Spec, wire_value};
use crate::kube::knative::KnativeSpec;
use crate::kube::quantity::Quantity;
use crate::kube::workload::pod::Resource;
use crate::scenario::Scenario;
use crate::sim::{ProbeRule, ServerSettings};

const MEBIBYTE: f64 = (1 << 20) as f64;
/// A slider for a size or a count reaches this many times today's value.
const REACH: f64 = 4.0;

#[derive(Debug, Clone, Serialize)]
pub struct Control {
    /// As `--set` takes it.
    pub path: String,
    pub subject: Subject,
    pub input: Input,
}

/// What a control sets.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub enum Subject {
    /// Of the metric or trigger with this name.
    Target(String),
    Minimum,
    Maximum,
    Window(Direction),
    Policies(Direction),
    SelectPolicy(Direction),
    Tolerance(Direction),
    PollingInterval,
    Cooldown,
    TargetUtilization,
    StableWindow,
    PanicWindow,
    PanicThreshold,
    ScaleDownDelay,
    Request(&'static str),
    Limit(&'static str),
    Startup,
    Timeout,
    Retries,
    WaitingPlaces,
    ProbePeriod(Probe),
    ProbeTimeout(Probe),
    FailureThreshold(Probe),
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub enum Probe {
    Readiness,
    Liveness,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub enum Direction {
    Up,
    Down,
}

#[derive(Debug, Clone, Serialize)]
pub enum Input {
    Number(Slider),
    /// `Max`, `Min` or `Disabled`.
    SelectPolicy(Value),
    Policies(Value),
}

/// A value, and the range that is worth offering. Values outside it may still be valid.
#[derive(Debug, Clone, Copy, Serialize)]
pub struct Slider {
    /// Infinite for a limit that is not set.
    pub value: f64,
    pub min: f64,
    pub max: f64,
    pub step: f64,
    pub unit: Unit,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub enum Unit {
    Plain,
    Pods,
    Percent,
    Seconds,
    /// Seconds that are written with their unit, as in `60s`.
    Duration,
    Millicores,
    Mebibytes,
}

impl Slider {
    fn new(value: f64, [min, max, step]: [f64; 3], unit: Unit) -> Self {
        Self {
            value,
            min: min.min(value),
            max: max.max(value),
            step,
            unit,
        }
    }

    /// In steps of the value's second digit, or of `finest` if that is coarser.
    fn around(value: f64, finest: f64, unit: Unit) -> Self {
        let step = 10f64.powf(value.log10().floor() - 1.0).max(finest);
        Self::new(value, [step, (value * REACH).max(10.0 * step), step], unit)
    }

    fn seconds(value: Seconds, range: [f64; 3]) -> Self {
        Self::new(value.as_f64(), range, Unit::Seconds)
    }
}

impl Control {
    fn number(path: impl Into<String>, subject: Subject, slider: Slider) -> Self {
        Self {
            path: path.into(),
            subject,
            input: Input::Number(slider),
        }
    }

    pub fn all(scenario: &Scenario) -> Vec<Self> {
        let mut controls = match &scenario.spec {
            Spec::Knative(spec) => knative(spec),
            _ => targets(scenario),
        };
        controls.extend(bounds(scenario));
        if let Some(hpa) = scenario.model.autoscaler.hpa() {
            controls.extend(behavior(&scenario.spec, hpa, Direction::Up));
            controls.extend(behavior(&scenario.spec, hpa, Direction::Down));
        }
        if let Some(today) = scenario.model.autoscaler.polling() {
            controls.extend(polling(today));
        }
        // So far the paths start within the spec.
        let prefix = scenario.spec.keys().prefix;
        for control in &mut controls {
            control.path = format!("{prefix}.{}", control.path);
        }
        controls.extend(pods(scenario));
        if let Some(requests) = &scenario.model.workload.requests {
            controls.extend(serving(&requests.server.settings));
            for (kind, rule) in [
                (Probe::Readiness, requests.readiness),
                (Probe::Liveness, requests.liveness),
            ] {
                controls.extend(rule.into_iter().flat_map(|rule| probe(kind, rule)));
            }
        }
        controls
    }
}

/// Those of the metrics or triggers, which `tune` knows how to find.
fn targets(scenario: &Scenario) -> Vec<Control> {
    let tunables = scenario.model.autoscaler.tunables(&TuningContext {
        spec: &scenario.spec,
        enough: scenario.model.bounds().min,
        warmup: Seconds::ZERO,
    });
    let control = |tunable: Tunable| target(scenario, tunable);
    tunables.into_iter().filter_map(control).collect()
}

fn target(scenario: &Scenario, Tunable { path, current, .. }: Tunable) -> Option<Control> {
    let (_, rest) = path.split_once('[')?;
    let index: usize = rest.split_once(']')?.0.parse().ok()?;
    let written = match current {
        Value::String(text) => text,
        number => number.to_string(),
    };
    let value = written.parse::<Quantity>().ok()?.approximate();
    let (name, is_percent, finest) = match scenario.spec.triggers().get(index) {
        Some(trigger) => {
            let kind = trigger.metric_type.as_deref().or(trigger.setting("type"));
            let is_percent = trigger.is_resource() && kind == Some("Utilization");
            // Many scalers take only whole numbers.
            let finest = if value.fract() == 0.0 { 1.0 } else { 0.001 };
            let name = trigger.name.as_ref().unwrap_or(&trigger.r#type);
            (name.clone(), is_percent, finest)
        }
        None => {
            let name = scenario.metric_names().into_iter().nth(index)?;
            (name, path.ends_with("averageUtilization"), 0.001)
        }
    };
    let slider = if is_percent {
        Slider::new(value, [5.0, 150.0, 1.0], Unit::Percent)
    } else if value >= MEBIBYTE && value % MEBIBYTE == 0.0 {
        Slider::around(value / MEBIBYTE, 1.0, Unit::Mebibytes)
    } else {
        Slider::around(value, finest, Unit::Plain)
    };
    Some(Control::number(path, Subject::Target(name), slider))
}

fn bounds(scenario: &Scenario) -> [Control; 2] {
    let keys = scenario.spec.keys();
    let bounds = scenario.model.bounds();
    let min = bounds.min.as_f64();
    // Knative writes the lack of a maximum as 0.
    let max = bounds.stated_max().map_or(0.0, |max| max.as_f64());
    let lowest = if scenario.spec.allows_zero_minimum() {
        0.0
    } else {
        1.0
    };
    let reach = if max > 0.0 { max } else { min.max(100.0) };
    let minimum = Slider::new(min, [lowest, reach, 1.0], Unit::Pods);
    let maximum = Slider::new(max, [1.0, reach * REACH, 1.0], Unit::Pods);
    [
        Control::number(keys.min, Subject::Minimum, minimum),
        Control::number(keys.max, Subject::Maximum, maximum),
    ]
}

fn behavior(spec: &Spec, hpa: &Hpa, direction: Direction) -> [Control; 4] {
    let (key, window, tolerance) = match direction {
        Direction::Up => ("scaleUp", hpa.windows().up, hpa.tolerance.up),
        Direction::Down => ("scaleDown", hpa.windows().down, hpa.tolerance.down),
    };
    let path = |field: &str| format!("{}.{key}.{field}", spec.keys().behavior);
    let mut behavior = spec.behavior().cloned().unwrap_or_default();
    behavior.set_defaults();
    let rules = &wire_value(&behavior)[key];
    [
        Control::number(
            path("stabilizationWindowSeconds"),
            Subject::Window(direction),
            Slider::seconds(window, [0.0, 3600.0, 15.0]),
        ),
        Control::number(
            path("tolerance"),
            Subject::Tolerance(direction),
            Slider::new(
                // A quantity's approximation can be off in its last digit.
                (tolerance * 1e9).round() / 1e9,
                [0.0, 0.5, 0.01],
                Unit::Plain,
            ),
        ),
        Control {
            path: path("policies"),
            subject: Subject::Policies(direction),
            input: Input::Policies(rules["policies"].clone()),
        },
        Control {
            path: path("selectPolicy"),
            subject: Subject::SelectPolicy(direction),
            input: Input::SelectPolicy(rules["selectPolicy"].clone()),
        },
    ]
}

fn polling(today: Polling<'_>) -> [Control; 2] {
    let interval = Slider::seconds(today.interval, [5.0, 300.0, 5.0]);
    let cooldown = Slider::seconds(today.cooldown, [0.0, 3600.0, 15.0]);
    [
        Control::number("pollingInterval", Subject::PollingInterval, interval),
        Control::number("cooldownPeriod", Subject::Cooldown, cooldown),
    ]
}

fn knative(spec: &KnativeSpec) -> Vec<Control> {
    let percent = |value, range| Slider::new(value, range, Unit::Percent);
    let duration = |value: Seconds, range| Slider::new(value.as_f64(), range, Unit::Duration);
    vec![
        Control::number(
            "target",
            Subject::Target(spec.metric().to_owned()),
            Slider::around(spec.target(), 0.01, Unit::Plain),
        ),
        Control::number(
            "target-utilization-percentage",
            Subject::TargetUtilization,
            percent((spec.utilization() * 1e8).round() / 1e6, [1.0, 100.0, 1.0]),
        ),
        Control::number(
            "window",
            Subject::StableWindow,
            duration(spec.window().rounded_up(), [6.0, 600.0, 2.0]),
        ),
        Control::number(
            "panic-window-percentage",
            Subject::PanicWindow,
            percent(spec.panic_window_percentage(), [1.0, 100.0, 1.0]),
        ),
        Control::number(
            "panic-threshold-percentage",
            Subject::PanicThreshold,
            percent(spec.panic_threshold_percentage(), [110.0, 1000.0, 10.0]),
        ),
        Control::number(
            "scale-down-delay",
            Subject::ScaleDownDelay,
            duration(spec.scale_down_delay().rounded_up(), [0.0, 3600.0, 15.0]),
        ),
    ]
}

/// The sizes that the main container states, and the start-up time.
fn pods(scenario: &Scenario) -> Vec<Control> {
    let main = &scenario.pod.main;
    let mut controls = Vec::new();
    for resource in Resource::BOTH {
        let name = resource.name();
        for (section, subject, size) in [
            ("requests", Subject::Request(name), main.request(resource)),
            ("limits", Subject::Limit(name), main.limit(resource)),
        ] {
            let Some(milli) = size.map(|size| size.as_f64()) else {
                continue;
            };
            let slider = match resource {
                Resource::Cpu => Slider::around(milli, 1.0, Unit::Millicores),
                Resource::Memory => Slider::around(milli / 1000.0 / MEBIBYTE, 1.0, Unit::Mebibytes),
            };
            let path = format!("pods.{section}.{name}");
            controls.push(Control::number(path, subject, slider));
        }
    }
    let startup = Slider::seconds(scenario.cluster.startup, [0.0, 600.0, 5.0]);
    controls.push(Control::number(
        "pods.startupSeconds",
        Subject::Startup,
        startup,
    ));
    controls
}

fn serving(server: &ServerSettings) -> [Control; 3] {
    let timeout = Slider::around(server.timeout_seconds, 0.001, Unit::Seconds);
    let retries = Slider::new(server.retries.into(), [0.0, 5.0, 1.0], Unit::Plain);
    // A longer queue than a pod can serve within the timeout limits nothing.
    let in_time = (server.capacity() * server.timeout_seconds).ceil();
    let stated = server.max_waiting.map(f64::from);
    let places = Slider {
        value: stated.unwrap_or(f64::INFINITY),
        ..Slider::new(stated.unwrap_or(0.0), [0.0, in_time, 1.0], Unit::Plain)
    };
    [
        Control::number("serving.timeoutSeconds", Subject::Timeout, timeout),
        Control::number("serving.retries", Subject::Retries, retries),
        Control::number("serving.maxWaiting", Subject::WaitingPlaces, places),
    ]
}

fn probe(kind: Probe, rule: ProbeRule) -> [Control; 3] {
    let key = match kind {
        Probe::Readiness => "pods.readinessProbe",
        Probe::Liveness => "pods.livenessProbe",
    };
    let seconds = |value| Slider::seconds(value, [1.0, 60.0, 1.0]);
    let failures = Slider::new(rule.failure_threshold.into(), [1.0, 60.0, 1.0], Unit::Plain);
    [
        (
            "periodSeconds",
            Subject::ProbePeriod(kind),
            seconds(rule.period),
        ),
        (
            "timeoutSeconds",
            Subject::ProbeTimeout(kind),
            seconds(rule.timeout),
        ),
        (
            "failureThreshold",
            Subject::FailureThreshold(kind),
            failures,
        ),
    ]
    .map(|(field, subject, slider)| Control::number(format!("{key}.{field}"), subject, slider))
}
