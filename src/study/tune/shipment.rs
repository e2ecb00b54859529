//! From the spec that was simulated to the manifest that can be shipped.

use crate::base::error::Result;
use crate::base::path::KeyPath;
use crate::base::words;
use crate::kube::autoscaler::{AutoscalerManifest, Spec};
use crate::kube::edit::{self, Edited};
use crate::note::Notes;
use crate::scenario::{Scenario, removed_item};
use crate::study::lint;

/// `today` may have overrides of its own. They are shipped, since they were part of what was tested. But a metric is
/// left out only for want of its trace, and must not vanish from production.
pub fn manifest(today: &Scenario, tuned: &Scenario, notes: &mut Notes) -> Result<Edited> {
    let (mut spec, mut left_out, mut others) = (tuned.spec.clone(), Vec::new(), Vec::new());
    for (key, value) in &today.settings().set {
        let path = KeyPath::of(key);
        match removed_item(&path, value)
            .filter(|_| path.0.len() == 3 && (path.has_key("metrics") || path.has_key("triggers")))
        {
            Some(index) => left_out.push((index, key)),
            None => others.push(key),
        }
    }
    left_out.sort();
    for (index, key) in left_out {
        match (&mut spec, &today.autoscaler.spec) {
            (Spec::Hpa(new), Spec::Hpa(old)) => put_back(&mut new.metrics, &old.metrics, index),
            (Spec::ScaledObject(new), Spec::ScaledObject(old)) => {
                put_back(&mut new.triggers, &old.triggers, index)
            }
            _ => {}
        }
        notes.warn(format!(
            "{key} was not simulated, and stays in recommended.yaml. It can only add pods to these figures."
        ));
    }
    if !others.is_empty() {
        notes.warn(format!(
            "recommended.yaml also holds your own overrides of {}.",
            words::list(others)
        ));
    }
    let traps = |spec: &Spec| {
        lint::traps(
            &AutoscalerManifest {
                spec: spec.clone(),
                ..(*today.autoscaler).clone()
            },
            today.workload.as_deref(),
            &today.draft,
        )
    };
    let known = traps(&today.autoscaler.spec);
    for (rule, trap) in traps(&spec)
        .into_iter()
        .filter(|new| known.iter().all(|old| old.0 != new.0))
    {
        notes.warn(format!(
            "The trace bears these settings out, but lint will warn of {rule}: {}.",
            trap.message()
        ));
    }
    edit::with_spec(&today.autoscaler, &spec, notes)
}

fn put_back<T: Clone>(new: &mut Vec<T>, old: &[T], index: usize) {
    if let Some(item) = old.get(index) {
        new.insert(index.min(new.len()), item.clone());
    }
}
