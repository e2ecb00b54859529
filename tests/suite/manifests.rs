//! Manifests as users have them.

use serde_json::{Value, json};

use crate::support::{Fixture, Outcome, deployment, deployment_of, documents, hpa};

const LOAD: &str = "time,cpu\n0,3\n600,3\n";

fn peak(objects: &[Value]) -> Value {
    Fixture::with(objects, LOAD, json!({})).json("run s.yaml")["peak_replicas"].take()
}

#[test]
fn every_wrapping_gives_the_same_run() {
    let fixture = Fixture::with(&[], LOAD, json!({}));
    let text = documents(&[json!({"kind": "Service"}), hpa(json!({})), deployment()]);
    let windows_text = format!("\u{feff}{}", text.replace('\n', "\r\n"));
    let utf16: Vec<u8> = windows_text
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect();
    let list = json!({"kind": "List", "items": [hpa(json!({})), deployment()]});
    fixture.write("utf16.yaml", utf16);
    fixture.write("list.json", list.to_string());
    fixture.write("k8s/a/hpa.yml", documents(&[hpa(json!({}))]));
    fixture.write("k8s/b.json", deployment().to_string());
    fixture.write("k8s/notes.txt", "{{");
    for path in ["utf16.yaml", "list.json", "k8s"] {
        assert_eq!(
            fixture.json(&format!("run -f {path} --trace t.csv"))["peak_replicas"],
            6,
            "{path}"
        );
    }
    Outcome::of(fixture.command("run -f - --trace t.csv").write_stdin(text)).says(0, &["peak 6"]);
}

#[test]
fn the_target_is_found_by_kind_name_and_namespace() {
    for kind in ["StatefulSet", "ReplicaSet", "Rollout"] {
        let mut autoscaler = hpa(json!({}));
        autoscaler["spec"]["scaleTargetRef"]["kind"] = json!(kind);
        autoscaler["metadata"]["namespace"] = json!("shop");

        let container = json!({"name": "app", "resources": {"requests": {"cpu": "2"}}});
        let mut target = deployment_of(json!([container]));
        target["kind"] = json!(kind);
        target["metadata"]["namespace"] = json!("shop");

        let mut elsewhere = deployment();
        elsewhere["kind"] = json!(kind);
        elsewhere["metadata"]["namespace"] = json!("test");

        assert_eq!(peak(&[autoscaler, deployment(), elsewhere, target]), 3);
    }
}

#[test]
fn an_injected_proxy_counts_with_its_default_or_its_annotation() {
    let mut target = deployment();
    target["spec"]["template"]["metadata"] = json!({"labels": {"sidecar.istio.io/inject": "true"}});
    Fixture::with(&[hpa(json!({})), target.clone()], LOAD, json!({}))
        .run("explain s.yaml --at 0")
        .says(0, &["45% of the request over 6 pods"]);
    target["spec"]["template"]["metadata"]["annotations"] =
        json!({"sidecar.istio.io/proxyCPU": "500m"});
    assert_eq!(peak(&[hpa(json!({})), target]), 4);
}

#[test]
fn probes_and_the_boot_time_give_the_time_to_ready() {
    let target = deployment_of(json!([{
        "name": "app",
        "resources": {"requests": {"cpu": "1"}},
        "readinessProbe": {"periodSeconds": 20},
    }]));
    Fixture::with(
        &[hpa(json!({})), target],
        LOAD,
        json!({"pods": {"bootSeconds": 41}}),
    )
    .run("run s.yaml --verbose")
    .says(0, &["Ready 1m after it starts, going by its probes"]);
}

#[test]
fn several_autoscalers_are_listed_and_a_template_is_named() {
    let mut other = hpa(json!({"maxReplicas": 2}));
    other["metadata"]["name"] = json!("other");
    let fixture = Fixture::with(&[hpa(json!({})), other, deployment()], LOAD, json!({}));
    fixture
        .run("run s.yaml")
        .says(2, &["2 autoscalers: web, other", "--hpa"]);
    assert_eq!(fixture.json("run s.yaml --hpa other")["peak_replicas"], 2);
    fixture
        .write(
            "m.yaml",
            "{{- if .Values.hpa }}\nkind: HorizontalPodAutoscaler\n{{- end }}\n",
        )
        .run("run s.yaml")
        .says(2, &["render it first", "helm template"]);
}

#[test]
fn json_objects_may_follow_one_another() {
    let fixture = Fixture::with(&[], LOAD, json!({}));
    let autoscaler = hpa(json!({}));
    for between in ["", "\n"] {
        fixture.write(
            "m.yaml",
            format!("{:#}{between}{autoscaler:#}", deployment()),
        );
        assert_eq!(fixture.json("run s.yaml")["peak_replicas"], 6);
    }
    let invalid = hpa(json!({"maxReplicas": 0}));
    fixture.write("m.yaml", format!("{{}}\n{}\n\n{invalid}\n", deployment()));
    fixture
        .run("lint m.yaml")
        .says(2, &["m.yaml:4", "maxReplicas"]);
    fixture.write("m.yaml", format!("{{}}\n{autoscaler}\n{{\"kind\": }}"));
    fixture.run("lint m.yaml").says(2, &["m.yaml:3", "as JSON"]);
}

#[test]
fn kustomize_and_helm_inputs_get_the_command_that_renders_them() {
    let fixture = Fixture::with(&[], LOAD, json!({}));
    let mut patch = hpa(json!({}));
    patch["spec"] = json!({"maxReplicas": 9});
    fixture
        .write("bare/kustomization.yaml", "resources: [../base]")
        .write("prod/kustomization.yaml", "patches: [{path: hpa.yaml}]")
        .write("prod/hpa.yaml", patch.to_string())
        .write("chart/Chart.yaml", "apiVersion: v2\nname: web")
        .write("chart/prod.yaml", "autoscaling: {enabled: true}")
        .write("values.yaml", "host: '{{ .Release.Name }}'");
    for (path, command) in [
        ("bare", "kubectl kustomize bare"),
        ("prod", "kubectl kustomize prod"),
        ("prod/hpa.yaml", "kubectl kustomize prod"),
        (
            "chart/prod.yaml",
            "helm template RELEASE chart -f chart/prod.yaml",
        ),
        ("values.yaml", "helm template RELEASE CHART -f values.yaml"),
    ] {
        fixture.run(&format!("lint {path}")).says(2, &[command]);
        fixture
            .run(&format!("run -f {path} --trace t.csv"))
            .says(2, &[command]);
    }
}

#[test]
fn patches_and_scaled_jobs_are_not_passed_over_in_silence() {
    let job = json!({"kind": "ScaledJob", "metadata": {"name": "encode"}});
    let fixture = Fixture::with(&[], LOAD, json!({"manifests": ["k"]}));
    fixture
        .write(
            "k/all.yaml",
            documents(&[hpa(json!({})), deployment(), job]),
        )
        .write("k/kustomization.yaml", "patches: [{path: ../more.yaml}]");
    for command in ["run s.yaml", "lint k"] {
        fixture
            .run(command)
            .says(0, &["ScaledJob", "encode", "kubectl kustomize k"]);
    }
}

#[cfg(unix)]
#[test]
fn a_broken_link_matters_only_if_it_is_named_like_a_manifest() {
    let fixture = Fixture::new();
    fixture.write("k/all.yaml", documents(&[hpa(json!({})), deployment()]));
    let link = |target, name| std::os::unix::fs::symlink(target, fixture.path(name)).unwrap();
    link("gone", "k/result");
    link("gone", "k/.#all.yaml");
    link(".", "k/loop");
    fixture.run("lint k").says(0, &["no known mistake"]);
    link("gone", "k/more.yaml");
    fixture.run("lint k").says(2, &["more.yaml"]);
}

#[test]
fn too_many_values_are_refused_before_they_are_parsed() {
    // The parser would stop at the first line.
    let text = format!("a: b: c\n---\n[{}]", "1,".repeat(20_100_000));
    Fixture::new()
        .write("m.yaml", text)
        .run("lint m.yaml")
        .says(2, &["too many values"]);
}
