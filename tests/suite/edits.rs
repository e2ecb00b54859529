//! `tune` changes the autoscaler in a file, and no other value there.

use serde_json::json;

use crate::support::{Fixture, cpu_metric, deployment, hpa, steady_day};

const LIST: &str = include_str!("../data/manifests/list-with-anchor.yaml");

/// Tunes the HPA `web` to a target of 80%, and leaves the workload's strategy alone.
fn tuned(manifest: &str) -> Fixture {
    let sweep = json!({"hpa.metrics[0].resource.target.averageUtilization": [80]});
    let settings = json!({"autoscaler": "web", "sweep": sweep, "guardRails": {"deploy": false}});
    let fixture = Fixture::with(&[], &steady_day(8.0), settings);
    fixture.write("m.yaml", manifest);
    assert_eq!(fixture.json("tune s.yaml --out o")["verdict"], "change");
    fixture
}

#[test]
fn other_objects_keep_their_values_and_their_spelling() {
    let commented = LIST.replace("hostNetwork: no", "hostNetwork: no # mine");
    let merged = commented
        .replacen("  spec:\n", "  spec: &shared\n", 1)
        .replace("    metrics: *ms\n", "    <<: *shared\n");
    for manifest in [commented, merged] {
        let fixture = tuned(&manifest);
        let text = fixture.read("o/recommended.yaml");
        let workload = &manifest[manifest.find("- apiVersion: apps/v1").unwrap()..];
        assert!(text.ends_with(workload), "{text}");
        let autoscalers = &fixture.json("lint o/recommended.yaml")["autoscalers"];
        assert_eq!(autoscalers[0]["spec"]["metrics"], json!([cpu_metric(80)]));
        assert_eq!(autoscalers[1]["spec"]["metrics"], json!([cpu_metric(40)]));
    }
}

#[test]
fn json_objects_in_a_row_stay_json() {
    let fixture = tuned(&format!("{}\n{:#}\n", hpa(json!({})), deployment()));
    let expected = hpa(json!({"metrics": [cpu_metric(80)]}));
    assert_eq!(
        fixture.read("o/recommended.yaml"),
        format!("{expected:#}\n{:#}\n", deployment())
    );
}
