//! The API server's validation of a HorizontalPodAutoscaler, with every feature gate on.

use std::fmt::Display;
use std::ops::RangeInclusive;

use strum::{VariantArray, VariantNames};

use super::{
    Behavior, HpaSpec, MetricSource, MetricSpec, MetricTarget, MetricType, ObjectReference,
    ScalingPolicy, ScalingRules,
};
use crate::base::decode::{Fault, FaultKind};
use crate::base::error::Error;
use crate::base::path::KeyPath;
use crate::kube::names::{is_container_resource, is_dns_label};

/// Collects faults. Paths are relative to the spec, and are only built for a fault, since sweeps
/// validate millions.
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

    /// Records a fault that rules a simulation out.
    pub fn refuse(&mut self, path: impl Display, message: impl Display) {
        self.add(FaultKind::Fatal, path, message);
    }

    /// Records a fault that the API server refuses, but that has no bearing on a simulation.
    pub fn tolerate(&mut self, path: impl Display, message: impl Display) {
        self.add(FaultKind::Tolerated, path, message);
    }

    pub fn in_range(&mut self, path: impl Display, value: Option<i32>, range: RangeInclusive<i32>) {
        let Some(value) = value else { return };
        if range.contains(&value) {
            return;
        }
        let (low, high) = range.into_inner();
        if high == i32::MAX {
            self.refuse(path, format_args!("is {value}, and must be at least {low}"));
        } else {
            self.refuse(
                path,
                format_args!("is {value}, and must be {low} to {high}"),
            );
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

    /// `needs_group` is the rule of 1.34 that a target's apiVersion names a group; the beta
    /// versions never had it.
    pub fn hpa(&mut self, spec: &HpaSpec, needs_group: bool) {
        self.in_range("minReplicas", spec.min_replicas, 0..=i32::MAX);
        if spec.max_replicas == 0 {
            self.refuse("maxReplicas", "is missing or 0, and must be at least 1");
        } else {
            let lowest = spec.min_replicas.unwrap_or(1).max(1);
            self.in_range("maxReplicas", Some(spec.max_replicas), lowest..=i32::MAX);
        }
        self.scale_target(&spec.scale_target_ref, needs_group);
        for (index, metric) in spec.metrics.iter().enumerate() {
            self.metric(format_args!("metrics[{index}]"), metric, needs_group);
        }
        let works_without_pods = |metric: &MetricSpec| {
            matches!(
                metric.kind(),
                Some(MetricType::Object | MetricType::External)
            )
        };
        if spec.min_replicas == Some(0) && !spec.metrics.iter().any(works_without_pods) {
            self.refuse(
                "minReplicas",
                "is 0, which needs at least one Object or External metric in spec.metrics",
            );
        }
        if let Some(behavior) = &spec.behavior {
            self.behavior("behavior", behavior);
        }
    }

    fn scale_target(&mut self, target: &ObjectReference, needs_group: bool) {
        self.reference("scaleTargetRef", target, needs_group);
        let version = target.api_version.as_deref().unwrap_or_default();
        let has_group = version
            .split_once('/')
            .is_some_and(|(group, _)| !group.is_empty());
        if needs_group && target.kind != "ReplicationController" && !has_group {
            self.tolerate(
                "scaleTargetRef.apiVersion",
                format_args!("is `{version}`, and must name a group, as apps/v1 does"),
            );
        }
    }

    fn reference(&mut self, path: impl Display, reference: &ObjectReference, checks_version: bool) {
        self.path_segment(format_args!("{path}.kind"), &reference.kind);
        self.path_segment(format_args!("{path}.name"), &reference.name);
        let version = reference.api_version.as_deref().unwrap_or_default();
        if checks_version && version.matches('/').count() > 1 {
            self.tolerate(
                format_args!("{path}.apiVersion"),
                format_args!("is `{version}`, and must be GROUP/VERSION"),
            );
        }
    }

    /// A name that becomes part of a URL of the API.
    fn path_segment(&mut self, path: impl Display, name: &str) {
        if name.is_empty() {
            self.refuse(path, "is required");
        } else if name == "." || name == ".." || name.contains(['/', '%']) {
            self.tolerate(
                path,
                format_args!("is `{name}`, and may not be . or .. or hold / or %"),
            );
        }
    }

    fn metric(&mut self, path: impl Display, metric: &MetricSpec, checks_version: bool) {
        let declared = &metric.r#type;
        let allowed = <MetricType as VariantNames>::VARIANTS;
        self.one_of(format_args!("{path}.type"), declared, allowed);
        let Some(declared_kind) = metric.kind() else {
            return;
        };
        for &kind in <MetricType as VariantArray>::VARIANTS {
            let path = format_args!("{path}.{}", kind.block_key());
            let block = metric.block(kind);
            if kind == declared_kind {
                match block {
                    Some(source) => self.source(path, source),
                    None => self.refuse(
                        path,
                        format_args!("is required when the type is {declared}"),
                    ),
                }
            } else if block.is_some() {
                self.refuse(
                    path,
                    format_args!("is not allowed when the type is {declared}"),
                );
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
        self.target_values(path, target);
        self.target_choice(path, kind, target);
    }

    fn target_values(&mut self, path: impl Display, target: &MetricTarget) {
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
    }

    /// A target needs `averageValue`, or the one other field that its kind of metric allows.
    fn target_choice(&mut self, path: impl Display, kind: MetricType, target: &MetricTarget) {
        let has_average = target.average_value.is_some();
        if kind == MetricType::Pods {
            if !has_average {
                self.refuse(format_args!("{path}.averageValue"), "is required");
            }
            return;
        }
        let (other_key, has_other) = if kind.is_resource() {
            ("averageUtilization", target.average_utilization.is_some())
        } else {
            ("value", target.value.is_some())
        };
        if !has_average && !has_other {
            self.refuse(path, format_args!("needs {other_key} or averageValue"));
        } else if has_average && has_other && kind != MetricType::Object {
            self.refuse(
                path,
                format_args!("may have {other_key} or averageValue, not both"),
            );
        }
    }

    pub fn behavior(&mut self, path: &str, behavior: &Behavior) {
        for (direction, rules) in behavior.directions() {
            self.scaling_rules(format_args!("{path}.{direction}"), rules);
        }
    }

    fn scaling_rules(&mut self, path: impl Display, rules: &ScalingRules) {
        self.in_range(
            format_args!("{path}.stabilizationWindowSeconds"),
            rules.stabilization_window_seconds,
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
            self.scaling_policy(format_args!("{path}.policies[{index}]"), policy);
        }
        if let Some(tolerance) = rules.tolerance
            && tolerance.signum() < 0
        {
            self.refuse(
                format_args!("{path}.tolerance"),
                format_args!("is {tolerance}, and must be at least 0"),
            );
        }
    }

    fn scaling_policy(&mut self, path: impl Display, policy: &ScalingPolicy) {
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
}
