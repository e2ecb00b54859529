//! A workload's history from Prometheus: the queries, the client, and turning usage into demand.

mod client;
mod connection;
mod demand;
mod fetcher;
mod idle;
mod proxy;
mod queries;
mod range;
mod target;

use std::collections::BTreeMap;

pub use self::client::Client;
pub use self::connection::Connection;
use self::demand::IdleUse;
use self::fetcher::Fetcher;
pub use self::range::Range;
pub use self::target::Target;
use crate::base::error::{ErrorKind, Result};
use crate::base::units::Seconds;
use crate::trace::Trace;

/// What to ask for.
pub struct Request<'a> {
    pub range: Range,
    /// The window of `rate`.
    pub rate_window: Seconds,
    /// The user's PromQL, by signal. Each takes the place of the query that would be built.
    pub user_queries: &'a BTreeMap<String, String>,
    /// Takes the place of the manifest's namespace.
    pub namespace: Option<&'a str>,
}

#[derive(Debug, Default)]
pub struct Fetched {
    /// Each series is named for its signal.
    pub trace: Trace,
    /// What was taken out of the usage to leave the demand.
    pub idle: Vec<IdleUse>,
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
