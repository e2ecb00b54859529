//! `plan` for several services: totals, quotas and shared node pools.

use serde_json::json;

use crate::support::Fixture;

#[test]
fn a_fleet_is_aligned_by_the_clock() {
    let fixture = Fixture::with_hpa(json!({}), "", json!({}));
    // Each needs 20 pods in its busy hour and 2 otherwise. Those hours would coincide if the traces
    // began together.
    for (name, first_hour) in [("a", 0), ("b", 2)] {
        let mut load = "time,cpu\n".to_owned();
        for (hours, cores) in [(0, 1), (3, 10), (4, 1), (9, 1)] {
            load += &format!("2026-01-05T{:02}:00Z,{cores}\n", first_hour + hours);
        }
        let scenario = json!({
            "manifests": "m.yaml",
            "trace": format!("{name}.csv"),
            "objectives": {"overload_share": 0.5},
        });
        fixture.write(&format!("{name}.csv"), load);
        fixture.write(&format!("{name}.yaml"), scenario.to_string());
    }
    let cores = &fixture.json("plan a.yaml b.yaml --no-noise")["fleet"][0]["cores"];
    assert_eq!(cores["coincident_peak_p95"], 22.0);
    assert_eq!(cores["sum_of_peaks_p95"], 40.0);
    assert_eq!(cores["sum_at_max_replicas"], 200.0);
    fixture
        .run("plan a.yaml b.yaml --no-noise --quota cpu=22,memory=22Gi")
        .says(0, &["the 7h that all the traces share"]);
    fixture
        .run("plan a.yaml b.yaml --no-noise --quota cpu=21")
        .says(1, &["The quota is exceeded"]);
}
