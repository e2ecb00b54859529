//! The wording of the traps that lie in other objects than the autoscaler.

use super::Wording;
use crate::base::words;

pub(super) fn shared_selector(others: &[String]) -> Wording {
    Wording::new(
        format!(
            "also matches the pods of {}. The HPA finds pods by this selector, so it counts \
             their usage too, and one without a request makes a utilization metric fail",
            words::list(others)
        ),
        "give the other pods labels that this selector does not match",
    )
}

pub(super) fn resized_request(vpa: &str, resource: &str) -> Wording {
    Wording::new(
        format!(
            "the VerticalPodAutoscaler {vpa} sets the {resource} request that this utilization \
             is a share of, so each autoscaler reacts to what the other does"
        ),
        format!(
            "leave {resource} out of its controlledResources, set its updateMode to \"Off\", \
             or use an AverageValue target"
        ),
    )
}

pub(super) fn budget(
    name: &str,
    setting: &str,
    least: Option<i64>,
    lowest: i64,
    minimum_key: &str,
) -> Wording {
    let budget = format!("the PodDisruptionBudget {name} ({setting})");
    let cure = "give the budget maxUnavailable: 1 instead";
    match least {
        Some(least) => Wording::new(
            format!(
                "{budget} allows no eviction under {least} replicas, and the autoscaler may \
                 keep {lowest}, so a node cannot be drained while the load is low"
            ),
            format!("{cure}, or raise {minimum_key} to {least}"),
        ),
        None => Wording::new(
            format!(
                "{budget} allows no eviction at any count, so a node with one of these pods \
                 can never be drained"
            ),
            cure,
        ),
    }
}

pub(super) fn scaled_job() -> Wording {
    Wording::new(
        "a ScaledJob is not modelled, so this one is not checked",
        "check it with `kubectl apply --dry-run=server`",
    )
}

pub(super) fn unapplied_patches(command: &str) -> Wording {
    Wording::new(
        "this kustomization's patches are not applied, so the cluster may get other values \
         than those that were checked",
        format!("run {command} | hpasim lint -"),
    )
}
