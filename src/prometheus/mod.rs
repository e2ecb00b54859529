//! A workload's history from Prometheus: the queries, the client, and turning usage into demand.

mod client;
mod containers;
mod discover;
mod estimate;
mod fetcher;
mod findings;
mod llm;
mod query;
mod request;

pub use client::Client;
pub use client::connection::Connection;
pub use client::range::Range;
pub use discover::target::Target;
pub use findings::Fetched;
pub use query::matcher::Matcher;
pub use request::Request;

use self::fetcher::Fetcher;
use crate::base::error::{ErrorKind, Result};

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
