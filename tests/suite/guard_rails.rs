//! The guard rails of `tune`: each binds by default, and its key lifts it.

use serde_json::{Value, json};

use crate::support::{
    Fixture, cpu_metric, deployment, deployment_of, hpa, merged, number, steady_day, trace,
};

const TARGET: &str = "hpa.metrics[0].resource.target.averageUtilization";

fn labelled_deployment() -> Value {
    let mut deployment = deployment();
    deployment["spec"]["template"]["metadata"] = json!({"labels": {"app": "web"}});
    deployment
}

fn budget(app: &str, rule: Value) -> Value {
    json!({
        "apiVersion": "policy/v1",
        "kind": "PodDisruptionBudget",
        "metadata": {"name": "web"},
        "spec": merged(json!({"selector": {"matchLabels": {"app": app}}}), rule),
    })
}

/// The summary of `tune`, and the spec that it recommends.
fn tuned(fixture: &Fixture) -> (Value, Value) {
    let summary = fixture.json("tune s.yaml --out o");
    let spec = fixture.json("lint o/recommended.yaml")["autoscalers"][0]["spec"].take();
    (summary, spec)
}

fn target(spec: &Value) -> f64 {
    number(&spec["metrics"][0]["resource"]["target"]["averageUtilization"])
}

fn rail<'a>(summary: &'a Value, name: &str) -> &'a Value {
    let mut rails = summary["guard_rails"].as_array().unwrap().iter();
    rails.find(|rail| rail["rail"] == name).unwrap()
}

#[test]
fn the_minimum_leaves_a_disruption_budget_room_for_one_eviction() {
    let minimum = |budget: Value, settings: Value| {
        let objects = [
            hpa(json!({"minReplicas": 12})),
            labelled_deployment(),
            budget,
        ];
        let (_, spec) = tuned(&Fixture::with(&objects, &steady_day(0.3), settings));
        spec["minReplicas"].clone()
    };
    let four = json!({"minAvailable": 4});
    assert_eq!(minimum(budget("web", four.clone()), json!({})), 5);
    assert_eq!(
        minimum(budget("web", json!({"minAvailable": "85%"})), json!({})),
        7
    );
    assert_eq!(minimum(budget("other", four.clone()), json!({})), 2);
    let lifted = json!({"guardRails": {"disruptionBudget": false}});
    assert_eq!(minimum(budget("web", four), lifted), 2);
}

#[test]
fn a_minimum_that_blocks_drains_today_is_raised_and_the_rail_is_priced() {
    let objects = [
        hpa(json!({"minReplicas": 4})),
        labelled_deployment(),
        budget("web", json!({"minAvailable": 4})),
    ];
    let fixture = Fixture::with(&objects, &steady_day(0.3), json!({}));
    let (summary, spec) = tuned(&fixture);
    assert_eq!(spec["minReplicas"], 5);
    assert_eq!(
        summary["rails_broken_today"][0]["rail"],
        "disruption_budget"
    );
    // Two pods would do in place of five.
    let share = number(&rail(&summary, "disruption_budget")["share_of_cost"]);
    assert!((share - 0.6).abs() < 0.01, "{share}");
    let phrases = [
        "blocks node drains",
        "m.yaml",
        "guardRails.disruptionBudget",
        "Lifting it",
    ];
    fixture
        .run("tune s.yaml --out o --verbose")
        .says(0, &phrases);
}

#[test]
fn the_zone_loss_score_takes_away_the_largest_zone() {
    // Of 7 pods, a zone of three holds 3, and 4 cores are left.
    let fixed = json!({"minReplicas": 7, "maxReplicas": 7});
    let load = trace(
        "cpu",
        &[(0, 4.0), (1000, 4.1), (2000, 4.0), (3000, 1.0), (4000, 1.0)],
    );
    let share = |settings: Value| {
        let fixture = Fixture::with_hpa(fixed.clone(), &load, settings);
        fixture.json("run s.yaml --out o")["zone_loss_overload_share"].take()
    };
    assert_eq!(share(json!({"zones": 3})), 0.25);
    assert_eq!(share(json!({"zones": 2})), 0.75);
    assert_eq!(share(json!({})), Value::Null);
}

#[test]
fn pods_that_are_spread_over_zones_keep_the_room_to_lose_one() {
    let mut spread = deployment();
    spread["spec"]["template"]["spec"]["topologySpreadConstraints"] =
        json!([{"maxSkew": 1, "topologyKey": "topology.kubernetes.io/zone"}]);
    let objects = [hpa(json!({"metrics": [cpu_metric(30)]})), spread];
    let after = |settings: Value| {
        let (mut summary, _) = tuned(&Fixture::with(&objects, &steady_day(19.5), settings));
        summary["after"].take()
    };
    let kept = after(json!({}));
    assert_eq!(kept["zone_loss_overload_share"], 0.0);
    // 30 pods are the fewest of which 20 are left.
    assert_eq!(kept["peak_replicas"], 30);
    let lifted = after(json!({"guardRails": {"zoneLossOverloadShare": 1}}));
    assert_eq!(lifted["zone_loss_overload_share"], 1.0);
    assert!(number(&lifted["cost"]) < number(&kept["cost"]));

    let (_, spec) = tuned(&Fixture::with(&objects, &steady_day(0.1), json!({})));
    assert_eq!(spec["minReplicas"], 3);
}

#[test]
fn a_target_goes_above_80_percent_only_with_evidence_or_leave() {
    let tuned_target = |settings: Value| {
        let (_, spec) = tuned(&Fixture::with_hpa(json!({}), &steady_day(50.0), settings));
        target(&spec)
    };
    assert_eq!(tuned_target(json!({})), 80.0);
    assert_eq!(
        tuned_target(json!({"guardRails": {"maxUtilization": 70}})),
        70.0
    );
    assert_eq!(
        tuned_target(json!({"pods": {"capacity": {"cpu": 1}}})),
        90.0
    );
}

#[test]
fn a_runaway_deploy_is_cured() {
    let summary = Fixture::new().json("tune @scenarios/runaway-deploy --out o");
    let deploy = |side: &str| &summary[side]["resilience"]["deploy"];
    assert_eq!(deploy("before")["runs_away"], true);
    assert_eq!(deploy("after")["runs_away"], false);
}

#[test]
fn a_saving_that_would_overload_a_deploy_comes_with_a_safe_strategy() {
    let tuned_with = |settings: Value| {
        let fixture = Fixture::with_hpa(json!({}), &steady_day(40.0), settings);
        fixture.json("tune s.yaml --out o")
    };
    let overload =
        |summary: &Value| number(&summary["after"]["resilience"]["deploy"]["overload_seconds"]);
    // At 80%, the default strategy's 25% of unavailable pods are more than there are to spare.
    let safe = tuned_with(json!({}));
    assert_eq!(safe["changes"][TARGET], 80);
    assert_eq!(safe["changes"]["pods.rollingUpdate"]["maxUnavailable"], 0);
    assert_eq!(overload(&safe), 0.0);
    let lifted = tuned_with(json!({"guardRails": {"deploy": false}}));
    assert!(overload(&lifted) > 0.0);
}

/// The application requests a core, and the proxy requests `proxy_request`.
fn with_proxy(proxy_request: &str, proxy_cores: f64, settings: Value) -> Fixture {
    let container = |name, cpu| json!({"name": name, "resources": {"requests": {"cpu": cpu}}});
    let containers = json!([container("app", "1"), container("proxy", proxy_request)]);
    let objects = [
        hpa(json!({"metrics": [cpu_metric(20)]})),
        deployment_of(containers),
    ];
    let mut load = "time,cpu,cpu:proxy\n".to_owned();
    for time in [0, 43_200, 86_400] {
        load += &format!("{time},10,{proxy_cores}\n");
    }
    Fixture::with(&objects, &load, settings)
}

#[test]
fn a_sidecar_stays_within_its_own_request() {
    let (kept, _) = tuned(&with_proxy("100m", 3.0, json!({})));
    assert_eq!(kept["after"]["sidecar_overload_share"], 0.0);
    assert!(number(&kept["after"]["peak_replicas"]) >= 30.0);
    let lifted = json!({"guardRails": {"sidecars": false}});
    let (lifted, _) = tuned(&with_proxy("100m", 3.0, lifted));
    assert_eq!(lifted["after"]["sidecar_overload_share"], 1.0);
}

#[test]
fn a_sidecar_that_dilutes_the_target_is_named() {
    let says = |fixture: Fixture| {
        let outcome = fixture.run("tune s.yaml --out o");
        format!("{}{}", outcome.stdout, outcome.stderr).contains("ContainerResource")
    };
    assert!(says(with_proxy("1", 0.1, json!({}))));
    assert!(!says(with_proxy("100m", 1.0, json!({}))));
}

#[test]
fn a_small_saving_does_not_buy_many_more_scale_events() {
    // A dip of ten minutes every hour, which today's long window sits out.
    let samples: Vec<_> = (0..144)
        .map(|step| (step * 600, if step % 6 == 3 { 6.0 } else { 10.0 }))
        .collect();
    let window = "hpa.behavior.scaleDown.stabilizationWindowSeconds";
    let spec = json!({"behavior": {"scaleDown": {"stabilizationWindowSeconds": 900}}});
    let verdict = |rails: Value| {
        let settings = json!({"sweep": {window: [60, 900]}, "guardRails": rails});
        let fixture = Fixture::with_hpa(spec.clone(), &trace("cpu", &samples), settings);
        fixture.json("tune s.yaml --out o")["verdict"].take()
    };
    assert_eq!(verdict(json!({})), "keep");
    assert_eq!(verdict(json!({"scaleEventsRise": 1000})), "change");
}

#[test]
fn a_request_that_is_far_too_small_is_not_hidden_with_more_pods() {
    let containers = json!([{"name": "app", "resources": {"requests": {"cpu": "100m"}}}]);
    let objects = [hpa(json!({"maxReplicas": 10})), deployment_of(containers)];
    let fixture = Fixture::with(&objects, &steady_day(5.0), json!({}));
    fixture.run("tune s.yaml --out o").says(1, &["request"]);
    assert_eq!(fixture.read_json("o/summary.json")["changes"], json!({}));
}

#[test]
fn a_rail_out_of_range_is_refused() {
    let settings = json!({"guardRails": {"zoneLossOverloadShare": 5}});
    let fixture = Fixture::with_hpa(json!({}), &steady_day(1.0), settings);
    fixture
        .run("tune s.yaml")
        .says(2, &["guardRails.zoneLossOverloadShare"]);
}
