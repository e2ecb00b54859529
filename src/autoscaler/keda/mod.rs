//! KEDA.

mod poll;

pub use poll::{Activity, PartitionCap, Poller, Reason, Write};
