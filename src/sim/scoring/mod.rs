//! Turns what happened in a run into its scores. Nothing here acts on the run.

pub mod imbalance;
pub mod outcome;
pub mod periods;
pub mod reserve;
pub mod scoreboard;
pub mod scorer;
pub mod scores;
pub mod tally;
pub mod timeline;
