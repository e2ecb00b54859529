//! What a user should know about manifests that were read or edited.

/// An assumption or a warning about manifests that were read or edited.
#[derive(Debug, Clone, PartialEq, serde::Serialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
#[non_exhaustive]
pub enum ManifestNote {
    /// The manifest was converted to autoscaling/v2.
    ConvertedToV2 {
        /// The version that it had.
        api_version: String,
        /// The release that stopped serving that version. None if the version is still served,
        /// but has no fields for the new settings.
        removed_in: Option<String>,
    },
    /// A YAML document was written afresh, and lost its comments.
    DocumentRewritten,
    /// The whole file was written afresh, and lost its comments.
    FileRewritten,
    /// The manifests hold ScaledJobs, which are not modelled.
    ScaledJobsPassedOver {
        /// Each as `namespace/name` or `name`.
        names: Vec<String>,
    },
    /// The manifests were read as they are, without the patches of a kustomization among them.
    UnappliedPatches {
        /// The kustomization's file.
        file: String,
        /// The command that applies them.
        command: String,
    },
}

impl From<ManifestNote> for super::Note {
    fn from(note: ManifestNote) -> Self {
        Self::Manifest(note)
    }
}
