//! Settings that are valid, and do not do what their author expects.

use super::Subject;
use crate::base::error::error;
use crate::base::path::KeyPath;
use crate::base::units::{Milli, Seconds};
use crate::base::words::{self, number, percent};
use crate::kube::autoscaler::Spec;
use crate::kube::gates::{Gated, gated_fields};
use crate::kube::hpa::MetricSource;
use crate::kube::pod::{Container, Resource};
use crate::kube::probe::time_to_ready;
use crate::scenario::resource_metrics;

/// A limit that lets one step up add less than this much is slow.
const SLOW_GROWTH: f64 = 1.4;
/// Sidecars with less of the pod's request than this hardly matter.
const DILUTING_SHARE: f64 = 0.1;

pub fn check(subject: &mut Subject<'_>) {
    version_and_gates(subject);
    target(subject);
    policies(subject);
    probes(subject);
    for (index, metric) in resource_metrics(&subject.autoscaler.spec) {
        let Some((source, resource)) = metric
            .source()
            .and_then(|source| Some((source, Resource::named(source.name)?)))
        else {
            continue;
        };
        let path = format!(
            "{}[{index}]",
            if let Spec::Hpa(_) = subject.autoscaler.spec {
                "metrics"
            } else {
                "triggers"
            }
        );
        if let Some(target) = source
            .target
            .average_utilization
            .filter(|_| source.target.average_value.is_none())
        {
            utilization(subject, &path, source, resource, target.into());
        }
        if resource == Resource::Memory {
            memory(subject, &path, source);
        }
    }
}

fn version_and_gates(subject: &mut Subject<'_>) {
    let (autoscaler, release) = (subject.autoscaler, subject.release);
    let mut warn = |rule, path: KeyPath, error| {
        subject
            .warnings
            .push((rule, autoscaler.object.document.blame(&path, error)))
    };
    if let Some(removed) = autoscaler.removed_in() {
        let error = error!(
            "{} is not served since Kubernetes {removed}",
            autoscaler.api_version
        )
        .help("convert it to autoscaling/v2");
        warn("removed-version", KeyPath::of("apiVersion"), error);
    }
    for key in &autoscaler.ignored_annotations {
        let error = error!("is not the JSON that it should be, so the API server ignores it")
            .help("write the field itself, in autoscaling/v2");
        warn(
            "ignored-annotation",
            KeyPath::of("metadata.annotations").key(key),
            error,
        );
    }
    for Gated {
        path,
        field,
        gate,
        is_refused,
    } in gated_fields(&autoscaler.spec, release)
    {
        let fate = if is_refused {
            "refuses"
        } else {
            "silently drops"
        };
        let error = match gate {
            Some(gate) => error!(
                "Kubernetes {release} {fate} {field} unless the feature gate {gate} is on, and it is off by default"
            )
            .help(format!("turn {gate} on, or do without the field; --kubernetes names another release")),
            None => error!("Kubernetes {release} has no {field} field").help("remove it, or upgrade to 1.35"),
        };
        warn("gated-field", KeyPath::of("spec").join(&path), error);
    }
}

fn target(subject: &mut Subject<'_>) {
    let (kind, name) = subject.autoscaler.spec.target();
    let Some(workload) = subject.workload else {
        let error = error!(
            "{kind} {name} is not among the manifests, so its requests, limits and probes are not checked"
        );
        return subject.warn(
            "absent-target",
            "scaleTargetRef",
            error.help("give its file too, or check its kind, name and namespace"),
        );
    };
    let (document, path) = (&workload.object.document, KeyPath::of("spec.replicas"));
    // What a cluster returns always has the field, whatever was applied.
    let is_from_cluster = document.value["metadata"].get("resourceVersion").is_some();
    if let Some(count) = path
        .get(&document.value)
        .filter(|count| !count.is_null() && !is_from_cluster)
    {
        let error = error!(
            "is {count}, so each apply of {kind} {name} resets its pods to {count}, whatever the load"
        );
        subject.warnings.push((
            "replicas-on-target",
            document.blame(
                &path,
                error.help("remove `replicas`, and leave the count to the autoscaler"),
            ),
        ));
    }
}

fn policies(subject: &mut Subject<'_>) {
    let Spec::Hpa(hpa) = &subject.autoscaler.spec else {
        return;
    };
    let Some(up) = hpa
        .behavior
        .as_ref()
        .and_then(|behavior| behavior.scale_up.as_ref())
        .filter(|_| hpa.min_replicas == Some(0))
    else {
        return;
    };
    let policies = up.policies.as_deref().unwrap_or_default();
    let is_percent = |policy: &&crate::kube::hpa::ScalingPolicy| policy.r#type == "Percent";
    let decides = up.select_policy.as_deref() == Some("Min")
        || policies.iter().all(|policy| is_percent(&policy));
    if let Some(policy) = policies.iter().find(is_percent).filter(|_| decides) {
        let error = error!(
            "{}% of 0 replicas is 0, so once at minReplicas: 0 this never scales up again",
            policy.value
        );
        subject.warn(
            "percent-from-zero",
            "behavior.scaleUp.policies",
            error.help("add {type: Pods, value: 1, periodSeconds: 15}, with selectPolicy: Max"),
        );
    }
}

fn probes(subject: &mut Subject<'_>) {
    let Some(workload) = subject.workload else {
        return;
    };
    let (main, stated) = (&subject.pod.main, &subject.draft.settings.pods);
    let probe = main
        .startup_probe
        .map(|own| ("startupProbe", own))
        .or(main.liveness_probe.map(|own| ("livenessProbe", own)));
    // Without a stated boot time, a readiness probe's delay is what the author believes it to be.
    let implied = main
        .readiness_probe
        .filter(|_| main.startup_probe.is_none())
        .map(|_| time_to_ready(main, Seconds::ZERO));
    let boot = stated
        .boot_seconds
        .or(stated.startup_seconds)
        .map(|boot| (Seconds(boot.into()), ""))
        .or(implied.map(|boot| (boot, ", going by its readinessProbe")));
    if let Some(((key, probe), (boot, basis))) = probe
        .zip(boot)
        .filter(|((_, probe), (boot, _))| probe.budget() < *boot)
    {
        let index = subject
            .pod
            .spec
            .containers
            .iter()
            .position(|own| own.name == main.name)
            .unwrap_or(0);
        let error = error!(
            "kills {} after {} s, and it takes {boot} s to boot{basis}, so new pods never become Ready",
            main.name,
            probe.budget()
        )
        .help(format!("give it a startupProbe whose failureThreshold times periodSeconds is well over {boot}"));
        let path = KeyPath::of("spec.template.spec.containers")
            .index(index)
            .key(key);
        subject
            .warnings
            .push(("probe-budget", workload.object.document.blame(&path, error)));
    }
}

fn utilization(
    subject: &mut Subject<'_>,
    path: &str,
    source: MetricSource<'_>,
    resource: Resource,
    target: f64,
) {
    let (pod, name) = (subject.pod.clone(), resource.name());
    let measured: Vec<&Container> = pod
        .spec
        .counted(subject.release)
        .filter(|own| source.container.is_none_or(|name| name == own.name))
        .collect();
    let Some(request) = pod
        .spec
        .hpa_request(resource, source.container, subject.release)
    else {
        let lacking = words::list(
            measured
                .iter()
                .filter(|own| own.request(resource).is_none_or(|request| request.0 == 0))
                .map(|own| &own.name),
        );
        let error = match measured.is_empty() {
            true => error!("the pod has no container `{}`, so this metric always fails", source.container.unwrap_or_default())
                .help(format!("name one of: {}", words::list(pod.spec.running().map(|own| &own.name)))),
            false => error!("{lacking} has no {name} request, so there is no {target}% of it to aim at, and this metric always fails")
                .help(format!("set resources.requests.{name} on every container")),
        };
        if !pod.is_invented {
            subject.warn("missing-request", path, error);
        }
        return;
    };
    let (busy, sidecars): (Vec<&Container>, Vec<_>) = measured
        .iter()
        .partition(|own| measured.len() == 1 || own.name == pod.main.name);
    let Some(busy) = busy.first() else { return };
    if let Some(limit) = busy.limit(resource) {
        let idle: f64 = sidecars
            .iter()
            .filter_map(|own| pod.idle(own, resource))
            .map(|idle| resource.unit().milli(idle).as_f64())
            .sum();
        let (reach, tolerance) = (
            100.0 * (limit.as_f64() + idle) / request.as_f64(),
            subject.tolerances()[0],
        );
        let facts = format!(
            "with {} at its {name} limit of {}, utilization is {}% of the {} requested",
            busy.name,
            resource.show(limit),
            number(reach),
            resource.show(request)
        );
        let help = format!(
            "lower the target to {} or less, or raise the limit",
            (reach / SLOW_GROWTH).floor()
        );
        if reach <= target * (1.0 + tolerance) {
            let error = error!(
                "{facts}, and scaling up needs over {}% (the target of {target}% and its tolerance), so it never happens",
                number(target * (1.0 + tolerance))
            );
            subject.warn("unreachable-target", path, error.help(help));
        } else if reach < target * SLOW_GROWTH && resource == Resource::Cpu {
            let steps = (2f64.ln() / (reach / target).ln()).ceil();
            let error = error!(
                "{facts}, so against a target of {target}% a step adds at most {}, and doubling takes {steps} start-ups in a row",
                percent(reach / target - 1.0)
            );
            subject.warn("slow-target", path, error.help(help));
        }
    }
    let aside: Milli = sidecars
        .iter()
        .filter_map(|own| own.request(resource))
        .sum();
    if let Some(own) = busy
        .request(resource)
        .filter(|own| own.0 > 0 && aside.as_f64() >= DILUTING_SHARE * request.as_f64())
    {
        let error = error!(
            "{} adds {} to the pod's {name} request. While it idles, {} must reach {}% of its own {} before the pod shows {target}%",
            words::list(sidecars.iter().map(|own| &own.name)),
            resource.show(aside),
            busy.name,
            number(target * request.as_f64() / own.as_f64()),
            resource.show(own),
        );
        subject.warn(
            "sidecar-dilution",
            path,
            error.help(format!(
                "use a ContainerResource metric with `container: {}`",
                busy.name
            )),
        );
    }
}

fn memory(subject: &mut Subject<'_>, path: &str, source: MetricSource<'_>) {
    let (pod, resource) = (&subject.pod, Resource::Memory);
    let request = pod
        .spec
        .hpa_request(resource, source.container, subject.release);
    let of_request = source
        .target
        .average_utilization
        .zip(request)
        .map(|(target, request)| request.as_f64() * f64::from(target) / 100.0);
    let target = source
        .target
        .average_value
        .and_then(|own| own.milli().ok())
        .map(Milli::as_f64)
        .or(of_request);
    let share = 1.0 - subject.tolerances()[1];
    let measured = pod
        .spec
        .running()
        .filter(|own| source.container.is_none_or(|name| name == own.name));
    let idle = measured
        .filter_map(|own| pod.idle(own, resource))
        .map(|idle| resource.unit().milli(idle).as_f64())
        .reduce(|a, b| a + b);
    // From 2 pods to 1 is the hardest step down: it needs half of the target.
    if idle
        .zip(target)
        .is_some_and(|(idle, target)| idle < target / 2.0)
    {
        return;
    }
    let threshold = match target {
        Some(target) => resource.show(Milli((target * share) as i64)),
        None => {
            format!(
                "{}% of their request",
                number(f64::from(source.target.average_utilization.unwrap_or(0)) * share)
            )
        }
    };
    let known = idle
        .map(|idle| {
            format!(
                ", and an idle one holds {}",
                resource.show(Milli(idle as i64))
            )
        })
        .unwrap_or_default();
    let error = error!(
        "memory seldom falls with load or with more pods. While pods hold {threshold} or more{known}, this metric blocks every scale-down"
    );
    subject.warn(
        "memory-target",
        path,
        error.help(
            "scale on CPU or on requests, or set the target well above what an idle pod holds",
        ),
    );
}
