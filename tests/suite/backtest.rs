//! `backtest`.

use serde_json::{Value, json};

use crate::recorded::cases;
use crate::support::{Desk, deployment, hpa, repo, rows};

/// A recorded case without its start-up time and delay, and with the controller's decisions as `actual_replicas`.
fn blinded(case: &std::path::Path) -> Desk {
    let (desk, read) = (Desk::new(), |name: &str| {
        std::fs::read_to_string(case.join(name)).unwrap()
    });
    let mut scenario: Value = serde_saphyr::from_str(&read("scenario.yaml")).unwrap();
    (
        scenario["pods"]["startupSeconds"],
        scenario["metrics"]["delaySeconds"],
    ) = (Value::Null, Value::Null);
    let decisions = rows(case.join("expected.csv"));
    let signals = json!({"actual_replicas": {"file": "expected.csv", "column": "desired"}});
    scenario["trace"] = json!({"file": "trace.csv", "signals": signals, "to": decisions.last().unwrap()["elapsed_seconds"]});
    desk.write("s.yaml", scenario.to_string());
    ["manifest.yaml", "trace.csv", "expected.csv"]
        .iter()
        .for_each(|name| _ = desk.write(name, read(name)));
    desk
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
        let desk = blinded(repo(&format!("tests/data/recorded/1.34/{name}")).as_ref());
        assert_eq!(
            desk.json("backtest s.yaml --fit --out deep/out")["mean_absolute_error"],
            0,
            "{name}"
        );
        let again = desk.json("backtest deep/out/fitted.yaml");
        assert_eq!(
            ["mean_absolute_error", "within_one_share", "pod_hours_ratio"]
                .map(|key| again[key].as_i64()),
            [0, 1, 1].map(Some),
            "{name}"
        );
    }
    let unfitted =
        blinded(repo("tests/data/recorded/1.34/stale-metrics").as_ref()).json("backtest s.yaml");
    assert_ne!(unfitted["mean_absolute_error"], 0);
}

#[test]
fn no_change_by_the_real_controller_is_called_foreign() {
    for case in cases() {
        assert_eq!(
            blinded(&case).json("backtest s.yaml")["foreign_changes"],
            json!([]),
            "{}",
            case.display()
        );
    }
}

#[test]
fn points_out_a_manual_scale_and_pods_at_their_limit() {
    let counts = |time: i64| if (600..900).contains(&time) { 30 } else { 2 };
    let trace: String = (0..=120)
        .map(|index| {
            format!(
                "{},{},{}\n",
                15 * index,
                if (80..90).contains(&index) { 2 } else { 1 },
                counts(15 * index)
            )
        })
        .collect();
    let desk = Desk::with(
        &[hpa(json!({})), deployment()],
        &format!("time,cpu,actual_replicas\n{trace}"),
        json!({"pods": {"limits": {"cpu": 1}}}),
    );
    let summary = desk.json("backtest s.yaml");
    assert_eq!(
        summary["foreign_changes"],
        json!([{"elapsed_seconds": 600, "from": 2, "to": 30, "why": "the policies allow only 8"}])
    );
    assert_eq!(
        summary["at_limit"],
        json!([{"from_seconds": 1200, "to_seconds": 1350}])
    );
    assert_eq!(
        [
            &summary["verdict"],
            &summary["disagreements"][0]["from_seconds"]
        ],
        [&json!("poor"), &json!(600)]
    );
    desk.run("tune s.yaml")
        .says(0, &["Low confidence", "at their CPU limit"]);
    desk.run("plan s.yaml --no-noise")
        .says(0, &["Low confidence", "at their CPU limit"]);
    desk.run("backtest s.yaml --scale actual_replicas=0 --set initialReplicas=2")
        .says(2, &["is 0 throughout"]);
    desk.write("t.csv", "time,cpu\n0,1\n60,1\n")
        .run("backtest s.yaml")
        .says(2, &["--signal actual_replicas=SERIES"]);
}
