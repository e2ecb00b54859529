//! The workload of a scenario, checked and with its defaults: its pods, nodes, queue and disruptions.

mod admission;
pub mod capacity;
pub mod ceiling;
pub mod cluster;
pub mod declared;
pub mod disruptions;
pub mod lifecycle;
pub mod other_pods;
pub mod pod;
pub mod prices;
pub mod queue;
pub mod service;
