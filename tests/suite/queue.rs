//! The queue model, with a replica count that is fixed or free.

use hpasim::Score;
use proptest::prelude::*;
use serde_json::{Value, json};

use crate::support::{Fixture, average_value, external_metric, seeded, trace};

pub fn worker(min: i64, max: i64, arrivals: &[(i64, f64)], queue: Value) -> Fixture {
    worker_with(min, max, arrivals, json!({"queue": queue}))
}

pub fn worker_with(min: i64, max: i64, arrivals: &[(i64, f64)], settings: Value) -> Fixture {
    let metric = external_metric("queue_depth", average_value(100));
    let spec = json!({"minReplicas": min, "maxReplicas": max, "metrics": [metric]});
    Fixture::with_hpa(spec, &trace("arrivals", arrivals), settings)
}

#[test]
fn waits_worked_by_hand() {
    // For 100 s, 30 messages arrive each second and 10 are served. The message that comes at t
    // waits 2t, and the last leaves at 300 s.
    let arrivals = [(0, 30.0), (100, 0.0), (600, 0.0)];
    let queue = json!({"ratePerPod": 10, "maxWaitSeconds": 50});
    let scores = worker(1, 1, &arrivals, queue).scenario().scores();
    assert_eq!(scores.get(Score::PeakBacklog), Some(2000.0));
    assert_eq!(scores.get(Score::LongestWaitSeconds), Some(200.0));
    assert_eq!(scores.get(Score::TimeToDrainSeconds), Some(300.0));
    assert_eq!(scores.get(Score::P95WaitSeconds), Some(190.0));
    // The message that is served at s has waited 2s/3, which passes 50 s at s = 75.
    assert_eq!(scores.get(Score::OverloadSeconds), Some(225.0));
}

#[test]
fn no_more_pods_drain_than_there_are_partitions() {
    let fixture = worker(
        8,
        8,
        &[(0, 30.0), (100, 30.0)],
        json!({"ratePerPod": 10, "partitions": 2, "maxWaitSeconds": 5}),
    );
    let summary = fixture.json("run s.yaml");
    assert_eq!(summary["peak_backlog"], 1000);
    assert_eq!(summary["main_cause"], "partitions");
}

#[test]
fn the_work_done_drives_cpu() {
    let queue = json!({"ratePerPod": 10, "cpuPerMessage": 0.1});
    let fixture = Fixture::with_hpa(
        json!({}),
        &trace("arrivals", &[(0, 5.0), (60, 40.0), (1800, 40.0)]),
        json!({"queue": queue}),
    );
    fixture.run("run s.yaml --out o").says(0, &["Backlog"]);
    let last = fixture.rows("o/timeline.csv").pop().unwrap();
    assert_eq!(
        ["desired", "utilization_cpu", "backlog"].map(|column| last[column].as_str()),
        ["8", "50", "0"]
    );
}

#[test]
fn replaying_a_queues_length_is_warned_of() {
    let fixture = worker(1, 9, &[], Value::Null);
    fixture
        .write("t.csv", trace("queue_depth", &[(0, 5.0), (60, 900.0)]))
        .run("run s.yaml")
        .says(0, &["looks like a queue's length"]);
}

proptest! {
    #![proptest_config(seeded(20))]

    /// What is served is counted here, from the Ready pods, and the rest must be the backlog.
    #[test]
    fn arrivals_equal_those_served_plus_the_backlog(
        rates in prop::collection::vec(0..200_i64, 20..80),
        initial in 0..3000_i64,
    ) {
        let times = (0..).step_by(15);
        let arrivals: Vec<_> = times.zip(rates.iter().map(|&rate| rate as f64)).collect();
        let queue = json!({"ratePerPod": 13, "initialBacklog": initial});
        let fixture = worker(1, 15, &arrivals, queue);
        fixture.run("run s.yaml --out o").says(0, &[]);
        let timeline = fixture.rows("o/timeline.csv");
        prop_assert_eq!(timeline.len(), rates.len());

        let mut arrived = initial;
        let mut served = 0;
        for (row, rate) in timeline.iter().zip(rates) {
            let cell = |column: &str| row[column].parse::<i64>().unwrap();
            prop_assert_eq!(arrived, served + cell("backlog"));
            let draining_pods = cell("ready").min(cell("desired"));
            arrived += 15 * rate;
            served = arrived.min(served + 15 * 13 * draining_pods);
        }
    }
}
