//! `backtest`.

use std::path::Path;

use serde_json::{Value, json};

use crate::recorded::cases;
use crate::support::{Fixture, number, repo, rows};

/// A recorded case without its start-up time and delay, and with the controller's decisions as
/// `actual_replicas`.
fn blinded(case: impl AsRef<Path>) -> Fixture {
    let case = case.as_ref();
    let read = |name: &str| std::fs::read_to_string(case.join(name)).unwrap();
    let last_decision = rows(case.join("expected.csv")).pop().unwrap();
    let mut scenario: Value = serde_saphyr::from_str(&read("scenario.yaml")).unwrap();
    scenario["pods"]["startupSeconds"] = Value::Null;
    scenario["metrics"]["delaySeconds"] = Value::Null;
    scenario["trace"] = json!({
        "file": "trace.csv",
        "signals": {"actual_replicas": {"file": "expected.csv", "column": "desired"}},
        "to": last_decision["elapsed_seconds"],
    });

    let fixture = Fixture::new();
    fixture.write("s.yaml", scenario.to_string());
    for name in ["manifest.yaml", "trace.csv", "expected.csv"] {
        fixture.write(name, read(name));
    }
    fixture
}

#[test]
fn a_fit_reproduces_recorded_cases() {
    for name in [
        "stale-metrics",
        "slow-nodes",
        "limit-hides-load",
        "startup-cpu",
        "random-003",
        "random-011",
    ] {
        let fixture = blinded(repo(&format!("tests/data/recorded/1.34/{name}")));
        let fitted = fixture.json("backtest s.yaml --fit --out deep/out");
        assert_eq!(fitted["mean_absolute_error"], 0, "{name}");

        let again = fixture.json("backtest deep/out/fitted.yaml");
        assert_eq!(again["mean_absolute_error"], 0, "{name}");
        assert_eq!(again["within_one_share"], 1, "{name}");
        assert_eq!(again["pod_hours_ratio"], 1, "{name}");
    }
    let fixture = blinded(repo("tests/data/recorded/1.34/stale-metrics"));
    fixture.run("backtest s.yaml").is_short();
    fixture
        .run("backtest s.yaml --fit --out o")
        .is_short()
        .says(0, &["hpasim tune o/fitted.yaml"]);
    let unfitted = fixture.json("backtest s.yaml");
    assert!(number(&unfitted["mean_absolute_error"]) > 0.0);
}

#[test]
fn no_change_by_the_real_controller_is_called_foreign() {
    for case in cases() {
        let summary = blinded(&case).json("backtest s.yaml");
        assert_eq!(summary["foreign_changes"], json!([]), "{}", case.display());
    }
}

#[test]
fn points_out_a_manual_scale_and_pods_at_their_limit() {
    let mut trace = "time,cpu,actual_replicas\n".to_owned();
    for time in (0..=1800).step_by(15) {
        let cores = if (1200..1350).contains(&time) { 2 } else { 1 };
        let replicas = if (600..900).contains(&time) { 30 } else { 2 };
        trace += &format!("{time},{cores},{replicas}\n");
    }
    let fixture = Fixture::with_hpa(json!({}), &trace, json!({"pods": {"limits": {"cpu": 1}}}));
    let summary = fixture.json("backtest s.yaml");
    assert_eq!(
        summary["foreign_changes"],
        json!([{"elapsed_seconds": 600, "from": 2, "to": 30, "why": "the policies allow only 8"}])
    );
    assert_eq!(
        summary["at_limit"],
        json!([{"from_seconds": 1200, "to_seconds": 1350}])
    );
    assert_eq!(summary["verdict"], "poor");
    assert_eq!(summary["disagreements"][0]["from_seconds"], 600);
    fixture
        .run("tune s.yaml")
        .says(0, &["Low confidence", "at their CPU limit"]);
    fixture
        .run("plan s.yaml --no-noise")
        .says(0, &["Low confidence", "at their CPU limit"]);
    fixture
        .run("backtest s.yaml --scale actual_replicas=0 --set initialReplicas=2")
        .says(2, &["is 0 throughout"]);
    fixture
        .write("t.csv", "time,cpu\n0,1\n60,1\n")
        .run("backtest s.yaml")
        .says(2, &["--signal actual_replicas=SERIES"]);
}

#[test]
fn a_fit_changes_a_stated_timing_only_for_a_clear_gain() {
    // The cluster follows the step after 15 s, and the stated delay makes the simulation take a minute.
    let fitted_over = |seconds: i64| {
        let trace = format!("time,cpu,actual_replicas\n0,1,2\n600,2,2\n615,2,4\n{seconds},2,4\n");
        let settings = json!({
            "pods": {"requests": {"cpu": 1}, "pendingSeconds": 15, "startupSeconds": 30},
            "metrics": {"intervalSeconds": 15, "delaySeconds": 60},
            "controller": {"phaseSeconds": 0},
        });
        Fixture::with_hpa(json!({}), &trace, settings).json("backtest s.yaml --fit")
    };
    let short = fitted_over(1200);
    assert_eq!(short["mean_absolute_error"], 0);
    assert_eq!(short["fitted"]["metrics.delaySeconds"], 15);
    assert_eq!(short["fitted"]["pods.startupSeconds"], 30);

    let long = fitted_over(18_000);
    assert_eq!(long["fitted"]["metrics.delaySeconds"], 60);
    assert_eq!(long["kept"][1], "metrics.delaySeconds");
}
