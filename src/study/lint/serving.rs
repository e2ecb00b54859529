//! Traps in what pods report of their requests, and in the probes that wait behind them.

use super::subject::{FoundTrap, Subject};
use super::trap::Trap;
use crate::base::units::Milli;
use crate::base::words::number;
use crate::kube::autoscaler::Spec;
use crate::kube::keda::scalers::Scaler;
use crate::kube::llm::{Aggregation, Counted, LlmMetric};
use crate::kube::workload::probe::Probe;
use crate::scenario::Declared;
use crate::sim::RequestGauge;

/// A metric or a trigger that the pods themselves export.
struct PodMetric {
    index: usize,
    counts_running: bool,
    /// What it aims at for one pod, if that does not depend on their number.
    target: Option<Milli>,
}

pub fn traps(subject: &Subject<'_>) -> Vec<FoundTrap> {
    let metrics = pod_metrics(subject);
    let capped = metrics.iter().filter_map(|metric| capped(subject, metric));
    capped
        .chain(absent_at_zero(subject, &metrics))
        .chain(impatient_liveness(subject))
        .collect()
}

fn pod_metrics(subject: &Subject<'_>) -> Vec<PodMetric> {
    let mut metrics = Vec::new();
    let mut add = |index, names: &[String], llm: Option<LlmMetric>, target| {
        let serving = subject.settings.serving.as_ref();
        let stated = names.iter().find_map(|name| serving?.metrics.get(name));
        let counts_running = match (stated, llm) {
            (Some(&gauge), _) => gauge == RequestGauge::Running,
            (None, Some(llm)) => llm.counted == Counted::Running,
            (None, None) => return,
        };
        metrics.push(PodMetric {
            index,
            counts_running,
            target,
        });
    };
    match &subject.autoscaler.spec {
        Spec::Hpa(hpa) => {
            for (index, source) in hpa.sources().enumerate() {
                let target = source
                    .target
                    .average_value
                    .and_then(|value| value.milli().ok());
                add(
                    index,
                    &[source.name.to_owned()],
                    LlmMetric::named(source.name),
                    target,
                );
            }
        }
        Spec::ScaledObject(object) => {
            for (index, trigger) in object.triggers.iter().enumerate() {
                if let Ok(Scaler::External(scaler)) = Scaler::read(trigger) {
                    let llm = LlmMetric::of_trigger(trigger);
                    let is_total = llm.is_none_or(|llm| llm.aggregation == Aggregation::Sum);
                    let is_per_pod =
                        is_total != scaler.is_value && object.scaling_modifiers().is_none();
                    let target = scaler.target.filter(|_| is_per_pod);
                    add(index, &trigger.signal_names(index), llm, target);
                }
            }
        }
        Spec::Knative(_) => {}
    }
    metrics
}

fn capped(subject: &Subject<'_>, metric: &PodMetric) -> Option<FoundTrap> {
    let target = metric.target.filter(|_| metric.counts_running)?.as_f64() / 1000.0;
    let slots = Declared::new(&subject.autoscaler.spec, &subject.pod).workers(subject.settings)?;
    let threshold = target * (1.0 + subject.scale_up_tolerance());
    if f64::from(slots) > threshold {
        return None;
    }
    let message = format!(
        "a pod runs at most {slots} at once, and scaling up needs over {} (the target of {} and \
         its tolerance), so it never happens",
        number(threshold),
        number(target)
    );
    let fix = format!("set the target well under {slots}, or count the waiting requests too");
    Some(subject.in_metric(metric.index, Trap::new("capped-pod-metric", message, fix)))
}

fn absent_at_zero(subject: &Subject<'_>, metrics: &[PodMetric]) -> Option<FoundTrap> {
    let spec = &subject.autoscaler.spec;
    let first = metrics.first()?;
    // CPU and memory wake nothing either.
    let others = match spec {
        Spec::Hpa(hpa) => hpa
            .sources()
            .filter(|source| !source.kind.is_resource())
            .count(),
        Spec::ScaledObject(object) => object
            .triggers
            .iter()
            .filter(|spec| !spec.is_resource())
            .count(),
        Spec::Knative(_) => return None,
    };
    if !spec.can_scale_to_zero() || others > metrics.len() {
        return None;
    }
    let message = "only the pods export this metric, so at zero pods it does not exist, and no \
        request starts one again";
    let fix =
        "keep a minimum of 1, or add a trigger on the requests at a gateway in front of the pods";
    Some(subject.in_metric(first.index, Trap::new("pod-metric-at-zero", message, fix)))
}

fn impatient_liveness(subject: &Subject<'_>) -> Option<FoundTrap> {
    let workload = subject.workload?;
    let main = &subject.pod.main;
    let liveness = main.liveness_probe.as_ref()?;
    let readiness = main.readiness_probe.as_ref()?;
    let patience = |probe: &Probe| probe.period().0 * i64::from(probe.failure_threshold());
    let has_same_path = liveness.http_get.as_ref()?.path == readiness.http_get.as_ref()?.path;
    let are_queued = main.is_behind_requests(liveness) && main.is_behind_requests(readiness);
    let is_more_patient =
        patience(liveness) > patience(readiness) || liveness.timeout() > readiness.timeout();
    if !has_same_path || !are_queued || is_more_patient {
        return None;
    }
    let message = format!(
        "asks for the same path as the readinessProbe, and gives up as soon: after {} s of slow \
         answers. So a busy {} is killed before it can rest, and its load falls on the others",
        patience(liveness),
        main.name
    );
    let fix = "give it a longer timeoutSeconds and a higher failureThreshold, or make it a tcpSocket probe";
    let key = subject.main_container_path().key("livenessProbe");
    Some(FoundTrap::new(
        &workload.object,
        &key,
        Trap::new("impatient-liveness", message, fix),
    ))
}
