//! Against the replica changes that the real KEDA operator and HPA controller made.
//!
//! Their two loops ran on real clocks. So a case agrees if the counts come in the same order, each
//! within one polling interval and one sync period of the recorded time.

use std::path::Path;

use hpasim::Scenario;

use crate::support::{reconciles, repo, rows};

const SYNC_PERIOD_SECONDS: f64 = 15.0;

/// The whole number under a key that comes at most once in a YAML file.
fn setting(file: &Path, key: &str) -> Option<i64> {
    let text = std::fs::read_to_string(file).unwrap();
    let (_, rest) = text.split_once(&format!("{key}: "))?;
    Some(rest.lines().next()?.parse().unwrap())
}

/// Each new count with its time. A write by KEDA bears the time of the next reconcile.
fn simulated_changes(case: &Path) -> Vec<(f64, i64)> {
    let mut count = setting(&case.join("scenario.yaml"), "initialReplicas").unwrap();
    let mut changes = Vec::new();
    for reconcile in reconciles(&Scenario::open(case).unwrap()) {
        for replicas in [reconcile.replicas, reconcile.desired] {
            if replicas != count {
                count = replicas;
                changes.push((reconcile.elapsed_seconds as f64, count));
            }
        }
    }
    changes
}

fn recorded_changes(case: &Path) -> Vec<(f64, i64)> {
    let mut changes = Vec::new();
    for row in rows(case.join("changes.csv")) {
        let seconds = row["elapsed_seconds"].parse().unwrap();
        changes.push((seconds, row["replicas"].parse().unwrap()));
    }
    changes
}

#[test]
fn the_counts_agree_with_each_recording() {
    let mut cases = 0;
    for entry in std::fs::read_dir(repo("tests/data/keda")).unwrap() {
        let case = entry.unwrap().path();
        let polling_interval = setting(&case.join("manifest.yaml"), "pollingInterval");
        let slack = polling_interval.unwrap_or(30) as f64 + SYNC_PERIOD_SECONDS;
        let simulated = simulated_changes(&case);
        let recorded = recorded_changes(&case);
        let context = format!("{case:?}: {simulated:?} should be {recorded:?}");
        assert_eq!(simulated.len(), recorded.len(), "{context}");
        for ((time, count), (real_time, real_count)) in simulated.iter().zip(&recorded) {
            assert_eq!(count, real_count, "{context}");
            assert!((time - real_time).abs() <= slack, "{context}");
        }
        cases += 1;
    }
    assert_eq!(cases, 43);
}
