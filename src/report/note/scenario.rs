//! The wording of notes about a scenario.

use std::fmt;

use crate::base::error::Place;
use crate::base::units::{Amount, Seconds};
use crate::base::words::{self, count, list};
use crate::note::ScenarioNote;
use crate::scenario::{RECORDED_REPLICAS, how_to_score, unit_of};
use crate::trace::time;

impl fmt::Display for ScenarioNote {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::StatedCapacity { .. }
            | Self::DefaultCapacity { .. }
            | Self::TinyPeak { .. }
            | Self::NoIdleMemory { .. }
            | Self::OverloadNotScored { .. }
            | Self::PeakFarAboveMaximum { .. } => about_capacity(self, f),
            Self::PendingTime { .. }
            | Self::StartupTime { .. }
            | Self::InitialReplicas { .. }
            | Self::InjectedProxy
            | Self::NodePool { .. } => about_pods(self, f),
            Self::DefaultRelease { .. }
            | Self::UnrecordedRelease { .. }
            | Self::GatedField { .. }
            | Self::FieldNotInRelease { .. }
            | Self::CreatesBehavior
            | Self::InvalidManifest { .. }
            | Self::MalformedAnnotation { .. }
            | Self::UnusableMetric { .. }
            | Self::UnreadOutage { .. } => about_manifest(self, f),
            Self::RecordedQueueLength { .. }
            | Self::BacklogFeeds { .. }
            | Self::UnreadQueue
            | Self::FreeRebalance
            | Self::LongJobs { .. }
            | Self::TooManyJobs { .. }
            | Self::KedaWithoutBehavior
            | Self::Paused
            | Self::CronWithoutDates
            | Self::UnknownPartitions
            | Self::EveryPartitionLags
            | Self::SharedTriggerSignal { .. } => about_queue_or_keda(self, f),
            Self::FallbackIgnored
            | Self::SuppliedFormulaResult { .. }
            | Self::UnusableFormulaResult { .. }
            | Self::ArrivalRateFeeds { .. }
            | Self::OldestAgeFeeds { .. } => about_triggers(self, f),
            Self::UnreadSignal { .. }
            | Self::UnknownContainer { .. }
            | Self::LateStart { .. }
            | Self::Gaps { .. }
            | Self::RepeatedSeconds { .. }
            | Self::Excluded { .. }
            | Self::FractionalReplicas
            | Self::NoSignal { .. }
            | Self::CoarseSamples { .. } => about_trace(self, f),
        }
    }
}

fn about_capacity(note: &ScenarioNote, f: &mut fmt::Formatter<'_>) -> fmt::Result {
    match note {
        ScenarioNote::StatedCapacity { signal, per_pod } => write!(
            f,
            "A Ready pod serves {} of {signal}: as stated (pods.capacity).",
            amount(*per_pod, signal)
        ),
        ScenarioNote::DefaultCapacity { signal, per_pod } => write!(
            f,
            "A Ready pod serves {} of {signal}: the main container's request less its idle use \
             (pods.capacity).",
            amount(*per_pod, signal)
        ),
        ScenarioNote::TinyPeak { signal, peak } => write!(
            f,
            "`{signal}` peaks at only {}, which is nothing to one pod. Check its unit \
             (--scale), and the request's.",
            amount(*peak, signal)
        ),
        ScenarioNote::NoIdleMemory { container } => write!(
            f,
            "An idle pod holds no memory, so more pods always lower the use of each \
             (pods.containers.{container}.idleMemory)."
        ),
        ScenarioNote::OverloadNotScored { has_queue, signal } => write!(
            f,
            "Overload is not scored: {}.",
            how_to_score(*has_queue, signal.as_deref())
        ),
        ScenarioNote::PeakFarAboveMaximum {
            needed,
            max_replicas,
        } => write!(
            f,
            "The peak needs {}, and the maximum is {max_replicas}. Check that the trace is \
             total demand in cores, bytes or the metric's unit, not percent or millicores \
             (--scale).",
            count(*needed, "pod")
        ),
        _ => unreachable!("`fmt` sends each note to its topic"),
    }
}

fn about_pods(note: &ScenarioNote, f: &mut fmt::Formatter<'_>) -> fmt::Result {
    match note {
        ScenarioNote::PendingTime { seconds } => write!(
            f,
            "A new pod is Pending for {} (pods.pendingSeconds).",
            duration(*seconds)
        ),
        ScenarioNote::StartupTime {
            seconds,
            follows_probes,
        } => write!(
            f,
            "It is Ready {} after it starts{} (pods.startupSeconds).",
            duration(*seconds),
            if *follows_probes {
                ", going by its probes"
            } else {
                ""
            }
        ),
        ScenarioNote::InitialReplicas { replicas } => write!(
            f,
            "The run starts with {}, enough for the first sample (initialReplicas).",
            count(*replicas, "pod")
        ),
        ScenarioNote::InjectedProxy => f.write_str(
            "Istio injects an istio-proxy container, whose request the HPA counts \
             (pods.containers.istio-proxy).",
        ),
        ScenarioNote::NodePool {
            pods_per_node,
            startup_seconds,
            scale_down_delay_seconds,
        } => write!(
            f,
            "A node holds {}, takes {} to come, and leaves after {} empty (nodes).",
            count(*pods_per_node, "pod"),
            duration(*startup_seconds),
            duration(*scale_down_delay_seconds)
        ),
        _ => unreachable!("`fmt` sends each note to its topic"),
    }
}

fn about_manifest(note: &ScenarioNote, f: &mut fmt::Formatter<'_>) -> fmt::Result {
    match note {
        ScenarioNote::DefaultRelease { release } => write!(
            f,
            "The controller is that of Kubernetes {release} (controller.version)."
        ),
        ScenarioNote::UnrecordedRelease { release } => write!(
            f,
            "Kubernetes {release} is modelled from its source and release notes, with no \
             recording to check against."
        ),
        ScenarioNote::GatedField {
            field,
            gate,
            release,
        } => write!(
            f,
            "{field} needs the feature gate {gate}, which is off by default in {release} and is \
             simulated as on."
        ),
        ScenarioNote::FieldNotInRelease { field, release } => write!(
            f,
            "Kubernetes {release} has no {field} field, so it is ignored."
        ),
        ScenarioNote::CreatesBehavior => f.write_str(
            "The manifest has no `behavior`, and these settings create one. That switches the \
             controller to its other algorithm, with other limits on scaling up.",
        ),
        ScenarioNote::InvalidManifest { file, line, fault } => write!(
            f,
            "{}: {fault}. The API server would refuse this; see `hpasim lint`.",
            Place::line(file, line.unwrap_or(0))
        ),
        ScenarioNote::MalformedAnnotation { key } => write!(
            f,
            "The annotation {key} is not the JSON that it should be, so it is ignored, as the \
             API server ignores it."
        ),
        ScenarioNote::UnusableMetric { metric, reason } => write!(
            f,
            "The metric `{metric}` fails on every tick, since {reason}."
        ),
        ScenarioNote::UnreadOutage { index, metric } => write!(
            f,
            "metrics.outages[{index}] names `{metric}`, which the HPA does not read."
        ),
        _ => unreachable!("`fmt` sends each note to its topic"),
    }
}

fn about_queue_or_keda(note: &ScenarioNote, f: &mut fmt::Formatter<'_>) -> fmt::Result {
    match note {
        ScenarioNote::RecordedQueueLength { metric } => write!(
            f,
            "`{metric}` looks like a queue's length. A recorded length depends on the replicas \
             that ran then, and here it will not fall when pods are added, so other settings \
             look no better. Replay arrivals through `queue` instead."
        ),
        ScenarioNote::BacklogFeeds { metrics } => write!(
            f,
            "The queue's backlog feeds {} (queue.metric).",
            quoted_list(metrics)
        ),
        ScenarioNote::FreeRebalance => f.write_str(
            "A rebalance is free: consumers do not pause when pods come or go (queue.rebalanceSeconds).",
        ),
        ScenarioNote::LongJobs { job_seconds, grace_period_seconds, counts_in_progress } => write!(
            f,
            "A job takes {}, and a stopped pod has {} to finish it (terminationGracePeriodSeconds). \
             Jobs in progress {} in the backlog (queue.countInProgress).",
            words::duration(*job_seconds),
            words::duration(*grace_period_seconds as f64),
            if *counts_in_progress { "count" } else { "do not count" }
        ),
        ScenarioNote::TooManyJobs { limit } => write!(
            f,
            "There are over {limit} jobs, so they are treated as a continuous flow, in which none \
             is interrupted. Cut the run with --from and --to."
        ),
        ScenarioNote::UnreadQueue => f.write_str(
            "No metric reads the queue: name one in queue.metric, or set queue.cpuPerMessage.",
        ),
        ScenarioNote::KedaWithoutBehavior => f.write_str(
            "KEDA's HPA has no `behavior`, so it may double on each tick and follows the \
             controller's scale-down window.",
        ),
        ScenarioNote::Paused => {
            f.write_str("The ScaledObject is paused by an annotation, so nothing scales it.")
        }
        ScenarioNote::CronWithoutDates => f.write_str(
            "The trace has no dates, so for cron triggers it starts on Monday 2026-01-05 at \
             00:00 UTC (trace.start).",
        ),
        ScenarioNote::UnknownPartitions => f.write_str(
            "The Kafka topic's partitions are not known, so the lag is not capped \
             (queue.partitions, or triggers.NAME.partitions).",
        ),
        ScenarioNote::EveryPartitionLags => {
            f.write_str("For limitToPartitionsWithLag, every partition has lag.")
        }
        ScenarioNote::SharedTriggerSignal {
            signal,
            distinct_name,
        } => write!(
            f,
            "Several unnamed triggers read `{signal}`. Name them, or give each a signal such as \
             `{distinct_name}`."
        ),
        _ => unreachable!("`fmt` sends each note to its topic"),
    }
}

fn about_triggers(note: &ScenarioNote, f: &mut fmt::Formatter<'_>) -> fmt::Result {
    match note {
        ScenarioNote::FallbackIgnored => f.write_str(
            "KEDA ignores this `fallback`, since the target of `scalingModifiers` is not written \
             as a whole number. Multiply the formula and the target so that it is.",
        ),
        ScenarioNote::SuppliedFormulaResult { signal } => write!(
            f,
            "`{signal}` is the result of `scalingModifiers`, so its formula is not evaluated."
        ),
        ScenarioNote::UnusableFormulaResult {
            is_negative,
            first_at_seconds,
            start_unix_seconds,
        } => write!(
            f,
            "The formula of `scalingModifiers` gives {}, first at {}, which is taken as 0. KEDA \
             would pass it on, and the HPA could go to its minimum or its maximum. Guard the \
             formula with max(0, ...) or a condition.",
            if *is_negative {
                "a negative number"
            } else {
                "no finite number"
            },
            time::describe(Seconds(*first_at_seconds), *start_unix_seconds)
        ),
        ScenarioNote::ArrivalRateFeeds { trigger } => write!(
            f,
            "The queue's arrival rate feeds `{trigger}`, as its `mode` says."
        ),
        ScenarioNote::OldestAgeFeeds { trigger } => write!(
            f,
            "The age of the queue's oldest message feeds `{trigger}`, as its `mode` says."
        ),
        _ => unreachable!("`fmt` sends each note to its topic"),
    }
}

fn about_trace(note: &ScenarioNote, f: &mut fmt::Formatter<'_>) -> fmt::Result {
    match note {
        ScenarioNote::UnreadSignal { signal, in_use } => write!(
            f,
            "trace.signals binds `{signal}`, which nothing reads. Signals in use: {}.",
            list(in_use)
        ),
        ScenarioNote::UnknownContainer { series } => write!(
            f,
            "`{series}` is left out, since the pod has no such container (pods.containers adds \
             one)."
        ),
        ScenarioNote::LateStart { seconds } => write!(
            f,
            "The run starts {} in, when every signal has a value.",
            duration(*seconds)
        ),
        ScenarioNote::Gaps {
            signal,
            gaps,
            total_seconds,
            longest_seconds,
            longest_from_seconds,
            start_unix_seconds,
        } => write!(
            f,
            "`{signal}` has {}, {} in all, where the last value holds. The longest is {}, from \
             {}.",
            count(*gaps, "gap"),
            duration(*total_seconds),
            duration(*longest_seconds),
            time::describe(Seconds(*longest_from_seconds), *start_unix_seconds)
        ),
        ScenarioNote::RepeatedSeconds { signal, samples } => write!(
            f,
            "`{signal}` repeats a second with another value in {}; the last one stands.",
            count(*samples, "sample")
        ),
        ScenarioNote::Excluded {
            from_seconds,
            to_seconds,
            start_unix_seconds,
            days_to_replacement,
        } => write!(
            f,
            "The load from {} to {} is replaced by {} (trace.exclude).",
            time::describe(Seconds(*from_seconds), *start_unix_seconds),
            time::describe(Seconds(*to_seconds), *start_unix_seconds),
            replacement(*days_to_replacement)
        ),
        ScenarioNote::FractionalReplicas => write!(
            f,
            "`{RECORDED_REPLICAS}` has fractions, which are rounded. Check that it is the \
             replica count."
        ),
        ScenarioNote::NoSignal { series } => write!(
            f,
            "No series is bound to a signal, so there is no load (--signal). The trace has: {}.",
            quoted_list(series)
        ),
        ScenarioNote::CoarseSamples {
            step_seconds,
            reading_interval_seconds,
        } => write!(
            f,
            "Samples are {} apart, too coarse to show what an HPA sees every {}: bursts are \
             hidden, and each change looks like a jump. Export at 1m or finer.",
            duration(*step_seconds),
            duration(*reading_interval_seconds)
        ),
        _ => unreachable!("`fmt` sends each note to its topic"),
    }
}

fn replacement(days_later: Option<i64>) -> String {
    match days_later {
        Some(days) if days < 0 => format!("the same hours {} earlier", count(-days, "day")),
        Some(days) => format!("the same hours {} later", count(days, "day")),
        None => "a straight line, since no other day has those hours".into(),
    }
}

fn duration(seconds: i64) -> String {
    words::duration(seconds as f64)
}

/// `value` is in cores, bytes or the signal's own unit.
pub(super) fn amount(value: f64, signal: &str) -> String {
    let unit = unit_of(signal);
    words::amount(Amount(unit.per_one()).scaled(value), unit)
}

fn quoted_list(names: &[String]) -> String {
    list(names.iter().map(|name| format!("`{name}`")))
}
