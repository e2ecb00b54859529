//! What can hold a replica count too low or too high, and the setting that bears on each.

use crate::base::units::Seconds;
use crate::base::words::{self, duration};
use crate::kube::pod::Resource;
use crate::scenario::Scenario;
use crate::sim;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, serde::Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Cause {
    Startup,
    StaleReadings,
    LimitHidesLoad,
    Tolerance,
    Target,
    Sidecar,
    ScaleUpWindow,
    ScaleDownWindow,
    ScaleUpPolicy,
    ScaleDownPolicy,
    MaxReplicas,
    MinReplicas,
    FailedMetric,
    NotScaling,
    WarmUp,
    Nodes,
    Partitions,
    Activation,
    Cooldown,
}

impl Cause {
    pub fn name(self) -> &'static str {
        match self {
            Cause::Startup => "start-up time",
            Cause::StaleReadings => "stale readings",
            Cause::LimitHidesLoad => "the CPU limit hiding load",
            Cause::Tolerance => "the tolerance",
            Cause::Target => "the target",
            Cause::Sidecar => "a sidecar diluting utilization",
            Cause::ScaleUpWindow => "the scale-up window",
            Cause::ScaleDownWindow => "the scale-down window",
            Cause::ScaleUpPolicy => "the scale-up policy",
            Cause::ScaleDownPolicy => "the scale-down policy",
            Cause::MaxReplicas => "maxReplicas",
            Cause::MinReplicas => "minReplicas",
            Cause::FailedMetric => "a failed metric",
            Cause::NotScaling => "scaling being off",
            Cause::WarmUp => "warm-up CPU",
            Cause::Nodes => "the node pool's maximum",
            Cause::Partitions => "the partition count",
            Cause::Activation => "waking from zero",
            Cause::Cooldown => "KEDA's cooldown",
        }
    }

    /// The setting that bears on it, with its value here.
    pub fn setting(self, scenario: &Scenario) -> String {
        let (model, keys) = (&scenario.model, scenario.spec.keys());
        let (hpa, time) = (&model.hpa, |seconds: Seconds| duration(seconds.as_f64()));
        let poller = |pick: fn(&sim::Keda) -> Seconds| {
            time(model.keda.as_ref().map(pick).unwrap_or_default())
        };
        match self {
            Cause::Startup => format!(
                "new pods serve after {}{}; cut that (pods.startupSeconds), or cover it with a lower target or a higher {}",
                time(model.lead_time()),
                model.nodes.map(|pool| format!(", and {} more on a new node", time(pool.startup))).unwrap_or_default(),
                keys.min,
            ),
            Cause::StaleReadings => format!(
                "load shows up to {} late (metrics.intervalSeconds, metrics.delaySeconds and the sync period); a lower target covers that",
                time(model.timing.reading_interval + model.timing.reading_delay + model.timing.sync_period),
            ),
            Cause::LimitHidesLoad => {
                let limit = Resource::Cpu.show(scenario.pod.main.limit(Resource::Cpu).unwrap_or_default());
                format!("usage stops at the limit of {}, so each step up is too small; raise the limit, or lower the target", limit)
            }
            Cause::Tolerance => format!("the HPA holds from {} under to {} over its target (tolerance)", words::percent(hpa.tolerance.down), words::percent(hpa.tolerance.up)),
            Cause::Target => "the metrics asked for no more pods; lower the target, or scale on what runs out".into(),
            Cause::Sidecar => format!("its request counts too; use a ContainerResource metric with `container: {}`", scenario.pod.main.name),
            Cause::ScaleUpWindow => format!("behavior.scaleUp.stabilizationWindowSeconds is {}", hpa.windows().up),
            Cause::ScaleDownWindow => format!("behavior.scaleDown.stabilizationWindowSeconds is {}", hpa.windows().down),
            Cause::ScaleUpPolicy if hpa.behavior.is_none() => "without `behavior` a step at most doubles the count; behavior.scaleUp.policies can allow more".into(),
            Cause::ScaleUpPolicy => "behavior.scaleUp.policies hold each step back".into(),
            Cause::ScaleDownPolicy => "behavior.scaleDown.policies hold each step back".into(),
            Cause::MaxReplicas => format!("{} is {}", keys.max, hpa.max_replicas),
            Cause::MinReplicas => format!("{} is {}", keys.min, model.bounds().0),
            Cause::FailedMetric => "the count holds while a metric cannot be read (metrics.outages, or a missing request)".into(),
            Cause::NotScaling => "the autoscaler is paused, or found its target at zero replicas (initialReplicas)".into(),
            Cause::WarmUp => "the HPA counts CPU that is burnt after Ready; delay readiness, or set behavior.scaleUp.stabilizationWindowSeconds".into(),
            Cause::Nodes => format!("nodes.maxNodes is {}", model.nodes.map_or(0, |pool| pool.max_nodes)),
            Cause::Partitions => format!("only {} pods can drain the queue (queue.partitions)", model.queue.map(|queue| queue.partitions).unwrap_or_default()),
            Cause::Activation => format!("KEDA polls every {} (pollingInterval) for a value over the activation threshold; or keep {}: 1", poller(|keda| keda.polling_interval), keys.min),
            Cause::Cooldown => format!("the last pod stays for {} (cooldownPeriod)", poller(|keda| keda.poller.cooldown)),
        }
    }
}
