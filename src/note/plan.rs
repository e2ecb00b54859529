//! What a user should know about a plan.

/// An assumption or a warning about a plan.
#[derive(Debug, Clone, PartialEq, serde::Serialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
#[non_exhaustive]
pub enum PlanNote {}

impl From<PlanNote> for super::Note {
    fn from(note: PlanNote) -> Self {
        Self::Plan(note)
    }
}
