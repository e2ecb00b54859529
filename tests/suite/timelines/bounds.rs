//! `minReplicas`, `maxReplicas`, and zero.

use serde_json::json;

use super::Timeline;
use crate::support::policy;

/// From 3 to 10 replicas, with no scale-down window.
fn bounded(initial_replicas: i64) -> Timeline {
    Timeline::on_jobs(
        initial_replicas,
        json!({"minReplicas": 3, "maxReplicas": 10}),
    )
    .set("controller.downscaleStabilizationSeconds", 0)
}

fn with_and_without_behavior(initial_replicas: i64) -> [Timeline; 2] {
    let with_behavior = bounded(initial_replicas).set("hpa.behavior", "{}");
    [with_behavior, bounded(initial_replicas)]
}

#[test]
fn the_maximum_limits_only_a_proposal_above_it() {
    for mut timeline in with_and_without_behavior(6) {
        timeline.at(0).load("jobs", 10.0);
        timeline.expect(10).because("DesiredWithinRange");
        timeline.at(15).load("jobs", 12.0);
        timeline.expect(10).because("TooManyReplicas");
    }
}

#[test]
fn the_minimum_limits_only_a_proposal_below_it() {
    for mut timeline in with_and_without_behavior(6) {
        timeline.at(0).load("jobs", 6.0);
        timeline.at(15).load("jobs", 3.0);
        timeline.expect(3).because("DesiredWithinRange");
        timeline.at(30).load("jobs", 2.0);
        timeline.expect(3).because("TooFewReplicas");
    }
}

#[test]
fn a_count_above_the_maximum_is_cut_without_reading_metrics_or_policies() {
    let mut timeline = bounded(11).set("hpa.behavior.scaleDown.selectPolicy", "Disabled");
    timeline.at(0).load("jobs", 5.0);
    timeline.expect_proposal(None).expect(10);
    timeline.at(15).expect_proposal(Some(5)).expect(10);
}

#[test]
fn a_count_below_the_minimum_is_raised_without_reading_metrics_or_policies() {
    let mut timeline = bounded(2).set("hpa.behavior.scaleUp.selectPolicy", "Disabled");
    timeline.at(0).load("jobs", 5.0);
    timeline.expect_proposal(None).expect(3);
    timeline.at(15).expect_proposal(Some(5)).expect(3);
}

#[test]
fn zero_replicas_switch_the_autoscaler_off() {
    let mut timeline = bounded(0);
    timeline.at(0).load("jobs", 5.0);
    timeline.at(600).expect(0).because("ScalingDisabled");

    bounded(1).at(0).load("jobs", 5.0).expect(3);
}

#[test]
fn a_minimum_of_zero_scales_to_zero_and_back() {
    for version in ["1.34", "1.37"] {
        let mut timeline =
            Timeline::on_jobs(2, json!({"minReplicas": 0})).set("controller.version", version);
        timeline.at(0).load("jobs", 0.0);
        timeline.at(285).expect(2);
        timeline.at(300).expect(0);
        timeline.at(315).expect(0).because("ValidMetricFound");
        timeline.at(330).load("jobs", 0.001).expect(1);
    }
}

#[test]
fn since_1_36_it_wakes_only_a_workload_that_it_scaled_to_zero_itself() {
    for (version, replicas) in [("1.35", 3), ("1.36", 0)] {
        let mut timeline =
            Timeline::on_jobs(0, json!({"minReplicas": 0})).set("controller.version", version);
        timeline.at(0).load("jobs", 3.0).expect(replicas);
    }
}

#[test]
fn a_percent_policy_cannot_grow_from_zero() {
    let behavior = json!({"scaleUp": {"policies": [policy("Percent", 100, 15)]}});
    for (from, to) in [(0, 0), (1, 2)] {
        let mut timeline = Timeline::on_jobs(from, json!({"minReplicas": 0, "behavior": behavior}));
        timeline.at(0).load("jobs", 5.0);
        timeline.expect(to).because("ScaleUpLimit");
    }
}
