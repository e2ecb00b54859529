//! Settings that are valid, and do not do what their author expects.

use std::fmt;

use serde::Serialize;

/// A setting that the API server accepts, and that does not do what its author expects. Its
/// `Display` says why.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Trap {
    rule: &'static str,
    message: String,
    fix: String,
}

impl Trap {
    /// The message follows the name of the key at fault. Each rule is listed in
    /// `docs/reference/warnings.md`.
    pub(super) fn new(
        rule: &'static str,
        message: impl Into<String>,
        fix: impl Into<String>,
    ) -> Self {
        Self {
            rule,
            message: message.into(),
            fix: fix.into(),
        }
    }

    /// The name of the rule that finds it, such as `probe-budget`.
    pub fn rule(&self) -> &'static str {
        self.rule
    }

    /// What to do about it.
    pub fn fix(&self) -> String {
        self.fix.clone()
    }
}

impl fmt::Display for Trap {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}
