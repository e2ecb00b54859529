//! The limits in the manifests bind: quotas, LimitRanges, pod-level resources and memory limits.

use hpasim::Score;
use serde_json::{Value, json};

use crate::support::{
    Fixture, cpu_metric, deployment, deployment_of, hpa, limit_range, merged, number, quota,
    reconciles,
};

const TEN_CORES: &str = "time,cpu\n0,10\n3600,10\n";

fn sized(resources: Value) -> Value {
    deployment_of(json!([{"name": "app", "resources": resources}]))
}

fn with_pod_resources(mut workload: Value, resources: Value) -> Value {
    workload["spec"]["template"]["spec"]["resources"] = resources;
    workload
}

/// An autoscaler that asks for 20 pods of one core, among these objects.
fn hungry(objects: &[Value]) -> Fixture {
    let objects = [&[hpa(json!({"maxReplicas": 20}))], objects].concat();
    Fixture::with(&objects, TEN_CORES, json!({}))
}

fn score(fixture: &Fixture, score: Score) -> f64 {
    fixture.scenario().scores().get(score).unwrap()
}

/// The run lasts an hour.
fn pods(objects: &[Value]) -> f64 {
    score(&hungry(objects), Score::PodHours)
}

#[test]
fn each_entry_of_a_quota_caps_the_pods_while_the_count_goes_higher() {
    let workload = sized(json!({
        "requests": {"cpu": "1", "memory": "1Gi"},
        "limits": {"cpu": "3", "memory": "2Gi", "nvidia.com/gpu": 2},
    }));
    for hard in [
        json!({"pods": 6}),
        json!({"count/pods": "6", "services": 1}),
        json!({"cpu": "6500m"}),
        json!({"requests.cpu": 6, "pods": 9}),
        json!({"limits.cpu": "18"}),
        json!({"requests.memory": "6Gi"}),
        json!({"limits.memory": "13Gi"}),
        json!({"requests.nvidia.com/gpu": 12}),
    ] {
        let fixture = hungry(&[workload.clone(), quota(hard.clone())]);
        assert_eq!(score(&fixture, Score::PodHours), 6.0, "{hard}");
        assert_eq!(score(&fixture, Score::OverloadShare), 1.0);
        assert_eq!(score(&fixture, Score::PeakReplicas), 20.0);
    }
}

#[test]
fn run_names_the_quota_as_the_cause() {
    let fixture = hungry(&[deployment(), quota(json!({"requests.cpu": 6}))]);
    let summary = fixture.json("run s.yaml --out o").to_string();
    assert!(summary.contains(r#""quota""#), "{summary}");
    let outcome = fixture.run("run s.yaml --out o");
    outcome.says(0, &["the ResourceQuota team (requests.cpu: 6)"]);
}

#[test]
fn a_quota_binds_only_in_its_namespace_and_scopes() {
    let mut workload = deployment();
    workload["metadata"]["namespace"] = json!("shop");
    workload["spec"]["template"]["spec"]["priorityClassName"] = json!("high");
    let class = |operator: &str| {
        let expression =
            json!({"scopeName": "PriorityClass", "operator": operator, "values": ["high"]});
        json!({"matchExpressions": [expression]})
    };
    for (section, key, value, expected) in [
        ("metadata", "namespace", json!("shop"), 6.0),
        ("metadata", "namespace", json!("other"), 20.0),
        (
            "spec",
            "scopes",
            json!(["NotBestEffort", "NotTerminating"]),
            6.0,
        ),
        ("spec", "scopes", json!(["BestEffort"]), 20.0),
        ("spec", "scopes", json!(["Terminating"]), 20.0),
        ("spec", "scopeSelector", class("In"), 6.0),
        ("spec", "scopeSelector", class("NotIn"), 20.0),
    ] {
        let mut quota = quota(json!({"pods": 6}));
        quota[section][key] = value.clone();
        assert_eq!(pods(&[workload.clone(), quota]), expected, "{value}");
    }
}

#[test]
fn other_workloads_take_their_share_of_a_quota() {
    let other = |name: &str, replicas: Value| {
        let mut workload = merged(deployment(), json!({"metadata": {"name": name}}));
        workload["spec"]["replicas"] = replicas;
        workload
    };
    let target = json!({"apiVersion": "apps/v1", "kind": "Deployment", "name": "cart"});
    let mut scaler = hpa(json!({"minReplicas": 2, "scaleTargetRef": target}));
    scaler["metadata"]["name"] = json!("cart");
    let objects = [
        hpa(json!({})),
        deployment(),
        other("db", json!(3)),
        other("cart", Value::Null),
        scaler,
        quota(json!({"cpu": 12})),
    ];
    let fixture = Fixture::with(&objects, TEN_CORES, json!({"autoscaler": "web"}));
    assert_eq!(score(&fixture, Score::PodHours), 7.0);
    let summary = fixture.json("run s.yaml --out o").to_string();
    assert!(
        summary.contains("db at 3 pods, cart at 2 pods"),
        "{summary}"
    );
}

#[test]
fn a_refused_pod_is_created_once_a_terminating_one_is_gone() {
    let objects = [
        hpa(json!({"minReplicas": 4, "maxReplicas": 4})),
        deployment(),
        quota(json!({"pods": 4})),
    ];
    let settings = json!({
        "pods": {"terminatingSeconds": 20},
        "disruptions": [{"rollout": {"atSeconds": 60}}],
    });
    let fixture = Fixture::with(&objects, TEN_CORES, settings);
    let reconciles = reconciles(&fixture.scenario());
    let ready: Vec<_> = reconciles.iter().map(|reconcile| reconcile.ready).collect();
    assert_eq!((ready.iter().min(), ready.last()), (Some(&3), Some(&4)));
    assert_eq!(score(&fixture, Score::PodHours), 4.0);
}

#[test]
fn lint_knows_what_a_quota_holds_back() {
    let lint = |hard| hungry(&[deployment(), quota(hard)]).run("lint m.yaml");
    lint(json!({"cpu": 6})).says(0, &["never created", "cpu: 25", "maxReplicas to 4"]);
    lint(json!({"pods": 20})).says(0, &["runs 25"]);
    lint(json!({"limits.cpu": 99})).says(0, &["its pods are refused"]);
    lint(json!({"cpu": "500m"})).says(2, &["no room for one pod"]);
    lint(json!({"cpu": "lots"})).says(2, &["lots"]);
    let roomy = hungry(&[deployment(), quota(json!({"pods": 25}))]);
    assert!(!roomy.json("lint m.yaml").to_string().contains("quota"));
}

#[test]
fn a_limit_range_gives_the_request_that_a_container_lacks() {
    let one_core = "time,cpu\n0,1\n3600,1\n";
    for (resources, item) in [
        (
            json!({}),
            json!({"defaultRequest": {"cpu": "250m"}, "default": {"cpu": 1}}),
        ),
        (
            json!({}),
            json!({"default": {"cpu": "250m"}, "min": {"cpu": "10m"}}),
        ),
        (json!({}), json!({"max": {"cpu": "250m"}})),
        (json!({}), json!({"min": {"cpu": "250m"}})),
        (
            json!({"limits": {"cpu": "250m"}}),
            json!({"defaultRequest": {"cpu": "50m"}}),
        ),
    ] {
        let autoscaler = hpa(json!({"metrics": [cpu_metric(70)]}));
        let objects = [autoscaler, sized(resources), limit_range(item.clone())];
        let fixture = Fixture::with(&objects, one_core, json!({}));
        assert_eq!(score(&fixture, Score::PodHours), 6.0, "{item}");
        let findings = fixture.json("lint m.yaml").to_string();
        assert!(!findings.contains("missing-request"), "{findings}");
    }
}

#[test]
fn a_pod_that_the_cluster_refuses_is_an_error() {
    let workload = sized(json!({"requests": {"cpu": "1"}, "limits": {"cpu": "3"}}));
    let ranged = |item| vec![workload.clone(), limit_range(item)];
    let within = |resources| vec![with_pod_resources(workload.clone(), resources)];
    for (objects, reason) in [
        (ranged(json!({"min": {"cpu": 2}})), "the minimum is 2"),
        (ranged(json!({"max": {"cpu": 2}})), "the maximum is 2"),
        (
            ranged(json!({"maxLimitRequestRatio": {"cpu": 2}})),
            "at most 2 times",
        ),
        (
            ranged(json!({"type": "Pod", "max": {"memory": "1Gi"}})),
            "refuses the pod",
        ),
        (
            vec![
                deployment(),
                limit_range(json!({"default": {"cpu": "500m"}})),
            ],
            "above its limit",
        ),
        (
            within(json!({"requests": {"cpu": "500m"}})),
            "above the pod's own",
        ),
        (
            within(json!({"limits": {"cpu": "2"}})),
            "above the pod's own",
        ),
    ] {
        let fixture = hungry(&objects);
        fixture.run("lint m.yaml").says(2, &[reason]);
        fixture.run("run s.yaml --out o").says(2, &[reason]);
    }
}

/// Two pods that share 1 GiB, and for a quarter of the time 3 GiB.
fn memory_overload(workload: Value, settings: Value) -> f64 {
    let gib = 1_i64 << 30;
    let trace = format!(
        "time,cpu,memory\n0,1,{gib}\n2700,1,{}\n3600,1,{gib}\n",
        3 * gib
    );
    let objects = [hpa(json!({"minReplicas": 2, "maxReplicas": 2})), workload];
    score(
        &Fixture::with(&objects, &trace, settings),
        Score::OverloadShare,
    )
}

#[test]
fn time_over_the_memory_limit_is_overload() {
    let limited = |memory: &str| sized(json!({"limits": {"cpu": "1", "memory": memory}}));
    assert_eq!(memory_overload(limited("1Gi"), json!({})), 0.25);
    assert_eq!(memory_overload(limited("2Gi"), json!({})), 0.0);
    assert_eq!(memory_overload(deployment(), json!({})), 0.0);
    let idle = json!({"pods": {"containers": {"app": {"idleMemory": "600Mi"}}}});
    assert_eq!(memory_overload(limited("2Gi"), idle), 0.25);
    let stated = json!({"pods": {"capacity": {"memory": "2Gi"}}});
    assert_eq!(memory_overload(limited("1Gi"), stated), 0.0);
    let as_pod = with_pod_resources(deployment(), json!({"limits": {"memory": "1Gi"}}));
    assert_eq!(memory_overload(as_pod, json!({})), 0.25);
}

#[test]
fn tune_keeps_the_pods_that_bursts_of_memory_need() {
    let mut trace = "time,cpu,memory\n".to_owned();
    for step in 0..=576 {
        let bytes = if step % 36 == 7 { 4e9 } else { 1e9 };
        trace += &format!("{},0.7,{bytes}\n", step * 300);
    }
    let objects = [
        hpa(json!({"minReplicas": 8, "maxReplicas": 30})),
        sized(json!({"requests": {"cpu": "1"}, "limits": {"memory": "1Gi"}})),
    ];
    let settings = json!({
        "pods": {"containers": {"app": {"idleMemory": "300Mi"}}},
        "sweep": {"hpa.minReplicas": [2, 4, 6, 8]},
    });
    let summary = Fixture::with(&objects, &trace, settings).json("tune s.yaml --out o");
    assert_eq!(number(&summary["changes"]["hpa.minReplicas"]), 6.0);
}

#[test]
fn late_share_counts_the_messages_that_waited_too_long() {
    // One pod takes `step` seconds over each of 100 messages, so 40 wait more than 59.5 steps or so.
    for (step, partitions) in [(1, None), (1, Some(1)), (20, None)] {
        let queue = json!({
            "ratePerPod": 1.0 / f64::from(step),
            "partitions": partitions,
            "initialBacklog": 100,
            "maxWaitSeconds": if step == 1 { 60 } else { 1190 },
            "cpuPerMessage": 0.01,
        });
        let settings = json!({"queue": queue, "objectives": {"late_share": 0.3}});
        let trace = "time,arrivals\n0,0\n3600,0\n";
        let fixture = Fixture::with_hpa(json!({"maxReplicas": 1}), trace, settings);
        assert!((score(&fixture, Score::LateShare) - 0.4).abs() < 1e-6);
        fixture.run("run s.yaml --out o").says(1, &[]);
    }
}
