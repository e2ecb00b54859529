//! The wording of notes about disruptions, and about how pods come and go.

use std::fmt;

use crate::base::units::Seconds;
use crate::base::words::{duration, list};
use crate::note::{DisruptionNote, UnmodelledRollout};
use crate::trace::time::describe;

const DEFAULT_STRATEGY: &str = "a rolling update with 25% surge and 25% unavailable";

impl fmt::Display for DisruptionNote {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::OutsideRun {
                indices,
                run_seconds,
                start_unix_seconds,
            } => write!(
                f,
                "Left out, as outside the run from {} to {}: {}.",
                describe(Seconds::ZERO, *start_unix_seconds),
                describe(Seconds(*run_seconds), *start_unix_seconds),
                list(indices.iter().map(|index| format!("disruptions[{index}]")))
            ),
            Self::SweptOutsideRun => f.write_str(
                "In some configurations, a disruption falls outside the run and is left out.",
            ),
            Self::CalendarWithoutDates => f.write_str(
                "The trace has no dates, so for disruptions it starts on Monday 2026-01-05 at \
                 00:00 UTC (trace.start).",
            ),
            Self::DefaultStrategy => write!(
                f,
                "The manifests do not hold the workload, so a rollout is {DEFAULT_STRATEGY}."
            ),
            Self::DefaultPodManagement => f.write_str(
                "The manifests do not hold the StatefulSet, so it starts, stops and replaces its \
                 pods one at a time (OrderedReady).",
            ),
            Self::RolloutNotModelled { feature } => feature.fmt(f),
            Self::UnreadableStrategy { fault } => write!(
                f,
                "{fault}. The workload is simulated with the defaults of its kind."
            ),
            Self::StopsInGracePeriod { seconds } => write!(
                f,
                "The StatefulSet's pods stop one after another, and each takes its whole grace \
                 period of {} (pods.terminatingSeconds).",
                duration(*seconds as f64)
            ),
            Self::StopsAtOnce => {
                f.write_str("A deleted pod is gone at once (pods.terminatingSeconds).")
            }
            Self::LoadSpreadsAtOnce => f.write_str(
                "Load spreads at once over the Ready pods, which it does not with long-lived \
                 connections (pods.loadHalfLifeSeconds).",
            ),
            Self::UndisruptedReferences => f.write_str(
                "The fixed count and the optimum face no disruptions, and their pods start \
                 together, share the load evenly and stop at once.",
            ),
        }
    }
}

impl fmt::Display for UnmodelledRollout {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let one_at_a_time = "replaces every pod, one at a time";
        let by_default = format!("is {DEFAULT_STRATEGY}");
        let (feature, instead) = match self {
            Self::Paused => ("The workload's `paused`", "goes ahead"),
            Self::OnDelete => ("The update strategy OnDelete", one_at_a_time),
            Self::OtherUpdateStrategy => ("The StatefulSet's update strategy", one_at_a_time),
            Self::Partition => ("The StatefulSet's `partition`", one_at_a_time),
            Self::SeveralUnavailable => ("The StatefulSet's `maxUnavailable`", one_at_a_time),
            Self::CanarySteps => (
                "The Argo Rollout's list of canary steps",
                "is a rolling update without pauses",
            ),
            Self::BlueGreen => ("The Argo Rollout's blue-green strategy", &*by_default),
            Self::BareReplicaSet => ("Replacing the pods of a bare ReplicaSet", &*by_default),
            Self::OtherKind => ("The controller of this kind of workload", &*by_default),
        };
        write!(f, "{feature} is not modelled: a rollout {instead}.")
    }
}
