//! `trace fetch` against a server that misbehaves. `tests/system` has the real Prometheus.

use std::io::{BufRead, BufReader, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::mpsc;

use crate::support::{Fixture, Outcome};

const MATRIX: &str = r#"{"status":"success","warnings":["partial"],"data":{"resultType":"matrix",
    "result":[{"metric":{},"values":[[1769335200,"1"],[1769335230,"2"]]}]}}"#;

/// A status that stands for a server that never answers.
const SILENCE: u16 = 0;

/// Each with its status and body.
type Answers = &'static [(u16, &'static str)];

/// Fetches from a server that gives these answers in turn. Also returns the requests that came.
fn fetch(fixture: &Fixture, flags: &str, answers: Answers) -> (Outcome, Vec<String>) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = listener.local_addr().unwrap();
    let (sender, requests) = mpsc::channel();
    std::thread::spawn(move || {
        for (&(status, body), stream) in answers.iter().zip(listener.incoming()) {
            let stream = stream.unwrap();
            sender.send(read_request(&stream)).unwrap();
            answer(stream, status, body);
        }
    });
    let mut command = fixture.command(&format!(
        "trace fetch --prometheus http://{address} --query cpu=up --last 1h --out o {flags}"
    ));
    let outcome = Outcome::of(command.env("PROMETHEUS_TOKEN", "s3cr3t-token"));
    (outcome, requests.try_iter().collect())
}

/// The request line and the headers.
fn read_request(stream: &TcpStream) -> String {
    let lines = BufReader::new(stream).lines().map_while(Result::ok);
    let head: Vec<String> = lines.take_while(|line| !line.is_empty()).collect();
    head.join("\n")
}

fn answer(mut stream: TcpStream, status: u16, body: &str) {
    if status == SILENCE {
        // Keep the connection open until the client closes or resets it.
        let _ = std::io::copy(&mut stream, &mut std::io::sink());
        return;
    }
    let length = body.len();
    let response = format!(
        "HTTP/1.1 {status} X\r\nConnection: close\r\nLocation: /elsewhere\r\n\
         Content-Length: {length}\r\n\r\n{body}"
    );
    stream.write_all(response.as_bytes()).unwrap();
}

#[test]
fn retries_sends_the_token_and_shows_warnings() {
    let fixture = Fixture::new();
    let (outcome, requests) = fetch(
        &fixture,
        "--header X-Scope-OrgID:shop",
        &[(503, "busy"), (200, MATRIX)],
    );
    outcome.says(0, &["Prometheus warns: partial", "for only 1m of the 1h"]);
    for header in ["authorization: Bearer s3cr3t-token", "x-scope-orgid: shop"] {
        assert!(requests[1].contains(header), "{requests:?}");
    }
    assert_eq!(
        fixture.read("o/trace.csv"),
        "time,cpu\n2026-01-25T10:00:00Z,1\n2026-01-25T10:00:30Z,2\n"
    );
    let (again, _) = fetch(&fixture, "", &[]);
    again.says(2, &["already there", "--force"]);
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
        ("--timeout 1 --retries 0", &[(SILENCE, "")], 1, "timeout"),
    ];
    for (flags, answers, attempts, phrase) in cases {
        let fixture = Fixture::new();
        let (outcome, requests) = fetch(&fixture, flags, answers);
        outcome.says(2, &[phrase]);
        assert_eq!(requests.len(), attempts);
        assert!(!outcome.stderr.contains("s3cr3t"));
        assert!(!fixture.path("o/trace.csv").exists());
    }
}
