//! The user's limits bind in `tune`, which says how far one would have to move.

use serde_json::{Value, json};

use crate::support::{Fixture, deployment, deployment_of, hpa, number, quota, steady_day};

const TARGET: &str = "hpa.metrics[0].resource.target.averageUtilization";

/// Eight cores of load, and at most six pods of one core.
fn too_few_pods(rails: Value) -> Fixture {
    let settings = json!({"guardRails": rails});
    Fixture::with_hpa(json!({"maxReplicas": 6}), &steady_day(8.0), settings)
}

#[test]
fn a_rise_of_the_maximum_opens_the_answer() {
    let outcome = too_few_pods(json!({})).run("tune s.yaml");
    outcome.says(0, &["guardRails.maxPods"]);
    let opening = "web: raise maxReplicas from 6 to 10.";
    assert!(outcome.stdout.starts_with(opening), "{}", outcome.stdout);
}

#[test]
fn the_ceiling_includes_a_rollouts_surge() {
    // Nine pods surge to twelve, and ten would to thirteen.
    let summary = too_few_pods(json!({"maxPods": 12})).json("tune s.yaml");
    assert_eq!(summary["changes"]["hpa.maxReplicas"], 9);
}

#[test]
fn a_ceiling_that_rules_the_objectives_out_is_named_with_what_it_takes() {
    let fixture = too_few_pods(json!({"maxPods": 8}));
    let phrases = [
        "no settings meet the objectives within",
        "guardRails.maxPods",
        "It takes a maxReplicas of 8",
        "would have to be 10",
    ];
    fixture.run("tune s.yaml --out o").says(1, &phrases);
    assert!(!fixture.path("o/recommended.yaml").exists());
}

#[test]
fn a_maximum_beyond_the_ceiling_is_lowered() {
    let settings = json!({"guardRails": {"maxPods": 25}});
    let fixture = Fixture::with_hpa(json!({}), &steady_day(8.0), settings);
    assert_eq!(
        fixture.json("tune s.yaml")["changes"]["hpa.maxReplicas"],
        20
    );
}

#[test]
fn a_quota_is_a_ceiling() {
    let objects = [hpa(json!({})), deployment(), quota(json!({"cpu": 6}))];
    let fixture = Fixture::with(&objects, &steady_day(8.0), json!({}));
    let phrases = ["no settings meet the objectives within", "team"];
    fixture.run("tune s.yaml --out o").says(1, &phrases);
    let summary = fixture.read_json("o/summary.json");
    assert_eq!(summary["obstructions"][0]["needed_maximum"], 8);
}

#[test]
fn a_kept_setting_stays_and_is_named_if_it_stands_in_the_way() {
    let settings = json!({"guardRails": {"keep": ["hpa.metrics"]}});
    let fixture = Fixture::with_hpa(json!({"minReplicas": 30}), &steady_day(8.0), settings);
    let changes = &fixture.json("tune s.yaml")["changes"];
    assert!(number(&changes["hpa.minReplicas"]) <= 16.0);
    assert!(changes[TARGET].is_null());

    too_few_pods(json!({"keep": ["hpa.maxReplicas"]}))
        .run("tune s.yaml")
        .says(1, &["within guardRails.keep", "hpa.maxReplicas: 10"]);
}

#[test]
fn a_kept_path_that_is_misspelt_or_that_a_flag_needs_is_refused() {
    too_few_pods(json!({"keep": ["hpa.maxReplica"]}))
        .run("tune s.yaml")
        .says(2, &["hpa.maxReplica"]);
    too_few_pods(json!({"keep": ["pods.requests"]}))
        .run("tune s.yaml --resize")
        .says(2, &["leave out --resize"]);
}

#[test]
fn the_minimum_keeps_pods_within_their_memory_limit() {
    let minimum = |limits: Value| {
        let resources = json!({"requests": {"cpu": "1", "memory": "1Gi"}, "limits": limits});
        let workload = deployment_of(json!([{"name": "app", "resources": resources}]));
        let memory = 7_i64 << 29;
        let load = format!("time,cpu,memory\n0,0.5,{memory}\n86400,0.5,{memory}\n");
        let objects = [hpa(json!({"minReplicas": 8})), workload];
        let summary = Fixture::with(&objects, &load, json!({})).json("tune s.yaml");
        number(&summary["changes"]["hpa.minReplicas"])
    };
    assert_eq!(minimum(json!({})), 2.0);
    // 3.5Gi, and a tenth more, fit in four pods.
    assert_eq!(minimum(json!({"memory": "1Gi"})), 4.0);
}
