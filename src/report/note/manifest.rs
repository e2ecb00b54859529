//! The wording of notes about manifests that were read or edited.

use std::fmt;

use crate::base::words;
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
                "The YAML of an object that changes has an unusual layout, \
                 so its document was written afresh, without its comments.",
            ),
            Self::ScaledJobsPassedOver { names } => write!(
                f,
                "A ScaledJob is not modelled, so the pods of {} are in no result.",
                words::list(names)
            ),
            Self::UnappliedPatches { file, command } => write!(
                f,
                "The patches in {file} are not applied. \
                 To include them, give hpasim the output of `{command}`."
            ),
            Self::FileRewritten => f.write_str(
                "The file's YAML could not be edited in place, \
                 so it was written afresh, without its comments.",
            ),
        }
    }
}
