//! What a user should know about a benchmark.

use std::collections::BTreeMap;

/// An assumption or a warning about a benchmark.
#[derive(Debug, Clone, PartialEq, serde::Serialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
#[non_exhaustive]
pub enum BenchNote {
    /// A warning about one candidate.
    OfCandidate {
        /// The candidate's name.
        candidate: String,
        /// The warning about it on some workload.
        note: Box<super::Note>,
    },
    /// The first candidate came without a workload, so the suite gives its containers requests.
    DefaultRequests {
        /// That candidate's name.
        candidate: String,
    },
    /// How much load the suite's workloads carry.
    SuiteScale {
        /// The suite's version.
        version: u64,
        /// The pods that the highest load fills.
        peak_pods: f64,
        /// For each signal that carries load, what fills one pod, in cores, bytes or its own unit.
        per_pod: BTreeMap<String, f64>,
        /// Whether the scale is a baseline's, and was not derived from the candidates.
        is_from_baseline: bool,
    },
    /// On the suite, a candidate without a workload runs in the first one's pods.
    SharedPods {
        /// That candidate's name.
        candidate: String,
    },
    /// One reference is the first candidate without its `behavior`.
    DefaultBehavior {
        /// The reference's name.
        reference: String,
        /// The candidate's name.
        candidate: String,
    },
    /// The rivals are derived from the first candidate.
    Rivals {
        /// That candidate's name.
        candidate: String,
        /// The load that Knative is fed as its requests.
        signal: String,
    },
    /// Knative reads the load without the delay that the HPA has.
    KnativeSeesEachSecond,
    /// The optimum never lets a queue build, so a candidate that does may cost less.
    OptimumHasNoBacklog,
    /// The baseline holds neither costs nor settings, so some changes cannot be judged.
    OldBaseline,
    /// The baseline has no results for some candidates.
    NotInBaseline {
        /// Their names.
        candidates: Vec<String>,
    },
}

impl From<BenchNote> for super::Note {
    fn from(note: BenchNote) -> Self {
        Self::Bench(note)
    }
}
