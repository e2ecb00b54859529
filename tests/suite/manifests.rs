//! Manifests as users have them.

use serde_json::{Value, json};

use crate::support::{Desk, Outcome, deployment, deployment_of, documents, hpa};

const LOAD: &str = "time,cpu\n0,3\n600,3\n";

fn peak(objects: &[Value]) -> Value {
    Desk::with(objects, LOAD, json!({})).json("run s.yaml")["peak_replicas"].take()
}

#[test]
fn every_wrapping_gives_the_same_run() {
    let (desk, text) = (
        Desk::with(&[], LOAD, json!({})),
        documents(&[json!({"kind": "Service"}), hpa(json!({})), deployment()]),
    );
    let utf16: Vec<u8> = [0xfeff]
        .into_iter()
        .chain(text.replace('\n', "\r\n").encode_utf16())
        .flat_map(u16::to_le_bytes)
        .collect();
    desk.write("utf16.yaml", utf16).write(
        "list.json",
        json!({"kind": "List", "items": [hpa(json!({})), deployment()]}).to_string(),
    );
    desk.write("k8s/a/hpa.yml", documents(&[hpa(json!({}))]))
        .write("k8s/b.json", deployment().to_string())
        .write("k8s/notes.txt", "{{");
    for path in ["utf16.yaml", "list.json", "k8s"] {
        assert_eq!(
            desk.json(&format!("run -f {path} --trace t.csv"))["peak_replicas"],
            6,
            "{path}"
        );
    }
    Outcome::of(desk.command("run -f - --trace t.csv").write_stdin(text)).says(0, &["peak 6"]);
}

#[test]
fn the_target_is_found_by_kind_name_and_namespace() {
    for kind in ["StatefulSet", "ReplicaSet", "Rollout"] {
        let (mut autoscaler, mut target) = (
            hpa(json!({})),
            deployment_of(json!([{"name": "app", "resources": {"requests": {"cpu": "2"}}}])),
        );
        (
            autoscaler["spec"]["scaleTargetRef"]["kind"],
            autoscaler["metadata"]["namespace"],
        ) = (json!(kind), json!("shop"));
        let mut elsewhere = deployment();
        (target["kind"], target["metadata"]["namespace"]) = (json!(kind), json!("shop"));
        (elsewhere["kind"], elsewhere["metadata"]["namespace"]) = (json!(kind), json!("test"));
        assert_eq!(peak(&[autoscaler, deployment(), elsewhere, target]), 3);
    }
}

#[test]
fn an_injected_proxy_counts_with_its_default_or_its_annotation() {
    let mut target = deployment();
    target["spec"]["template"]["metadata"] = json!({"labels": {"sidecar.istio.io/inject": "true"}});
    Desk::with(&[hpa(json!({})), target.clone()], LOAD, json!({}))
        .run("explain s.yaml --at 0")
        .says(0, &["45% of the request over 6 pods"]);
    target["spec"]["template"]["metadata"]["annotations"] =
        json!({"sidecar.istio.io/proxyCPU": "500m"});
    assert_eq!(peak(&[hpa(json!({})), target]), 4);
}

#[test]
fn probes_and_the_boot_time_give_the_time_to_ready() {
    let target = deployment_of(
        json!([{"name": "app", "resources": {"requests": {"cpu": "1"}}, "readinessProbe": {"periodSeconds": 20}}]),
    );
    Desk::with(
        &[hpa(json!({})), target],
        LOAD,
        json!({"pods": {"bootSeconds": 41}}),
    )
    .run("run s.yaml")
    .says(0, &["Ready 1m after it starts, going by its probes"]);
}

#[test]
fn several_autoscalers_are_listed_and_a_template_is_named() {
    let mut other = hpa(json!({"maxReplicas": 2}));
    other["metadata"]["name"] = json!("other");
    let desk = Desk::with(&[hpa(json!({})), other, deployment()], LOAD, json!({}));
    desk.run("run s.yaml")
        .says(2, &["2 autoscalers: web, other", "--hpa"]);
    assert_eq!(desk.json("run s.yaml --hpa other")["peak_replicas"], 2);
    desk.write(
        "m.yaml",
        "{{- if .Values.hpa }}\nkind: HorizontalPodAutoscaler\n{{- end }}\n",
    )
    .run("run s.yaml")
    .says(2, &["render it first", "helm template"]);
}
