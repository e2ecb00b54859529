//! hpasim
mod base;
mod controller;
mod kube;
mod scenario;
mod sim;
mod trace;
pub use base::error::{Error, Result};
