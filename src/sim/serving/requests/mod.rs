//! Requests, and what overload does to them and to the pods. They are a fluid, and are never followed one by one.
//!
//! A run is in one of two states. While it is `calm`, every pod's queue is in the `steady` state of its
//! load, so latency comes from a table and nothing has to be stepped. From the moment that some pod is near its
//! capacity, `strain` steps each `pod_group` through time, until the last backlog and retry have gone.
//! Both enter what becomes of the requests in the `ledger`.

mod calm;
mod gauges;
mod latency;
mod ledger;
mod pod_group;
mod prober;
mod server;
mod settings;
mod state;
mod steady;
mod strain;
mod waiting;

pub use gauges::{RequestGauge, RequestReading};
pub use ledger::{RequestRow, RequestSummary};
pub use server::{Server, ServerSettings};
pub use settings::{Follower, ProbeRule, Requests, Warmup};
pub use state::RequestState;
