//! A user's manifest with another spec: only the values that differ are written, and the rest of the text stays.

use std::sync::Arc;

use serde_json::{Map, Value, json};

use super::autoscaler::{AutoscalerManifest, Spec};
use super::bundle::Object;
use super::legacy::ANNOTATION_PREFIX;
use super::splice;
use crate::base::document::Document;
use crate::base::error::{Result, error};
use crate::base::path::KeyPath;
use crate::note::Notes;

#[derive(Debug)]
pub struct Edited {
    /// The whole file that holds the autoscaler.
    pub text: String,
    /// A JSON merge patch from the old spec to the new.
    pub patch: Value,
}

pub fn with_spec(
    autoscaler: &AutoscalerManifest,
    spec: &Spec,
    notes: &mut Notes,
) -> Result<Edited> {
    let document = &autoscaler.object.document;
    if *spec == autoscaler.spec {
        return Ok(Edited {
            text: document.source.text.clone(),
            patch: json!({"spec": {}}),
        });
    }
    let (old, new) = (defaulted_like(&autoscaler.spec, spec), spec.to_value());
    let mut in_place = document.value.clone();
    match autoscaler.api_version.as_str() {
        "autoscaling/v1" => carry_over(&mut in_place["spec"], &as_v1(&old), &as_v1(&new)),
        _ => carry_over(&mut in_place["spec"], &old, &new),
    }
    if autoscaler.removed_in().is_some() {
        in_place["apiVersion"] = "autoscaling/v2".into();
    }
    let object = [in_place, converted(autoscaler, spec, &new)]
        .into_iter()
        .find(|object| means(autoscaler, object, spec));
    let object = object.ok_or_else(|| {
        error!(
            "the new settings cannot be written into {}",
            document.source.name
        )
    })?;
    if object["apiVersion"] != document.value["apiVersion"] {
        let why = autoscaler
            .removed_in()
            .map_or("cannot hold these settings".into(), |release| {
                format!("is not served since {release}")
            });
        notes.assume(format!(
            "The manifest is converted to autoscaling/v2, as {} {why}.",
            autoscaler.api_version
        ));
    }
    let text = splice::replace(&document.source, &document.value, &object, notes)?;
    Ok(Edited {
        text,
        patch: json!({"spec": merge_patch(&autoscaler.spec.to_value(), &new)}),
    })
}

/// The old spec, with the defaults of a `behavior` that only the new one has, so that those are not written out.
fn defaulted_like(old: &Spec, new: &Spec) -> Value {
    let mut value = old.to_value();
    if old.behavior().is_none()
        && new.behavior().is_some()
        && KeyPath::of(old.keys().behavior)
            .set(&mut value, json!({}))
            .is_ok()
    {
        return old
            .decode_alike(&value)
            .map_or(value, |spec| spec.to_value());
    }
    value
}

/// Makes in `written`, which leaves defaults out, the changes from `old` to `new`.
fn carry_over(written: &mut Value, old: &Value, new: &Value) {
    match (written, old, new) {
        _ if old == new => {}
        (written @ Value::Null, Value::Object(_), Value::Object(_)) => {
            *written = json!({});
            carry_over(written, old, new);
        }
        (Value::Object(written), Value::Object(before), Value::Object(after)) => {
            written.retain(|key, _| after.contains_key(key) || !before.contains_key(key));
            for (key, value) in after.iter().filter(|(key, value)| old[key] != **value) {
                carry_over(written.entry(key).or_insert(Value::Null), &old[key], value);
            }
        }
        (Value::Array(written), Value::Array(old), Value::Array(new))
            if written.len() == old.len() && old.len() == new.len() =>
        {
            written
                .iter_mut()
                .zip(old.iter().zip(new))
                .for_each(|(written, (old, new))| carry_over(written, old, new));
        }
        (written, ..) => *written = new.clone(),
    }
}

/// The part of a v2 spec that autoscaling/v1 has fields for.
fn as_v1(spec: &Value) -> Value {
    let cpu = spec["metrics"]
        .as_array()
        .into_iter()
        .flatten()
        .find(|metric| metric["resource"]["name"] == "cpu");
    let target = cpu.map(|metric| &metric["resource"]["target"]["averageUtilization"]);
    json!({"minReplicas": spec["minReplicas"], "maxReplicas": spec["maxReplicas"], "targetCPUUtilizationPercentage": target})
}

/// The object with its whole spec written out, and without what only an older version has.
fn converted(autoscaler: &AutoscalerManifest, spec: &Spec, new: &Value) -> Value {
    let mut object = autoscaler.object.document.value.clone();
    object["spec"] = new.clone();
    if let Spec::Hpa(_) = spec {
        object["apiVersion"] = "autoscaling/v2".into();
        object
            .as_object_mut()
            .map(|fields| fields.shift_remove("status"));
        if let Some(Value::Object(annotations)) = object.pointer_mut("/metadata/annotations") {
            annotations.retain(|key, _| !key.starts_with(ANNOTATION_PREFIX));
        }
    }
    object
}

/// Whether `object` reads back as `spec`, with no new fault.
fn means(like: &AutoscalerManifest, object: &Value, spec: &Spec) -> bool {
    let document = Document::of("", object.clone());
    let object = Object {
        kind: like.object.kind.clone(),
        name: like.object.name.clone(),
        namespace: None,
        document,
    };
    let is_new =
        |fault: &crate::base::decode::Fault| like.faults.iter().all(|old| old.path != fault.path);
    AutoscalerManifest::read(&Arc::new(object))
        .is_ok_and(|read| read.spec == *spec && !read.faults.iter().any(is_new))
}

/// RFC 7386: lists are replaced whole, and null removes a key.
fn merge_patch(old: &Value, new: &Value) -> Value {
    let (Value::Object(before), Value::Object(after)) = (old, new) else {
        return new.clone();
    };
    let changed = after
        .iter()
        .filter(|(key, value)| old[key] != **value)
        .map(|(key, value)| (key.clone(), merge_patch(&old[key], value)));
    let removed = before
        .keys()
        .filter(|key| !after.contains_key(*key))
        .map(|key| (key.clone(), Value::Null));
    changed.chain(removed).collect::<Map<_, _>>().into()
}
