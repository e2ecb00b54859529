//! The reasons that `kubectl describe hpa` shows.

use strum::IntoStaticStr;

use crate::kube::hpa::MetricType;

/// The reason of each status condition. It is None if the reconcile did not set that condition.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Conditions {
    pub able_to_scale: Option<AbleToScale>,
    pub scaling_active: Option<ScalingActive>,
    pub scaling_limited: Option<ScalingLimited>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, IntoStaticStr)]
pub enum AbleToScale {
    SucceededGetScale,
    ReadyForNewScale,
    ScaleUpStabilized,
    ScaleDownStabilized,
    SucceededRescale,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ScalingActive {
    ValidMetricFound,
    ScalingDisabled,
    /// Holds the type of the first metric that failed, which is part of the reason's name.
    FailedGetMetric(MetricType),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, IntoStaticStr, serde::Serialize)]
pub enum ScalingLimited {
    DesiredWithinRange,
    ScaleUpLimit,
    ScaleDownLimit,
    TooManyReplicas,
    TooFewReplicas,
}

impl Conditions {
    pub const TYPES: [&str; 3] = ["AbleToScale", "ScalingActive", "ScalingLimited"];

    /// The names of the reasons, in the order of [`Self::TYPES`]. A condition that is not set has an empty name.
    pub fn reasons(self) -> [&'static str; 3] {
        [
            self.able_to_scale.map_or("", Into::into),
            self.scaling_active.map_or("", ScalingActive::name),
            self.scaling_limited.map_or("", Into::into),
        ]
    }
}

impl ScalingActive {
    fn name(self) -> &'static str {
        match self {
            Self::ValidMetricFound => "ValidMetricFound",
            Self::ScalingDisabled => "ScalingDisabled",
            Self::FailedGetMetric(kind) => match kind {
                MetricType::Resource => "FailedGetResourceMetric",
                MetricType::ContainerResource => "FailedGetContainerResourceMetric",
                MetricType::Pods => "FailedGetPodsMetric",
                MetricType::Object => "FailedGetObjectMetric",
                MetricType::External => "FailedGetExternalMetric",
            },
        }
    }
}
