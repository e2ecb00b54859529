//! Label matchers, and the quoting that keeps a user's text inside a PromQL string.

use std::fmt;
use std::str::FromStr;

use crate::base::error::{Error, Result, error};

/// A condition on one label, such as `cluster="eu"`.
#[derive(Debug, Clone)]
pub struct Matcher {
    pub label: String,
    operator: &'static str,
    value: String,
}

/// A PromQL string. JSON's escapes are among PromQL's.
pub fn promql_string(text: &str) -> String {
    serde_json::Value::from(text).to_string()
}

impl FromStr for Matcher {
    type Err = Error;

    /// The value may be in double quotes, or in none.
    fn from_str(text: &str) -> Result<Self> {
        let refusal = || error!("write one LABEL=VALUE, such as cluster=eu, with =, !=, =~ or !~");
        let text = text.trim();
        let is_in_label = |character: char| character.is_ascii_alphanumeric() || character == '_';
        let rest = text.trim_start_matches(is_in_label);
        let label = &text[..text.len() - rest.len()];
        if label.is_empty() || label.starts_with(|first: char| first.is_ascii_digit()) {
            return Err(refusal());
        }
        for operator in ["=~", "!~", "!=", "="] {
            let Some(value) = rest.trim_start().strip_prefix(operator) else {
                continue;
            };
            let value = match value.trim_start() {
                quoted if quoted.starts_with('"') => {
                    serde_json::from_str(quoted).map_err(|_| refusal())?
                }
                plain => plain.to_owned(),
            };
            return Ok(Self {
                label: label.to_owned(),
                operator,
                value,
            });
        }
        Err(refusal())
    }
}

impl fmt::Display for Matcher {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let value = promql_string(&self.value);
        write!(f, "{}{}{value}", self.label, self.operator)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_value_cannot_leave_its_string() {
        let written = |text: &str| text.parse::<Matcher>().map(|matcher| matcher.to_string());
        assert_eq!(written("cluster=eu").unwrap(), r#"cluster="eu""#);
        assert_eq!(written(r#"env =~ "a|b""#).unwrap(), r#"env=~"a|b""#);
        assert_eq!(written("a=b\"} or up{\\").unwrap(), r#"a="b\"} or up{\\""#);
        for text in ["", "eu", "=eu", "1a=b", "a}=b", r#"a="b",c="d""#, "é=b"] {
            assert!(written(text).is_err(), "{text}");
        }
    }
}
