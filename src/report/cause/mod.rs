//! The causes of overload and waste in words, each with the setting that bears on it.

mod knative;
mod requests;

use std::fmt;

use crate::autoscaler::{Cause, Setting};
use crate::base::units::Seconds;
use crate::base::words::{amount, count, duration, percent};
use crate::kube::autoscaler::Spec;
use crate::kube::workload::pod::Resource;
use crate::scenario::Scenario;
use crate::study::explain::small_request::SmallRequest;

impl fmt::Display for Cause {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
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
            Cause::Forecast => "the forecast's minimum",
            Cause::FailedMetric => "a failed metric",
            Cause::NotScaling => "scaling being off",
            Cause::WarmUp => "warm-up CPU",
            Cause::Nodes => "the node pool's maximum",
            Cause::Quota => "the quota",
            Cause::Partitions => "the partition count",
            Cause::UnevenPartitions => "uneven partitions",
            Cause::Rebalances => "rebalances",
            Cause::Activation => "waking from zero",
            Cause::Cooldown => "KEDA's cooldown",
            Cause::SurgePods => "surge pods",
            Cause::WarmUpAfterDeploy => "warming pods after a deploy",
            Cause::Rollout => "a rollout taking pods away",
            Cause::LostPods => "lost pods counted as idle",
            Cause::ManualScale => "a manual scale",
            Cause::OrderedStart => "pods starting one at a time",
            Cause::UnevenLoad => "uneven load",
            Cause::ShortCooldown => "a cooldown shorter than the time to Ready",
            Cause::SmallRequest => "a CPU request far below the usage",
            Cause::StableWindow => "the stable window",
            Cause::Panic => "panic mode",
            Cause::ScaleDownDelay => "the scale-down delay",
            Cause::ActivationScale => "the activation scale",
            Cause::InitialScale => "the initial scale",
            Cause::ScaleToZero => "the wait before scaling to zero",
            Cause::LivenessRestarts => "a crash loop",
            Cause::MemoryKills => "kills for memory",
            Cause::ReadinessCascade => "a readiness cascade",
            Cause::RetryStorm => "a retry storm",
            Cause::CappedMetric => "a metric that stops at the pod's workers",
            Cause::RequestBacklog => "a backlog in the pods",
            Cause::RequestLimits => "tight limits on a request",
        })
    }
}

/// A cause with the setting behind it, such as `the limit of 60 replicas (maxReplicas)`.
pub fn describe(cause: Cause, scenario: &Scenario) -> String {
    as_setting(cause, scenario).unwrap_or_else(|| format!("{cause}: {}", remedy(cause, scenario)))
}

/// None unless the cause is one setting, so that its value and its key say everything.
fn as_setting(cause: Cause, scenario: &Scenario) -> Option<String> {
    if let Spec::Knative(spec) = &scenario.spec
        && let Some(setting) = knative::as_setting(cause, spec)
    {
        return Some(setting);
    }
    let keys = scenario.spec.keys();
    let bounds = scenario.model.bounds();
    let window = |direction: &str| match scenario.model.autoscaler.setting_behind(cause)? {
        Setting::Duration(window) => Some(format!(
            "{cause} of {} (behavior.{direction}.stabilizationWindowSeconds)",
            time(window)
        )),
        _ => None,
    };
    Some(match cause {
        Cause::MaxReplicas => format!(
            "the limit of {} ({})",
            count(bounds.max.0, "replica"),
            keys.max
        ),
        Cause::MinReplicas => format!(
            "the minimum of {} ({})",
            count(bounds.min.0, "replica"),
            keys.min
        ),
        Cause::Quota => scenario.pod.allowance.as_ref()?.quota.to_string(),
        Cause::Nodes => {
            let nodes = count(scenario.model.workload.nodes?.max_nodes, "node");
            format!("the pool's limit of {nodes} (nodes.maxNodes)")
        }
        Cause::ScaleUpWindow => window("scaleUp")?,
        Cause::ScaleDownWindow => window("scaleDown")?,
        _ => return None,
    })
}

/// How a cause comes about in this scenario, and what to change.
fn remedy(cause: Cause, scenario: &Scenario) -> String {
    if let Spec::Knative(spec) = &scenario.spec
        && let Some(remedy) = knative::remedy(cause, spec, scenario)
    {
        return remedy;
    }
    if let Some(remedy) = requests::remedy(cause, scenario) {
        return remedy;
    }
    let setting = scenario.model.autoscaler.setting_behind(cause);
    let stated = setting.and_then(|setting| of_autoscaler(cause, setting, scenario));
    stated.unwrap_or_else(|| in_general(cause, scenario))
}

/// For a cause whose setting only the autoscaler knows.
fn of_autoscaler(cause: Cause, setting: Setting, scenario: &Scenario) -> Option<String> {
    Some(match (cause, setting) {
        (_, Setting::Tolerance(tolerance)) => format!(
            "the HPA does nothing while the metric is between {} under its target and {} over it",
            percent(tolerance.down),
            percent(tolerance.up)
        ),
        (_, Setting::DoublingLimit) => "without `behavior` a step at most doubles the count; \
             behavior.scaleUp.policies can allow more"
            .into(),
        (Cause::Activation, Setting::Duration(interval)) => format!(
            "KEDA polls every {} (pollingInterval) for a value over the activation threshold; \
             or keep {}: 1",
            time(interval),
            scenario.spec.keys().min
        ),
        (Cause::Cooldown, Setting::Duration(cooldown)) => {
            format!("the last pod stays for {} (cooldownPeriod)", time(cooldown))
        }
        (Cause::ShortCooldown, Setting::Duration(cooldown)) => format!(
            "cooldownPeriod is {} and a new pod serves after {}, so KEDA removes it before it is Ready; \
             raise cooldownPeriod to outlast the start and the lulls in the load, or keep {}: 1",
            time(cooldown),
            time_to_serve(scenario),
            scenario.spec.keys().min
        ),
        (_, Setting::Duration(_)) => return None,
    })
}

fn in_general(cause: Cause, scenario: &Scenario) -> String {
    let workload = &scenario.model.workload;
    let keys = scenario.spec.keys();
    match cause {
        Cause::Startup => slow_start(scenario),
        Cause::SmallRequest => small_request(scenario),
        Cause::StaleReadings => {
            let timing = workload.timing;
            let lag = time(timing.reading_interval + timing.reading_delay + timing.sync_period);
            format!(
                "load shows up to {lag} late (metrics.intervalSeconds, metrics.delaySeconds and \
                 the sync period); a lower target leaves room for that"
            )
        }
        Cause::LimitHidesLoad => {
            let limit = scenario.pod.main.limit(Resource::Cpu).unwrap_or_default();
            format!(
                "usage stops at the limit of {}, so each step up is too small; raise the limit, \
                 or lower the target",
                Resource::Cpu.show(limit)
            )
        }
        Cause::Target => "the metrics asked for no more pods; lower the target, \
             or scale on the resource that runs out"
            .into(),
        Cause::Sidecar => format!(
            "its request counts too; use a ContainerResource metric with `container: {}`",
            scenario.pod.main.name
        ),
        Cause::ScaleUpPolicy => {
            "it limits the size of each step (behavior.scaleUp.policies)".into()
        }
        Cause::ScaleDownPolicy => {
            "it limits the size of each step (behavior.scaleDown.policies)".into()
        }
        Cause::Forecast => "earlier days needed these pods at this time (forecast.days)".into(),
        Cause::FailedMetric => {
            "the count holds while a metric cannot be read (metrics.outages, or a missing request)"
                .into()
        }
        Cause::NotScaling => {
            "the autoscaler is paused, or found its target at zero replicas (initialReplicas)"
                .into()
        }
        Cause::WarmUp => "the HPA counts CPU that is burnt after Ready; delay readiness, or set \
             behavior.scaleUp.stabilizationWindowSeconds"
            .into(),
        Cause::Partitions => format!(
            "only {} pods can drain the queue (queue.partitions)",
            partitions(scenario)
        ),
        Cause::UnevenPartitions => uneven_partitions(scenario),
        Cause::Rebalances => rebalances(scenario),
        Cause::SurgePods => "a rollout runs extra pods, and a target on an Object or External \
             metric counts them; lower the Deployment's maxSurge"
            .into(),
        Cause::WarmUpAfterDeploy => format!(
            "the HPA mistakes the CPU of warming pods for load; delay readiness, or set \
             behavior.scaleUp.stabilizationWindowSeconds to outlast the rollout and \
             its warm-up of {}",
            time(workload.warmup())
        ),
        Cause::Rollout => "old pods go before new ones are Ready; set maxUnavailable: 0, \
             or leave room with a lower target"
            .into(),
        Cause::LostPods => format!(
            "they still count as replicas until they are evicted, so the HPA adds few or none; \
             leave room with a lower target or a higher {}",
            keys.min
        ),
        Cause::ManualScale => "the count was set from outside; \
             leave `replicas` out of the manifest that is applied"
            .into(),
        Cause::OrderedStart => format!(
            "each waits {} for the one before; \
             set the StatefulSet's podManagementPolicy: Parallel",
            time(workload.lead_time() + workload.lifecycle.min_ready)
        ),
        Cause::UnevenLoad => "old pods keep their connections while new ones fill slowly \
             (pods.loadHalfLifeSeconds); limit the age of a connection, or lower the target"
            .into(),
        Cause::LivenessRestarts
        | Cause::MemoryKills
        | Cause::ReadinessCascade
        | Cause::RetryStorm
        | Cause::CappedMetric
        | Cause::RequestBacklog
        | Cause::RequestLimits => "that comes from how the pods serve requests (serving)".into(),
        Cause::Tolerance
        | Cause::MaxReplicas
        | Cause::MinReplicas
        | Cause::Nodes
        | Cause::Quota
        | Cause::ScaleUpWindow
        | Cause::ScaleDownWindow
        | Cause::Activation
        | Cause::ShortCooldown
        | Cause::StableWindow
        | Cause::Panic
        | Cause::ScaleDownDelay
        | Cause::ActivationScale
        | Cause::InitialScale
        | Cause::ScaleToZero
        | Cause::Cooldown => "that is a setting of the autoscaler".into(),
    }
}

fn uneven_partitions(scenario: &Scenario) -> String {
    format!(
        "some pods own more of the {} partitions than others; lower the target, or keep the \
         replicas at a divisor of that (KEDA's ensureEvenDistributionOfPartitions)",
        partitions(scenario)
    )
}

fn rebalances(scenario: &Scenario) -> String {
    let pause = scenario
        .model
        .workload
        .queue
        .map_or(Seconds::ZERO, |queue| queue.rebalance);
    format!(
        "nothing is consumed for {} after each change of the pods (queue.rebalanceSeconds); \
         scale less often",
        time(pause)
    )
}

fn partitions(scenario: &Scenario) -> i64 {
    let partitions = scenario
        .model
        .workload
        .queue
        .and_then(|queue| queue.partitions);
    partitions.map_or(0, |count| count.0)
}

fn small_request(scenario: &Scenario) -> String {
    let Some(small) = SmallRequest::find(scenario) else {
        return "raise the request to what a pod uses".into();
    };
    let cpu = |millicores| amount(millicores, Resource::Cpu.unit());
    let effect = if small.overload_share_left == 0.0 {
        "ends the overload".into()
    } else {
        format!(
            "leaves overload for {} of the time",
            percent(small.overload_share_left)
        )
    };
    format!(
        "a pod requests {} and uses about {} in these episodes, which works only while its \
         node has CPU to spare. A request of {} {effect} (resources.requests.cpu), \
         and `hpasim tune --resize` searches for the best one. \
         If a pod can serve more than its request, state that (pods.capacity)",
        cpu(small.request),
        cpu(small.usage),
        cpu(small.enough)
    )
}

fn slow_start(scenario: &Scenario) -> String {
    format!(
        "new pods serve after {}; shorten that (pods.startupSeconds), or leave room with a \
         lower target or a higher {}",
        time_to_serve(scenario),
        scenario.spec.keys().min,
    )
}

fn time_to_serve(scenario: &Scenario) -> String {
    let workload = &scenario.model.workload;
    let lead_time = time(workload.lead_time());
    match workload.nodes {
        Some(pool) => format!("{lead_time}, and {} more on a new node", time(pool.startup)),
        None => lead_time,
    }
}

fn time(seconds: Seconds) -> String {
    duration(seconds.as_f64())
}
