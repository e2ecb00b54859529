//! The wording of notes about a benchmark.

use std::fmt;

use crate::note::BenchNote;

impl fmt::Display for BenchNote {
    fn fmt(&self, _: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {}
    }
}
