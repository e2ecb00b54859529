//! `plan` for several services: totals, quotas and shared node pools.

use serde_json::{Value, json};

use crate::support::{Fixture, deployment_of, documents, hpa, merged};

/// Writes `NAME.yaml`, a service whose pods request `cores` and are kept half busy. `load` has
/// the cores in use from each hour on, counted from midnight on 5 January 2026.
fn add_service(fixture: &Fixture, name: &str, cores: u32, load: &[(u32, f64)], settings: Value) {
    let requests = json!({"cpu": cores.to_string(), "memory": "1Gi"});
    let pods = deployment_of(json!([{"name": "app", "resources": {"requests": requests}}]));
    let mut trace = "time,cpu\n".to_owned();
    for (hour, used) in load {
        trace += &format!("2026-01-{:02}T{:02}:00Z,{used}\n", 5 + hour / 24, hour % 24);
    }
    let scenario = json!({
        "manifests": format!("{name}-k8s.yaml"),
        "trace": format!("{name}.csv"),
        "objectives": {"overload_share": 0.5},
    });
    fixture.write(
        &format!("{name}-k8s.yaml"),
        documents(&[hpa(json!({})), pods]),
    );
    fixture.write(&format!("{name}.csv"), trace);
    fixture.write(
        &format!("{name}.yaml"),
        merged(scenario, settings).to_string(),
    );
}

fn steady(used: f64) -> [(u32, f64); 2] {
    [(0, used), (4, used)]
}

fn on_pool(name: &str) -> Value {
    json!({"nodes": {"pool": name, "allocatable": {"cpu": "8", "memory": "32Gi"}}})
}

/// Four pods of 3 cores and some of 1 core, on nodes of 8 cores.
fn large_and_small(small_pods: u32) -> Fixture {
    let fixture = Fixture::new();
    add_service(&fixture, "large", 3, &steady(6.0), on_pool("main"));
    add_service(
        &fixture,
        "small",
        1,
        &steady(f64::from(small_pods) / 2.0),
        on_pool("main"),
    );
    fixture
}

const BOTH: &str = "plan small.yaml large.yaml --no-noise";

#[test]
fn a_fleet_is_aligned_by_the_clock() {
    let fixture = Fixture::with_hpa(json!({}), "", json!({}));
    // Each needs 20 pods in its busy hour and 2 otherwise. Those hours would coincide if the traces
    // began together.
    for (name, first_hour) in [("a", 0), ("b", 2)] {
        let mut load = "time,cpu\n".to_owned();
        for (hours, cores) in [(0, 1), (3, 10), (4, 1), (9, 1)] {
            load += &format!("2026-01-05T{:02}:00Z,{cores}\n", first_hour + hours);
        }
        let scenario = json!({
            "manifests": "m.yaml",
            "trace": format!("{name}.csv"),
            "objectives": {"overload_share": 0.5},
        });
        fixture.write(&format!("{name}.csv"), load);
        fixture.write(&format!("{name}.yaml"), scenario.to_string());
    }
    let cores = &fixture.json("plan a.yaml b.yaml --no-noise")["fleet"][0]["cores"];
    assert_eq!(cores["coincident_peak_p95"], 22.0);
    assert_eq!(cores["sum_of_peaks_p95"], 40.0);
    assert_eq!(cores["sum_at_max_replicas"], 200.0);
    fixture
        .run("plan a.yaml b.yaml --no-noise --quota cpu=22,memory=22Gi --verbose")
        .says(0, &["the 7h that all the traces share"]);
    fixture
        .run("plan a.yaml b.yaml --no-noise --quota cpu=21")
        .says(1, &["The quota is exceeded"]);
}

#[test]
fn a_shared_pool_packs_pods_of_different_sizes() {
    let fixture = large_and_small(2);
    let nodes_with =
        |flags: &str| fixture.json(&format!("{BOTH} {flags}"))["fleet"][0]["nodes"].clone();
    // 3 + 3, and 3 + 3 + 1 + 1. The large pods take the room of two nodes, and the small of a quarter.
    let shared = nodes_with("");
    assert_eq!(shared["coincident_peak_p95"], 2.0);
    let part = shared["contributions"]["small"].as_f64().unwrap();
    assert!((part - 2.0 * 0.25 / 2.25).abs() < 1e-9);
    // 100 large pods fill 50 nodes, and the last has room for 2 small ones. The other 98 take 13.
    assert_eq!(shared["sum_at_max_replicas"], 63.0);
    for (setting, nodes) in [
        ("pool=null", 3.0),
        // Three spare large pods make seven: 3 + 3 three times, and 3 + 1 + 1.
        ("sparePods=3", 4.0),
        ("minNodes=5", 5.0),
        ("maxPods=1", 6.0),
        ("allocatable.memory=2Gi", 3.0),
    ] {
        let total = nodes_with(&format!("--set nodes.{setting}"));
        assert_eq!(total["coincident_peak_p95"], nodes, "{setting}");
    }
}

#[test]
fn a_pool_that_holds_each_service_but_not_both_is_too_small() {
    let fixture = large_and_small(3);
    fixture
        .run(&format!("{BOTH} --set nodes.maxNodes=3"))
        .says(0, &[]);
    let command = format!("{BOTH} --set nodes.maxNodes=2");
    fixture
        .run(&command)
        .says(1, &["too small", "maxNodes allows 2 nodes", "need 3 nodes"]);
    let stdout = fixture.run(&command).stdout;
    assert!(
        stdout.starts_with("Today's settings miss the objectives"),
        "{stdout}"
    );
    assert_eq!(
        fixture.json(&command)["futures"][0]["meets_objectives"],
        false
    );
    let pool = &fixture.json(&command)["fleet"][0]["pools"]["main"];
    assert_eq!(pool["fits"], false);
    assert_eq!(pool["runs_out_seconds"], 0);
}

#[test]
fn a_shared_pool_keeps_its_nodes_for_the_scale_down_delay() {
    let fixture = Fixture::new();
    // The pool has 16 + 8 pods on 3 nodes for an hour, and then 2 + 2 on one.
    add_service(
        &fixture,
        "a",
        1,
        &[(0, 8.0), (1, 1.0), (4, 1.0)],
        on_pool("main"),
    );
    add_service(
        &fixture,
        "b",
        1,
        &[(0, 4.0), (1, 1.0), (4, 1.0)],
        on_pool("main"),
    );
    // An hour later, a service on other nodes goes from one node to two.
    add_service(
        &fixture,
        "c",
        1,
        &[(0, 4.0), (2, 8.0), (4, 8.0)],
        on_pool("other"),
    );
    for (delay, nodes) in [(600, 4.0), (7200, 5.0)] {
        let command = format!(
            "plan a.yaml b.yaml c.yaml --no-noise --set nodes.scaleDownDelaySeconds={delay}"
        );
        let total = &fixture.json(&command)["fleet"][0]["nodes"];
        assert_eq!(total["coincident_peak_p95"], nodes, "{delay}");
    }
}

#[test]
fn a_shared_pool_must_be_described_alike() {
    let fixture = large_and_small(2);
    let with_nodes = |nodes: Value| {
        let settings = json!({"nodes": merged(on_pool("main")["nodes"].clone(), nodes)});
        add_service(&fixture, "small", 1, &steady(1.0), settings);
        fixture.run(BOTH)
    };
    with_nodes(json!({"maxPods": 110})).says(0, &[]);
    with_nodes(json!({"maxPods": 30})).says(
        2,
        &["nodes.maxPods of the pool `main` is 30 in small, but 110 in large"],
    );
    with_nodes(json!({"allocatable": {"cpu": "4"}})).says(2, &["nodes.allocatable.cpu"]);
}

#[test]
fn a_quota_must_hold_with_the_bounds_to_ship() {
    let fixture = Fixture::new();
    // It wants 16 pods, and gets by on its maximum of 10.
    add_service(
        &fixture,
        "capped",
        1,
        &steady(8.0),
        json!({"set": {"hpa.maxReplicas": 10}}),
    );
    add_service(&fixture, "other", 1, &steady(1.0), json!({}));
    let command = "plan capped.yaml other.yaml --no-noise --quota cpu=15";
    let cores = &fixture.json(command)["fleet"][0]["cores"];
    assert_eq!(cores["coincident_peak_p95"], 12.0);
    assert_eq!(cores["fits"], true);
    assert_eq!(cores["planned_coincident_peak_p95"], 18.0);
    assert_eq!(cores["planned_fits"], false);
    fixture
        .run(command)
        .says(1, &["runs out at once, with the bounds to ship"]);
}

#[test]
fn one_service_runs_out_of_its_quota_on_a_date() {
    let fixture = Fixture::new();
    // Three steady days end on 8 January. The sale then needs 12 pods at the least, in place of 8.
    let load: Vec<(u32, f64)> = (0..=72).map(|hour| (hour, 4.0)).collect();
    add_service(&fixture, "shop", 1, &load, json!({}));
    let command =
        "plan shop.yaml --no-noise --event name=sale,at=2026-01-10T12:00Z,size=3,length=1h";
    let over = format!("{command} --quota cpu=10");
    fixture
        .run(&over)
        .says(1, &["The quota of 10 cores runs out on 10 January 2026"]);
    let futures = &fixture.json(&over)["fleet"];
    assert_eq!(futures[0]["cores"]["runs_out_at"], Value::Null);
    let time = |key: &str| futures[1]["cores"][key].as_str().unwrap();
    // Today's autoscaler reacts to the sale, and the plan raises the minimum before it.
    assert!(("2026-01-10T12:00:00Z".."2026-01-10T12:10:00Z").contains(&time("runs_out_at")));
    assert!(
        ("2026-01-10T11:00:00Z".."2026-01-10T12:00:00Z").contains(&time("planned_runs_out_at"))
    );
    let within = fixture.run(&format!("{command} --quota cpu=40"));
    assert!(within.stdout.contains("The quota of 40 cores holds until"));
}

#[test]
fn gpus_fill_a_shared_pool() {
    let fixture = Fixture::new();
    let mut settings = on_pool("main");
    settings["nodes"]["allocatable"]["gpu"] = json!(2);
    settings["pods"] = json!({"capacity": {"cpu": 1}});
    for name in ["a", "b"] {
        add_service(&fixture, name, 1, &steady(1.5), settings.clone());
        let resources = json!({"requests": {"cpu": "1"}, "limits": {"nvidia.com/gpu": 1}});
        let pods = deployment_of(json!([{"name": "app", "resources": resources}]));
        fixture.write(
            &format!("{name}-k8s.yaml"),
            documents(&[hpa(json!({})), pods]),
        );
    }
    // By their CPU, the six pods would fit on one node.
    let nodes = &fixture.json("plan a.yaml b.yaml --no-noise")["fleet"][0]["nodes"];
    assert_eq!(nodes["coincident_peak_p95"], 3.0);
}
