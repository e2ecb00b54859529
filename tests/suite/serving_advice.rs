//! Advice with `serving`: the default objectives, the breaking point, and the cures of an outage.

use serde_json::{Value, json};

use crate::support::{Fixture, cpu_metric, deployment_of, hpa, merged, number, pods_metric, trace};

/// Pods of one core, whose liveness probe waits behind the requests.
fn probed() -> Value {
    deployment_of(json!([{
        "name": "app",
        "resources": {"requests": {"cpu": "1"}, "limits": {"cpu": "1"}},
        "livenessProbe": {"httpGet": {"path": "/", "port": 80}, "periodSeconds": 5},
    }]))
}

fn unprobed() -> Value {
    deployment_of(json!([{"name": "app", "resources": {"requests": {"cpu": "1"}}}]))
}

fn steady() -> String {
    trace("cpu", &[(0, 2.0), (1800, 2.0), (3600, 2.0)])
}

/// Its sweep keeps the search short.
fn service(workload: Value, spec: Value, load: &str, settings: Value) -> Fixture {
    let spec = merged(json!({"minReplicas": 4}), spec);
    let usual = json!({"pods": {"startupSeconds": 30}, "sweep": {"hpa.minReplicas": [4]}});
    Fixture::with(&[hpa(spec), workload], load, merged(usual, settings))
}

fn serving() -> Value {
    json!({"serving": {"serviceSeconds": 0.1, "timeoutSeconds": 10}})
}

#[test]
fn the_default_objectives_bound_what_users_feel() {
    let settings = merged(serving(), json!({"slo": {"latencySeconds": 1}}));
    let summary = service(unprobed(), json!({}), &steady(), settings).json("tune s.yaml");
    let objectives = summary["objectives"].as_array().unwrap().iter();
    let scores: Vec<&Value> = objectives.map(|objective| &objective["score"]).collect();
    assert_eq!(scores, ["failed_share", "slow_share", "restarts"]);
}

#[test]
fn a_breaking_point_that_the_maximum_sets_is_named_so() {
    let fixture = service(unprobed(), json!({"maxReplicas": 6}), &steady(), serving());
    let point = &fixture.json("tune s.yaml")["before"]["resilience"]["breaking_point"];
    assert_eq!(point["cause"], "maximum");
    assert!((2.5..=3.0).contains(&number(&point["factor"])), "{point}");
    let plan = fixture.json("plan s.yaml --samples 2");
    assert_eq!(plan["to_ship"][0]["breaking_point"]["cause"], "maximum");
}

#[test]
fn a_crash_loop_in_the_trace_is_cured_by_a_patient_probe_first() {
    let load = trace("cpu", &[(0, 2.0), (300, 10.0), (900, 10.0), (1500, 10.0)]);
    let fixture = service(probed(), json!({}), &load, serving());
    let outcome = fixture.run("tune s.yaml --out o");
    outcome.is_short().says(
        outcome.code,
        &[
            "first raise the liveness probe's failureThreshold from 3 to",
            "kubectl patch deployment web --type strategic --patch-file o/probe-patch.yaml",
        ],
    );
    let summary = fixture.read_json("o/summary.json");
    // The crash loop lasts into the held-out stretch, which would be calm by itself.
    let held_out = number(&summary["held_out"]["before"]["failed_share"]);
    assert!((0.5..=1.0).contains(&held_out), "{held_out}");
    let cure = &summary["cures"][0]["changes"][0];
    assert!(
        fixture
            .read("o/probe-patch.yaml")
            .contains(&format!("failureThreshold: {}", cure["new"]))
    );
    let setting = cure["setting"].as_str().unwrap();
    let cured = fixture
        .scenario()
        .set(setting, cure["new"].clone())
        .unwrap();
    let failed = cured.scores().get(hpasim::Score::FailedShare).unwrap();
    assert!(failed < number(&summary["before"]["failed_share"]) / 2.0);
}

#[test]
fn a_retry_storm_is_cured_by_fewer_retries_unless_they_are_kept() {
    let load = trace("cpu", &[(0, 2.4), (300, 6.0), (330, 2.4), (1500, 2.4)]);
    let storm = json!({"serving": {"serviceSeconds": 0.1, "timeoutSeconds": 2, "retries": 2}});
    let first_lever = |settings: Value| {
        let fixture = service(unprobed(), json!({"maxReplicas": 4}), &load, settings);
        fixture.json("tune s.yaml")["cures"][0]["lever"].clone()
    };
    assert_eq!(first_lever(storm.clone()), "retries");
    let kept = json!({"guardRails": {"keep": ["serving.retries"]}});
    assert_eq!(first_lever(merged(storm, kept)), "max_waiting");
}

#[test]
fn without_serving_a_trial_finds_the_breaking_point_and_the_probe_that_moves_it() {
    let summary = service(probed(), json!({}), &steady(), json!({})).json("tune s.yaml");
    let cure = &summary["cures"][0];
    assert_eq!(summary["verdict"], "keep");
    assert_eq!(cure["lever"], "liveness_probe");
    assert_eq!(
        cure["before"],
        summary["before"]["resilience"]["breaking_point"]
    );
    assert!(number(&cure["after"]["factor"]) > number(&cure["before"]["factor"]));
}

#[test]
fn advice_does_not_collapse_at_a_doubling_that_today_survives() {
    let load: Vec<(i64, f64)> = (0..=2 * 1440)
        .map(|minute| (60 * minute, 4.0 + f64::from(minute as i32 % 7) / 100.0))
        .collect();
    let sweep = json!({"sweep": {"hpa.minReplicas": [4], "hpa.metrics[0].resource.target.averageUtilization": [45, 80]}});
    let spec = json!({"metrics": [cpu_metric(45)]});
    let verdict = |rails: Value| {
        let settings = merged(
            merged(serving(), sweep.clone()),
            json!({"guardRails": rails}),
        );
        service(probed(), spec.clone(), &trace("cpu", &load), settings).json("tune s.yaml")["verdict"].clone()
    };
    assert_eq!(verdict(json!({})), "keep");
    assert_eq!(verdict(json!({"suddenRise": 0})), "change");
}

#[test]
fn a_target_on_running_requests_is_tuned_to_meet_the_slo() {
    let load = trace(
        "requests",
        &[(0, 10.0), (300, 19.0), (1500, 19.0), (3000, 19.0)],
    );
    let spec = json!({"minReplicas": 2, "maxReplicas": 12, "metrics": [pods_metric("busy", 20)]});
    let settings = json!({
        "serving": {"workers": 16, "serviceSeconds": 3.2, "metrics": {"busy": "running"}},
        "slo": {"waitSeconds": 2},
        "objectives": {"slow_share": 0.05},
        "guardRails": {"keep": ["hpa.minReplicas", "hpa.behavior"]},
    });
    let summary = Fixture::with(&[hpa(spec), unprobed()], &load, settings).json("tune s.yaml");
    assert!(number(&summary["before"]["slow_share"]) > 0.5);
    assert_eq!(summary["verdict"], "change");
    assert!(number(&summary["after"]["slow_share"]) <= 0.05);
}

#[test]
fn both_probes_are_patched_where_neither_helps_alone() {
    let mut workload = probed();
    let container = &mut workload["spec"]["template"]["spec"]["containers"][0];
    container["readinessProbe"] = container["livenessProbe"].clone();
    // The pods that stay Ready take the others' load, and run out of memory.
    container["resources"]["limits"]["memory"] = json!("1Gi");
    let load = "time,cpu,memory\n0,18,6600000000\n1800,18,6600000000\n3600,18,6600000000\n";
    let pods = json!({"startupSeconds": 120, "containers": {"app": {"idleMemory": "450Mi"}}});
    let spec = json!({"metrics": [cpu_metric(60)]});
    let fixture = service(workload, spec, load, json!({"pods": pods}));
    fixture.run("tune s.yaml --out o").is_short();
    let patch = fixture.read("o/probe-patch.yaml");
    assert!(
        patch.contains("livenessProbe") && patch.contains("readinessProbe"),
        "{patch}"
    );
}

#[test]
fn a_burst_in_a_quiet_hour_is_not_the_typical_peak() {
    let samples = [
        (0, 1.0),
        (1800, 4.0),
        (1810, 1.0),
        (5400, 3.0),
        (7200, 1.0),
        (14_400, 1.0),
    ];
    let fixture = service(unprobed(), json!({}), &trace("cpu", &samples), serving());
    let peak = number(&fixture.json("tune s.yaml")["typical_peak_seconds"]);
    assert!((5400.0..7200.0).contains(&peak), "{peak}");
}

#[test]
fn a_sweep_does_not_call_an_overload_safe_because_callers_wait_it_out() {
    let load = trace("cpu", &[(0, 2.0), (600, 5.0), (630, 2.0), (1800, 2.0)]);
    let settings = json!({
        "serving": {"serviceSeconds": 0.1, "timeoutSeconds": 600},
        "sweep": {"hpa.minReplicas": [4, 7, 9]},
    });
    service(unprobed(), json!({"minReplicas": 9}), &load, settings)
        .run("sweep s.yaml")
        .says(0, &["no riskier than today", "It has minReplicas 7."]);
}

#[test]
fn the_gate_fails_a_change_that_makes_pods_restart() {
    let load = trace("cpu", &[(0, 2.0), (300, 10.0), (900, 10.0), (1500, 10.0)]);
    let fixture = service(probed(), json!({"minReplicas": 14}), &load, serving());
    fixture
        .run("bench m.yaml --scenario s.yaml --out base")
        .says(0, &[]);
    let impatient = service(probed(), json!({}), &load, serving());
    impatient.write("base.json", fixture.read("base/summary.json"));
    impatient
        .run("bench m.yaml --scenario s.yaml --baseline base.json")
        .says(1, &["restarts", "failed_share"]);
}
