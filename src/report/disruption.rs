//! Disruptions in words.

use crate::base::words::{count, percent};
use crate::sim::{DisruptionKind, LossSize};

pub fn describe(kind: DisruptionKind) -> String {
    match kind {
        DisruptionKind::Rollout {
            becomes_ready: true,
        } => "a rollout".into(),
        DisruptionKind::Rollout {
            becomes_ready: false,
        } => "a rollout of a release that never becomes Ready".into(),
        DisruptionKind::PodLoss { size, .. } => match size {
            LossSize::Pods(pods) => format!("the loss of {}", count(pods.0, "pod")),
            LossSize::Share(share) => format!("the loss of {} of the pods", percent(share)),
        },
        DisruptionKind::Scale { replicas } => format!("a manual scale to {replicas}"),
    }
}

/// For a picture, where there is little room.
pub fn label(kind: DisruptionKind) -> String {
    match kind {
        DisruptionKind::Rollout {
            becomes_ready: true,
        } => "rollout".into(),
        DisruptionKind::Rollout {
            becomes_ready: false,
        } => "broken release".into(),
        DisruptionKind::PodLoss { size, .. } => match size {
            LossSize::Pods(pods) => format!("{} lost", count(pods.0, "pod")),
            LossSize::Share(share) => format!("{} of pods lost", percent(share)),
        },
        DisruptionKind::Scale { replicas } => format!("scaled to {replicas}"),
    }
}
