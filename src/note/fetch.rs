//! What a user should know about what was fetched from Prometheus.

/// An assumption or a warning about what was fetched from Prometheus.
#[derive(Debug, Clone, PartialEq, serde::Serialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
#[non_exhaustive]
pub enum FetchNote {
    /// Prometheus has usage for a container that the manifests lack, and it was left out.
    UnknownContainer {
        /// The container's name.
        container: String,
    },
    /// The CPU that a container uses with no load, which was taken out of its demand.
    IdleCpu {
        /// The container's name.
        container: String,
        /// What it uses in one pod.
        millicores: i64,
        /// Whether changes of the replica count showed the amount. If not, it is a guess.
        is_measured: bool,
    },
    /// The memory that a container uses with no load, which was taken out of its demand.
    IdleMemory {
        /// The container's name.
        container: String,
        /// What it uses in one pod.
        mebibytes: i64,
        /// Whether changes of the replica count showed the amount. If not, it is a guess.
        is_measured: bool,
    },
    /// The autoscaler has a metric for which no query is known, or whose query gave nothing.
    MetricNotFetched {
        /// The name of the metric's signal.
        signal: String,
    },
    /// A container that the manifests lack was added to the scenario.
    ContainerAdded {
        /// The container's name.
        container: String,
        /// Each as `RESOURCE=QUANTITY`.
        requests: Vec<String>,
    },
    /// Pods with names like the workload's belong to another, and were left out.
    OtherPods {
        /// How many they are.
        pods: usize,
        /// The name of one.
        example: String,
    },
    /// No pod started in the range, so nothing about new pods was measured.
    NoPodStarted,
    /// The time from a pod's creation until its main container runs.
    Pending {
        /// That time.
        seconds: Measurement,
    },
    /// Nothing says when the pods were created.
    PendingNotMeasured,
    /// The time from running to Ready.
    Startup {
        /// That time.
        seconds: Measurement,
        /// Readiness was not recorded, so a change in the pods' CPU dated it.
        is_from_cpu: bool,
    },
    /// Readiness was not recorded, and the CPU of new pods does not show it.
    StartupNotMeasured {
        /// How many pods started.
        pods: usize,
    },
    /// The CPU that a container uses until its pod is Ready.
    StartupCpu {
        /// The container's name.
        container: String,
        /// What it uses in one pod.
        cores: Measurement,
    },
    /// The CPU that a container uses for itself once its pod is Ready.
    Warmup {
        /// The container's name.
        container: String,
        /// For how long.
        seconds: Measurement,
        /// What it uses in one pod, in place of its idle use.
        cores: Measurement,
    },
    /// New pods used more CPU than the others for as long as they were followed.
    NeverSettles {
        /// The container's name.
        container: String,
    },
    /// Deploys were found, and written as disruptions.
    Rollouts {
        /// When each began.
        unix_seconds: Vec<i64>,
    },
    /// The HPA could not read its metrics at times, which were written as outages.
    Outages {
        /// How many times.
        outages: usize,
        /// Their length together.
        total_seconds: i64,
        /// When the first began.
        first_unix_seconds: i64,
    },
    /// A count of pods comes from cAdvisor, since kube-state-metrics lacks it.
    CountFromContainers {
        /// The count's signal.
        signal: String,
    },
    /// Times without any pod were taken for a scale to zero, which nothing confirms.
    GapsAreZeroReplicas,
    /// Some signals have samples for only part of the range.
    PartOfRange {
        /// Their names.
        signals: Vec<String>,
        /// The time that has samples.
        covered_seconds: i64,
        /// The length of the range.
        asked_seconds: i64,
        /// The time of the first sample.
        first_unix_seconds: i64,
    },
    /// A trigger's own query was sent without a label that the user matches on.
    TriggerNotMatched {
        /// The trigger's signal.
        signal: String,
        /// The label.
        label: String,
    },
    /// A trigger reads a queue, whose arrivals and rate for each pod are needed.
    QueueNotFetched {
        /// The trigger's signal.
        signal: String,
        /// Where those are likely to be found.
        queries: QueueQueries,
    },
}

/// A value that was measured on new pods, and how much they differ.
#[derive(Debug, Clone, Copy, PartialEq, serde::Serialize)]
#[non_exhaustive]
pub struct Measurement {
    /// The value for a usual pod.
    pub value: f64,
    /// How many pods showed it.
    pub pods: usize,
    /// The 10th percentile of the pods' own values.
    pub low: f64,
    /// Their 90th percentile.
    pub high: f64,
}

/// PromQL for a queue, in messages a second.
#[derive(Debug, Clone, PartialEq, serde::Serialize)]
#[non_exhaustive]
pub struct QueueQueries {
    /// What is sent to it.
    pub arrivals: String,
    /// What all the pods together take from it.
    pub drained: String,
}

impl From<FetchNote> for super::Note {
    fn from(note: FetchNote) -> Self {
        Self::Fetch(note)
    }
}
