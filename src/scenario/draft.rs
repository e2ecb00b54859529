//! A scenario as the user wrote it, with the command line's overrides, before any other file is read.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde_json::{Value, json};

use super::overrides::{Override, is_spec_path};
use super::settings::Settings;
use crate::base::decode::{Fault, decode_known};
use crate::base::document::{self, Document};
use crate::base::error::{Error, Place, Result, error};
use crate::base::path::{KeyPath, Segment};
use crate::base::source::Source;

#[derive(Debug, Clone)]
pub struct Draft {
    pub document: Arc<Document>,
    /// In its long form, with paths that start from the working directory.
    pub written: Value,
    pub settings: Settings,
    overridden: Vec<KeyPath>,
}

impl Draft {
    /// Without a file, the overrides are the whole scenario.
    pub fn read(file: Option<&Path>, overrides: &[Override]) -> Result<Self> {
        match file.and_then(scenario_in).as_deref().or(file) {
            Some(file) if file.is_dir() => Err(error!("this is a folder, with no scenario.yaml")
                .at(Place::file(file.display()))
                .help("give manifests with -f, or take every scenario in a folder with --all")),
            Some(file) => Self::parse(Source::read(file, document::MAX_BYTES)?, overrides),
            None => Self::of(Document::of("", json!({})), overrides),
        }
    }

    pub fn parse(source: Source, overrides: &[Override]) -> Result<Self> {
        let source = Arc::new(source);
        let mut documents = Document::parse_all(&source)?;
        let refusal = match &documents[..] {
            [] => error!("the scenario is empty"),
            [first, ..] if first.value.get("apiVersion").is_some() => {
                error!("this is a manifest, not a scenario")
                    .help(format!("write: -f {} --trace FILE", source.name))
            }
            [only] if only.value.is_object() => return Self::of(documents.remove(0), overrides),
            [_] => error!("a scenario is a map with keys such as `manifests` and `trace`"),
            _ => error!(
                "a scenario is one YAML document, and this file has {}",
                documents.len()
            ),
        };
        Err(refusal.at(Place::file(&source.name)))
    }

    pub fn of(document: Document, overrides: &[Override]) -> Result<Self> {
        document.check_unique_keys()?;
        let mut written = document.value.clone();
        write_long_forms(&mut written);
        let folder = document
            .source
            .path
            .as_deref()
            .and_then(Path::parent)
            .unwrap_or(Path::new(""))
            .to_owned();
        map_paths(&mut written, |path| folder.join(path));
        Self {
            document: Arc::new(document),
            written,
            settings: Settings::default(),
            overridden: Vec::new(),
        }
        .with(overrides)
    }

    /// Overrides of the autoscaler's spec are kept under `set`, to be applied once that is read.
    pub fn with(&self, overrides: &[Override]) -> Result<Self> {
        let mut draft = self.clone();
        for (path, value) in overrides {
            let path = if is_spec_path(path) {
                let (set, key) = (&mut draft.written["set"], path.to_string());
                let mut entries = set.as_object().cloned().unwrap_or_default();
                // The newest override goes last, since they are applied in order.
                entries.shift_remove(&key);
                entries.insert(key.clone(), value.clone());
                *set = entries.into();
                KeyPath::of("set").key(&key)
            } else {
                path.set(&mut draft.written, value.clone())
                    .map_err(|cause| cause.about(path))?;
                path.clone()
            };
            write_long_forms(&mut draft.written);
            draft.overridden.push(path);
        }
        draft.settings = decode_known(&draft.written).map_err(|fault| draft.blame(fault))?;
        Ok(draft)
    }

    /// The fault as an error that says where its key was set.
    pub fn blame(&self, Fault { path, error, .. }: Fault) -> Error {
        let is_overridden = self
            .overridden
            .iter()
            .any(|own| own.0.starts_with(&path.0) || path.0.starts_with(&own.0));
        let shown = match &path.0[..] {
            [_, Segment::Key(inner)]
                if path.after(&["set"]).or(path.after(&["sweep"])).is_some() =>
            {
                inner.clone()
            }
            _ => path.to_string(),
        };
        let error = if shown.is_empty() {
            error
        } else {
            error.about(shown)
        };
        match self.document.source.name.is_empty() || (is_overridden && !path.0.is_empty()) {
            true => error,
            false => error.at(self.document.place(&path)),
        }
    }

    /// The scenario as it must be written in `folder`, which exists, to mean the same.
    pub fn relocated(&self, folder: &Path) -> Value {
        let mut written = self.written.clone();
        map_paths(&mut written, |path| relative_to(path, folder));
        written
    }
}

/// The scenario that a folder stands for, if it has one.
pub fn scenario_in(folder: &Path) -> Option<PathBuf> {
    Some(folder.join("scenario.yaml")).filter(|file| file.is_file())
}

/// A scenario's name: its file's, or its folder's for `scenario.yaml`.
pub fn name_of(file: &Path) -> Option<String> {
    let whole = std::path::absolute(file).ok()?;
    let name = if file.file_stem()? == "scenario" {
        whole.parent()?.file_name()?
    } else {
        file.file_stem()?
    };
    Some(name.to_string_lossy().into_owned())
}

/// Whether a file is meant as a scenario, even a broken one, and not as a manifest or an export.
pub fn is_scenario_file(file: &Path) -> bool {
    let Some(source) = file
        .is_file()
        .then(|| Source::read(file, document::MAX_BYTES).ok())
        .flatten()
    else {
        return false;
    };
    let has_key = |key: &str| {
        source.text.contains(&format!("{key}:")) || source.text.contains(&format!("\"{key}\""))
    };
    has_key("manifests") && !has_key("apiVersion")
}

/// A path from `folder` to `path`, or an absolute one if they share only the root.
fn relative_to(path: &Path, folder: &Path) -> PathBuf {
    let (Ok(target), Ok(folder)) = (path.canonicalize(), folder.canonicalize()) else {
        return path.to_owned();
    };
    match target
        .components()
        .zip(folder.components())
        .take_while(|(a, b)| a == b)
        .count()
    {
        0 | 1 => target,
        shared => folder
            .iter()
            .skip(shared)
            .map(|_| "..".as_ref())
            .chain(target.iter().skip(shared))
            .collect(),
    }
}

fn write_long_forms(written: &mut Value) {
    let lengthen = |value: &mut Value, long: fn(Value) -> Value| {
        if value.is_string() {
            *value = long(value.take());
        }
    };
    written
        .get_mut("manifests")
        .into_iter()
        .for_each(|value| lengthen(value, |file| json!([file])));
    written
        .get_mut("trace")
        .into_iter()
        .for_each(|value| lengthen(value, |file| json!({"file": file})));
    let signals = written
        .pointer_mut("/trace/signals")
        .and_then(Value::as_object_mut);
    signals
        .into_iter()
        .flatten()
        .for_each(|(_, value)| lengthen(value, |column| json!({"column": column})));
}

fn map_paths(written: &mut Value, change: impl Fn(&Path) -> PathBuf) {
    let map = |value: &mut Value| {
        if let Value::String(path) = value {
            *path = change(Path::new(path)).to_string_lossy().into_owned();
        }
    };
    written
        .get_mut("manifests")
        .and_then(Value::as_array_mut)
        .into_iter()
        .flatten()
        .for_each(map);
    written.pointer_mut("/trace/file").map(map);
    for (_, signal) in written
        .pointer_mut("/trace/signals")
        .and_then(Value::as_object_mut)
        .into_iter()
        .flatten()
    {
        signal.get_mut("file").map(map);
        signal.get_mut("replicasFile").map(map);
    }
}
