//! Each setting that a tuning changes, beside the value that it has today.

use std::sync::Arc;

use serde_json::{Value, json};

use super::Tuning;
use super::space::Space;
use crate::base::error::Result;
use crate::base::path::KeyPath;
use crate::kube::edit::{self, handover};
use crate::kube::workload::pod::Resource;
use crate::note::Notes;
use crate::scenario::Scenario;
use crate::sim::{Owner, Portion, Strategy};

pub struct ChangedSetting {
    pub path: KeyPath,
    /// What is in force today, even by default. Null if nothing is.
    pub old: Value,
    pub new: Value,
}

/// The fields of the rolling update count one by one.
pub fn changed_settings(tuning: &Tuning) -> Result<Vec<ChangedSetting>> {
    let today = in_tuned_kind(tuning)?;
    let tuned_spec = &tuning.after.scenario.spec;
    let old_spec = edit::defaulted_like(&today.spec, tuned_spec);
    // The knobs know the defaults that are the controller's, and so are in no spec.
    let knobs = Space::automatic(&today, today.model.bounds().min, &mut Notes::default()).knobs;
    let old_value = |path: &KeyPath| {
        let Some(within_spec) = path.after(&[tuned_spec.keys().prefix]) else {
            return of_workload(&tuning.before.scenario, path);
        };
        let stated = within_spec.get(&old_spec).filter(|value| !value.is_null());
        let knob = knobs.iter().find(|knob| knob.axis.path == *path);
        stated.or(knob.map(|knob| &knob.current)).cloned()
    };
    let mut settings = Vec::new();
    let mut add = |path: KeyPath, new: &Value| {
        let old = old_value(&path).unwrap_or_default();
        let new = new.clone();
        settings.push(ChangedSetting { path, old, new });
    };
    for (path, value) in &tuning.changes {
        match value.as_object() {
            Some(fields) if path.has_key("rollingUpdate") => {
                for (key, value) in fields {
                    add(path.clone().key(key), value);
                }
            }
            _ => add(path.clone(), value),
        }
    }
    Ok(settings)
}

/// Where a ScaledObject replaces the HPA, the changes are to the ScaledObject that does what the HPA does.
fn in_tuned_kind(tuning: &Tuning) -> Result<Scenario> {
    let today = &tuning.before.scenario;
    if !handover::is_needed(&today.spec, &tuning.after.scenario.spec) {
        return Ok(today.clone());
    }
    let equivalent = handover::equivalent(&today.autoscaler, today.hpa_spec())?;
    today.with_autoscaler(Arc::new(equivalent))
}

fn of_workload(today: &Scenario, path: &KeyPath) -> Option<Value> {
    if path.has_key("rollingUpdate") {
        return of_rolling_update(today, path);
    }
    let mut resources = [Resource::Cpu, Resource::Memory].into_iter();
    let resource = resources.find(|resource| path.has_key(resource.name()))?;
    let quantity = if path.has_key("limits") {
        today.pod.main.limit(resource)
    } else {
        today.pod.main.request(resource)
    };
    Some(resource.show(quantity?).into())
}

fn of_rolling_update(today: &Scenario, path: &KeyPath) -> Option<Value> {
    let Owner::Deployment(Strategy::RollingUpdate {
        max_surge,
        max_unavailable,
    }) = today.model.workload.lifecycle.owner
    else {
        return None;
    };
    let portion = if path.has_key("maxSurge") {
        max_surge
    } else {
        max_unavailable
    };
    Some(match portion {
        Portion::Pods(pods) => json!(pods),
        Portion::Percent(percent) => json!(format!("{percent}%")),
    })
}
