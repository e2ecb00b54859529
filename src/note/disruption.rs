//! What a user should know about disruptions, and about how pods come and go.

/// An assumption or a warning about disruptions, or about how pods come and go.
#[derive(Debug, Clone, PartialEq, serde::Serialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
#[non_exhaustive]
pub enum DisruptionNote {
    /// Some disruptions never happen, since their times fall outside the run.
    OutsideRun {
        /// Their positions in `disruptions`.
        indices: Vec<usize>,
        /// The length of the run.
        run_seconds: i64,
        /// When the run starts, if the trace has dates.
        start_unix_seconds: Option<i64>,
    },
    /// In some of a sweep's configurations, a disruption falls outside the run.
    SweptOutsideRun,
    /// A disruption goes by the calendar, and the trace has no dates, so it starts on a Monday.
    CalendarWithoutDates,
    /// The manifests do not hold the workload, so a rollout has a Deployment's default strategy.
    DefaultStrategy,
    /// The manifests do not hold the StatefulSet, which is taken to have the default policy.
    DefaultPodManagement,
    /// The workload asks something of a rollout that is not simulated.
    RolloutNotModelled {
        /// What it asks.
        feature: UnmodelledRollout,
    },
    /// The workload's strategy cannot be read, which matters little without a rollout.
    UnreadableStrategy {
        /// The place, the field, and what is wrong with it.
        fault: String,
    },
    /// No `pods.terminatingSeconds` is stated, so an ordered StatefulSet's pods take their whole
    /// grace period to stop.
    StopsInGracePeriod {
        /// The pod's `terminationGracePeriodSeconds`.
        seconds: i64,
    },
    /// No `pods.terminatingSeconds` is stated, so the pods that a rollout deletes are gone at once.
    StopsAtOnce,
    /// No `pods.loadHalfLifeSeconds` is stated, so a pod has its full share as soon as it is Ready.
    LoadSpreadsAtOnce,
    /// A benchmark's fixed count and optimum face no disruption, and nothing slows their pods.
    UndisruptedReferences,
}

/// Something that a workload's manifest asks of a rollout, and that is not simulated.
#[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum UnmodelledRollout {
    /// `spec.paused`.
    Paused,
    /// A StatefulSet's update strategy OnDelete.
    OnDelete,
    /// A StatefulSet's update strategy that is neither RollingUpdate nor OnDelete.
    OtherUpdateStrategy,
    /// A StatefulSet's `partition`.
    Partition,
    /// A StatefulSet's `maxUnavailable`.
    SeveralUnavailable,
    /// An Argo Rollout's canary steps.
    CanarySteps,
    /// An Argo Rollout's blue-green strategy.
    BlueGreen,
    /// A ReplicaSet or a ReplicationController, which has no rollouts.
    BareReplicaSet,
    /// A kind whose controller is not known.
    OtherKind,
}

impl From<DisruptionNote> for super::Note {
    fn from(note: DisruptionNote) -> Self {
        Self::Disruption(note)
    }
}
