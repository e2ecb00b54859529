//! `tune` advises no more than its input can bear.

use std::fmt::Write;

use serde_json::{Value, json};

use crate::support::{
    Fixture, cpu_metric, deployment, deployment_of, hpa, number, prometheus_trigger, scaled_object,
    steady_day, trace,
};

const TARGET: &str = "hpa.metrics[0].resource.target.averageUtilization";

#[track_caller]
fn assert_refused(fixture: &Fixture, reason: &str) {
    let outcome = fixture.run("tune s.yaml --out o");
    outcome.says(2, &["no advice", reason]);
    assert!(!fixture.path("o/recommended.yaml").exists());
}

fn each_minute(minutes: impl Iterator<Item = i64>, cores: f64) -> String {
    let samples: Vec<_> = minutes.map(|minute| (60 * minute, cores)).collect();
    trace("cpu", &samples)
}

#[test]
fn a_recorded_queue_length_is_refused() {
    let mut trigger = prometheus_trigger("waiting", 5, 0);
    trigger["metadata"]["query"] = "sum(vllm:num_requests_waiting)".into();
    let objects = [scaled_object(json!({"triggers": [trigger]})), deployment()];
    let load = trace("waiting", &[(0, 9.0), (86_400, 9.0)]);
    assert_refused(&Fixture::with(&objects, &load, json!({})), "not demand");
}

#[test]
fn a_gpu_pod_is_not_sized_by_its_cpu_request() {
    let resources = json!({"requests": {"cpu": "4"}, "limits": {"nvidia.com/gpu": 1}});
    let workload = deployment_of(json!([{"name": "app", "resources": resources}]));
    let fixture = Fixture::with(&[hpa(json!({})), workload], &steady_day(8.0), json!({}));
    assert_refused(&fixture, "pods.capacity");
}

#[test]
fn millicores_that_are_read_as_cores_are_refused() {
    let fixture = Fixture::with_hpa(json!({}), &steady_day(8000.0), json!({}));
    assert_refused(&fixture, "--scale");
}

#[test]
fn a_manifest_that_the_cluster_would_refuse_is_refused() {
    let misspelt = json!({"behaviour": {"scaleUp": {"stabilizationWindowSeconds": 600}}});
    let fixture = Fixture::with_hpa(misspelt, &steady_day(8.0), json!({}));
    assert_refused(&fixture, "behaviour");
}

#[test]
fn a_disruption_outside_the_run_is_refused() {
    let settings = json!({"disruptions": [{"rollout": {"at": 200_000}}]});
    let fixture = Fixture::with_hpa(json!({}), &steady_day(8.0), settings);
    assert_refused(&fixture, "outside");
}

#[test]
fn a_thin_trace_gives_no_saving() {
    for (load, reason) in [
        (each_minute(0..21, 8.0), "under a day"),
        (each_minute((0..20).chain(2000..2020), 8.0), "is gaps"),
    ] {
        let fixture = Fixture::with_hpa(json!({}), &load, json!({}));
        let phrases = ["keep today's settings", "no saving is advised", reason];
        let outcome = fixture.run("tune s.yaml --verbose");
        outcome.says(0, &phrases);
        assert!(!outcome.stdout.contains("would save"), "{}", outcome.stdout);
    }
    let day = Fixture::with_hpa(json!({}), &each_minute(0..1440, 8.0), json!({}));
    assert_eq!(day.json("tune s.yaml")["verdict"], "change");
}

#[test]
fn a_thin_trace_may_justify_more_safety_and_gives_up_none() {
    let spec = json!({"minReplicas": 4, "maxReplicas": 5});
    let fixture = Fixture::with_hpa(spec, &each_minute(0..21, 8.0), json!({}));
    let summary = fixture.json("tune s.yaml");
    assert_eq!(summary["changes"]["hpa.maxReplicas"], 10);
    assert!(summary["changes"][TARGET].is_null());
    assert!(summary["changes"]["hpa.minReplicas"].is_null());
    assert_eq!(summary["confidence"], "low");
}

#[test]
fn a_hole_in_a_log_does_not_raise_the_minimum() {
    let mut log = String::new();
    for minute in (0..240).filter(|minute| !(60..150).contains(minute)) {
        for second in (0..60).step_by(2) {
            let time = format!("{:02}:{:02}:{second:02}", minute / 60, minute % 60);
            let request = r#""GET / HTTP/1.1" 200 5"#;
            writeln!(log, "192.0.2.1 - - [09/Jan/2026:{time} +0000] {request}").unwrap();
        }
    }
    let fixture = Fixture::with_hpa(json!({"minReplicas": 3}), "", json!({}));
    fixture.write("access.log", log);
    let summary = fixture
        .json("tune -f m.yaml --trace access.log --signal cpu=requests_per_second --scale cpu=24");
    assert_eq!(summary["verdict"], "keep");
    assert_eq!(summary["before"]["overload_seconds"], 0);
    assert!(summary["doubts"].to_string().contains("gaps"), "{summary}");
}

#[test]
fn no_target_is_above_what_a_pod_serves() {
    // The minimum alone serves the load, so no replay would object to any target.
    let target = json!({"type": "AverageValue", "averageValue": "880m"});
    let metric = json!({"type": "Resource", "resource": {"name": "cpu", "target": target}});
    let spec = json!({"minReplicas": 6, "metrics": [metric]});
    let settings = json!({"pods": {"capacity": {"cpu": "659m"}}});
    let fixture = Fixture::with_hpa(spec, &steady_day(2.0), settings);
    fixture
        .run("tune s.yaml --out o")
        .says(0, &["its target is above what a pod serves"]);
    let changes = &fixture.read_json("o/summary.json")["changes"];
    let target = changes["hpa.metrics[0].resource.target.averageValue"].as_str();
    let millicores: u32 = target.unwrap().trim_end_matches('m').parse().unwrap();
    assert!(millicores <= 659, "{millicores}");
}

#[test]
fn a_target_moves_only_if_its_own_signal_has_a_capacity() {
    let tuned = |settings: Value| {
        let spec = json!({"metrics": [crate::support::pods_metric("rps", 10), cpu_metric(80)]});
        let load = "time,cpu,rps\n0,1,200\n43200,1,200\n86400,1,200\n";
        Fixture::with_hpa(spec, load, settings).json("tune s.yaml")
    };
    let without = tuned(json!({}));
    assert_eq!(without["verdict"], "keep");
    let notes = without["notes"].to_string();
    assert!(notes.contains("target-without-capacity"), "{notes}");
    let with = tuned(json!({"pods": {"capacity": {"rps": 30}}}));
    assert!(number(&with["after"]["pod_hours"]) < 0.6 * number(&with["before"]["pod_hours"]));
}
