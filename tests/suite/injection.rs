//! The containers that a real pod has, and the order in which they start.

use serde_json::{Value, json};

use crate::support::{Fixture, deployment, deployment_of, hpa, merged};

const LOAD: &str = "time,cpu\n0,3\n600,3\n";
const INJECT: &str = "sidecar.istio.io/inject";

/// At 60% of the pod's request, 3 cores take 25 pods of 200m, and 17 of 300m.
fn run_of(file: &str) -> Value {
    let command = format!("run -f @tests/data/manifests/{file}.yaml --trace t.csv");
    Fixture::new().write("t.csv", LOAD).json(&command)
}

/// The Deployment `web` in the Namespace `name`, with these fields of its pod template.
fn in_namespace(name: &str, labels: Value, metadata: Value, spec: Value) -> Fixture {
    let namespace = json!({"kind": "Namespace", "metadata": {"name": name, "labels": labels}});
    let mut target = deployment();
    target["metadata"]["namespace"] = json!(name);
    let template = &mut target["spec"]["template"];
    template["metadata"] = metadata;
    template["spec"] = merged(template["spec"].take(), spec);
    Fixture::with(&[hpa(json!({})), target, namespace], LOAD, json!({}))
}

fn has_proxy(fixture: Fixture) -> bool {
    fixture
        .json("run s.yaml")
        .to_string()
        .contains("Istio injects")
}

#[test]
fn the_webhook_selects_on_labels() {
    assert_eq!(run_of("istio-annotation-only")["peak_replicas"], 25);
    let enabled = json!({"istio-injection": "enabled"});
    for (namespace, pod, is_injected) in [
        (json!({}), json!({"labels": {INJECT: "true"}}), true),
        (json!({}), json!({"labels": {INJECT: "True"}}), false),
        (json!({}), json!({"labels": {"istio.io/rev": "blue"}}), true),
        (json!({"istio.io/rev": "blue"}), json!({}), true),
        (
            json!({"istio-injection": "no"}),
            json!({"labels": {INJECT: "true"}}),
            false,
        ),
        (enabled.clone(), json!({"labels": {INJECT: "false"}}), false),
        (
            enabled.clone(),
            json!({"annotations": {INJECT: "false"}}),
            false,
        ),
        (enabled, json!({"annotations": {INJECT: "yes"}}), true),
    ] {
        let fixture = in_namespace("shop", namespace.clone(), pod.clone(), json!({}));
        assert_eq!(has_proxy(fixture), is_injected, "{namespace} {pod}");
    }
}

#[test]
fn host_networking_and_system_namespaces_get_no_proxy() {
    for (name, host_network, is_injected) in [
        ("shop", false, true),
        ("shop", true, false),
        ("kube-system", false, false),
    ] {
        let labels = json!({"istio-injection": "enabled"});
        let fixture = in_namespace(
            name,
            labels,
            json!({}),
            json!({"hostNetwork": host_network}),
        );
        assert_eq!(has_proxy(fixture), is_injected, "{name} {host_network}");
    }
}

#[test]
fn a_written_proxy_is_merged_over_the_defaults() {
    assert_eq!(run_of("istio-override")["peak_replicas"], 17);
    let app = json!({"name": "app", "resources": {"requests": {"cpu": "900m"}}});
    for (resources, peak) in [
        (json!({"requests": {"memory": "64Mi"}}), 6),
        (json!({"requests": {"cpu": "600m"}}), 4),
        (json!({"limits": {"cpu": "1100m"}}), 3),
    ] {
        let proxy = json!({"name": "istio-proxy", "image": "auto", "resources": resources});
        let objects = [hpa(json!({})), deployment_of(json!([proxy, app]))];
        let summary = Fixture::with(&objects, LOAD, json!({})).json("run s.yaml");
        assert_eq!(summary["peak_replicas"], peak, "{resources}");
    }
}

#[test]
fn a_gateway_takes_no_defaults() {
    let metadata = json!({"annotations": {"inject.istio.io/templates": "gateway"}});
    let spec = json!({"containers": [{"name": "istio-proxy", "image": "auto"}]});
    in_namespace(
        "edge",
        json!({"istio-injection": "enabled"}),
        metadata,
        spec,
    )
    .run("lint m.yaml")
    .says(0, &["missing-request"]);
}

#[test]
fn the_app_starts_after_each_native_sidecars_startup_probe() {
    assert!(
        run_of("slow-native-sidecar")
            .to_string()
            .contains("Ready 1m 40s after")
    );
    let sidecar = |name: &str, probe: &str| json!({"name": name, "restartPolicy": "Always", probe: {"initialDelaySeconds": 20}});
    let sidecars = [
        sidecar("first", "startupProbe"),
        sidecar("second", "readinessProbe"),
        sidecar("third", "startupProbe"),
    ];
    in_namespace(
        "shop",
        json!({}),
        json!({}),
        json!({"initContainers": sidecars}),
    )
    .run("run s.yaml --set pods.bootSeconds=5 --verbose")
    .says(0, &["Ready 45s after"]);
}
