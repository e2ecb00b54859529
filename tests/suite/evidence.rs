//! Where the input cannot bear advice, every command says so first, and none claims success.

use serde_json::{Value, json};

use crate::support::{
    Fixture, average_value, deployment, deployment_of, external_metric, hpa, merged, outage,
    prometheus_trigger, scaled_object, trace,
};

const NO_ADVICE: &str = "This result does not support advice";

fn level(column: &str, value: f64) -> String {
    trace(column, &[(0, value), (60, value), (120, value)])
}

fn with_objective(settings: Value) -> Value {
    merged(settings, json!({"objectives": {"peak_replicas": 1000}}))
}

fn with_trigger(trigger: Value, load: &str, settings: Value) -> Fixture {
    let object = scaled_object(json!({"triggers": [trigger]}));
    Fixture::with(&[object, deployment()], load, settings)
}

fn with_query(query: &str, load: &str, settings: Value) -> Fixture {
    let mut trigger = prometheus_trigger("m", 5, 0);
    trigger["metadata"]["query"] = query.into();
    with_trigger(trigger, load, settings)
}

/// The code of the note that a recording is not demand, without its prefix.
fn effect(fixture: &Fixture) -> String {
    let warnings = fixture.scenario().notes().warnings;
    let mut codes = warnings.iter().map(|note| note.code());
    let effect = codes.find_map(|code| code.strip_prefix("recorded-"));
    effect.unwrap_or("demand").to_owned()
}

#[track_caller]
fn assert_not_judged(fixture: &Fixture, flags: &str, opening: &str) {
    let line = format!("run s.yaml {flags}");
    let run = fixture.run(&line);
    run.says(1, &["not judged"]);
    assert!(run.stdout.starts_with(opening), "{}", run.stdout);
    for claim in ["meets its objectives", "never overloaded"] {
        assert!(!run.stdout.contains(claim), "{}", run.stdout);
    }
    assert_eq!(fixture.json(&line)["meets_objectives"], false);
}

#[track_caller]
fn assert_judged(fixture: &Fixture, flags: &str) {
    let run = fixture.run(&format!("run s.yaml {flags}"));
    run.says(0, &["meets its objectives"]);
}

#[test]
fn a_query_tells_whether_its_trigger_reads_demand() {
    let cases = [
        ("queue-length", r#"sum(vllm:num_requests_waiting{a="b"})"#),
        ("queue-length", "max(kafka_consumergroup_lag)"),
        ("queue-length", r#"sum(jobs{state="queued"})"#),
        ("queue-length", "sum(tgi_queue_size)"),
        ("latency", "histogram_quantile(0.9, rate(x_bucket[1m]))"),
        ("latency", "rate(duration_sum[1m]) / rate(x_count[1m])"),
        ("latency", r#"max(http_seconds{quantile="0.99"})"#),
        ("utilization", "avg(DCGM_FI_DEV_GPU_UTIL)"),
        ("utilization", "sum(threads_busy) / sum(threads_max)"),
        ("utilization", "avg by (app) (rate(requests_total[1m]))"),
        ("demand", r#"sum(rate(requests_total{app="queue"}[1m]))"#),
        ("demand", "sum(rate(queue_messages_total[1m])) / 60"),
        ("demand", "sum(rate(request_duration_seconds_count[1m]))"),
        ("demand", "job:request_duration_seconds_count:rate5m"),
        ("demand", r#"sum(sessions{service="queue",path="/a /b"})"#),
        ("demand", "avg_over_time(feature_flag_checks[5m])"),
    ];
    for (expected, query) in cases {
        let fixture = with_query(query, &level("m", 9.0), json!({}));
        assert_eq!(effect(&fixture), expected, "{query}");
    }
}

#[test]
fn a_metrics_name_or_selector_tells_whether_it_reads_demand() {
    let cases = [
        ("queue-length", "ApproximateNumberOfMessagesVisible", None),
        ("queue-length", "messages", Some(("queue", "orders"))),
        ("queue-length", "aws", Some(("metricName", "QueueDepth"))),
        ("latency", "http_seconds", Some(("quantile", "0.95"))),
        ("utilization", "gpu_duty_cycle", None),
        ("demand", "queue_requests_per_second", None),
        ("demand", "sessions", Some(("service", "queue"))),
    ];
    for (expected, name, label) in cases {
        let mut metric = external_metric(name, average_value(5));
        if let Some((key, value)) = label {
            metric["external"]["metric"]["selector"] = json!({"matchLabels": {key: value}});
        }
        let fixture = Fixture::with_hpa(json!({"metrics": [metric]}), &level(name, 9.0), json!({}));
        assert_eq!(effect(&fixture), expected, "{name} {label:?}");
    }
}

#[test]
fn a_recorded_queue_is_replayed_but_neither_judged_nor_trusted() {
    let load = "time,m,arrivals,actual_replicas\n0,5,1,1\n600,20,1,4\n1200,5,1,4\n1500,5,1,1\n\
        3000,5,1,1\n";
    let fixture = with_query("sum(waiting)", load, with_objective(json!({})));
    assert_not_judged(&fixture, "", NO_ADVICE);
    let backtest = fixture.run("backtest s.yaml");
    backtest.says(0, &["Do not trust `tune`", "queue.ratePerPod"]);
    assert_eq!(fixture.json("backtest s.yaml")["verdict"], "poor");
    let sweep = "sweep s.yaml --vary scaledObject.minReplicaCount=1,2";
    assert!(fixture.json(sweep)["meeting_objectives"].is_null());
    fixture.run("run s.yaml --all").says(1, &["not judged"]);

    assert_judged(&fixture, "--set queue.ratePerPod=5 --set queue.metric=m");
    assert_judged(&fixture, "--set trace.signals.m.rate=false");
}

#[test]
fn without_objectives_such_a_run_still_succeeds() {
    let fixture = with_query("sum(waiting)", &level("m", 9.0), json!({}));
    fixture.run("run s.yaml").says(0, &[NO_ADVICE]);
}

#[test]
fn a_queues_length_is_not_its_arrivals() {
    let load = "time,queue_depth,orders-queue\n0,5,5\n60,5,5\n";
    let settings = with_objective(json!({"queue": {"ratePerPod": 5}}));
    let fixture = with_query("sum(waiting)", load, settings);
    assert_not_judged(&fixture, "--signal arrivals=queue_depth", NO_ADVICE);
    assert_judged(&fixture, "--signal arrivals=orders-queue");
}

#[test]
fn a_gpu_pod_is_not_full_at_its_cpu_request() {
    let resources = json!({"requests": {"cpu": "1"}, "limits": {"amd.com/gpu": 1}});
    let workload = deployment_of(json!([{"name": "app", "resources": resources}]));
    let objects = [hpa(json!({})), workload];
    let fixture = Fixture::with(&objects, &level("cpu", 1.0), with_objective(json!({})));
    assert_not_judged(&fixture, "", NO_ADVICE);
    assert_judged(&fixture, "--set pods.capacity.cpu=1");
}

#[test]
fn a_unit_in_doubt_is_settled_by_a_scale() {
    for (peak, right) in [(6000.0, 0.001), (0.002, 1000.0)] {
        let fixture = Fixture::with_hpa(json!({}), &level("cpu", peak), with_objective(json!({})));
        assert_not_judged(&fixture, "", NO_ADVICE);
        assert_not_judged(&fixture, "--scale cpu=2", NO_ADVICE);
        assert_judged(&fixture, &format!("--scale cpu={right}"));
        assert_judged(&fixture, "--scale cpu=1");
    }
}

#[test]
fn a_manifest_that_the_cluster_would_refuse_is_not_judged() {
    let spec = json!({"behaviour": {}});
    let fixture = Fixture::with_hpa(spec, &level("cpu", 2.0), with_objective(json!({})));
    assert_not_judged(&fixture, "", NO_ADVICE);
}

#[test]
fn a_run_that_leaves_out_what_was_asked_for_is_not_judged() {
    let with =
        |settings| Fixture::with_hpa(json!({}), &level("cpu", 2.0), with_objective(settings));
    let leaves_out = "This run leaves out";
    let late = with(json!({"disruptions": [{"rollout": {"at": "2h"}}]}));
    assert_not_judged(&late, "", leaves_out);
    let misspelt = with(json!({"metrics": {"outages": [outage("cpus", 0..60)]}}));
    assert_not_judged(&misspelt, "", leaves_out);
    assert_not_judged(&with(json!({})), "--scale cpus=2", NO_ADVICE);

    let patched = with(json!({"manifests": ["m.yaml", "kustomization.yaml"]}));
    let kustomization = "apiVersion: kustomize.config.k8s.io/v1beta1\nkind: Kustomization\n\
        resources: [m.yaml]\npatches: [{path: p.yaml}]\n";
    patched.write("kustomization.yaml", kustomization);
    assert_not_judged(&patched, "", NO_ADVICE);
}

#[test]
fn a_formula_that_divides_by_zero_is_not_judged() {
    let object = scaled_object(json!({
        "triggers": [prometheus_trigger("a", 1, 0), prometheus_trigger("b", 1, 0)],
        "advanced": {"scalingModifiers": {"formula": "a / b", "target": "2"}},
    }));
    let load = "time,a,b\n0,4,1\n60,4,0\n120,4,1\n";
    let fixture = Fixture::with(&[object, deployment()], load, with_objective(json!({})));
    assert_not_judged(&fixture, "", NO_ADVICE);
}

/// Three hours of 4 cores on 8 replicas, with one more column that follows from the minute.
fn recorded(column: &str, value: impl Fn(i64) -> i64) -> Fixture {
    let mut load = format!("time,cpu,actual_replicas,{column}\n");
    for minute in 0..=180 {
        load += &format!("{},4,8,{}\n", 60 * minute, value(minute));
    }
    Fixture::with_hpa(json!({}), &load, with_objective(json!({})))
}

#[test]
fn a_recorded_outage_leads_every_report() {
    let opening = "The recording shows an outage";
    let ready = |minute| if (60..80).contains(&minute) { 0 } else { 8 };
    let cases = [
        (recorded("actual_ready_replicas", ready), "none for 20"),
        (
            recorded("actual_restarts", |minute| minute.clamp(60, 70)),
            "10 restarts",
        ),
        (
            recorded("actual_oom_kills", |minute| i64::from(minute > 65)),
            "1 OOM kill",
        ),
    ];
    for (fixture, sign) in cases {
        assert_not_judged(&fixture, "", opening);
        for command in ["backtest s.yaml", "explain s.yaml"] {
            let outcome = fixture.run(command);
            assert!(outcome.stdout.starts_with(opening), "{}", outcome.stdout);
            outcome.says(0, &[sign]);
        }
        assert_eq!(fixture.json("backtest s.yaml")["verdict"], "poor");
        let tuning = fixture.run("tune s.yaml").stdout;
        assert!(tuning.starts_with(opening), "{tuning}");
        assert!(tuning.contains("Low confidence"), "{tuning}");
        let fleet = fixture.run("run s.yaml --all").stdout;
        assert!(fleet.starts_with("The recording of "), "{fleet}");
        assert_judged(&fixture, "--exclude 55m..85m");
    }
}

#[test]
fn scattered_restarts_and_starting_pods_are_no_outage() {
    assert_judged(&recorded("actual_restarts", |minute| minute / 50), "");
    let load = "time,cpu,actual_replicas,actual_ready_replicas\n\
        0,1,2,2\n3000,5,10,2\n3420,5,10,10\n6000,5,10,10\n";
    let fixture = Fixture::with_hpa(json!({}), load, with_objective(json!({})));
    assert_judged(&fixture, "");
}

#[test]
fn a_backtest_compares_the_ready_pods_too() {
    let fixture = recorded("actual_ready_replicas", |_| 5);
    let summary = fixture.json("backtest s.yaml");
    assert_eq!(summary["mean_absolute_error"], 0.0);
    assert_eq!(summary["ready"]["mean_absolute_error"], 3.0);
    assert_eq!(summary["verdict"], "poor");
}

#[test]
fn a_short_trace_and_one_of_gaps_are_thin() {
    let thin = |minutes: &mut dyn Iterator<Item = i64>| {
        let samples: Vec<_> = minutes.map(|minute| (60 * minute, 2.0)).collect();
        let fixture = Fixture::with_hpa(json!({}), &trace("cpu", &samples), json!({}));
        fixture.json("run s.yaml")["evidence"]["thin"]["kind"].clone()
    };
    assert_eq!(thin(&mut (0..20)), "under_a_day");
    assert_eq!(thin(&mut (0..20).chain(2000..2020)), "mostly_gaps");
    assert!(thin(&mut (0..1440)).is_null());
}

#[test]
fn several_rows_at_one_time_are_refused_unless_they_are_added_up() {
    let load = "time,cpu\n0,2\n0,2.5\n0,3\n60,2\n60,2.5\n60,3\n120,2\n120,2.5\n120,3\n";
    let fixture = Fixture::with_hpa(json!({}), load, json!({}));
    let fix = "trace.signals.cpu.sum=true";
    fixture.run("run s.yaml").says(2, &["several rows", fix]);
    let summary = fixture.json(&format!("run s.yaml --set {fix}"));
    assert_eq!(summary["peak_replicas"], 15);
}

/// A request in each of these seconds of one day.
fn log(seconds: impl Iterator<Item = i64>) -> String {
    let line = |second: i64| {
        let clock = format!(
            "{:02}:{:02}:{:02}",
            second / 3600,
            second / 60 % 60,
            second % 60
        );
        format!("10.0.0.1 - - [05/Jan/2026:{clock} +0000] \"GET / HTTP/1.1\" 200 1\n")
    };
    seconds.map(line).collect()
}

const REPLAY_LOG: &str = "run s.yaml --trace a.log --signal cpu=requests_per_second --scale cpu=4";

#[test]
fn a_hole_in_a_busy_log_is_a_gap_and_the_time_between_bursts_is_not() {
    let fixture = Fixture::with_hpa(json!({}), "", json!({}));
    fixture.write("a.log", log((0..600).chain(4200..4800)));
    fixture.run(REPLAY_LOG).says(0, &["has 1 gap"]);
    assert_eq!(fixture.json(REPLAY_LOG)["scale_events"], 0);

    fixture.write(
        "a.log",
        log((0..11_000).filter(|second| second % 3600 < 60)),
    );
    assert!(!fixture.run(REPLAY_LOG).stderr.contains("gap"));
}

#[test]
fn a_log_that_is_mostly_unread_is_refused() {
    let fixture = Fixture::with_hpa(json!({}), "", json!({}));
    fixture.write(
        "a.log",
        log(0..2) + &"Jan 5 00:00:09 GET / 200\n".repeat(600),
    );
    fixture
        .run(REPLAY_LOG)
        .says(2, &["a.log:3", "600 of the log's 602 lines"]);
}
