//! Turns the settings that were simulated into manifests that can be applied.

use std::sync::Arc;

use serde_json::Value;

use crate::base::error::Result;
use crate::base::path::KeyPath;
use crate::base::source::Source;
use crate::base::words::list;
use crate::kube::autoscaler::{AutoscalerManifest, Spec};
use crate::kube::edit::handover;
use crate::kube::edit::kustomize::Overlay;
use crate::kube::edit::splice;
use crate::kube::edit::workload::{EditedWorkload, WorkloadChange};
use crate::kube::edit::{self, Edited};
use crate::kube::workload::pod::Resource;
use crate::note::{Note, Notes};
use crate::scenario::{Scenario, removed_item};
use crate::study::lint;

/// The recommendation, in each form in which it can be applied.
#[derive(Debug)]
pub struct Recommended {
    /// The autoscaler's whole file.
    pub text: String,
    /// The workload's whole file, if the workload changes and is in another.
    pub workload_text: Option<String>,
    /// A JSON merge patch of the autoscaler.
    pub patch: Value,
    /// The autoscaler's, with the metrics that could not be simulated.
    pub spec: Spec,
    pub changed_files: Vec<ChangedFile>,
    pub workload_change: WorkloadChange,
    /// None if the workload does not change, or the manifests have no place for its change.
    pub workload: Option<EditedWorkload>,
    pub overlay: Overlay,
}

/// One of the user's files, and its new text.
#[derive(Debug)]
pub struct ChangedFile {
    pub source: Arc<Source>,
    pub text: String,
}

/// Where the edited manifests go, which the notes on an edit refer to.
#[derive(Debug, Clone, Copy)]
pub enum Destination {
    /// `recommended.yaml`, with settings that passed a search.
    File,
    /// The diff of `explore`, with settings that the user chose.
    Diff,
}

/// Today's manifests with the settings of `tuned`.
///
/// The overrides in `today` are included, since they were part of what was tested. Removed metrics are the exception:
/// a user removes one because there is no trace for it, and it must not vanish from production.
pub fn recommended(
    today: &Scenario,
    tuned: &Scenario,
    destination: Destination,
    notes: &mut Notes,
) -> Result<Recommended> {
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
        notes.warn(metric_not_simulated(&key, destination));
    }
    if !included.is_empty() {
        notes.warn(overrides_included(&included, destination));
    }
    warn_of_new_traps(today, &spec, destination, notes);
    let edited = if handover::is_needed(&today.spec, &spec) {
        handover::in_place_of(&today.autoscaler, &tuned.autoscaler, &spec, notes)?
    } else {
        edit::with_spec(&today.autoscaler, &spec, notes)?
    };
    Recommended::new(today, tuned, spec, edited, notes)
}

impl Recommended {
    /// `edited` is today's autoscaler's file, made to hold `spec`.
    pub(super) fn new(
        today: &Scenario,
        tuned: &Scenario,
        spec: Spec,
        edited: Edited,
        notes: &mut Notes,
    ) -> Result<Self> {
        let autoscaler = &today.autoscaler.object;
        let new_autoscaler = edit::object_with_spec(&tuned.autoscaler, &spec)?;
        let mut overlay = Overlay::of_autoscaler(autoscaler, new_autoscaler);
        let mut files = vec![ChangedFile {
            source: Arc::clone(&autoscaler.document.source),
            text: edited.text,
        }];
        let workload_change = workload_change(today, tuned)?;
        let workload = match &today.workload {
            Some(found) if !workload_change.is_empty() => {
                workload_change.apply(&found.template_owner)?
            }
            _ => None,
        };
        if let Some(workload) = &workload {
            write_workload(&mut files, workload, notes)?;
            overlay.patch(&workload.object, &workload.patch);
        }
        let text = files[0].text.clone();
        let workload_text = files.get(1).map(|file| file.text.clone());
        files.retain(|file| file.text != file.source.text);
        Ok(Self {
            text,
            workload_text,
            patch: edited.patch,
            spec,
            changed_files: files,
            workload_change,
            workload,
            overlay,
        })
    }
}

/// Edits the autoscaler's file, which is the first, or adds the workload's own.
fn write_workload(
    files: &mut Vec<ChangedFile>,
    workload: &EditedWorkload,
    notes: &mut Notes,
) -> Result<()> {
    let document = &workload.object.document;
    let source = &document.source;
    if Arc::ptr_eq(source, &files[0].source) {
        let so_far = Arc::new(Source::new(&source.name, files[0].text.as_str()));
        files[0].text = splice::replace(&so_far, &document.value, &workload.new, notes)?;
    } else {
        files.push(ChangedFile {
            source: Arc::clone(source),
            text: splice::replace(source, &document.value, &workload.new, notes)?,
        });
    }
    Ok(())
}

/// The sizes and the rolling update of `tuned`, where tuning changed them. The user's own overrides
/// of the same part come along, since a new request may only be valid with an overridden limit.
fn workload_change(today: &Scenario, tuned: &Scenario) -> Result<WorkloadChange> {
    let old = &today.draft.written["pods"];
    let new = &tuned.draft.written["pods"];
    let mut change = WorkloadChange {
        container: tuned.pod.main.name.clone(),
        ..WorkloadChange::default()
    };
    if old["rollingUpdate"] != new["rollingUpdate"] {
        change.rolling_update = new["rollingUpdate"].clone();
    }
    if today.pod.main.resources == tuned.pod.main.resources {
        return Ok(change);
    }
    let in_manifest = today.workload.as_ref().and_then(|workload| {
        let mut containers = workload.pod.running();
        containers.find(|container| container.name == change.container)
    });
    let written = in_manifest.unwrap_or(&today.pod.main).resources;
    let wanted = tuned.pod.main.resources;
    for (section, written, wanted) in [
        ("requests", written.requests, wanted.requests),
        ("limits", written.limits, wanted.limits),
    ] {
        for resource in Resource::BOTH {
            let path = KeyPath::of(section).key(resource.name());
            if written.get(resource) != wanted.get(resource)
                && let Some(size) = path.get(new)
            {
                path.set(&mut change.resources, size.clone())?;
            }
        }
    }
    Ok(change)
}

/// The position of the metric or trigger that an override such as `hpa.metrics[1]: null` removes.
pub(super) fn removed_metric(key: &str, value: &Value) -> Option<usize> {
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
fn warn_of_new_traps(today: &Scenario, spec: &Spec, destination: Destination, notes: &mut Notes) {
    let traps = |manifest| lint::traps(manifest, today.workload.as_deref(), &today.draft);
    let recommended = AutoscalerManifest {
        spec: spec.clone(),
        ..(*today.autoscaler).clone()
    };
    let known = traps(&today.autoscaler);
    for lint::FoundTrap { key, trap, .. } in traps(&recommended) {
        if known.iter().all(|old| old.trap.rule() != trap.rule()) {
            notes.warn(new_lint_warning(&key, &trap, destination));
        }
    }
}

fn new_lint_warning(key: &str, trap: &lint::Trap, destination: Destination) -> Note {
    let opening = match destination {
        Destination::File => "These settings pass on your trace, but lint",
        Destination::Diff => "Lint",
    };
    let sentence = format!("{opening} will warn of {}: {key}: {trap}.", trap.rule());
    Note::new("new-lint-warning", sentence)
}

fn metric_not_simulated(key: &str, destination: Destination) -> Note {
    let sentence = match destination {
        Destination::File => format!(
            "{key} was not simulated, and stays in recommended.yaml. It can only add pods to \
             these figures."
        ),
        Destination::Diff => {
            format!("{key} is not simulated, and the diff leaves it in the manifest.")
        }
    };
    Note::new("metric-not-simulated", sentence)
}

fn overrides_included(keys: &[String], destination: Destination) -> Note {
    let keys = list(keys);
    let sentence = match destination {
        Destination::File => format!("recommended.yaml also holds your own overrides of {keys}."),
        Destination::Diff => format!("The diff also holds the scenario's overrides of {keys}."),
    };
    Note::new("overrides-included", sentence)
}
