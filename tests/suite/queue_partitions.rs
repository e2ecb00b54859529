//! Consumers that own whole partitions, and the pauses of their rebalances.

use hpasim::Score;
use proptest::prelude::*;
use serde_json::{Value, json};

use crate::queue::{worker, worker_with};
use crate::support::{number, seeded};

fn topic(partitions: i64) -> Value {
    json!({"ratePerPod": 10, "partitions": partitions, "maxWaitSeconds": 30})
}

#[test]
fn the_consumer_with_two_partitions_falls_behind() {
    // It gets 15 messages a second and serves 10, so the one that it serves at t has waited t/3.
    let fixture = worker(7, 7, &[(0, 60.0), (300, 60.0)], topic(8));
    let summary = fixture.json("run s.yaml");
    assert_eq!(summary["peak_backlog"], 1500);
    assert_eq!(summary["longest_wait_seconds"], 100);
    assert_eq!(summary["overload_seconds"], 210);
    // Its 4,500 messages wait evenly from 0 to 100 s, and 900 are 5% of all.
    assert_eq!(summary["p95_wait_seconds"], 80);
    assert_eq!(summary["main_cause"], "uneven_partitions");
    fixture
        .run("run s.yaml --verbose")
        .says(0, &["uneven partitions", "rebalance is free"]);
}

#[test]
fn many_partitions_split_almost_evenly() {
    // Five of the seven own 14,286 partitions, and get 10.0002 messages a second.
    let fixture = worker(7, 7, &[(0, 70.0), (1000, 70.0)], topic(100_000));
    assert_eq!(
        fixture.scenario().scores().get(Score::PeakBacklog),
        Some(1.0)
    );
}

#[test]
fn a_run_starts_with_enough_pods_for_the_busiest_consumer() {
    for (rate, pods) in [(40.0, 4), (41.0, 8), (20.0, 2), (25.0, 3), (500.0, 8)] {
        let fixture = worker(1, 20, &[(0, rate), (15, rate)], topic(8));
        fixture.run("run s.yaml --out o").says(0, &[]);
        assert_eq!(
            fixture.rows("o/timeline.csv")[0]["replicas"],
            pods.to_string(),
            "{rate}"
        );
    }
}

#[test]
fn only_its_owners_drain_a_backlog() {
    // The eighth pod is Ready at 45 s, when two partitions hold 225 messages. Their two owners then
    // serve 20 a second and get 15.
    let settings = json!({"initialReplicas": 7, "queue": topic(8)});
    let fixture = worker_with(8, 8, &[(0, 60.0), (300, 60.0)], settings);
    let scores = fixture.scenario().scores();
    assert_eq!(scores.get(Score::PeakBacklog), Some(225.0));
    assert_eq!(scores.get(Score::TimeToDrainSeconds), Some(90.0));
}

#[test]
fn nothing_is_consumed_during_a_rebalance() {
    for partitions in [Some(2), None] {
        let queue = json!({
            "ratePerPod": 10, "partitions": partitions, "rebalanceSeconds": 20, "maxWaitSeconds": 5,
        });
        let settings = json!({"initialReplicas": 1, "queue": queue});
        let fixture = worker_with(2, 2, &[(0, 10.0), (300, 10.0)], settings);
        // The pause runs from 45 s to 65 s, and two pods take 20 s more to make up for it.
        let summary = fixture.json("run s.yaml");
        assert_eq!(summary["peak_backlog"], 200);
        assert_eq!(summary["longest_wait_seconds"], 20);
        assert_eq!(summary["time_to_drain_seconds"], 40);
        assert_eq!(summary["overload_seconds"], 30);
        assert_eq!(summary["main_cause"], "rebalances");
        assert!(
            !fixture
                .run("run s.yaml")
                .stdout
                .contains("rebalance is free")
        );
    }
}

/// Serves the oldest of one consumer's messages, which are in its longest partitions.
fn consume(backlogs: &mut [f64], amount: f64) {
    let mut low = 0.0;
    let mut level = backlogs.iter().copied().fold(0.0, f64::max);
    for _ in 0..50 {
        let middle = (low + level) / 2.0;
        let above: f64 = backlogs
            .iter()
            .map(|backlog| (backlog - middle).max(0.0))
            .sum();
        if above > amount {
            low = middle;
        } else {
            level = middle;
        }
    }
    for backlog in backlogs {
        *backlog = backlog.min(level);
    }
}

proptest! {
    #![proptest_config(seeded(30))]

    /// Each partition is followed here by itself, second by second.
    #[test]
    fn each_partition_holds_its_arrivals_less_what_its_owner_served(
        rates in prop::collection::vec(0..120_i64, 20..80),
        partitions in 1..24_usize,
        pause in prop::sample::select(&[0, 4, 20][..]),
        initial in 0..1000_i64,
    ) {
        let times = (0..).step_by(15);
        let arrivals: Vec<_> = times.zip(rates.iter().map(|&rate| rate as f64)).collect();
        let queue = json!({
            "ratePerPod": 13, "partitions": partitions, "rebalanceSeconds": pause, "initialBacklog": initial,
        });
        let settings = json!({"queue": queue, "controller": {"downscaleStabilizationSeconds": 30}});
        let fixture = worker_with(1, 15, &arrivals, settings);
        let summary = fixture.json("run s.yaml --out o");
        let timeline = fixture.rows("o/timeline.csv");
        prop_assert_eq!(timeline.len(), rates.len());

        let mut backlogs = vec![initial as f64 / partitions as f64; partitions];
        let mut pods: usize = timeline[0]["ready"].parse().unwrap();
        let mut paused_for = 0;
        for (row, rate) in timeline.iter().zip(rates) {
            let reported: f64 = row["backlog"].parse().unwrap();
            let expected: f64 = backlogs.iter().sum();
            prop_assert!((reported - expected).abs() < 0.001, "{reported} for {expected}");
            prop_assert!(reported <= number(&summary["peak_backlog"]));

            let ready: usize = row["ready"].parse().unwrap();
            let desired: usize = row["desired"].parse().unwrap();
            if ready != pods || desired < ready {
                paused_for = pause;
            }
            pods = ready.min(desired);
            for _ in 0..15 {
                for backlog in &mut backlogs {
                    *backlog += rate as f64 / partitions as f64;
                }
                if paused_for > 0 {
                    paused_for -= 1;
                    continue;
                }
                let mut first = 0;
                for pod in 0..pods {
                    let owned = partitions / pods + usize::from(pod < partitions % pods);
                    consume(&mut backlogs[first..first + owned], 13.0);
                    first += owned;
                }
            }
        }
    }
}
