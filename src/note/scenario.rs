//! What a user should know about a scenario.

/// An assumption or a warning about a scenario.
#[derive(Debug, Clone, PartialEq, serde::Serialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
#[non_exhaustive]
pub enum ScenarioNote {
    /// `pods.capacity` says how much of a signal one Ready pod serves.
    StatedCapacity {
        /// The signal's name.
        signal: String,
        /// In cores, bytes or the signal's unit.
        per_pod: f64,
    },
    /// One Ready pod is taken to serve the main container's request, less its idle use.
    DefaultCapacity {
        /// The signal's name.
        signal: String,
        /// In cores.
        per_pod: f64,
    },
    /// A signal is so small beside one pod that its unit is probably wrong.
    TinyPeak {
        /// The signal's name.
        signal: String,
        /// In cores, bytes or the signal's unit.
        peak: f64,
    },
    /// The HPA scales on memory, and an idle pod is taken to hold none.
    NoIdleMemory {
        /// The main container.
        container: String,
    },
    /// The scenario does not say what overload is.
    OverloadNotScored {
        /// With a queue, an acceptable wait is missing. Without one, a capacity is.
        has_queue: bool,
        /// A signal that could be given a capacity.
        signal: Option<String>,
    },
    /// The peak needs over ten times the maximum, so the trace's unit is probably wrong.
    PeakFarAboveMaximum {
        /// The pods that the peak needs.
        needed: i64,
        /// The most that the autoscaler allows.
        max_replicas: i64,
    },
    /// No `pods.pendingSeconds` is stated.
    PendingTime {
        /// How long a new pod is Pending.
        seconds: i64,
    },
    /// No `pods.startupSeconds` is stated.
    StartupTime {
        /// From running to Ready.
        seconds: i64,
        /// The time comes from the pod's probes, not from the default.
        follows_probes: bool,
    },
    /// No `initialReplicas` is stated, so the run starts with enough pods for the first sample.
    InitialReplicas {
        /// The pods at the start.
        replicas: i64,
    },
    /// Istio adds a container that the manifest does not show.
    InjectedProxy,
    /// What the `nodes` block comes to.
    NodePool {
        /// The pods that fit on one node.
        pods_per_node: i64,
        /// From ordering a node until it takes pods.
        startup_seconds: i64,
        /// How long a node stands empty before it leaves.
        scale_down_delay_seconds: i64,
    },
    /// No `controller.version` is stated.
    DefaultRelease {
        /// The Kubernetes release, such as `1.34`.
        release: String,
    },
    /// The release has not been checked against a recording of its controller.
    UnrecordedRelease {
        /// The Kubernetes release, such as `1.34`.
        release: String,
    },
    /// A field needs a feature gate that is off by default, and is simulated as on.
    GatedField {
        /// The field, as the sentence names it.
        field: &'static str,
        /// The feature gate's name.
        gate: &'static str,
        /// The Kubernetes release, such as `1.34`.
        release: String,
    },
    /// The release does not have a field, so the field is ignored.
    FieldNotInRelease {
        /// The field, as the sentence names it.
        field: &'static str,
        /// The Kubernetes release, such as `1.34`.
        release: String,
    },
    /// The settings give the HPA a `behavior`, which switches the controller's algorithm.
    CreatesBehavior,
    /// The API server would refuse the manifest, though its meaning is plain.
    InvalidManifest {
        /// The manifest's file.
        file: String,
        /// The line of the fault, if it is known.
        line: Option<u64>,
        /// The field, and what is wrong with it.
        fault: String,
    },
    /// An annotation that should hold JSON does not, and is ignored.
    MalformedAnnotation {
        /// The annotation's name.
        key: String,
    },
    /// The controller can never compute a metric.
    UnusableMetric {
        /// The metric's name.
        metric: String,
        /// Why it cannot.
        reason: &'static str,
    },
    /// An outage names a metric that the HPA does not read.
    UnreadOutage {
        /// Its position in `metrics.outages`.
        index: usize,
        /// The metric's name.
        metric: String,
    },
    /// A metric looks like a queue's recorded length, which more pods will not lower.
    RecordedQueueLength {
        /// The metric's name.
        metric: String,
    },
    /// These metrics read the simulated queue's backlog.
    BacklogFeeds {
        /// Their names.
        metrics: Vec<String>,
    },
    /// The scenario has a queue that no metric depends on.
    UnreadQueue,
    /// The queue has partitions, and no pause is stated for a rebalance.
    FreeRebalance,
    /// The queue's messages take so long that each is followed as a job.
    LongJobs {
        /// How long one takes.
        job_seconds: f64,
        /// How long a stopped pod may go on with its job.
        grace_period_seconds: i64,
        /// Whether the backlog includes the jobs that pods are working on.
        counts_in_progress: bool,
    },
    /// There are too many long jobs to follow each, so they are treated as a flow.
    TooManyJobs {
        /// The most that are followed.
        limit: u64,
    },
    /// The HPA that KEDA generates has no `behavior`.
    KedaWithoutBehavior,
    /// An annotation pauses the ScaledObject.
    Paused,
    /// KEDA ignores the `fallback`, since the formula's target is not a whole number.
    FallbackIgnored,
    /// The scenario supplies the result of `scalingModifiers`, so its formula is not evaluated.
    SuppliedFormulaResult {
        /// The signal that stands for its result.
        signal: &'static str,
    },
    /// The formula's result is negative or not finite at times, and is then taken as 0.
    UnusableFormulaResult {
        /// Whether the first such result is a negative number.
        is_negative: bool,
        /// When that comes, since the start of the run.
        first_at_seconds: i64,
        /// When the run starts, if the trace has dates.
        start_unix_seconds: Option<i64>,
    },
    /// By its `mode`, a trigger reads the rate at which messages come to the simulated queue.
    ArrivalRateFeeds {
        /// The trigger's name.
        trigger: String,
    },
    /// By its `mode`, a trigger reads the age of the simulated queue's oldest message.
    OldestAgeFeeds {
        /// The trigger's name.
        trigger: String,
    },
    /// A cron trigger meets a trace without dates, which is taken to start on a Monday.
    CronWithoutDates,
    /// A Kafka trigger's lag is not capped, since its topic's partitions are not stated.
    UnknownPartitions,
    /// For `limitToPartitionsWithLag`, every partition is taken to have lag.
    EveryPartitionLags,
    /// Several unnamed triggers of one type read the same signal.
    SharedTriggerSignal {
        /// The signal that they share.
        signal: String,
        /// A signal that only the first of them would read.
        distinct_name: String,
    },
    /// `trace.signals` binds a signal that nothing reads.
    UnreadSignal {
        /// The signal that is bound.
        signal: String,
        /// The signals that are read.
        in_use: Vec<String>,
    },
    /// A series is named for a container that the pod does not have.
    UnknownContainer {
        /// The series' name.
        series: String,
    },
    /// The run starts after the first sample, once every signal has a value.
    LateStart {
        /// How much of the trace is passed over.
        seconds: i64,
    },
    /// A signal has stretches without a sample, in which its last value holds.
    Gaps {
        /// The signal's name.
        signal: String,
        /// How many there are.
        gaps: usize,
        /// Their length together.
        total_seconds: i64,
        /// The length of the longest.
        longest_seconds: i64,
        /// When the longest begins, since the start of the run.
        longest_from_seconds: i64,
        /// When the run starts, if the trace has dates.
        start_unix_seconds: Option<i64>,
    },
    /// A signal has different values within one second, of which the last stands.
    RepeatedSeconds {
        /// The signal's name.
        signal: String,
        /// The samples that gave way.
        samples: usize,
    },
    /// A stretch is excluded, and ordinary load takes its place.
    Excluded {
        /// When it begins, since the start of the run.
        from_seconds: i64,
        /// When it ends.
        to_seconds: i64,
        /// When the run starts, if the trace has dates.
        start_unix_seconds: Option<i64>,
        /// How many days later the load that replaces it begins; negative for an earlier day. None
        /// if a straight line replaces it.
        days_to_replacement: Option<i64>,
    },
    /// The recorded replica count has fractions, which are rounded.
    FractionalReplicas,
    /// No series is bound to a signal, so there is no load.
    NoSignal {
        /// The series that the trace has.
        series: Vec<String>,
    },
    /// The samples are too far apart to show the bursts that an HPA reacts to.
    CoarseSamples {
        /// The usual time between samples.
        step_seconds: i64,
        /// The time between the readings that the HPA sees.
        reading_interval_seconds: i64,
    },
}

impl From<ScenarioNote> for super::Note {
    fn from(note: ScenarioNote) -> Self {
        Self::Scenario(note)
    }
}
