//! `PATH=VALUE`, and its effect on an autoscaler's spec. Cheap, and free of I/O.

use serde_json::{Value, json};

use crate::base::decode::Fault;
use crate::base::document;
use crate::base::error::{Result, error};
use crate::base::path::{KeyPath, Segment};
use crate::kube::autoscaler::Spec;

pub type Override = (KeyPath, Value);

/// The value is YAML, so `3`, `500m`, `[1, 2]` and `null` all work.
pub fn parse_override(text: &str) -> Result<Override> {
    let (path, value) = text
        .split_once('=')
        .ok_or_else(|| error!("`{text}` is not PATH=VALUE"))?;
    Ok((path.trim().parse()?, parse_value(value)?))
}

/// Text that YAML would stumble over, or cut at a `#`, is taken as it stands: series have all kinds of names.
pub fn parse_value(text: &str) -> Result<Value> {
    match document::parse_value(text) {
        parsed if text.trim_start().starts_with(['{', '[', '"', '\'']) => parsed,
        Ok(plain @ (Value::Number(_) | Value::Bool(_))) if !text.contains('#') => Ok(plain),
        _ if ["null", "~"].contains(&text) => Ok(Value::Null),
        _ => Ok(text.into()),
    }
}

pub fn is_spec_path(path: &KeyPath) -> bool {
    matches!(path.0.first(), Some(Segment::Key(key)) if key == "hpa" || key == "scaledObject")
}

/// The position of the list's item that this override removes, if it removes one.
pub fn removed_item(path: &KeyPath, value: &Value) -> Option<usize> {
    if let (Some(&Segment::Index(index)), Value::Null) = (path.0.last(), value) {
        Some(index)
    } else {
        None
    }
}

/// Sets the same paths in a spec, over and over.
#[derive(Debug)]
pub struct SpecEditor {
    spec: Spec,
    value: Value,
    /// Within the spec, and whether each leads into `behavior`.
    paths: Vec<(KeyPath, bool)>,
    behavior: KeyPath,
    /// One of the paths gives the HPA a `behavior`, and so another algorithm.
    pub creates_behavior: bool,
}

impl SpecEditor {
    /// The paths are spec paths, with their prefix. A fault's path is the one at fault.
    pub fn new<'a>(
        spec: &Spec,
        paths: impl IntoIterator<Item = &'a KeyPath>,
    ) -> Result<Self, Fault> {
        let behavior = KeyPath::of(spec.keys().behavior);
        let paths = paths.into_iter().map(|path| {
            let inner =
                inner_path(spec, path).map_err(|error| Fault::fatal(path.clone(), error))?;
            let is_inside = inner.0.len() > behavior.0.len() && inner.0.starts_with(&behavior.0);
            Ok((inner, is_inside))
        });
        let paths = paths.collect::<Result<Vec<_>, Fault>>()?;
        let creates_behavior = spec.behavior().is_none()
            && paths
                .iter()
                .any(|(path, _)| path.0.starts_with(&behavior.0));
        let mut editor = Self {
            spec: spec.clone(),
            value: spec.to_value(),
            paths,
            behavior,
            creates_behavior,
        };
        if editor.paths.iter().any(|path| path.1) {
            editor.value = editor.with_default_behavior(editor.value.clone())?;
        }
        Ok(editor)
    }

    /// The spec with one value for each path, defaulted and not yet validated. A fault's path is within the spec.
    pub fn apply<'a>(&self, values: impl IntoIterator<Item = &'a Value>) -> Result<Spec, Fault> {
        let (mut spec, mut lacks_defaults) = (self.value.clone(), false);
        let mut edits: Vec<_> = self.paths.iter().zip(values).collect();
        // Items that are removed one after another go by the positions that they had, so the last goes first.
        for removals in edits.chunk_by_mut(|a, b| {
            removed_item(&a.0.0, a.1)
                .and(removed_item(&b.0.0, b.1))
                .is_some()
        }) {
            removals.sort_by_key(|edit| std::cmp::Reverse(removed_item(&edit.0.0, edit.1)));
        }
        for ((path, is_in_behavior), value) in edits {
            if *is_in_behavior && std::mem::take(&mut lacks_defaults) {
                spec = self.with_default_behavior(spec)?;
            }
            path.set(&mut spec, value.clone())
                .map_err(|error| Fault::fatal(path.clone(), error))?;
            lacks_defaults |= value.is_object() || value.is_null();
        }
        if spec["metrics"].as_array().is_some_and(Vec::is_empty) {
            return Err(Fault::fatal(
                KeyPath::of("metrics"),
                error!("this leaves no metric to scale on"),
            ));
        }
        self.spec.decode_alike(&spec)
    }

    fn with_default_behavior(&self, mut spec: Value) -> Result<Value, Fault> {
        if self.behavior.get(&spec).is_none() {
            self.behavior
                .set(&mut spec, json!({}))
                .map_err(|error| Fault::fatal(self.behavior.clone(), error))?;
        }
        Ok(self.spec.decode_alike(&spec)?.to_value())
    }
}

/// A ScaledObject also answers to the `hpa.` paths of the fields that it passes on to its HPA.
fn inner_path(spec: &Spec, path: &KeyPath) -> Result<KeyPath> {
    let keys = spec.keys();
    let passed_on = [
        ("minReplicas", keys.min),
        ("maxReplicas", keys.max),
        ("behavior", keys.behavior),
    ];
    let translated = || {
        passed_on
            .iter()
            .find_map(|&(key, own)| Some(KeyPath::of(own).join(&path.after(&["hpa", key])?)))
    };
    path.after(&[keys.prefix])
        .or_else(translated)
        .ok_or_else(|| {
            error!("this autoscaler has no such field").help(format!(
                "its own fields go by paths such as {}.{}",
                keys.prefix, keys.max
            ))
        })
}
