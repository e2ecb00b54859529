//! What a user should know about a trace that was read.

/// An assumption or a warning about a trace that was read.
#[derive(Debug, Clone, PartialEq, serde::Serialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
#[non_exhaustive]
pub enum TraceNote {}

impl From<TraceNote> for super::Note {
    fn from(note: TraceNote) -> Self {
        Self::Trace(note)
    }
}
