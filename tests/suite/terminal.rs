//! Snapshots of what users read in a terminal.
//!
//! After a deliberate change, run `INSTA_UPDATE=always cargo test terminal::` and review the
//! difference in `snapshots/`.

use insta::assert_snapshot;
use serde_json::json;

use crate::support::{Fixture, cpu_metric, trace};

/// Two hours in which the load triples for twenty minutes.
fn shop() -> Fixture {
    let cores = |minute| if (30..50).contains(&minute) { 6.0 } else { 2.0 };
    let samples: Vec<_> = (0..=120)
        .map(|minute| (60 * minute, cores(minute)))
        .collect();
    let spec = json!({"minReplicas": 2, "maxReplicas": 20, "metrics": [cpu_metric(60)]});
    Fixture::with_hpa(spec, &trace("cpu", &samples), json!({}))
}

/// The command, its two streams and its exit code.
fn transcript(fixture: &Fixture, line: &str) -> String {
    let outcome = fixture.run(line);
    let mut text = format!("$ hpasim {line}\n{}", outcome.stdout);
    if !outcome.stderr.is_empty() {
        text += &format!("[stderr]\n{}", outcome.stderr);
    }
    text + &format!("[exit code {}]", outcome.code)
}

#[test]
fn run() {
    assert_snapshot!(transcript(&shop(), "run s.yaml"));
}

#[test]
fn run_that_misses_an_objective() {
    let line = "run s.yaml --set objectives.overload_seconds=30";
    assert_snapshot!(transcript(&shop(), line));
}

#[test]
fn explain() {
    assert_snapshot!(transcript(&shop(), "explain s.yaml"));
}

#[test]
fn explain_at_a_time() {
    assert_snapshot!(transcript(&shop(), "explain s.yaml --at 30m"));
}

#[test]
fn sweep() {
    let line = "sweep s.yaml --vary hpa.minReplicas=2,5,6";
    assert_snapshot!(transcript(&shop(), line));
}

#[test]
fn tune() {
    assert_snapshot!(transcript(&shop(), "tune s.yaml"));
}

#[test]
fn tune_in_full() {
    assert_snapshot!(transcript(&shop(), "tune s.yaml --verbose"));
}

#[test]
fn plan() {
    assert_snapshot!(transcript(&shop(), "plan s.yaml --no-noise --growth 1,2"));
}

#[test]
fn bench() {
    assert_snapshot!(transcript(&shop(), "bench m.yaml --scenario s.yaml"));
}

#[test]
fn lint() {
    let fixture = Fixture::new();
    fixture.write(
        "m.yaml",
        include_str!("../../scenarios/sidecar/manifest.yaml"),
    );
    assert_snapshot!(transcript(&fixture, "lint m.yaml"));
}

#[test]
fn errors() {
    let fixture = shop();
    fixture.write(
        "typo.yaml",
        "manifests: m.yaml\ntrace: t.csv\nprices:\n  corehour: 1\n",
    );
    fixture.write("bad.csv", "time,cpu\n0,1\n60,oops\n120,3\n");
    fixture.write("requests.csv", "time,requests\n0,100\n60,300\n");
    let lines = [
        "run typo.yaml",
        "run s.yaml --trace bad.csv",
        "run s.yaml --trace requests.csv",
        "run s.yaml --set hpa.minReplicas=30",
        "explain s.yaml --at 3h",
        "sweep s.yaml",
    ];
    let transcripts = lines.map(|line| transcript(&fixture, line));
    assert_snapshot!(transcripts.join("\n\n"));
}
