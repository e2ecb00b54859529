//! One question each, answered in values. Nothing here knows a format.

pub mod backtest;
pub mod bench;
pub mod cause;
pub mod confidence;
pub mod episodes;
pub mod explain;
pub mod fit;
pub mod grid;
pub mod lint;
pub mod objectives;
pub mod plan;
pub mod run;
pub mod stretch;
pub mod sweep;
pub mod thin;
pub mod tune;

/// Told how much work there is, and how much of it is done.
pub trait Progress: Sync {
    fn begin(&self, _what: &'static str, _total: usize) {}
    fn advance(&self, _done: usize) {}
}

/// Nobody is watching.
impl Progress for () {}
