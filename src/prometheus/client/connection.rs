//! How to reach a Prometheus server: its URL, the headers to send, and whom to trust.

use std::path::PathBuf;
use std::time::Duration;

use base64::prelude::{BASE64_STANDARD, Engine};
use percent_encoding::percent_decode_str;
use ureq::http::{HeaderName, HeaderValue, Uri, header::AUTHORIZATION};

use super::proxy;
use crate::base::error::{Result, error};
use crate::base::source::Source;

/// The limit for a file of a token or of certificates.
const MAX_FILE_BYTES: u64 = 1 << 20;
/// Hiding a shorter text would garble messages, and protect little.
const SHORTEST_SECRET: usize = 4;

/// How to reach a server.
#[derive(Debug, Clone)]
#[cfg_attr(feature = "cli", derive(clap::Args))]
#[cfg_attr(feature = "cli", command(next_help_heading = "Connection"))]
pub struct Connection {
    /// The server, such as http://localhost:9090
    #[cfg_attr(feature = "cli", arg(long, value_name = "URL"))]
    pub prometheus: String,
    /// The environment variable that holds a bearer token [default: PROMETHEUS_TOKEN, if it is set]
    #[cfg_attr(feature = "cli", arg(long, value_name = "NAME"))]
    pub token_env: Option<String>,
    /// A file that holds a bearer token
    #[cfg_attr(
        feature = "cli",
        arg(long, value_name = "FILE", conflicts_with = "token_env")
    )]
    pub token_file: Option<PathBuf>,
    /// An extra header, such as 'X-Scope-OrgID: shop'; repeatable
    #[cfg_attr(feature = "cli", arg(long, value_name = "NAME: VALUE"))]
    pub header: Vec<String>,
    /// PEM certificates to trust, in place of the public ones
    #[cfg_attr(feature = "cli", arg(long, value_name = "FILE"))]
    pub ca_file: Option<PathBuf>,
    /// Seconds to wait for one answer
    #[cfg_attr(
        feature = "cli",
        arg(long, value_name = "SECONDS", default_value_t = 60)
    )]
    #[cfg_attr(feature = "cli", arg(value_parser = clap::value_parser!(u64).range(1..=3600)))]
    pub timeout: u64,
    /// How often to try again after a time-out, a lost connection, or status 429 or 5xx
    #[cfg_attr(feature = "cli", arg(long, value_name = "N", default_value_t = 3))]
    #[cfg_attr(feature = "cli", arg(value_parser = clap::value_parser!(u32).range(0..=8)))]
    pub retries: u32,
}

/// The parts of the server's URL.
pub struct Server {
    /// The URL of `query_range`, without a user or password.
    pub endpoint: Uri,
    /// The URL without a user or password, for messages.
    pub shown: String,
    /// `USER:PASSWORD` as the URL has it, percent-encoded. Empty if there is none.
    login: String,
}

pub struct Header {
    pub name: HeaderName,
    pub value: HeaderValue,
    /// The last word of the header, which may be a credential.
    secret: String,
}

/// Texts that must not be shown, even if a server echoes them.
pub struct Secrets(Vec<String>);

type AgentBuilder = ureq::config::ConfigBuilder<ureq::typestate::AgentScope>;

impl Connection {
    /// The header with the bearer token, if there is one, and then the user's. The URL's login
    /// serves if none of those is an `Authorization`.
    pub fn headers(&self, server: &Server) -> Result<Vec<Header>> {
        let token = self.token()?;
        let bearer = token.map(|token| format!("Authorization: Bearer {}", token.trim()));
        let lines = bearer.iter().chain(&self.header);
        let headers: Option<Vec<_>> = lines.map(|line| Header::parse(line)).collect();
        let mut headers = headers.ok_or_else(|| {
            error!(
                "a header or the token is not valid: \
                 a header is 'Name: value', and neither has a line break"
            )
        })?;
        if headers.iter().all(|header| header.name != AUTHORIZATION) {
            headers.extend(server.basic_authorization());
        }
        Ok(headers)
    }

    fn token(&self) -> Result<Option<String>> {
        if let Some(file) = &self.token_file {
            return Ok(Some(Source::read(file, MAX_FILE_BYTES)?.text));
        }
        let Some(name) = &self.token_env else {
            let token = std::env::var("PROMETHEUS_TOKEN").ok();
            return Ok(token.filter(|token| !token.is_empty()));
        };
        match std::env::var(name) {
            Ok(token) => Ok(Some(token)),
            // The name is not shown, in case the token itself was given for it.
            Err(_) => Err(error!("--token-env names a variable that is not set")),
        }
    }

    pub fn agent(&self, server: &Server) -> Result<ureq::Agent> {
        let proxy = proxy::for_server(&server.endpoint, |name| std::env::var(name).ok())?;
        let builder = ureq::Agent::config_builder()
            .proxy(proxy)
            .http_status_as_error(false)
            // A redirect would carry the headers to a server that the user did not name.
            .max_redirects(0)
            .timeout_global(Some(Duration::from_secs(self.timeout)));
        Ok(self.with_tls(builder)?.build().into())
    }

    #[cfg(feature = "https")]
    fn with_tls(&self, builder: AgentBuilder) -> Result<AgentBuilder> {
        use ureq::tls::{PemItem, RootCerts, TlsConfig, parse_pem};

        let Some(file) = &self.ca_file else {
            return Ok(builder);
        };
        let source = Source::read(file, MAX_FILE_BYTES)?;
        let mut certificates = Vec::new();
        for item in parse_pem(source.text.as_bytes()) {
            if let Ok(PemItem::Certificate(certificate)) = item {
                certificates.push(certificate);
            }
        }
        if certificates.is_empty() {
            return Err(error!("{}: there is no PEM certificate in it", source.name));
        }
        let roots = RootCerts::new_with_certs(&certificates);
        Ok(builder.tls_config(TlsConfig::builder().root_certs(roots).build()))
    }

    #[cfg(not(feature = "https"))]
    fn with_tls(&self, builder: AgentBuilder) -> Result<AgentBuilder> {
        if self.ca_file.is_some() || self.prometheus.starts_with("https") {
            return Err(error!("this hpasim was built without the feature `https`"));
        }
        Ok(builder)
    }
}

impl Server {
    /// The URL may end in `/api/v1` or `/api/v1/query_range`, or stop before them.
    pub fn parse(url: &str) -> Result<Self> {
        // The URL is not shown, since it may hold a password.
        let not_a_url =
            || error!("--prometheus is not a URL such as http://localhost:9090, with no query");
        let url: Uri = url.parse().map_err(|_| not_a_url())?;
        let (Some(scheme @ ("http" | "https")), Some(authority), None) =
            (url.scheme_str(), url.authority(), url.query())
        else {
            return Err(not_a_url());
        };
        let authority = authority.as_str();
        let (login, host) = authority.rsplit_once('@').unwrap_or(("", authority));
        let path = url
            .path()
            .trim_end_matches('/')
            .trim_end_matches("/query_range")
            .trim_end_matches("/api/v1");
        let shown = format!("{scheme}://{host}{path}");
        let endpoint = format!("{shown}/api/v1/query_range");
        Ok(Self {
            endpoint: endpoint.parse().map_err(|_| not_a_url())?,
            shown,
            login: login.to_owned(),
        })
    }

    fn basic_authorization(&self) -> Option<Header> {
        if self.login.is_empty() {
            return None;
        }
        let mut login: Vec<u8> = percent_decode_str(&self.login).collect();
        if !self.login.contains(':') {
            login.push(b':');
        }
        let encoded = BASE64_STANDARD.encode(login);
        Header::parse(&format!("Authorization: Basic {encoded}"))
    }

    /// A user's name without a password is a token.
    fn password(&self) -> &str {
        match self.login.split_once(':') {
            Some((token, "")) => token,
            Some((_, password)) => password,
            None => &self.login,
        }
    }
}

impl Header {
    fn parse(line: &str) -> Option<Self> {
        let (name, value) = line.split_once(':')?;
        let last_word = line.rsplit([':', ' ']).find(|word| !word.is_empty());
        Some(Self {
            name: name.trim().parse().ok()?,
            value: value.trim().parse().ok()?,
            secret: last_word.unwrap_or_default().to_owned(),
        })
    }
}

impl Secrets {
    pub fn of(server: &Server, headers: &[Header]) -> Self {
        let decoded = percent_decode_str(server.password()).decode_utf8_lossy();
        let mut secrets = vec![server.password().to_owned(), decoded.into_owned()];
        secrets.extend(headers.iter().map(|header| header.secret.clone()));
        secrets.retain(|secret| secret.len() >= SHORTEST_SECRET);
        Self(secrets)
    }

    pub fn hide_in(&self, text: &str) -> String {
        let mut text = text.to_owned();
        for secret in &self.0 {
            text = text.replace(secret, "[hidden]");
        }
        text
    }
}
