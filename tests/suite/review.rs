//! `tune --markdown`, and the picture that goes with it.

use serde_json::{Value, json};

use crate::support::{Fixture, steady_day};

fn wasteful(settings: Value) -> Fixture {
    Fixture::with_hpa(json!({"minReplicas": 20}), &steady_day(3.0), settings)
}

#[test]
fn the_description_answers_a_reviewers_questions_in_order() {
    let fixture = wasteful(json!({}));
    let printed = fixture.run("tune s.yaml --out o --markdown").stdout;
    assert_eq!(printed, fixture.read("o/pull-request.md"));
    let mut rest = printed.as_str();
    for phrase in [
        "# Tune the autoscaling of web",
        "a month, by changing",
        "## The change",
        "```diff\n--- ",
        "## The saving",
        "| cost a month |",
        "## The risks",
        "a sudden rise",
        "Guard rails",
        "Confidence is low",
        "## The evidence",
        "There is no backtest",
        "Searched",
        "Assumed",
        "hpasim tune s.yaml --out o --markdown",
    ] {
        let found = rest.split_once(phrase);
        rest = found.unwrap_or_else(|| panic!("{phrase}:\n{printed}")).1;
    }
    fixture.run("tune s.yaml --out o").says(0, &[]);
    assert!(!fixture.path("o/pull-request.md").exists());
}

#[test]
fn no_change_is_proposed_without_one() {
    let fixture = wasteful(json!({}));
    fixture.run("tune s.yaml --out o").says(0, &[]);
    fixture
        .run("tune -f o/recommended.yaml --trace t.csv --markdown")
        .says(0, &["# Keep the", "No change is proposed."]);
    fixture
        .run("tune s.yaml --set objectives.pod_hours=0.01 --markdown")
        .says(1, &["# No settings were found", "No change is proposed."]);
}

#[test]
fn recorded_replicas_are_evidence() {
    let fixture = wasteful(json!({}));
    let mut trace = String::from("time,cpu,actual_replicas\n");
    for minute in 0..60 {
        trace += &format!("{},3,20\n", minute * 60);
    }
    fixture
        .write("t.csv", trace)
        .run("tune s.yaml --markdown")
        .says(
            0,
            &[
                "A backtest of today's settings",
                "off by 0 pods on average, where the cluster had 20",
            ],
        );
}

#[test]
fn each_member_of_a_fleet_gets_one_and_its_text_stays_text() {
    let fixture = wasteful(json!({"description": "@team <b>#12\n# [a](b)"}));
    fixture
        .run("tune --all s.yaml --out o --markdown")
        .says(0, &["| web | change |"]);
    let description = fixture.read("o/web/pull-request.md");
    assert!(description.contains("team"));
    for markup in ["@team", "<b>", "#12", "\n# [", "[a]("] {
        assert!(!description.contains(markup), "{markup}");
    }
}

#[test]
fn before_and_after_have_the_same_vertical_axis() {
    let fixture = wasteful(json!({}));
    fixture.run("tune s.yaml --out o --svg").says(0, &[]);
    let picture = fixture.read("o/before-after.svg");
    let (before, rest) = picture.split_once("After: ").unwrap();
    let (after, _) = rest.split_once("Replicas").unwrap();
    // Only today's capacity reaches 20 cores.
    for panel in [before, after] {
        assert!(panel.lines().any(|line| line == "20"), "{panel}");
    }
}
