//! What a user should know about the simulation of a Knative Service.

/// An assumption or a warning about a Knative Service.
#[derive(Debug, Clone, PartialEq, serde::Serialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
#[non_exhaustive]
pub enum KnativeNote {
    /// The cluster's `config-autoscaler` has Knative's defaults.
    DefaultAutoscalerConfig,
    /// Requests that the activator would hold back count as overload.
    NoActivatorBuffer,
    /// Concurrency is replayed as it was recorded, and does not grow when requests slow down.
    NoLatencyFeedback,
    /// A rollout replaces pods as a Deployment does, where Knative starts a second revision.
    RolloutWithinRevision,
    /// The scenario has settings of the HPA's controller, or of its readings, which do not apply.
    HpaTimingIgnored,
}

impl From<KnativeNote> for super::Note {
    fn from(note: KnativeNote) -> Self {
        Self::Knative(note)
    }
}
