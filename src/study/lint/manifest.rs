//! Traps in an autoscaler's version, fields and policies, and in the workload that it scales.

use super::subject::{FoundTrap, Subject};
use crate::base::path::KeyPath;
use crate::base::units::Seconds;
use crate::kube::autoscaler::Spec;
use crate::kube::hpa::ScalingPolicy;
use crate::kube::hpa::gates::gated_fields;
use crate::kube::workload::probe::time_to_ready;
use crate::note::Trap;

pub fn traps(subject: &Subject<'_>) -> Vec<FoundTrap> {
    let mut found = unsupported_fields(subject);
    let rules = [
        absent_target,
        replicas_on_target,
        percent_from_zero,
        probe_budget,
    ];
    found.extend(rules.iter().filter_map(|rule| rule(subject)));
    found
}

fn unsupported_fields(subject: &Subject<'_>) -> Vec<FoundTrap> {
    let autoscaler = subject.autoscaler;
    let mut found = Vec::new();
    let mut add = |key: KeyPath, trap| found.push(FoundTrap::new(&autoscaler.object, &key, trap));
    if let Some(release) = autoscaler.removed_in() {
        let trap = Trap::RemovedVersion {
            api_version: autoscaler.api_version.clone(),
            removed_in: release.into(),
        };
        add(KeyPath::of("apiVersion"), trap);
    }
    for annotation in &autoscaler.ignored_annotations {
        add(
            KeyPath::of("metadata.annotations").key(annotation),
            Trap::IgnoredAnnotation,
        );
    }
    for gated in gated_fields(&autoscaler.spec, subject.release) {
        let trap = Trap::GatedField {
            release: subject.release.to_string(),
            field: gated.field.into(),
            gate: gated.gate.map(String::from),
            is_refused: gated.is_refused,
        };
        add(KeyPath::of("spec").join(&gated.path), trap);
    }
    found
}

fn absent_target(subject: &Subject<'_>) -> Option<FoundTrap> {
    if subject.workload.is_some() {
        return None;
    }
    let target = subject.target();
    Some(subject.in_spec("scaleTargetRef", Trap::AbsentTarget { target }))
}

fn replicas_on_target(subject: &Subject<'_>) -> Option<FoundTrap> {
    let workload = &subject.workload?.object;
    let key = KeyPath::of("spec.replicas");
    let replicas = key.get(&workload.document.value)?;
    // What a cluster returns always has the field, whatever was applied.
    let is_from_cluster = workload.document.value["metadata"]
        .get("resourceVersion")
        .is_some();
    if replicas.is_null() || is_from_cluster {
        return None;
    }
    let trap = Trap::ReplicasOnTarget {
        target: subject.target(),
        replicas: replicas.to_string(),
    };
    Some(FoundTrap::new(workload, &key, trap))
}

fn percent_from_zero(subject: &Subject<'_>) -> Option<FoundTrap> {
    if !matches!(&subject.autoscaler.spec, Spec::Hpa(hpa) if hpa.min_replicas == Some(0)) {
        return None;
    }
    let rules = subject.scale_up()?;
    let policies = rules.policies.as_deref()?;
    let is_percent = |policy: &ScalingPolicy| policy.r#type == "Percent";
    let policy = policies.iter().find(|policy| is_percent(policy))?;
    let percent_decides =
        rules.select_policy.as_deref() == Some("Min") || policies.iter().all(is_percent);
    if !percent_decides {
        return None;
    }
    let trap = Trap::PercentFromZero {
        percent: policy.value.into(),
    };
    Some(subject.in_spec("behavior.scaleUp.policies", trap))
}

fn probe_budget(subject: &Subject<'_>) -> Option<FoundTrap> {
    let workload = subject.workload?;
    let main = &subject.pod.main;
    // The liveness probe does not run until a startup probe has passed.
    let (probe_key, probe) = match main.startup_probe {
        Some(probe) => ("startupProbe", probe),
        None => ("livenessProbe", main.liveness_probe?),
    };
    let pods = &subject.settings.pods;
    let stated_boot = pods.boot_seconds.or(pods.startup_seconds);
    let boot = match stated_boot {
        Some(seconds) => Seconds(seconds.into()),
        // A readiness probe's delay is what the author believes the boot time to be.
        None if main.readiness_probe.is_some() && main.startup_probe.is_none() => {
            time_to_ready(main, Seconds::ZERO)
        }
        None => return None,
    };
    if probe.budget() >= boot {
        return None;
    }
    let containers = &subject.pod.spec.containers;
    let index = containers
        .iter()
        .position(|container| container.name == main.name);
    let key = KeyPath::of("spec.template.spec.containers")
        .index(index.unwrap_or(0))
        .key(probe_key);
    let trap = Trap::ProbeBudget {
        container: main.name.clone(),
        budget_seconds: probe.budget().0,
        boot_seconds: boot.0,
        is_inferred: stated_boot.is_none(),
    };
    Some(FoundTrap::new(&workload.object, &key, trap))
}
