//! Works out the load, and the pods' own use and timings, from what was recorded.

pub mod demand;
pub mod gaps;
pub mod history;
pub mod idle;
pub mod lives;
pub mod startup;
pub mod usage;
