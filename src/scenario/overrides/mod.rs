//! `PATH=VALUE`, and its effect on an autoscaler's spec. Cheap, and free of I/O.

pub mod field;
pub mod variants;

use serde_json::{Value, json};

use crate::base::decode::Fault;
use crate::base::document;
use crate::base::error::{Result, error};
use crate::base::path::{KeyPath, Segment};
use crate::kube::autoscaler::Spec;

const PREFIXES: [&str; 3] = ["hpa", "scaledObject", "knative"];

/// A path and the value to set there.
pub type Override = (KeyPath, Value);

/// The value is YAML, so `3`, `500m`, `[1, 2]` and `null` all work.
pub fn parse_override(text: &str) -> Result<Override> {
    let (path, value) = text
        .split_once('=')
        .ok_or_else(|| error!("`{text}` is not PATH=VALUE"))?;
    Ok((path.trim().parse()?, parse_value(value)?))
}

/// Text that YAML would stumble over, or cut at a `#`, is taken as it stands, since series have all
/// kinds of names.
pub fn parse_value(text: &str) -> Result<Value> {
    if text.trim_start().starts_with(['{', '[', '"', '\'']) {
        return document::parse_value(text);
    }
    if text == "null" || text == "~" {
        return Ok(Value::Null);
    }
    match document::parse_value(text) {
        Ok(plain @ (Value::Number(_) | Value::Bool(_))) if !text.contains('#') => Ok(plain),
        _ => Ok(text.into()),
    }
}

/// The text that [`parse_override`] reads as this value at this path.
pub fn override_text(path: &str, value: &Value) -> String {
    match value {
        Value::String(text) if parse_value(text).is_ok_and(|read| read == *value) => {
            format!("{path}={text}")
        }
        other => format!("{path}={other}"),
    }
}

/// Whether the path leads into the autoscaler's spec, not into the scenario's own settings.
pub fn is_spec_path(path: &KeyPath) -> bool {
    matches!(path.0.first(), Some(Segment::Key(key)) if PREFIXES.contains(&key.as_str()))
}

/// As in a JSON Patch, `-` stands for the place after a list's last item.
pub fn end_of_list(list: &str) -> KeyPath {
    KeyPath::of(list).key("-")
}

/// The scenario's list to which an override at this path adds an item, if it adds one.
pub fn extended_list(path: &KeyPath) -> Option<KeyPath> {
    let mut lists = ["disruptions", "trace.exclude"].into_iter();
    lists
        .find(|list| *path == end_of_list(list))
        .map(KeyPath::of)
}

/// The position of the list's item that this override removes, if it removes one.
pub fn removed_item(path: &KeyPath, value: &Value) -> Option<usize> {
    match path.0.last() {
        Some(&Segment::Index(index)) if value.is_null() => Some(index),
        _ => None,
    }
}

/// Sets the same paths in a spec to one set of values after another, by way of its JSON.
#[derive(Debug)]
pub struct SpecEditor {
    spec: Spec,
    /// The spec as JSON, with a default `behavior` if a path leads into one that it lacks.
    json: Value,
    /// The paths to set. They start within the spec, as `behavior` does.
    paths: Vec<KeyPath>,
    behavior: KeyPath,
    /// One of the paths gives the HPA a `behavior`, and so another algorithm.
    pub creates_behavior: bool,
}

impl SpecEditor {
    /// The paths begin with one of the [`PREFIXES`]. A fault's path is the one at fault.
    pub fn new<'a>(
        spec: &Spec,
        paths: impl IntoIterator<Item = &'a KeyPath>,
    ) -> Result<Self, Fault> {
        let paths = paths
            .into_iter()
            .map(|path| inner_path(spec, path).map_err(|error| Fault::fatal(path.clone(), error)))
            .collect::<Result<Vec<_>, Fault>>()?;
        let behavior = KeyPath::of(spec.keys().behavior);
        let sets_behavior = paths.iter().any(|path| path.0.starts_with(&behavior.0));
        let mut editor = Self {
            spec: spec.clone(),
            json: spec.to_value(),
            paths,
            behavior,
            creates_behavior: sets_behavior && spec.behavior().is_none(),
        };
        if editor.paths.iter().any(|path| editor.is_in_behavior(path)) {
            editor.json = editor.with_default_behavior(editor.json.clone())?;
        }
        Ok(editor)
    }

    /// The spec with one value for each path, defaulted and not yet validated. A fault's path is
    /// within the spec.
    pub fn apply<'a>(&self, values: impl IntoIterator<Item = &'a Value>) -> Result<Spec, Fault> {
        let mut edits: Vec<_> = self.paths.iter().zip(values).collect();
        remove_last_items_first(&mut edits);
        let mut json = self.json.clone();
        // An object or a null may take away defaults that a later path, such as a policy's, leads into.
        let mut lacks_defaults = false;
        for (path, value) in edits {
            if lacks_defaults && self.is_in_behavior(path) {
                json = self.with_default_behavior(json)?;
                lacks_defaults = false;
            }
            path.set(&mut json, value.clone())
                .map_err(|error| Fault::fatal(path.clone(), error))?;
            lacks_defaults |= value.is_object() || value.is_null();
        }
        if json["metrics"].as_array().is_some_and(Vec::is_empty) {
            let error = error!("this leaves no metric to scale on");
            return Err(Fault::fatal(KeyPath::of("metrics"), error));
        }
        self.spec.decode_alike(&json)
    }

    /// The spec that the values are set in.
    pub(super) fn unedited(&self) -> Result<Spec, Fault> {
        self.spec.decode_alike(&self.json)
    }

    /// Whether another of the paths can change, move or remove what the `index`th one sets.
    pub(super) fn overlaps_another(&self, index: usize) -> bool {
        let path = &self.paths[index].0;
        let overlaps = |other: &KeyPath| {
            // Removing an item moves those after it, so a path to an item reaches its whole list.
            let reach = match &other.0[..] {
                [list @ .., Segment::Index(_)] => list,
                field => field,
            };
            path.starts_with(reach) || reach.starts_with(path)
        };
        let mut others = self.paths[..index].iter().chain(&self.paths[index + 1..]);
        others.any(overlaps)
    }

    fn is_in_behavior(&self, path: &KeyPath) -> bool {
        path.0.starts_with(&self.behavior.0) && *path != self.behavior
    }

    fn with_default_behavior(&self, mut json: Value) -> Result<Value, Fault> {
        if self.behavior.get(&json).is_none() {
            self.behavior
                .set(&mut json, json!({}))
                .map_err(|error| Fault::fatal(self.behavior.clone(), error))?;
        }
        Ok(self.spec.decode_alike(&json)?.to_value())
    }
}

/// Items that are removed one after another go by the positions that they had before.
fn remove_last_items_first(edits: &mut [(&KeyPath, &Value)]) {
    let removed = |&(path, value): &(&KeyPath, &Value)| removed_item(path, value);
    for removals in edits.chunk_by_mut(|a, b| removed(a).is_some() && removed(b).is_some()) {
        removals.sort_by_key(|edit| std::cmp::Reverse(removed(edit)));
    }
}

/// The path without its prefix. The other kinds also take the `hpa.` paths of the fields that they
/// share with an HPA.
pub(super) fn inner_path(spec: &Spec, path: &KeyPath) -> Result<KeyPath> {
    let keys = spec.keys();
    if let Some(inner) = path.after(&[keys.prefix]) {
        return Ok(inner);
    }
    let passed_on = [
        ("minReplicas", keys.min),
        ("maxReplicas", keys.max),
        ("behavior", keys.behavior),
    ];
    for (hpa_key, key) in passed_on {
        if let Some(rest) = path.after(&["hpa", hpa_key]) {
            return Ok(KeyPath::of(key).join(&rest));
        }
    }
    let help = format!(
        "its own fields go by paths such as {}.{}",
        keys.prefix, keys.max
    );
    Err(error!("this autoscaler has no such field").help(help))
}
