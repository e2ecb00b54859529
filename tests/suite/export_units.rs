//! What an export declares about its values: their unit, their kind and their pages.

use serde_json::{Value, json};

use crate::support::{Fixture, Outcome, column};

const TIMES: [&str; 2] = ["2026-01-05T00:00:00Z", "2026-01-05T00:01:00Z"];

fn with_cpu(trace: &str, signal: Value) -> Fixture {
    let settings = json!({"trace": {"file": "t.csv", "signals": {"cpu": signal}}});
    Fixture::with_hpa(json!({}), trace, settings)
}

fn run(trace: &str, signal: Value) -> Outcome {
    with_cpu(trace, signal).run("run s.yaml")
}

#[track_caller]
fn assert_cores(trace: &str, signal: Value, cores: &str) {
    let fixture = with_cpu(trace, signal);
    fixture.run("run s.yaml --out o").says(0, &[]);
    let mut demand = column(&fixture.rows("o/timeline.csv"), "demand_cpu");
    demand.dedup();
    assert_eq!(demand, [cores], "{trace}");
}

/// Four pods, each with the same two values.
fn cloud_monitoring(metric: &str, kind: &str, unit: &str, values: [f64; 2]) -> String {
    let points = [1, 0].map(|index| {
        json!({"interval": {"endTime": TIMES[index]}, "value": {"doubleValue": values[index]}})
    });
    let series = ["a", "b", "c", "d"].map(|pod| {
        json!({
            "metric": {"type": metric},
            "resource": {"labels": {"pod_name": pod}},
            "metricKind": kind,
            "points": points,
        })
    });
    json!({"timeSeries": series, "unit": unit}).to_string()
}

fn azure(unit: &str, value: f64) -> String {
    let data = TIMES.map(|time| json!({"timeStamp": time, "average": value}));
    let metric =
        json!({"name": {"value": "UsageNanoCores"}, "unit": unit, "timeseries": [{"data": data}]});
    json!({"value": [metric]}).to_string()
}

fn datadog(unit: &str, value: f64) -> String {
    let points = [1_767_571_200_000_i64, 1_767_571_260_000].map(|time| json!([time, value]));
    json!({"series": [{"metric": "usage", "unit": [{"name": unit}, null], "pointlist": points}]})
        .to_string()
}

#[test]
fn a_fraction_is_a_hundred_times_as_many_percent() {
    let trace = cloud_monitoring("container/cpu/request_utilization", "GAUGE", "1", [0.6; 2]);
    run(&trace, json!({"column": "*", "sum": true})).says(2, &["percentOf"]);
    let mut signal = json!({"column": "*", "sum": true, "percentOf": "500m"});
    assert_cores(&trace, signal.clone(), "1.2");
    signal["scale"] = json!(100);
    assert_cores(&trace, signal, "1.2");

    // A hundred times the request of one core already makes up for the fraction.
    let signal = json!({"column": "*", "sum": true, "percentOf": "100"});
    assert_cores(&trace, signal, "2.4");

    let trace = datadog("fraction", 0.6);
    run(&trace, json!({"column": "*"})).says(2, &["percentOf"]);
    assert_cores(
        &trace,
        json!({"column": "*", "scale": 0.5, "replicas": "4"}),
        "1.2",
    );

    let count = cloud_monitoring("jobs/running", "GAUGE", "1", [0.3; 2]);
    assert_cores(&count, json!({"column": "*", "sum": true}), "1.2");
}

#[test]
fn a_percentage_that_looks_like_a_fraction_is_doubted() {
    let signal = json!({"column": "busy", "percentOf": "request", "replicas": "4"});
    run("time,busy\n0,0.6\n60,0.7\n", signal).says(0, &["scale: 100"]);
}

#[test]
fn cumulative_and_delta_series_need_a_rate() {
    for (kind, unit, values, what) in [
        ("CUMULATIVE", "s{CPU}", [100.0, 118.0], "a counter"),
        (
            "DELTA",
            "ms{CPU}",
            [18_000.0; 2],
            "a total for each interval",
        ),
    ] {
        let trace = cloud_monitoring("container/cpu/core_usage_time", kind, unit, values);
        run(&trace, json!({"column": "*", "sum": true})).says(2, &[what, "rate=true"]);
        assert_cores(
            &trace,
            json!({"column": "*", "sum": true, "rate": true}),
            "1.2",
        );
        let converted = with_cpu(&trace, json!("*")).run("trace convert t.csv");
        assert_cores(
            &converted.stdout,
            json!({"column": "*", "sum": true}),
            "1.2",
        );
    }
}

#[test]
fn a_declared_unit_is_converted_once() {
    let csv = |text: &str| text.to_owned();
    for (trace, own_scale) in [
        (azure("NanoCores", 1.2e9), 1e-9),
        (datadog("millicore", 1200.0), 1e-3),
        (datadog("nanocore", 1.2e9), 1.0),
        (csv("time,cpu (millicores)\n0,1200\n60,1200\n"), 1e-3),
        (csv("time,cpu_nanocores\n0,1.2e9\n60,1.2e9\n"), 1e-9),
        (csv("time,cpu (millicores)\n0,1200m\n60,1200\n"), 1.0),
        (csv("time,cpu\n,NanoCores\n0,1.2e9\n60,1.2e9\n"), 1e-9),
        (csv("time,cpu,unit\n0,1200,mCPU\n60,1200,mCPU\n"), 1e-3),
        (
            csv("series,time,value\ncpu [m],0,1200\ncpu [m],60,1200\n"),
            1e-3,
        ),
    ] {
        assert_cores(&trace, json!("*"), "1.2");
        assert_cores(&trace, json!({"column": "*", "scale": own_scale}), "1.2");
        let fixture = with_cpu(&trace, json!("*"));
        assert_eq!(fixture.json("trace show t.csv")["series"][0]["max"], 1.2);
        assert_cores(
            &fixture.run("trace convert t.csv").stdout,
            json!("*"),
            "1.2",
        );
    }
}

#[test]
fn a_name_with_a_unit_feeds_its_signal_and_another_scale_is_doubted() {
    let trace = "time,CPU (millicores)\n0,1200\n60,1200\n";
    assert_cores(trace, json!({}), "1.2");
    run(trace, json!({"scale": 0.002})).says(0, &["millicores", "0.001"]);
}

#[test]
fn an_autoscalers_own_metric_keeps_its_unit() {
    let target = json!({"type": "AverageValue", "averageValue": "100"});
    let metric =
        json!({"type": "External", "external": {"metric": {"name": "wait_ms"}, "target": target}});
    let trace = "time,wait_ms\n0,500\n60,500\n";
    let fixture = Fixture::with_hpa(json!({"metrics": [metric]}), trace, json!({}));
    fixture.run("run s.yaml --out o").says(0, &[]);
    assert_eq!(fixture.rows("o/timeline.csv")[0]["demand_wait_ms"], "500");
}

#[test]
fn pages_are_joined() {
    let result = |id: &str, time: &str| json!({"Id": id, "Label": "cpu", "Timestamps": [time], "Values": [1.2]});
    let [early, late] = TIMES.map(|time| result("m", time));
    let first = json!({"MetricDataResults": [late], "NextToken": "more"});
    let second = json!({"MetricDataResults": [early]});
    for trace in [
        json!({"MetricDataResults": [late, early]}).to_string(),
        format!("{first:#}\n{second:#}\n"),
        json!([first, second]).to_string(),
    ] {
        assert_cores(&trace, json!({}), "1.2");
        assert!(!run(&trace, json!({})).stdout.contains("NextToken"));
    }
    let two_metrics = json!({"MetricDataResults": [late, result("other", TIMES[0])]});
    run(&two_metrics.to_string(), json!({})).says(2, &["matches 2 series"]);
}

#[test]
fn a_table_beyond_the_limit_of_series_is_refused() {
    let table = format!("time{}\n0{}\n", ",a".repeat(200_000), ",1".repeat(200_000));
    Fixture::new()
        .write("wide.csv", table)
        .run("trace show wide.csv")
        .says(2, &["200000 series", "limit of 100000"]);
}
