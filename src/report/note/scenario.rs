//! The wording of notes about a scenario.

use std::fmt;

use crate::note::ScenarioNote;

impl fmt::Display for ScenarioNote {
    fn fmt(&self, _: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {}
    }
}
