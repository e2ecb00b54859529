//! A scenario as the user wrote it, with the command line's overrides, before any other file is read.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde_json::{Value, json};

use super::settings::Settings;
use crate::autoscaler::custom::Rule;
use crate::base::decode::{Fault, decode_known};
use crate::base::document::{self, Document};
use crate::base::error::{Error, Place, Result, error};
use crate::base::file_names::SCENARIO_FILE;
use crate::base::path::{KeyPath, Segment};
use crate::base::source::Source;
use crate::kube::bundle::Object;
use crate::scenario::overrides::{Override, extended_list, is_spec_path, override_text};

/// The settings, with what is needed to say where each was set.
#[derive(Debug, Clone)]
pub struct Draft {
    pub document: Arc<Document>,
    /// In its long form, with paths that start from the working directory.
    pub written: Value,
    pub settings: Settings,
    /// A program's own autoscaler, which decides in place of the HPA.
    pub rule: Option<Rule>,
    /// The paths that an override has set, for which the file has no line.
    overridden: Vec<KeyPath>,
}

impl Draft {
    /// Without a file, the overrides are the whole scenario.
    pub fn read(file: Option<&Path>, overrides: &[Override]) -> Result<Self> {
        let Some(path) = file else {
            return Self::of(Document::of("", json!({})), overrides);
        };
        let file = scenario_in(path).unwrap_or_else(|| path.to_owned());
        if file.is_dir() {
            return Err(error!("this is a folder, with no scenario.yaml")
                .at(Place::file(file.display()))
                .help("give manifests with -f, or take every scenario in a folder with --all"));
        }
        Self::parse(Source::read(&file, document::MAX_BYTES)?, overrides)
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
        if let Some(folder) = document.source.path.as_deref().and_then(Path::parent) {
            map_paths(&mut written, |path| joined(folder, path));
        }
        let undecoded = Self {
            document: Arc::new(document),
            written,
            settings: Settings::default(),
            rule: None,
            overridden: Vec::new(),
        };
        undecoded.with(overrides)
    }

    /// Overrides of the autoscaler's spec are kept under `set`, to be applied once that is read.
    pub fn with(&self, overrides: &[Override]) -> Result<Self> {
        let mut draft = self.clone();
        for (path, value) in overrides {
            if is_spec_path(path) {
                draft.add_to_set(path, value);
            } else if let Some(list) = extended_list(path) {
                let items = list.get(&draft.written).and_then(Value::as_array);
                let listed = items.map_or(0, Vec::len);
                draft.write(&list.index(listed), value)?;
            } else {
                draft.write(path, value)?;
            }
        }
        draft.settings = decode_known(&draft.written).map_err(|fault| draft.blame(fault))?;
        Ok(draft)
    }

    fn write(&mut self, path: &KeyPath, value: &Value) -> Result<()> {
        path.set(&mut self.written, value.clone())
            .map_err(|cause| cause.about(path))?;
        write_long_forms(&mut self.written);
        self.overridden.push(path.clone());
        Ok(())
    }

    fn add_to_set(&mut self, path: &KeyPath, value: &Value) {
        let key = path.to_string();
        self.overridden.push(KeyPath::of("set").key(&key));
        let mut entries = self.written["set"].as_object().cloned().unwrap_or_default();
        // The newest override goes last, since they are applied in order.
        entries.shift_remove(&key);
        entries.insert(key, value.clone());
        self.written["set"] = entries.into();
    }

    /// The overrides that made this draft from `earlier`, each as `--set` takes it.
    pub fn overrides_since(&self, earlier: &Self) -> Option<Vec<String>> {
        let paths = self
            .overridden
            .strip_prefix(earlier.overridden.as_slice())?;
        let mut texts = Vec::new();
        for path in paths {
            let value = path.get(&self.written).unwrap_or(&Value::Null);
            let text = override_text(&key_as_written(path), value);
            texts.retain(|other| *other != text);
            texts.push(text);
        }
        Some(texts)
    }

    /// The fault as an error that says where its key was set.
    pub fn blame(&self, fault: Fault) -> Error {
        let Fault {
            path, mut error, ..
        } = fault;
        let key = key_as_written(&path);
        if !key.is_empty() {
            error = error.about(key);
        }
        let has_file = !self.document.source.name.is_empty();
        if has_file && !self.is_overridden(&path) {
            error = error.at(self.document.place(&path));
        }
        error
    }

    fn is_overridden(&self, path: &KeyPath) -> bool {
        let overlaps = |set: &KeyPath| set.0.starts_with(&path.0) || path.0.starts_with(&set.0);
        !path.0.is_empty() && self.overridden.iter().any(overlaps)
    }

    /// The autoscaler's namespace: its manifest's, or else the one in the key `autoscaler`.
    pub fn namespace_of<'a>(&'a self, autoscaler: &'a Object) -> Option<&'a str> {
        if let Some(stated) = &autoscaler.namespace {
            return Some(stated);
        }
        let (namespace, _) = self.settings.autoscaler.as_ref()?.split_once('/')?;
        Some(namespace)
    }

    /// The scenario as it must be written in `folder`, which exists, to mean the same.
    pub fn relocated(&self, folder: &Path) -> Value {
        let mut written = self.written.clone();
        map_paths(&mut written, |path| relative_to(path, folder));
        written
    }
}

/// The keys under `set` and `sweep` are paths themselves, and stand alone in a message.
fn key_as_written(path: &KeyPath) -> String {
    match &path.0[..] {
        [Segment::Key(block), Segment::Key(key)] if block == "set" || block == "sweep" => {
            key.clone()
        }
        _ => path.to_string(),
    }
}

/// The scenario that a folder stands for, if it has one.
pub fn scenario_in(folder: &Path) -> Option<PathBuf> {
    Some(folder.join(SCENARIO_FILE)).filter(|file| file.is_file())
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

/// `path` from `folder`, without a detour such as `history/web/../..`, which every message and diff would repeat.
fn joined(folder: &Path, mut path: &Path) -> PathBuf {
    let mut folder = folder.to_owned();
    // The parent of a link's target is not the folder that holds the link.
    while let Ok(rest) = path.strip_prefix("..")
        && rest.file_name().is_some()
        && folder.file_name().is_some()
        && !folder.is_symlink()
    {
        folder.pop();
        path = rest;
    }
    folder.join(path)
}

/// A path from `folder` to `path`, or an absolute one if they share only the root.
fn relative_to(path: &Path, folder: &Path) -> PathBuf {
    let (Ok(target), Ok(folder)) = (path.canonicalize(), folder.canonicalize()) else {
        return path.to_owned();
    };
    if !target.iter().take(2).eq(folder.iter().take(2)) {
        return target;
    }
    pathdiff::diff_paths(&target, folder).unwrap_or(target)
}

/// Replaces each short form, such as `trace: load.csv`, by the long one.
fn write_long_forms(written: &mut Value) {
    if let Some(file @ Value::String(_)) = written.get_mut("manifests") {
        *file = json!([file]);
    }
    if let Some(file @ Value::String(_)) = written.get_mut("trace") {
        *file = json!({"file": file});
    }
    if let Some(Value::Object(signals)) = written.pointer_mut("/trace/signals") {
        for column in signals.values_mut().filter(|signal| signal.is_string()) {
            *column = json!({"column": column});
        }
    }
}

/// Changes each file's path in a scenario of the long form.
fn map_paths(written: &mut Value, change: impl Fn(&Path) -> PathBuf) {
    let change_text = |value: Option<&mut Value>| {
        if let Some(Value::String(path)) = value {
            *path = change(Path::new(path)).to_string_lossy().into_owned();
        }
    };
    if let Some(Value::Array(files)) = written.get_mut("manifests") {
        for file in files {
            change_text(Some(file));
        }
    }
    change_text(written.pointer_mut("/trace/file"));
    if let Some(Value::Object(signals)) = written.pointer_mut("/trace/signals") {
        for signal in signals.values_mut() {
            change_text(signal.get_mut("file"));
            change_text(signal.get_mut("replicasFile"));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_path_leaves_the_scenarios_folder_without_a_detour() {
        for (folder, path, expected) in [
            ("history/web", "../../k8s", "k8s"),
            ("history/web", "trace.csv", "history/web/trace.csv"),
            ("web", "../../k8s", "../k8s"),
            ("../web", "../../k8s", "../../k8s"),
            ("web", "..", "web/.."),
        ] {
            assert_eq!(
                joined(Path::new(folder), Path::new(path)),
                Path::new(expected)
            );
        }
    }

    #[cfg(unix)]
    #[test]
    fn a_path_through_a_link_keeps_its_detour() {
        let folder = tempfile::tempdir().unwrap();
        let link = folder.path().join("link");
        std::os::unix::fs::symlink("elsewhere/web", &link).unwrap();
        assert_eq!(joined(&link, Path::new("../k8s")), link.join("../k8s"));
    }
}
