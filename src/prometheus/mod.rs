//! A workload's history from Prometheus: the queries, the client, and turning usage into demand.

mod client;
mod containers;
mod discover;
mod estimate;
mod fetcher;
mod findings;
mod query;

use std::collections::BTreeMap;

pub use self::client::Client;
use self::fetcher::Fetcher;
use self::findings::Findings;
use crate::base::error::{ErrorKind, Result};
use crate::base::units::Seconds;
use crate::trace::Trace;
pub use client::connection::Connection;
pub use client::range::Range;
pub use discover::target::Target;
pub use query::matcher::Matcher;

/// What to ask for.
pub struct Request<'a> {
    pub range: Range,
    /// The time over which CPU is averaged, if the user chose it.
    pub rate_window: Option<Seconds>,
    /// The user's PromQL, by signal. Each takes the place of the query that would be built.
    pub user_queries: &'a BTreeMap<String, String>,
    /// Takes the place of the manifest's namespace.
    pub namespace: Option<&'a str>,
    /// Added to each query that is built.
    pub matchers: &'a [Matcher],
    /// Stretches of Unix time that no measurement may use.
    pub excluded: &'a [std::ops::Range<Seconds>],
}

impl Request<'_> {
    fn excludes(&self, time: Seconds) -> bool {
        self.excluded.iter().any(|stretch| stretch.contains(&time))
    }
}

#[derive(Debug, Default)]
pub struct Fetched {
    /// Each series is named for its signal.
    pub trace: Trace,
    findings: Findings,
}

/// Runs the user's queries and then, if there is a target, those for its other signals.
pub fn fetch(
    client: &Client,
    request: &Request<'_>,
    target: Option<&Target<'_>>,
) -> Result<Fetched> {
    Fetcher::new(client, request)
        .fetch(target)
        .map_err(|error| error.of_kind(ErrorKind::Prometheus))
}
