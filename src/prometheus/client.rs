//! `query_range`, in pages, with time-outs and retries. No secret leaves this file, in an error or otherwise.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use ureq::http::{HeaderName, HeaderValue, Uri};

use crate::base::error::{Error, Result, error};
use crate::base::source::Source;
use crate::base::units::Seconds;
use crate::base::words;
use crate::note::Notes;
use crate::trace::json::prometheus::{Answer, Labels};
use crate::trace::{MAX_SAMPLES, Series};

/// Prometheus refuses more than 11,000 points for a series.
const PAGE: i64 = 10_000;
const MAX_POINTS: i64 = 5_000_000;
const MAX_ANSWER_BYTES: u64 = 512 << 20;
const MAX_FILE_BYTES: u64 = 1 << 20;
const FIRST_PAUSE: Duration = Duration::from_millis(500);

/// How to reach a server.
#[derive(Debug, Clone, clap::Args)]
#[command(next_help_heading = "Connection")]
pub struct Connection {
    /// The server, such as http://localhost:9090
    #[arg(long, value_name = "URL")]
    pub prometheus: String,
    /// The environment variable that holds a bearer token [default: PROMETHEUS_TOKEN, if it is set]
    #[arg(long, value_name = "NAME")]
    pub token_env: Option<String>,
    /// A file that holds a bearer token
    #[arg(long, value_name = "FILE", conflicts_with = "token_env")]
    pub token_file: Option<PathBuf>,
    /// An extra header, such as 'X-Scope-OrgID: shop'; repeatable
    #[arg(long, value_name = "NAME: VALUE")]
    pub header: Vec<String>,
    /// PEM certificates to trust, in place of the public ones
    #[arg(long, value_name = "FILE")]
    pub ca_file: Option<PathBuf>,
    /// Seconds to wait for one answer
    #[arg(long, value_name = "SECONDS", default_value_t = 60, value_parser = clap::value_parser!(u64).range(1..=3600))]
    pub timeout: u64,
    /// How often to try again after a time-out, a lost connection, or status 429 or 5xx
    #[arg(long, value_name = "N", default_value_t = 3, value_parser = clap::value_parser!(u32).range(0..=8))]
    pub retries: u32,
}

/// Unix times: `from`, and every `step` after it up to `to`.
#[derive(Debug, Clone, Copy)]
pub struct Range {
    pub from: Seconds,
    pub to: Seconds,
    pub step: Seconds,
}

pub struct Client {
    agent: ureq::Agent,
    endpoint: String,
    /// The server without a user or password, for messages.
    shown: String,
    headers: Vec<(HeaderName, HeaderValue)>,
    secrets: Vec<String>,
    retries: u32,
}

impl Range {
    pub fn new(from: Seconds, to: Seconds, step: Seconds) -> Result<Self> {
        match (to - from).0.checked_div(step.0) {
            Some(1..MAX_POINTS) => Ok(Self { from, to, step }),
            Some(points @ MAX_POINTS..) => Err(error!(
                "this is {points} points for each series, beyond the limit of {MAX_POINTS}"
            )
            .help("raise --step")),
            _ => Err(error!(
                "the range of time must be at least one --step long, and that at least 1s"
            )),
        }
    }

    /// The same time in a few hundred points.
    pub fn coarser(self) -> Self {
        Self {
            step: self.step.max(Seconds((self.to - self.from).0 / 300)),
            ..self
        }
    }

    /// Both ends of a page are inclusive, so the next begins one step after.
    fn pages(self) -> impl Iterator<Item = (i64, i64)> {
        (self.from.0..=self.to.0)
            .step_by((PAGE * self.step.0) as usize)
            .map(move |from| (from, (from + (PAGE - 1) * self.step.0).min(self.to.0)))
    }
}

impl Client {
    pub fn new(connection: &Connection) -> Result<Self> {
        let not_a_url =
            || error!("--prometheus is not a URL such as http://localhost:9090, with no query");
        let url: Uri = connection.prometheus.parse().map_err(|_| not_a_url())?;
        let scheme = url
            .scheme_str()
            .filter(|scheme| ["http", "https"].contains(scheme) && url.query().is_none());
        let (scheme, authority) = scheme.zip(url.authority()).ok_or_else(not_a_url)?;
        let (login, host) = authority
            .as_str()
            .rsplit_once('@')
            .unwrap_or(("", authority.as_str()));
        let path = url
            .path()
            .trim_end_matches('/')
            .trim_end_matches("/query_range")
            .trim_end_matches("/api/v1");
        let token =
            token(connection)?.map(|token| format!("Authorization: Bearer {}", token.trim()));
        let (mut headers, mut secrets) = (
            Vec::new(),
            vec![login.rsplit(':').next().unwrap_or_default().to_owned()],
        );
        for header in token.iter().chain(&connection.header) {
            let parsed = header
                .split_once(':')
                .and_then(|(name, value)| name.trim().parse().ok().zip(value.trim().parse().ok()));
            headers.push(parsed.ok_or_else(|| {
                error!("a header or the token is not valid: a header is 'Name: value', and neither has a line break")
            })?);
            secrets.extend(
                header
                    .rsplit([':', ' '])
                    .find(|word| !word.is_empty())
                    .map(str::to_owned),
            );
        }
        // A redirect would carry the headers to a server that the user did not name.
        let config = ureq::Agent::config_builder()
            .http_status_as_error(false)
            .max_redirects(0);
        let config = trusting(
            config.timeout_global(Some(Duration::from_secs(connection.timeout))),
            connection,
        )?;
        secrets.retain(|secret| secret.len() >= 4);
        let (endpoint, shown) = (
            format!("{scheme}://{authority}{path}/api/v1/query_range"),
            format!("{scheme}://{host}{path}"),
        );
        Ok(Self {
            agent: config.build().into(),
            endpoint,
            shown,
            headers,
            secrets,
            retries: connection.retries,
        })
    }

    pub fn query_range(
        &self,
        query: &str,
        range: Range,
        notes: &mut Notes,
    ) -> Result<BTreeMap<Labels, Series>> {
        let (mut all, mut samples) = (BTreeMap::<Labels, Series>::new(), 0);
        for (from, to) in range.pages() {
            let parameters = [
                ("query", query.to_owned()),
                ("start", from.to_string()),
                ("end", to.to_string()),
                ("step", range.step.to_string()),
            ];
            let mut remarks = Notes::default();
            let page = self
                .answer(&parameters)
                .and_then(|answer| answer.into_labelled(&mut remarks));
            let page = page
                .map_err(|cause| Error::new(self.scrubbed(&format!("{}: {cause}", self.shown))))?;
            remarks
                .warnings
                .iter()
                .for_each(|warning| notes.warn(self.scrubbed(&warning.to_string())));
            for (labels, series) in page {
                samples += series.values.len();
                let whole = all.entry(labels).or_insert_with(|| Series {
                    name: series.name,
                    ..Series::default()
                });
                Arc::make_mut(&mut whole.times).extend(series.times.iter());
                whole.values.extend(series.values);
            }
            if samples > MAX_SAMPLES {
                return Err(error!(
                    "a query gives more than the limit of {MAX_SAMPLES} samples: {query}"
                ));
            }
        }
        Ok(all)
    }

    fn answer(&self, parameters: &[(&str, String)]) -> Result<Answer> {
        let mut attempt = 0;
        let (status, body) = loop {
            match self.get(parameters) {
                Ok((429 | 500..=599, _))
                | Err(ureq::Error::Timeout(_) | ureq::Error::ConnectionFailed)
                    if attempt < self.retries => {}
                Err(ureq::Error::Io(cause))
                    if cause.kind() != std::io::ErrorKind::InvalidData
                        && attempt < self.retries => {}
                Err(cause) => {
                    let help = if cause.to_string().contains("certificate") {
                        "for a private CA, give --ca-file"
                    } else {
                        "check the URL, or raise --timeout"
                    };
                    return Err(error!(
                        "no answer after {}: {cause}",
                        words::count(attempt + 1, "attempt")
                    )
                    .help(help));
                }
                Ok(answer) => break answer,
            }
            std::thread::sleep(FIRST_PAUSE * (1 << attempt));
            attempt += 1;
        };
        serde_json::from_str::<Answer>(&body)
            .ok()
            .filter(|answer| status == 200 || answer.error.is_some())
            .ok_or_else(|| {
                let error = error!(
                    "the server answered with status {status}, and not as Prometheus does: {}",
                    words::excerpt(self.scrubbed(&body).trim(), 300)
                );
                match status {
                    401 | 403 => error.help(
                        "give a token in PROMETHEUS_TOKEN or with --token-file, or a --header",
                    ),
                    300..=399 => error.help("redirects are not followed: give the final URL"),
                    _ => error.help("give the URL that /api/v1/query_range is under"),
                }
            })
    }

    fn get(&self, parameters: &[(&str, String)]) -> Result<(u16, String), ureq::Error> {
        let request = self
            .agent
            .get(&self.endpoint)
            .query_pairs(parameters.iter().map(|(name, value)| (name, value)));
        let mut response = self
            .headers
            .iter()
            .fold(request, |request, (name, value)| {
                request.header(name, value)
            })
            .call()?;
        let body = response
            .body_mut()
            .with_config()
            .limit(MAX_ANSWER_BYTES)
            .lossy_utf8(true)
            .read_to_string()?;
        Ok((response.status().as_u16(), body))
    }

    /// A server may echo what it was sent.
    fn scrubbed(&self, text: &str) -> String {
        self.secrets.iter().fold(text.to_owned(), |text, secret| {
            text.replace(secret, "[hidden]")
        })
    }
}

fn token(connection: &Connection) -> Result<Option<String>> {
    match (&connection.token_file, &connection.token_env) {
        (Some(file), _) => Ok(Some(Source::read(file, MAX_FILE_BYTES)?.text)),
        // The name is not shown, in case the token itself was given for it.
        (_, Some(name)) => std::env::var(name)
            .map(Some)
            .map_err(|_| error!("--token-env names a variable that is not set")),
        _ => Ok(std::env::var("PROMETHEUS_TOKEN")
            .ok()
            .filter(|token| !token.is_empty())),
    }
}

type Builder = ureq::config::ConfigBuilder<ureq::typestate::AgentScope>;

#[cfg(feature = "https")]
fn trusting(config: Builder, connection: &Connection) -> Result<Builder> {
    use ureq::tls::{PemItem, RootCerts, TlsConfig, parse_pem};
    let Some(file) = &connection.ca_file else {
        return Ok(config);
    };
    let source = Source::read(file, MAX_FILE_BYTES)?;
    let items = parse_pem(source.text.as_bytes());
    let certificates: Vec<_> = items
        .filter_map(|item| {
            if let Ok(PemItem::Certificate(own)) = item {
                Some(own)
            } else {
                None
            }
        })
        .collect();
    if certificates.is_empty() {
        return Err(error!("{}: there is no PEM certificate in it", source.name));
    }
    Ok(config.tls_config(
        TlsConfig::builder()
            .root_certs(RootCerts::new_with_certs(&certificates))
            .build(),
    ))
}

#[cfg(not(feature = "https"))]
fn trusting(config: Builder, connection: &Connection) -> Result<Builder> {
    match connection.ca_file.is_some() || connection.prometheus.starts_with("https") {
        true => Err(error!("this hpasim was built without the feature `https`")),
        false => Ok(config),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn pages_hold_every_point_once() {
        for points in [2, 9999, 10_000, 10_001, 25_000] {
            let range =
                Range::new(Seconds(7), Seconds(7 + 30 * (points - 1) + 11), Seconds(30)).unwrap();
            let times: Vec<i64> = range
                .pages()
                .flat_map(|(from, to)| (from..=to).step_by(30))
                .collect();
            assert_eq!(
                times,
                (0..points).map(|point| 7 + 30 * point).collect::<Vec<_>>()
            );
        }
    }
}
