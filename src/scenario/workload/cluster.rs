//! The scenario's numbers, checked and with their defaults: timing, flags and nodes.

use super::pod::Pod;
use super::queue::MAX_PARTITIONS;
use crate::autoscaler::hpa::Flags;
use crate::base::decode::Fault;
use crate::base::error::{ErrorKind, error};
use crate::base::path::KeyPath;
use crate::base::units::{Replicas, Seconds};
use crate::base::words;
use crate::kube::workload::pod::Resource;
use crate::scenario::input::range::within;
use crate::scenario::input::settings::{ControllerSettings, NodeSettings, Settings};
use crate::sim::{NodePool, ScoreUnit, Timing};

/// Nine years at 15 s, and 15 months at Knative's 2 s. A timeline holds a row for each.
const MAX_RECONCILES: i64 = 20_000_000;
/// Of KEDA's polls, and of a queue's readings.
const MAX_INSTANTS: i64 = 100_000_000;
const USUAL_ZONES: u32 = 3;
const MAX_ZONES: u32 = 100;
const MAX_OUTAGES: usize = 1000;
const DAY: u32 = 86_400;

/// What surrounds the autoscaler, and is the same whatever its spec says.
#[derive(Debug, Clone)]
pub struct Cluster {
    pub timing: Timing,
    pub flags: Flags,
    pub tolerance: f64,
    pub pending: Seconds,
    pub startup: Seconds,
    pub nodes: Option<NodePool>,
    /// None for pods in one zone.
    pub zones: Option<u32>,
}

/// A duration of up to a day.
pub fn duration(key: &str, seconds: u32) -> Result<Seconds, Fault> {
    Ok(Seconds(within(key, seconds, 0..=DAY)?.into()))
}

/// A duration of up to a day that cannot be zero, since something repeats at it.
pub fn period(key: &str, seconds: u32) -> Result<Seconds, Fault> {
    Ok(Seconds(within(key, seconds, 1..=DAY)?.into()))
}

impl Cluster {
    pub fn new(settings: &Settings, pod: &Pod) -> Result<Self, Fault> {
        check_simulation_ranges(settings)?;
        check_scoring_ranges(settings)?;
        let tolerance = settings.controller.tolerance.unwrap_or(0.1);
        let pending = settings.pods.pending_seconds.unwrap_or(15);
        let nodes = settings.nodes.as_ref();
        settings.guard_rails.check()?;
        Ok(Self {
            zones: zones(settings, pod)?,
            timing: timing(settings)?,
            flags: flags(&settings.controller)?,
            tolerance: within("controller.tolerance", tolerance, 0.0..=1000.0)?,
            pending: duration("pods.pendingSeconds", pending)?,
            startup: within(
                "pods.startupSeconds",
                pod.startup(),
                Seconds::ZERO..=Seconds::DAY,
            )?,
            nodes: nodes.map(|nodes| node_pool(nodes, pod)).transpose()?,
        })
    }
}

/// Refuses a run that has no reconcile, or too many steps. `finest` is the shortest period of
/// anything other than the reconciles.
pub fn check_length(timing: Timing, end: Seconds, finest: Option<Seconds>) -> Result<(), Fault> {
    let check_count = |count: i64, what: &str, limit: i64| {
        if count <= limit {
            return Ok(());
        }
        let length = words::duration(end.as_f64());
        let error = error!("a run of {length} has {count} {what}, beyond the limit of {limit}")
            .help("check the unit of its times, or cut it with --from and --to")
            .of_kind(ErrorKind::Limit);
        Err(Fault::fatal(KeyPath::of("trace"), error))
    };
    within("controller.phaseSeconds", timing.phase, Seconds::ZERO..=end)?;
    check_count(timing.reconciles(end), "reconciles", MAX_RECONCILES)?;
    let instants = finest.map_or(0, |period| end.0 / period.0);
    check_count(instants, "polls or readings", MAX_INSTANTS)
}

/// Checks the numbers that the model takes straight from the settings.
fn check_simulation_ranges(settings: &Settings) -> Result<(), Fault> {
    if let Some(replicas) = settings.initial_replicas {
        within("initialReplicas", replicas, 0..=Replicas::MAX.0 as u32)?;
    }
    let outages = &settings.metrics.outages;
    within("metrics.outages", outages.len(), 0..=MAX_OUTAGES)
        .map_err(|fault| Fault::fatal(fault.path, fault.error.of_kind(ErrorKind::Limit)))?;
    for (index, outage) in outages.iter().enumerate() {
        let key = format_args!("metrics.outages[{index}].toSeconds");
        within(key, outage.to_seconds, outage.from_seconds..=u32::MAX)?;
    }
    for (name, container) in &settings.pods.containers {
        if let Some(seconds) = container.warmup_seconds {
            let container = KeyPath::of("pods.containers").key(name);
            within(container.key("warmupSeconds"), seconds, 0..=DAY)?;
        }
    }
    for (name, trigger) in &settings.triggers {
        if let Some(partitions) = trigger.partitions {
            let key = KeyPath::of("triggers").key(name).key("partitions");
            within(key, partitions, 1..=MAX_PARTITIONS)?;
        }
    }
    Ok(())
}

fn check_scoring_ranges(settings: &Settings) -> Result<(), Fault> {
    for (score, &bound) in &settings.objectives {
        let highest = if score.unit() == ScoreUnit::Share {
            1.0
        } else {
            1e15
        };
        let key = format_args!("objectives.{}", score.name());
        within(key, bound, 0.0..=highest)?;
    }
    if let Some(prices) = &settings.prices {
        for (key, price) in [
            ("prices.coreHour", prices.core_hour),
            ("prices.gibHour", prices.gib_hour),
            ("prices.gpuHour", prices.gpu_hour),
            ("prices.nodeHour", prices.node_hour),
        ] {
            within(key, price.unwrap_or(0.0), 0.0..=1e9)?;
        }
        if prices.node_hour.is_some() && settings.nodes.is_none() {
            let error = error!("is the price of a node, and the scenario has no `nodes`")
                .help("give one node's size under nodes.allocatable");
            return Err(Fault::fatal(KeyPath::of("prices.nodeHour"), error));
        }
    }
    Ok(())
}

fn timing(settings: &Settings) -> Result<Timing, Fault> {
    let sync_period = settings.controller.sync_period_seconds.unwrap_or(15);
    let phase = settings.controller.phase_seconds.unwrap_or(0);
    let interval = settings.metrics.interval_seconds.unwrap_or(15);
    let delay = settings.metrics.delay_seconds.unwrap_or(0);
    Ok(Timing {
        sync_period: period("controller.syncPeriodSeconds", sync_period)?,
        phase: duration("controller.phaseSeconds", phase)?,
        reading_interval: period("metrics.intervalSeconds", interval)?,
        reading_delay: duration("metrics.delaySeconds", delay)?,
    })
}

/// The defaults are those of kube-controller-manager.
fn flags(controller: &ControllerSettings) -> Result<Flags, Fault> {
    let release = controller.version.as_deref().map(str::parse).transpose();
    let release =
        release.map_err(|error| Fault::fatal(KeyPath::of("controller.version"), error))?;
    Ok(Flags {
        release: release.unwrap_or_default(),
        downscale_stabilization: duration(
            "controller.downscaleStabilizationSeconds",
            controller.downscale_stabilization_seconds.unwrap_or(300),
        )?,
        cpu_initialization_period: duration(
            "controller.cpuInitializationPeriodSeconds",
            controller.cpu_initialization_period_seconds.unwrap_or(300),
        )?,
        initial_readiness_delay: duration(
            "controller.initialReadinessDelaySeconds",
            controller.initial_readiness_delay_seconds.unwrap_or(30),
        )?,
    })
}

fn zones(settings: &Settings, pod: &Pod) -> Result<Option<u32>, Fault> {
    let default = if pod.is_spread_over_zones {
        USUAL_ZONES
    } else {
        1
    };
    let zones = within("zones", settings.zones.unwrap_or(default), 1..=MAX_ZONES)?;
    Ok((zones > 1).then_some(zones))
}

fn node_pool(nodes: &NodeSettings, pod: &Pod) -> Result<NodePool, Fault> {
    let fitting = pods_that_fit(nodes, pod)?;
    let max_nodes = nodes.max_nodes.unwrap_or(5000);
    within(
        "nodes.maxNodes",
        max_nodes,
        nodes.min_nodes.max(1)..=1_000_000,
    )?;
    let max_pods = within("nodes.maxPods", nodes.max_pods(), 1..=100_000)?;
    let startup = nodes.startup_seconds.unwrap_or(120);
    let scale_down_delay = nodes.scale_down_delay_seconds.unwrap_or(600);
    Ok(NodePool {
        pods_per_node: fitting.min(Replicas(max_pods.into())),
        spare_pods: Replicas(nodes.spare_pods.into()),
        min_nodes: nodes.min_nodes.into(),
        max_nodes: max_nodes.into(),
        startup: duration("nodes.startupSeconds", startup)?,
        scale_down_delay: duration("nodes.scaleDownDelaySeconds", scale_down_delay)?,
    })
}

/// On one node, going by whichever of CPU, memory and GPUs runs out first.
fn pods_that_fit(nodes: &NodeSettings, pod: &Pod) -> Result<Replicas, Fault> {
    let refuse = |error| Err(Fault::fatal(KeyPath::of("nodes.allocatable"), error));
    let fitting = |resource| {
        let allocatable = nodes.allocatable.resources().get(resource)?;
        allocatable.0.checked_div(pod.spec.reserved(resource).0)
    };
    let gpus = pod.spec.gpus();
    let on_node = nodes.allocatable.gpus().filter(|_| gpus > 0.0);
    // Seven sevenths of a GPU must not come to less than one.
    let by_gpus = on_node.map(|on_node| (on_node / gpus + 1e-9) as i64);
    match Resource::BOTH
        .into_iter()
        .filter_map(fitting)
        .chain(by_gpus)
        .min()
    {
        None => refuse(error!(
            "needs cpu, memory or gpu, and a pod that requests it"
        )),
        Some(0) => refuse(error!("is too small for one pod")),
        Some(pods) => Ok(Replicas(pods)),
    }
}
