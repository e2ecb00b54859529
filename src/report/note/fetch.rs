//! The wording of notes about what was fetched from Prometheus.

use std::fmt;

use crate::base::units::Seconds;
use crate::base::words::{count, duration, list, quoted};
use crate::note::{FetchNote, Measurement, QueueQueries};
use crate::trace::time;

/// With fewer pods than this, a measurement is called rough.
const FEW_PODS: usize = 5;

impl fmt::Display for FetchNote {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&match self {
            Self::UnknownContainer { container } => unknown_container(container),
            Self::ContainerAdded { container, requests } => added_container(container, requests),
            Self::IdleCpu { container, millicores, is_measured } => format!(
                "An idle {container} uses {millicores}m of cpu: {} (idleCpu).",
                basis(*is_measured)
            ),
            Self::IdleMemory { container, mebibytes, is_measured } => format!(
                "An idle {container} uses {mebibytes}Mi of memory: {} (idleMemory).",
                basis(*is_measured)
            ),
            Self::MetricNotFetched { signal } => metric_not_fetched(signal),
            Self::OtherPods { pods, example } => other_pods(*pods, example),
            Self::NoPodStarted => NO_POD_STARTED.into(),
            Self::Pending { seconds } => pending(seconds),
            Self::PendingNotMeasured => PENDING_NOT_MEASURED.into(),
            Self::Startup { seconds, is_from_cpu } => startup(seconds, *is_from_cpu),
            Self::StartupNotMeasured { pods } => startup_not_measured(*pods),
            Self::StartupCpu { container, cores } => startup_cpu(container, cores),
            Self::Warmup { container, seconds, cores } => warmup(container, seconds, cores),
            Self::NeverSettles { container } => never_settles(container),
            Self::Rollouts { unix_seconds } => rollouts(unix_seconds),
            Self::Outages { outages, total_seconds, first_unix_seconds } => {
                unreadable_metrics(*outages, *total_seconds, *first_unix_seconds)
            }
            Self::CountFromContainers { signal } => format!(
                "kube-state-metrics has no `{signal}`, so it is estimated from the containers that ran."
            ),
            Self::GapsAreZeroReplicas => GAPS_ARE_ZERO.into(),
            Self::PartOfRange { signals, covered_seconds, asked_seconds, first_unix_seconds } => {
                part_of_range(signals, *covered_seconds, *asked_seconds, *first_unix_seconds)
            }
            Self::TriggerNotMatched { signal, label } => trigger_not_matched(signal, label),
            Self::QueueNotFetched { signal, queries } => {
                format!("The trigger `{signal}` reads a queue. To replay it, {queries}.")
            }
        })
    }
}

impl fmt::Display for QueueQueries {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "give its arrivals with --query {}, and what one pod drains a second with \
             --set queue.ratePerPod=RATE. That rate is {} divided by the Ready pods, \
             at a time when there is a backlog",
            quoted(&format!("arrivals={}", self.arrivals)),
            self.drained
        )
    }
}

const NO_POD_STARTED: &str = "No pod started in this range of time, so the start-up keeps its \
    defaults. Fetch a range with a deploy or a scale-up to measure it.";
const PENDING_NOT_MEASURED: &str =
    "pendingSeconds keeps its default, since kube_pod_created does not date the new pods.";
const GAPS_ARE_ZERO: &str = "Times without any pod count as zero replicas and no load. \
    Without kube-state-metrics, they cannot be told from times when Prometheus was down.";

fn unknown_container(container: &str) -> String {
    format!(
        "The container `{container}` is not in the manifests, so it is left out. If the HPA counts \
         it, fetch again with --set pods.containers.{container}.requests.cpu=QUANTITY."
    )
}

fn added_container(container: &str, requests: &[String]) -> String {
    let requests = if requests.is_empty() {
        "its limits".into()
    } else {
        format!("the requests {}", list(requests))
    };
    format!(
        "The container `{container}` is in Prometheus and not in the manifests, \
         so the scenario adds it with {requests}."
    )
}

fn metric_not_fetched(signal: &str) -> String {
    format!(
        "Nothing was fetched for the metric `{signal}`: \
         give its total with --query '{signal}=PROMQL'."
    )
}

fn other_pods(pods: usize, example: &str) -> String {
    format!(
        "Left out as another workload's: {}, such as {example}.",
        count(pods, "pod")
    )
}

fn pending(seconds: &Measurement) -> String {
    format!(
        "A new pod is pending for {} (pendingSeconds; {}).",
        whole_seconds(seconds.value),
        spread(seconds, whole_seconds)
    )
}

fn startup(seconds: &Measurement, is_from_cpu: bool) -> String {
    let basis = if is_from_cpu {
        ", judging by when its cpu begins to follow the load"
    } else {
        ""
    };
    format!(
        "A pod is Ready {} after it starts{basis} (startupSeconds; {}).",
        whole_seconds(seconds.value),
        spread(seconds, whole_seconds)
    )
}

fn startup_not_measured(pods: usize) -> String {
    format!(
        "startupSeconds keeps its default, since neither kube_pod_status_ready nor the cpu of {} \
         shows when a pod is Ready.",
        count(pods, "new pod")
    )
}

fn startup_cpu(container: &str, cores: &Measurement) -> String {
    format!(
        "Until Ready, {container} uses {} of cpu, which is not demand (startupCpu; {}).",
        millicores(cores.value),
        spread(cores, millicores)
    )
}

fn warmup(container: &str, seconds: &Measurement, cores: &Measurement) -> String {
    format!(
        "Once Ready, {container} warms up for {} (warmupSeconds; {}) and uses {} of cpu for that, \
         which is not demand (warmupCpu; {}).",
        whole_seconds(seconds.value),
        spread(seconds, whole_seconds),
        millicores(cores.value),
        spread(cores, millicores)
    )
}

fn never_settles(container: &str) -> String {
    format!(
        "A new {container} uses more cpu than an old one for as long as a warm-up can be measured. \
         Its warm-up may be longer, or new pods may get more of the load."
    )
}

fn rollouts(unix_seconds: &[i64]) -> String {
    format!(
        "The scenario replays {} as `disruptions`: {}.",
        count(unix_seconds.len(), "deploy"),
        list(unix_seconds.iter().map(|&time| date(time)))
    )
}

fn unreadable_metrics(outages: usize, total_seconds: i64, first_unix_seconds: i64) -> String {
    format!(
        "The HPA could not read its metrics for {}, in {} from {} on (metrics.outages).",
        duration(total_seconds as f64),
        count(outages, "outage"),
        date(first_unix_seconds)
    )
}

fn part_of_range(signals: &[String], covered: i64, asked: i64, first_unix_seconds: i64) -> String {
    format!(
        "Prometheus has samples of {} for only {} of the {} that were asked for, from {} on. \
         Check its retention, and when the workload ran.",
        list(signals.iter().map(|signal| format!("`{signal}`"))),
        duration(covered as f64),
        duration(asked as f64),
        date(first_unix_seconds)
    )
}

fn trigger_not_matched(signal: &str, label: &str) -> String {
    format!(
        "The query of the trigger `{signal}` is sent as it is, without the label `{label}`. \
         If it needs that here, give it with --query '{signal}=PROMQL'."
    )
}

/// How many pods a measurement rests on, and where four in five of them lie.
fn spread(measurement: &Measurement, show: fn(f64) -> String) -> String {
    let pods = count(measurement.pods, "pod");
    let low = show(measurement.low);
    let high = show(measurement.high);
    let range = if low == high {
        format!("at {low}")
    } else {
        format!("from {low} to {high}")
    };
    if measurement.pods < FEW_PODS {
        format!("rough, from only {pods}, {range}")
    } else {
        format!("{pods}, 80% {range}")
    }
}

fn whole_seconds(seconds: f64) -> String {
    format!("{seconds:.0} s")
}

fn millicores(cores: f64) -> String {
    format!("{:.0}m", cores * 1000.0)
}

fn date(unix_seconds: i64) -> String {
    time::describe(Seconds::ZERO, Some(unix_seconds))
}

/// Where an idle amount comes from.
fn basis(is_measured: bool) -> &'static str {
    if is_measured {
        "from how usage moved with the replica count"
    } else {
        "a guess, as the replica count hardly changed"
    }
}
