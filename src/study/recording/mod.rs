//! The replicas that a cluster recorded, which `backtest`, `explain` and `run` set beside a simulation.

pub mod agreement;
pub mod foreign_changes;
pub mod history;
