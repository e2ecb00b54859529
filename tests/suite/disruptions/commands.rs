//! Disruptions in each command that simulates.

use serde_json::{Value, json};

use super::{four_pods, rollout_at_60, steady};
use crate::support::{Fixture, column, merged, number};

#[test]
fn a_sweep_varies_a_disruption() {
    let fixture = four_pods("Deployment", json!({}), json!({}));
    let sweep = "sweep s.yaml --out out --disrupt podLoss@60,pods=3";
    let delays = "--vary disruptions[0].podLoss.replacedAfterSeconds=0,100";
    fixture.json(&format!("{sweep} {delays} --vary hpa.maxReplicas=4,5"));
    let overload = column(&fixture.rows("out/sweep.csv"), "overload_seconds");
    assert_eq!(overload[0], "45");
    assert_eq!(overload[2], "145");

    fixture
        .run(&format!(
            "{sweep} --vary disruptions[0].podLoss.atSeconds=60,900"
        ))
        .says(0, &["some configurations"]);
}

#[test]
fn tune_raises_the_maximum_for_lost_pods_and_not_for_a_manual_scale() {
    let raised_max = |flags: &str| {
        let fixture = Fixture::with_hpa(json!({"maxReplicas": 3}), &steady(4.0, 1500), json!({}));
        fixture.json(&format!("tune s.yaml {flags}"))["changes"]["hpa.maxReplicas"].take()
    };
    // A quarter more than the fewest fixed pods that would do, which are 8 and 4.
    let loss = "--disrupt podLoss@600,share=0.5,replacedAfterSeconds=345";
    assert_eq!(raised_max(loss), 10);
    let scale = "--disrupt scale@600,replicas=1 --set objectives.overload_share=0.2";
    assert_eq!(raised_max(scale), 5);
}

#[test]
fn a_plan_counts_surge_pods_against_a_quota_and_finds_headroom_without_them() {
    let fixture = four_pods("Deployment", json!({}), json!({}));
    let plan = "plan s.yaml --no-noise --quota cpu=4";
    fixture.run(plan).says(0, &[]);
    fixture
        .run(&format!("{plan} --disrupt rollout@60"))
        .says(1, &[]);

    let headroom = |flags: &str| fixture.json(&format!("{plan} {flags}"))["headroom"].take();
    assert_eq!(headroom("")[0]["step"], 1);
    assert_eq!(headroom("--disrupt podLoss@0,pods=3"), headroom(""));
}

#[test]
fn a_benchmark_disrupts_the_autoscalers_and_not_the_computed_references() {
    let fixture = four_pods("Deployment", json!({}), json!({}));
    let summary = fixture.json("bench m.yaml --scenario s.yaml --disrupt podLoss@60,pods=3");
    let results = summary["results"].as_array().unwrap();
    let overload = |result: &Value| number(&result["overload_seconds"]);
    let overloads: Vec<_> = results.iter().map(overload).collect();
    assert_eq!(overloads, [45.0, 45.0, 0.0, 0.0]);
}

#[test]
fn a_stated_scale_is_no_foreign_change_and_a_fit_keeps_it() {
    let mut recording = String::from("time,cpu,actual_replicas\n");
    for time in (0..=600).step_by(15) {
        let replicas = if (75..90).contains(&time) { 9 } else { 4 };
        recording += &format!("{time},2,{replicas}\n");
    }
    let fixture = four_pods("Deployment", json!({}), json!({}));
    fixture.write("t.csv", recording);
    let foreign = |line: &str| fixture.json(line)["foreign_changes"].take();
    assert_eq!(foreign("backtest s.yaml").as_array().unwrap().len(), 1);
    let stated = "backtest s.yaml --fit --out out --disrupt scale@70,replicas=9";
    assert_eq!(foreign(stated), json!([]));
    assert_eq!(fixture.json("run out/fitted.yaml")["peak_replicas"], 9);
}

#[test]
fn the_flag_adds_to_each_scenario_of_a_fleet() {
    let fixture = four_pods("Deployment", json!({}), json!({}));
    let files = json!({"manifests": "../m.yaml", "trace": "../t.csv"});
    fixture.write("fleet/a.yaml", files.to_string());
    fixture.write("fleet/b.yaml", merged(files, rollout_at_60()).to_string());
    fixture.json("run fleet --all --out out --disrupt rollout@300");
    // Each rollout has one surge pod for 90 s.
    for (name, pod_seconds) in [("a", 2490.0), ("b", 2580.0)] {
        let summary = fixture.read_json(&format!("out/{name}/summary.json"));
        assert_eq!(summary["pod_hours"], pod_seconds / 3600.0);
    }
}
