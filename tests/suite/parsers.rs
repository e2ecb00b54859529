//! Damaged input gives a result or an error, and never a panic.

use hpasim::Scenario;
use proptest::prelude::*;
use proptest::sample::{Index, select};

use crate::exports::SAME_TWO_SAMPLES;
use crate::support::{Desk, repo, seeded};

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

type Damage = Vec<(Index, &'static str, bool)>;

fn damage() -> impl Strategy<Value = Damage> {
    prop::collection::vec(
        (any::<Index>(), select(PIECES), prop::bool::weighted(0.7)),
        1..3,
    )
}

/// Mostly in place of a whole number, which gets past the syntax to the checks behind it.
fn damaged(text: &str, damage: &Damage) -> String {
    let (number, any) = (
        regex_lite::Regex::new("[0-9.]+").unwrap(),
        regex_lite::Regex::new("(?s).").unwrap(),
    );
    damage
        .iter()
        .fold(text.to_owned(), |mut text, (index, piece, takes_number)| {
            let places: Vec<_> = if *takes_number { &number } else { &any }
                .find_iter(&text)
                .map(|found| found.range())
                .collect();
            text.replace_range(index.get(&places).clone(), piece);
            text
        })
}

fn survives(scenario: hpasim::Result<Scenario>) -> bool {
    scenario.map_or_else(
        |error| !error.to_string().is_empty(),
        |scenario| {
            scenario
                .scores()
                .iter()
                .all(|(_, value)| value.is_finite() && value >= 0.0)
        },
    )
}

proptest! {
    #![proptest_config(seeded(600))]

    #[test]
    fn traces(text in select(&SAME_TWO_SAMPLES[..]), damage in damage()) {
        let desk = Desk::new();
        let scenario = format!("manifests: [{:?}]\ntrace: {{file: t, signals: {{cpu: '*'}}, to: 1h}}", repo("scenarios/flapping/manifest.yaml"));
        desk.write("t", damaged(text, &damage)).write("s.yaml", scenario);
        prop_assert!(survives(Scenario::open(desk.path("s.yaml"))));
    }

    #[test]
    fn manifests_and_scenarios(
        name in select(&["flash-sale", "jvm", "kafka", "scale-to-zero", "sidecar", "flapping"][..]),
        target in select(&["manifest.yaml", "scenario.yaml"][..]),
        damage in damage(),
    ) {
        let desk = Desk::new();
        for file in ["manifest.yaml", "scenario.yaml"] {
            let text = std::fs::read_to_string(repo(&format!("scenarios/{name}/{file}"))).unwrap();
            desk.write(file, if file == target { damaged(&text, &damage) } else { text });
        }
        prop_assert!(survives(Scenario::open(desk.path("scenario.yaml"))));
    }
}
