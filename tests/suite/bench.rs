//! `bench`.

use serde_json::{Value, json};

use crate::support::{
    Fixture, cpu_metric, deployment, deployment_of, documents, hpa, number, pods_metric, trace,
};

#[test]
fn the_references_on_a_case_worked_by_hand() {
    let load = trace("cpu", &[(0, 1.0), (300, 3.0), (600, 2.0), (900, 2.0)]);
    let fixture = Fixture::with_hpa(json!({"behavior": {}}), &load, json!({}));
    let summary = fixture.json("bench m.yaml --scenario s.yaml");
    let results = summary["results"].as_array().unwrap();
    let result_of = |candidate: &str| {
        results
            .iter()
            .find(|result| result["candidate"] == candidate)
            .unwrap()
    };

    let optimum = result_of("clairvoyant optimum");
    assert_eq!(
        optimum["pod_hours"],
        (255.0 + 3.0 * 345.0 + 2.0 * 300.0) / 3600.0
    );
    assert_eq!(optimum["overload_seconds"], 0.0);
    assert_eq!(result_of("fixed for the peak")["pod_hours"], 0.75);
    assert_eq!(result_of("default behavior")["scale_events"], 3.0);

    let manifest = result_of("m");
    assert_eq!(manifest["under_provisioning_timeshare"], 0.05);
    assert_eq!(manifest["under_provisioning_accuracy"], 15.0 / 900.0);
    assert_eq!(manifest["scale_events"], 2.0);
}

#[test]
fn a_baseline_gates_a_change_on_the_same_load() {
    let fixture = Fixture::with_hpa(json!({}), "", json!({}));
    fixture
        .run("bench m.yaml --out saved --verbose")
        .says(0, &["15 workloads", "peaks at 50 full pods"]);
    let gate = |spec| {
        fixture
            .write("m.yaml", documents(&[hpa(spec), deployment()]))
            .run("bench m.yaml --baseline saved/summary.json --verbose")
    };
    gate(json!({})).says(0, &["No regression"]);
    gate(json!({"metrics": [cpu_metric(90)]})).says(1, &["overload_seconds"]);
    gate(json!({"maxReplicas": 30})).says(1, &["peaks at 50 full pods, as in the baseline"]);
    fixture
        .run("bench m.yaml --baseline saved/summary.json --out saved")
        .says(2, &["is an input"]);
    fixture
        .run("bench m.yaml --threshold 5")
        .says(2, &["write 5%"]);
    fixture
        .run("bench m.yaml --baseline saved/bench.csv")
        .says(2, &["not a saved benchmark"]);
}

/// The saved file is of format 1 and suite 1, and must give this verdict in every later release.
#[test]
fn a_released_baseline_still_matches_exactly() {
    let summary = Fixture::new().json(
        "bench @scenarios/recipes/eager.yaml --baseline @tests/data/baseline-1.json --threshold 0",
    );
    let saved: serde_json::Value =
        serde_json::from_str(include_str!("../data/baseline-1.json")).unwrap();
    assert_eq!(summary["regressions"], json!([]));
    assert_eq!(
        number(&summary["results"][1]["pod_hours"]),
        number(&saved["results"][1]["pod_hours"])
    );
}

#[test]
fn the_suite_feeds_other_metrics_and_scaled_objects() {
    let on_rps = hpa(json!({"metrics": [pods_metric("rps", 70)]}));
    let fixture = Fixture::with(&[on_rps], "", json!({}));
    fixture.write(
        "cpu.yaml",
        documents(&[hpa(json!({"metrics": [cpu_metric(70)]}))]),
    );
    let ranking = fixture.json("bench m.yaml cpu.yaml")["ranking"].take();
    assert!(
        (number(&ranking[0]["score"]) - number(&ranking[1]["score"])).abs() < 0.1,
        "{ranking}"
    );
    fixture
        .run("bench @scenarios/kafka/manifest.yaml")
        .says(0, &["times the optimum"]);
}

fn manifests(max_replicas: u32, cpu: &str, memory: &str) -> [Value; 2] {
    let requests = json!({"cpu": cpu, "memory": memory});
    let containers = json!([{"name": "app", "resources": {"requests": requests}}]);
    [
        hpa(json!({"maxReplicas": max_replicas})),
        deployment_of(containers),
    ]
}

#[test]
fn harm_fails_the_gate_and_labels_pass_it() {
    let load = trace("cpu", &[(0, 8.0), (900, 12.0), (1800, 12.0)]);
    let fixture = Fixture::with(&manifests(40, "1", "1Gi"), &load, json!({}));
    let mut labelled = manifests(40, "1", "1Gi");
    labelled[0]["metadata"]["labels"] = json!({"team": "shop"});
    for (load, larger_pods, cut_maximum) in [
        ("", "  cost  ", "overload_seconds"),
        ("--scenario s.yaml", "memory request", "maximum changed"),
    ] {
        fixture
            .run(&format!("bench m.yaml --out saved {load}"))
            .says(0, &["times the optimum"]);
        let gate = |objects: &[Value]| {
            let line = format!("bench new.yaml --baseline saved/summary.json {load}");
            fixture.write("new.yaml", documents(objects)).run(&line)
        };
        gate(&manifests(40, "100m", "1Gi")).says(1, &["overload_seconds"]);
        gate(&manifests(40, "8", "8Gi")).says(1, &[larger_pods]);
        gate(&manifests(32, "1", "1Gi")).says(1, &[cut_maximum]);
        if load.is_empty() {
            gate(&manifests(22, "1", "1Gi")).says(1, &["whole-range", "overload_seconds"]);
        }
        gate(&manifests(40, "1", "64Mi")).says(1, &["memory request of app changed"]);
        gate(&labelled).says(0, &["No regression"]);
    }
}

#[test]
fn all_names_the_autoscalers_that_are_new_or_gone() {
    let fixture = Fixture::new();
    let mut objects = manifests(10, "1", "1Gi");
    fixture.write("k8s/web.yaml", documents(&objects));
    fixture.run("bench k8s --all --out saved").says(0, &["web"]);
    let gate = "bench k8s --all --baseline saved/summary.json";
    fixture.run(gate).says(0, &["No regression"]);
    objects[0]["metadata"]["name"] = json!("shop");
    fixture.write("k8s/web.yaml", documents(&objects));
    fixture.run(gate).says(1, &["It is new", "It is gone"]);
    assert!(
        fixture
            .read("results/bench/comment.md")
            .contains("2 changes could not be judged")
    );
}

#[test]
fn a_baseline_of_the_second_suite_still_matches_exactly() {
    let summary = Fixture::new().json(
        "bench @scenarios/recipes/eager.yaml --baseline @tests/data/baseline-2.json --threshold 0",
    );
    let saved: Value = serde_json::from_str(include_str!("../data/baseline-2.json")).unwrap();
    assert_eq!(summary["regressions"], json!([]));
    assert_eq!(summary["unjudged"], json!([]));
    for (index, result) in saved["results"].as_array().unwrap().iter().enumerate() {
        assert_eq!(summary["results"][index]["pod_hours"], result["pod_hours"]);
    }
}

#[test]
fn a_stated_capacity_follows_a_candidates_request() {
    let load = trace("cpu", &[(0, 8.0), (900, 8.0)]);
    let settings = json!({"pods": {"requests": {"cpu": "1"}, "capacity": {"cpu": "900m"}}});
    let fixture = Fixture::with(&manifests(40, "1", "1Gi"), &load, settings);
    fixture.write("small.yaml", documents(&manifests(40, "100m", "1Gi")));
    let results = fixture.json("bench m.yaml small.yaml --scenario s.yaml")["results"].take();
    assert_eq!(results[0]["overload_seconds"], 0.0);
    assert_eq!(results[1]["candidate"], "small");
    assert_eq!(results[1]["overload_seconds"], 900.0);
}

#[test]
fn every_kind_of_autoscaler_passes_against_its_own_baseline() {
    let fixture = Fixture::new();
    for example in ["flash-sale", "kafka", "knative"] {
        let manifest = if example == "knative" {
            "service"
        } else {
            "manifest"
        };
        let command =
            format!("bench @scenarios/{example}/{manifest}.yaml --scenario @scenarios/{example}");
        fixture
            .run(&format!("{command} --out saved"))
            .says(0, &["times the optimum"]);
        let gate = fixture.run(&format!("{command} --baseline saved/summary.json"));
        gate.says(0, &["No regression against the baseline."]);
    }
}
