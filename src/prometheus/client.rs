//! `query_range`, in pages, with time-outs and retries.
//! No secret leaves this file, in an error or otherwise.

use std::collections::BTreeMap;
use std::io;
use std::sync::Arc;
use std::time::Duration;

use super::Range;
use super::connection::{Connection, Header, Secrets, Server};
use crate::base::error::{Error, ErrorKind, Result, error};
use crate::base::words;
use crate::note::{Note, Notes, TraceNote};
use crate::trace::json::prometheus::{Answer, Labels};
use crate::trace::{MAX_SAMPLES, Series};

const MAX_ANSWER_BYTES: u64 = 512 << 20;
/// The pause before the first retry. Each later one is twice as long.
const FIRST_PAUSE: Duration = Duration::from_millis(500);

pub struct Client {
    agent: ureq::Agent,
    server: Server,
    headers: Vec<Header>,
    secrets: Secrets,
    retries: u32,
}

struct Response {
    status: u16,
    body: String,
}

impl Client {
    pub fn new(connection: &Connection) -> Result<Self> {
        let server = Server::parse(&connection.prometheus)?;
        let headers = connection.headers()?;
        Ok(Self {
            agent: connection.agent()?,
            secrets: Secrets::of(&server, &headers),
            server,
            headers,
            retries: connection.retries,
        })
    }

    /// The series that a query gives, by their labels. The server's warnings go to `notes`.
    pub fn query_range(
        &self,
        query: &str,
        range: Range,
        notes: &mut Notes,
    ) -> Result<BTreeMap<Labels, Series>> {
        let mut all = BTreeMap::<Labels, Series>::new();
        let mut samples = 0;
        for page in range.pages() {
            let found = self.query_page(query, page, notes).map_err(|cause| {
                let message = format!("{}: {cause}", self.server.shown);
                Error::new(self.secrets.hide_in(&message)).of_kind(ErrorKind::Prometheus)
            })?;
            for (labels, series) in found {
                samples += series.values.len();
                let whole = all.entry(labels).or_default();
                whole.name = series.name;
                Arc::make_mut(&mut whole.times).extend(series.times.iter());
                whole.values.extend(series.values);
            }
            if samples > MAX_SAMPLES {
                let error =
                    error!("a query gives more than the limit of {MAX_SAMPLES} samples: {query}");
                return Err(error.of_kind(ErrorKind::Limit));
            }
        }
        Ok(all)
    }

    fn query_page(
        &self,
        query: &str,
        page: Range,
        notes: &mut Notes,
    ) -> Result<Vec<(Labels, Series)>> {
        let response = self.get_with_retries(query, page)?;
        let mut page_notes = Notes::default();
        let series = self.parse(&response)?.into_labelled(&mut page_notes)?;
        for mut warning in page_notes.warnings {
            if let Note::Trace(TraceNote::PrometheusWarning { message }) = &mut warning {
                *message = self.secrets.hide_in(message);
            }
            notes.warn(warning);
        }
        Ok(series)
    }

    fn get_with_retries(&self, query: &str, page: Range) -> Result<Response> {
        let mut retries = 0;
        loop {
            let outcome = self.get(query, page);
            if retries == self.retries || !is_worth_retrying(&outcome) {
                return outcome.map_err(|cause| no_answer(&cause, retries + 1));
            }
            std::thread::sleep(FIRST_PAUSE * (1 << retries));
            retries += 1;
        }
    }

    fn get(&self, query: &str, page: Range) -> Result<Response, ureq::Error> {
        let mut request = self
            .agent
            .get(&self.server.endpoint)
            .query("query", query)
            .query("start", page.from.to_string())
            .query("end", page.to.to_string())
            .query("step", page.step.to_string());
        for header in &self.headers {
            request = request.header(&header.name, &header.value);
        }
        let mut response = request.call()?;
        let body = response
            .body_mut()
            .with_config()
            .limit(MAX_ANSWER_BYTES)
            .lossy_utf8(true)
            .read_to_string()?;
        Ok(Response {
            status: response.status().as_u16(),
            body,
        })
    }

    fn parse(&self, Response { status, body }: &Response) -> Result<Answer> {
        if let Ok(answer) = serde_json::from_str::<Answer>(body)
            && (*status == 200 || answer.error.is_some())
        {
            return Ok(answer);
        }
        // Secrets are hidden before the text is cut, since half of one would not be recognised.
        let body = words::excerpt(self.secrets.hide_in(body).trim(), 300);
        let error =
            error!("the server answered with status {status}, and not as Prometheus does: {body}");
        Err(error.help(match status {
            401 | 403 => "give a token in PROMETHEUS_TOKEN or with --token-file, or a --header",
            300..=399 => "redirects are not followed: give the final URL",
            _ => "give the URL that /api/v1/query_range is under",
        }))
    }
}

fn is_worth_retrying(outcome: &Result<Response, ureq::Error>) -> bool {
    match outcome {
        Ok(response) => matches!(response.status, 429 | 500..=599),
        Err(ureq::Error::Timeout(_) | ureq::Error::ConnectionFailed) => true,
        // A refused certificate comes as invalid data, and would be refused again.
        Err(ureq::Error::Io(cause)) => cause.kind() != io::ErrorKind::InvalidData,
        Err(_) => false,
    }
}

fn no_answer(cause: &ureq::Error, attempts: u32) -> Error {
    let help = if cause.to_string().contains("certificate") {
        "for a private CA, give --ca-file"
    } else {
        "check the URL, or raise --timeout"
    };
    let attempts = words::count(attempts, "attempt");
    error!("no answer after {attempts}: {cause}").help(help)
}
