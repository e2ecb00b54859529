//! Replaces one object in a YAML or JSON file, and keeps the comments and the layout around what differs.

use std::sync::Arc;

use serde_json::Value;
use yaml_edit::{Mapping, YamlFile, YamlNode};

use crate::base::document::{Document, to_yaml};
use crate::base::error::Result;
use crate::base::source::Source;
use crate::note::Notes;

/// The text of `source` with `new` in place of the object `old`.
pub fn replace(
    source: &Arc<Source>,
    old: &Value,
    new: &Value,
    notes: &mut Notes,
) -> Result<String> {
    let before = values(source)?;
    let mut after = before.clone();
    after
        .iter_mut()
        .for_each(|document| substitute(document, old, new));
    // kubectl reads a file that begins with a brace as strict JSON.
    if let ([only], true) = (&after[..], source.text.trim_start().starts_with('{')) {
        return Ok(format!("{only:#}\n"));
    }
    let reads_back =
        |text: &String| values(&Arc::new(Source::new("", text))).is_ok_and(|read| read == after);
    for rewrites_document in [false, true] {
        if let Some(text) =
            spliced(&source.text, &before, &after, rewrites_document).filter(reads_back)
        {
            if rewrites_document {
                notes.warn("The autoscaler's YAML shares values through anchors or has an unusual layout, so its document was written afresh, without its comments.");
            }
            return Ok(text);
        }
    }
    notes.warn("The file's YAML could not be edited in place, so it was written afresh, without its comments.");
    Ok(after
        .iter()
        .map(to_yaml)
        .collect::<Result<Vec<_>>>()?
        .join("---\n"))
}

fn values(source: &Arc<Source>) -> Result<Vec<Value>> {
    Ok(Document::parse_all(source)?
        .into_iter()
        .map(|document| document.value)
        .collect())
}

/// The object may be an item of a list, where it can lack the kind and version that the list states.
fn substitute(document: &mut Value, old: &Value, new: &Value) {
    if document["metadata"] == old["metadata"] && document["spec"] == old["spec"] {
        *document = new.clone();
    } else if let Some(Value::Array(items)) = document.get_mut("items") {
        items.iter_mut().for_each(|item| substitute(item, old, new));
    }
}

fn spliced(
    text: &str,
    before: &[Value],
    after: &[Value],
    rewrites_document: bool,
) -> Option<String> {
    // The editor writes line feeds, so it works on a text that has only those.
    let plain = text.replace("\r\n", "\n");
    let file: YamlFile = plain.parse().ok()?;
    let mut edits = Vec::new();
    let roots = file
        .documents()
        .filter_map(|document| document.as_mapping());
    let pairs = before.iter().zip(after).filter(|(old, _)| old.is_object());
    for (root, (old, new)) in roots.zip(pairs).filter(|(_, (old, new))| old != new) {
        if rewrites_document {
            let range = root.byte_range();
            edits.push((range.start as usize..range.end as usize, to_yaml(new).ok()?));
        } else {
            edit_mapping(&root, old, new)?;
        }
    }
    let mut edited = file.to_string();
    edits
        .into_iter()
        .rev()
        .for_each(|(range, document)| edited.replace_range(range, &document));
    Some(if text.contains("\r\n") {
        edited.replace('\n', "\r\n")
    } else {
        edited
    })
}

fn edit_mapping(mapping: &Mapping, old: &Value, new: &Value) -> Option<()> {
    for key in old.as_object()?.keys().filter(|key| new.get(key).is_none()) {
        mapping.remove(key.as_str());
    }
    for (key, value) in new
        .as_object()?
        .iter()
        .filter(|(key, value)| old.get(key) != Some(value))
    {
        if mapping
            .get(key.as_str())
            .and_then(|node| edit_within(&node, &old[key], value))
            .is_none()
        {
            mapping.set(key.as_str(), node(value, mapping.is_flow_style())?);
        }
    }
    Some(())
}

/// None if the node has to be replaced whole.
fn edit_within(node: &YamlNode, old: &Value, new: &Value) -> Option<()> {
    match (old, new) {
        _ if old == new => Some(()),
        (Value::Object(fields), Value::Object(_)) if !fields.is_empty() => {
            edit_mapping(node.as_mapping()?, old, new)
        }
        (Value::Array(old), Value::Array(new)) if old.len() == new.len() => old
            .iter()
            .zip(new)
            .enumerate()
            .try_for_each(|(index, (old, new))| edit_within(&node.get_item(index)?, old, new)),
        _ => None,
    }
}

fn node(value: &Value, is_in_flow: bool) -> Option<YamlNode> {
    let text = if is_in_flow {
        format!("key: {value}")
    } else {
        to_yaml(&serde_json::json!({"key": value})).ok()?
    };
    text.parse::<yaml_edit::Document>().ok()?.get("key")
}
