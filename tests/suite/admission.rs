//! Against what the real API server accepted, stored and refused.

use serde_json::Value;

use crate::support::{Desk, Outcome, repo};

#[test]
fn lint_gives_each_verdict_and_each_stored_spec() {
    // The file is YAML 1.1, where a bare 1e3 is text.
    let text = std::fs::read_to_string(repo("tests/data/admission.yaml"))
        .unwrap()
        .replace(": 1e3", ": '1e3'");
    let cases: Vec<Value> = serde_saphyr::from_str(&text).unwrap();
    assert!(cases.len() > 100);
    let desk = Desk::new();
    for case in cases {
        let outcome = Outcome::of(
            desk.command("lint - --json")
                .write_stdin(case["manifest"].to_string()),
        );
        assert_eq!(
            outcome.code,
            if case.get("refused").is_some() { 2 } else { 0 },
            "{case}\n{outcome:?}"
        );
        if let Some(stored) = case.get("stored") {
            assert_eq!(
                &serde_json::from_str::<Value>(&outcome.out).unwrap()["autoscalers"][0]["spec"],
                stored
            );
        }
    }
}
