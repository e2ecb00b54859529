//! `--all` and `--shard`.

use serde_json::{Value, json};

use crate::support::{Desk, deployment, hpa};

fn three() -> Desk {
    let named = |name: &str, max: i64| {
        let mut object = hpa(json!({"maxReplicas": max}));
        object["metadata"] = json!({"name": name, "namespace": "shop"});
        object
    };
    let desk = Desk::with(
        &[
            named("calm", 50),
            named("lost", 50),
            named("tight", 2),
            deployment(),
        ],
        "",
        json!({}),
    );
    desk.write("shop-calm.csv", "time,cpu\n0,3\n600,3\n")
        .write("shop-tight.csv", "time,cpu\n0,3\n600,3\n");
    desk
}

fn column(rows: &[crate::support::Row], name: &str) -> Vec<String> {
    rows.iter().map(|row| row[name].clone()).collect()
}

#[test]
fn goes_on_past_a_failure_and_ranks_by_risk() {
    let desk = three();
    desk.run("run --all -f m.yaml --trace {namespace}-{name}.csv --out o")
        .says(2, &["Took 3 autoscalers, 1 failed", "shop-lost.csv"]);
    assert_eq!(
        column(&desk.rows("o/fleet.csv"), "name"),
        ["shop-tight", "shop-calm", "shop-lost"]
    );
    assert_eq!(
        serde_json::from_str::<Value>(&desk.read("o/shop-calm/summary.json")).unwrap()["peak_replicas"],
        6
    );
    desk.run("tune --all -f m.yaml --trace {namespace}-{name}.csv --out o")
        .says(2, &["saving"]);
    assert!(desk.read("o/shop-tight/patch.yaml").contains("maxReplicas"));
}

#[test]
fn shards_take_each_member_once() {
    let desk = three();
    let shard = |index: usize| {
        desk.run(&format!(
            "run --all --shard {index}/2 -f m.yaml --trace shop-calm.csv --out o"
        ))
        .says(0, &[]);
        column(&desk.rows(&format!("o/fleet-{index}-of-2.csv")), "name")
    };
    assert_eq!(
        [shard(0), shard(1)],
        [vec!["shop-tight", "shop-calm"], vec!["shop-lost"]]
    );
    desk.run("run --all --shard 2/2 -f m.yaml")
        .says(2, &["from 0 to N - 1"]);
}
