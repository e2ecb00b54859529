//! Guard rails: the limits on settings that hold whatever the objectives allow, and the trials that test them.

pub mod deploy;
pub mod rails;
pub mod strategy;
