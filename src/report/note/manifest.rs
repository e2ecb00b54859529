//! The wording of notes about a manifest that was edited.

use std::fmt;

use crate::note::ManifestNote;

impl fmt::Display for ManifestNote {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::ConvertedToV2 {
                api_version,
                removed_in,
            } => {
                write!(
                    f,
                    "The manifest is converted to autoscaling/v2, as {api_version} "
                )?;
                match removed_in {
                    Some(release) => write!(f, "is not served since {release}."),
                    None => f.write_str("cannot hold these settings."),
                }
            }
            Self::DocumentRewritten => f.write_str(
                "The autoscaler's YAML shares values through anchors or has an unusual layout, \
                 so its document was written afresh, without its comments.",
            ),
            Self::FileRewritten => f.write_str(
                "The file's YAML could not be edited in place, \
                 so it was written afresh, without its comments.",
            ),
        }
    }
}
