//! The user's limits bind the advice of `plan`.

use serde_json::{Value, json};

use crate::support::{Fixture, deployment, hpa, trace};

const PLAN: &str = "plan s.yaml --no-noise --out o";

/// Eight cores, which 8 pods serve when full, and 16 at their target.
fn load() -> String {
    let samples: Vec<_> = (0..=4 * 24).map(|hour| (hour * 3600, 8.0)).collect();
    trace("cpu", &samples)
}

fn service(max: i64, settings: Value) -> Fixture {
    Fixture::with_hpa(json!({"maxReplicas": max}), &load(), settings)
}

fn to_ship(fixture: &Fixture) -> Value {
    fixture.read_json("o/summary.json")["to_ship"].clone()
}

#[test]
fn a_limit_under_the_floor_is_named_with_how_far_it_would_have_to_move() {
    for (settings, limit, needed) in [
        (
            json!({"objectives": {"peak_replicas": 6}}),
            "objectives.peak_replicas (6)",
            "8",
        ),
        (
            json!({"guardRails": {"keep": ["hpa.maxReplicas"]}}),
            "guardRails.keep",
            "8",
        ),
        // A rollout adds a quarter.
        (
            json!({"guardRails": {"maxPods": 8}}),
            "guardRails.maxPods",
            "10",
        ),
    ] {
        let fixture = service(6, settings);
        let outcome = fixture.run(PLAN);
        outcome.says(1, &["The objectives cannot be met within", limit]);
        assert!(!outcome.stdout.contains("Raise"), "{}", outcome.stdout);
        assert_eq!(to_ship(&fixture), json!([]));
        let row = &fixture.rows("o/plan.csv")[0];
        assert_eq!(row["max_replicas"], "");
        assert!(row["limit_needed"].contains(needed), "{row:?}");
    }
}

#[test]
fn spare_capacity_gives_way_to_a_limit_and_the_futures_within_it_are_still_covered() {
    let fixture = service(6, json!({"objectives": {"peak_replicas": 12}}));
    fixture.run(&format!("{PLAN} --growth 1,2")).says(
        1,
        &[
            "Raise maxReplicas from 6 to 12 for 1x.",
            "cannot be met in 2x",
            "would have to be 16",
        ],
    );
    assert_eq!(to_ship(&fixture)[0]["max_replicas"], 12);
    assert_eq!(fixture.rows("o/plan.csv")[0]["planned_chance"], "1");
}

#[test]
fn a_maximum_above_a_ceiling_comes_down_to_it() {
    let fixture = service(100, json!({"guardRails": {"maxPods": 25}}));
    fixture
        .run(PLAN)
        .says(0, &["Lower maxReplicas from 100 to 20"]);
}

#[test]
fn thin_evidence_lowers_no_bound() {
    let fixture = service(100, json!({"guardRails": {"maxPods": 25}}));
    fixture.json(&format!("{PLAN} --to 6h"));
    assert_eq!(to_ship(&fixture)[0]["max_replicas"], 100);
}

#[test]
fn a_recorded_outage_leads_the_answer() {
    let mut load = "time,cpu,actual_replicas,actual_ready_replicas\n".to_owned();
    for minute in 0..240 {
        let ready = if (60..120).contains(&minute) { 0 } else { 16 };
        load += &format!("{},8,16,{ready}\n", minute * 60);
    }
    let stdout = Fixture::with_hpa(json!({}), &load, json!({}))
        .run(PLAN)
        .stdout;
    assert!(
        stdout.starts_with("The recording shows an outage"),
        "{stdout}"
    );
}

#[test]
fn a_resource_quota_that_runs_out_is_a_missed_objective() {
    let quota = json!({
        "apiVersion": "v1",
        "kind": "ResourceQuota",
        "metadata": {"name": "team"},
        "spec": {"hard": {"requests.cpu": "6"}},
    });
    let fixture = Fixture::with(&[hpa(json!({})), deployment(), quota], &load(), json!({}));
    fixture
        .run(PLAN)
        .says(1, &["The objectives cannot be met within", "team"]);
    assert_eq!(fixture.rows("o/plan.csv")[0]["least_max_replicas"], "8");
}

#[test]
fn a_kept_minimum_is_not_raised_for_an_event() {
    let fixture = service(100, json!({"guardRails": {"keep": ["hpa.minReplicas"]}}));
    fixture
        .run(&format!("{PLAN} --event at=1d,size=4,length=1h"))
        .says(
            1,
            &["the minReplicas that guardRails.keep holds (1), which would have to be 32"],
        );
    assert!(!fixture.path("o/event-commands.txt").exists());
}

#[test]
fn bounds_that_would_miss_an_objective_on_cost_are_not_advised() {
    // Four days of 16 pods are 1,536 pod-hours.
    let fixture = service(6, json!({"objectives": {"pod_hours": 2000}}));
    fixture
        .run(&format!("{PLAN} --growth 1,2"))
        .says(1, &["cannot be met in 2x within objectives.pod_hours"]);
    assert_eq!(to_ship(&fixture)[0]["max_replicas"], 16);
}

#[test]
fn a_pool_that_runs_out_is_a_missed_objective() {
    let nodes = json!({"allocatable": {"cpu": "4", "memory": "64Gi"}, "maxNodes": 3});
    let outcome = service(100, json!({"nodes": nodes})).run(PLAN);
    outcome.says(1, &["you will need 4 nodes", "maxNodes is only 3"]);
    assert!(!outcome.stdout.contains("Today's settings meet"));
}

#[test]
fn a_trace_whose_unit_is_in_doubt_gets_no_plan() {
    let millicores = trace("cpu", &[(0, 8000.0), (86_400, 8000.0)]);
    Fixture::with_hpa(json!({"maxReplicas": 10}), &millicores, json!({}))
        .run(PLAN)
        .says(2, &["no advice"]);
}
