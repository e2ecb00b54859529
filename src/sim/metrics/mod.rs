//! What an autoscaler sees of the load, and when.

pub mod gauge;
pub mod readings;
pub mod timing;
