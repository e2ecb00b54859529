//! Replaces one object in a YAML or JSON file, and keeps the comments and the layout around what
//! differs.

use std::sync::Arc;

use serde_json::Value;
use yaml_edit::{Mapping, YamlFile, YamlNode};

use crate::base::document::{Document, to_yaml};
use crate::base::error::Result;
use crate::base::source::Source;
use crate::note::{ManifestNote, Notes};

/// How much of a document that changed is written afresh.
#[derive(Clone, Copy, PartialEq)]
enum Rewrite {
    ChangedValues,
    WholeDocument,
}

/// The text of `source` with `new` in place of the object `old`.
pub fn replace(
    source: &Arc<Source>,
    old: &Value,
    new: &Value,
    notes: &mut Notes,
) -> Result<String> {
    let before = parse_values(source)?;
    let mut after = before.clone();
    for document in &mut after {
        substitute(document, old, new);
    }
    // kubectl reads a file that begins with a brace as strict JSON.
    let is_json = source.text.trim_start().starts_with('{');
    if is_json && let [only] = &after[..] {
        return Ok(format!("{only:#}\n"));
    }
    // An edit through an anchor can change other values too, so each result is read back.
    let attempt = |rewrite| {
        let text = edited_text(&source.text, &before, &after, rewrite)?;
        let read_back = parse_values(&Arc::new(Source::new("", &text))).ok()?;
        (read_back == after).then_some(text)
    };
    if let Some(text) = attempt(Rewrite::ChangedValues) {
        return Ok(text);
    }
    if let Some(text) = attempt(Rewrite::WholeDocument) {
        notes.warn(ManifestNote::DocumentRewritten);
        return Ok(text);
    }
    notes.warn(ManifestNote::FileRewritten);
    let documents: Vec<String> = after.iter().map(to_yaml).collect::<Result<_>>()?;
    Ok(documents.join("---\n"))
}

fn parse_values(source: &Arc<Source>) -> Result<Vec<Value>> {
    let documents = Document::parse_all(source)?;
    Ok(documents
        .into_iter()
        .map(|document| document.value)
        .collect())
}

/// The object may be an item of a list, where it can lack the kind and version that the list
/// states.
fn substitute(document: &mut Value, old: &Value, new: &Value) {
    if document["metadata"] == old["metadata"] && document["spec"] == old["spec"] {
        *document = new.clone();
    } else if let Some(Value::Array(items)) = document.get_mut("items") {
        for item in items {
            substitute(item, old, new);
        }
    }
}

/// `text`, whose documents are `before`, edited to hold `after`. None if the editor cannot do it.
fn edited_text(text: &str, before: &[Value], after: &[Value], rewrite: Rewrite) -> Option<String> {
    // The editor writes line feeds, so it works on a text that has only those.
    let file: YamlFile = text.replace("\r\n", "\n").parse().ok()?;
    let roots = file
        .documents()
        .filter_map(|document| document.as_mapping());
    let versions = before.iter().zip(after).filter(|(old, _)| old.is_object());
    let mut replacements = Vec::new();
    for (root, (old, new)) in roots.zip(versions) {
        if old == new {
            continue;
        }
        match rewrite {
            Rewrite::ChangedValues => edit_mapping(&root, old, new)?,
            Rewrite::WholeDocument => replacements.push((root.byte_range(), to_yaml(new).ok()?)),
        }
    }
    let mut edited = file.to_string();
    // From the end, so that the earlier ranges stay valid.
    for (range, document) in replacements.into_iter().rev() {
        edited.replace_range(range.start as usize..range.end as usize, &document);
    }
    if text.contains("\r\n") {
        edited = edited.replace('\n', "\r\n");
    }
    Some(edited)
}

fn edit_mapping(mapping: &Mapping, old: &Value, new: &Value) -> Option<()> {
    for key in old.as_object()?.keys() {
        if new.get(key).is_none() {
            mapping.remove(key.as_str());
        }
    }
    for (key, value) in new.as_object()? {
        if old.get(key) == Some(value) {
            continue;
        }
        let edited = mapping
            .get(key.as_str())
            .and_then(|node| edit_within(&node, &old[key], value));
        if edited.is_none() {
            mapping.set(key.as_str(), to_node(value, mapping.is_flow_style())?);
        }
    }
    Some(())
}

/// None if the node has to be replaced whole.
fn edit_within(node: &YamlNode, old: &Value, new: &Value) -> Option<()> {
    if old == new {
        return Some(());
    }
    match (old, new) {
        (Value::Object(fields), Value::Object(_)) if !fields.is_empty() => {
            edit_mapping(node.as_mapping()?, old, new)
        }
        (Value::Array(old), Value::Array(new)) if old.len() == new.len() => {
            for (index, (old_item, new_item)) in old.iter().zip(new).enumerate() {
                edit_within(&node.get_item(index)?, old_item, new_item)?;
            }
            Some(())
        }
        _ => None,
    }
}

/// The editor's node for `value`, in the style of the map that will hold it.
fn to_node(value: &Value, is_flow_style: bool) -> Option<YamlNode> {
    let text = if is_flow_style {
        format!("key: {value}")
    } else {
        to_yaml(&serde_json::json!({"key": value})).ok()?
    };
    text.parse::<yaml_edit::Document>().ok()?.get("key")
}
