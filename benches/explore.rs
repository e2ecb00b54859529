//! The round trips to `hpasim explore` on 30 days at 30 s, from the request to the answer's last byte.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::{Command, Stdio};

use criterion::{Criterion, SamplingMode, criterion_group, criterion_main};
use serde_json::json;

/// More values than the server keeps runs, so that each is replayed afresh.
const VALUES: u32 = 20;

fn scenario() -> String {
    let shapes = json!([
        {"constant": 12},
        {"daily": {"amplitude": 7, "peakHour": 14}},
        {"noise": {"sigma": 1, "correlationSeconds": 600}},
    ]);
    let generate = json!({
        "durationSeconds": 30 * 86_400,
        "stepSeconds": 30,
        "series": {"cpu": shapes},
    });
    let manifest = concat!(env!("CARGO_MANIFEST_DIR"), "/scenarios/fleet/k8s/web.yaml");
    json!({"manifests": [manifest], "trace": {"generate": generate}}).to_string()
}

fn ask(host: &str, question: &str) {
    let mut stream = TcpStream::connect(host).unwrap();
    let request = format!(
        "GET /api/{question}&width=1200 HTTP/1.1\r\nHost: {host}\r\nConnection: close\r\n\r\n"
    );
    stream.write_all(request.as_bytes()).unwrap();
    let mut response = String::new();
    stream.read_to_string(&mut response).unwrap();
    assert!(response.contains(r#""refusal":null"#), "{response}");
}

fn round_trips(criterion: &mut Criterion) {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("month.yaml");
    std::fs::write(&path, scenario()).unwrap();
    let mut server = Command::new(env!("CARGO_BIN_EXE_hpasim"))
        .args(["explore", "--no-open"])
        .arg(path)
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    let mut url = String::new();
    let output = server.stdout.as_mut().unwrap();
    BufReader::new(output).read_line(&mut url).unwrap();
    let host = url
        .trim()
        .trim_start_matches("http://")
        .trim_end_matches('/');

    let mut group = criterion.benchmark_group("explore");
    group.sample_size(20).sampling_mode(SamplingMode::Flat);
    for (name, question) in [
        (
            "setting",
            "replay?set=hpa.behavior.scaleDown.stabilizationWindowSeconds=3",
        ),
        ("load", "replay?load=1.1"),
        ("zoom", "replay?from=0&to=8640"),
        ("decision", "decision?at=8640"),
    ] {
        let mut last_digits = 0;
        group.bench_function(name, |bencher| {
            bencher.iter(|| {
                last_digits = (last_digits + 1) % VALUES;
                ask(host, &format!("{question}{last_digits:02}"));
            })
        });
    }
    server.kill().unwrap();
    server.wait().unwrap();
}

criterion_group!(benches, round_trips);
criterion_main!(benches);
