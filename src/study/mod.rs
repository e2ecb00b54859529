//! Each study answers one question in typed values. `report` turns those into words, tables and pictures.

pub mod backtest;
pub mod bench;
pub mod confidence;
pub mod explain;
#[cfg(feature = "pictures")]
pub mod explore;
pub mod lint;
pub mod objectives;
pub mod plan;
pub mod run;
pub mod stretch;
pub mod sweep;
pub mod tune;

use serde::{Serialize, Serializer};

use self::run::Run;
use crate::scenario::Override;

/// Is told how much work there is, and how much of it is done.
pub trait Progress: Sync {
    fn begin(&self, _what: &'static str, _total: usize) {}
    fn advance(&self, _done: usize) {}
}

/// Ignores all progress.
impl Progress for () {}

/// Within a study's result, a run is serialized as its scores.
fn serialize_scores<S: Serializer>(run: &Run, serializer: S) -> Result<S::Ok, S::Error> {
    run.scores.serialize(serializer)
}

/// Overrides are serialized as a map from path to value.
pub fn serialize_overrides<S: Serializer>(
    overrides: &[Override],
    serializer: S,
) -> Result<S::Ok, S::Error> {
    serializer.collect_map(
        overrides
            .iter()
            .map(|(path, value)| (path.to_string(), value)),
    )
}
