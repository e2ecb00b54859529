//! The `hpasim run` command that repeats a result.

use std::path::Path;

use serde_json::Value;

use crate::base::words::quoted;
use crate::scenario::{Override, override_text};

/// What `explore` was started with, less the changes that it opens with.
pub struct Invocation {
    words: Vec<String>,
}

impl Invocation {
    pub fn new(scenario: Option<&Path>, overrides: &[Override]) -> Self {
        let mut words = vec!["hpasim".to_owned(), "run".to_owned()];
        if let Some(path) = scenario {
            words.push(quoted(&path.to_string_lossy()));
        }
        words.extend(overrides.iter().flat_map(flags));
        Self { words }
    }

    pub fn with(&self, overrides: &[Override]) -> String {
        let mut words = self.words.clone();
        words.extend(overrides.iter().flat_map(flags));
        words.join(" ")
    }
}

/// `PATH=VALUE`, which reads back as the same override.
pub fn assignment((path, value): &Override) -> String {
    override_text(&path.to_string(), value)
}

/// The flags that make an override, quoted for a shell.
fn flags(change: &Override) -> Vec<String> {
    let flag = |name: &str, argument: &str| format!("{name} {}", quoted(argument));
    let (path, value) = change;
    match (path.to_string().as_str(), value) {
        ("manifests", Value::Array(files)) => {
            let files = files.iter().filter_map(Value::as_str);
            files.map(|file| flag("-f", file)).collect()
        }
        ("trace.file", Value::String(file)) => vec![flag("--trace", file)],
        // `--trace` implies it.
        ("trace.generate", Value::Null) => Vec::new(),
        ("disruptions.-", item) => vec![flag("--disrupt", &item.to_string())],
        _ => vec![flag("--set", &assignment(change))],
    }
}
