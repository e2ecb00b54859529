//! Causes that lie behind the stage that held the count.

use serde_json::json;

use crate::support::Fixture;

const SHORT_COOLDOWN: &str = "@tests/data/causes/cooldown-before-ready";
const TINY_REQUEST: &str = "@tests/data/causes/tiny-request --to 6h";

#[test]
fn a_cooldown_that_ends_before_a_pod_is_ready_is_the_cause_and_no_waste() {
    let fixture = Fixture::new();
    let summary = fixture.json(&format!("explain {SHORT_COOLDOWN}"));
    assert_eq!(summary["overloads"][0]["cause"], "short_cooldown");
    assert_eq!(summary["waste"], json!([]));
    fixture
        .run(&format!("explain {SHORT_COOLDOWN}"))
        .says(0, &["cooldownPeriod is 2m and a new pod serves after 6m"]);

    let quick = fixture.json(&format!(
        "explain {SHORT_COOLDOWN} --set pods.startupSeconds=10"
    ));
    assert_eq!(quick["overloads"][0]["cause"], "startup");
    assert_eq!(quick["waste"][0]["cause"], "cooldown");
}

#[test]
fn a_request_far_below_the_usage_is_the_cause_and_the_named_one_cures_it() {
    let fixture = Fixture::new();
    fixture.run(&format!("explain {TINY_REQUEST}")).says(
        0,
        &[
            "because of a CPU request far below the usage",
            "requests 100m and uses about 230m",
            "A request of 500m ends the overload",
        ],
    );
    let cured = fixture.json(&format!(
        "explain {TINY_REQUEST} --set pods.requests.cpu=500m"
    ));
    assert_eq!(cured["overloads"], json!([]));
}

#[test]
fn the_request_is_not_blamed_where_raising_it_would_not_help() {
    for change in ["pods.capacity.cpu=100m", "pods.limits.cpu=150m"] {
        let summary = Fixture::new().json(&format!("explain {TINY_REQUEST} --set {change}"));
        assert_eq!(summary["overloads"][0]["cause"], "startup", "{change}");
    }
}
