//! The wording of notes about a trace that was read.

use std::fmt;

use crate::note::TraceNote;

impl fmt::Display for TraceNote {
    fn fmt(&self, _: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {}
    }
}
