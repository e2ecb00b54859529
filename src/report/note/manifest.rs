//! The wording of notes about a manifest that was edited.

use std::fmt;

use crate::note::ManifestNote;

impl fmt::Display for ManifestNote {
    fn fmt(&self, _: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {}
    }
}
