//! The stages that KEDA adds to a decision, in words.

use super::{Link, ago};
use crate::autoscaler::{self, keda::Reason, keda::Stage};
use crate::base::units::Seconds;

pub fn link(stage: &Stage, now: Seconds) -> Link {
    match stage {
        Stage::Poll(write) => {
            let why = match write.reason {
                Reason::Activated => "a trigger was active",
                Reason::CooledDown => "no trigger had been active for cooldownPeriod",
                Reason::RaisedToMinimum => "the count was under minReplicaCount",
                Reason::Paused => "the annotation paused-replicas asks for it",
            };
            let when = ago(now - write.time);
            let change = format!("scaled from {} to {}", write.from, write.to);
            Link::new("KEDA", format!("its poll {when} {change}: {why}"))
        }
        Stage::Paused => Link::new("HPA", "KEDA has paused it, so nothing reconciles"),
        Stage::AtZero => Link::new(
            "HPA",
            "does nothing at zero replicas; only KEDA's poll wakes the workload",
        ),
    }
}

/// The last change that a poll made, if one did.
pub fn last_change(stages: &[autoscaler::Stage]) -> Option<String> {
    stages.iter().rev().find_map(|stage| match stage {
        autoscaler::Stage::Keda(Stage::Poll(write)) => Some(format!(
            "KEDA has scaled from {} to {}",
            write.from, write.to
        )),
        _ => None,
    })
}
