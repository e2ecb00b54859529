//! `hpasim bench`.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::Status;
use super::fleet::warn_of_left_out;
use super::folder::Folder;
use super::input::{Changes, Disruptions, path_value, set, share};
use super::output::{Output, folder_for};
use crate::base::document;
use crate::base::error::{Result, error};
use crate::base::source::Source;
use crate::kube::bundle::Bundle;
use crate::report;
use crate::scenario::{Draft, Override, Scenario, is_spec_path};
use crate::study::bench::{Baseline, Bench, Candidate, DEFAULT_OVERLOAD_WEIGHT, Workloads};

#[derive(Debug, clap::Args)]
pub struct Args {
    /// The candidates: for each, a file or a folder with one autoscaler
    #[arg(required = true, value_name = "MANIFEST")]
    candidates: Vec<PathBuf>,
    /// Rank them on this scenario's load and pods, and not on the built-in suite; repeatable
    #[arg(long, value_name = "FILE")]
    scenario: Vec<PathBuf>,
    /// Take every autoscaler in the manifests, each on a suite that is scaled for it
    #[arg(long, conflicts_with_all = ["hpa", "scenario"])]
    all: bool,
    /// Add Knative and a forecast, derived from the first candidate, and vary each one's target
    #[arg(long, conflicts_with_all = ["all", "baseline"])]
    rivals: bool,
    /// The summary.json of an earlier benchmark: exit 1 on a regression against it
    #[arg(long, value_name = "FILE")]
    baseline: Option<PathBuf>,
    /// How much cost, overload, scale events or failed requests may rise on a workload: 0.05 or 5%
    #[arg(long, value_name = "SHARE", default_value = "5%", value_parser = threshold)]
    threshold: f64,
    /// The ranking adds this times the overload share to the cost, which is in multiples of the optimum
    #[arg(long, value_name = "WEIGHT", default_value_t = DEFAULT_OVERLOAD_WEIGHT, value_parser = not_negative)]
    overload_weight: f64,
    #[command(flatten)]
    changes: Changes,
    #[command(flatten)]
    disruptions: Disruptions,
    #[command(flatten)]
    output: Output,
}

fn not_negative(text: &str) -> Result<f64> {
    match text.parse() {
        Ok(number) if (0.0..=1e9).contains(&number) => Ok(number),
        _ => Err(error!("must be a number, 0 or more")),
    }
}

fn threshold(text: &str) -> Result<f64> {
    let share = share(text)?;
    if share < 0.0 {
        return Err(error!("must be 0 or more"));
    }
    Ok(share)
}

fn read_baseline(path: &Path) -> Result<Baseline> {
    Baseline::parse(&Source::read(path, document::MAX_BYTES)?)
}

impl Args {
    pub fn run(&self) -> Result<Status> {
        let mut overrides = self.changes.overrides();
        overrides.extend_from_slice(&self.disruptions.added);
        if let Some((path, _)) = overrides.iter().find(|(path, _)| is_spec_path(path)) {
            let error = error!("--set {path}: a benchmark takes each candidate as it is written");
            return Err(error.help("change the manifest, or use `hpasim sweep`"));
        }
        if self.all {
            return self.run_all(&overrides);
        }
        let mut candidates = Vec::new();
        for path in &self.candidates {
            let bundle = Bundle::read(std::slice::from_ref(path))?;
            candidates.push(Candidate::of_bundle(
                self.name_of(path),
                bundle,
                self.changes.hpa.as_deref(),
            )?);
        }
        let baseline = self.baseline.as_deref().map(read_baseline).transpose()?;
        let workloads = if self.scenario.is_empty() {
            Workloads::of_suite(&candidates, &overrides, baseline.as_ref())?
        } else {
            Workloads::of_scenarios(self.open_scenarios(&overrides)?)
        };
        let inputs = self.input_files(&candidates, &workloads);
        let folder = folder_for(self.output.out.as_deref(), "bench", &inputs)?;

        let bench = if self.rivals {
            Bench::with_rivals(&candidates, workloads, self.overload_weight)?
        } else {
            Bench::new(&candidates, workloads, self.overload_weight)?
        };
        self.conclude(bench, baseline.as_ref(), &folder)
    }

    fn run_all(&self, overrides: &[Override]) -> Result<Status> {
        let bundle = Arc::new(Bundle::read(&self.candidates)?);
        let mut candidates: Vec<Candidate> = Vec::new();
        for object in bundle.some_autoscalers()? {
            let name = object.full_name();
            if candidates.iter().any(|candidate| candidate.name == name) {
                return Err(error!("two autoscalers are named {name}")
                    .help("give the manifests of one cluster at a time"));
            }
            candidates.push(Candidate::of_object(name, Arc::clone(&bundle), object)?);
        }
        warn_of_left_out(&bundle);
        let baseline = self.baseline.as_deref().map(read_baseline).transpose()?;
        let mut inputs = bundle.files();
        inputs.extend(self.baseline.clone());
        let folder = folder_for(self.output.out.as_deref(), "bench", &inputs)?;
        let bench = Bench::of_each(
            &candidates,
            overrides,
            baseline.as_ref(),
            self.overload_weight,
        )?;
        self.conclude(bench, baseline.as_ref(), &folder)
    }

    fn conclude(
        &self,
        mut bench: Bench,
        baseline: Option<&Baseline>,
        folder: &Folder,
    ) -> Result<Status> {
        if let Some(baseline) = baseline {
            bench.compare_with(baseline, self.threshold)?;
        }
        self.output
            .deliver(&report::bench::report(&bench), folder)?;
        Ok(Status::of(!bench.fails_gate()))
    }

    /// A candidate goes by its file's name, or by its whole path where another has that name too.
    fn name_of(&self, path: &Path) -> String {
        let namesakes = self
            .candidates
            .iter()
            .filter(|other| other.file_stem() == path.file_stem());
        let name = match path.file_stem() {
            Some(stem) if namesakes.count() == 1 => stem,
            _ => path.as_os_str(),
        };
        name.to_string_lossy().into_owned()
    }

    /// A scenario that names no manifests takes the first candidate's.
    fn open_scenarios(&self, overrides: &[Override]) -> Result<Vec<Scenario>> {
        let mut scenarios = Vec::new();
        for path in &self.scenario {
            let mut draft = Draft::read(Some(path), overrides)?;
            if draft.settings.manifests.is_empty() {
                draft = draft.with(&[set("manifests", path_value(&self.candidates[0]))])?;
            }
            scenarios.push(Scenario::from_draft(draft)?);
        }
        Ok(scenarios)
    }

    fn input_files(&self, candidates: &[Candidate], workloads: &Workloads) -> Vec<PathBuf> {
        let manifests = candidates
            .iter()
            .flat_map(|candidate| candidate.bundle.files());
        let scenarios = workloads
            .scenarios
            .iter()
            .flat_map(|(_, scenario)| scenario.input_files());
        manifests
            .chain(self.baseline.clone())
            .chain(scenarios)
            .collect()
    }
}
