//! A program written against the public API of release 0.1.0. It uses every item of that release,
//! and must keep compiling and passing as it is.

use std::collections::BTreeMap;
use std::fmt::{Debug, Display};
use std::panic::{RefUnwindSafe, UnwindSafe};
use std::path::PathBuf;
use std::process::ExitCode;

use hpasim::{Configuration, Error, Reconcile, Result, Scenario, Score, Scores};
use serde_json::json;

use crate::support::{Fixture, trace};

const SCORES: [(Score, &str); 17] = [
    (Score::PodHours, "pod_hours"),
    (Score::OverloadSeconds, "overload_seconds"),
    (Score::OverloadShare, "overload_share"),
    (Score::LongestOverloadSeconds, "longest_overload_seconds"),
    (Score::ThrottledSeconds, "throttled_seconds"),
    (Score::UnservedShare, "unserved_share"),
    (Score::ScaleEvents, "scale_events"),
    (Score::Reversals, "reversals"),
    (Score::PodsStarted, "pods_started"),
    (Score::PeakReplicas, "peak_replicas"),
    (Score::SecondsAtMax, "seconds_at_max"),
    (Score::PeakNodes, "peak_nodes"),
    (Score::NodeHours, "node_hours"),
    (Score::PeakBacklog, "peak_backlog"),
    (Score::LongestWaitSeconds, "longest_wait_seconds"),
    (Score::P95WaitSeconds, "p95_wait_seconds"),
    (Score::TimeToDrainSeconds, "time_to_drain_seconds"),
];

/// Two pods meet three times the load at 300 s. Four more are ordered then, and Ready at 345 s.
fn step() -> Fixture {
    let load = trace("cpu", &[(0, 1.0), (300, 3.0), (900, 3.0)]);
    let settings = json!({"sweep": {"hpa.minReplicas": [2, 3, 101]}});
    Fixture::with_hpa(json!({"behavior": {}}), &load, settings)
}

/// The compiler checks this, so it is no test function.
const _: () = {
    const fn is_plain_data<T: Debug + Clone + Send + Sync + Unpin + 'static>() {}
    const fn is_unwind_safe<T: UnwindSafe + RefUnwindSafe>() {}
    const fn is_an_error<T: std::error::Error + Display + PartialEq>() {}
    const fn is_a_key<T: Copy + Eq + Ord + serde::de::DeserializeOwned>() {}
    const fn is_copy<T: Copy>() {}
    const fn is_eq<T: Eq>() {}

    is_plain_data::<Scenario>();
    is_plain_data::<Scores>();
    is_plain_data::<Score>();
    is_plain_data::<Reconcile>();
    is_plain_data::<Configuration>();
    is_plain_data::<Error>();
    is_unwind_safe::<(Scenario, Scores, Score, Reconcile, Configuration, Error)>();
    is_an_error::<Error>();
    is_a_key::<Score>();
    is_copy::<Scores>();
    is_eq::<Reconcile>();
};

#[test]
fn opens_a_scenario_and_reads_its_scores() -> Result<()> {
    let scenario = Scenario::open(step().path("s.yaml"))?;
    let name: String = scenario.name();
    assert_eq!(name, "s");

    let scores: Scores = scenario.scores();
    assert_eq!(scores.get(Score::OverloadSeconds), Some(45.0));
    assert_eq!(scores.get(Score::PeakNodes), None);
    let expected = [
        (Score::PodHours, 4200.0 / 3600.0),
        (Score::OverloadSeconds, 45.0),
        (Score::OverloadShare, 0.05),
        (Score::LongestOverloadSeconds, 45.0),
        (Score::ThrottledSeconds, 0.0),
        (Score::UnservedShare, 45.0 / 2100.0),
        (Score::ScaleEvents, 1.0),
        (Score::Reversals, 0.0),
        (Score::PodsStarted, 4.0),
        (Score::PeakReplicas, 6.0),
        (Score::SecondsAtMax, 0.0),
    ];
    let all: Vec<(Score, f64)> = scores.iter().collect();
    assert_eq!(all[..expected.len()], expected);
    Ok(())
}

#[test]
fn builds_a_scenario_from_files_and_changes_a_copy() -> Result<(), Box<dyn std::error::Error>> {
    let fixture = step();
    let manifests: [PathBuf; 1] = [fixture.path("m.yaml")];
    let today = Scenario::from_files(&manifests, fixture.path("t.csv"))?;
    assert_eq!(today.name(), "web");
    assert_eq!(today.scores(), fixture.scenario().scores());

    // `set` reads no file.
    drop(fixture);
    let warmer = today.set("hpa.minReplicas", 3)?;
    let faster = today.set("pods", "{pendingSeconds: 0, startupSeconds: 10}")?;
    assert_eq!(warmer.scores().get(Score::OverloadSeconds), Some(0.0));
    assert_eq!(faster.scores().get(Score::OverloadSeconds), Some(10.0));
    assert_eq!(today.scores().get(Score::OverloadSeconds), Some(45.0));
    assert_ne!(today.scores(), warmer.scores());
    Ok(())
}

#[test]
fn replays_each_reconcile() {
    let scenario = step().scenario();
    let mut reconciles: Vec<Reconcile> = Vec::new();
    let scores: Scores = scenario.replay(|reconcile| reconciles.push(reconcile));
    assert_eq!(scores, scenario.scores());
    assert_eq!(reconciles.len(), 61);
    assert_ne!(reconciles[20], reconciles[21]);

    let Reconcile {
        elapsed_seconds,
        replicas,
        ready,
        recommended,
        desired,
        reasons,
        ..
    } = reconciles[20].clone();
    let counts: [i64; 3] = [replicas, ready, desired];
    let reasons: [&'static str; 3] = reasons;
    assert_eq!(elapsed_seconds, 300_i64);
    assert_eq!(counts, [2, 2, 6]);
    assert_eq!(recommended, Some(6_i64));
    assert_eq!(
        reasons,
        ["SucceededRescale", "ValidMetricFound", "DesiredWithinRange"]
    );
}

#[test]
fn a_sweep_outlives_its_scenario_and_moves_to_another_thread() -> Result<()> {
    let sweep = step().scenario().sweep()?;
    let rows: Vec<Configuration> = std::thread::spawn(|| sweep.collect()).join().unwrap();
    // A minimum of 101 is above the maximum, so that row is left out.
    assert_eq!(rows.len(), 2);
    assert_ne!(rows[0], rows[1]);

    let Configuration {
        settings, scores, ..
    } = rows[1].clone();
    let settings: Vec<(String, String)> = settings;
    assert_eq!(settings, [("hpa.minReplicas".to_owned(), "3".to_owned())]);
    assert_eq!(scores.get(Score::OverloadSeconds), Some(0.0));
    Ok(())
}

#[test]
fn scores_keep_their_names() -> Result<()> {
    let schema = json!(schemars::schema_for!(Score)).to_string();
    for (score, name) in SCORES {
        let static_name: &'static str = score.name();
        assert_eq!(static_name, name);
        assert_eq!(name.parse::<Score>()?, score);
        assert_eq!(Score::try_from(name.to_owned())?, score);
        assert_eq!(serde_json::from_value::<Score>(json!(name)).unwrap(), score);
        assert!(schema.contains(&format!("\"{name}\"")), "{schema}");
    }
    assert_eq!(format!("{:?}", Score::PodHours), "PodHours");
    Ok(())
}

#[test]
fn scores_keep_their_order() {
    const ALL: &[Score] = Score::ALL;
    let released = SCORES.map(|(score, _)| score);
    assert_eq!(ALL[..released.len()], released);
    assert!(ALL.is_sorted());

    let objectives: BTreeMap<Score, f64> =
        serde_json::from_str(r#"{"reversals": 9, "pod_hours": 2}"#).unwrap();
    assert_eq!(objectives.first_key_value(), Some((&Score::PodHours, &2.0)));
}

#[test]
fn an_error_has_a_message_and_shows_its_place() {
    let fixture = step();
    fixture.write("typo.yaml", "manifests: m.yaml\ntrace: t.csv\npod: {}\n");
    let error: Error = Scenario::open(fixture.path("typo.yaml")).unwrap_err();
    let message: &str = error.message();
    assert_eq!(message, "pod: unknown field");
    assert!(!message.contains("typo.yaml"), "{message}");
    assert!(error.to_string().contains("typo.yaml:3: "), "{error}");

    let unknown_score: Error = "speed".parse::<Score>().unwrap_err();
    assert!(unknown_score.message().starts_with("`speed` is none of"));
    assert_eq!(
        Score::try_from("speed".to_owned()),
        Err(unknown_score.clone())
    );
    assert_ne!(error, unknown_score);
}

#[test]
fn runs_the_command_line() {
    let fixture = step();
    let input = fixture.path("t.csv").display().to_string();
    let output = fixture.path("copy.csv").display().to_string();
    let convert = |output: &str| -> ExitCode {
        hpasim::command_line(["hpasim", "trace", "convert", &input, "--out", output])
    };
    assert_eq!(convert(&output), ExitCode::SUCCESS);
    assert_eq!(fixture.read("copy.csv"), fixture.read("t.csv"));
    assert_eq!(convert(&input), ExitCode::from(2));
}
