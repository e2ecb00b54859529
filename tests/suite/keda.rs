//! ScaledObjects.

use serde_json::{Value, json};

use crate::support::{
    Fixture, cron_trigger, deployment, kafka_trigger, number, outage, prometheus_trigger,
    reconciles, scaled_object, trace,
};

fn with_scaled_object(spec: Value, trace: &str, settings: Value) -> Fixture {
    Fixture::with(&[scaled_object(spec), deployment()], trace, settings)
}

/// Each count that the workload has after a reconcile or a poll, with the time of the reconcile
/// that first shows it.
fn counts(fixture: &Fixture) -> Vec<(i64, i64)> {
    let mut counts = Vec::new();
    for reconcile in reconciles(&fixture.scenario()) {
        counts.push((reconcile.elapsed_seconds, reconcile.replicas));
        counts.push((reconcile.elapsed_seconds, reconcile.desired));
    }
    counts.dedup_by_key(|(_, count)| *count);
    counts
}

#[test]
fn from_zero_a_large_backlog_gives_1_4_8_16() {
    let settings =
        json!({"initialReplicas": 0, "queue": {"ratePerPod": 1, "initialBacklog": 100_000}});
    let fixture = with_scaled_object(
        json!({"triggers": [kafka_trigger(10)]}),
        &trace("arrivals", &[(0, 0.0), (40, 0.0)]),
        settings,
    );
    assert_eq!(counts(&fixture), [(0, 1), (0, 4), (15, 8), (30, 16)]);
    fixture.run("explain s.yaml --at 0").says(
        0,
        &[
            "KEDA has scaled from 0 to 1, and the HPA scales up from 1 to 4",
            "a trigger was active",
        ],
    );
}

#[test]
fn the_tolerance_leaves_63_pods_on_64_partitions() {
    let settings = json!({"initialReplicas": 63, "triggers": {"kafka": {"partitions": 64}}});
    let fixture = with_scaled_object(
        json!({"triggers": [kafka_trigger(3000)]}),
        &trace("kafka", &[(0, 450_000.0), (900, 450_000.0)]),
        settings,
    );
    assert_eq!(counts(&fixture), [(0, 63)]);
    let idle_consumers = "scaledObject.triggers[0].metadata.allowIdleConsumers=true";
    let uncapped = fixture.json(&format!("run s.yaml --set {idle_consumers}"));
    assert_eq!(uncapped["peak_replicas"], 100);
}

#[test]
fn after_a_cron_window_the_hpas_window_keeps_the_pods() {
    let spec = json!({"minReplicaCount": 1, "cooldownPeriod": 60, "triggers": [cron_trigger()]});
    let load = "time,cpu\n2026-01-05T07:30:00Z,0\n2026-01-05T10:00:00Z,0\n";
    let fixture = with_scaled_object(spec, load, json!({}));
    // 09:00 in Berlin is 1800 s in. The last recommendation of 4, at 5385 s, stands for 300 s.
    assert_eq!(counts(&fixture), [(0, 1), (1800, 4), (5685, 1)]);
}

#[test]
fn activation_cooldown_and_the_idle_count() {
    let spec = json!({
        "idleReplicaCount": 0,
        "minReplicaCount": 2,
        "cooldownPeriod": 120,
        "triggers": [prometheus_trigger("rps", 10, 2)],
    });
    let load = trace("rps", &[(0, 2.0), (100, 3.0), (200, 0.0), (900, 0.0)]);
    let fixture = with_scaled_object(spec, &load, json!({"initialReplicas": 0}));
    assert_eq!(counts(&fixture), [(0, 0), (120, 2), (300, 0)]);
}

#[test]
fn a_paused_object_holds_its_count() {
    let mut object = scaled_object(json!({"triggers": [kafka_trigger(10)]}));
    object["metadata"]["annotations"] = json!({"autoscaling.keda.sh/paused-replicas": "3"});
    let fixture = Fixture::with(
        &[object, deployment()],
        &trace("kafka", &[(0, 900.0), (300, 900.0)]),
        json!({}),
    );
    assert_eq!(counts(&fixture), [(0, 3)]);
}

#[test]
fn what_is_not_modelled_is_named() {
    let load = "time,kafka,nats\n0,5,5\n300,5,5\n";
    let run = |spec, settings| with_scaled_object(spec, load, settings).run("run s.yaml");

    let fallback = json!({"failureThreshold": 3, "replicas": 6});
    let spec = json!({"triggers": [kafka_trigger(10)], "fallback": fallback});
    let settings = json!({"metrics": {"outages": [outage("kafka", 0..100)]}});
    run(spec, settings).says(0, &["`fallback` is not modelled"]);

    let modifiers = json!({"scalingModifiers": {"formula": "a + b", "target": "2"}});
    let spec = json!({"triggers": [kafka_trigger(10)], "advanced": modifiers});
    run(spec, json!({})).says(2, &["scalingModifiers is not modelled"]);

    let unknown = json!({"triggers": [{"type": "nats", "metadata": {}}]});
    run(unknown.clone(), json!({})).says(2, &["--set triggers.nats.target=NUMBER"]);
    run(unknown, json!({"triggers": {"nats": {"target": 1}}})).says(0, &["peak 5"]);
}

#[test]
fn sweep_and_tune_vary_its_own_fields_and_write_it_back() {
    let fixture = Fixture::new();
    let thresholds = "scaledObject.triggers[0].metadata.lagThreshold=500,3000";
    fixture
        .run(&format!(
            "sweep @scenarios/kafka --vary {thresholds} --out o"
        ))
        .says(0, &[]);
    let waits: Vec<f64> = fixture
        .rows("o/sweep.csv")
        .iter()
        .map(|row| row["p95_wait_seconds"].parse().unwrap())
        .collect();
    assert!(waits[0] < waits[1]);
    let tuned = fixture.json("tune @scenarios/kafka --out o");
    assert_eq!(
        fixture.json("lint o/recommended.yaml")["autoscalers"][0]["kind"],
        "ScaledObject"
    );
    let replayed = fixture.json("run @scenarios/kafka -f o/recommended.yaml");
    assert_eq!(
        number(&replayed["pod_hours"]),
        number(&tuned["after"]["pod_hours"])
    );
    assert_eq!(replayed["overload_seconds"], 0);
}
