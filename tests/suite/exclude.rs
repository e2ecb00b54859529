//! Excluded stretches of a trace.

use serde_json::{Value, json};

use crate::support::{Fixture, trace};

/// A sample every five minutes, of the cores that `cpu` gives for the hours since the start.
fn fixture(hours: i64, cpu: impl Fn(f64) -> f64, exclude: Value) -> Fixture {
    let samples: Vec<_> = (0..=hours * 12)
        .map(|step| (step * 300, cpu(step as f64 / 12.0)))
        .collect();
    let settings = json!({
        "trace": {"file": "t.csv", "start": "2026-01-05T00:00:00Z", "exclude": exclude},
        "controller": {"syncPeriodSeconds": 300},
    });
    Fixture::with_hpa(json!({}), &trace("cpu", &samples), settings)
}

/// The replayed demand at each of these hours.
fn demand(fixture: &Fixture, flags: &str, hours: &[f64]) -> Vec<f64> {
    let outcome = fixture.run(&format!("run s.yaml --out out {flags} --verbose"));
    outcome.says(0, &["is replaced by"]);
    let rows = fixture.rows("out/timeline.csv");
    let at = |hour: &f64| rows[(hour * 12.0).round() as usize]["demand_cpu"].parse();
    hours.iter().map(at).map(Result::unwrap).collect()
}

/// 2 cores on the first day, 3 on the second and so on, and 10 more at noon.
fn days(hour: f64) -> f64 {
    let noon = if hour % 24.0 == 12.0 { 10.0 } else { 0.0 };
    2.0 + (hour / 24.0).floor() + noon
}

#[test]
fn the_nearest_ordinary_day_takes_the_place_and_is_blended_in() {
    let listed = json!([{"from": "2026-01-06T10:00:00Z", "to": "14:00"}]);
    let fixture = fixture(72, days, listed);
    let hours = [34.0, 35.0, 36.0, 38.0];
    assert_eq!(demand(&fixture, "", &hours), [3.0, 2.0, 12.0, 3.0]);
    // The flag adds to the list, and a day that is itself excluded is passed over.
    let found = demand(&fixture, "--exclude 10h..14h", &[12.0, 36.0]);
    assert_eq!(found, [14.0, 14.0]);
    // The other day need not be within the run.
    assert_eq!(demand(&fixture, "--from 1d", &[12.0]), [12.0]);
}

#[test]
fn a_straight_line_serves_where_there_is_no_other_day() {
    let cpu = |hour: f64| match hour {
        ..1.0 => 2.0,
        1.0..3.0 => 50.0,
        _ => 4.0,
    };
    let fixture = fixture(4, cpu, json!([]));
    let overlapping = "--exclude 1h..150m --exclude 02:00..03:00";
    let found = demand(&fixture, overlapping, &[1.0, 2.0, 3.0]);
    assert_eq!(found, [2.0, 3.0, 4.0]);
    assert_eq!(demand(&fixture, "--exclude 1h..9h", &[2.0, 4.0]), [2.0; 2]);
}

#[test]
fn stretches_that_mean_nothing_are_refused() {
    let fixture = fixture(72, days, json!([]));
    for (stretch, phrase) in [
        ("2h", "FROM..TO"),
        ("noon..2h", "not a time"),
        ("3h..2h", "must end after it begins"),
        ("5d..6d", "outside the trace"),
        ("0..3d", "leaves nothing"),
        ("14:00..15:00", "begin it with the date"),
    ] {
        let outcome = fixture.run(&format!("run s.yaml --exclude {stretch}"));
        outcome.says(2, &[phrase]);
    }
}
