//! The scenario's numbers, checked and with their defaults: timing, flags, nodes and the queue.

use std::fmt::Display;
use std::ops::RangeInclusive;

use super::pod::Pod;
use super::settings::{NodeSettings, QueueSettings, Settings};
use crate::autoscaler::hpa::Flags;
use crate::base::decode::Fault;
use crate::base::error::{ErrorKind, error};
use crate::base::path::KeyPath;
use crate::base::units::{Amount, Replicas, Seconds};
use crate::base::words;
use crate::kube::pod::Resource;
use crate::sim::{Capacity, NodePool, Queue, Timing};

/// Nine years at 15 s. A timeline holds a row for each.
const MAX_RECONCILES: i64 = 20_000_000;
/// Of KEDA's polls, and of a queue's readings.
const MAX_INSTANTS: i64 = 100_000_000;
const MAX_OUTAGES: usize = 1000;
const MAX_PARTITIONS: u32 = 100_000;
const DAY: u32 = 86_400;

#[derive(Debug, Clone)]
pub struct Cluster {
    pub timing: Timing,
    pub flags: Flags,
    pub tolerance: f64,
    pub pending: Seconds,
    pub startup: Seconds,
    pub nodes: Option<NodePool>,
}

/// `value`, if it is in the range that the scenario's `key` allows.
pub fn within<T: PartialOrd + Display>(
    key: impl Display,
    value: T,
    range: RangeInclusive<T>,
) -> Result<T, Fault> {
    if range.contains(&value) {
        return Ok(value);
    }
    Err(Fault::fatal(
        KeyPath::of(&key.to_string()),
        error!(
            "is {value}, and must be {} to {}",
            range.start(),
            range.end()
        ),
    ))
}

fn seconds(key: &str, value: Option<u32>, default: u32, least: u32) -> Result<Seconds, Fault> {
    within(key, value.unwrap_or(default), least..=DAY).map(|value| Seconds(value.into()))
}

impl Cluster {
    pub fn new(settings: &Settings, pod: &Pod) -> Result<Self, Fault> {
        let Settings {
            pods,
            metrics,
            controller,
            ..
        } = settings;
        let release = controller.version.as_deref().map(str::parse).transpose();
        within(
            "initialReplicas",
            settings.initial_replicas.unwrap_or(0),
            0..=Replicas::MAX.0 as u32,
        )?;
        within("metrics.outages", metrics.outages.len(), 0..=MAX_OUTAGES)?;
        for (index, outage) in metrics.outages.iter().enumerate() {
            within(
                format_args!("metrics.outages[{index}].toSeconds"),
                outage.to_seconds,
                outage.from_seconds..=u32::MAX,
            )?;
        }
        for (name, container) in &pods.containers {
            within(
                KeyPath::of("pods.containers")
                    .key(name)
                    .key("warmupSeconds"),
                container.warmup_seconds.unwrap_or(0),
                0..=DAY,
            )?;
        }
        for (name, trigger) in &settings.triggers {
            within(
                KeyPath::of("triggers").key(name).key("partitions"),
                trigger.partitions.unwrap_or(1),
                1..=MAX_PARTITIONS,
            )?;
        }
        for (score, &bound) in &settings.objectives {
            let most = if score.name().ends_with("_share") {
                1.0
            } else {
                1e15
            };
            within(
                format_args!("objectives.{}", score.name()),
                bound,
                0.0..=most,
            )?;
        }
        if let Some(prices) = &settings.prices {
            within("prices.coreHour", prices.core_hour, 0.0..=1e9)?;
            within("prices.gibHour", prices.gib_hour, 0.0..=1e9)?;
        }
        Ok(Self {
            timing: Timing {
                sync_period: seconds(
                    "controller.syncPeriodSeconds",
                    controller.sync_period_seconds,
                    15,
                    1,
                )?,
                phase: seconds("controller.phaseSeconds", controller.phase_seconds, 0, 0)?,
                reading_interval: seconds(
                    "metrics.intervalSeconds",
                    metrics.interval_seconds,
                    15,
                    1,
                )?,
                reading_delay: seconds("metrics.delaySeconds", metrics.delay_seconds, 0, 0)?,
            },
            flags: Flags {
                release: release
                    .map_err(|error| Fault::fatal(KeyPath::of("controller.version"), error))?
                    .unwrap_or_default(),
                downscale_stabilization: seconds(
                    "controller.downscaleStabilizationSeconds",
                    controller.downscale_stabilization_seconds,
                    300,
                    0,
                )?,
                cpu_initialization_period: seconds(
                    "controller.cpuInitializationPeriodSeconds",
                    controller.cpu_initialization_period_seconds,
                    300,
                    0,
                )?,
                initial_readiness_delay: seconds(
                    "controller.initialReadinessDelaySeconds",
                    controller.initial_readiness_delay_seconds,
                    30,
                    0,
                )?,
            },
            tolerance: within(
                "controller.tolerance",
                controller.tolerance.unwrap_or(0.1),
                0.0..=1000.0,
            )?,
            pending: seconds("pods.pendingSeconds", pods.pending_seconds, 15, 0)?,
            startup: within(
                "pods.startupSeconds",
                pod.startup(),
                Seconds::ZERO..=Seconds::DAY,
            )?,
            nodes: settings
                .nodes
                .as_ref()
                .map(|nodes| node_pool(nodes, pod))
                .transpose()?,
        })
    }

    /// Refuses a run that has no reconcile, or too many steps. `finest` is the shortest period of anything else.
    pub fn check_length(&self, end: Seconds, finest: Option<Seconds>) -> Result<(), Fault> {
        let too_long = |count: i64, what, limit| {
            let error = error!(
                "a run of {} has {count} {what}, beyond the limit of {limit}",
                words::duration(end.as_f64())
            );
            Err(Fault::fatal(
                KeyPath::of("trace"),
                error
                    .help("check the unit of its times, or cut it with --from and --to")
                    .of_kind(ErrorKind::Limit),
            ))
        };
        within(
            "controller.phaseSeconds",
            self.timing.phase,
            Seconds::ZERO..=end,
        )?;
        match (
            self.timing.reconciles(end),
            finest.map_or(0, |period| end.0 / period.0),
        ) {
            (reconciles, _) if reconciles > MAX_RECONCILES => {
                too_long(reconciles, "reconciles", MAX_RECONCILES)
            }
            (_, instants) if instants > MAX_INSTANTS => {
                too_long(instants, "polls or readings", MAX_INSTANTS)
            }
            _ => Ok(()),
        }
    }
}

fn node_pool(nodes: &NodeSettings, pod: &Pod) -> Result<NodePool, Fault> {
    let refuse = |error| Fault::fatal(KeyPath::of("nodes.allocatable"), error);
    let fits = |resource| {
        let (room, reserved) = (
            nodes.allocatable.resources().get(resource)?,
            pod.spec.reserved(resource),
        );
        room.0.checked_div(reserved.0)
    };
    let by_size = Resource::BOTH.into_iter().filter_map(fits).min();
    let by_size =
        by_size.ok_or_else(|| refuse(error!("needs cpu or memory, and a pod that requests it")))?;
    if by_size == 0 {
        return Err(refuse(error!("is too small for one pod")));
    }
    let max_nodes = within(
        "nodes.maxNodes",
        nodes.max_nodes.unwrap_or(5000),
        nodes.min_nodes.max(1)..=1_000_000,
    )?;
    Ok(NodePool {
        pods_per_node: Replicas(
            by_size
                .min(within("nodes.maxPods", nodes.max_pods.unwrap_or(110), 1..=100_000)?.into()),
        ),
        spare_pods: Replicas(nodes.spare_pods.into()),
        min_nodes: nodes.min_nodes.into(),
        max_nodes: max_nodes.into(),
        startup: seconds("nodes.startupSeconds", nodes.startup_seconds, 120, 0)?,
        scale_down_delay: seconds(
            "nodes.scaleDownDelaySeconds",
            nodes.scale_down_delay_seconds,
            600,
            0,
        )?,
    })
}

/// `arrivals` is the index of that signal.
pub fn queue(settings: &QueueSettings, arrivals: usize) -> Result<Queue, Fault> {
    let thousandths = |key, value, least| {
        within(key, value, least..=1e12).map(|value| Amount(1000).scaled(value))
    };
    let partitions = settings
        .partitions
        .map(|count| within("queue.partitions", count, 1..=MAX_PARTITIONS))
        .transpose()?;
    Ok(Queue {
        capacity: Capacity {
            signal: arrivals,
            per_pod: thousandths("queue.ratePerPod", settings.rate_per_pod, 0.001)?,
        },
        partitions: partitions.map_or(Replicas::MAX, |count| Replicas(count.into())),
        initial_backlog: thousandths("queue.initialBacklog", settings.initial_backlog, 0.0)?,
        max_wait: settings.max_wait_seconds.map(|bound| Seconds(bound.into())),
        cpu_per_message: within("queue.cpuPerMessage", settings.cpu_per_message, 0.0..=1e6)?,
    })
}
