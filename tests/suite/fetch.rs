//! `trace fetch` against a server that misbehaves. `tests/system` has the real Prometheus.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::sync::mpsc;

use crate::support::{Desk, Outcome};

const MATRIX: &str = r#"{"status":"success","warnings":["partial"],"data":{"resultType":"matrix","result":[{"metric":{},"values":[[1769335200,"1"],[1769335230,"2"]]}]}}"#;

/// Each with its status and body.
type Answers = &'static [(u16, &'static str)];

/// Gives these answers in turn; status 0 never answers. Returns the outcome, and the requests that came.
fn fetch(desk: &Desk, flags: &str, answers: Answers) -> (Outcome, Vec<String>) {
    let (listener, (sender, requests)) =
        (TcpListener::bind("127.0.0.1:0").unwrap(), mpsc::channel());
    let address = listener.local_addr().unwrap();
    std::thread::spawn(move || {
        for ((status, body), stream) in answers.iter().zip(listener.incoming()) {
            let mut stream = stream.unwrap();
            let mut lines = BufReader::new(stream.try_clone().unwrap())
                .lines()
                .map_while(Result::ok);
            sender
                .send(
                    lines
                        .by_ref()
                        .take_while(|line| !line.is_empty())
                        .collect::<Vec<_>>()
                        .join("\n"),
                )
                .unwrap();
            match status {
                0 => drop(lines.count()),
                _ => write!(stream, "HTTP/1.1 {status} X\r\nConnection: close\r\nLocation: /elsewhere\r\nContent-Length: {}\r\n\r\n{body}", body.len()).unwrap(),
            }
        }
    });
    let line = format!(
        "trace fetch --prometheus http://{address} --query cpu=up --last 1h --out o {flags}"
    );
    (
        Outcome::of(
            desk.command(line.trim())
                .env("PROMETHEUS_TOKEN", "s3cr3t-token"),
        ),
        requests.try_iter().collect(),
    )
}

#[test]
fn retries_sends_the_token_and_shows_warnings() {
    let desk = Desk::new();
    let (outcome, requests) = fetch(
        &desk,
        "--header X-Scope-OrgID:shop",
        &[(503, "busy"), (200, MATRIX)],
    );
    outcome.says(0, &["Prometheus warns: partial"]);
    assert!(
        requests[1].contains("authorization: Bearer s3cr3t-token")
            && requests[1].contains("x-scope-orgid: shop"),
        "{requests:?}"
    );
    assert_eq!(
        desk.read("o/trace.csv"),
        "time,cpu\n2026-01-25T10:00:00Z,1\n2026-01-25T10:00:30Z,2\n"
    );
    fetch(&desk, "", &[])
        .0
        .says(2, &["already there", "--force"]);
}

#[test]
fn failures_are_bounded_shown_and_free_of_secrets() {
    let cases: [(&str, Answers, usize, &str); 5] = [
        (
            "--retries 1",
            &[(500, "a"), (500, "down"), (200, MATRIX)],
            2,
            "status 500",
        ),
        (
            "",
            &[(
                400,
                r#"{"status":"error","error":"parse error near s3cr3t-token"}"#,
            )],
            1,
            "parse error near [hidden]",
        ),
        ("", &[(401, "who is s3cr3t-token?")], 1, "--token-file"),
        (
            "",
            &[(302, ""), (200, MATRIX)],
            1,
            "redirects are not followed",
        ),
        ("--timeout 1 --retries 0", &[(0, "")], 1, "timeout"),
    ];
    for (flags, answers, attempts, phrase) in cases {
        let desk = Desk::new();
        let (outcome, requests) = fetch(&desk, flags, answers);
        outcome.says(2, &[phrase]);
        assert!(
            requests.len() == attempts
                && !outcome.err.contains("s3cr3t")
                && !desk.path("o/trace.csv").exists()
        );
    }
}
