//! The queue model, with a replica count that is fixed or free.

use hpasim::Score;
use proptest::prelude::*;
use serde_json::{Value, json};

use crate::support::{Desk, deployment, hpa, seeded, trace};

fn worker(min: i64, max: i64, arrivals: &[(i64, f64)], queue: Value) -> Desk {
    let metric = json!({"type": "External", "external": {"metric": {"name": "queue_depth"}, "target": {"type": "AverageValue", "averageValue": 100}}});
    let spec = json!({"minReplicas": min, "maxReplicas": max, "metrics": [metric]});
    Desk::with(
        &[hpa(spec), deployment()],
        &trace("arrivals", arrivals),
        json!({"queue": queue}),
    )
}

#[test]
fn waits_worked_by_hand() {
    // 30 a second arrive for 100 s and 10 are served. The message that comes at t waits 2t, and the last leaves at 300 s.
    let scores = worker(
        1,
        1,
        &[(0, 30.0), (100, 0.0), (600, 0.0)],
        json!({"ratePerPod": 10, "maxWaitSeconds": 50}),
    )
    .scenario()
    .scores();
    let of = |score| scores.get(score).unwrap();
    assert_eq!(
        [
            Score::PeakBacklog,
            Score::LongestWaitSeconds,
            Score::TimeToDrainSeconds
        ]
        .map(of),
        [2000.0, 200.0, 300.0]
    );
    assert_eq!(of(Score::P95WaitSeconds), 190.0);
    // The message that is served at s has waited 2s/3, which passes 50 s at s = 75.
    assert_eq!(of(Score::OverloadSeconds), 225.0);
}

#[test]
fn no_more_pods_drain_than_there_are_partitions() {
    let desk = worker(
        8,
        8,
        &[(0, 30.0), (100, 30.0)],
        json!({"ratePerPod": 10, "partitions": 2, "maxWaitSeconds": 5}),
    );
    let summary = desk.json("run s.yaml");
    assert_eq!(
        [&summary["peak_backlog"], &summary["main_cause"]],
        [&json!(1000), &json!("partitions")]
    );
}

#[test]
fn the_work_done_drives_cpu() {
    let queue = json!({"ratePerPod": 10, "cpuPerMessage": 0.1});
    let desk = Desk::with(
        &[hpa(json!({})), deployment()],
        &trace("arrivals", &[(0, 5.0), (60, 40.0), (1800, 40.0)]),
        json!({"queue": queue}),
    );
    desk.run("run s.yaml --out o").says(0, &["Backlog"]);
    let last = desk.rows("o/timeline.csv").pop().unwrap();
    assert_eq!(
        ["desired", "utilization_cpu", "backlog"].map(|column| last[column].as_str()),
        ["8", "50", "0"]
    );
}

#[test]
fn replaying_a_queues_length_is_warned_of() {
    let desk = worker(1, 9, &[], Value::Null);
    desk.write("t.csv", trace("queue_depth", &[(0, 5.0), (60, 900.0)]))
        .run("run s.yaml")
        .says(0, &["looks like a queue's length"]);
}

proptest! {
    #![proptest_config(seeded(20))]

    /// What is served is counted here, from the Ready pods, and the rest must be the backlog.
    #[test]
    fn arrivals_equal_those_served_plus_the_backlog(rates in prop::collection::vec(0..200i64, 20..80), partitions in 1..12i64, initial in 0..3000i64) {
        let arrivals: Vec<_> = (0..).zip(&rates).map(|(index, &rate)| (15 * index, rate as f64)).collect();
        let desk = worker(1, 15, &arrivals, json!({"ratePerPod": 13, "partitions": partitions, "initialBacklog": initial}));
        desk.run("run s.yaml --out o").says(0, &[]);
        let (mut arrived, mut served) = (initial, 0);
        for (row, rate) in desk.rows("o/timeline.csv").iter().zip(rates) {
            let whole = |column: &str| row[column].parse::<i64>().unwrap();
            prop_assert_eq!(arrived, served + whole("backlog"));
            arrived += 15 * rate;
            served = arrived.min(served + 15 * 13 * whole("ready").min(whole("desired")).min(partitions));
        }
    }
}
