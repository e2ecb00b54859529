//! ScaledObjects.

use serde_json::{Value, json};

use crate::support::{Desk, deployment, reconciles, trace};

pub fn scaled_object(mut spec: Value) -> Value {
    spec["scaleTargetRef"] = json!({"name": "web"});
    json!({"apiVersion": "keda.sh/v1alpha1", "kind": "ScaledObject", "metadata": {"name": "web"}, "spec": spec})
}

pub fn kafka(threshold: &str) -> Value {
    json!([{"type": "kafka", "metadata": {"topic": "t", "lagThreshold": threshold}}])
}

/// Each count that the workload has after a reconcile or a poll, with the reconcile that first shows it.
fn counts(desk: &Desk) -> Vec<(i64, i64)> {
    let steps = reconciles(&desk.scenario());
    let mut counts: Vec<_> = steps
        .iter()
        .flat_map(|step| [step.replicas, step.desired].map(|count| (step.elapsed_seconds, count)))
        .collect();
    counts.dedup_by_key(|own| own.1);
    counts
}

#[test]
fn from_zero_a_large_backlog_gives_1_4_8_16() {
    let settings =
        json!({"initialReplicas": 0, "queue": {"ratePerPod": 1, "initialBacklog": 100_000}});
    let desk = Desk::with(
        &[
            scaled_object(json!({"triggers": kafka("10")})),
            deployment(),
        ],
        &trace("arrivals", &[(0, 0.0), (40, 0.0)]),
        settings,
    );
    assert_eq!(counts(&desk), [(0, 1), (0, 4), (15, 8), (30, 16)]);
    desk.run("explain s.yaml --at 0").says(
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
    let desk = Desk::with(
        &[
            scaled_object(json!({"triggers": kafka("3000")})),
            deployment(),
        ],
        &trace("kafka", &[(0, 450_000.0), (900, 450_000.0)]),
        settings,
    );
    assert_eq!(counts(&desk), [(0, 63)]);
    assert_eq!(
        desk.json("run s.yaml --set scaledObject.triggers[0].metadata.allowIdleConsumers=true")["peak_replicas"],
        100
    );
}

#[test]
fn after_a_cron_window_the_hpas_window_keeps_the_pods() {
    let cron = json!({"type": "cron", "metadata": {"timezone": "Europe/Berlin", "start": "0 9 * * *", "end": "0 10 * * *", "desiredReplicas": "4"}});
    let object =
        scaled_object(json!({"minReplicaCount": 1, "cooldownPeriod": 60, "triggers": [cron]}));
    let desk = Desk::with(
        &[object, deployment()],
        "time,cpu\n2026-01-05T07:30:00Z,0\n2026-01-05T10:00:00Z,0\n",
        json!({}),
    );
    // 09:00 in Berlin is 1800 s in. The last recommendation of 4 is made at 5385 s, and stands for 300 s.
    assert_eq!(counts(&desk), [(0, 1), (1800, 4), (5685, 1)]);
}

#[test]
fn activation_cooldown_and_the_idle_count() {
    let trigger = json!({"type": "prometheus", "name": "rps", "metadata": {"threshold": "10", "activationThreshold": "2"}});
    let object = scaled_object(
        json!({"idleReplicaCount": 0, "minReplicaCount": 2, "cooldownPeriod": 120, "triggers": [trigger]}),
    );
    let load = trace("rps", &[(0, 2.0), (100, 3.0), (200, 0.0), (900, 0.0)]);
    assert_eq!(
        counts(&Desk::with(
            &[object, deployment()],
            &load,
            json!({"initialReplicas": 0})
        )),
        [(0, 0), (120, 2), (300, 0)]
    );
}

#[test]
fn a_paused_object_holds_its_count() {
    let mut object = scaled_object(json!({"triggers": kafka("10")}));
    object["metadata"]["annotations"] = json!({"autoscaling.keda.sh/paused-replicas": "3"});
    let desk = Desk::with(
        &[object, deployment()],
        &trace("kafka", &[(0, 900.0), (300, 900.0)]),
        json!({}),
    );
    assert_eq!(counts(&desk), [(0, 3)]);
}

#[test]
fn what_is_not_modelled_is_named() {
    let run = |spec, settings| {
        Desk::with(
            &[scaled_object(spec), deployment()],
            &trace("kafka,nats", &[]),
            settings,
        )
        .write("t.csv", "time,kafka,nats\n0,5,5\n300,5,5\n")
        .run("run s.yaml")
    };
    let outage =
        json!({"metrics": {"outages": [{"metric": "kafka", "fromSeconds": 0, "toSeconds": 100}]}});
    run(
        json!({"triggers": kafka("10"), "fallback": {"failureThreshold": 3, "replicas": 6}}),
        outage,
    )
    .says(0, &["`fallback` is not modelled"]);
    let modifiers = json!({"scalingModifiers": {"formula": "a + b", "target": "2"}});
    run(
        json!({"triggers": kafka("10"), "advanced": modifiers}),
        json!({}),
    )
    .says(2, &["scalingModifiers is not modelled"]);
    let unknown = json!({"triggers": [{"type": "nats", "metadata": {}}]});
    run(unknown.clone(), json!({})).says(2, &["--set triggers.nats.target=NUMBER"]);
    run(unknown, json!({"triggers": {"nats": {"target": 1}}})).says(0, &["peak 5"]);
}

#[test]
fn sweep_and_tune_vary_its_own_fields_and_write_it_back() {
    let desk = Desk::new();
    desk.run("sweep @scenarios/kafka --vary scaledObject.triggers[0].metadata.lagThreshold=500,3000 --out o")
        .says(0, &[]);
    let waits: Vec<f64> = desk
        .rows("o/sweep.csv")
        .iter()
        .map(|row| row["p95_wait_seconds"].parse().unwrap())
        .collect();
    assert!(waits[0] < waits[1]);
    let tuned = desk.json("tune @scenarios/kafka --out o");
    assert_eq!(
        desk.json("lint o/recommended.yaml")["autoscalers"][0]["kind"],
        "ScaledObject"
    );
    let replayed = desk.json("run @scenarios/kafka -f o/recommended.yaml");
    assert!(
        replayed["pod_hours"] == tuned["after"]["pod_hours"] && replayed["overload_seconds"] == 0
    );
}
