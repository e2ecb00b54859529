//! Annotations and a ConfigMap's data are all text. This gives each value its type, and back.

use serde_json::Value;

use crate::base::error::{Result, error};

#[derive(Clone, Copy)]
pub enum Kind {
    Count,
    Number,
    Flag,
    Text,
}

impl Kind {
    pub fn of(value: &Value) -> Self {
        match value {
            Value::Number(number) if number.is_f64() => Self::Number,
            Value::Number(_) => Self::Count,
            Value::Bool(_) => Self::Flag,
            _ => Self::Text,
        }
    }

    pub fn parse(self, written: &Value) -> Result<Value> {
        let text = as_text(written);
        let refusal = |expected| error!("is `{text}`, and must be {expected}");
        match self {
            Self::Count => match text.parse::<i32>() {
                Ok(count) => Ok(count.into()),
                Err(_) => Err(refusal("a whole number of at most 2147483647")),
            },
            Self::Number => match text.parse::<f64>() {
                Ok(number) if number.is_finite() => Ok(number.into()),
                _ => Err(refusal("a number")),
            },
            Self::Flag => match text.to_lowercase().as_str() {
                "true" | "t" | "1" => Ok(true.into()),
                "false" | "f" | "0" => Ok(false.into()),
                _ => Err(refusal("true or false")),
            },
            Self::Text => Ok(text.into()),
        }
    }
}

/// A whole number has no `.0`.
pub fn as_text(value: &Value) -> String {
    match (value.as_str(), value.as_f64()) {
        (Some(text), _) => text.to_owned(),
        (_, Some(number)) => number.to_string(),
        _ => value.to_string(),
    }
}
