//! The wording of notes about a scenario.

use std::fmt;

use crate::base::words::{count, list};
use crate::note::ScenarioNote;

impl fmt::Display for ScenarioNote {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::InitialReplicas { replicas } => write!(
                f,
                "The run starts with {}, enough for the first sample (initialReplicas).",
                count(*replicas, "pod")
            ),
            Self::CreatesBehavior => f.write_str(crate::scenario::CREATES_BEHAVIOR),
            Self::UnreadSignal { signal, in_use } => write!(
                f,
                "trace.signals binds `{signal}`, which nothing reads. Signals in use: {}.",
                list(in_use)
            ),
        }
    }
}
