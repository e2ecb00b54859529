//! Look-alikes of what dashboards, clouds and load testers export.

use serde_json::{Value, json};

use crate::support::{Fixture, column};

/// Each holds 1.5, then 2,500 a minute later.
pub const SAME_TWO_SAMPLES: [&str; 14] = [
    "time,cpu\n2026-01-25T10:00:00Z,1.5\n2026-01-25T10:01:00Z,2500\n",
    "\u{feff}CPU of the shop\r\n\r\n\
     Time;CPU\r\n25.01.2026 10:00;1,5\r\n;\r\n25.01.2026 10:01;2.500,0\r\n",
    "cpu\tTimestamp\n2.5 K\t1769335260000\n1500m\t1769335200000\n",
    "sep=;\nSeries;Time;Value\n\
     \"cpu\";\"2026-01-25T11:00:00+01:00\";1.5\n\
     \"cpu\";\"2026-01-25T11:01:00+01:00\";2500\n",
    "\"Time\",\"cpu\"\n1/25/2026 10:00:00 AM,1.5\n1/25/2026 10:01:00 AM,\"2,500\"\n",
    "Id,m1\nStatusCode,Complete\nMessages,\nFull label,cpu\nLabel,cpu\n\
     2026/01/25 10:00:00,1.5\n2026/01/25 10:01:00,2500\n",
    "#group,false,false,false,false,true\n\
     #datatype,string,long,dateTime:RFC3339,double,string\n\
     #default,_result,,,,\n\
     ,result,table,_time,_value,_field\n\
     ,,0,2026-01-25T10:00:00Z,1.5,cpu\n\
     ,,0,2026-01-25T10:01:00Z,2500,cpu\n",
    r#"{"status":"success","data":{"resultType":"matrix","result":[
        {"metric":{},"values":[[1769335200,"1.5"],[1769335260,"2500"]]}]}}"#,
    r#"{"Label":"Jobs","Datapoints":[
        {"Timestamp":"2026-01-25T10:01:00Z","Average":2500},
        {"Timestamp":"2026-01-25T10:00:00Z","Average":1.5}]}"#,
    r#"{"MetricDataResults":[{"Id":"m","Label":"Jobs",
        "Timestamps":["2026-01-25T10:01:00Z","2026-01-25T10:00:00Z"],"Values":[2500,1.5]}]}"#,
    r#"{"status":"ok","series":[{"metric":"jobs","scope":"*",
        "pointlist":[[1769335200000.0,1.5],[1769335260000.0,2500]]}]}"#,
    r#"{"timeSeries":[{"metric":{"type":"jobs"},"points":[
        {"interval":{"endTime":"2026-01-25T10:01:00Z"},"value":{"int64Value":"2500"}},
        {"interval":{"endTime":"2026-01-25T10:00:00Z"},"value":{"doubleValue":1.5}}]}]}"#,
    r#"{"value":[{"name":{"value":"Jobs"},"timeseries":[{"data":[
        {"timeStamp":"2026-01-25T10:00:00Z","average":1.5},
        {"timeStamp":"2026-01-25T10:01:00Z","average":2500}]}]}]}"#,
    "time,cpu\n2026-01-25 10:01:00,2500\n2026-01-25 10:00:00,1.5\n2026-01-25 10:00:30,NaN\n",
];

fn shown(text: &str) -> Value {
    Fixture::new()
        .write("export", text)
        .json("trace show export")["series"]
        .take()
}

#[test]
fn every_format_gives_the_same_series() {
    for text in SAME_TWO_SAMPLES {
        let mut series = shown(text);
        let name = series[0]["name"].take();
        assert!(name.is_string(), "{text}");
        let expected = json!({
            "name": null,
            "samples": 2,
            "first_time": "2026-01-25T10:00:00Z",
            "last_time": "2026-01-25T10:01:00Z",
            "first_value": 1.5,
            "max": 2500,
        });
        assert_eq!(series, json!([expected]), "{text}");
        let converted = Fixture::new()
            .write("export", text)
            .run("trace convert export")
            .stdout;
        assert!(
            converted.ends_with("\n2026-01-25T10:00:00Z,1.5\n2026-01-25T10:01:00Z,2500\n"),
            "{converted}"
        );
    }
}

#[test]
fn load_test_logs_become_requests_a_second() {
    let jmeter = "timeStamp,elapsed,label,success\n\
        1769335200100,5,a,true\n\
        1769335200900,5,a,true\n\
        1769335202000,5,b,true\n";
    let k6 = "metric_name,timestamp,metric_value\n\
        http_reqs,1769335200,1\n\
        http_req_duration,1769335200,80\n\
        http_reqs,1769335200,1\n\
        http_reqs,1769335202,1\n";
    for (text, name) in [(jmeter, "requests_per_second"), (k6, "http_reqs")] {
        let series = &shown(text)[0];
        assert_eq!(series["name"], name);
        assert_eq!(series["samples"], 3);
        assert_eq!(series["max"], 2);
    }
}

#[test]
fn what_is_ambiguous_or_unusable_names_its_cause() {
    let fixture = Fixture::new();
    fixture
        .write(
            "a.csv",
            "time,cpu\n01/02/2026 10:00,1\n01/02/2026 10:01,2\n",
        )
        .run("trace show a.csv")
        .says(2, &["a.csv:2", "--date-order"]);
    assert_eq!(
        fixture.json("trace show a.csv --date-order day-first")["series"][0]["first_time"],
        "2026-02-01T10:00:00Z"
    );
    fixture
        .write("b.csv", "time,cpu\n0,1\n60,oops\n120,3\n")
        .run("trace convert b.csv")
        .says(2, &["b.csv:3", "oops"]);
    fixture
        .write("c.jtl", "<?xml version=\"1.0\"?>")
        .run("trace show c.jtl")
        .says(2, &["XML"]);
}

fn demand(trace: &str, signal: Value) -> Vec<String> {
    let settings = json!({"trace": {"file": "t.csv", "signals": {"cpu": signal}}});
    let fixture = Fixture::with_hpa(json!({}), trace, settings);
    fixture.run("run s.yaml --out o").says(0, &[]);
    column(&fixture.rows("o/timeline.csv"), "demand_cpu")
}

#[test]
fn signals_sum_take_rates_and_rebuild_totals() {
    assert_eq!(
        demand(
            "time,pod-a,pod-b,other\n0,1,2,9\n15,1,,9\n30,2,,9\n",
            json!({"column": "pod-*", "sum": true})
        ),
        ["3", "1", "2"]
    );
    assert_eq!(
        demand(
            "time,seconds_total\n0,100\n15,130\n30,15\n",
            json!({"column": "seconds_total", "rate": true})
        ),
        ["2", "1", "1"]
    );
    assert_eq!(
        demand(
            "time,busy,pods\n0,50%,4\n15,25%,6\n",
            json!({"column": "busy", "percentOf": "request", "replicas": "pods"})
        ),
        ["2", "1.5"]
    );
}

#[test]
fn utilization_is_not_replayed_as_demand_and_gaps_are_reported() {
    let fixture = Fixture::with_hpa(json!({}), "time,cpu\n0,45%\n60,50%\n", json!({}));
    fixture
        .run("run s.yaml")
        .says(2, &["is in percent", "percentOf", "replicas"]);
    fixture
        .write("t.csv", "time,cpu\n0,1\n300,1\n600,2\n4200,1\n4500,1\n")
        .run("run s.yaml")
        .says(0, &["1 gap", "The longest is 1h", "too coarse"]);
}
