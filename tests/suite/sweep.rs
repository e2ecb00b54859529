//! `sweep`.

use std::collections::BTreeMap;
use std::ffi::OsString;

use serde_json::json;

use crate::support::{Fixture, Outcome, trace};

fn step() -> Fixture {
    Fixture::with_hpa(
        json!({"maxReplicas": 8}),
        &trace("cpu", &[(0, 1.0), (300, 3.0), (900, 3.0)]),
        json!({"objectives": {"overload_seconds": 0}}),
    )
}

#[test]
fn writes_a_row_for_each_valid_combination_with_the_last_key_fastest() {
    let fixture = step();
    let outcome = fixture.run(
        "sweep s.yaml --verbose --vary hpa.minReplicas=2,3,9 \
         --vary hpa.behavior.scaleUp.stabilizationWindowSeconds=0,60",
    );
    outcome.says(0, &["of 4 configurations", "Skipped 2", "create one"]);
    let columns = [
        "hpa.minReplicas",
        "hpa.behavior.scaleUp.stabilizationWindowSeconds",
        "overload_seconds",
        "meets_objectives",
        "pareto",
    ];
    let rows: Vec<_> = fixture
        .rows("results/s/sweep.csv")
        .iter()
        .map(|row| columns.map(|column| row[column].clone()).join(" "))
        .collect();
    assert_eq!(
        rows,
        [
            "2 0 45 false true",
            "2 60 90 false true",
            "3 0 0 true false",
            "3 60 0 true true"
        ]
    );
    for name in ["pareto.png", "curves.png", "report.html"] {
        assert!(fixture.path("results/s").join(name).exists(), "{name}");
    }
}

#[test]
fn a_range_is_inclusive_and_exact() {
    let range = "{from: 0.1, to: 0.3, step: 0.1}";
    let scenario = step()
        .scenario()
        .set(r"sweep.controller\.tolerance", range)
        .unwrap();
    let settings = scenario.sweep().unwrap().flat_map(|row| row.settings);
    let values: Vec<String> = settings.map(|(_, value)| value).collect();
    assert_eq!(values, ["0.1", "0.2", "0.3"]);
}

#[test]
fn mistakes_and_oversize_are_refused_before_it_starts() {
    let fixture = step();
    fixture.run("sweep s.yaml").says(2, &["nothing to sweep"]);
    fixture
        .run("sweep s.yaml --vary hpa.minReplica=2,3")
        .says(2, &["hpa.minReplica", "unknown field"]);
    fixture
        .run("sweep s.yaml --vary hpa.minReplicas=20,30")
        .says(2, &["would refuse every configuration"]);
    let range = json!({"from": 1, "to": 3000});
    let big = json!({
        "manifests": "m.yaml",
        "trace": "t.csv",
        "sweep": {"hpa.minReplicas": range, "hpa.maxReplicas": range},
    });
    fixture.write("big.yaml", big.to_string());
    fixture
        .run("sweep big.yaml")
        .says(2, &["9,000,000 configurations", "5,000,000"]);
}

/// Every file that a command writes on this many threads, into a folder that was empty.
fn files_on_threads(line: &str, threads: usize) -> BTreeMap<OsString, Vec<u8>> {
    let fixture = Fixture::new();
    let mut command = fixture.command(&format!("{line} --out o"));
    let outcome = Outcome::of(command.env("RAYON_NUM_THREADS", threads.to_string()));
    assert!(outcome.code < 2, "{line}: {}", outcome.stderr);
    assert!(fixture.path("o/summary.json").exists(), "{line}");
    fixture.files("o")
}

#[test]
fn the_files_are_the_same_on_any_number_of_threads() {
    for line in [
        "sweep @scenarios/sweep --to 12h",
        "tune @scenarios/flapping",
        "plan @scenarios/fleet --samples 40 --to 2d1h --growth 2",
    ] {
        // Not `assert_eq!`, which would print the pictures' bytes.
        assert!(
            files_on_threads(line, 1) == files_on_threads(line, 5),
            "{line}"
        );
    }
}
