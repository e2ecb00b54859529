//! Recognises manifests that have not been rendered yet.

use serde_json::Value;

use crate::base::error::{Error, ErrorKind, Place, error};
use crate::base::source::Source;
use crate::base::words;

/// How a placeholder opens in Helm, Jinja and envsubst.
const OPENERS: [&str; 3] = ["{{", "{%", "${"];

/// For a source that failed to parse: the error to give instead, if placeholders are the likely
/// cause.
pub fn unrendered(source: &Source) -> Option<Error> {
    let is_template = |line: &str| {
        let is_comment = line.trim_start().starts_with('#');
        !is_comment && (line.contains("{{") || line.contains("{%"))
    };
    let (number, line) = (1..)
        .zip(source.text.lines())
        .find(|(_, line)| is_template(line))?;
    Some(render_it_first(source, line.trim()).at(Place::line(&source.name, number)))
}

/// The first text in `value` that holds a placeholder.
pub fn placeholder(value: &Value) -> Option<&str> {
    match value {
        Value::String(text) => OPENERS
            .iter()
            .any(|opener| text.contains(opener))
            .then_some(text),
        Value::Array(items) => items.iter().find_map(placeholder),
        Value::Object(map) => map.values().find_map(placeholder),
        _ => None,
    }
}

/// The error for a template, with the command that is likely to render it.
pub fn render_it_first(source: &Source, placeholder: &str) -> Error {
    let is_helm = [".Values", ".Release", ".Chart", "{{- ", "include \""]
        .iter()
        .any(|mark| source.text.contains(mark));
    let file = &source.name;
    let command = if placeholder.contains("${") && !placeholder.contains("{{") {
        format!("flux envsubst < {file} > rendered.yaml, or envsubst < {file} > rendered.yaml")
    } else if is_helm {
        "helm template RELEASE CHART_FOLDER > rendered.yaml".to_owned()
    } else {
        format!("jinja2 {file} VALUES > rendered.yaml, or helm template for a chart")
    };
    let excerpt = words::excerpt(placeholder, 60);
    error!("this is a template (`{excerpt}`): render it first")
        .help(format!("run {command}, and give hpasim rendered.yaml"))
        .of_kind(ErrorKind::Manifest)
}
