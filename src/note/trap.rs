//! Settings that are valid, and do not do what their author expects.

use serde::Serialize;

/// A setting that the API server accepts, and that does not do what its author expects. Its `Display` says why.
#[derive(Debug, Clone, PartialEq, Serialize, strum::IntoStaticStr)]
#[serde(tag = "kind", rename_all = "snake_case")]
#[strum(serialize_all = "kebab-case")]
#[non_exhaustive]
pub enum Trap {
    /// Current clusters no longer serve the autoscaler's apiVersion.
    #[non_exhaustive]
    RemovedVersion {
        /// That version.
        api_version: String,
        /// The Kubernetes release that removed it.
        removed_in: String,
    },
    /// An annotation that stands for a field holds malformed JSON, so the API server ignores it.
    IgnoredAnnotation,
    /// The cluster's release lacks a field, or has it behind a feature gate that is off by default.
    #[non_exhaustive]
    GatedField {
        /// The cluster's release.
        release: String,
        /// The field's name.
        field: String,
        /// The feature gate. None if the release does not have the field at all.
        gate: Option<String>,
        /// Whether the API server refuses the object, instead of dropping the field.
        is_refused: bool,
    },
    /// The workload that the autoscaler scales is not among the manifests, so it could not be checked.
    #[non_exhaustive]
    AbsentTarget {
        /// The workload's kind and name.
        target: String,
    },
    /// The workload sets `replicas`, so applying it undoes the autoscaler's work.
    #[non_exhaustive]
    ReplicasOnTarget {
        /// The workload's kind and name.
        target: String,
        /// The field's value, as JSON.
        replicas: String,
    },
    /// Two autoscalers scale one workload, which stops both.
    #[non_exhaustive]
    TwoAutoscalers {
        /// The workload's kind and name.
        target: String,
        /// The other autoscaler's kind and name.
        other: String,
    },
    /// A Percent policy limits scaling up from zero replicas to zero.
    #[non_exhaustive]
    PercentFromZero {
        /// The policy's value.
        percent: i64,
    },
    /// A probe kills the main container before it has booted.
    #[non_exhaustive]
    ProbeBudget {
        /// The container's name.
        container: String,
        /// How long the probe lets it fail.
        budget_seconds: i64,
        /// How long it takes to boot.
        boot_seconds: i64,
        /// Whether the boot time was not stated, and is inferred from the readiness probe.
        is_inferred: bool,
    },
    /// A metric names a container that the pod does not have.
    #[strum(serialize = "missing-request")]
    #[non_exhaustive]
    MissingContainer {
        /// The name in the metric.
        container: String,
        /// The containers that the pod has.
        containers: Vec<String>,
    },
    /// A utilization target is a share of a request that some containers do not make.
    #[non_exhaustive]
    MissingRequest {
        /// The containers without it.
        containers: Vec<String>,
        /// `cpu` or `memory`.
        resource: String,
        /// The target utilization.
        target_percent: f64,
    },
    /// A limit keeps utilization from ever rising far enough above the target to scale up.
    #[non_exhaustive]
    UnreachableTarget {
        /// How high utilization can go.
        ceiling: UtilizationCeiling,
        /// The target utilization.
        target_percent: f64,
        /// The target with its tolerance, which utilization must exceed.
        threshold_percent: f64,
    },
    /// A CPU limit keeps utilization so near the target that each step up is small.
    #[non_exhaustive]
    SlowTarget {
        /// How high utilization can go.
        ceiling: UtilizationCeiling,
        /// The target utilization.
        target_percent: f64,
        /// The most that one step adds, as a share of the replicas.
        largest_step: f64,
        /// The steps that it takes to double the replicas.
        steps_to_double: f64,
    },
    /// Idle sidecars' requests make the pod's utilization lower than the main container's.
    SidecarDilution(Dilution),
    /// A memory metric blocks scaling down, since memory seldom falls with load.
    #[non_exhaustive]
    MemoryTarget {
        /// The memory that a pod must fall below. None if the request is not known.
        threshold: Option<ResourceAmount>,
        /// The same as a percentage of the request, if the target is a utilization.
        threshold_percent: Option<f64>,
        /// What an idle pod holds, if that is stated.
        idle: Option<ResourceAmount>,
    },
    /// A ScaledObject's `cooldownPeriod` only times the step to zero, and seems meant to time all scaling down.
    #[non_exhaustive]
    CooldownIsNotTheWindow {
        /// The cooldown period.
        cooldown_seconds: i64,
        /// The stabilization window, which times the other steps.
        window_seconds: i64,
        /// The `minReplicaCount`, if it rules out the step to zero.
        min_replicas: Option<i64>,
    },
    /// KEDA caps a Kafka lag so that the tolerance keeps the replicas short of the partition count.
    #[non_exhaustive]
    ShortOfPartitions {
        /// The partition count.
        partitions: i64,
        /// Whether that count was not stated, and is inferred from `maxReplicaCount`.
        is_inferred: bool,
        /// The lowest count from which it does not scale up.
        lowest_stuck: i64,
        /// The tolerance for scaling up.
        tolerance: f64,
    },
    /// KEDA can scale back to zero before the first pod is Ready.
    #[non_exhaustive]
    CooldownBeforeReady {
        /// The cooldown period.
        cooldown_seconds: i64,
        /// The time from a pod's creation to Ready.
        ready_seconds: i64,
    },
    /// The workload's selector matches other workloads' pods, which the HPA then measures too.
    #[non_exhaustive]
    SharedSelector {
        /// The kind and name of each, up to ten.
        others: Vec<String>,
    },
    /// A VerticalPodAutoscaler sets the CPU request that a utilization target is a share of.
    #[non_exhaustive]
    VpaOnCpu {
        /// Its name.
        vpa: String,
    },
    /// A VerticalPodAutoscaler sets the memory request that a utilization target is a share of.
    #[non_exhaustive]
    VpaOnMemory {
        /// Its name.
        vpa: String,
    },
    /// A PodDisruptionBudget allows no eviction while the autoscaler is at its minimum.
    #[non_exhaustive]
    BudgetBlocksDrain {
        /// Its name.
        budget: String,
        /// What it sets, such as `minAvailable: 4`.
        setting: String,
        /// The fewest replicas at which it allows an eviction. None if no count does.
        least_replicas: Option<i64>,
        /// The fewest replicas, above zero, that the autoscaler may keep.
        lowest_replicas: i64,
        /// `minReplicas` or `minReplicaCount`.
        minimum_key: String,
    },
    /// The object is a ScaledJob, so it could not be checked.
    ScaledJob,
    /// The manifests were checked without the patches of a kustomization among them.
    #[non_exhaustive]
    UnappliedPatches {
        /// The command that applies them.
        command: String,
    },
}

/// The utilization that a pod shows when its main container is at its limit.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct UtilizationCeiling {
    /// The container's name.
    pub container: String,
    /// Its limit.
    pub limit: ResourceAmount,
    /// The request that utilization is a share of.
    pub request: ResourceAmount,
    /// The utilization.
    pub percent: f64,
    /// The highest target that leaves room to scale up quickly.
    pub advised_target_percent: f64,
}

/// How far idle sidecars lower a pod's utilization.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Dilution {
    /// The sidecars' names.
    pub sidecars: Vec<String>,
    /// What they request together.
    pub sidecar_request: ResourceAmount,
    /// The main container's name.
    pub container: String,
    /// What it requests.
    pub request: ResourceAmount,
    /// The target utilization of the pod.
    pub target_percent: f64,
    /// The main container's utilization when the pod reaches that target.
    pub container_percent: f64,
}

/// An amount of CPU or of memory.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum ResourceAmount {
    /// Of CPU.
    Millicores(i64),
    /// Of memory.
    Bytes(i64),
}

impl Trap {
    /// The name of the rule that finds it, such as `probe-budget`.
    pub fn rule(&self) -> &'static str {
        self.into()
    }
}
