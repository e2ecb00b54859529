//! `tune --schedule`, and the ScaledObject that it writes.

use std::fmt::Write;

use serde_json::{Value, json};

use crate::support::{
    Fixture, deployment, external_metric, hpa, merged, number, scaled_object, trace,
};

/// A week from a Friday, in UTC. `cores` is given the day and the hour.
fn week(cores: impl Fn(usize, usize) -> u32) -> String {
    let mut text = "time,cpu\n".to_owned();
    for day in 0..7 {
        for hour in 0..24 {
            for minute in ["00", "30"] {
                let date = 9 + day;
                let cores = cores(day, hour);
                writeln!(text, "2026-01-{date:02}T{hour:02}:{minute}:00Z,{cores}").unwrap();
            }
        }
    }
    text
}

/// Six times the load on weekdays, from 09:00 to 17:00 in Berlin.
fn office_hours() -> String {
    week(|day, hour| {
        let is_weekend = day == 1 || day == 2;
        if !is_weekend && (8..16).contains(&hour) {
            60
        } else {
            10
        }
    })
}

/// Its pods take two minutes to start, and each minute has one reconcile.
fn service(autoscaler: Value, trace: &str) -> Fixture {
    let settings = json!({
        "pods": {"startupSeconds": 120},
        "controller": {"syncPeriodSeconds": 60},
    });
    Fixture::with(&[autoscaler, deployment()], trace, settings)
}

fn web() -> Value {
    hpa(json!({"minReplicas": 2, "maxReplicas": 200}))
}

fn assert_written_file_keeps_promise(fixture: &Fixture, tuning: &Value) {
    fixture.write("m.yaml", fixture.read("o/recommended.yaml"));
    let run = fixture.json("run s.yaml --out r");
    for score in ["pod_hours", "overload_seconds", "scale_events"] {
        assert!(tuning["after"][score].is_number());
        assert_eq!(run[score], tuning["after"][score], "{score}");
    }
}

#[test]
fn office_hours_get_a_window_on_weekdays_that_saves_30_percent() {
    let fixture = service(web(), &office_hours());
    let plain = fixture.json("tune s.yaml --out p");
    assert_eq!(plain["schedule"]["finding"], "would_pay");

    let outcome = fixture.run("tune s.yaml --schedule=europe/berlin --out o");
    outcome.is_short().says(
        0,
        &["none → 1 cron trigger", "kubectl apply -f o/patch.yaml"],
    );
    let tuning = fixture.read_json("o/summary.json");
    let pod_hours = |tuning: &Value| number(&tuning["after"]["pod_hours"]);
    assert!(pod_hours(&tuning) <= 0.7 * pod_hours(&plain));
    assert_eq!(tuning["held_out"]["after"]["overload_seconds"], 0.0);
    let window = json!({
        "start": "50 8 * * 1-5",
        "end": "15 9 * * 1-5",
        "timezone": "Europe/Berlin",
        "desired_replicas": "75",
    });
    assert_eq!(tuning["schedule"]["triggers"], json!([window]));

    let object: Value = serde_saphyr::from_str(&fixture.read("o/patch.yaml")).unwrap();
    let annotations = &object["metadata"]["annotations"];
    assert_eq!(
        annotations["scaledobject.keda.sh/transfer-hpa-ownership"],
        "true"
    );
    let config = &object["spec"]["advanced"]["horizontalPodAutoscalerConfig"];
    assert_eq!(config["name"], "web");
    assert_written_file_keeps_promise(&fixture, &tuning);
}

#[test]
fn a_daily_trigger_is_tuned_in_its_own_zone_and_a_yearly_one_is_kept() {
    let cron = |start: &str, end: &str| {
        let metadata =
            json!({"timezone": "Asia/Tokyo", "start": start, "end": end, "desiredReplicas": "150"});
        json!({"type": "cron", "metadata": metadata})
    };
    let triggers = json!([
        cron("0 12 * * *", "0 23 * * *"),
        {"type": "cpu", "metricType": "Utilization", "metadata": {"value": "70"}},
        cron("0 0 27 11 *", "0 0 28 11 *"),
    ]);
    let spec = json!({"minReplicaCount": 2, "maxReplicaCount": 200, "triggers": triggers});
    let fixture = service(scaled_object(spec), &office_hours());
    // A grid of two keeps the test quick.
    let sweep = json!({"sweep": {"scaledObject.minReplicaCount": [2, 4]}});
    let settings = merged(fixture.read_json("s.yaml"), sweep);
    fixture.write("s.yaml", settings.to_string());
    let tuning = fixture.json("tune s.yaml --schedule --out o");
    let schedule = &tuning["schedule"];
    assert_eq!(schedule["timezone"], "Asia/Tokyo");
    assert_eq!(schedule["triggers"][0]["start"], "50 16 * * 1-5");
    assert_eq!(schedule["triggers"][0]["desired_replicas"], "75");
    assert_eq!(schedule["triggers"][1]["start"], "0 0 27 11 *");
    assert_written_file_keeps_promise(&fixture, &tuning);
}

#[test]
fn rises_at_a_new_time_each_day_keep_the_plain_answer() {
    let load = week(|day, hour| if hour == 2 + 3 * day { 60 } else { 10 });
    let fixture = service(web(), &load);
    let tuning = fixture.json("tune s.yaml --schedule --out o");
    assert_eq!(tuning["schedule"]["finding"], "no_pattern");
    assert!(
        fixture
            .read("o/recommended.yaml")
            .contains("HorizontalPodAutoscaler")
    );
}

#[test]
fn a_schedule_that_lacks_its_margin_on_the_held_out_days_is_not_advised() {
    // On the last day, the rise comes two hours early.
    let load = week(|day, hour| {
        let opening = if day == 6 { 6 } else { 8 };
        if (opening..16).contains(&hour) {
            60
        } else {
            10
        }
    });
    let tuning = service(web(), &load).json("tune s.yaml --schedule");
    assert_eq!(tuning["schedule"]["finding"], "does_not_pay");
    assert_eq!(tuning["held_out"]["after"]["overload_seconds"], 0.0);
}

#[test]
fn what_rules_a_schedule_out_is_named() {
    let obstacle = |autoscaler: Value, trace: &str| {
        let fixture = service(autoscaler, trace);
        fixture.json("tune s.yaml --schedule --out o")["schedule"]["obstacle"].take()
    };
    let undated = trace("cpu", &[(0, 8.0), (3000, 8.0), (6000, 8.0)]);
    assert_eq!(obstacle(web(), &undated), "undated_trace");
    let hours = "time,cpu\n2026-01-09T00:00:00Z,8\n2026-01-09T02:00:00Z,8\n";
    assert_eq!(obstacle(web(), hours), "short_trace");

    let target = json!({"type": "AverageValue", "averageValue": "1"});
    let on_requests = hpa(json!({"metrics": [external_metric("rps", target)]}));
    let load = week(|_, _| 8)
        .replace(",cpu", ",cpu,rps")
        .replace(",8", ",8,8");
    assert_eq!(obstacle(on_requests, &load), "metric_without_trigger");

    let outcome = service(web(), hours).run("tune s.yaml --schedule=Mars/Olympus");
    outcome.says(2, &["is not an IANA time zone"]);
}
