//! A saved benchmark, and what has become worse since.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::{Bench, Measurement, Scale, Standing};
use crate::base::error::{Place, Result, error};
use crate::base::source::Source;
use crate::base::words;
use crate::note::BenchNote;
use crate::sim::Score;

pub const FORMAT_VERSION: u64 = 1;

/// The scores that are compared, each with a rise that is too small to count whatever the threshold.
const COMPARED: [(Score, f64); 3] = [
    (Score::PodHours, 0.0),
    (Score::OverloadSeconds, 15.0),
    (Score::ScaleEvents, 4.0),
];

/// The part of a benchmark's `summary.json` that a comparison needs.
#[derive(Debug, Deserialize)]
pub struct Baseline {
    format_version: u64,
    pub(super) scale: Option<Scale>,
    results: Vec<Saved>,
}

/// One saved result: a candidate on a workload.
#[derive(Debug, Deserialize)]
struct Saved {
    candidate: String,
    workload: String,
    reference: bool,
    #[serde(flatten)]
    scores: Map<String, Value>,
}

/// A score that has risen by more than the threshold.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Regression {
    pub candidate: String,
    pub workload: String,
    pub score: Score,
    pub baseline: f64,
    pub value: f64,
}

impl Baseline {
    pub fn parse(source: &Source) -> Result<Self> {
        let refusal = match serde_json::from_str::<Self>(&source.text) {
            Ok(baseline) if baseline.format_version == FORMAT_VERSION => return Ok(baseline),
            Ok(baseline) => error!(
                "this baseline has format version {}, and this release reads {FORMAT_VERSION}",
                baseline.format_version
            ),
            Err(cause) => error!("this is not a saved benchmark: {cause}")
                .help("give the summary.json that `hpasim bench` wrote"),
        };
        Err(refusal.at(Place::file(&source.name)))
    }
}

impl Bench {
    /// Records the regressions against a baseline. `threshold` is the share by which a score may rise.
    ///
    /// Candidates are matched by name, but where each side has only one, those two are compared.
    pub(crate) fn compare_with(&mut self, baseline: &Baseline, threshold: f64) -> Result<()> {
        let saved: Vec<&Saved> = baseline
            .results
            .iter()
            .filter(|result| !result.reference)
            .collect();
        let saved_names: BTreeSet<&str> = saved
            .iter()
            .map(|result| result.candidate.as_str())
            .collect();
        let candidates: Vec<&Standing> = self.ranking().collect();
        let ignores_names = saved_names.len() == 1 && candidates.len() == 1;

        let mut regressions = Vec::new();
        let mut unmatched = Vec::new();
        for candidate in &candidates {
            let mut is_matched = false;
            for (workload, result) in self.workloads.iter().zip(&candidate.results) {
                let earlier = saved.iter().find(|earlier| {
                    earlier.workload == *workload
                        && (ignores_names || earlier.candidate == candidate.name)
                });
                if let Some(earlier) = earlier {
                    is_matched = true;
                    regressions.extend(earlier.regressions(&candidate.name, result, threshold)?);
                }
            }
            if !is_matched {
                unmatched.push(candidate.name.clone());
            }
        }

        if unmatched.len() == candidates.len() {
            let workloads: BTreeSet<&String> =
                saved.iter().map(|result| &result.workload).collect();
            return Err(error!(
                "the baseline has nothing to compare with: its candidates are {}, on {}",
                words::list(saved_names),
                words::list(workloads)
            ));
        }
        if !unmatched.is_empty() {
            self.notes.warn(BenchNote::NotInBaseline {
                candidates: unmatched,
            });
        }
        self.regressions = Some(regressions);
        Ok(())
    }
}

impl Saved {
    fn regressions(
        &self,
        candidate: &str,
        now: &Measurement,
        threshold: f64,
    ) -> Result<Vec<Regression>> {
        let mut found = Vec::new();
        for (score, negligible_rise) in COMPARED {
            let Some(baseline) = self.scores.get(score.name()).and_then(Value::as_f64) else {
                return Err(error!(
                    "the baseline has no {} for {} on {}",
                    score.name(),
                    self.candidate,
                    self.workload
                ));
            };
            let value = now.scores.of(score);
            if value > baseline + negligible_rise.max(baseline * threshold) {
                found.push(Regression {
                    candidate: candidate.into(),
                    workload: self.workload.clone(),
                    score,
                    baseline,
                    value,
                });
            }
        }
        Ok(found)
    }
}
