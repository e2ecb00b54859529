//! `--all` and `--shard`: many autoscalers, each on its own, and one table at the end.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde_json::Value;

use super::Status;
use super::output::{self, RESULTS, Style};
use crate::base::error::{Place, Result, error};
use crate::base::path::KeyPath;
use crate::base::source::documents_under;
use crate::kube::bundle::{Bundle, Object};
use crate::report::fleet::Member;
use crate::report::folder::{Folder, file_name};
use crate::report::{self, Report};
use crate::scenario::{
    Draft, Files, Override, Scenario, is_scenario_file, read_bundle, scenario_in,
};

#[derive(Debug, Clone, Copy, clap::Args)]
#[command(next_help_heading = "A fleet")]
pub struct Selection {
    /// Take every autoscaler in the manifests, or every scenario in a folder; each gets a folder under --out
    #[arg(long, conflicts_with = "hpa")]
    pub all: bool,
    /// Take only part I of N, counting from 0 as an Indexed Job does
    #[arg(long, value_name = "I/N", requires = "all", value_parser = shard)]
    shard: Option<(usize, usize)>,
}

fn shard(text: &str) -> Result<(usize, usize)> {
    let parsed = text
        .split_once('/')
        .and_then(|(index, count)| index.parse().ok().zip(count.parse().ok()));
    parsed
        .filter(|(index, count)| index < count)
        .ok_or_else(|| error!("write it as I/N, with I from 0 to N - 1"))
}

/// Where one member comes from. It is read only when its turn comes.
pub struct Source {
    /// No other member has it, and it is fit for a folder.
    pub name: String,
    pub origin: Origin,
}

pub enum Origin {
    File(PathBuf, Vec<Override>),
    AutoscalerManifest(Arc<Draft>, Arc<Bundle>, Arc<Object>),
}

impl Source {
    /// `files` holds the traces of the member before, which this one may share.
    pub fn open(&self, files: &mut Files) -> Result<Scenario> {
        match &self.origin {
            Origin::File(path, overrides) => {
                Scenario::from_draft(Draft::read(Some(path), overrides)?)
            }
            Origin::AutoscalerManifest(draft, bundle, object) => {
                let own = |file: &str| {
                    file.replace("{name}", &file_name(&object.name)).replace(
                        "{namespace}",
                        &file_name(object.namespace.as_deref().unwrap_or("default")),
                    )
                };
                let file = draft.written["trace"]["file"]
                    .as_str()
                    .map(|file| (KeyPath::of("trace.file"), Value::from(own(file))));
                Scenario::new(draft.with(file.as_slice())?, bundle, object, files)
            }
        }
    }
}

/// The scenarios under a folder; otherwise the autoscalers of one scenario's manifests.
pub fn sources(path: Option<&Path>, overrides: &[Override]) -> Result<Vec<Source>> {
    match path {
        Some(folder) if folder.is_dir() && scenario_in(folder).is_none() => {
            Ok(of_files(scenario_files(folder)?, overrides))
        }
        _ => {
            let draft = Arc::new(Draft::read(path, overrides)?);
            let bundle = Arc::new(read_bundle(&draft)?);
            let source = |object: &Arc<Object>| {
                (
                    object.full_name(),
                    Origin::AutoscalerManifest(
                        Arc::clone(&draft),
                        Arc::clone(&bundle),
                        Arc::clone(object),
                    ),
                )
            };
            Ok(named(bundle.some_autoscalers()?.into_iter().map(source)))
        }
    }
}

pub fn of_files(files: Vec<PathBuf>, overrides: &[Override]) -> Vec<Source> {
    named(files.into_iter().map(|file| {
        (
            crate::scenario::name_of(&file).unwrap_or_default(),
            Origin::File(file, overrides.to_vec()),
        )
    }))
}

/// A file itself, a folder's scenario.yaml, or else the scenarios under it, without the copies that `backtest --fit` leaves there.
pub fn scenario_files(path: &Path) -> Result<Vec<PathBuf>> {
    if let Some(file) = scenario_in(path) {
        return Ok(vec![file]);
    }
    let mut files = documents_under(path)?;
    files.retain(|file| file == path || (!file.ends_with("fitted.yaml") && is_scenario_file(file)));
    match files.is_empty() {
        true => Err(error!("there is no scenario in this folder")
            .at(Place::file(path.display()))
            .help("give manifests with -f")),
        false => Ok(files),
    }
}

fn named(origins: impl Iterator<Item = (String, Origin)>) -> Vec<Source> {
    let mut taken = BTreeSet::new();
    let source = |(name, origin): (String, Origin)| {
        let base = file_name(&name);
        let mut candidates = [base.clone()]
            .into_iter()
            .chain((2..).map(|number| format!("{base}-{number}")));
        Source {
            name: candidates
                .find(|name| taken.insert(name.to_lowercase()))
                .unwrap_or_default(),
            origin,
        }
    };
    origins.map(source).collect()
}

/// Writes a member's report, and shows only its warnings.
pub fn file_away(
    name: &str,
    report: &Report<'_>,
    write: impl FnOnce() -> Result<Vec<String>>,
) -> Result<()> {
    report
        .notes
        .warnings
        .iter()
        .for_each(|warning| output::warn(&format!("{name}: {warning}")));
    write().map(drop)
}

impl Selection {
    /// Gives `job` each source of this shard with its folder, and goes on past one that fails.
    pub fn each(
        self,
        command: &str,
        sources: Vec<Source>,
        out: Option<&Path>,
        style: Style,
        mut job: impl FnMut(&Source, &Path) -> Result<Member>,
    ) -> Result<Status> {
        let (folder, (index, count)) = (
            Folder::open(out.unwrap_or(Path::new(RESULTS)), &[])?,
            self.shard.unwrap_or((0, 1)),
        );
        let mut members = Vec::new();
        for source in sources.iter().skip(index).step_by(count) {
            let mut member =
                job(source, &folder.path.join(&source.name)).unwrap_or_else(Member::failed);
            member.name.clone_from(&source.name);
            member
                .error
                .iter()
                .for_each(|error| output::complain(&error.clone().about(&source.name)));
            members.push(member);
        }
        let status = members
            .iter()
            .map(|own| {
                if own.error.is_some() {
                    Status::BadInput
                } else {
                    Status::of(!own.is_missed)
                }
            })
            .max();
        let file = self.shard.map_or("fleet.csv".into(), |_| {
            format!("fleet-{index}-of-{count}.csv")
        });
        let report = report::fleet::report(command, members, &file);
        style.show(&report, Some((&folder, &folder.write_files(&report)?)))?;
        Ok(status.unwrap_or(Status::Done))
    }
}
