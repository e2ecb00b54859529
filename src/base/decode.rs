//! From a plain value to a typed one, saying which field is at fault and mending what is still plain.

use serde::de::DeserializeOwned;
use serde_json::Value;

use super::document;
use super::error::{Error, Result, error};
use super::path::{KeyPath, Segment};

/// Each repair decodes afresh, so their number is bounded.
const MAX_REPAIRS: usize = 200;

/// Something wrong with one field.
#[derive(Debug, Clone, PartialEq)]
pub struct Fault {
    pub path: KeyPath,
    pub error: Error,
    pub kind: FaultKind,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum FaultKind {
    /// A field that does not exist. It was left out.
    Unknown,
    /// Refused by a strict reader, but its meaning is plain, such as a number in quotes.
    Plain,
    /// Nothing sensible can be made of it.
    Fatal,
}

impl Fault {
    pub fn fatal(path: KeyPath, error: Error) -> Self {
        Self {
            path,
            error,
            kind: FaultKind::Fatal,
        }
    }

    pub fn under(mut self, parent: &KeyPath) -> Self {
        self.path = parent.join(&self.path);
        self
    }
}

/// Decodes a type that denies unknown fields. What had to be left out or retyped is added to `faults`.
pub fn decode<T: DeserializeOwned>(value: &Value, faults: &mut Vec<Fault>) -> Result<T, Fault> {
    if let Ok(decoded) = T::deserialize(value) {
        return Ok(decoded);
    }
    let mut value = value.clone();
    let mut repairs: Vec<Fault> = Vec::new();
    loop {
        let cause = match serde_path_to_error::deserialize(&value) {
            Ok(decoded) => {
                faults.append(&mut repairs);
                return Ok(decoded);
            }
            Err(cause) => cause,
        };
        let (path, message) = (key_path(cause.path()), cause.inner().to_string());
        if let Some(earlier) = repairs
            .iter()
            .find(|repair| repair.path == path && repair.kind == FaultKind::Plain)
        {
            return Err(Fault::fatal(path, earlier.error.clone()));
        }
        let error = reworded(&message);
        let wrong_type = message.starts_with("invalid type");
        let (kind, mended) = match path.get(&value) {
            _ if repairs.len() >= MAX_REPAIRS || path.0.is_empty() => {
                (FaultKind::Fatal, Value::Null)
            }
            Some(_) if message.starts_with("unknown field") => (FaultKind::Unknown, Value::Null),
            // As in Kubernetes, a null field is an absent one.
            Some(Value::Null) if matches!(path.0.last(), Some(Segment::Key(_))) => {
                path.set(&mut value, Value::Null)
                    .map_err(|error| Fault::fatal(path, error))?;
                continue;
            }
            Some(Value::String(text)) if wrong_type => match document::parse_value(text) {
                Ok(plain @ (Value::Number(_) | Value::Bool(_))) => (FaultKind::Plain, plain),
                _ => (FaultKind::Fatal, Value::Null),
            },
            Some(plain @ (Value::Number(_) | Value::Bool(_))) if wrong_type => {
                (FaultKind::Plain, plain.to_string().into())
            }
            _ => (FaultKind::Fatal, Value::Null),
        };
        if kind == FaultKind::Fatal || path.set(&mut value, mended).is_err() {
            return Err(Fault::fatal(path, error));
        }
        repairs.push(Fault { path, error, kind });
    }
}

/// Decodes hpasim's own formats, and overrides: a retyped value is fine, and an unknown key is not.
pub fn decode_known<T: DeserializeOwned>(value: &Value) -> Result<T, Fault> {
    let mut faults = Vec::new();
    let decoded = decode(value, &mut faults)?;
    faults
        .into_iter()
        .find(|fault| fault.kind == FaultKind::Unknown)
        .map_or(Ok(decoded), Err)
}

fn key_path(path: &serde_path_to_error::Path) -> KeyPath {
    use serde_path_to_error::Segment::{Enum, Map, Seq, Unknown};
    let segments = path.iter().filter_map(|segment| match segment {
        Seq { index } => Some(Segment::Index(*index)),
        Map { key } | Enum { variant: key } => Some(Segment::Key(key.clone())),
        Unknown => None,
    });
    KeyPath(segments.collect())
}

/// Serde speaks of Rust's types, and users of YAML's.
fn reworded(message: &str) -> Error {
    let Some((found, expected)) = message.rsplit_once(", expected ") else {
        return Error::new(message);
    };
    if found.starts_with("unknown field") {
        return error!("unknown field").help(format!("remove it, or write {expected}"));
    }
    let expected = match expected {
        "i32" => "a whole number of at most 2147483647",
        "u32" => "a whole number, 0 or more, within 32 bits",
        "u64" | "usize" => "a whole number, 0 or more",
        "f64" => "a number",
        "a sequence" => "a list",
        _ if expected.starts_with("struct ") => "a map",
        _ => expected,
    };
    let found = found
        .trim_start_matches("invalid type: ")
        .trim_start_matches("invalid value: ");
    error!(
        "found {}, expected {expected}",
        found
            .replace("sequence", "a list")
            .replace("unknown variant ", "")
    )
}
