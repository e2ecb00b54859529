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
//! The modules [`explain`], [`tune`], [`plan`], [`bench`](mod@bench) and [`lint`] answer the other questions of the
//! `hpasim` command, in typed values. [`Scenario::builder`] makes a scenario from text and samples in memory.
//!
//! # Features
//!
//! All of these are on by default, and all belong to the `hpasim` command. A program that uses the library can set
//! `default-features = false`, and builds much sooner.
//!
//! - `cli`: the command, with its text, JSON and CSV output.
//! - `pictures`: its PNG and SVG files, `report.html` and `hpasim explore`.
//! - `prometheus`: `hpasim trace fetch`.
//! - `https`: TLS for `hpasim trace fetch`. It needs a C compiler.

#![warn(missing_docs)]
// Many small helpers serve only the reports or `trace fetch`. Dead code is looked for in the full build,
// which spares each of them a `cfg` of its own.
#![cfg_attr(
    not(all(feature = "pictures", feature = "prometheus")),
    allow(dead_code, unused_imports)
)]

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
pub use library::{bench, custom, explain, lint, plan, tune};
pub use note::{Note, Notes};
pub use scenario::{Scenario, ScenarioBuilder};
pub use sim::{Score, Scores};
pub use study::confidence::Doubt;

/// Runs the examples in the manual's page on the library as tests.
#[cfg(doctest)]
#[doc = include_str!("../docs/reference/library.md")]
struct LibraryManual;

/// Runs the programs in the manual and the examples of release 0.1.0, which must never be edited.
#[cfg(doctest)]
mod released_programs {
    macro_rules! run {
        ($($name:ident),*) => {$(
            #[doc = concat!(
                "```\n",
                include_str!(concat!("../tests/data/programs-0.1.0/", stringify!($name), ".rs")),
                "```"
            )]
            mod $name {}
        )*};
    }

    run!(manual_builder, manual_questions);
    run!(cheapest_target, own_autoscaler, tune_in_memory);
}
