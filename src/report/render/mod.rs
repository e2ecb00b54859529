//! One file for each format. A user's text stays text in all of them.

pub mod csv;
pub mod html;
pub mod markdown;
pub mod picture;
pub mod terminal;
mod ticks;

use serde_json::Value;

use super::Report;
use crate::base::document;

/// The summary, with the notes.
pub fn json(report: &Report<'_>) -> String {
    fn tidy(value: &mut Value) {
        match value {
            Value::Number(own) if own.is_f64() => {
                *value = own.as_f64().map_or(Value::Null, document::number)
            }
            Value::Array(items) => items.iter_mut().for_each(tidy),
            Value::Object(fields) => fields.values_mut().for_each(tidy),
            _ => {}
        }
    }
    let mut summary = Value::Object(report.summary.clone());
    summary["assumptions"] = super::note::sentences(&report.notes.assumptions).into();
    summary["warnings"] = super::note::sentences(&report.notes.warnings).into();
    tidy(&mut summary);
    format!("{summary:#}\n")
}

/// On one line, with the characters that would steer a terminal or reorder text written as escapes.
pub fn printable(text: &str) -> String {
    let is_steering = |c: char| {
        c.is_control()
            || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{fffe}' | '\u{ffff}')
    };
    text.chars()
        .map(|c| {
            if is_steering(c) {
                c.escape_default().to_string()
            } else {
                c.to_string()
            }
        })
        .collect()
}

/// Likewise, keeping the line breaks.
pub fn printable_lines(text: &str) -> String {
    text.lines().map(printable).collect::<Vec<_>>().join("\n")
}
