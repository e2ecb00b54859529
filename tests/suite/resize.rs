//! `tune --resize`, and the hints that name it.

use hpasim::Score;
use hpasim::tune::Options;
use serde_json::{Value, json};

use crate::support::{
    Fixture, cpu_metric, deployment_of, hpa, limit_range, merged, number, quota, steady_day, trace,
};

/// Four to six pods with these resources. Few settings are searched, to keep the tests quick.
fn service(resources: Value, trace: &str, settings: Value) -> Fixture {
    let objects = [
        hpa(json!({"minReplicas": 4, "maxReplicas": 6, "metrics": [cpu_metric(70)]})),
        deployment_of(json!([{"name": "app", "resources": resources}])),
    ];
    let sweep = json!({"sweep": {"hpa.maxReplicas": [6, 200]}});
    Fixture::with(&objects, trace, merged(sweep, settings))
}

fn oversized() -> Value {
    json!({"requests": {"cpu": "4", "memory": "4Gi"}, "limits": {"cpu": "8", "memory": "8Gi"}})
}

fn resized(fixture: &Fixture) -> Value {
    fixture.json("tune s.yaml --resize --out o")
}

fn millicores(summary: &Value, key: &str) -> i64 {
    let quantity = summary["changes"][key].as_str().unwrap();
    quantity.strip_suffix('m').unwrap().parse().unwrap()
}

#[test]
fn a_large_request_shrinks_and_its_limit_keeps_the_ratio() {
    let summary = resized(&service(oversized(), &steady_day(1.0), json!({})));
    // Four pods at 70% of 400m hold the one core. Smaller ones are more, and each pays for its memory.
    assert_eq!(millicores(&summary, "pods.requests.cpu"), 400);
    assert_eq!(millicores(&summary, "pods.limits.cpu"), 800);
    assert_eq!(number(&summary["after"]["throttled_seconds"]), 0.0);
    assert!(summary["changes"]["pods.requests.memory"].is_null());
}

#[test]
fn a_small_request_grows_no_further_than_pods_were_seen_to_use() {
    let resources = json!({"requests": {"cpu": "100m", "memory": "1Gi"}});
    let samples = [
        (0, 3.0),
        (30_000, 5.4),
        (30_060, 3.0),
        (43_200, 3.0),
        (86_400, 3.0),
    ];
    let settings = json!({"objectives": {"overload_seconds": 120}});
    let fixture = service(resources, &trace("cpu", &samples), settings);
    // Six pods carry 500m each, and 900m for only a minute.
    assert_eq!(millicores(&resized(&fixture), "pods.requests.cpu"), 500);
    let plain = fixture.run("tune s.yaml --out o");
    plain.says(1, &["tune --resize"]);
}

#[test]
fn pods_are_not_multiplied_for_a_saving() {
    // With no memory to pay for, the smallest pods would follow the load most closely.
    let resources = json!({"requests": {"cpu": "4"}});
    let summary = resized(&service(resources, &steady_day(3.0), json!({})));
    assert!(number(&summary["after"]["peak_replicas"]) <= 10.0);
    let trials = summary["resizing"]["cpu"]["searched"]["trials"]
        .as_array()
        .unwrap();
    assert_eq!(trials[trials.len() - 1]["refusal"], "too_many_pods");
}

#[test]
fn the_limit_stays_above_what_a_start_burns() {
    let settings = json!({"pods": {"containers": {"app": {"startupCpu": "3"}}}});
    let summary = resized(&service(oversized(), &steady_day(1.0), settings));
    assert_eq!(millicores(&summary, "pods.limits.cpu"), 3000);
}

#[test]
fn a_stated_capacity_shrinks_with_the_request_and_never_grows() {
    let settings = json!({"pods": {"capacity": {"cpu": "2"}}});
    let summary = resized(&service(oversized(), &steady_day(1.0), settings));
    let capacity = &summary["resizing"]["scenario_changes"]["pods.capacity.cpu"];
    assert_eq!(*capacity, summary["changes"]["pods.requests.cpu"]);
    assert_eq!(*capacity, "400m");

    let settings = json!({"pods": {"capacity": {"cpu": "300m"}}});
    let summary = resized(&service(oversized(), &steady_day(1.0), settings));
    assert_eq!(millicores(&summary, "pods.requests.cpu"), 400);
    assert_eq!(summary["resizing"]["scenario_changes"], json!({}));
}

#[test]
fn memory_is_the_peak_of_a_pod_with_a_margin() {
    let gibibyte = 1_i64 << 30;
    let samples = format!(
        "time,cpu,memory\n0,1,{gibibyte}\n43000,1,{}\n43060,1,{gibibyte}\n86400,1,{gibibyte}\n",
        4 * gibibyte
    );
    let total = json!({"pods": {"containers": {"app": {"idleMemory": 0}}}});
    let summary = resized(&service(oversized(), &samples, total));
    // 1024Mi and a fifth, rounded up to a multiple of 32Mi.
    assert_eq!(summary["changes"]["pods.requests.memory"], "1248Mi");
    assert!(summary["changes"]["pods.limits.memory"].is_null());
}

#[test]
fn a_load_recorded_in_percent_of_the_request_does_not_shrink_with_it() {
    let signals = json!({"cpu": {"percentOf": "request", "replicas": 4}});
    let settings = json!({"trace": {"file": "t.csv", "signals": signals}});
    let fixture = service(oversized(), &steady_day(6.25), settings);
    assert_eq!(millicores(&resized(&fixture), "pods.requests.cpu"), 400);
}

#[test]
fn a_request_that_fits_stays() {
    let resources = json!({"requests": {"cpu": "400m", "memory": "4Gi"}});
    let summary = resized(&service(resources, &steady_day(1.0), json!({})));
    assert_eq!(summary["verdict"], "keep");
}

#[test]
fn run_and_tune_say_when_the_request_is_far_too_large() {
    let fixture = service(oversized(), &steady_day(1.0), json!({}));
    for command in ["run s.yaml --out o", "tune s.yaml --out o"] {
        fixture.run(command).says(0, &["250m", "--resize"]);
    }
    let busy = service(oversized(), &steady_day(8.0), json!({}));
    assert!(!busy.run("run s.yaml --out o").stdout.contains("--resize"));
}

#[test]
fn the_librarys_changes_give_the_promised_scores() {
    let settings = json!({"pods": {"capacity": {"cpu": "2"}}});
    let mut scenario = service(oversized(), &steady_day(1.0), settings).scenario();
    let tuning = scenario
        .tune_with(&Options::default().resize(true))
        .unwrap();
    for change in &tuning.changes {
        scenario = scenario.set(&change.path, &change.value).unwrap();
    }
    assert!(
        tuning
            .changes
            .iter()
            .any(|change| change.path == "pods.capacity.cpu")
    );
    assert_eq!(scenario.scores(), tuning.after);
    assert_eq!(tuning.after.get(Score::OverloadSeconds), Some(0.0));
}

#[test]
fn memory_is_not_cut_on_a_signal_that_may_be_misread() {
    let resources = json!({"requests": {"cpu": "1", "memory": "512Mi"}});
    // The first is in MiB, and the second is one pod's use.
    for (memory, basis) in [(3000, "implausible"), (400 << 20, "may_be_one_pod")] {
        let samples = format!("time,cpu,memory\n0,3,{memory}\n86400,3,{memory}\n");
        let summary = resized(&service(resources.clone(), &samples, json!({})));
        assert_eq!(summary["resizing"]["memory"]["basis"], basis);
        assert!(summary["changes"]["pods.requests.memory"].is_null());
    }
}

/// The CPU requests that are tried for four to six pods of this workload, the largest first.
fn tried(workload: Value, others: &[Value], cores: f64, settings: Value) -> Vec<i64> {
    let autoscaler = hpa(json!({"minReplicas": 4, "maxReplicas": 6, "metrics": [cpu_metric(70)]}));
    let objects = [&[autoscaler, workload], others].concat();
    let settings = merged(json!({"sweep": {"hpa.maxReplicas": [4, 6]}}), settings);
    let fixture = Fixture::with(&objects, &steady_day(cores), settings);
    fixture.run("tune s.yaml --resize --out o");
    let summary = fixture.read_json("o/summary.json");
    let trials = summary["resizing"]["cpu"]["searched"]["trials"].as_array();
    let requests = trials.unwrap().iter().map(|trial| &trial["millicores"]);
    requests.map(|request| request.as_i64().unwrap()).collect()
}

#[test]
fn only_requests_that_the_cluster_accepts_are_tried() {
    let requesting =
        |cpu| deployment_of(json!([{"name": "app", "resources": {"requests": {"cpu": cpu}}}]));
    let floor = limit_range(json!({"min": {"cpu": 2}}));
    assert_eq!(
        tried(requesting(4), &[floor], 1.0, json!({})),
        [4000, 3000, 2000]
    );

    // Each of the six pods is seen to use four cores.
    let largest = |workload, others: &[Value], settings| tried(workload, others, 24.0, settings)[0];
    assert_eq!(largest(requesting(1), &[], json!({})), 4000);
    let nodes = json!({"nodes": {"allocatable": {"cpu": 2}}});
    assert_eq!(largest(requesting(1), &[], nodes), 2000);
    assert_eq!(
        largest(requesting(1), &[quota(json!({"cpu": 10}))], json!({})),
        2500
    );
    let mut pod_level = requesting(1);
    pod_level["spec"]["template"]["spec"]["resources"] = json!({"requests": {"cpu": 1}});
    assert_eq!(largest(pod_level, &[], json!({})), 1000);
}
