//! The names of the series that record what the cluster did, and are not load.

/// The signal with the replica count that the cluster really had.
pub const RECORDED_REPLICAS: &str = "actual_replicas";

/// The signal with the number of those replicas that were Ready.
pub const RECORDED_READY: &str = "actual_ready_replicas";

/// The signal with the recorded latency, in seconds.
pub const LATENCY: &str = "latency";
