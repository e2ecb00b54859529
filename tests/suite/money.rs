//! Sweeps and fleets are ranked by what is paid for.

use serde_json::{Value, json};

use crate::support::{Fixture, column, deployment, deployment_of, hpa};

const HOUR: &str = "time,cpu\n0,2\n1800,2\n";

#[track_caller]
fn assert_near(found: f64, expected: f64) {
    assert!((found - expected).abs() < 1e-6, "{found} for {expected}");
}

fn fixed_at(replicas: i64) -> Value {
    hpa(json!({"minReplicas": replicas, "maxReplicas": replicas}))
}

#[test]
fn each_row_of_a_sweep_is_priced_at_its_own_requests_and_prices() {
    let prices = json!({"prices": {"coreHour": 1, "gibHour": 0.5}});
    let fixture = Fixture::with_hpa(json!({}), HOUR, prices);
    let outcome = fixture.run(
        "sweep s.yaml --out o --vary pods.requests.cpu=1,4 --vary hpa.minReplicas=1,9,200 \
         --vary prices.coreHour=1,3",
    );
    outcome.says(0, &["Of 8 configurations"]);
    let csv = fixture.read("o/sweep.csv");
    assert!(csv.lines().next().unwrap().ends_with(",pareto,cost"));
    for row in fixture.rows("o/sweep.csv") {
        let number = |name: &str| row[name].parse::<f64>().unwrap();
        let price = number("pods.requests.cpu") * number("prices.coreHour") + 0.5;
        assert_near(number("cost"), number("pod_hours") * price);
    }
}

#[test]
fn the_front_prefers_more_small_pods_to_a_dearer_large_one() {
    let fixture = Fixture::with_hpa(json!({}), HOUR, json!({}));
    let summary = fixture.json("sweep s.yaml --vary pods.requests.cpu=16,1");
    assert_eq!(summary["front"][0]["settings"]["pods.requests.cpu"], 1);
    assert!(summary["assumptions"].to_string().contains("costs 0.04"));
}

#[test]
fn pods_without_a_price_are_ranked_by_pod_hours() {
    let free = json!({"prices": {"coreHour": 0, "gibHour": 0}});
    let fixture = Fixture::with_hpa(json!({}), HOUR, free);
    let summary = fixture.json("sweep s.yaml --out o --vary hpa.minReplicas=9,5");
    assert_eq!(summary["front"][0]["settings"]["hpa.minReplicas"], 5);
    assert_eq!(column(&fixture.rows("o/sweep.csv"), "cost"), ["", ""]);
}

#[test]
fn every_kind_of_sidecar_is_paid_for() {
    let container = |name: &str| json!({"name": name, "resources": {"requests": {"cpu": "1"}}});
    let mut native = container("native");
    native["restartPolicy"] = json!("Always");
    let mut workload = deployment_of(json!([container("app"), container("proxy")]));
    let template = &mut workload["spec"]["template"];
    template["spec"]["initContainers"] = json!([container("setup"), native]);
    template["metadata"] = json!({"labels": {"sidecar.istio.io/inject": "true"}});
    let prices = json!({"prices": {"coreHour": 1, "gibHour": 0}});
    let fixture = Fixture::with(&[fixed_at(4), workload], HOUR, prices);
    let summary = fixture.json("sweep s.yaml --vary hpa.minReplicas=4");
    let pod_hours = summary["current"]["pod_hours"].as_f64().unwrap();
    // Istio's proxy requests 100m.
    assert_near(summary["current_cost"].as_f64().unwrap(), pod_hours * 3.1);
}

#[test]
fn a_fleet_is_ranked_and_added_up_over_equal_periods() {
    let fixture = Fixture::with(&[fixed_at(4), deployment()], HOUR, json!({}));
    fixture
        .write("long.csv", "time,cpu\n0,2\n18000,2\n")
        .write("f/long.yaml", "manifests: ../m.yaml\ntrace: ../long.csv")
        .write(
            "f/short.yaml",
            "manifests: ../m.yaml\ntrace: ../t.csv\nprices: {coreHour: 0.1, gibHour: 0}",
        );
    let summary = fixture.json("run --all f --out o");
    assert_eq!(
        column(&fixture.rows("o/fleet.csv"), "name"),
        ["short", "long"]
    );
    let total = summary["total"]["cost_per_30_days"].as_f64().unwrap();
    assert_near(total, 4.0 * 720.0 * (0.1 + 0.045));
    fixture
        .run("run --all f --out o --verbose")
        .says(0, &["cost 418 a month", "0.005, by default", "as stated"]);
}

#[test]
fn a_fleet_saves_what_its_members_save() {
    let fixture = Fixture::with_hpa(json!({"minReplicas": 20}), HOUR, json!({}));
    let fleet = fixture.json("tune --all s.yaml --out o");
    let member = fixture.read_json("o/web/summary.json");
    let cost = |side: &str| member[side]["cost"].as_f64().unwrap();
    assert!(cost("after") < cost("before"));
    let saving = fleet["autoscalers"][0]["saving"].as_f64().unwrap();
    assert_near(saving, cost("before") - cost("after"));
}

#[test]
fn a_fleet_names_a_scaled_job_once() {
    let job = json!({"kind": "ScaledJob", "metadata": {"name": "batch"}});
    let fixture = Fixture::with(&[fixed_at(4), deployment(), job], HOUR, json!({}));
    let outcome = fixture.run("run --all s.yaml");
    assert_eq!(outcome.stderr.matches("ScaledJob").count(), 1);
}
