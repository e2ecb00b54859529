//! Finds a workload in the server: its cluster, its pods and their containers.

pub mod clusters;
pub mod sampling;
pub mod sidecars;
pub mod survey;
pub mod target;
