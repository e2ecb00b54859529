//! `--all` and `--shard`: many autoscalers, each on its own, and one table at the end.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::Status;
use super::input::set;
use super::output::{self, RESULTS, Style};
use crate::base::error::{Place, Result, error};
use crate::base::source::documents_under;
use crate::kube::bundle::{Bundle, Object};
use crate::report::fleet::{Command, Member};
use crate::report::folder::{Folder, file_name};
use crate::report::{self, Report};
use crate::scenario::{
    Draft, Files, Override, Scenario, is_scenario_file, name_of, read_bundle, scenario_in,
};

#[derive(Debug, Clone, Copy, clap::Args)]
#[command(next_help_heading = "A fleet")]
pub struct Selection {
    /// Take every autoscaler in the manifests, or every scenario in a folder; each gets a folder under --out
    #[arg(long, conflicts_with = "hpa")]
    pub all: bool,
    /// Take only part I of N, counting from 0 as an Indexed Job does
    #[arg(long, value_name = "I/N", requires = "all", value_parser = Shard::parse)]
    shard: Option<Shard>,
}

impl Selection {
    /// Gives `job` each source of this shard with its folder, and goes on past one that fails.
    pub fn each(
        self,
        command: Command,
        sources: Vec<Source>,
        out: Option<&Path>,
        style: Style,
        mut job: impl FnMut(&Source, &Path) -> Result<Member>,
    ) -> Result<Status> {
        let folder = Folder::open(out.unwrap_or(Path::new(RESULTS)), &[])?;
        let shard = self.shard.unwrap_or(Shard::WHOLE);
        let mut members = Vec::new();
        let mut status = Status::Done;
        for source in sources.iter().skip(shard.index).step_by(shard.count) {
            let mut member =
                job(source, &folder.path.join(&source.name)).unwrap_or_else(Member::failed);
            member.name.clone_from(&source.name);
            if let Some(error) = &member.error {
                output::print_error(&error.clone().about(&source.name));
                status = Status::BadInput;
            } else if member.misses_objectives {
                status = status.max(Status::Missed);
            }
            members.push(member);
        }
        let csv_name = match self.shard {
            Some(Shard { index, count }) => format!("fleet-{index}-of-{count}.csv"),
            None => "fleet.csv".to_owned(),
        };
        let report = report::fleet::report(command, members, &csv_name);
        let names = folder.write_files(&report)?;
        style.show(&report, Some((&folder, &names)))?;
        Ok(status)
    }
}

/// Every `count`th member, beginning with the one at `index`.
#[derive(Debug, Clone, Copy)]
struct Shard {
    index: usize,
    count: usize,
}

impl Shard {
    const WHOLE: Self = Self { index: 0, count: 1 };

    fn parse(text: &str) -> Result<Self> {
        if let Some((index, count)) = text.split_once('/')
            && let (Ok(index), Ok(count)) = (index.parse(), count.parse())
            && index < count
        {
            return Ok(Self { index, count });
        }
        Err(error!("write it as I/N, with I from 0 to N - 1"))
    }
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
                let mut overrides = Vec::new();
                if let Some(pattern) = draft.written["trace"]["file"].as_str() {
                    overrides.push(set("trace.file", trace_file(pattern, object)));
                }
                Scenario::new(draft.with(&overrides)?, bundle, object, files)
            }
        }
    }

    /// Warnings are all that is printed of a member's report.
    pub fn show_warnings(&self, report: &Report<'_>) {
        for warning in &report.notes.warnings {
            output::warn(&format!("{}: {warning}", self.name));
        }
    }
}

/// Fills in `{name}` and `{namespace}`.
fn trace_file(pattern: &str, autoscaler: &Object) -> String {
    let namespace = autoscaler.namespace.as_deref().unwrap_or("default");
    pattern
        .replace("{name}", &file_name(&autoscaler.name))
        .replace("{namespace}", &file_name(namespace))
}

/// The scenarios under a folder; otherwise the autoscalers of one scenario's manifests.
pub fn sources(path: Option<&Path>, overrides: &[Override]) -> Result<Vec<Source>> {
    match path {
        Some(folder) if folder.is_dir() && scenario_in(folder).is_none() => {
            Ok(of_files(scenario_files(folder)?, overrides))
        }
        _ => of_autoscalers(Draft::read(path, overrides)?),
    }
}

pub fn of_files(files: Vec<PathBuf>, overrides: &[Override]) -> Vec<Source> {
    let mut names = UniqueNames::default();
    let mut sources = Vec::new();
    for file in files {
        sources.push(Source {
            name: names.claim(&name_of(&file).unwrap_or_default()),
            origin: Origin::File(file, overrides.to_vec()),
        });
    }
    sources
}

fn of_autoscalers(draft: Draft) -> Result<Vec<Source>> {
    let bundle = Arc::new(read_bundle(&draft)?);
    let draft = Arc::new(draft);
    let mut names = UniqueNames::default();
    let mut sources = Vec::new();
    for object in bundle.some_autoscalers()? {
        sources.push(Source {
            name: names.claim(&object.full_name()),
            origin: Origin::AutoscalerManifest(draft.clone(), bundle.clone(), object.clone()),
        });
    }
    Ok(sources)
}

/// A file itself, a folder's scenario.yaml, or else all the scenarios under the folder.
pub fn scenario_files(path: &Path) -> Result<Vec<PathBuf>> {
    if let Some(file) = scenario_in(path) {
        return Ok(vec![file]);
    }
    let mut files = documents_under(path)?;
    // `backtest --fit` leaves a copy of a scenario as fitted.yaml, which must not count as a second one.
    files.retain(|file| file == path || (!file.ends_with("fitted.yaml") && is_scenario_file(file)));
    if files.is_empty() {
        return Err(error!("there is no scenario in this folder")
            .at(Place::file(path.display()))
            .help("give manifests with -f"));
    }
    Ok(files)
}

/// The members' folder names so far. They are kept in lower case, since some file systems ignore case.
#[derive(Default)]
struct UniqueNames(BTreeSet<String>);

impl UniqueNames {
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
