//! A pod's capacity from the recorded latency.

use serde_json::{Value, json};

use crate::support::{Fixture, number, pods_metric};

const RUN: &str = "run s.yaml --set slo.latencySeconds=0.25";

/// Passes 0.25 s at a load of 0.68.
fn queueing(load: f64) -> f64 {
    0.08 / (1.0 - load)
}

/// From 0 to 1, in an order that looks random.
fn scatter(row: u32, seed: f64) -> f64 {
    (f64::from(row) * seed).fract()
}

/// A row a minute for 8 Ready pods of 10. `moment` gives the load on each and the latency's cell.
fn history(signal: &str, rows: u32, moment: impl Fn(u32) -> (f64, String)) -> String {
    let mut text = format!("time,{signal},actual_replicas,actual_ready_replicas,latency\n");
    for row in 0..rows {
        let (load, latency) = moment(row);
        text += &format!("{},{},10,8,{latency}\n", row * 60, load * 8.0);
    }
    text
}

/// Loads from 0.1 to `peak`, with a tenth of noise on the latency.
fn ordinary(row: u32, peak: f64) -> (f64, String) {
    let load = 0.1 + (peak - 0.1) * scatter(row, 0.618_034);
    let noise = 0.9 + 0.2 * scatter(row, 0.414_214);
    (load, (queueing(load) * noise).to_string())
}

fn fixture(rows: u32, moment: impl Fn(u32) -> (f64, String)) -> Fixture {
    Fixture::with_hpa(json!({}), &history("cpu", rows, moment), json!({}))
}

#[track_caller]
fn assert_capacity(summary: &Value, signal: &str, expected: f64, is_lower_bound: bool) {
    let found = number(&summary["capacity"][signal]);
    assert!((found / expected - 1.0).abs() < 0.04, "{found}");
    let says_at_least = summary["assumptions"].to_string().contains("at least");
    assert_eq!(says_at_least, is_lower_bound, "{}", summary["assumptions"]);
}

#[test]
fn the_knee_survives_outliers_blanks_and_idle_moments() {
    let fixture = fixture(600, |row| match row % 20 {
        0 => (ordinary(row, 0.9).0, "30".into()),
        1..=3 => (0.001, "5".into()),
        4 | 5 => (0.85, "0".into()),
        _ if row < 100 => (0.85, String::new()),
        _ => ordinary(row, 0.9),
    });
    let summary = fixture.json(&format!("{RUN} --out out"));
    assert_capacity(&summary, "cpu", 0.68, false);
    assert_eq!(summary["duration_seconds"], 599 * 60);
    assert!(
        fixture
            .read("out/report.html")
            .contains("that the fit did not see")
    );
    assert!(fixture.path("out/latency-curve.png").exists());

    let summary = fixture.json("run s.yaml --out out");
    assert_eq!(summary["capacity"], json!({"cpu": 1}));
    assert!(summary["assumptions"].to_string().contains("slo.latency"));
    assert!(!fixture.path("out/latency-curve.png").exists());
}

#[test]
fn without_a_knee_the_capacity_is_what_was_healthy_for_a_fair_time() {
    // Neither five healthy minutes at a high load nor seven slow ones are evidence.
    for (rows, latency) in [(5, "0.2"), (7, "0.4")] {
        let fixture = fixture(300, |row| {
            if row < rows {
                return (0.55, latency.into());
            }
            ordinary(row, 0.5)
        });
        assert_capacity(&fixture.json(RUN), "cpu", 0.48, true);
    }
}

#[test]
fn loads_that_were_never_seen_are_not_called_healthy() {
    let fixture = fixture(300, |row| match row {
        0..30 => (2.0, "0.3".into()),
        _ => ordinary(row, 0.5),
    });
    assert_capacity(&fixture.json(RUN), "cpu", 0.48, true);
}

#[test]
fn an_excluded_incident_takes_no_part() {
    let fixture = fixture(600, |row| match row {
        0..400 => (0.5 + 0.4 * scatter(row, 0.618_034), "3".into()),
        _ => ordinary(row, 0.9),
    });
    assert!(number(&fixture.json(RUN)["capacity"]["cpu"]) < 0.55);
    let summary = fixture.json(&format!("{RUN} --exclude 0..400m"));
    assert_capacity(&summary, "cpu", 0.68, false);
}

#[test]
fn another_signal_serves_where_there_is_no_cpu() {
    let trace = history("rps", 300, |row| {
        let (load, latency) = ordinary(row, 0.9);
        (load * 100.0, latency)
    });
    let spec = json!({"metrics": [pods_metric("rps", 50)]});
    let fixture = Fixture::with_hpa(spec, &trace, json!({}));
    assert_capacity(&fixture.json(RUN), "rps", 68.0, false);
}

#[test]
fn overload_is_scored_at_the_fitted_capacity_unless_one_is_stated() {
    let fixture = fixture(300, |row| ordinary(row, 0.9));
    let fitted = fixture.json(RUN);
    let capacity = &fitted["capacity"]["cpu"];
    let stated = fixture.json(&format!("run s.yaml --set pods.capacity.cpu={capacity}"));
    assert!(number(&fitted["overload_seconds"]) > 0.0);
    assert_eq!(fitted["overload_seconds"], stated["overload_seconds"]);

    let both = fixture.json(&format!("{RUN} --set pods.capacity.cpu=2"));
    assert_eq!(both["capacity"], json!({"cpu": 2}));
}

#[test]
fn a_changed_slo_is_fitted_again() {
    let scenario = fixture(300, |row| ordinary(row, 0.9)).scenario();
    let strict = scenario.set("slo.latencySeconds", 0.16).unwrap();
    let loose = strict.set("slo.latencySeconds", 0.4).unwrap();
    for (scenario, expected) in [(strict, 0.5), (loose, 0.8)] {
        let note = &scenario.notes().assumptions[0];
        assert_eq!(note.code(), "fitted-capacity");
        let amount = note.sentence().trim_start_matches("A Ready pod serves ");
        let millicores: f64 = amount.split_once('m').unwrap().0.parse().unwrap();
        assert!((millicores / 1000.0 - expected).abs() < 0.03, "{note}");
    }
}

#[test]
fn a_history_that_cannot_give_a_capacity_says_why() {
    let fixture = fixture(100, |row| ordinary(row, 0.9));
    fixture.write("bare.csv", "time,cpu\n0,1\n60,1\n");
    fixture.write("no-pods.csv", "time,cpu,latency\n0,1,1\n60,1,1\n");
    for (flags, code, phrase) in [
        ("--set slo.latencySeconds=0.05", 2, "missed at every load"),
        ("--set slo.latencySeconds=0", 2, "must be more than 0"),
        ("--set slo.latencySeconds=250", 0, "not milliseconds"),
        ("--scale latency=1000", 2, "--scale latency=0.001"),
        ("--to 10m", 2, "has 11 samples"),
        ("--to 10m --set pods.capacity.cpu=1", 0, "is not checked"),
        ("--trace bare.csv", 2, "--signal latency=SERIES"),
        ("--trace no-pods.csv", 2, "--signal actual_replicas=SERIES"),
    ] {
        fixture.run(&format!("{RUN} {flags}")).says(code, &[phrase]);
    }
}
