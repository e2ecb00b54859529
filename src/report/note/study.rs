//! The wording of notes and doubts about a backtest, a sweep or a tuning.

use std::fmt;

use crate::base::words::{count, duration, list, number, percent};
use crate::note::StudyNote;
use crate::study::confidence::Doubt;

impl fmt::Display for StudyNote {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::DefaultObjective { overload_share } => write!(
                f,
                "No objective bounds overload, so overload_share: {overload_share} is assumed (objectives)."
            ),
            Self::StartsAsRecorded { replicas } => write!(
                f,
                "The run starts with {}, as the recording does (initialReplicas).",
                count(*replicas, "pod")
            ),
            Self::FittedFromStandardInput => f.write_str(
                "fitted.yaml cannot name standard input: put a file in place of its `-` before you use it.",
            ),
            Self::FrontWithoutOverload { remedy } => write!(
                f,
                "Without overload scores the front trades pod-hours against scale events: {remedy}."
            ),
            Self::DefaultPrices { core_hour, gib_hour } => write!(f, "A requested core costs {core_hour} an hour, and a GiB {gib_hour} (prices)."),
Self::DilutedTarget { container, target_percent, container_percent } => write!(f, "A sidecar dilutes the target: with the pod at {target_percent}%, `{container}` is at \
                 {container_percent}% of its own request. A ContainerResource metric with \
                 `container: {container}` would measure it directly."),
Self::RequestsVary => f.write_str(
                "The requests vary, and the front counts pod-hours, which do not show that a larger pod costs more.",
            ),
            Self::NotAnAutoscalerField { key } => write!(
                f,
                "sweep varies {key}, which is no field of the autoscaler, so tune leaves it as it is."
            ),
            Self::GatedValuesLeftOut { key, release } => write!(
                f,
                "Values of {key} that Kubernetes {release} would drop or refuse, with its default gates, are left out."
            ),
            Self::TargetWithoutCapacity { resource } => write!(
                f,
                "The {resource} target stays, since no capacity says how much {resource} is too much (pods.capacity)."
            ),
            Self::MetricNotSimulated { key } => write!(
                f,
                "{key} was not simulated, and stays in recommended.yaml. It can only add pods to these figures."
            ),
            Self::OverridesIncluded { keys } => write!(
                f,
                "recommended.yaml also holds your own overrides of {}.",
                list(keys)
            ),
            Self::NewLintWarning { key, trap } => write!(
                f,
                "The trace bears these settings out, but lint will warn of {}: {key}: {trap}.", trap.rule()
            ),
        }
    }
}

impl fmt::Display for Doubt {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let time = |seconds: i64| duration(seconds as f64);
        match *self {
            Self::ShortTrace { length_seconds, wanted_seconds } => write!(
                f,
                "the trace is short: {}, where {} or more are wanted",
                time(length_seconds),
                time(wanted_seconds)
            ),
            Self::CoarseSamples { step_seconds } => write!(
                f,
                "its samples are {} apart, which hides bursts",
                time(step_seconds)
            ),
            Self::Gaps { total_seconds, longest_seconds } => write!(
                f,
                "it has gaps of {} in all, the longest {}",
                time(total_seconds),
                time(longest_seconds)
            ),
            Self::AtCpuLimit { share } => write!(
                f,
                "the recorded pods were at their CPU limit {} of the time, where usage understates demand",
                percent(share)
            ),
            Self::PoorBacktest { mean_absolute_error, mean_recorded } => write!(
                f,
                "the backtest is poor: with today's settings the simulation is off by {} replicas on average, \
                 where the cluster had {}; see `hpasim backtest --fit`",
                number(mean_absolute_error),
                number(mean_recorded)
            ),
            Self::ThinMargin => f.write_str("no setting meets the objectives with the usual margin"),
            Self::NothingHeldOut => f.write_str(
                "the last fifth of the trace is unlike the rest, so it had to take part in the choice",
            ),
            Self::MissesWhenHeldOut => f.write_str("today's settings miss on the held-out stretch taken alone"),
        }
    }
}
