//! Replays real load through the Kubernetes Horizontal Pod Autoscaler, decision for decision.
//!
//! Open a [`Scenario`], change it with [`Scenario::set`], and read its [`Scores`]:
//!
//! ```
//! use hpasim::{Scenario, Score};
//!
//! let today = Scenario::open("scenarios/flash-sale")?;
//! let warmer = today.set("hpa.minReplicas", 20)?;
//! let overload = |scenario: &Scenario| scenario.scores().get(Score::OverloadSeconds);
//! assert!(overload(&warmer) < overload(&today));
//! # Ok::<(), hpasim::Error>(())
//! ```
//!
//! Reports, tuning and planning belong to the `hpasim` command, whose `--json` output is meant for programs.

#![warn(missing_docs)]

mod autoscaler;
mod base;
#[cfg(feature = "cli")]
mod cli;
mod kube;
mod library;
mod note;
#[cfg(feature = "prometheus")]
mod prometheus;
mod report;
mod scenario;
mod sim;
mod study;
mod trace;

pub use base::error::{Error, ErrorKind, Result};
#[cfg(feature = "cli")]
#[doc(hidden)]
pub use cli::command_line;
pub use library::{Configuration, Reconcile};
pub use library::{bench, lint, plan};
pub use scenario::{Scenario, ScenarioBuilder};
pub use sim::{Score, Scores};
