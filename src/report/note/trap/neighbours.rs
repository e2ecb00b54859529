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
