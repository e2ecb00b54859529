//! Recognises manifests that have not been rendered yet.

use serde_json::Value;

use crate::base::error::{Error, Place, error};
use crate::base::source::Source;
use crate::base::words;

const MARKS: [&str; 3] = ["{{", "{%", "${"];

/// For a source that failed to parse: the error to give instead, if placeholders are the likely cause.
pub fn unrendered(source: &Source) -> Option<Error> {
    let is_template = |line: &&str| {
        !line.trim_start().starts_with('#') && MARKS[..2].iter().any(|m| line.contains(m))
    };
    let (number, line) = (1..)
        .zip(source.text.lines())
        .find(|(_, line)| is_template(line))?;
    Some(render_it_first(source, line.trim()).at(Place::line(&source.name, number)))
}

/// The first text in `value` that holds a placeholder.
pub fn placeholder(value: &Value) -> Option<&str> {
    match value {
        Value::String(text) => MARKS.iter().any(|mark| text.contains(mark)).then_some(text),
        Value::Array(items) => items.iter().find_map(placeholder),
        Value::Object(map) => map.values().find_map(placeholder),
        _ => None,
    }
}

pub fn render_it_first(source: &Source, placeholder: &str) -> Error {
    let is_helm = [".Values", ".Release", ".Chart", "{{- ", "include \""]
        .iter()
        .any(|mark| source.text.contains(mark));
    let command = match placeholder.contains("${") && !placeholder.contains("{{") {
        true => format!(
            "flux envsubst < {0} > rendered.yaml, or envsubst < {0} > rendered.yaml",
            source.name
        ),
        false if is_helm => "helm template RELEASE CHART_FOLDER > rendered.yaml".to_owned(),
        false => format!(
            "jinja2 {} VALUES > rendered.yaml, or helm template for a chart",
            source.name
        ),
    };
    error!(
        "this is a template (`{}`): render it first",
        words::excerpt(placeholder, 60)
    )
    .help(format!("run {command}, and give hpasim rendered.yaml"))
}
