//! A saved benchmark, and what has become worse since.

use std::collections::BTreeSet;
use std::path::Path;

use serde::Deserialize;
use serde_json::{Map, Value};

use super::Bench;
use super::suite::Scale;
use crate::base::document;
use crate::base::error::{Place, Result, error};
use crate::base::source::Source;
use crate::base::words;
use crate::sim::Score;

pub const FORMAT_VERSION: u64 = 1;

/// The scores that are compared, each with a rise that is too small to count whatever its share.
const GATED: [(Score, f64); 3] = [
    (Score::PodHours, 0.0),
    (Score::OverloadSeconds, 15.0),
    (Score::ScaleEvents, 4.0),
];

/// The part of a benchmark's `summary.json` that a comparison needs.
#[derive(Debug, Deserialize)]
pub struct Baseline {
    format_version: u64,
    pub scale: Option<Scale>,
    results: Vec<Saved>,
}

#[derive(Debug, Deserialize)]
struct Saved {
    candidate: String,
    workload: String,
    reference: bool,
    #[serde(flatten)]
    scores: Map<String, Value>,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Regression {
    pub candidate: String,
    pub workload: String,
    pub score: Score,
    pub before: f64,
    pub after: f64,
}

impl Baseline {
    pub fn read(path: &Path) -> Result<Self> {
        let source = Source::read(path, document::MAX_BYTES)?;
        let refusal = match serde_json::from_str::<Self>(&source.text) {
            Ok(saved) if saved.format_version == FORMAT_VERSION => return Ok(saved),
            Ok(saved) => error!(
                "this baseline has format version {}, and this release reads {FORMAT_VERSION}",
                saved.format_version
            ),
            Err(cause) => error!("this is not a saved benchmark: {cause}")
                .help("give the summary.json that `hpasim bench` wrote"),
        };
        Err(refusal.at(Place::file(&source.name)))
    }

    /// Candidates are matched by name; where each side has only one, those two are compared.
    pub fn regressions(&self, bench: &mut Bench, threshold: f64) -> Result<Vec<Regression>> {
        let saved: Vec<&Saved> = self.results.iter().filter(|own| !own.reference).collect();
        let names: BTreeSet<&str> = saved.iter().map(|own| own.candidate.as_str()).collect();
        let candidates: Vec<_> = bench
            .standings
            .iter()
            .filter(|own| !own.is_reference)
            .collect();
        let is_lone_pair = names.len() == 1 && candidates.len() == 1;
        let (mut found, mut unmatched) = (Vec::new(), Vec::new());
        for candidate in &candidates {
            let earlier = |workload: &String| {
                saved.iter().find(|own| {
                    own.workload == *workload && (is_lone_pair || own.candidate == candidate.name)
                })
            };
            if bench
                .workloads
                .iter()
                .all(|workload| earlier(workload).is_none())
            {
                unmatched.push(candidate.name.clone());
            }
            for (workload, result) in bench.workloads.iter().zip(&candidate.results) {
                let Some(earlier) = earlier(workload) else {
                    continue;
                };
                for (score, slack) in GATED {
                    let before = earlier.scores.get(score.name()).and_then(Value::as_f64);
                    let before = before.ok_or_else(|| {
                        error!(
                            "the baseline has no {} for {} on {workload}",
                            score.name(),
                            earlier.candidate
                        )
                    })?;
                    let after = result.scores.of(score);
                    if after > before + slack.max(before * threshold) {
                        found.push(Regression {
                            candidate: candidate.name.clone(),
                            workload: workload.clone(),
                            score,
                            before,
                            after,
                        });
                    }
                }
            }
        }
        if unmatched.len() == candidates.len() {
            let workloads = words::list(
                saved
                    .iter()
                    .map(|own| &own.workload)
                    .collect::<BTreeSet<_>>(),
            );
            return Err(error!(
                "the baseline has nothing to compare with: its candidates are {}, on {workloads}",
                words::list(names)
            ));
        }
        if !unmatched.is_empty() {
            bench.notes.warn(format!(
                "Not in the baseline, and so not compared: {}.",
                words::list(unmatched)
            ));
        }
        Ok(found)
    }
}
