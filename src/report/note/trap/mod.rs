//! The wording of lint's traps, and of their fixes.

mod neighbours;

use std::fmt;

use crate::base::units::{Amount, Unit};
use crate::base::words::{self, number, percent};
use crate::kube::keda::scaled_object::BEHAVIOR_PATH;
use crate::note::{Dilution, ResourceAmount, Trap, UtilizationCeiling};

impl fmt::Display for Trap {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&wording(self).message)
    }
}

impl Trap {
    /// What to do about it.
    pub fn fix(&self) -> String {
        wording(self).fix
    }
}

struct Wording {
    /// It follows the name of the key at fault.
    message: String,
    fix: String,
}

impl Wording {
    fn new(message: impl Into<String>, fix: impl Into<String>) -> Self {
        Self {
            message: message.into(),
            fix: fix.into(),
        }
    }
}

fn wording(trap: &Trap) -> Wording {
    match trap {
        Trap::RemovedVersion {
            api_version,
            removed_in,
        } => removed_version(api_version, removed_in),
        Trap::IgnoredAnnotation => ignored_annotation(),
        Trap::GatedField {
            release,
            field,
            gate,
            is_refused,
        } => gated_field(release, field, gate.as_deref(), *is_refused),
        Trap::AbsentTarget { target } => absent_target(target),
        Trap::ReplicasOnTarget { target, replicas } => replicas_on_target(target, replicas),
        Trap::TwoAutoscalers { target, other } => two_autoscalers(target, other),
        Trap::PercentFromZero { percent } => percent_from_zero(*percent),
        Trap::ProbeBudget {
            container,
            budget_seconds,
            boot_seconds,
            is_inferred,
        } => probe_budget(container, *budget_seconds, *boot_seconds, *is_inferred),
        Trap::MissingContainer {
            container,
            containers,
        } => missing_container(container, containers),
        Trap::MissingRequest {
            containers,
            resource,
            target_percent,
        } => missing_request(containers, resource, *target_percent),
        Trap::UnreachableTarget {
            ceiling,
            target_percent,
            threshold_percent,
        } => unreachable_target(ceiling, *target_percent, *threshold_percent),
        Trap::SlowTarget {
            ceiling,
            target_percent,
            largest_step,
            steps_to_double,
        } => slow_target(ceiling, *target_percent, *largest_step, *steps_to_double),
        Trap::SidecarDilution(dilution) => sidecar_dilution(dilution),
        Trap::MemoryTarget {
            threshold,
            threshold_percent,
            idle,
        } => memory_target(*threshold, *threshold_percent, *idle),
        Trap::CooldownIsNotTheWindow {
            cooldown_seconds,
            window_seconds,
            min_replicas,
        } => cooldown(*cooldown_seconds, *window_seconds, *min_replicas),
        Trap::ShortOfPartitions {
            partitions,
            is_inferred,
            lowest_stuck,
            tolerance,
        } => short_of_partitions(*partitions, *is_inferred, *lowest_stuck, *tolerance),
        Trap::CooldownBeforeReady {
            cooldown_seconds,
            ready_seconds,
        } => cooldown_before_ready(*cooldown_seconds, *ready_seconds),
        Trap::SharedSelector { others } => neighbours::shared_selector(others),
        Trap::VpaOnCpu { vpa } => neighbours::resized_request(vpa, "cpu"),
        Trap::VpaOnMemory { vpa } => neighbours::resized_request(vpa, "memory"),
        Trap::BudgetBlocksDrain {
            budget,
            setting,
            least_replicas: least,
            lowest_replicas: lowest,
            minimum_key,
        } => neighbours::budget(budget, setting, *least, *lowest, minimum_key),
        Trap::ScaledJob => neighbours::scaled_job(),
        Trap::UnappliedPatches { command } => neighbours::unapplied_patches(command),
    }
}

fn removed_version(api_version: &str, removed_in: &str) -> Wording {
    Wording::new(
        format!("{api_version} is not served since Kubernetes {removed_in}"),
        "convert it to autoscaling/v2",
    )
}

fn ignored_annotation() -> Wording {
    Wording::new(
        "is not the JSON that it should be, so the API server ignores it",
        "write the field itself, in autoscaling/v2",
    )
}

fn gated_field(release: &str, field: &str, gate: Option<&str>, is_refused: bool) -> Wording {
    let Some(gate) = gate else {
        return Wording::new(
            format!("Kubernetes {release} has no {field} field"),
            "remove it, or upgrade to 1.35",
        );
    };
    let fate = if is_refused {
        "refuses"
    } else {
        "silently drops"
    };
    Wording::new(
        format!(
            "Kubernetes {release} {fate} {field} unless the feature gate {gate} is on, \
             and it is off by default"
        ),
        format!("turn {gate} on, or do without the field; --kubernetes names another release"),
    )
}

fn absent_target(target: &str) -> Wording {
    Wording::new(
        format!(
            "{target} is not among the manifests, \
             so its requests, limits and probes are not checked"
        ),
        "give its file too, or check its kind, name and namespace",
    )
}

fn replicas_on_target(target: &str, replicas: &str) -> Wording {
    Wording::new(
        format!(
            "is {replicas}, so each apply of {target} resets its pods to {replicas}, \
             whatever the load"
        ),
        "remove `replicas`, and leave the count to the autoscaler",
    )
}

fn two_autoscalers(target: &str, other: &str) -> Wording {
    Wording::new(
        format!(
            "{other} scales {target} too. \
             With 2 autoscalers on its pods, each stops with AmbiguousSelector"
        ),
        "put all the metrics in one of them, and delete the other",
    )
}

fn percent_from_zero(percent: i64) -> Wording {
    Wording::new(
        format!(
            "{percent}% of 0 replicas is 0, so once at minReplicas: 0 this never scales up again"
        ),
        "add {type: Pods, value: 1, periodSeconds: 15}, with selectPolicy: Max",
    )
}

fn probe_budget(container: &str, budget: i64, boot: i64, is_inferred: bool) -> Wording {
    let basis = if is_inferred {
        ", going by its readinessProbe"
    } else {
        ""
    };
    Wording::new(
        format!(
            "kills {container} after {budget} s, and it takes {boot} s to boot{basis}, \
             so new pods never become Ready"
        ),
        format!(
            "give it a startupProbe whose failureThreshold times periodSeconds is well over {boot}"
        ),
    )
}

fn missing_container(container: &str, containers: &[String]) -> Wording {
    Wording::new(
        format!("the pod has no container `{container}`, so this metric always fails"),
        format!("name one of: {}", words::list(containers)),
    )
}

fn missing_request(containers: &[String], resource: &str, target: f64) -> Wording {
    Wording::new(
        format!(
            "{} has no {resource} request, so there is no {target}% of it to aim at, \
             and this metric always fails",
            words::list(containers)
        ),
        format!("set resources.requests.{resource} on every container"),
    )
}

fn unreachable_target(ceiling: &UtilizationCeiling, target: f64, threshold: f64) -> Wording {
    let consequence = format!(
        "and scaling up needs over {}% (the target of {target}% and its tolerance), \
         so it never happens",
        number(threshold)
    );
    low_ceiling(ceiling, &consequence)
}

fn slow_target(
    ceiling: &UtilizationCeiling,
    target: f64,
    largest_step: f64,
    steps: f64,
) -> Wording {
    let consequence = format!(
        "so against a target of {target}% a step adds at most {}, \
         and doubling takes {steps} start-ups in a row",
        percent(largest_step)
    );
    low_ceiling(ceiling, &consequence)
}

fn low_ceiling(ceiling: &UtilizationCeiling, consequence: &str) -> Wording {
    Wording::new(
        format!(
            "with {} at its {} limit of {}, utilization is {}% of the {} requested, {consequence}",
            ceiling.container,
            resource_name(ceiling.limit),
            ceiling.limit,
            number(ceiling.percent),
            ceiling.request
        ),
        format!(
            "lower the target to {} or less, or raise the limit",
            ceiling.advised_target_percent
        ),
    )
}

fn sidecar_dilution(dilution: &Dilution) -> Wording {
    let container = &dilution.container;
    Wording::new(
        format!(
            "{} adds {} to the pod's {} request. \
             While it idles, {container} must reach {}% of its own {} before the pod shows {}%",
            words::list(&dilution.sidecars),
            dilution.sidecar_request,
            resource_name(dilution.request),
            number(dilution.container_percent),
            dilution.request,
            dilution.target_percent
        ),
        format!("use a ContainerResource metric with `container: {container}`"),
    )
}

fn memory_target(
    threshold: Option<ResourceAmount>,
    threshold_percent: Option<f64>,
    idle: Option<ResourceAmount>,
) -> Wording {
    let threshold = match threshold {
        Some(amount) => amount.to_string(),
        None => format!(
            "{}% of their request",
            number(threshold_percent.unwrap_or(0.0))
        ),
    };
    let idle = match idle {
        Some(amount) => format!(", and an idle one holds {amount}"),
        None => String::new(),
    };
    Wording::new(
        format!(
            "memory seldom falls with load or with more pods. \
             While pods hold {threshold} or more{idle}, this metric blocks every scale-down"
        ),
        "scale on CPU or on requests, or set the target well above what an idle pod holds",
    )
}

fn cooldown(cooldown: i64, window: i64, min_replicas: Option<i64>) -> Wording {
    let message = match min_replicas {
        Some(min) => format!(
            "{cooldown} s only times the step to zero, which minReplicaCount: {min} rules out. \
             Pods leave by the HPA's {window} s window"
        ),
        None => format!(
            "{cooldown} s only times the last step, to zero. \
             All other pods leave by the HPA's {window} s window"
        ),
    };
    let fix =
        format!("to time scaling down, set {BEHAVIOR_PATH}.scaleDown.stabilizationWindowSeconds");
    Wording::new(message, fix)
}

fn cooldown_before_ready(cooldown: i64, ready: i64) -> Wording {
    Wording::new(
        format!(
            "{cooldown} s is shorter than the {ready} s that a pod takes to be Ready, \
             so after a short burst KEDA scales back to zero before any pod has served it"
        ),
        format!("set cooldownPeriod well over {ready}, or keep a pod with minReplicaCount: 1"),
    )
}

fn short_of_partitions(
    partitions: i64,
    is_inferred: bool,
    lowest_stuck: i64,
    tolerance: f64,
) -> Wording {
    let basis = if is_inferred {
        " (going by maxReplicaCount)"
    } else {
        ""
    };
    Wording::new(
        format!(
            "KEDA caps the lag at one threshold for each of {partitions} partitions{basis}. \
             From {lowest_stuck} to {} pods that is within the tolerance of {tolerance}, \
             so the count stays short of {partitions}, whatever the lag",
            partitions - 1
        ),
        format!(
            "set allowIdleConsumers: \"true\" with maxReplicaCount: {partitions}, \
             or a smaller scale-up tolerance"
        ),
    )
}

fn resource_name(amount: ResourceAmount) -> &'static str {
    match amount {
        ResourceAmount::Millicores(_) => "cpu",
        ResourceAmount::Bytes(_) => "memory",
    }
}

impl fmt::Display for ResourceAmount {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&match *self {
            Self::Millicores(count) => words::amount(Amount(count), Unit::Millicores),
            Self::Bytes(count) => words::amount(Amount(count), Unit::Bytes),
        })
    }
}
