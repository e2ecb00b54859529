//! `plan` gives one answer: its bounds, its commands and its ScaledObject agree.

use serde_json::{Value, json};

use crate::support::{Fixture, Row, cpu_metric, deployment, number};

const PLAN: &str = "plan s.yaml --no-noise --out o";
const SALE: &str = "--event name=sale,at=2026-11-27T18:00:00Z,size=4,length=1h";

fn steady_load(cores: f64, end: &str) -> String {
    format!("time,cpu\n2026-11-25T00:00:00Z,{cores}\n2026-11-26T12:00:00Z,{cores}\n{end},{cores}\n")
}

/// Its history ends on 26 November.
fn shop(spec: Value, cores: f64, settings: Value) -> Fixture {
    Fixture::with_hpa(spec, &steady_load(cores, "2026-11-26T18:00:00Z"), settings)
}

fn with_a_sale() -> Value {
    let sale =
        json!({"name": "sale", "at": "2026-11-27T18:00:00Z", "size": 4, "lengthSeconds": 3600});
    json!({"plan": {"events": [sale]}})
}

/// What each command sets, such as `"minReplicas":20`.
fn patches(fixture: &Fixture) -> Vec<String> {
    let text = fixture.read("o/event-commands.txt");
    let patches = text
        .lines()
        .filter_map(|line| line.split_once(r#"{"spec":{"#));
    patches
        .map(|(_, patch)| patch.trim_end_matches(['}', '\'']).to_owned())
        .collect()
}

#[test]
fn the_table_the_commands_and_the_scaled_object_have_one_set_of_bounds() {
    let spec = json!({"minReplicas": 6, "maxReplicas": 32, "metrics": [cpu_metric(80)]});
    let fixture = shop(spec, 24.0, json!({}));
    let outcome = fixture.run(&format!("{PLAN} {SALE} --at-peak zone-loss"));
    // Two thirds of 36 pods hold 24 cores, and two thirds of 144 hold the sale.
    outcome.says(1, &["Raise minReplicas from 6 to 36", "restore it to 36"]);
    let rows = outcome
        .stdout
        .lines()
        .filter(|line| line.starts_with("  1x"));
    assert_eq!(rows.filter(|row| row.contains("36 to 144")).count(), 4);
    let expected = [
        r#""maxReplicas":144"#,
        r#""minReplicas":36"#,
        r#""minReplicas":144"#,
        r#""minReplicas":36"#,
    ];
    assert_eq!(patches(&fixture), expected);
    let object = fixture.read("o/event-scaledobject.yaml");
    assert!(object.contains("minReplicaCount: 36\n  maxReplicaCount: 144"));
    let to_ship = &fixture.read_json("o/summary.json")["to_ship"][0];
    assert_eq!(to_ship["min_replicas"], 36);
    assert_eq!(to_ship["event_minimums"]["sale"], 144);
}

#[test]
fn an_event_flag_adds_to_the_scenario_and_replaces_only_its_namesake() {
    let fixture = shop(json!({}), 5.0, with_a_sale());
    let minimums = |flag: &str| {
        fixture.json(&format!("{PLAN} --event {flag}"))["to_ship"][0]["event_minimums"].clone()
    };
    let promo = "at=2026-11-27T10:00Z,size=3,length=1h";
    assert_eq!(
        minimums(&format!("name=promo,{promo}")),
        json!({"promo": 15, "sale": 20})
    );
    assert_eq!(minimums(&format!("name=sale,{promo}")), json!({"sale": 15}));
    fixture
        .run(&format!("{PLAN} --event name=sale,{promo} {SALE}"))
        .says(2, &["stands twice"]);
}

#[test]
fn events_that_overlap_are_planned_together_and_only_for_their_overlap() {
    let fixture = shop(json!({}), 5.0, with_a_sale());
    let command = format!("{PLAN} --event name=promo,at=2026-11-27T10:00Z,size=3,length=12h");
    fixture.run(&command).says(1, &["1x + sale during promo"]);
    let expected = [
        r#""maxReplicas":120"#,
        r#""minReplicas":15"#,
        r#""minReplicas":60"#,
        r#""minReplicas":15"#,
        r#""minReplicas":1"#,
    ];
    assert_eq!(patches(&fixture), expected);
    for row in fixture.rows("o/plan.csv") {
        assert_eq!(row["planned_chance"], "1");
    }
}

#[test]
fn an_event_has_its_own_nodes_and_not_those_of_later_growth() {
    let nodes = json!({"allocatable": {"cpu": "4", "memory": "64Gi"}});
    let fixture = shop(json!({}), 5.0, json!({"nodes": nodes}));
    let sale = |until: &str| {
        let command = format!("{PLAN} {SALE} --trend 50% --until {until}");
        fixture.json(&command)["futures"][1].clone()
    };
    let (near, far) = (sale("2026-11-29"), sale("2027-01-15"));
    assert_eq!(far["event_nodes"], near["event_nodes"]);
    assert!(number(&far["planned_nodes"]) > 2.0 * number(&far["event_nodes"]));
}

#[test]
fn an_event_over_a_year_ahead_has_its_year_and_no_cron_that_fires_early() {
    let fixture = shop(json!({"maxReplicas": 12}), 5.0, json!({}));
    let sale = SALE.replace("2026-11-27", "2027-11-29");
    fixture.run(&format!("{PLAN} {sale}")).says(
        1,
        &[
            "before 29 November 2027",
            "from 29 November 2027 17:4",
            "a cron has no year",
        ],
    );
    assert!(!fixture.path("o/event-scaledobject.yaml").exists());
}

#[test]
fn the_tolerance_cannot_hold_a_cron_trigger_under_the_pods_of_its_event() {
    // From 6 pods it doubles to 48, which is within 10% of 52.
    let fixture = shop(json!({"minReplicas": 6}), 2.0, json!({}));
    let sale = SALE.replace("size=4", "size=26");
    let summary = fixture.json(&format!("{PLAN} {sale}"));
    assert_eq!(summary["futures"][1]["event_ready_pods"], 52);

    fixture.write("later.csv", steady_load(2.0, "2026-11-27T18:00:00Z"));
    fixture.write("deployment.json", deployment().to_string());
    fixture.json("run -f o/event-scaledobject.yaml -f deployment.json --trace later.csv --out r");
    let seconds = |row: &&Row| row["elapsed_seconds"].parse::<f64>().unwrap();
    let timeline = fixture.rows("r/timeline.csv");
    let at_sale = timeline.iter().rfind(|row| seconds(row) <= 66.0 * 3600.0);
    assert_eq!(at_sale.unwrap()["ready"], "57");
}

#[test]
fn a_one_off_peak_is_survived_without_keeping_the_target_at_it() {
    let mut load = "time,cpu\n".to_owned();
    for step in 0..14 * 144 {
        // On one day of 14, the load climbs to five times its level and falls again.
        let climb = (1.0 - f64::from(step - 400).abs() / 24.0).max(0.0);
        load += &format!("{},{}\n", step * 600, 20.0 + 80.0 * climb);
    }
    let fixture = Fixture::with_hpa(json!({"maxReplicas": 400}), &load, json!({}));
    let future = &fixture.json("plan s.yaml --until 17d --samples 60")["futures"][0];
    // The target of 50% would take 200 pods at that peak.
    assert!(
        (95.0..160.0).contains(&number(&future["max_replicas"])),
        "{future}"
    );
    assert!(number(&future["planned_chance"]) >= 0.9);
}

#[test]
fn a_value_that_could_mean_two_things_is_refused_with_its_spellings() {
    let fixture = shop(json!({}), 5.0, json!({}));
    for (flag, spelling) in [
        ("--trend 1", "1% or 0.01"),
        ("--trend -1", "-1% or -0.01"),
        ("--quota memory=400", "memory=400Gi or memory=400Mi"),
        ("--quota memory=400m", "memory=400Gi or memory=400Mi"),
        ("--quota cpu=4Gi", "cpu=500m"),
        ("--quota nodes=500m", "nodes=40"),
    ] {
        fixture.run(&format!("{PLAN} {flag}")).says(2, &[spelling]);
    }
}
