//! `plan`.

use hpasim::Score;
use serde_json::json;

use crate::support::{Desk, deployment, hpa, number, trace};

#[test]
fn without_noise_or_growth_it_equals_run() {
    let desk = Desk::new();
    for scenario in [
        "peak-event",
        "flash-sale",
        "kafka",
        "jvm --set initialReplicas=9",
    ] {
        let run = desk.json(&format!("run @scenarios/{scenario}"));
        let plan = desk.json(&format!("plan @scenarios/{scenario} --no-noise --growth 1"));
        Score::ALL.iter().for_each(|score| {
            assert_eq!(
                plan["futures"][0][score.name()],
                run[score.name()],
                "{scenario}: {score:?}"
            )
        });
    }
}

#[test]
fn the_recommended_bounds_hold_on_fresh_seeds_and_lower_ones_do_not() {
    let (desk, common) = (
        Desk::new(),
        "plan @scenarios/peak-event --to 3d --set plan.events=[] --growth 3",
    );
    let planned = &desk.json(common)["futures"][0];
    assert!(planned["chance"] == 0 && planned["min_replicas"] == 6);
    let chance_with = |max: f64| {
        number(
            &desk.json(&format!(
                "{common} --seed 77 --samples 400 --set hpa.maxReplicas={max}"
            ))["futures"][0]["chance"],
        )
    };
    let max = number(&planned["max_replicas"]);
    assert!((0.93..0.995).contains(&chance_with(max)));
    assert!(chance_with(max - 4.0) < 0.9);
}

#[test]
fn an_event_worked_by_hand() {
    let desk = Desk::with(
        &[hpa(json!({"maxReplicas": 10})), deployment()],
        &trace("cpu", &[(0, 4.0), (7200, 4.0)]),
        json!({}),
    );
    let outcome =
        desk.run("plan s.yaml --no-noise --event name=launch,at=1h,size=5,length=10m --out o");
    outcome.says(1, &["miss the objectives in 1 of 2 futures: 1x + launch"]);
    let row = &desk.rows("o/plan.csv")[1];
    // A step needs its 20 pods to be there already. They are ordered a sync period and 45 s ahead.
    let columns = [
        "overload_seconds",
        "min_replicas",
        "max_replicas",
        "event_ready_pods",
        "event_lead_seconds",
        "planned_peak_cores_p95",
    ];
    assert_eq!(
        columns.map(|column| row[column].as_str()),
        ["600", "20", "20", "20", "60", "20"]
    );
    // Eight pods at half load take twice the load at once, and ten at most can follow a ramp: +150% in 15 minutes.
    let headroom = &desk.json("plan s.yaml --no-noise")["headroom"][0];
    assert_eq!(
        [&headroom["step"], &headroom["ramp_per_minute"]],
        [&json!(1), &json!(0.1)]
    );
    desk.run("plan s.yaml --event at=3h,size=2,length=1m")
        .says(2, &["outside the trace"]);
}

#[test]
fn a_fleet_is_aligned_by_the_clock() {
    let desk = Desk::with(&[hpa(json!({})), deployment()], "", json!({}));
    // Each needs 20 pods in its busy hour and 2 otherwise. Those hours would coincide if the traces began together.
    desk.write(
        "a.csv",
        "time,cpu\n2026-01-05T00:00Z,1\n2026-01-05T03:00Z,10\n2026-01-05T04:00Z,1\n2026-01-05T09:00Z,1\n",
    );
    desk.write(
        "b.csv",
        "time,cpu\n2026-01-05T02:00Z,1\n2026-01-05T05:00Z,10\n2026-01-05T06:00Z,1\n2026-01-05T11:00Z,1\n",
    );
    ["a", "b"].iter().for_each(|name| {
        _ = desk.write(
            &format!("{name}.yaml"),
            format!("manifests: m.yaml\ntrace: {name}.csv\nobjectives: {{overload_share: 0.5}}"),
        )
    });
    let cores = &desk.json("plan a.yaml b.yaml --no-noise")["fleet"][0]["cores"];
    assert_eq!(
        [
            "coincident_peak_p95",
            "sum_of_peaks_p95",
            "sum_at_max_replicas"
        ]
        .map(|key| number(&cores[key])),
        [22.0, 40.0, 200.0]
    );
    desk.run("plan a.yaml b.yaml --no-noise --quota cpu=22,memory=22Gi")
        .says(0, &["the 7h that all the traces share"]);
    desk.run("plan a.yaml b.yaml --no-noise --quota cpu=21")
        .says(1, &["The quota is exceeded"]);
}
