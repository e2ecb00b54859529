//! Turns the spec that was simulated into a manifest that can be applied.

use serde_json::Value;

use crate::base::error::Result;
use crate::base::path::KeyPath;
use crate::kube::autoscaler::{AutoscalerManifest, Spec};
use crate::kube::edit::{self, Edited};
use crate::note::{Notes, StudyNote};
use crate::scenario::{Scenario, removed_item};
use crate::study::lint;

/// Today's manifest with the spec of `tuned`.
///
/// The overrides in `today` are included, since they were part of what was tested. Removed metrics are the exception:
/// a user removes one because there is no trace for it, and it must not vanish from production.
pub fn recommended(today: &Scenario, tuned: &Scenario, notes: &mut Notes) -> Result<Edited> {
    let mut removed_metrics = Vec::new();
    let mut included = Vec::new();
    for (key, value) in &today.settings().set {
        match removed_metric(key, value) {
            Some(index) => removed_metrics.push((index, key.clone())),
            None => included.push(key.clone()),
        }
    }
    // In ascending order, each goes back to the position that it had.
    removed_metrics.sort();
    let mut spec = tuned.spec.clone();
    for (index, key) in removed_metrics {
        restore_metric(&mut spec, &today.autoscaler.spec, index);
        notes.warn(StudyNote::MetricNotSimulated { key });
    }
    if !included.is_empty() {
        notes.warn(StudyNote::OverridesIncluded { keys: included });
    }
    warn_of_new_traps(today, &spec, notes);
    edit::with_spec(&today.autoscaler, &spec, notes)
}

/// The position of the metric or trigger that an override such as `hpa.metrics[1]: null` removes.
fn removed_metric(key: &str, value: &Value) -> Option<usize> {
    let path = KeyPath::of(key);
    let names_a_metric = path.0.len() == 3 && (path.has_key("metrics") || path.has_key("triggers"));
    removed_item(&path, value).filter(|_| names_a_metric)
}

fn restore_metric(spec: &mut Spec, original: &Spec, index: usize) {
    match (spec, original) {
        (Spec::Hpa(new), Spec::Hpa(old)) => restore(&mut new.metrics, &old.metrics, index),
        (Spec::ScaledObject(new), Spec::ScaledObject(old)) => {
            restore(&mut new.triggers, &old.triggers, index)
        }
        _ => {}
    }
}

fn restore<T: Clone>(new: &mut Vec<T>, old: &[T], index: usize) {
    if let Some(item) = old.get(index) {
        new.insert(index.min(new.len()), item.clone());
    }
}

/// Notes each lint rule that `spec` sets off and today's manifest does not.
fn warn_of_new_traps(today: &Scenario, spec: &Spec, notes: &mut Notes) {
    let traps = |manifest| lint::traps(manifest, today.workload.as_deref(), &today.draft);
    let recommended = AutoscalerManifest {
        spec: spec.clone(),
        ..(*today.autoscaler).clone()
    };
    let known = traps(&today.autoscaler);
    for lint::FoundTrap { key, trap, .. } in traps(&recommended) {
        if known.iter().all(|old| old.trap.rule() != trap.rule()) {
            notes.warn(StudyNote::NewLintWarning { key, trap });
        }
    }
}
