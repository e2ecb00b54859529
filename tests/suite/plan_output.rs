//! What `plan` prints and writes.

use serde_json::{Value, json};

use crate::support::{
    Fixture, Row, average_value, deployment, external_metric, number, scaled_object, trace,
};

/// Four times the load for an hour, on the day after the history.
const SALE: &str = "--event name=sale,at=2026-11-27T18:00:00Z,size=4,length=1h";

/// Five cores, from 25 November until `end`.
fn steady_load(end: &str) -> String {
    format!("time,cpu\n2026-11-25T00:00:00Z,5\n2026-11-26T12:00:00Z,5\n{end},5\n")
}

/// It runs 10 pods at its target of 50%, and the sale takes 40.
fn shop(spec: Value) -> Fixture {
    let nodes = json!({"allocatable": {"cpu": "4", "memory": "64Gi"}, "startupSeconds": 120, "maxNodes": 6});
    Fixture::with_hpa(
        spec,
        &steady_load("2026-11-26T18:00:00Z"),
        json!({"nodes": nodes}),
    )
}

fn commands(fixture: &Fixture) -> Vec<String> {
    let text = fixture.read("o/event-commands.txt");
    let lines = text
        .lines()
        .filter(|line| !line.is_empty() && !line.starts_with('#'));
    lines.map(str::to_owned).collect()
}

#[test]
fn the_first_line_says_what_to_raise_and_by_when() {
    let fixture = shop(json!({"maxReplicas": 12}));
    let sale = SALE.replace("11-27", "11-29");
    let outcome = fixture.run(&format!("plan s.yaml --no-noise {sale} --out o"));
    let summary = fixture.read_json("o/summary.json");
    let row = &summary["futures"][1];
    let max = number(&row["max_replicas"]);
    assert!(max >= 40.0);
    let nodes = (max / 4.0).ceil();
    let answer = format!(
        "Raise maxReplicas from 12 to {max} before 29 November for 1x + sale; \
         you will need {nodes} nodes, and the pool's maxNodes is only 6."
    );
    assert!(outcome.stdout.starts_with(&answer), "{}", outcome.stdout);
    outcome.says(
        1,
        &[
            "longest overload",
            "A trend takes 7 days of history to find",
        ],
    );

    assert_eq!(row["least_max_replicas"], 20);
    assert_eq!(number(&row["planned_nodes"]), nodes);
    assert_eq!(row["longest_overload_seconds_p95"], 3600);
    assert!(
        row["max_runs_out"]
            .as_str()
            .unwrap()
            .starts_with("2026-11-29T")
    );
    assert!(
        row["event_start"]
            .as_str()
            .unwrap()
            .starts_with("2026-11-29T17:4")
    );
    assert_eq!(summary["futures"][0]["max_runs_out"], Value::Null);
    assert_eq!(summary["forecasts"][0]["trend"]["basis"], "too_short");
    assert_eq!(summary["until"], fixture.rows("o/plan.csv")[1]["until"]);
}

#[test]
fn a_generous_maximum_is_never_lowered() {
    let fixture = Fixture::with_hpa(json!({}), &steady_load("2026-11-26T18:00:00Z"), json!({}));
    let outcome = fixture.run(&format!("plan s.yaml --no-noise {SALE} --out o"));
    assert!(!outcome.stdout.contains("Raise maxReplicas"));
    assert!(!fixture.read("o/event-commands.txt").contains("maxReplicas"));
    assert!(
        fixture
            .read("o/event-scaledobject.yaml")
            .contains("maxReplicaCount: 100")
    );

    // Files about an event that is no longer planned would mislead.
    fixture
        .run("plan s.yaml --no-noise --out o")
        .says(0, &["meet the objectives"]);
    assert!(!fixture.path("o/event-commands.txt").exists());
    assert!(!fixture.path("o/event-scaledobject.yaml").exists());
}

#[test]
fn the_cron_trigger_has_the_pods_ready_in_time_even_under_a_slow_policy() {
    let slow =
        json!({"scaleUp": {"policies": [{"type": "Pods", "value": 2, "periodSeconds": 60}]}});
    for behavior in [Value::Null, slow] {
        let spec = json!({"maxReplicas": 12, "behavior": behavior});
        let fixture = Fixture::with_hpa(spec, &steady_load("2026-11-26T18:00:00Z"), json!({}));
        let summary = fixture.json(&format!("plan s.yaml --no-noise {SALE} --out o"));
        let pods = number(&summary["futures"][1]["event_ready_pods"]);
        assert!(pods >= 20.0);

        // The load stays flat, so only the trigger can bring the pods.
        fixture.write("later.csv", steady_load("2026-11-28T00:00:00Z"));
        fixture.write("deployment.json", deployment().to_string());
        fixture
            .json("run -f o/event-scaledobject.yaml -f deployment.json --trace later.csv --out r");
        let timeline = fixture.rows("r/timeline.csv");
        let ready_at = |hour: f64| {
            let seconds = |row: &&Row| row["elapsed_seconds"].parse::<f64>().unwrap();
            let row = timeline
                .iter()
                .rfind(|row| seconds(row) <= (48.0 + hour) * 3600.0);
            row.unwrap()["ready"].parse::<f64>().unwrap()
        };
        assert_eq!(ready_at(17.0), 10.0);
        // The trigger asks for up to a tenth more, to get past the autoscaler's tolerance.
        for hour in [18.0, 19.0] {
            assert!((pods..=1.1 * pods).contains(&ready_at(hour)));
        }
        assert!(ready_at(20.0) <= 11.0);
        assert!(
            fixture
                .read("o/event-scaledobject.yaml")
                .contains("A cron has no year")
        );
    }
}

#[test]
fn the_end_of_one_event_does_not_lower_the_minimum_of_another() {
    let fixture = shop(json!({"minReplicas": 3, "maxReplicas": 12}));
    let longer = "--event name=show,at=2026-11-27T18:30:00Z,size=3,length=2h";
    let summary = fixture.json(&format!("plan s.yaml --no-noise {SALE} {longer} --out o"));
    let patch = |key: &str, value: &Value| {
        format!(
            r#"kubectl patch hpa.v2.autoscaling web --type merge --patch '{{"spec":{{"{key}":{value}}}}}'"#
        )
    };
    let futures = &summary["futures"];
    let expected = [
        patch("maxReplicas", &summary["to_ship"][0]["max_replicas"]),
        patch("minReplicas", &futures[1]["event_ready_pods"]),
        patch("minReplicas", &futures[2]["event_ready_pods"]),
        patch("minReplicas", &json!(3)),
    ];
    assert_eq!(commands(&fixture), expected);
}

#[test]
fn a_scaled_object_is_spoken_to_in_its_own_words_and_a_name_stays_text() {
    let cpu = json!({"type": "cpu", "metricType": "Utilization", "metadata": {"value": "50"}});
    let object =
        scaled_object(json!({"minReplicaCount": 2, "maxReplicaCount": 12, "triggers": [cpu]}));
    let name = "sale\nreboot $(id)\u{2028}kind: x";
    let event =
        json!({"name": name, "at": "2026-11-27T18:00:00Z", "size": 4, "lengthSeconds": 3600});
    let settings = json!({"plan": {"events": [event]}});
    let load = steady_load("2026-11-26T18:00:00Z");
    let fixture = Fixture::with(&[object, deployment()], &load, settings);
    fixture.run("plan s.yaml --no-noise --out o").says(
        1,
        &[
            "Raise maxReplicaCount from 12 to",
            "Raise minReplicaCount to",
        ],
    );
    let commands = commands(&fixture);
    assert_eq!(commands.len(), 3);
    assert!(
        commands
            .iter()
            .all(|line| line.starts_with("kubectl patch scaledobject web "))
    );
    let object = fixture.read("o/event-scaledobject.yaml");
    let mut lines = object.split(['\n', '\u{2028}']);
    assert!(!lines.any(|line| line.starts_with("reboot") || line.starts_with("kind: x")));
}

#[test]
fn where_no_trigger_can_be_written_it_says_why() {
    let undated = Fixture::with_hpa(
        json!({}),
        &trace("cpu", &[(0, 5.0), (7200, 5.0)]),
        json!({}),
    );
    undated
        .run("plan s.yaml --no-noise --event at=1h,size=4,length=10m --out o")
        .says(
            1,
            &["A cron trigger cannot do this, because the trace has no dates"],
        );
    assert!(!undated.path("o/event-scaledobject.yaml").exists());
    assert!(
        undated
            .read("o/event-commands.txt")
            .contains("# At 44m, set the minimum")
    );

    let spec = json!({"metrics": [external_metric("rps", average_value(1))]});
    let load = steady_load("2026-11-26T18:00:00Z").replace("cpu", "rps");
    Fixture::with_hpa(spec, &load, json!({"pods": {"capacity": {"rps": 2}}}))
        .run(&format!("plan s.yaml --no-noise {SALE}"))
        .says(1, &["where KEDA would read `rps`"]);
}

#[test]
fn a_strong_trend_is_pointed_out_without_a_date() {
    let command = "plan @scenarios/dated-peak --set plan=null --no-noise";
    Fixture::new()
        .run(command)
        .says(0, &["a week, which this plan leaves out: give --until"]);
}

#[test]
fn eight_futures_fit_on_a_screen() {
    let command = "plan @scenarios/peak-event --from 3d --to 5d --samples 20";
    let outcome = Fixture::new().run(command);
    outcome
        .is_short()
        .says(1, &["3x + on-sale", "Floor: the lowest maximum"]);
    let mut rows = outcome
        .stdout
        .lines()
        .filter(|line| line.contains("x + on-sale  "));
    assert!(rows.all(|row| row.len() <= 100));
}
