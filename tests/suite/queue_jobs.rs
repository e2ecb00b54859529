//! Messages that take so long that a pod works on one at a time.

use hpasim::Score;
use proptest::prelude::*;
use serde_json::{Value, json};

use crate::queue::{worker, worker_with};
use crate::support::{
    Fixture, average_value, column, deployment, external_metric, hpa, number, scaled_object,
    seeded, trace,
};

/// Five jobs, at 61.5 s and every 3 s after.
const FIVE_JOBS: [(i64, f64); 4] = [(0, 0.0), (60, 1.0 / 3.0), (75, 0.0), (3600, 0.0)];

fn eleven_minute_jobs() -> Value {
    json!({"ratePerPod": 1.0 / 660.0, "maxWaitSeconds": 900})
}

#[test]
fn a_job_takes_its_time_however_many_pods_there_are() {
    let scores = worker(50, 50, &FIVE_JOBS, eleven_minute_jobs())
        .scenario()
        .scores();
    assert_eq!(scores.get(Score::TimeToDrainSeconds), Some(672.0));
    assert_eq!(scores.get(Score::LongestWaitSeconds), Some(0.0));
    assert_eq!(scores.get(Score::InterruptedJobs), Some(0.0));
}

#[test]
fn one_pod_does_jobs_one_after_another() {
    let scores = worker(1, 1, &FIVE_JOBS, eleven_minute_jobs())
        .scenario()
        .scores();
    assert_eq!(scores.get(Score::TimeToDrainSeconds), Some(3300.0));
    assert_eq!(scores.get(Score::PeakBacklog), Some(4.0));
    // The last arrives at 73.5 s and starts at 2,701.5 s.
    assert_eq!(scores.get(Score::LongestWaitSeconds), Some(2628.0));
    // The third is overdue from 967.5 s, and a later one always is until then.
    assert_eq!(scores.get(Score::OverloadSeconds), Some(1734.0));
}

fn five_jobs_under_keda(trigger: Value) -> Fixture {
    let spec = json!({"minReplicaCount": 1, "maxReplicaCount": 10, "triggers": [trigger]});
    let settings = json!({"queue": eleven_minute_jobs()});
    Fixture::with(
        &[scaled_object(spec), deployment()],
        &trace("arrivals", &FIVE_JOBS),
        settings,
    )
}

#[test]
fn a_scaler_that_cannot_see_jobs_in_progress_cuts_them_off() {
    let metadata = json!({"address": "redis:6379", "listName": "jobs", "listLength": "1"});
    let fixture = five_jobs_under_keda(json!({"type": "redis", "metadata": metadata}));
    let summary = fixture.json("run s.yaml");
    assert!(number(&summary["interrupted_jobs"]) >= 3.0, "{summary}");
    assert!(
        number(&summary["time_to_drain_seconds"]) > 1320.0,
        "{summary}"
    );
    fixture
        .run("run s.yaml --verbose")
        .says(0, &["Interrupted", "Jobs in progress do not count"]);

    let counted = fixture.json("run s.yaml --set queue.countInProgress=true");
    assert_eq!(counted["interrupted_jobs"], 0);
    assert_eq!(counted["peak_backlog"], 5);
}

#[test]
fn sqs_counts_jobs_in_progress_unless_told_not_to() {
    for (in_flight, peak) in [("true", 5), ("false", 4)] {
        let metadata = json!({
            "queueURL": "jobs", "awsRegion": "eu-west-1", "queueLength": "1", "scaleOnInFlight": in_flight,
        });
        let fixture = five_jobs_under_keda(json!({"type": "aws-sqs-queue", "metadata": metadata}));
        assert_eq!(fixture.json("run s.yaml")["peak_backlog"], peak);
    }
}

#[test]
fn a_job_that_outlasts_the_grace_period_starts_again() {
    // Two pods start a 100 s job each, and one is stopped at once.
    let metric = external_metric("queue_depth", average_value(1));
    let autoscaler = hpa(json!({"minReplicas": 1, "maxReplicas": 1, "metrics": [metric]}));
    let settings =
        json!({"initialReplicas": 2, "queue": {"ratePerPod": 0.01, "initialBacklog": 2}});
    for (grace_period, interrupted, drained) in
        [(None, 1, 200), (Some(99), 1, 200), (Some(100), 0, 100)]
    {
        let mut workload = deployment();
        workload["spec"]["template"]["spec"]["terminationGracePeriodSeconds"] = json!(grace_period);
        let arrivals = trace("arrivals", &[(0, 0.0), (600, 0.0)]);
        let fixture = Fixture::with(&[autoscaler.clone(), workload], &arrivals, settings.clone());
        let summary = fixture.json("run s.yaml");
        assert_eq!(summary["interrupted_jobs"], interrupted);
        assert_eq!(summary["time_to_drain_seconds"], drained);
    }
}

#[test]
fn a_lost_pod_has_no_grace_period() {
    // The job is cut off 10 s before its end, and the other pod starts it again.
    let settings = json!({
        "queue": {"ratePerPod": 0.01, "initialBacklog": 1},
        "disruptions": [{"podLoss": {"atSeconds": 90, "pods": 1}}],
    });
    let summary = worker_with(2, 2, &[(0, 0.0), (600, 0.0)], settings).json("run s.yaml");
    assert_eq!(summary["interrupted_jobs"], 1);
    assert_eq!(summary["time_to_drain_seconds"], 190);
}

#[test]
fn a_rollout_cuts_off_the_job_of_each_old_pod_and_rebalances() {
    // The new pod is Ready at 145 s. The job comes back at 175 s, and waits for the pause to end.
    let settings = json!({
        "queue": {"ratePerPod": 0.001, "initialBacklog": 1, "rebalanceSeconds": 55},
        "disruptions": [{"rollout": {"atSeconds": 100}}],
    });
    let summary = worker_with(1, 1, &[(0, 0.0), (1800, 0.0)], settings).json("run s.yaml");
    assert_eq!(summary["interrupted_jobs"], 1);
    assert_eq!(summary["time_to_drain_seconds"], 1200);
}

#[test]
fn a_job_waits_for_the_owner_of_its_partition() {
    // The first pod owns two of the three partitions, and so four of the six jobs.
    let queue = json!({"ratePerPod": 0.01, "partitions": 3, "initialBacklog": 6});
    let scores = worker(2, 2, &[(0, 0.0), (600, 0.0)], queue)
        .scenario()
        .scores();
    assert_eq!(scores.get(Score::TimeToDrainSeconds), Some(400.0));
}

#[test]
fn slow_rates_are_not_rounded_away() {
    let hourly = [(0, 1.0 / 3600.0), (86_400, 1.0 / 3600.0)];
    let daily = json!({"ratePerPod": 1.0 / 86_400.0, "countInProgress": true});
    let summary = worker(1, 1, &hourly, daily).json("run s.yaml");
    assert_eq!(summary["peak_backlog"], 24);

    // With no pods, an HPA does nothing.
    let fast = json!({"initialReplicas": 0, "queue": {"ratePerPod": 10}});
    let summary = worker_with(1, 1, &hourly, fast).json("run s.yaml");
    assert_eq!(summary["peak_backlog"], 24);

    let third = json!({"ratePerPod": 1.0 / 3.0});
    let summary = worker(3, 3, &[(0, 1.0), (3600, 1.0)], third).json("run s.yaml");
    assert_eq!(summary["peak_backlog"], 0);
}

#[test]
fn too_many_jobs_are_a_flow() {
    let queue = json!({"ratePerPod": 0.01, "initialBacklog": 1e9});
    let fixture = worker(1, 1, &[(0, 0.0), (60, 0.0)], queue);
    fixture.run("run s.yaml").says(0, &["continuous flow"]);
}

proptest! {
    #![proptest_config(seeded(25))]

    /// With jobs in progress counted, those that are done are the arrivals less the backlog.
    #[test]
    fn every_job_is_done_once_and_takes_its_time(
        batches in prop::collection::vec(0..4_i64, 5..20),
        partitions in prop::option::of(1..7_i64),
        pause in prop::sample::select(&[0, 20][..]),
        loss_at in 1..600_i64,
        rollout_at in 1..600_i64,
    ) {
        let rates = batches.iter().map(|&jobs| jobs as f64 / 15.0).chain([0.0]);
        let mut arrivals: Vec<_> = (0..).step_by(15).zip(rates).collect();
        arrivals.push((7200, 0.0));
        let queue = json!({
            "ratePerPod": 0.01, "partitions": partitions, "rebalanceSeconds": pause, "countInProgress": true,
        });
        let disruptions = json!([
            {"podLoss": {"atSeconds": loss_at, "pods": 1}},
            {"rollout": {"atSeconds": rollout_at}},
        ]);
        let settings = json!({"initialReplicas": 5, "queue": queue, "disruptions": disruptions});
        let fixture = worker_with(2, 5, &arrivals, settings);
        fixture.run("run s.yaml --out o").says(0, &[]);
        let timeline = fixture.rows("o/timeline.csv");

        let arrived_by = |tick: usize| batches.iter().take(tick).sum::<i64>();
        let mut done = 0;
        for (tick, backlog) in column(&timeline, "backlog").iter().enumerate() {
            let done_now = arrived_by(tick) - backlog.parse::<i64>().unwrap();
            prop_assert!(done_now >= done, "a job was made up at tick {tick}");
            // A job takes more than six ticks.
            prop_assert!(done_now <= arrived_by(tick.saturating_sub(6)), "a job was lost at tick {tick}");
            // No more than seven pods ever run: five, and the surge.
            prop_assert!(100 * done_now <= 7 * 15 * tick as i64);
            done = done_now;
        }
        prop_assert_eq!(done, arrived_by(batches.len()));
    }
}
