//! `explain` keeps what the cluster recorded apart from the simulation.

use serde_json::{Value, json};

use crate::support::{Fixture, merged, outage};

/// Demand triples at 600 s, and the cluster holds its 4 pods until 1800 s.
fn held_during_a_surge(settings: Value) -> Fixture {
    let mut trace = "time,cpu,actual_replicas,actual_ready_replicas\n".to_owned();
    for time in (0..=3600).step_by(15) {
        let cores = if time < 600 { 2 } else { 6 };
        let count_at = |time| match time {
            ..1800 => 4,
            1800..1815 => 8,
            _ => 12,
        };
        trace += &format!(
            "{time},{cores},{},{}\n",
            count_at(time),
            count_at(time - 45)
        );
    }
    let pods = json!({"pods": {"requests": {"cpu": 1}}});
    Fixture::with_hpa(json!({}), &trace, merged(pods, settings))
}

#[test]
fn says_first_that_the_simulation_differs() {
    let fixture = held_during_a_surge(json!({}));
    for command in ["explain s.yaml --at 1200", "explain s.yaml"] {
        let stdout = fixture.run(command).stdout;
        assert!(stdout.starts_with("The simulation differs"), "{stdout}");
    }
    fixture.run("explain s.yaml --at 1200").says(
        0,
        &[
            "the cluster had 4 replicas, and the simulation has 12",
            "1.5 cores on each Ready pod, 150% of its capacity",
            "from 4 to 8 at 0:30:00, 10m later",
            "unable to read its metrics",
            "In the simulation, at 0:20:00 the HPA keeps 12 replicas",
        ],
    );
    let moment = fixture.json("explain s.yaml --at 1820");
    assert_eq!(moment["recorded"]["replicas"], 12);
    assert_eq!(moment["recorded"]["ready"], 4);
    assert_eq!(moment["recorded"]["ready_is_estimated"], false);

    let whole = fixture.json("explain s.yaml");
    assert_eq!(whole["differs_from_recording"], true);
    assert_eq!(
        whole["recorded"]["overloads"],
        json!([{"from_seconds": 600, "to_seconds": 1845, "most_pods": 2, "circumstance": "too_few_replicas"}])
    );
}

#[test]
fn tells_of_the_outage_that_held_the_count() {
    let fixture = held_during_a_surge(json!({"metrics": {"outages": [outage("cpu", 600..1800)]}}));
    fixture.run("explain s.yaml --at 1200").says(
        0,
        &[
            "the cluster had 4 replicas, and so does the simulation",
            "cpu could not be read for 20m from 0:10:00",
        ],
    );
    let whole = fixture.json("explain s.yaml");
    assert_eq!(whole["differs_from_recording"], false);
    assert_eq!(
        whole["recorded"]["overloads"][0]["circumstance"],
        "metrics_outage"
    );
}

#[test]
fn an_excluded_stretch_is_compared_with_nothing() {
    let fixture = held_during_a_surge(json!({}));
    assert_eq!(fixture.json("backtest s.yaml")["verdict"], "poor");
    fixture
        .run("tune s.yaml")
        .says(0, &["the backtest is poor"]);

    let without_incident = "s.yaml --exclude 600..2400";
    let backtest = fixture.json(&format!("backtest {without_incident}"));
    assert_eq!(backtest["within_one_share"], 1);
    assert_eq!(backtest["disagreements"][0]["from_seconds"], 2400);
    let whole = fixture.json(&format!("explain {without_incident}"));
    assert_eq!(whole["recorded"]["overloads"], json!([]));
    let moment = fixture.json(&format!("explain {without_incident} --at 1200"));
    assert_eq!(moment["recorded"]["loads"], json!([]));
}

#[test]
fn a_time_of_day_on_several_days_needs_its_date() {
    let trace = "time,cpu\n2026-01-05T10:00:00Z,1\n2026-01-06T11:00:00Z,1\n";
    let fixture = Fixture::with_hpa(json!({}), trace, json!({}));
    fixture
        .run("explain s.yaml --at 10:30")
        .says(2, &["comes on 2 days", "2026-01-05T10:30:00Z"]);
    assert_eq!(
        fixture.json("explain s.yaml --at 12:00")["elapsed_seconds"],
        7200
    );
    fixture
        .write("t.csv", "time,cpu\n0,1\n90000,1\n")
        .run("explain s.yaml --at 00:30")
        .says(2, &["1d1800s"]);
    assert_eq!(
        fixture.json("explain s.yaml --at 1d1800s")["elapsed_seconds"],
        88_200
    );
}
