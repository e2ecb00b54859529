//! A key that takes a short text, or a long form.

use schemars::JsonSchema;

/// For the schema: a short form that is turned into the long one before decoding.
#[derive(JsonSchema)]
#[serde(untagged)]
#[expect(dead_code, reason = "only its schema is used")]
pub enum TextOr<T> {
    Text(String),
    Long(T),
}
