//! `sweep`.

use serde_json::json;

use crate::support::{Desk, deployment, hpa, trace};

fn desk() -> Desk {
    Desk::with(
        &[hpa(json!({"maxReplicas": 8})), deployment()],
        &trace("cpu", &[(0, 1.0), (300, 3.0), (900, 3.0)]),
        json!({"objectives": {"overload_seconds": 0}}),
    )
}

#[test]
fn writes_a_row_for_each_valid_combination_with_the_last_key_fastest() {
    let desk = desk();
    let outcome = desk
        .run("sweep s.yaml --vary hpa.minReplicas=2,3,9 --vary hpa.behavior.scaleUp.stabilizationWindowSeconds=0,60");
    outcome.says(
        0,
        &["Simulated 4 configurations, and skipped 2", "create one"],
    );
    let columns = [
        "hpa.minReplicas",
        "hpa.behavior.scaleUp.stabilizationWindowSeconds",
        "overload_seconds",
        "meets_objectives",
        "pareto",
    ];
    let rows: Vec<_> = desk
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
    assert!(
        ["pareto.png", "curves.png", "report.html"]
            .iter()
            .all(|name| desk.path("results/s").join(name).exists())
    );
}

#[test]
fn a_range_is_inclusive_and_exact() {
    let scenario = desk()
        .scenario()
        .set(
            r"sweep.controller\.tolerance",
            "{from: 0.1, to: 0.3, step: 0.1}",
        )
        .unwrap();
    assert_eq!(
        scenario
            .sweep()
            .unwrap()
            .map(|row| row.settings[0].1.clone())
            .collect::<Vec<_>>(),
        ["0.1", "0.2", "0.3"]
    );
}

#[test]
fn mistakes_and_oversize_are_refused_before_it_starts() {
    let desk = desk();
    desk.run("sweep s.yaml").says(2, &["nothing to sweep"]);
    desk.run("sweep s.yaml --vary hpa.minReplica=2,3")
        .says(2, &["hpa.minReplica", "unknown field"]);
    desk.run("sweep s.yaml --vary hpa.minReplicas=20,30")
        .says(2, &["would refuse every configuration"]);
    desk.write("big.yaml", "manifests: m.yaml\ntrace: t.csv\nsweep:\n  hpa.minReplicas: {from: 1, to: 3000}\n  hpa.maxReplicas: {from: 1, to: 3000}\n");
    desk.run("sweep big.yaml")
        .says(2, &["9,000,000 configurations", "5,000,000"]);
}

#[test]
fn the_files_are_the_same_on_any_number_of_threads() {
    let desk = Desk::new();
    for line in [
        "sweep @scenarios/sweep --to 12h",
        "tune @scenarios/flapping",
        "plan @scenarios/fleet --samples 40 --to 2d1h --growth 2",
    ] {
        assert!(
            desk.files_on_threads(line, 1) == desk.files_on_threads(line, 5),
            "{line}"
        );
    }
}
