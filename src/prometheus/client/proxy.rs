//! Which proxy, if any, the environment names for a server.

use std::net::IpAddr;

use ureq::http::Uri;
use ureq::{Proxy, ProxyProtocol};

use crate::base::error::{Result, error};

/// `environment` gives a variable's value by its name.
pub fn for_server(
    url: &Uri,
    environment: impl Fn(&str) -> Option<String>,
) -> Result<Option<Proxy>> {
    let variable = |name: &str| {
        let spellings = [name.to_owned(), name.to_lowercase()];
        let mut values = spellings.iter().filter_map(|name| environment(name));
        values.find(|value| !value.trim().is_empty())
    };
    let (name, usual_port) = match url.scheme_str() {
        Some("https") => ("HTTPS_PROXY", 443),
        _ => ("HTTP_PROXY", 80),
    };
    let host = url.host().unwrap_or_default().to_lowercase();
    let target = Target {
        host: host.trim_matches(['[', ']', '.']),
        port: url.port_u16().unwrap_or(usual_port),
    };
    let exceptions = variable("NO_PROXY").unwrap_or_default().to_lowercase();
    let mut exceptions = exceptions.split([',', ' ']);
    if target.is_loopback() || exceptions.any(|entry| target.matches(entry)) {
        return Ok(None);
    }
    for name in [name, "ALL_PROXY"] {
        if let Some(value) = variable(name) {
            return parse(name, value.trim()).map(Some);
        }
    }
    Ok(None)
}

fn parse(name: &str, value: &str) -> Result<Proxy> {
    match Proxy::new(value) {
        Ok(proxy) if matches!(proxy.protocol(), ProxyProtocol::Http | ProxyProtocol::Https) => {
            Ok(proxy)
        }
        // The value is not shown, since it may hold a password.
        _ => Err(error!("{name} is not the URL of an HTTP or HTTPS proxy")
            .help("write it as http://proxy.example.com:3128, or list the server in NO_PROXY")),
    }
}

struct Target<'a> {
    host: &'a str,
    port: u16,
}

impl Target<'_> {
    fn address(&self) -> Option<IpAddr> {
        self.host.parse().ok()
    }

    /// A proxy would take such an address to mean itself.
    fn is_loopback(&self) -> bool {
        self.is_in_domain("localhost") || self.address().is_some_and(|ip| ip.is_loopback())
    }

    /// Whether one entry of `NO_PROXY` covers it.
    fn matches(&self, entry: &str) -> bool {
        if let Some((network, bits)) = entry.split_once('/') {
            return self.is_in_network(network, bits).unwrap_or(false);
        }
        if let Ok(address) = entry.parse() {
            return self.address() == Some(address);
        }
        if let Some(prefix) = entry.strip_suffix('*') {
            return self.host.starts_with(prefix);
        }
        let port = format!(":{}", self.port);
        let host = entry.strip_suffix(&port).unwrap_or(entry);
        self.is_in_domain(host.trim_matches(['*', '.', '[', ']']))
    }

    fn is_in_domain(&self, domain: &str) -> bool {
        let rest = self.host.strip_suffix(domain);
        rest.is_some_and(|rest| rest.is_empty() || rest.ends_with('.'))
    }

    fn is_in_network(&self, network: &str, bits: &str) -> Option<bool> {
        let shared_bits = match (self.address()?, network.parse().ok()?) {
            (IpAddr::V4(host), IpAddr::V4(network)) => {
                (host.to_bits() ^ network.to_bits()).leading_zeros()
            }
            (IpAddr::V6(host), IpAddr::V6(network)) => {
                (host.to_bits() ^ network.to_bits()).leading_zeros()
            }
            _ => return None,
        };
        Some(shared_bits >= bits.parse().ok()?)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The host of the proxy that is chosen. No connection is made.
    fn chosen(url: &str, variables: &[(&str, &str)]) -> Result<Option<String>> {
        let environment = |name: &str| {
            let found = variables.iter().find(|(key, _)| *key == name);
            found.map(|(_, value)| value.to_string())
        };
        let proxy = for_server(&url.parse().unwrap(), environment)?;
        Ok(proxy.map(|proxy| proxy.host().to_owned()))
    }

    #[test]
    fn each_variable_applies_to_its_own_scheme() {
        let secure = ("HTTPS_PROXY", "http://secure:1");
        let plain = ("http_proxy", "plain:1");
        let any = ("ALL_PROXY", "http://any:1");
        for (url, variables, expected) in [
            ("http://prom.test", &[secure][..], None),
            ("https://prom.test", &[plain], None),
            ("https://prom.test", &[any, plain, secure], Some("secure")),
            ("http://prom.test", &[any, plain, secure], Some("plain")),
            ("http://prom.test", &[any, ("HTTP_PROXY", "")], Some("any")),
            ("http://localhost:9090", &[any, plain], None),
            ("https://[::1]:9090", &[any, secure], None),
        ] {
            assert_eq!(
                chosen(url, variables).unwrap().as_deref(),
                expected,
                "{url}"
            );
        }
    }

    #[test]
    fn no_proxy_takes_domains_ports_and_networks() {
        for (host, list, is_direct) in [
            ("prom.corp.test", "a.test, Corp.test", true),
            ("prom.corp.test", ".corp.test", true),
            ("prom.corp.test", "*.corp.test", true),
            ("prom.notcorp.test", "corp.test,", false),
            ("prom.test:9090", "prom.test:9090", true),
            ("prom.test:9090", "prom.test:80", false),
            ("prom.test", "*", true),
            ("192.0.2.7", "192.0.2.0/29", true),
            ("192.0.2.8", "192.0.2.0/29", false),
            ("[2001:db8::1]", "2001:db8::/32", true),
            ("[2001:db8::1]", "2001:db8::1", true),
        ] {
            let variables = [("HTTP_PROXY", "proxy:1"), ("no_proxy", list)];
            let proxy = chosen(&format!("http://{host}"), &variables).unwrap();
            assert_eq!(proxy.is_none(), is_direct, "{host} in {list}");
        }
    }

    #[test]
    fn an_unusable_proxy_is_refused_without_its_password() {
        for value in ["socks5://me:s3cr3t@proxy:1", "http://me:s3cr3t@pro xy"] {
            let error = chosen("http://prom.test", &[("ALL_PROXY", value)]).unwrap_err();
            assert!(error.message().contains("ALL_PROXY"));
            assert!(!error.to_string().contains("s3cr3t"));
        }
    }
}
