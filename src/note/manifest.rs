//! What a user should know about a manifest that was edited.

/// An assumption or a warning about a manifest that was edited.
#[derive(Debug, Clone, PartialEq, serde::Serialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
#[non_exhaustive]
pub enum ManifestNote {}

impl From<ManifestNote> for super::Note {
    fn from(note: ManifestNote) -> Self {
        Self::Manifest(note)
    }
}
