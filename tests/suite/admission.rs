//! Against what the real API server accepted, stored and refused.

use serde_json::Value;

use crate::support::{Fixture, Outcome};

#[test]
fn lint_gives_each_verdict_and_each_stored_spec() {
    // The file is YAML 1.1, where a bare 1e3 is text.
    let text = include_str!("../data/admission.yaml").replace(": 1e3", ": '1e3'");
    let cases: Vec<Value> = serde_saphyr::from_str(&text).unwrap();
    assert!(cases.len() > 100);
    assert!(cases.iter().any(|case| case.get("stored").is_some()));
    let fixture = Fixture::new();
    for case in cases {
        let mut command = fixture.command("lint - --json");
        let outcome = Outcome::of(command.write_stdin(case["manifest"].to_string()));
        let expected_code = if case.get("refused").is_some() { 2 } else { 0 };
        assert_eq!(outcome.code, expected_code, "{case}\n{outcome:?}");
        if let Some(stored) = case.get("stored") {
            assert_eq!(&outcome.json()["autoscalers"][0]["spec"], stored);
        }
    }
}
