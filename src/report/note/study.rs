//! The wording of notes about a backtest, a sweep or a tuning.

use std::fmt;

use crate::note::StudyNote;

impl fmt::Display for StudyNote {
    fn fmt(&self, _: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {}
    }
}
