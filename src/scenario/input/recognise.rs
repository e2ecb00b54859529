//! Tells scenarios, even broken ones, from the other YAML and JSON files that lie beside them.

use std::path::Path;
use std::sync::Arc;

use serde_json::Value;

use crate::base::document::{self, Document};
use crate::base::error::ErrorKind;
use crate::base::source::Source;

/// How the keys begin that mark a scenario. The stems also match `manifest` and `traces`.
const KEY_STEMS: [&str; 2] = ["manifest", "trace"];
/// Other keys of a scenario, which exports and Helm values hardly ever have.
const OTHER_KEYS: [&str; 5] = [
    "disruptions",
    "initialReplicas",
    "objectives",
    "pods",
    "sweep",
];
/// A larger file is parsed only if it holds one of the stems, since exports are slow to read as YAML.
const SMALL_BYTES: usize = 64 << 10;

/// What a YAML or JSON file is meant as.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum FileKind {
    Scenario,
    Manifest,
    /// A summary or a patch of hpasim's.
    Result,
    Unreadable,
    Unknown,
}

impl FileKind {
    pub fn of(file: &Path) -> Self {
        let source = match Source::read(file, document::MAX_BYTES) {
            Ok(source) => Arc::new(source),
            Err(error) if error.kind() == ErrorKind::Limit => return Self::Unknown,
            Err(_) => return Self::Unreadable,
        };
        let text = &source.text;
        let is_worth_parsing =
            text.len() <= SMALL_BYTES || KEY_STEMS.iter().any(|stem| text.contains(stem));
        if is_worth_parsing && let Ok(documents) = Document::parse_all(&source) {
            let kinds: Vec<_> = documents
                .iter()
                .map(|one| Self::of_value(&one.value))
                .collect();
            let mut by_priority = [Self::Scenario, Self::Manifest, Self::Result].into_iter();
            return by_priority
                .find(|kind| kinds.contains(kind))
                .unwrap_or(Self::Unknown);
        }
        Self::of_unparsed(text)
    }

    fn of_value(value: &Value) -> Self {
        let Some(map) = value.as_object() else {
            return Self::Unknown;
        };
        let has = |key| map.contains_key(key);
        let is_patch = has("spec") && map.len() == 1;
        if has("kind") && (has("apiVersion") || has("metadata")) {
            Self::Manifest
        } else if is_patch || (has("assumptions") && has("warnings")) {
            Self::Result
        } else if map.keys().any(|key| marks_scenario(key)) {
            Self::Scenario
        } else {
            Self::Unknown
        }
    }

    /// Goes by the keys that begin lines and, in JSON, by the one that only a scenario has.
    fn of_unparsed(text: &str) -> Self {
        let mut keys = text
            .lines()
            .filter_map(|line| Some(line.split_once(':')?.0));
        if keys.clone().any(|key| key == "kind") {
            Self::Manifest
        } else if keys.any(marks_scenario) || text.contains("\"manifests\"") {
            Self::Scenario
        } else if text.contains("apiVersion") {
            Self::Manifest
        } else {
            Self::Unknown
        }
    }
}

fn marks_scenario(key: &str) -> bool {
    let is_near = |stem: &&str| key.len() <= stem.len() + 1 && key.to_lowercase().starts_with(stem);
    KEY_STEMS.iter().any(is_near) || OTHER_KEYS.contains(&key)
}

/// Whether a file is meant as a scenario, even a broken one, and not as a manifest or an export.
pub fn is_scenario_file(file: &Path) -> bool {
    file.is_file() && FileKind::of(file) == FileKind::Scenario
}
