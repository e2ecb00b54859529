//! The wording of notes about what was fetched from Prometheus.

use std::fmt;

use crate::note::FetchNote;

impl fmt::Display for FetchNote {
    fn fmt(&self, _: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {}
    }
}
