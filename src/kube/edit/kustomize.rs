//! A change of manifests, as the files of a Kustomize overlay.

use serde_json::{Value, json};

use super::merge_patch;
use crate::kube::bundle::Object;

/// What an overlay adds to its base.
#[derive(Debug, Default)]
pub struct Overlay {
    /// Strategic merge patches, each of which names its object.
    pub patches: Vec<Value>,
    /// An object that takes the place of one that a patch deletes.
    pub resource: Option<Value>,
}

impl Overlay {
    /// Turns the autoscaler `old` into `new`. A patch cannot change a kind or a version, so such an
    /// object is replaced.
    pub fn of_autoscaler(old: &Object, new: Value) -> Self {
        let written = &old.document.value;
        let mut overlay = Self::default();
        if written["apiVersion"] == new["apiVersion"] && written["kind"] == new["kind"] {
            overlay.patch(old, &merge_patch(written, &new));
        } else {
            overlay.patch(old, &json!({"$patch": "delete"}));
            overlay.resource = Some(new);
        }
        overlay
    }

    /// Adds `fields`, with what Kustomize needs to find the object.
    pub fn patch(&mut self, object: &Object, fields: &Value) {
        let mut patch = json!({
            "apiVersion": object.document.value["apiVersion"],
            "kind": object.kind,
            "metadata": {"name": object.name},
        });
        if let Some(namespace) = &object.namespace {
            patch["metadata"]["namespace"] = namespace.as_str().into();
        }
        json_merge(&mut patch, fields);
        self.patches.push(patch);
        // Kustomize 5.5 crashes on a patch that follows a deletion in one file.
        self.patches
            .sort_by_key(|patch| patch["$patch"] == "delete");
    }
}

/// Unlike a merge patch, this keeps nulls: Kustomize needs them to remove a field.
fn json_merge(target: &mut Value, fields: &Value) {
    match (target, fields) {
        (Value::Object(target), Value::Object(fields)) => {
            for (key, value) in fields {
                json_merge(target.entry(key).or_insert(Value::Null), value);
            }
        }
        (target, _) => *target = fields.clone(),
    }
}
