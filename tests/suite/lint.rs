//! `lint`: each trap is found, and its cure is clean.

use serde_json::{Value, json};

use crate::keda::{kafka, scaled_object};
use crate::support::{Desk, cpu_metric, deployment, deployment_of, hpa};

fn rules(objects: &[Value], flags: &str) -> Vec<String> {
    let summary = Desk::with(objects, "", json!({})).json(format!("lint m.yaml {flags}").trim());
    summary["findings"]
        .as_array()
        .unwrap()
        .iter()
        .map(|finding| finding["rule"].as_str().unwrap().to_owned())
        .collect()
}

#[test]
fn each_trap_is_found() {
    let app = |fields: Value| {
        let mut container = json!({"name": "app", "resources": {"requests": {"cpu": "1"}}});
        container
            .as_object_mut()
            .unwrap()
            .extend(fields.as_object().unwrap().clone());
        container
    };
    let (plain, limited) = (
        hpa(json!({})),
        deployment_of(json!([app(json!({"resources": {"limits": {"cpu": "1"}}}))])),
    );
    let with_sidecar = deployment_of(json!([app(json!({})), app(json!({"name": "proxy"}))]));
    let memory = json!({"type": "Resource", "resource": {"name": "memory", "target": {"type": "Utilization", "averageUtilization": 70}}});
    let external = json!({"type": "External", "external": {"metric": {"name": "jobs"}, "target": {"type": "Value", "value": 1}}});
    let percent =
        json!({"scaleUp": {"policies": [{"type": "Percent", "value": 100, "periodSeconds": 15}]}});
    let tolerant = hpa(json!({"behavior": {"scaleUp": {"tolerance": "50m"}}}));
    let probed = deployment_of(json!([app(
        json!({"startupProbe": {"failureThreshold": 6}})
    )]));
    let (mut counted, mut rival, mut beta) = (deployment(), plain.clone(), plain.clone());
    (
        counted["spec"]["replicas"],
        rival["metadata"]["name"],
        beta["apiVersion"],
    ) = (json!(3), json!("other"), json!("autoscaling/v2beta2"));
    let cases: Vec<(Vec<Value>, &str, &[&str])> = vec![
        (vec![plain.clone(), deployment()], "", &[]),
        (vec![plain.clone()], "", &["absent-target"]),
        (vec![beta, deployment()], "", &["removed-version"]),
        (
            vec![plain.clone(), deployment_of(json!([{"name": "app"}]))],
            "",
            &["missing-request"],
        ),
        (
            vec![hpa(json!({"metrics": [cpu_metric(95)]})), limited.clone()],
            "",
            &["unreachable-target"],
        ),
        (
            vec![hpa(json!({"metrics": [cpu_metric(85)]})), limited.clone()],
            "",
            &["slow-target"],
        ),
        (vec![plain.clone(), limited], "", &[]),
        (vec![plain.clone(), with_sidecar], "", &["sidecar-dilution"]),
        (
            vec![hpa(json!({"metrics": [memory]})), deployment()],
            "",
            &["memory-target"],
        ),
        (
            vec![hpa(json!({"metrics": [memory]})), deployment()],
            "--set pods.containers.app.idleMemory=100Mi",
            &[],
        ),
        (
            vec![
                hpa(json!({"minReplicas": 0, "metrics": [external], "behavior": percent})),
                deployment(),
            ],
            "--kubernetes 1.37",
            &["percent-from-zero"],
        ),
        (vec![tolerant.clone(), deployment()], "", &["gated-field"]),
        (vec![tolerant, deployment()], "--kubernetes 1.35", &[]),
        (vec![plain.clone(), counted], "", &["replicas-on-target"]),
        (
            vec![plain.clone(), probed.clone()],
            "--boot-seconds 61",
            &["probe-budget"],
        ),
        (vec![plain.clone(), probed], "--boot-seconds 60", &[]),
        (vec![plain, rival, deployment()], "", &["two-autoscalers"]),
        (
            vec![
                scaled_object(
                    json!({"minReplicaCount": 1, "cooldownPeriod": 60, "triggers": kafka("9")}),
                ),
                deployment(),
            ],
            "",
            &["cooldown-is-not-the-window"],
        ),
        (
            vec![
                scaled_object(
                    json!({"cooldownPeriod": 60, "maxReplicaCount": 10, "triggers": kafka("9")}),
                ),
                deployment(),
            ],
            "",
            &[],
        ),
        (
            vec![scaled_object(json!({"triggers": kafka("9")})), deployment()],
            "--set queue.partitions=64",
            &["short-of-partitions"],
        ),
    ];
    for (objects, flags, expected) in cases {
        assert_eq!(rules(&objects, flags), expected, "{objects:?} {flags}");
    }
}

#[test]
fn a_warning_has_its_numbers_and_fails_only_when_strict() {
    let desk = Desk::new();
    desk.run("lint @scenarios/sidecar/manifest.yaml").says(
        0,
        &[
            "manifest.yaml:10",
            "must reach 105% of its own 200m",
            "container: app",
        ],
    );
    desk.run("lint @scenarios/sidecar/scenario.yaml --strict")
        .says(1, &["sidecar-dilution"]);
}

#[test]
fn a_refusal_names_the_file_the_line_and_the_field_where_run_only_warns() {
    let desk = Desk::with(&[deployment()], "time,cpu\n0,1\n60,1\n", json!({}));
    let manifest = "apiVersion: autoscaling/v2\nkind: HorizontalPodAutoscaler\nmetadata: {name: web}\nspec:\n  \
        scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}\n  maxReplicas: 5\n  cooldown: 3\n";
    desk.write("h.yaml", manifest)
        .write("broken.yaml", "a: [")
        .run("lint h.yaml broken.yaml")
        .says(2, &["h.yaml:7", "spec.cooldown", "broken.yaml"]);
    desk.run("run -f h.yaml -f m.yaml --trace t.csv")
        .says(0, &["warning: h.yaml:7"]);
}
