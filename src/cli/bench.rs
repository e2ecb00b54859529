//! `hpasim bench`.

use std::path::PathBuf;
use std::sync::Arc;

use super::Status;
use super::input::{Changes, path_value, set};
use super::output::{Output, folder_for};
use crate::base::error::{Result, error};
use crate::kube::bundle::Bundle;
use crate::note::Notes;
use crate::report;
use crate::scenario::{Draft, Scenario, is_spec_path, read_autoscaler};
use crate::study::bench::{Baseline, Bench, DEFAULT_OVERLOAD_WEIGHT, Entrant, Suite};

#[derive(Debug, clap::Args)]
pub struct Args {
    /// The candidates: for each, a file or a folder with one autoscaler
    #[arg(required = true, value_name = "MANIFEST")]
    candidates: Vec<PathBuf>,
    /// Rank them on this scenario's load and pods, and not on the built-in suite; repeatable
    #[arg(long, value_name = "FILE")]
    scenario: Vec<PathBuf>,
    /// The summary.json of an earlier benchmark: exit 1 on a regression against it
    #[arg(long, value_name = "FILE")]
    baseline: Option<PathBuf>,
    /// How much pod-hours, overload or scale events may rise on a workload: 0.05 or 5%
    #[arg(long, value_name = "SHARE", default_value = "5%", value_parser = share)]
    threshold: f64,
    /// The ranking adds this times the overload share to the cost, which is in multiples of the optimum
    #[arg(long, value_name = "WEIGHT", default_value_t = DEFAULT_OVERLOAD_WEIGHT, value_parser = not_negative)]
    overload_weight: f64,
    #[command(flatten)]
    changes: Changes,
    #[command(flatten)]
    output: Output,
}

fn not_negative(text: &str) -> Result<f64> {
    text.parse()
        .ok()
        .filter(|own| (0.0..=1e9).contains(own))
        .ok_or_else(|| error!("must be a number, 0 or more"))
}

fn share(text: &str) -> Result<f64> {
    match text.strip_suffix('%') {
        Some(percent) => Ok(not_negative(percent)? / 100.0),
        None => Some(not_negative(text)?)
            .filter(|share| *share <= 1.0)
            .ok_or_else(|| {
                error!("a bare number is a share of at most 1; for percent, write {text}%")
            }),
    }
}

impl Args {
    pub fn run(&self) -> Result<Status> {
        let (overrides, mut notes) = (self.changes.overrides(), Notes::default());
        if let Some((path, _)) = overrides.iter().find(|(path, _)| is_spec_path(path)) {
            return Err(
                error!("--set {path}: a benchmark takes each candidate as it is written")
                    .help("change the manifest, or use `hpasim sweep`"),
            );
        }
        let entrants = self
            .candidates
            .iter()
            .map(|path| self.entrant(path))
            .collect::<Result<Vec<_>>>()?;
        let baseline = self.baseline.as_deref().map(Baseline::read).transpose()?;
        let (scale, workloads) = if self.scenario.is_empty() {
            let suite = Suite::new(
                &entrants,
                &overrides,
                baseline.as_ref().and_then(|own| own.scale.as_ref()),
                &mut notes,
            )?;
            (Some(suite.scale), suite.workloads)
        } else {
            let open = |path: &PathBuf| {
                let draft = Draft::read(Some(path), &overrides)?;
                let manifests = draft
                    .settings
                    .manifests
                    .is_empty()
                    .then(|| set("manifests", path_value(&self.candidates[0])));
                Scenario::from_draft(draft.with(manifests.as_slice())?)
                    .map(|scenario| (scenario.name(), scenario))
            };
            (
                None,
                self.scenario.iter().map(open).collect::<Result<Vec<_>>>()?,
            )
        };
        let manifests = entrants.iter().flat_map(|own| own.bundle.files());
        let inputs: Vec<PathBuf> = manifests
            .chain(self.baseline.clone())
            .chain(workloads.iter().flat_map(|own| own.1.input_files()))
            .collect();
        let folder = folder_for(self.output.out.as_deref(), "bench", &inputs)?;
        let mut bench = Bench::new(&entrants, &workloads, self.overload_weight, notes)?;
        let regressions = baseline
            .map(|baseline| baseline.regressions(&mut bench, self.threshold))
            .transpose()?;
        self.output.deliver(
            &report::bench::report(&bench, scale.as_ref(), regressions.as_deref()),
            &folder,
        )?;
        Ok(Status::of(regressions.is_none_or(|found| found.is_empty())))
    }

    /// It goes by its file's name, or by its whole path where another has that name too.
    fn entrant(&self, path: &PathBuf) -> Result<Entrant> {
        let bundle = Bundle::read(std::slice::from_ref(path))?;
        let autoscaler = Arc::new(read_autoscaler(bundle.pick(self.changes.hpa.as_deref())?)?);
        let stem = path.file_stem().filter(|&stem| {
            self.candidates
                .iter()
                .filter(|other| other.file_stem() == Some(stem))
                .count()
                == 1
        });
        Ok(Entrant {
            name: stem
                .unwrap_or(path.as_os_str())
                .to_string_lossy()
                .into_owned(),
            bundle: Arc::new(bundle),
            autoscaler,
        })
    }
}
