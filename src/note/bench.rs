//! What a user should know about a benchmark.

/// An assumption or a warning about a benchmark.
#[derive(Debug, Clone, PartialEq, serde::Serialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
#[non_exhaustive]
pub enum BenchNote {}

impl From<BenchNote> for super::Note {
    fn from(note: BenchNote) -> Self {
        Self::Bench(note)
    }
}
