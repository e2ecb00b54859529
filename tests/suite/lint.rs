//! `lint`: each trap is found, and its cure is clean.

use serde_json::{Value, json};

use crate::support::{
    Fixture, cpu_metric, deployment, deployment_of, external_metric, hpa, kafka_trigger,
    memory_metric, merged, policy, scaled_object, total_value,
};

/// Asserts which rules `lint` finds broken, given these flags.
#[track_caller]
fn assert_finds(objects: &[Value], flags: &str, rules: &[&str]) {
    let summary = Fixture::with(objects, "", json!({})).json(&format!("lint m.yaml {flags}"));
    let findings = summary["findings"].as_array().unwrap();
    let found: Vec<&str> = findings
        .iter()
        .map(|finding| finding["rule"].as_str().unwrap())
        .collect();
    assert_eq!(found, rules);
}

fn plain_hpa() -> Value {
    hpa(json!({}))
}

/// The container `app`, which requests a core, with these fields added or replaced.
fn container(fields: Value) -> Value {
    merged(
        json!({"name": "app", "resources": {"requests": {"cpu": "1"}}}),
        fields,
    )
}

#[test]
fn a_plain_manifest_is_clean() {
    assert_finds(&[plain_hpa(), deployment()], "", &[]);
}

#[test]
fn absent_target() {
    assert_finds(&[plain_hpa()], "", &["absent-target"]);
}

#[test]
fn removed_version() {
    let beta = merged(plain_hpa(), json!({"apiVersion": "autoscaling/v2beta2"}));
    assert_finds(&[beta, deployment()], "", &["removed-version"]);
}

#[test]
fn missing_request() {
    let target = deployment_of(json!([{"name": "app"}]));
    assert_finds(&[plain_hpa(), target], "", &["missing-request"]);
}

#[test]
fn a_target_close_to_the_limit() {
    let limited = container(json!({"resources": {"limits": {"cpu": "1"}}}));
    let aiming_at = |percent| {
        let autoscaler = hpa(json!({"metrics": [cpu_metric(percent)]}));
        [autoscaler, deployment_of(json!([limited]))]
    };
    assert_finds(&aiming_at(95), "", &["unreachable-target"]);
    assert_finds(&aiming_at(85), "", &["slow-target"]);
    assert_finds(&aiming_at(50), "", &[]);
}

#[test]
fn sidecar_dilution() {
    let containers = [container(json!({})), container(json!({"name": "proxy"}))];
    let target = deployment_of(json!(containers));
    assert_finds(&[plain_hpa(), target], "", &["sidecar-dilution"]);
}

#[test]
fn memory_target() {
    let objects = [hpa(json!({"metrics": [memory_metric(70)]})), deployment()];
    assert_finds(&objects, "", &["memory-target"]);
    assert_finds(&objects, "--set pods.containers.app.idleMemory=100Mi", &[]);
}

#[test]
fn percent_from_zero() {
    let autoscaler = hpa(json!({
        "minReplicas": 0,
        "metrics": [external_metric("jobs", total_value(1))],
        "behavior": {"scaleUp": {"policies": [policy("Percent", 100, 15)]}},
    }));
    let objects = [autoscaler, deployment()];
    assert_finds(&objects, "--kubernetes 1.37", &["percent-from-zero"]);
}

#[test]
fn gated_field() {
    let tolerant = hpa(json!({"behavior": {"scaleUp": {"tolerance": "50m"}}}));
    let objects = [tolerant, deployment()];
    assert_finds(&objects, "", &["gated-field"]);
    assert_finds(&objects, "--kubernetes 1.35", &[]);
}

#[test]
fn replicas_on_target() {
    let mut target = deployment();
    target["spec"]["replicas"] = json!(3);
    assert_finds(&[plain_hpa(), target], "", &["replicas-on-target"]);
}

#[test]
fn probe_budget() {
    let probed = container(json!({"startupProbe": {"failureThreshold": 6}}));
    let objects = [plain_hpa(), deployment_of(json!([probed]))];
    assert_finds(&objects, "--boot-seconds 61", &["probe-budget"]);
    assert_finds(&objects, "--boot-seconds 60", &[]);
}

#[test]
fn two_autoscalers() {
    let rival = merged(plain_hpa(), json!({"metadata": {"name": "other"}}));
    let objects = [plain_hpa(), rival, deployment()];
    assert_finds(&objects, "", &["two-autoscalers"]);
}

#[test]
fn cooldown_is_not_the_window() {
    let cooling = |bounds| {
        let spec = json!({"cooldownPeriod": 60, "triggers": [kafka_trigger(9)]});
        [scaled_object(merged(spec, bounds)), deployment()]
    };
    let never_at_zero = cooling(json!({"minReplicaCount": 1}));
    assert_finds(&never_at_zero, "", &["cooldown-is-not-the-window"]);
    assert_finds(&cooling(json!({"maxReplicaCount": 10})), "", &[]);
}

#[test]
fn short_of_partitions() {
    let autoscaler = scaled_object(json!({"triggers": [kafka_trigger(9)]}));
    let flags = "--set queue.partitions=64";
    assert_finds(&[autoscaler, deployment()], flags, &["short-of-partitions"]);
}

#[test]
fn a_warning_has_its_numbers_and_fails_only_when_strict() {
    let fixture = Fixture::new();
    fixture.run("lint @scenarios/sidecar/manifest.yaml").says(
        0,
        &[
            "manifest.yaml:10",
            "must reach 105% of its own 200m",
            "container: app",
        ],
    );
    fixture
        .run("lint @scenarios/sidecar/scenario.yaml --strict")
        .says(1, &["sidecar-dilution"]);
}

#[test]
fn a_refusal_names_the_file_the_line_and_the_field_where_run_only_warns() {
    let fixture = Fixture::with(&[deployment()], "time,cpu\n0,1\n60,1\n", json!({}));
    let manifest = "\
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: {name: web}
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}
  maxReplicas: 5
  cooldown: 3
";
    fixture
        .write("h.yaml", manifest)
        .write("broken.yaml", "a: [")
        .run("lint h.yaml broken.yaml")
        .says(2, &["h.yaml:7", "spec.cooldown", "broken.yaml"]);
    fixture
        .run("run -f h.yaml -f m.yaml --trace t.csv")
        .says(0, &["warning: h.yaml:7"]);
}
