//! `--all` and `--shard`.

use serde_json::json;

use crate::support::{Fixture, column, deployment, hpa};

fn three_autoscalers() -> Fixture {
    let named = |name: &str, max: i64| {
        let mut object = hpa(json!({"maxReplicas": max}));
        object["metadata"] = json!({"name": name, "namespace": "shop"});
        object
    };
    let fixture = Fixture::with(
        &[
            named("calm", 50),
            named("lost", 50),
            named("tight", 2),
            deployment(),
        ],
        "",
        json!({}),
    );
    fixture
        .write("shop-calm.csv", "time,cpu\n0,3\n600,3\n")
        .write("shop-tight.csv", "time,cpu\n0,3\n600,3\n");
    fixture
}

#[test]
fn goes_on_past_a_failure_and_ranks_by_risk() {
    let fixture = three_autoscalers();
    fixture
        .run("run --all -f m.yaml --trace {namespace}-{name}.csv --out o")
        .says(2, &["Took 3 autoscalers, 1 failed", "shop-lost.csv"]);
    assert_eq!(
        column(&fixture.rows("o/fleet.csv"), "name"),
        ["shop-tight", "shop-calm", "shop-lost"]
    );
    assert_eq!(
        fixture.read_json("o/shop-calm/summary.json")["peak_replicas"],
        6
    );
    fixture
        .run("tune --all -f m.yaml --trace {namespace}-{name}.csv --out o")
        .says(2, &["saving"]);
    assert!(
        fixture
            .read("o/shop-tight/patch.yaml")
            .contains("maxReplicas")
    );
}

#[test]
fn shards_take_each_member_once() {
    let fixture = three_autoscalers();
    let shard = |index: usize| {
        fixture
            .run(&format!(
                "run --all --shard {index}/2 -f m.yaml --trace shop-calm.csv --out o"
            ))
            .says(0, &[]);
        column(&fixture.rows(&format!("o/fleet-{index}-of-2.csv")), "name")
    };
    assert_eq!(shard(0), ["shop-tight", "shop-calm"]);
    assert_eq!(shard(1), ["shop-lost"]);
    fixture
        .run("run --all --shard 2/2 -f m.yaml")
        .says(2, &["from 0 to N - 1"]);
}
