//! The autoscaling/v2 spec as the API server stores it, and its defaults.
//!
//! Enumerations are text here, as on the wire, so that validation can report every fault at once.

pub mod gates;
pub mod legacy;
pub mod validate;

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use strum::{EnumString, IntoStaticStr, VariantArray, VariantNames};

use super::quantity::Quantity;

/// Declares wire types: camelCase keys, absent fields zero as in Go, and unknown fields refused.
macro_rules! wire {
    ($($(#[$doc:meta])* $name:ident { $($(#[$attribute:meta])* $field:ident: $type:ty,)* })*) => {$(
        $(#[$doc])*
        #[derive(Debug, Clone, Default, PartialEq, Deserialize, Serialize)]
        #[serde(default, deny_unknown_fields, rename_all = "camelCase")]
        pub struct $name {
            $($(#[$attribute])* pub $field: $type,)*
        }
    )*};
}
pub(super) use wire;

wire! {
    HpaSpec {
        scale_target_ref: ObjectReference,
        min_replicas: Option<i32>,
        max_replicas: i32,
        metrics: Vec<MetricSpec>,
        behavior: Option<Behavior>,
    }
    ObjectReference {
        api_version: Option<String>,
        kind: String,
        name: String,
    }
    MetricSpec {
        r#type: String,
        resource: Option<ResourceSource>,
        container_resource: Option<ContainerResourceSource>,
        pods: Option<NamedSource>,
        object: Option<ObjectSource>,
        external: Option<NamedSource>,
    }
    ResourceSource {
        name: String,
        target: MetricTarget,
    }
    ContainerResourceSource {
        name: String,
        container: String,
        target: MetricTarget,
    }
    NamedSource {
        metric: MetricIdentifier,
        target: MetricTarget,
    }
    ObjectSource {
        described_object: ObjectReference,
        metric: MetricIdentifier,
        target: MetricTarget,
    }
    MetricIdentifier {
        name: String,
        selector: Option<LabelSelector>,
    }
    LabelSelector {
        #[serde(skip_serializing_if = "BTreeMap::is_empty")]
        match_labels: BTreeMap<String, String>,
        #[serde(skip_serializing_if = "Vec::is_empty")]
        match_expressions: Vec<LabelRequirement>,
    }
    LabelRequirement {
        key: String,
        operator: String,
        #[serde(skip_serializing_if = "Vec::is_empty")]
        values: Vec<String>,
    }
    MetricTarget {
        r#type: String,
        value: Option<Quantity>,
        average_value: Option<Quantity>,
        average_utilization: Option<i32>,
    }
    Behavior {
        scale_up: Option<ScalingRules>,
        scale_down: Option<ScalingRules>,
    }
    ScalingRules {
        stabilization_window_seconds: Option<i32>,
        select_policy: Option<String>,
        policies: Option<Vec<ScalingPolicy>>,
        tolerance: Option<Quantity>,
    }
    ScalingPolicy {
        r#type: String,
        value: i32,
        period_seconds: i32,
    }
}

/// The values of a metric's `type`.
#[derive(
    Debug, Clone, Copy, PartialEq, Eq, EnumString, IntoStaticStr, VariantArray, VariantNames,
)]
pub enum MetricType {
    Resource,
    ContainerResource,
    Pods,
    Object,
    External,
}

impl MetricType {
    /// The key of the block that describes a metric of this type.
    pub fn block_key(self) -> &'static str {
        match self {
            Self::Resource => "resource",
            Self::ContainerResource => "containerResource",
            Self::Pods => "pods",
            Self::Object => "object",
            Self::External => "external",
        }
    }

    pub fn is_resource(self) -> bool {
        matches!(self, Self::Resource | Self::ContainerResource)
    }
}

/// What the five source blocks have in common.
#[derive(Debug, Clone, Copy)]
pub struct MetricSource<'a> {
    pub kind: MetricType,
    /// The resource's name, or the metric's.
    pub name: &'a str,
    pub container: Option<&'a str>,
    pub target: &'a MetricTarget,
}

impl MetricSpec {
    /// The block for metrics of this `kind`, whatever `type` says.
    pub fn block<'a>(&'a self, kind: MetricType) -> Option<MetricSource<'a>> {
        let source = |name: &'a str, target| MetricSource {
            kind,
            name,
            container: None,
            target,
        };
        Some(match kind {
            MetricType::Resource => {
                let block = self.resource.as_ref()?;
                source(&block.name, &block.target)
            }
            MetricType::ContainerResource => {
                let block = self.container_resource.as_ref()?;
                MetricSource {
                    container: Some(&block.container),
                    ..source(&block.name, &block.target)
                }
            }
            MetricType::Pods => {
                let block = self.pods.as_ref()?;
                source(&block.metric.name, &block.target)
            }
            MetricType::Object => {
                let block = self.object.as_ref()?;
                source(&block.metric.name, &block.target)
            }
            MetricType::External => {
                let block = self.external.as_ref()?;
                source(&block.metric.name, &block.target)
            }
        })
    }

    pub fn kind(&self) -> Option<MetricType> {
        self.r#type.parse().ok()
    }

    /// The block that `type` names. A valid metric has one.
    pub fn source(&self) -> Option<MetricSource<'_>> {
        self.block(self.kind()?)
    }

    pub fn resource(name: &str, container: Option<&str>, target: MetricTarget) -> Self {
        let name = name.to_owned();
        match container.map(str::to_owned) {
            None => Self {
                r#type: "Resource".into(),
                resource: Some(ResourceSource { name, target }),
                ..Self::default()
            },
            Some(container) => Self {
                r#type: "ContainerResource".into(),
                container_resource: Some(ContainerResourceSource {
                    name,
                    container,
                    target,
                }),
                ..Self::default()
            },
        }
    }
}

impl MetricTarget {
    pub fn utilization(percent: i32) -> Self {
        Self {
            r#type: "Utilization".into(),
            average_utilization: Some(percent),
            ..Self::default()
        }
    }

    pub fn average_value(value: Option<Quantity>) -> Self {
        Self {
            r#type: "AverageValue".into(),
            average_value: value,
            ..Self::default()
        }
    }

    pub fn value(value: Option<Quantity>) -> Self {
        Self {
            r#type: "Value".into(),
            value,
            ..Self::default()
        }
    }
}

impl HpaSpec {
    /// SetDefaults_HorizontalPodAutoscaler. An absent `behavior` stays absent.
    pub fn set_defaults(&mut self) {
        self.min_replicas.get_or_insert(1);
        if self.metrics.is_empty() {
            self.metrics.push(MetricSpec::resource(
                "cpu",
                None,
                MetricTarget::utilization(80),
            ));
        }
        if let Some(behavior) = &mut self.behavior {
            behavior.set_defaults();
        }
    }

    pub fn sources(&self) -> impl Iterator<Item = MetricSource<'_>> {
        self.metrics.iter().filter_map(MetricSpec::source)
    }
}

impl Behavior {
    /// The scale-down window gets no default here: the controller fills it in from its flag.
    pub fn set_defaults(&mut self) {
        let policy = |kind: &str, value| ScalingPolicy {
            r#type: kind.into(),
            value,
            period_seconds: 15,
        };
        let up = self.scale_up.get_or_insert_default();
        up.stabilization_window_seconds.get_or_insert(0);
        up.policies
            .get_or_insert_with(|| vec![policy("Pods", 4), policy("Percent", 100)]);
        let down = self.scale_down.get_or_insert_default();
        down.policies
            .get_or_insert_with(|| vec![policy("Percent", 100)]);
        for rules in [up, down] {
            rules.select_policy.get_or_insert_with(|| "Max".into());
        }
    }

    /// The directions that are present, with their keys.
    pub fn directions(&self) -> impl Iterator<Item = (&'static str, &ScalingRules)> {
        [("scaleUp", &self.scale_up), ("scaleDown", &self.scale_down)]
            .into_iter()
            .filter_map(|(key, rules)| Some((key, rules.as_ref()?)))
    }
}
