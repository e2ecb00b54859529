//! The API server's validation of a HorizontalPodAutoscaler, with every feature gate on.

use std::fmt::Display;
use std::ops::RangeInclusive;

use super::hpa::{Behavior, HpaSpec, MetricSource, MetricSpec, MetricType, ObjectReference};
use crate::base::decode::{Fault, FaultKind};
use crate::base::error::Error;
use crate::base::path::KeyPath;

/// Collects faults. Paths are relative to the spec, and are only built for a fault, since sweeps validate millions.
#[derive(Default)]
pub struct Validator {
    pub faults: Vec<Fault>,
}

impl Validator {
    fn add(&mut self, kind: FaultKind, path: impl Display, message: impl Display) {
        self.faults.push(Fault {
            path: KeyPath::of(&path.to_string()),
            error: Error::new(message),
            kind,
        });
    }

    pub fn refuse(&mut self, path: impl Display, message: impl Display) {
        self.add(FaultKind::Fatal, path, message);
    }

    /// Refused by the API server, but with no bearing on a simulation.
    pub fn frown(&mut self, path: impl Display, message: impl Display) {
        self.add(FaultKind::Plain, path, message);
    }

    pub fn in_range(&mut self, path: impl Display, value: Option<i32>, range: RangeInclusive<i32>) {
        match (
            value.filter(|value| !range.contains(value)),
            range.into_inner(),
        ) {
            (None, _) => {}
            (Some(value), (low, i32::MAX)) => {
                self.refuse(path, format_args!("is {value}, and must be at least {low}"))
            }
            (Some(value), (low, high)) => self.refuse(
                path,
                format_args!("is {value}, and must be {low} to {high}"),
            ),
        }
    }

    pub fn one_of(&mut self, path: impl Display, value: &str, allowed: &[&str]) {
        if !allowed.contains(&value) {
            let found = if value.is_empty() {
                "missing".to_owned()
            } else {
                format!("`{value}`")
            };
            self.refuse(
                path,
                format_args!("is {found}, and must be one of {}", allowed.join(", ")),
            );
        }
    }

    /// `needs_group` is the rule of 1.34 that a target's apiVersion names a group; the beta versions never had it.
    pub fn hpa(&mut self, spec: &HpaSpec, needs_group: bool) {
        self.in_range("minReplicas", spec.min_replicas, 0..=i32::MAX);
        if spec.max_replicas == 0 {
            self.refuse("maxReplicas", "is missing or 0, and must be at least 1");
        } else {
            self.in_range(
                "maxReplicas",
                Some(spec.max_replicas),
                spec.min_replicas.unwrap_or(1).max(1)..=i32::MAX,
            );
        }
        let target = &spec.scale_target_ref;
        self.reference("scaleTargetRef", target, needs_group);
        let version = target.api_version.as_deref().unwrap_or_default();
        let has_group = version
            .split_once('/')
            .is_some_and(|(group, _)| !group.is_empty());
        if needs_group && target.kind != "ReplicationController" && !has_group {
            self.frown(
                "scaleTargetRef.apiVersion",
                format_args!("is `{version}`, and must name a group, as apps/v1 does"),
            );
        }
        for (index, metric) in spec.metrics.iter().enumerate() {
            self.metric(format_args!("metrics[{index}]"), metric, needs_group);
        }
        let wakes = |metric: &MetricSpec| {
            matches!(
                metric.kind(),
                Some(MetricType::Object | MetricType::External)
            )
        };
        if spec.min_replicas == Some(0) && !spec.metrics.iter().any(wakes) {
            self.refuse(
                "minReplicas",
                "is 0, which needs at least one Object or External metric in spec.metrics",
            );
        }
        if let Some(behavior) = &spec.behavior {
            self.behavior("behavior", behavior);
        }
    }

    fn reference(&mut self, path: impl Display, reference: &ObjectReference, checks_version: bool) {
        self.path_segment(format_args!("{path}.kind"), &reference.kind);
        self.path_segment(format_args!("{path}.name"), &reference.name);
        if let Some(version) = reference
            .api_version
            .as_ref()
            .filter(|own| checks_version && own.matches('/').count() > 1)
        {
            self.frown(
                format_args!("{path}.apiVersion"),
                format_args!("is `{version}`, and must be GROUP/VERSION"),
            );
        }
    }

    fn path_segment(&mut self, path: impl Display, name: &str) {
        if name.is_empty() {
            self.refuse(path, "is required");
        } else if name == "." || name == ".." || name.contains(['/', '%']) {
            self.frown(
                path,
                format_args!("is `{name}`, and may not be . or .. or hold / or %"),
            );
        }
    }

    fn metric(&mut self, path: impl Display, metric: &MetricSpec, checks_version: bool) {
        self.one_of(
            format_args!("{path}.type"),
            &metric.r#type,
            &MetricType::ALL.map(|kind| kind.names().0),
        );
        let Some(own) = metric.kind() else { return };
        for kind in MetricType::ALL {
            let path = format_args!("{path}.{}", kind.names().1);
            match metric.block(kind) {
                Some(source) if kind == own => self.source(path, source),
                Some(_) => self.refuse(
                    path,
                    format_args!("is not allowed when the type is {}", metric.r#type),
                ),
                None if kind == own => self.refuse(
                    path,
                    format_args!("is required when the type is {}", metric.r#type),
                ),
                None => {}
            }
        }
        if let Some(object) = &metric.object {
            self.reference(
                format_args!("{path}.object.describedObject"),
                &object.described_object,
                checks_version,
            );
        }
    }

    fn source(&mut self, path: impl Display, source: MetricSource<'_>) {
        let MetricSource {
            kind,
            name,
            container,
            target,
        } = source;
        match kind {
            MetricType::Resource if name.is_empty() => {
                self.refuse(format_args!("{path}.name"), "is required")
            }
            MetricType::Resource => {}
            MetricType::ContainerResource if is_container_resource(name) => {}
            MetricType::ContainerResource => {
                self.refuse(
                    format_args!("{path}.name"),
                    format_args!("is `{name}`, and must be a resource such as cpu"),
                );
            }
            _ => self.path_segment(format_args!("{path}.metric.name"), name),
        }
        if let Some(container) = container.filter(|container| !is_dns_label(container)) {
            self.refuse(
                format_args!("{path}.container"),
                format_args!("is `{container}`, and must be a container's name"),
            );
        }
        let path = format_args!("{path}.target");
        self.one_of(
            format_args!("{path}.type"),
            &target.r#type,
            &["Utilization", "Value", "AverageValue"],
        );
        self.in_range(
            format_args!("{path}.averageUtilization"),
            target.average_utilization,
            1..=i32::MAX,
        );
        for (key, quantity) in [
            ("value", target.value),
            ("averageValue", target.average_value),
        ] {
            if let Some(quantity) = quantity.filter(|quantity| quantity.signum() <= 0) {
                self.refuse(
                    format_args!("{path}.{key}"),
                    format_args!("is {quantity}, and must be positive"),
                );
            }
        }
        let (other_key, has_other) = match kind {
            MetricType::Resource | MetricType::ContainerResource => {
                ("averageUtilization", target.average_utilization.is_some())
            }
            MetricType::Pods => ("", false),
            MetricType::Object | MetricType::External => ("value", target.value.is_some()),
        };
        match (target.average_value.is_some(), has_other) {
            (false, false) if kind == MetricType::Pods => {
                self.refuse(format_args!("{path}.averageValue"), "is required")
            }
            (false, false) => self.refuse(path, format_args!("needs {other_key} or averageValue")),
            (true, true) if kind != MetricType::Object => {
                self.refuse(
                    path,
                    format_args!("may have {other_key} or averageValue, not both"),
                );
            }
            _ => {}
        }
    }

    pub fn behavior(&mut self, path: &str, behavior: &Behavior) {
        for (key, rules) in behavior.directions() {
            let path = format_args!("{path}.{key}");
            let window = rules.stabilization_window_seconds;
            self.in_range(
                format_args!("{path}.stabilizationWindowSeconds"),
                window,
                0..=3600,
            );
            if let Some(select) = &rules.select_policy {
                self.one_of(
                    format_args!("{path}.selectPolicy"),
                    select,
                    &["Max", "Min", "Disabled"],
                );
            }
            let policies = rules.policies.as_deref().unwrap_or_default();
            if policies.is_empty() {
                self.refuse(format_args!("{path}.policies"), "needs at least one policy");
            }
            for (index, policy) in policies.iter().enumerate() {
                let path = format_args!("{path}.policies[{index}]");
                self.one_of(
                    format_args!("{path}.type"),
                    &policy.r#type,
                    &["Pods", "Percent"],
                );
                self.in_range(
                    format_args!("{path}.value"),
                    Some(policy.value),
                    1..=i32::MAX,
                );
                self.in_range(
                    format_args!("{path}.periodSeconds"),
                    Some(policy.period_seconds),
                    1..=1800,
                );
            }
            if let Some(tolerance) = rules.tolerance.filter(|tolerance| tolerance.signum() < 0) {
                self.refuse(
                    format_args!("{path}.tolerance"),
                    format_args!("is {tolerance}, and must be at least 0"),
                );
            }
        }
    }
}

fn is_word(text: &str, edge: fn(char) -> bool, inside: &str) -> bool {
    text.starts_with(edge)
        && text.ends_with(edge)
        && text.chars().all(|c| edge(c) || inside.contains(c))
}

fn is_dns_word(text: &str) -> bool {
    is_word(text, |c| c.is_ascii_lowercase() || c.is_ascii_digit(), "-")
}

pub fn is_dns_label(text: &str) -> bool {
    text.len() <= 63 && is_dns_word(text)
}

pub fn is_dns_subdomain(text: &str) -> bool {
    text.len() <= 253 && text.split('.').all(is_dns_word)
}

pub fn is_label_value(text: &str) -> bool {
    text.is_empty() || (text.len() <= 63 && is_word(text, |c| c.is_ascii_alphanumeric(), "-_."))
}

pub fn is_qualified_name(text: &str) -> bool {
    let (prefix, name) = text
        .split_once('/')
        .map_or((None, text), |(prefix, name)| (Some(prefix), name));
    prefix.is_none_or(is_dns_subdomain) && !name.is_empty() && is_label_value(name)
}

fn is_container_resource(name: &str) -> bool {
    let standard =
        ["cpu", "memory", "ephemeral-storage"].contains(&name) || name.starts_with("hugepages-");
    let extended =
        name.contains("kubernetes.io/") || (name.contains('/') && !name.starts_with("requests."));
    is_qualified_name(name) && (standard || extended)
}
