//! What a user should know about a backtest, a sweep or a tuning.

/// An assumption or a warning about a backtest, a sweep or a tuning.
#[derive(Debug, Clone, PartialEq, serde::Serialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
#[non_exhaustive]
pub enum StudyNote {}

impl From<StudyNote> for super::Note {
    fn from(note: StudyNote) -> Self {
        Self::Study(note)
    }
}
