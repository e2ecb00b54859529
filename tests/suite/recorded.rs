//! Against every decision that the real kube-controller-manager made.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use hpasim::Scenario;
use serde_json::Value;

use crate::support::{Fixture, Outcome, Row, repo, rows};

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

/// What the real controller decided, in the columns that `timeline.csv` also has.
fn decisions(case: &Path) -> Vec<Row> {
    let mut decisions = rows(case.join("expected.csv"));
    for decision in &mut decisions {
        decision.remove("observed");
    }
    decisions
}

/// A JSON value as a CSV file writes it.
fn as_cell(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(text) => text.clone(),
        other => other.to_string(),
    }
}

#[test]
fn the_timeline_equals_each_recording() {
    for case in cases() {
        let fixture = Fixture::new();
        Outcome::of(fixture.command("run --out out").arg(&case)).says(0, &[]);
        let timeline = fixture.rows("out/timeline.csv");
        let decisions = decisions(&case);
        assert!(timeline.len() >= decisions.len());
        for (real, simulated) in decisions.iter().zip(&timeline) {
            let time = &real["elapsed_seconds"];
            for (column, value) in real {
                assert_eq!(&simulated[column], value, "{case:?}: {column} at {time} s");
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
    let fixture = Fixture::new();
    for case in cases() {
        // One decision of each kind in the case, which is where an explanation could go wrong.
        let mut kinds = BTreeSet::new();
        for real in decisions(&case) {
            let conditions = ["able_to_scale", "scaling_active", "scaling_limited"];
            let is_new_kind = kinds.insert(conditions.map(|column| real[column].clone()));
            if !is_new_kind {
                continue;
            }
            let line = format!("explain --json --at {}", real["elapsed_seconds"]);
            let explanation = Outcome::of(fixture.command(&line).arg(&case)).json();
            let is_timeline_only =
                |column: &str| ["pods", "updated", "terminating"].contains(&column);
            for (column, value) in real.iter().filter(|(column, _)| !is_timeline_only(column)) {
                let explained = explanation.get(column).map(as_cell);
                assert_eq!(explained.as_ref(), Some(value), "{case:?}: {explanation}");
            }
            let outcome = explanation["outcome"].as_str().unwrap();
            let scales = outcome.ends_with(&format!("to {}", real["desired"]));
            let keeps = outcome.contains(&format!("keeps {} ", real["desired"]));
            assert!(scales || keeps, "{outcome}");
        }
    }
}
