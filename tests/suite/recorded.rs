//! Against every decision that the real kube-controller-manager made.

use std::path::PathBuf;

use hpasim::Scenario;

use crate::support::{Desk, repo, rows};

pub fn cases() -> Vec<PathBuf> {
    let inside = |folder: PathBuf| {
        std::fs::read_dir(folder)
            .unwrap()
            .map(|entry| entry.unwrap().path())
    };
    let mut cases: Vec<PathBuf> = inside(repo("tests/data/recorded").into())
        .flat_map(inside)
        .collect();
    cases.sort();
    assert!(cases.len() > 100);
    cases
}

#[test]
fn the_timeline_equals_each_recording() {
    let desk = Desk::new();
    for case in cases() {
        desk.command("run --out out").arg(&case).assert().success();
        let (expected, timeline) = (
            rows(case.join("expected.csv")),
            desk.rows("out/timeline.csv"),
        );
        assert!(timeline.len() >= expected.len());
        for (real, ours) in expected.iter().zip(&timeline) {
            for (column, value) in real.iter().filter(|(column, _)| *column != "observed") {
                assert_eq!(
                    &ours[column],
                    value,
                    "{}: {column} at {} s",
                    case.display(),
                    real["elapsed_seconds"]
                );
            }
        }
    }
}

#[test]
fn the_fast_engine_scores_each_recording_like_the_plain_one() {
    for case in cases() {
        let scenario = Scenario::open(&case).unwrap();
        assert_eq!(
            scenario.scores(),
            scenario.replay(|_| {}),
            "{}",
            case.display()
        );
    }
}

#[test]
fn explain_agrees_with_each_recording() {
    let desk = Desk::new();
    for case in cases() {
        let mut kinds = std::collections::BTreeSet::new();
        // One decision of each kind that the case has, which is where an explanation could go wrong.
        let expected = rows(case.join("expected.csv")).into_iter();
        for real in expected.filter(|row| {
            kinds.insert(
                ["able_to_scale", "scaling_active", "scaling_limited"]
                    .map(|column| row[column].clone()),
            )
        }) {
            let output = desk
                .command("explain --json --at")
                .arg(&real["elapsed_seconds"])
                .arg(&case)
                .output()
                .unwrap();
            let ours: serde_json::Value = serde_json::from_slice(&output.stdout).unwrap();
            for (column, value) in real.iter().filter(|(column, _)| *column != "observed") {
                assert_eq!(
                    &ours[column]
                        .to_string()
                        .replace('"', "")
                        .replace("null", ""),
                    value,
                    "{}: {ours}",
                    case.display()
                );
            }
            let outcome = ours["outcome"].as_str().unwrap();
            assert!(
                outcome.ends_with(&format!("to {}", real["desired"]))
                    || outcome.contains(&format!("keeps {} ", real["desired"])),
                "{outcome}"
            );
        }
    }
}
