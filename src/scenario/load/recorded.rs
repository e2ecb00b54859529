//! The names of the series that record what the cluster did, and are not load.

/// The signal with the replica count that the cluster really had.
pub const RECORDED_REPLICAS: &str = "actual_replicas";

/// The signal with the number of those replicas that were Ready.
pub const RECORDED_READY: &str = "actual_ready_replicas";

/// The signal with the recorded latency, in seconds.
pub const LATENCY: &str = "latency";

/// The signal with the running total of the containers' restarts.
pub const RECORDED_RESTARTS: &str = "actual_restarts";

/// The signal with the running total of the restarts that followed a kill for want of memory.
pub const RECORDED_OOM_KILLS: &str = "actual_oom_kills";

/// All of the above.
pub const RECORDS: [&str; 5] = [
    RECORDED_REPLICAS,
    RECORDED_READY,
    LATENCY,
    RECORDED_RESTARTS,
    RECORDED_OOM_KILLS,
];
