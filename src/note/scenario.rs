//! What a user should know about a scenario.

/// An assumption or a warning about a scenario.
#[derive(Debug, Clone, PartialEq, serde::Serialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
#[non_exhaustive]
pub enum ScenarioNote {}

impl From<ScenarioNote> for super::Note {
    fn from(note: ScenarioNote) -> Self {
        Self::Scenario(note)
    }
}
