//! What a user should know about a backtest, a sweep or a tuning.

/// An assumption or a warning about a backtest, a sweep or a tuning.
#[derive(Debug, Clone, PartialEq, serde::Serialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
#[non_exhaustive]
pub enum StudyNote {
    /// No objective limits a shortage of pods, so a limit on `overload_share` is assumed.
    DefaultObjective {
        /// The limit.
        overload_share: f64,
    },
    /// A backtest starts with as many pods as the recording does.
    StartsAsRecorded {
        /// How many.
        replicas: i64,
    },
    /// The fitted scenario refers to standard input, which cannot be read again.
    FittedFromStandardInput,
    /// Overload is not scored, so a sweep's front trades cost against scale events.
    FrontWithoutOverload {
        /// What to set for overload to be scored.
        remedy: String,
    },
    /// A sweep varies the pods' requests, which pod-hours take no account of.
    RequestsVary,
    /// The scenario has no `prices`.
    DefaultPrices {
        /// For one requested core.
        core_hour: f64,
        /// For one requested GiB.
        gib_hour: f64,
    },
    /// A sidecar's idle request makes the main container run above the pod's CPU target.
    DilutedTarget {
        /// The main container.
        container: String,
        /// The target for the whole pod.
        target_percent: i64,
        /// The main container's own utilization when the pod is on that target.
        container_percent: i64,
    },
    /// The `sweep` block varies something outside the autoscaler, which tuning leaves alone.
    NotAnAutoscalerField {
        /// Its path.
        key: String,
    },
    /// Tuning leaves out values that need a feature gate that is off by default.
    GatedValuesLeftOut {
        /// The path of the setting.
        key: String,
        /// The Kubernetes release.
        release: String,
    },
    /// Tuning leaves a resource's target alone, since no score would show that it was too high.
    TargetWithoutCapacity {
        /// The resource's name.
        resource: String,
    },
    /// A metric or trigger that the scenario removes stays in the recommended manifest.
    MetricNotSimulated {
        /// Its path.
        key: String,
    },
    /// The recommended manifest includes the scenario's own overrides.
    OverridesIncluded {
        /// Their paths.
        keys: Vec<String>,
    },
    /// The recommended manifest sets off a lint rule that today's does not.
    NewLintWarning {
        /// The path of the key at fault.
        key: String,
        /// What lint will find there.
        trap: super::Trap,
    },
}

impl From<StudyNote> for super::Note {
    fn from(note: StudyNote) -> Self {
        Self::Study(note)
    }
}
