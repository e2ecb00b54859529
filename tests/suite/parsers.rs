//! Damaged input gives a result or an error, and never a panic.

use hpasim::{Scenario, Score};
use proptest::prelude::*;
use proptest::sample::{Index, select};
use serde_json::json;

use crate::exports::SAME_TWO_SAMPLES;
use crate::support::{Fixture, repo, seeded};

const PIECES: &[&str] = &[
    "",
    "\n",
    ",",
    ";",
    "\"",
    ":",
    "-",
    "-1",
    "0",
    "1e308",
    "99999999999999999999",
    "2147483647",
    "4294967295",
    "NaN",
    ".inf",
    "null",
    "[]",
    "{}",
    "{{",
    "*a",
    "&a ",
    "%",
    "é",
    "\u{0}",
    "1e-320",
    "true",
    "9Ei",
    "\n---\n",
    "0.5",
    "86400",
    "T",
    "/",
];

/// One part of a text, replaced by a piece.
#[derive(Debug)]
struct Damage {
    place: Index,
    piece: &'static str,
    /// Replacing a whole number, not one character, gets past the syntax to the checks behind it.
    replaces_number: bool,
}

fn damages() -> impl Strategy<Value = Vec<Damage>> {
    let damage = (any::<Index>(), select(PIECES), prop::bool::weighted(0.7)).prop_map(
        |(place, piece, replaces_number)| Damage {
            place,
            piece,
            replaces_number,
        },
    );
    prop::collection::vec(damage, 1..3)
}

fn damaged(text: &str, damages: &[Damage]) -> String {
    let mut text = text.to_owned();
    for damage in damages {
        let pattern = if damage.replaces_number {
            "[0-9.]+"
        } else {
            "(?s)."
        };
        let pattern = regex_lite::Regex::new(pattern).unwrap();
        let places: Vec<_> = pattern
            .find_iter(&text)
            .map(|found| found.range())
            .collect();
        text.replace_range(damage.place.get(&places).clone(), damage.piece);
    }
    text
}

fn gives_scores_or_an_error(scenario: hpasim::Result<Scenario>) -> bool {
    match scenario {
        Ok(scenario) => {
            let scores = scenario.scores();
            let is_sound = |value: f64| value.is_finite() && value >= 0.0;
            scores.get(Score::PodHours).is_some() && scores.iter().all(|(_, value)| is_sound(value))
        }
        Err(error) => !error.to_string().is_empty(),
    }
}

proptest! {
    #![proptest_config(seeded(600))]

    #[test]
    fn traces(text in select(&SAME_TWO_SAMPLES[..]), damages in damages()) {
        let fixture = Fixture::new();
        let scenario = json!({
            "manifests": [repo("scenarios/flapping/manifest.yaml")],
            "trace": {"file": "t", "signals": {"cpu": "*"}, "to": "1h"},
        });
        fixture.write("t", damaged(text, &damages));
        fixture.write("s.yaml", scenario.to_string());
        prop_assert!(gives_scores_or_an_error(Scenario::open(fixture.path("s.yaml"))));
    }

    #[test]
    fn manifests_and_scenarios(
        name in select(&["flash-sale", "jvm", "kafka", "scale-to-zero", "sidecar", "flapping"][..]),
        target in select(&["manifest.yaml", "scenario.yaml"][..]),
        damages in damages(),
    ) {
        let fixture = Fixture::new();
        for file in ["manifest.yaml", "scenario.yaml"] {
            let text = std::fs::read_to_string(repo(&format!("scenarios/{name}/{file}"))).unwrap();
            fixture.write(file, if file == target { damaged(&text, &damages) } else { text });
        }
        prop_assert!(gives_scores_or_an_error(Scenario::open(fixture.path("scenario.yaml"))));
    }
}
