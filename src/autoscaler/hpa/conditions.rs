//! The reasons that `kubectl describe hpa` shows.

use crate::kube::hpa::MetricType;

/// Each is None if the reconcile did not set it.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Conditions {
    pub able_to_scale: Option<AbleToScale>,
    pub scaling_active: Option<ScalingActive>,
    pub scaling_limited: Option<ScalingLimited>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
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
    /// By the type of the first metric that failed.
    FailedGetMetric(MetricType),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Serialize)]
pub enum ScalingLimited {
    DesiredWithinRange,
    ScaleUpLimit,
    ScaleDownLimit,
    TooManyReplicas,
    TooFewReplicas,
}

impl Conditions {
    pub const TYPES: [&str; 3] = ["AbleToScale", "ScalingActive", "ScalingLimited"];

    /// In the order of [`Self::TYPES`]; empty where not set.
    pub fn reasons(self) -> [&'static str; 3] {
        let able = self.able_to_scale.map_or("", |reason| match reason {
            AbleToScale::SucceededGetScale => "SucceededGetScale",
            AbleToScale::ReadyForNewScale => "ReadyForNewScale",
            AbleToScale::ScaleUpStabilized => "ScaleUpStabilized",
            AbleToScale::ScaleDownStabilized => "ScaleDownStabilized",
            AbleToScale::SucceededRescale => "SucceededRescale",
        });
        let active = self.scaling_active.map_or("", |reason| match reason {
            ScalingActive::ValidMetricFound => "ValidMetricFound",
            ScalingActive::ScalingDisabled => "ScalingDisabled",
            ScalingActive::FailedGetMetric(MetricType::Resource) => "FailedGetResourceMetric",
            ScalingActive::FailedGetMetric(MetricType::ContainerResource) => {
                "FailedGetContainerResourceMetric"
            }
            ScalingActive::FailedGetMetric(MetricType::Pods) => "FailedGetPodsMetric",
            ScalingActive::FailedGetMetric(MetricType::Object) => "FailedGetObjectMetric",
            ScalingActive::FailedGetMetric(MetricType::External) => "FailedGetExternalMetric",
        });
        let limited = self.scaling_limited.map_or("", |reason| match reason {
            ScalingLimited::DesiredWithinRange => "DesiredWithinRange",
            ScalingLimited::ScaleUpLimit => "ScaleUpLimit",
            ScalingLimited::ScaleDownLimit => "ScaleDownLimit",
            ScalingLimited::TooManyReplicas => "TooManyReplicas",
            ScalingLimited::TooFewReplicas => "TooFewReplicas",
        });
        [able, active, limited]
    }
}
