//! Keeps other web sites from using the server through the user's browser.

use oxhttp::model::{Body, Method, Request, StatusCode};

/// The headers of every answer. The page may load its own files and ask its own server, and no more.
pub const HEADERS: [(&str, &str); 5] = [
    (
        "content-security-policy",
        "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; \
         img-src 'self' data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
    ),
    ("cross-origin-resource-policy", "same-origin"),
    ("x-content-type-options", "nosniff"),
    ("referrer-policy", "no-referrer"),
    ("cache-control", "no-store"),
];

/// The status and the reason with which to refuse a request, if it must be refused.
pub fn refusal(request: &Request<Body>, port: u16) -> Option<(StatusCode, &'static str)> {
    let header = |name| {
        let value = request.headers().get(name)?;
        Some(value.to_str().unwrap_or_default())
    };
    // A site can make its own name stand for 127.0.0.1, but the browser still sends that name.
    if !header("host").is_some_and(|host| is_own_host(host, port)) {
        let reason = "this server answers only to 127.0.0.1 and localhost, at its own port";
        return Some((StatusCode::FORBIDDEN, reason));
    }
    let is_own_origin = |origin: &str| {
        let host = origin.strip_prefix("http://");
        host.is_some_and(|host| is_own_host(host, port))
    };
    let is_own_site = |site| matches!(site, "same-origin" | "none");
    if !header("origin").is_none_or(is_own_origin)
        || !header("sec-fetch-site").is_none_or(is_own_site)
    {
        let reason = "this server answers only its own page; paste the address into the browser";
        return Some((StatusCode::FORBIDDEN, reason));
    }
    if request.method() != Method::GET {
        return Some((StatusCode::METHOD_NOT_ALLOWED, "only GET is served"));
    }
    None
}

fn is_own_host(host: &str, port: u16) -> bool {
    let (name, stated_port) = host.split_once(':').unwrap_or((host, "80"));
    matches!(name, "127.0.0.1" | "localhost") && stated_port.parse() == Ok(port)
}
