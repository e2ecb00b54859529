//! `tune`, and the manifests that it writes.

use serde_json::{Value, json};

use crate::support::{Desk, cpu_metric, deployment, documents, hpa, number, trace};

fn steady() -> String {
    trace("cpu", &[(0, 8.0), (3000, 8.0), (6000, 8.0)])
}

/// What `tune` makes of this manifest when it may only take these values.
fn rewritten(manifest: &str, sweep: Value) -> Desk {
    let desk = Desk::with(
        &[deployment()],
        &steady(),
        json!({"manifests": ["hpa.yaml", "m.yaml"], "sweep": sweep}),
    );
    assert_eq!(
        desk.write("hpa.yaml", manifest).json("tune s.yaml --out o")["verdict"],
        "change"
    );
    desk.run("lint o/recommended.yaml").says(0, &[]);
    desk
}

const TARGET: &str = "hpa.metrics[0].resource.target.averageUtilization";
const WINDOW: &str = "hpa.behavior.scaleDown.stabilizationWindowSeconds";
const V1: &str = "# mine\napiVersion: autoscaling/v1\nkind: HorizontalPodAutoscaler\nmetadata: {name: web}\nspec:\n  \
    scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}\n  maxReplicas: 50  # quota\n  targetCPUUtilizationPercentage: 40\n\
    ---\n# other\nkind: Service\nmetadata:   {name: web}\n";

#[test]
fn the_recommendation_is_cheaper_and_holds_on_days_it_has_not_seen() {
    let desk = Desk::new();
    let summary = desk.json("tune @scenarios/daily-cycle --to 4d --out o");
    assert_eq!(
        [
            &summary["verdict"],
            &summary["confidence"],
            &summary["held_out"]["is_independent"]
        ],
        [&json!("change"), &json!("normal"), &json!(true)]
    );
    let [before, after] = ["", " -f o/recommended.yaml"]
        .map(|flag| desk.json(&format!("run @scenarios/daily-cycle --from 4d{flag}")));
    assert!(
        after["meets_objectives"] == true
            && number(&after["pod_hours"]) < 0.7 * number(&before["pod_hours"])
    );
    assert_eq!(
        desk.json("run @scenarios/daily-cycle --to 4d -f o/recommended.yaml")["pod_hours"],
        summary["after"]["pod_hours"]
    );
    assert!(
        desk.read("o/recommended.yaml")
            .contains("  # chosen on launch day")
    );
}

#[test]
fn unasked_it_keeps_two_replicas_and_two_minutes() {
    let load = trace(
        "cpu",
        &(0..400)
            .map(|index| (60 * index, if index % 40 < 20 { 0.1 } else { 0.9 }))
            .collect::<Vec<_>>(),
    );
    let summary = Desk::with(
        &[
            hpa(json!({"minReplicas": 6, "metrics": [cpu_metric(20)]})),
            deployment(),
        ],
        &load,
        json!({}),
    )
    .json("tune s.yaml");
    assert_eq!(summary["changes"]["hpa.minReplicas"], 2);
    assert!(
        summary["changes"][WINDOW]
            .as_i64()
            .is_none_or(|window| window >= 120)
    );
    assert_eq!(
        [
            &summary["confidence"],
            &summary["changes"]["hpa.maxReplicas"]
        ],
        [&json!("low"), &Value::Null]
    );
}

#[test]
fn keeps_what_cannot_be_bettered_and_still_writes_the_manifest() {
    let desk = Desk::with(
        &[hpa(json!({"minReplicas": 2})), deployment()],
        &trace("cpu", &[(0, 0.5), (6000, 0.5)]),
        json!({}),
    );
    desk.run("tune s.yaml --out o")
        .says(0, &["Keep what you have"]);
    assert_eq!(desk.read("o/recommended.yaml"), desk.read("m.yaml"));
}

#[test]
fn raises_the_maximum_only_when_that_is_what_misses() {
    let desk = Desk::with(
        &[hpa(json!({"maxReplicas": 5})), deployment()],
        &steady(),
        json!({}),
    );
    desk.run("tune s.yaml")
        .says(0, &["maxReplicas is raised from 5 to 10"]);
    desk.run(r"tune s.yaml --set sweep.hpa\.minReplicas=[2,5]")
        .says(
            1,
            &[
                "Nothing meets the objectives",
                "What stands in the way is maxReplicas",
            ],
        );
}

#[test]
fn falls_back_when_the_held_out_stretch_misses() {
    let load = trace("cpu", &[(0, 8.0), (9000, 9.9), (10_000, 9.9)]);
    let desk = Desk::with(&[hpa(json!({})), deployment()], &load, json!({}));
    desk.run("tune s.yaml --out o")
        .says(0, &["which missed there", "no longer an independent test"]);
    assert_eq!(
        desk.json("run s.yaml -f o/recommended.yaml")["overload_seconds"],
        0
    );
}

#[test]
fn never_recommends_a_field_that_the_release_drops() {
    let sweep = json!({TARGET: [80], "hpa.behavior.scaleDown.tolerance": ["10m"]});
    let desk = Desk::with(
        &[hpa(json!({})), deployment()],
        &steady(),
        json!({"sweep": sweep}),
    );
    assert_eq!(desk.json("tune s.yaml")["changes"], json!({TARGET: 80}));
    assert_eq!(
        desk.json("tune s.yaml --set controller.version=1.35")["changes"]["hpa.behavior.scaleDown.tolerance"],
        "10m"
    );
}

#[test]
fn v1_stays_v1_unless_it_cannot_hold_the_settings() {
    assert_eq!(
        rewritten(V1, json!({TARGET: [80]})).read("o/recommended.yaml"),
        V1.replace(": 40", ": 80")
    );
    let crlf = V1.replace('\n', "\r\n");
    assert_eq!(
        rewritten(&crlf, json!({TARGET: [80]})).read("o/recommended.yaml"),
        crlf.replace(": 40", ": 80")
    );
    let desk = rewritten(V1, json!({TARGET: [80], WINDOW: [600]}));
    let text = desk.read("o/recommended.yaml");
    assert!(
        text.starts_with("# mine\napiVersion: autoscaling/v2\n")
            && text.contains("maxReplicas: 50  # quota"),
        "{text}"
    );
    assert!(
        text.ends_with("---\n# other\nkind: Service\nmetadata:   {name: web}\n"),
        "{text}"
    );
    assert_eq!(
        desk.json("lint o/recommended.yaml")["autoscalers"][0]["spec"]["behavior"]["scaleDown"]["stabilizationWindowSeconds"],
        600
    );
    assert!(desk.read("o/patch.yaml").contains("averageUtilization: 80"));
}

#[test]
fn lists_json_flow_style_and_anchors_are_written_back() {
    let object = hpa(json!({}));
    let anchored = "apiVersion: autoscaling/v2\nkind: HorizontalPodAutoscaler\nmetadata: {name: &app web}\nspec:\n  \
        scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: *app}\n  maxReplicas: 50\n  behavior:\n    \
        scaleUp: &both {stabilizationWindowSeconds: 30}\n    scaleDown: *both\n";
    let list = json!({"apiVersion": "v1", "kind": "List", "items": [object]});
    for manifest in [
        format!("{list:#}"),
        serde_saphyr::to_string(&list).unwrap(),
        documents(&[object]),
        anchored.to_owned(),
    ] {
        let desk = rewritten(
            &manifest,
            json!({TARGET: [90], WINDOW: [600], "hpa.minReplicas": [2]}),
        );
        let mut spec = desk.json("lint o/recommended.yaml")["autoscalers"][0]["spec"].take();
        assert_eq!(
            [
                spec["metrics"][0].take(),
                spec["behavior"]["scaleDown"]["stabilizationWindowSeconds"].take()
            ],
            [cpu_metric(90), json!(600)]
        );
        assert_ne!(
            spec["behavior"]["scaleUp"]["stabilizationWindowSeconds"],
            600
        );
    }
}

#[test]
fn a_metric_that_was_left_out_is_not_deleted() {
    let jobs = |name: &str| json!({"type": "External", "external": {"metric": {"name": name}, "target": {"type": "Value", "value": "1"}}});
    let desk = Desk::with(
        &[
            hpa(json!({"metrics": [jobs("a"), jobs("b"), cpu_metric(50)]})),
            deployment(),
        ],
        &steady(),
        json!({"sweep": {TARGET: [90]}}),
    );
    desk.run("tune s.yaml --set hpa.metrics[0]=null")
        .says(2, &["the signal `b`"]);
    let outcome =
        desk.run("tune s.yaml --set hpa.metrics[0]=null --set hpa.metrics[1]=null --set hpa.maxReplicas=70 --out o");
    outcome.says(
        0,
        &[
            "stays in recommended.yaml",
            "also holds your own overrides of hpa.maxReplicas",
        ],
    );
    let spec = desk.json("lint o/recommended.yaml")["autoscalers"][0]["spec"].take();
    assert_eq!(
        [&spec["metrics"], &spec["maxReplicas"]],
        [&json!([jobs("a"), jobs("b"), cpu_metric(90)]), &json!(70)]
    );
}

#[test]
fn says_what_is_doubtful_about_its_answer_and_withdraws_an_old_one() {
    let desk = Desk::with(
        &[hpa(json!({})), deployment()],
        &steady(),
        json!({"pods": {"limits": {"cpu": 1}}}),
    );
    desk.run("tune s.yaml --out o")
        .says(0, &["lint will warn of slow-target"]);
    desk.run("tune s.yaml --out o --scale cpu=1000")
        .says(0, &["not percent or millicores"]);
    desk.run("tune s.yaml --out o --set objectives.pod_hours=1")
        .says(1, &[]);
    assert!(!desk.path("o/recommended.yaml").exists() && !desk.path("o/patch.yaml").exists());
    desk.run("tune s.yaml --to 60").says(2, &["too short"]);
}

#[test]
fn its_own_results_are_not_read_as_manifests() {
    let desk = Desk::with(&[hpa(json!({})), deployment()], &steady(), json!({}));
    assert_eq!(
        desk.json("tune -f . --trace t.csv"),
        desk.json("tune -f . --trace t.csv")
    );
}
