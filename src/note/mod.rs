//! What a user should know beside a result. Notes are values, and `report::note` has their wording,
//! so the terminal, the files and a program that uses the library all tell one story.

mod bench;
mod disruption;
mod fetch;
mod knative;
mod latency;
mod manifest;
mod plan;
mod scenario;
mod stand_in;
mod study;
mod trace;
mod trap;

pub use bench::BenchNote;
pub use disruption::{DisruptionNote, UnmodelledRollout};
pub use fetch::{FetchNote, Measurement, QueueQueries};
pub use knative::KnativeNote;
pub use latency::LatencyNote;
pub use manifest::ManifestNote;
pub use plan::PlanNote;
pub use scenario::ScenarioNote;
pub use stand_in::StandInNote;
pub use study::StudyNote;
pub use trace::TraceNote;
pub use trap::{Dilution, ResourceAmount, Trap, UtilizationCeiling};

/// One assumption or warning. Its `Display` is the sentence that the command prints.
#[derive(Debug, Clone, PartialEq, serde::Serialize)]
#[serde(untagged)]
#[non_exhaustive]
pub enum Note {
    /// About a benchmark.
    Bench(BenchNote),
    /// About disruptions, and how pods come and go.
    Disruption(DisruptionNote),
    /// About what was fetched from Prometheus.
    Fetch(FetchNote),
    /// About a Knative Service.
    Knative(KnativeNote),
    /// About a capacity that comes from latency.
    Latency(LatencyNote),
    /// About a manifest that was edited.
    Manifest(ManifestNote),
    /// About a plan.
    Plan(PlanNote),
    /// About a scenario.
    Scenario(ScenarioNote),
    /// About a backtest, a sweep or a tuning.
    Study(StudyNote),
    /// About a trace that was read.
    Trace(TraceNote),
    /// About the forecasting reference, or a program's own autoscaler.
    StandIn(StandInNote),
}

/// The notes that go with a result, each once, in the order in which they arose.
#[derive(Debug, Clone, Default, PartialEq, serde::Serialize)]
#[non_exhaustive]
pub struct Notes {
    /// Choices that were made for the user.
    pub assumptions: Vec<Note>,
    /// Reasons to doubt the input.
    pub warnings: Vec<Note>,
}

impl Notes {
    pub(crate) fn assume(&mut self, note: impl Into<Note>) {
        push_once(&mut self.assumptions, note.into());
    }

    pub(crate) fn warn(&mut self, note: impl Into<Note>) {
        push_once(&mut self.warnings, note.into());
    }

    pub(crate) fn extend(&mut self, other: &Notes) {
        for note in &other.assumptions {
            self.assume(note.clone());
        }
        for note in &other.warnings {
            self.warn(note.clone());
        }
    }
}

fn push_once(list: &mut Vec<Note>, note: Note) {
    if !list.contains(&note) {
        list.push(note);
    }
}
