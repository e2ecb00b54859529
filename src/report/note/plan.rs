//! The wording of notes about a plan.

use std::fmt;

use crate::note::PlanNote;

impl fmt::Display for PlanNote {
    fn fmt(&self, _: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {}
    }
}
