//! Each example scenario gives the results that it gave in release 0.1.0.
//!
//! `tests/data/examples-0.1.0.json` was made with that release's binary. Only its keys and columns
//! are compared, since later releases may add others.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::Value;

use crate::support::{Fixture, column};

const KAFKA: &str = "scenarios/kafka/scenario.yaml";
/// Release 0.1.0 split a topic's messages evenly over its consumers, which hid the lag of those that
/// own an extra partition. A queue without partitions still does, and gives that release's results.
const EVEN_SPLIT: &str = "--set queue.partitions=null --set triggers.kafka.partitions=24";

#[derive(Deserialize)]
struct Released {
    /// `summary.json`, without its lists.
    summary: BTreeMap<String, Value>,
    /// For each column of `timeline.csv`, the CRC-32 of its cells joined by line feeds.
    timeline: BTreeMap<String, u32>,
}

#[test]
fn the_summary_and_the_timeline_are_unchanged() {
    let examples: BTreeMap<String, Released> =
        serde_json::from_str(include_str!("../data/examples-0.1.0.json")).unwrap();
    assert_eq!(examples.len(), 13);
    for (path, released) in examples {
        let fixture = Fixture::new();
        let settings = if path == KAFKA { EVEN_SPLIT } else { "" };
        fixture.json(&format!("run @{path} --out o {settings}"));

        let summary = fixture.read_json("o/summary.json");
        for (key, value) in &released.summary {
            assert_eq!(summary.get(key), Some(value), "{path}: {key}");
        }

        let timeline = fixture.rows("o/timeline.csv");
        for (name, digest) in released.timeline {
            let cells = column(&timeline, &name).join("\n");
            assert_eq!(crc32fast::hash(cells.as_bytes()), digest, "{path}: {name}");
        }
    }
}
