//! What a user should know about what was fetched from Prometheus.

/// An assumption or a warning about what was fetched from Prometheus.
#[derive(Debug, Clone, PartialEq, serde::Serialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
#[non_exhaustive]
pub enum FetchNote {}

impl From<FetchNote> for super::Note {
    fn from(note: FetchNote) -> Self {
        Self::Fetch(note)
    }
}
