//! The fields of an autoscaler's spec that can be set without going through JSON, and the stage of
//! the decision that each affects.

use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use strum::VariantArray;

use super::is_spec_path;
use crate::base::decode::decode_known;
use crate::base::path::{KeyPath, Segment};
use crate::kube::autoscaler::Spec;
use crate::kube::hpa::{
    Behavior, MetricSpec, MetricTarget, MetricType, ScalingPolicy, ScalingRules,
};
use crate::kube::keda::scaled_object::ScaledObjectSpec;
use crate::kube::quantity::Quantity;

/// The steps from load to a replica count, in order. Two runs whose settings differ only at a late
/// stage can share the work of the earlier ones.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Stage {
    /// Everything outside the autoscaler: the load, the pods and the cluster.
    Scenario,
    /// What the metrics and the triggers ask for.
    Proposal,
    /// The windows over recent proposals.
    Stabilization,
    /// The fewest and the most replicas.
    Bounds,
    /// How fast the count may change.
    RatePolicies,
}

impl Stage {
    /// The earliest stage that a change at this path can affect.
    pub fn of(path: &KeyPath) -> Self {
        if !is_spec_path(path) {
            return Self::Scenario;
        }
        // A part of a field, such as one of the policies, affects what that field affects.
        let mut lengths = (1..=path.0.len()).rev();
        let field = lengths.find_map(|length| Field::at(&path.0[..length]));
        field.map_or(Self::Proposal, |field| field.stage())
    }
}

#[derive(Debug, Clone, PartialEq)]
pub enum Field {
    MinReplicas,
    MaxReplicas,
    IdleReplicas,
    PollingInterval,
    CooldownPeriod,
    InitialCooldownPeriod,
    Target {
        metric: usize,
        block: MetricType,
        field: TargetField,
    },
    TriggerMetadata {
        trigger: usize,
        key: String,
    },
    ScaleUp(RulesField),
    ScaleDown(RulesField),
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum TargetField {
    AverageUtilization,
    AverageValue,
    Value,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum RulesField {
    Tolerance,
    StabilizationWindow,
    SelectPolicy,
    Policies,
    PolicyType(usize),
    PolicyValue(usize),
    PolicyPeriod(usize),
}

/// A value that was decoded for a field.
#[derive(Debug, Clone)]
pub enum FieldValue {
    Integer(i32),
    Quantity(Quantity),
    Text(String),
    Policies(Vec<ScalingPolicy>),
}

/// A field's place in one spec.
pub enum Slot<'a> {
    Integer(&'a mut i32),
    Quantity(&'a mut Quantity),
    Text(&'a mut String),
    Policies(&'a mut Vec<ScalingPolicy>),
}

/// A path's segment, borrowed so that a pattern can match it.
#[derive(Clone, Copy)]
enum Step<'a> {
    Key(&'a str),
    Index(usize),
}
use Step::{Index, Key};

impl Field {
    /// The field at a path that begins with `hpa` or `scaledObject`.
    pub fn at(path: &[Segment]) -> Option<Self> {
        let steps = path.iter().map(|segment| match segment {
            Segment::Key(key) => Key(key),
            Segment::Index(index) => Index(*index),
        });
        match &steps.collect::<Vec<_>>()[..] {
            [Key("hpa"), rest @ ..] => Self::in_hpa(rest),
            [Key("scaledObject"), rest @ ..] => Self::in_scaled_object(rest),
            _ => None,
        }
    }

    fn in_hpa(path: &[Step<'_>]) -> Option<Self> {
        match *path {
            [Key("minReplicas")] => Some(Self::MinReplicas),
            [Key("maxReplicas")] => Some(Self::MaxReplicas),
            [Key("behavior"), ref rest @ ..] => Self::in_behavior(rest),
            [
                Key("metrics"),
                Index(metric),
                Key(block),
                Key("target"),
                Key(key),
            ] => {
                let mut kinds = MetricType::VARIANTS.iter().copied();
                let block = kinds.find(|kind| kind.block_key() == block)?;
                let field = match key {
                    "averageUtilization" => TargetField::AverageUtilization,
                    "averageValue" => TargetField::AverageValue,
                    "value" => TargetField::Value,
                    _ => return None,
                };
                Some(Self::Target {
                    metric,
                    block,
                    field,
                })
            }
            _ => None,
        }
    }

    fn in_scaled_object(path: &[Step<'_>]) -> Option<Self> {
        match *path {
            [Key("minReplicaCount")] => Some(Self::MinReplicas),
            [Key("maxReplicaCount")] => Some(Self::MaxReplicas),
            [Key("idleReplicaCount")] => Some(Self::IdleReplicas),
            [Key("pollingInterval")] => Some(Self::PollingInterval),
            [Key("cooldownPeriod")] => Some(Self::CooldownPeriod),
            [Key("initialCooldownPeriod")] => Some(Self::InitialCooldownPeriod),
            [Key("triggers"), Index(trigger), Key("metadata"), Key(key)] => {
                Some(Self::TriggerMetadata {
                    trigger,
                    key: key.to_owned(),
                })
            }
            [
                Key("advanced"),
                Key("horizontalPodAutoscalerConfig"),
                Key("behavior"),
                ref rest @ ..,
            ] => Self::in_behavior(rest),
            _ => None,
        }
    }

    fn in_behavior(path: &[Step<'_>]) -> Option<Self> {
        let (direction, rest) = path.split_first()?;
        let field = match *rest {
            [Key("tolerance")] => RulesField::Tolerance,
            [Key("stabilizationWindowSeconds")] => RulesField::StabilizationWindow,
            [Key("selectPolicy")] => RulesField::SelectPolicy,
            [Key("policies")] => RulesField::Policies,
            [Key("policies"), Index(index), Key("type")] => RulesField::PolicyType(index),
            [Key("policies"), Index(index), Key("value")] => RulesField::PolicyValue(index),
            [Key("policies"), Index(index), Key("periodSeconds")] => {
                RulesField::PolicyPeriod(index)
            }
            _ => return None,
        };
        match direction {
            Key("scaleUp") => Some(Self::ScaleUp(field)),
            Key("scaleDown") => Some(Self::ScaleDown(field)),
            _ => None,
        }
    }

    fn stage(&self) -> Stage {
        match self {
            Self::MinReplicas | Self::MaxReplicas => Stage::Bounds,
            Self::ScaleUp(field) | Self::ScaleDown(field) => field.stage(),
            _ => Stage::Proposal,
        }
    }

    /// Whether a value here is valid or not whatever the other fields hold. A bound is judged
    /// against the other bounds, and a trigger's metadata as a whole.
    pub fn is_judged_alone(&self) -> bool {
        !matches!(
            self,
            Self::MinReplicas
                | Self::MaxReplicas
                | Self::IdleReplicas
                | Self::TriggerMetadata { .. }
        )
    }

    /// Where the spec keeps this field, which is added if it is optional. None if the spec lacks
    /// what the field belongs to, such as the metric or the policy.
    pub fn slot<'a>(&self, spec: &'a mut Spec) -> Option<Slot<'a>> {
        match (self, spec) {
            (Self::ScaleUp(field), spec) => field.slot(behavior(spec)?.scale_up.as_mut()?),
            (Self::ScaleDown(field), spec) => field.slot(behavior(spec)?.scale_down.as_mut()?),
            (Self::MinReplicas, Spec::Hpa(hpa)) => Some(integer(&mut hpa.min_replicas)),
            (Self::MaxReplicas, Spec::Hpa(hpa)) => Some(Slot::Integer(&mut hpa.max_replicas)),
            (
                Self::Target {
                    metric,
                    block,
                    field,
                },
                Spec::Hpa(hpa),
            ) => field.slot(target(hpa.metrics.get_mut(*metric)?, *block)?),
            (_, Spec::Hpa(_) | Spec::Knative(_)) => None,
            (_, Spec::ScaledObject(object)) => self.scaled_object_slot(object),
        }
    }

    fn scaled_object_slot<'a>(&self, object: &'a mut ScaledObjectSpec) -> Option<Slot<'a>> {
        Some(match self {
            Self::MinReplicas => integer(&mut object.min_replica_count),
            Self::MaxReplicas => integer(&mut object.max_replica_count),
            Self::IdleReplicas => integer(&mut object.idle_replica_count),
            Self::PollingInterval => integer(&mut object.polling_interval),
            Self::CooldownPeriod => integer(&mut object.cooldown_period),
            Self::InitialCooldownPeriod => integer(&mut object.initial_cooldown_period),
            Self::TriggerMetadata { trigger, key } => {
                let metadata = &mut object.triggers.get_mut(*trigger)?.metadata;
                Slot::Text(metadata.entry(key.clone()).or_default())
            }
            _ => return None,
        })
    }
}

impl TargetField {
    /// Only a field that the target already has, since one more would make it another kind of target.
    fn slot(self, target: &mut MetricTarget) -> Option<Slot<'_>> {
        match self {
            Self::AverageUtilization => target.average_utilization.as_mut().map(Slot::Integer),
            Self::AverageValue => target.average_value.as_mut().map(Slot::Quantity),
            Self::Value => target.value.as_mut().map(Slot::Quantity),
        }
    }
}

impl RulesField {
    fn stage(self) -> Stage {
        match self {
            Self::Tolerance => Stage::Proposal,
            Self::StabilizationWindow => Stage::Stabilization,
            _ => Stage::RatePolicies,
        }
    }

    fn slot(self, rules: &mut ScalingRules) -> Option<Slot<'_>> {
        let policies = rules.policies.as_mut()?;
        Some(match self {
            Self::Tolerance => Slot::Quantity(rules.tolerance.get_or_insert(Quantity::ZERO)),
            Self::StabilizationWindow => integer(&mut rules.stabilization_window_seconds),
            Self::SelectPolicy => Slot::Text(rules.select_policy.get_or_insert_default()),
            Self::Policies => Slot::Policies(policies),
            Self::PolicyType(index) => Slot::Text(&mut policies.get_mut(index)?.r#type),
            Self::PolicyValue(index) => Slot::Integer(&mut policies.get_mut(index)?.value),
            Self::PolicyPeriod(index) => {
                Slot::Integer(&mut policies.get_mut(index)?.period_seconds)
            }
        })
    }
}

impl Slot<'_> {
    /// The value as this slot's type. None for one that does not fit, and for a null, which removes
    /// a field and brings its default back.
    pub fn decode(&self, value: &Value) -> Option<FieldValue> {
        match self {
            _ if value.is_null() => None,
            Self::Integer(_) => decode_field(value).map(FieldValue::Integer),
            Self::Quantity(_) => decode_field(value).map(FieldValue::Quantity),
            Self::Text(_) => decode_field(value).map(FieldValue::Text),
            Self::Policies(_) => decode_field(value).map(FieldValue::Policies),
        }
    }

    /// The value was decoded by a slot of the same field.
    pub fn set(self, value: &FieldValue) {
        match (self, value) {
            (Self::Integer(slot), FieldValue::Integer(value)) => *slot = *value,
            (Self::Quantity(slot), FieldValue::Quantity(value)) => *slot = *value,
            (Self::Text(slot), FieldValue::Text(value)) => slot.clone_from(value),
            (Self::Policies(slot), FieldValue::Policies(value)) => slot.clone_from(value),
            _ => unreachable!("a field has one type"),
        }
    }
}

/// Decoding forgives a number in quotes only inside a document, so the value is put in a list.
fn decode_field<T: DeserializeOwned>(value: &Value) -> Option<T> {
    let [decoded]: [T; 1] = decode_known(&json!([value])).ok()?;
    Some(decoded)
}

fn integer(field: &mut Option<i32>) -> Slot<'_> {
    Slot::Integer(field.get_or_insert(0))
}

fn behavior(spec: &mut Spec) -> Option<&mut Behavior> {
    match spec {
        Spec::Hpa(hpa) => hpa.behavior.as_mut(),
        Spec::Knative(_) => None,
        Spec::ScaledObject(object) => {
            let advanced = object.advanced.as_mut()?;
            let config = advanced.horizontal_pod_autoscaler_config.as_mut()?;
            config.behavior.as_mut()
        }
    }
}

fn target(metric: &mut MetricSpec, block: MetricType) -> Option<&mut MetricTarget> {
    Some(match block {
        MetricType::Resource => &mut metric.resource.as_mut()?.target,
        MetricType::ContainerResource => &mut metric.container_resource.as_mut()?.target,
        MetricType::Pods => &mut metric.pods.as_mut()?.target,
        MetricType::Object => &mut metric.object.as_mut()?.target,
        MetricType::External => &mut metric.external.as_mut()?.target,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_path_affects_the_same_stage_in_either_kind_of_autoscaler() {
        let stage = |path: &str| Stage::of(&path.parse().unwrap());
        let config = "scaledObject.advanced.horizontalPodAutoscalerConfig";
        for parent in ["hpa", config] {
            let stage = |rest| stage(&format!("{parent}.behavior.scaleUp{rest}"));
            assert_eq!(stage(""), Stage::Proposal);
            assert_eq!(stage(".tolerance"), Stage::Proposal);
            assert_eq!(stage(".stabilizationWindowSeconds"), Stage::Stabilization);
            assert_eq!(stage(".policies[1]"), Stage::RatePolicies);
        }
        assert_eq!(stage("hpa.minReplicas"), Stage::Bounds);
        assert_eq!(stage("scaledObject.minReplicaCount"), Stage::Bounds);
        assert_eq!(
            stage("scaledObject.triggers[0].metadata.policies"),
            Stage::Proposal
        );
        assert_eq!(stage("pods.startupSeconds"), Stage::Scenario);
    }
}
