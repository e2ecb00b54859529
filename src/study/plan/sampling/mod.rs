//! Draws the samples of a future, and sums up their runs.

pub mod fan;
pub mod layout;
pub mod noise;
pub mod outcome;
pub mod sample;
pub mod sample_run;
pub mod sampler;
