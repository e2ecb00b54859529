//! `run` and `explain`.

use serde_json::{Value, json};

use crate::support::{
    Fixture, average_value, cpu_metric, deployment_of, external_metric, hpa, outage, trace,
};

/// Two pods at their target meet three times the load at 300 s. Four more are ordered at 300 s, and
/// Ready at 345 s.
fn step(spec: Value, settings: Value) -> Fixture {
    Fixture::with_hpa(
        spec,
        &trace("cpu", &[(0, 1.0), (300, 3.0), (900, 3.0)]),
        settings,
    )
}

#[test]
fn scores_a_step_worked_by_hand() {
    let fixture = step(
        json!({"behavior": {}}),
        json!({"prices": {"coreHour": 3, "gibHour": 0.6}}),
    );
    let summary = fixture.json("run s.yaml --svg");
    let expected = json!({
        "pod_hours": 4200.0 / 3600.0,
        "overload_seconds": 45,
        "overload_share": 0.05,
        "longest_overload_seconds": 45,
        "throttled_seconds": 0,
        "unserved_share": 45.0 / 2100.0,
        "scale_events": 1,
        "reversals": 0,
        "pods_started": 4,
        "peak_replicas": 6,
        "seconds_at_max": 0,
        "optimum_pod_hours": (255.0 + 3.0 * 645.0) / 3600.0,
        "cost": 3.6 * (4200.0 / 3600.0),
        "main_cause": "startup",
    });
    for (key, value) in expected.as_object().unwrap() {
        assert_eq!(&summary[key], value, "{key}");
    }
    assert_eq!(fixture.read_json("results/s/summary.json"), summary);
    let row = &fixture.rows("results/s/timeline.csv")[20];
    assert_eq!(
        ["time", "demand_cpu", "utilization_cpu", "desired"].map(|column| row[column].as_str()),
        ["300", "3", "150", "6"]
    );
    assert!(
        std::fs::read(fixture.path("results/s/replicas.png"))
            .unwrap()
            .starts_with(b"\x89PNG")
    );
    assert!(
        fixture
            .read("results/s/replicas.svg")
            .contains("Utilization: cpu")
    );
}

#[test]
fn a_missed_objective_exits_1_and_gives_the_score_and_its_limit() {
    let fixture = step(json!({}), json!({"objectives": {"overload_seconds": 30}}));
    fixture
        .run("run s.yaml")
        .says(1, &["it is overloaded for 45s, and the limit is 30s"]);
    fixture
        .run("run s.yaml --set objectives.overload_seconds=45 --markdown")
        .says(0, &["### hpasim run: web", "It meets its objectives"]);
}

#[test]
fn flags_stand_for_a_scenario() {
    let fixture = Fixture::with(
        &[hpa(json!({}))],
        &trace("requests", &[(0, 100.0), (300, 300.0), (900, 300.0)]),
        json!({}),
    );
    fixture
        .run("run -f m.yaml --trace t.csv --signal cpu=requests")
        .says(2, &["--request cpu=500m"]);
    fixture
        .run("run -f m.yaml --trace t.csv --request cpu=1")
        .says(
            2,
            &[
                "nothing supplies the signal `cpu`",
                "`requests`",
                "--signal",
            ],
        );
    let flags = "--request cpu=1 --signal cpu=requests --scale cpu=0.01 --from 5m --to 600";
    let summary = fixture.json(&format!("run -f m.yaml --trace t.csv {flags}"));
    assert_eq!(summary["duration_seconds"], 300);
    assert_eq!(summary["pod_hours"], 0.5);
    assert!(fixture.path("results/web/report.html").exists());
}

#[test]
fn each_cause_of_overload_is_told_apart() {
    let up = |rules: Value| json!({"behavior": {"scaleUp": rules}});
    let cases = [
        (json!({"maxReplicas": 2}), json!({}), "max_replicas"),
        (
            up(json!({"stabilizationWindowSeconds": 200})),
            json!({}),
            "scale_up_window",
        ),
        (
            up(json!({"selectPolicy": "Disabled"})),
            json!({}),
            "scale_up_policy",
        ),
        (
            json!({}),
            json!({"metrics": {"delaySeconds": 120}}),
            "stale_readings",
        ),
        (
            json!({}),
            json!({"metrics": {"outages": [outage("cpu", 290..600)]}}),
            "failed_metric",
        ),
        (
            json!({"metrics": [cpu_metric(95)]}),
            json!({"pods": {"limits": {"cpu": 1}}}),
            "limit_hides_load",
        ),
        (
            json!({"metrics": [cpu_metric(90)]}),
            json!({"initialReplicas": 2, "controller": {"tolerance": 0.7}}),
            "tolerance",
        ),
        (
            json!({"metrics": [cpu_metric(80)]}),
            json!({
                "initialReplicas": 2,
                "pods": {"containers": {"proxy": {"requests": {"cpu": 1}}}},
            }),
            "sidecar",
        ),
        (
            json!({}),
            json!({"nodes": {"allocatable": {"cpu": 2}, "maxNodes": 1}}),
            "nodes",
        ),
    ];
    for (spec, settings, cause) in cases {
        assert_eq!(
            step(spec, settings).json("explain s.yaml")["overloads"][0]["cause"],
            cause
        );
    }
}

#[test]
fn waste_is_put_down_to_the_window_and_the_minimum() {
    let fixture = Fixture::with_hpa(
        json!({}),
        &trace("cpu", &[(0, 4.0), (300, 1.0), (3000, 1.0)]),
        json!({}),
    );
    assert_eq!(
        fixture.json("explain s.yaml")["waste"],
        json!([{
            "from_seconds": 300,
            "to_seconds": 585,
            "most_pods": 6,
            "cause": "scale_down_window",
        }])
    );
    assert_eq!(
        fixture.json("explain s.yaml --set hpa.minReplicas=6")["waste"][0]["cause"],
        "min_replicas"
    );
    fixture.run("explain s.yaml --at 400").says(
        0,
        &[
            "At 0:06:30 the HPA keeps 8",
            "12% of the request over 8 pods, target 50%",
            "still holds 8, recommended 1m 45s ago",
            "ScaleDownStabilized",
        ],
    );
    fixture
        .run("explain s.yaml --at 2h")
        .says(2, &["outside the run"]);
}

#[test]
fn pods_wait_for_a_node_and_an_empty_node_leaves() {
    let nodes =
        json!({"allocatable": {"cpu": 2}, "startupSeconds": 100, "scaleDownDelaySeconds": 200});
    let load = trace("cpu", &[(0, 1.0), (300, 3.0), (600, 1.0), (1800, 1.0)]);
    let summary = Fixture::with_hpa(json!({"behavior": {}}), &load, json!({"nodes": nodes}))
        .json("run s.yaml");
    // Two nodes are ordered at 300 s. Their pods go at 885 s, and they follow at 1085 s.
    assert_eq!(summary["overload_seconds"], 145);
    assert_eq!(summary["peak_nodes"], 3);
    assert_eq!(summary["node_hours"], (1800.0 + 2.0 * 785.0) / 3600.0);
}

#[test]
fn an_input_is_never_overwritten() {
    let fixture = step(json!({}), json!({}));
    let original = fixture.read("t.csv");
    fixture
        .write("timeline.csv", &original)
        .run("run s.yaml --trace timeline.csv --out .")
        .says(2, &["is an input"]);
    fixture
        .run("trace convert t.csv --out t.csv")
        .says(2, &["is an input"]);
    assert_eq!(fixture.read("timeline.csv"), original);
    assert_eq!(fixture.read("t.csv"), original);
    assert!(!fixture.path("summary.json").exists());
}

#[test]
fn a_users_text_stays_text() {
    let name = "=x</script><b>\u{1b}[31m|";
    let metric = external_metric("jobs", average_value(1));
    let mut autoscaler = hpa(json!({"metrics": [metric]}));
    autoscaler["metadata"]["name"] = name.into();
    let fixture = Fixture::with(
        &[autoscaler, deployment_of(json!([{"name": "app"}]))],
        &trace("jobs", &[(0, 1.0), (60, 2.0)]),
        json!({"description": name}),
    );
    let outcome = fixture.run("run s.yaml --svg --out o");
    outcome.says(0, &["=x"]);
    assert!(!outcome.stdout.contains('\u{1b}'));
    assert!(!outcome.stderr.contains('\u{1b}'));
    for text in [
        fixture.read("o/report.html"),
        fixture.read("o/replicas.svg"),
        fixture.run("run s.yaml --markdown").stdout,
    ] {
        assert!(text.contains("=x"));
        assert!(!text.contains("<b>"));
    }
    fixture.write("f.csv", "time,=1+1\n0,1\n1,2\n");
    let converted = fixture.run("trace convert f.csv").stdout;
    assert!(converted.starts_with("time,'=1+1\n"));
}

#[test]
fn mistakes_name_their_place_and_limits_are_stated() {
    let fixture = step(json!({}), json!({}));
    fixture.write(
        "typo.yaml",
        "manifests: [m.yaml]\ntrace: t.csv\npods:\n  startupSecond: 5\n",
    );
    fixture
        .run("run typo.yaml")
        .says(2, &["typo.yaml:4", "pods.startupSecond", "startupSeconds"]);
    fixture
        .run("run s.yaml --set hpa.maxReplicas=99999999999")
        .says(2, &["2147483647"]);
    fixture
        .run("run s.yaml --set objectives.overload=1")
        .says(2, &["is none of: pod_hours"]);
    fixture
        .run("run s.yaml --set objectives.reversals='3'")
        .says(0, &["meets its objectives"]);
    fixture
        .run("run s.yaml --set hpa.metrics[0]=null")
        .says(2, &["leaves no metric"]);
    fixture
        .run("run s.yaml --set pods.limits.cpu=100m")
        .says(2, &["above its limit of 100m"]);
    fixture
        .run("run s.yaml --request cpu=500")
        .says(0, &["nothing to one pod"]);
    fixture
        .run("run s.yaml --signal actual_replicas=cpu --scale actual_replicas=1e7")
        .says(2, &["no count of replicas"]);
    fixture
        .run("run s.yaml --set hpa.minReplica=2")
        .says(2, &["unknown field"]);
    fixture
        .write("long.csv", "time,cpu\n0,1\n290000000,1\n")
        .run("run s.yaml --trace long.csv --set controller.syncPeriodSeconds=1")
        .says(2, &["limit of 20000000"]);
    fixture
        .write("huge.csv", "time,cpu\n0,1e300\n9,1\n")
        .run("run s.yaml --trace huge.csv")
        .says(2, &["limit of"]);
    let mut bomb = "a0: &a0 [x, x]\n".to_owned();
    for level in 1..30 {
        let alias = format!("*a{}", level - 1);
        bomb += &format!("a{level}: &a{level} [{alias}, {alias}, {alias}]\n");
    }
    fixture
        .write("bomb.yaml", bomb)
        .run("lint bomb.yaml")
        .says(2, &["the limits are"]);
}

#[test]
fn prints_a_schema_and_completions() {
    let schema = Fixture::new().run("schema").json();
    assert!(schema["properties"]["objectives"].is_object());
    assert_eq!(schema["additionalProperties"], false);
    Fixture::new()
        .run("completions bash")
        .says(0, &["--growth", "backtest"]);
}
