//! Guard rails: the limits on settings that hold whatever the objectives allow, and the trials that test them.

pub mod breaking_point;
pub mod defaults;
pub mod deploy;
pub mod rail;
pub mod rails;
pub mod recovery;
pub mod resilience;
mod rise;
pub mod strategy;
pub mod targets;
pub mod today;
