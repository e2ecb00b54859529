//! `plan`.

use hpasim::Score;
use serde_json::json;

use crate::support::{Fixture, number, trace};

#[test]
fn without_noise_or_growth_it_equals_run() {
    let fixture = Fixture::new();
    for scenario in [
        "peak-event",
        "flash-sale",
        "kafka",
        "jvm --set initialReplicas=9",
    ] {
        let run = fixture.json(&format!("run @scenarios/{scenario}"));
        let plan = fixture.json(&format!("plan @scenarios/{scenario} --no-noise --growth 1"));
        let future = &plan["futures"][0];
        assert!(number(&future["pod_hours"]) > 0.0);
        for name in Score::ALL.iter().map(|score| score.name()) {
            assert_eq!(future[name], run[name], "{scenario}: {name}");
        }
    }
}

#[test]
fn the_recommended_bounds_hold_on_fresh_seeds_and_lower_ones_do_not() {
    let fixture = Fixture::new();
    let command = "plan @scenarios/peak-event --to 3d --set plan.events=[] --growth 3";
    let planned = &fixture.json(command)["futures"][0];
    assert_eq!(planned["chance"], 0);
    assert_eq!(planned["min_replicas"], 6);
    let chance_with = |max: f64| {
        let flags = format!("--seed 77 --samples 400 --set hpa.maxReplicas={max:.0}");
        let summary = fixture.json(&format!("{command} {flags}"));
        number(&summary["futures"][0]["chance"])
    };
    let max = number(&planned["least_max_replicas"]);
    assert!((0.93..0.995).contains(&chance_with(max)));
    assert!(chance_with(0.85 * max) < 0.9);
}

#[test]
fn an_event_worked_by_hand() {
    let fixture = Fixture::with_hpa(
        json!({"maxReplicas": 10}),
        &trace("cpu", &[(0, 4.0), (7200, 4.0)]),
        json!({}),
    );
    let outcome =
        fixture.run("plan s.yaml --no-noise --event name=launch,at=1h,size=5,length=10m --out o");
    outcome.says(1, &["miss the objectives in 1 of 2 futures: 1x + launch"]);
    let row = &fixture.rows("o/plan.csv")[1];
    // A step needs its 20 pods to be there already. They are ordered a sync period and 45 s ahead.
    let columns = [
        "overload_seconds",
        "least_min_replicas",
        "least_max_replicas",
        "min_replicas",
        "max_replicas",
        "event_ready_pods",
        "event_lead_seconds",
        "planned_peak_cores_p95",
    ];
    assert_eq!(
        columns.map(|column| row[column].as_str()),
        ["600", "20", "20", "1", "40", "20", "60", "40"]
    );
    // Eight pods at half load take twice the load at once, and ten at most can follow a ramp:
    // +150% in 15 minutes.
    let headroom = &fixture.json("plan s.yaml --no-noise")["headroom"][0];
    assert_eq!(headroom["step"], 1);
    assert_eq!(headroom["ramp_per_minute"], 0.1);
    fixture
        .run("plan s.yaml --event at=3h,size=2,length=1m")
        .says(2, &["too short to plan ahead from"]);
}
