//! Finds a fleet's members, and every file that they read. Nothing is left out without a word.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::{Origin, Source, TABLE_FILE, trace_file};
use crate::base::error::{Place, Result, error};
use crate::base::file_names::{FITTED_FILE, SCENARIO_FILE};
use crate::base::source::documents_under;
use crate::cli::folder::{Inputs, file_name};
use crate::cli::output;
use crate::kube::bundle::Bundle;
use crate::kube::bundle::excerpt;
use crate::kube::bundle::files::manifests_under;
use crate::report::fleet::LeftOut;
use crate::scenario::{Draft, FileKind, Override, name_of, read_bundle, scenario_in};

pub struct Fleet {
    pub sources: Vec<Source>,
    /// Those of all members, in every shard, since one member's folder may hold another's input.
    pub inputs: Inputs,
}

/// The scenarios under a folder; otherwise the autoscalers of one scenario's manifests.
pub fn sources(path: Option<&Path>, overrides: &[Override]) -> Result<Fleet> {
    if let Some(folder) = path.filter(|path| path.is_dir()) {
        let found = Found::under(folder)?;
        let is_one_scenario = found.scenarios.len() <= 1 && scenario_in(folder).is_some();
        let files = found.into_scenarios(folder, overrides)?;
        if !is_one_scenario {
            return Ok(Fleet {
                inputs: inputs_of(&files, overrides),
                sources: of_files(files, overrides),
            });
        }
    }
    of_autoscalers(Draft::read(path, overrides)?)
}

pub fn of_files(files: Vec<PathBuf>, overrides: &[Override]) -> Vec<Source> {
    let mut names = UniqueNames::new();
    let mut sources = Vec::new();
    for file in files {
        sources.push(Source {
            name: names.claim(&name_of(&file).unwrap_or_default()),
            origin: Origin::File(file, overrides.to_vec()),
        });
    }
    sources
}

fn of_autoscalers(draft: Draft) -> Result<Fleet> {
    let bundle = Arc::new(read_bundle(&draft)?);
    let draft = Arc::new(draft);
    let mut inputs = bundle.files();
    inputs.extend(draft.document.source.path.clone());
    inputs.extend(draft.settings.trace.files().cloned());
    let mut names = UniqueNames::new();
    let mut sources = Vec::new();
    for object in excerpt::of_crowded_files(&bundle.some_autoscalers()?)? {
        inputs.extend(trace_file(&draft, &object).map(PathBuf::from));
        sources.push(Source {
            name: names.claim(&object.full_name()),
            origin: Origin::AutoscalerManifest(draft.clone(), bundle.clone(), object),
        });
    }
    warn_of_left_out(&bundle);
    let inputs = Inputs::of(&inputs);
    Ok(Fleet { sources, inputs })
}

/// Names what scales in these manifests, and is not taken by `--all`.
pub fn warn_of_left_out(bundle: &Bundle) {
    for job in bundle.scaled_jobs() {
        warn(LeftOut::ScaledJob(&job.full_name()));
    }
    for service in bundle.other_knative_services() {
        warn(LeftOut::KnativeService(&service.full_name()));
    }
}

/// The scenarios, and the files that they name. One that is broken fails later, in its turn.
fn inputs_of(scenarios: &[PathBuf], overrides: &[Override]) -> Inputs {
    let mut files = scenarios.to_vec();
    let mut manifests = BTreeSet::new();
    for scenario in scenarios {
        if let Ok(draft) = Draft::read(Some(scenario), overrides) {
            files.extend(draft.settings.trace.files().cloned());
            let named = draft.settings.manifests.iter();
            manifests.extend(named.filter_map(|path| path.canonicalize().ok()));
        }
    }
    for path in manifests {
        files.extend(manifests_under(&path).unwrap_or_default());
    }
    Inputs::of(&files)
}

/// A file itself, a folder's scenario.yaml, or else all the scenarios under the folder.
pub fn scenario_files(path: &Path, overrides: &[Override]) -> Result<Vec<PathBuf>> {
    if !path.is_dir() {
        return Ok(vec![path.to_owned()]);
    }
    let found = Found::under(path)?;
    let Some(only) = scenario_in(path) else {
        return found.into_scenarios(path, overrides);
    };
    for other in found.scenarios.iter().filter(|file| **file != only) {
        warn(LeftOut::BesideScenario(other));
    }
    Ok(vec![only])
}

/// The YAML and JSON files under a folder, less the manifests and hpasim's summaries and patches.
#[derive(Default)]
struct Found {
    scenarios: Vec<PathBuf>,
    /// What `backtest --fit` wrote, which would count a service twice.
    fitted: Vec<PathBuf>,
    unknown: Vec<PathBuf>,
}

impl Found {
    fn under(folder: &Path) -> Result<Self> {
        let mut found = Self::default();
        for file in documents_under(folder)? {
            if file.ends_with(FITTED_FILE) {
                found.fitted.push(file);
            } else if file.ends_with(SCENARIO_FILE) {
                found.scenarios.push(file);
            } else {
                match FileKind::of(&file) {
                    FileKind::Scenario | FileKind::Unreadable => found.scenarios.push(file),
                    FileKind::Unknown => found.unknown.push(file),
                    FileKind::Manifest | FileKind::Result => {}
                }
            }
        }
        Ok(found)
    }

    /// Warns of each file that might have been meant as one more.
    fn into_scenarios(self, folder: &Path, overrides: &[Override]) -> Result<Vec<PathBuf>> {
        for file in &self.fitted {
            warn(LeftOut::Fitted(file));
        }
        if !self.unknown.is_empty() {
            let inputs = inputs_of(&self.scenarios, overrides);
            for file in self.unknown.iter().filter(|file| !inputs.contains(file)) {
                warn(LeftOut::Unknown(file));
            }
        }
        if self.scenarios.is_empty() {
            return Err(error!("there is no scenario in this folder")
                .at(Place::file(folder.display()))
                .help("give manifests with -f"));
        }
        Ok(self.scenarios)
    }
}

fn warn(left_out: LeftOut<'_>) {
    output::warn(&left_out.to_string());
}

/// The members' folder names so far. They are kept in lower case, since some file systems ignore case.
struct UniqueNames(BTreeSet<String>);

impl UniqueNames {
    fn new() -> Self {
        Self(BTreeSet::from([TABLE_FILE.to_owned()]))
    }

    /// A second `web` becomes `web-2`.
    fn claim(&mut self, wanted: &str) -> String {
        let stem = file_name(wanted);
        let mut name = stem.clone();
        let mut number = 1;
        while !self.0.insert(name.to_lowercase()) {
            number += 1;
            name = format!("{stem}-{number}");
        }
        name
    }
}
