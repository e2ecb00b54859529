//! What the Ready pods do with their load.

pub mod balance;
pub mod queue;
pub mod service;
