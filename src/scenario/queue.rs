//! The scenario's queue, checked and with its defaults.

use super::cluster::within;
use super::settings::QueueSettings;
use crate::base::decode::Fault;
use crate::base::units::{Amount, Replicas, Seconds};
use crate::sim::{Capacity, Queue};

pub const MAX_PARTITIONS: u32 = 100_000;

/// `arrivals` is the index of that signal.
pub fn queue(settings: &QueueSettings, arrivals: usize) -> Result<Queue, Fault> {
    let thousandths = |key, value, least| {
        within(key, value, least..=1e12).map(|value| Amount(1000).scaled(value))
    };
    let partitions = match settings.partitions {
        Some(count) => Replicas(within("queue.partitions", count, 1..=MAX_PARTITIONS)?.into()),
        None => Replicas::MAX,
    };
    Ok(Queue {
        capacity: Capacity {
            signal: arrivals,
            per_pod: thousandths("queue.ratePerPod", settings.rate_per_pod, 0.001)?,
        },
        partitions,
        initial_backlog: thousandths("queue.initialBacklog", settings.initial_backlog, 0.0)?,
        max_wait: settings.max_wait_seconds.map(|bound| Seconds(bound.into())),
        cpu_per_message: within("queue.cpuPerMessage", settings.cpu_per_message, 0.0..=1e6)?,
    })
}
