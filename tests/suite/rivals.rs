//! `bench --rivals`.

use serde_json::json;

use crate::support::{Fixture, cpu_metric, memory_metric, number, trace};

#[test]
fn rivals_hold_the_same_load_in_each_pod() {
    let load = trace("cpu", &[(0, 9.9), (600, 9.9)]);
    let settings = json!({"pods": {"requests": {"cpu": 1}}});
    let fixture = Fixture::with_hpa(json!({"metrics": [cpu_metric(50)]}), &load, settings);
    let summary = fixture.json("bench m.yaml --scenario s.yaml --rivals --out o");
    let fronts = summary["fronts"].as_array().unwrap();
    assert_eq!(fronts.len(), 3);
    for front in fronts {
        // The optimum is 10 pods. A target of 50% takes 20, and one of 20% takes 50.
        assert!((number(&front["points"][4]["cost_multiple"]) - 2.0).abs() < 1e-9);
        assert!((number(&front["points"][0]["cost_multiple"]) - 5.0).abs() < 1e-9);
    }
    assert_eq!(fixture.rows("o/fronts.csv").len(), 30);
}

#[test]
fn an_hpa_on_memory_alone_has_no_rivals() {
    Fixture::with_hpa(json!({"metrics": [memory_metric(50)]}), "", json!({}))
        .run("bench m.yaml --rivals")
        .says(2, &["cannot translate the first candidate"]);
}
