//! `serving` needs few keys: the manifests and the recorded latency give the rest, and notes say what.

use hpasim::Score;
use serde_json::{Value, json};

use crate::support::{Fixture, deployment_of, hpa, trace};

/// A row a minute of `requests`, `cpu`, `latency` and Ready pods. `row` gives the last two from the minute and
/// the load on a pod, which goes from 0.1 to 0.9 cores, at 20 requests a second for a core.
fn history(row: impl Fn(usize, f64) -> (f64, f64)) -> String {
    let mut text = "time,requests,cpu,latency,actual_ready_replicas\n".to_owned();
    for minute in 0..600 {
        let load = 0.1 + 0.8 * (minute * 37 % 101) as f64 / 100.0;
        let (latency, pods) = row(minute, load);
        let cpu = load * pods;
        text += &format!("{},{},{cpu},{latency},{pods}\n", minute * 60, cpu * 20.0);
    }
    text
}

/// The 95th percentile of a queue with one worker and exponential service times of 0.05 s.
fn one_worker(load: f64) -> f64 {
    0.05 * 20f64.ln() / (1.0 - load)
}

fn note(fixture: &Fixture, code: &str) -> String {
    let notes = fixture.scenario().notes();
    let mut all = notes.assumptions.iter().chain(&notes.warnings);
    let found = all.find(|note| note.code() == code);
    found
        .unwrap_or_else(|| panic!("no {code} in {notes:?}"))
        .sentence()
        .to_owned()
}

fn number_after(text: &str, words: &str) -> f64 {
    let (_, rest) = text.split_once(words).unwrap();
    rest.split([' ', '%', 'm']).next().unwrap().parse().unwrap()
}

fn knative(concurrency: i64, load: &str, settings: Value) -> Fixture {
    let service = json!({
        "apiVersion": "serving.knative.dev/v1",
        "kind": "Service",
        "metadata": {"name": "hello"},
        "spec": {"template": {
            "metadata": {"annotations": {"autoscaling.knative.dev/target": "10"}},
            "spec": {"containerConcurrency": concurrency, "containers": [{"image": "hello"}]},
        }},
    });
    Fixture::with(&[service], load, settings)
}

#[test]
fn latency_gives_the_service_time_and_the_workers_from_requests_or_from_cpu() {
    let load = history(|_, load| (one_worker(load), 4.0));
    for load in [load.replace("requests", "other"), load] {
        let fixture = Fixture::with_hpa(json!({}), &load, json!({"serving": {}}));
        let fit = note(&fixture, "fitted-serving");
        assert!(
            (number_after(&fit, "service time of ") - 0.05).abs() < 0.003,
            "{fit}"
        );
        assert!(fit.contains("1 worker."), "{fit}");
        assert!(number_after(&fit, "off by ") < 5.0, "{fit}");
    }
}

#[test]
fn latency_that_no_queue_explains_is_refused() {
    let flat = history(|_, _| (0.15, 4.0));
    let fixture = Fixture::with_hpa(json!({}), &flat, json!({"serving": {}}));
    fixture
        .run("run s.yaml")
        .says(2, &["does not rise with the load"]);
    fixture
        .run("run s.yaml --set serving.workers=50")
        .says(0, &[]);

    let erratic = history(|minute, load| (one_worker(load) * [0.3, 1.0, 3.0][minute % 3], 4.0));
    let fixture = Fixture::with_hpa(json!({}), &erratic, json!({"serving": {"workers": 1}}));
    fixture
        .run("run s.yaml")
        .says(2, &["no service time and workers explain"]);
}

#[test]
fn the_fit_from_latency_tells_cold_pods_from_warm_ones() {
    // A pod is added every half hour. While it warms up, latency passes the SLO at 0.5 cores.
    let load = history(|minute, load| {
        let is_slow = minute >= 30 && minute % 30 <= 4 && load > 0.5;
        (if is_slow { 0.5 } else { 0.1 }, (4 + minute / 30) as f64)
    });
    let pods = json!({"containers": {"app": {"warmupSeconds": 240, "warmupCpu": "400m"}}});
    let settings = json!({"slo": {"latencySeconds": 0.3}, "pods": pods});
    let fixture = Fixture::with_hpa(json!({}), &load, settings);
    let millicores = number_after(&note(&fixture, "slow-when-cold"), "at about ");
    assert!((450.0..550.0).contains(&millicores), "{millicores}");
    fixture
        .run("run s.yaml --verbose")
        .says(0, &["for each pod once all are warm, and"]);
}

#[test]
fn the_activators_backlog_starts_far_more_pods_and_a_run_without_it_says_so() {
    let load = trace(
        "concurrency",
        &[(0, 0.0), (199, 0.0), (200, 20.0), (400, 20.0)],
    );
    let pods = json!({"startupSeconds": 25, "pendingSeconds": 10, "capacity": {"concurrency": 10}});
    let scenario = knative(0, &load, json!({"pods": pods})).scenario();
    assert_eq!(scenario.scores().get(Score::PeakReplicas), Some(3.0));
    let warnings = scenario.notes().warnings;
    let warning = warnings
        .iter()
        .find(|note| note.code() == "knative-no-activator-buffer");
    assert!(
        warning
            .unwrap()
            .fix()
            .unwrap()
            .contains("serving.serviceSeconds")
    );
    let served = scenario.set("serving.serviceSeconds", 1).unwrap();
    assert!(served.scores().get(Score::PeakReplicas).unwrap() > 20.0);
}

#[test]
fn requests_and_container_concurrency_are_enough_for_a_knative_service() {
    let load = trace("requests", &[(0, 70.0), (60, 70.0), (120, 70.0)]);
    let fixture = knative(10, &load, json!({"serving": {"serviceSeconds": 0.5}}));
    assert!(note(&fixture, "serving-capacity").contains("20 of requests"));
    // 35 requests at once, and a goal of 7 for a pod.
    let scenario = fixture.scenario();
    assert_eq!(scenario.scores().get(Score::PeakReplicas), Some(5.0));
    let slower = scenario.set("serving.serviceSeconds", 1).unwrap();
    assert_eq!(slower.scores().get(Score::PeakReplicas), Some(10.0));
}

fn with_probes(liveness: Value) -> Fixture {
    let container = json!({
        "name": "app",
        "resources": {"limits": {"cpu": "2"}},
        "readinessProbe": {"httpGet": {"path": "/health", "port": 80}},
        "livenessProbe": liveness,
    });
    let objects = [hpa(json!({})), deployment_of(json!([container]))];
    let load = trace("cpu", &[(0, 1.0), (60, 1.0)]);
    Fixture::with(&objects, &load, json!({"serving": {"serviceSeconds": 0.1}}))
}

#[test]
fn each_default_of_serving_is_an_assumption() {
    let fixture = with_probes(json!({"tcpSocket": {"port": 80}}));
    for (code, words) in [
        ("serving-full-pod", "its limit"),
        ("serving-workers", "2 requests at once"),
        ("serving-timeout", "30s"),
        ("serving-variation", "as much as their mean"),
        ("serving-probes", "the readiness probe waits"),
        ("serving-probes", "the liveness probe passes"),
        ("no-thrashing", "thrash"),
    ] {
        assert!(note(&fixture, code).contains(words), "{code}");
    }
}

#[test]
fn lint_warns_of_a_liveness_probe_that_is_no_more_patient_than_readiness() {
    let warns = |path, failures| {
        let probe = json!({"httpGet": {"path": path, "port": 80}, "failureThreshold": failures});
        let findings = with_probes(probe).json("lint m.yaml").to_string();
        findings.contains("impatient-liveness")
    };
    assert!(warns("/health", 3));
    assert!(!warns("/health", 12));
    assert!(!warns("/alive", 3));
}
