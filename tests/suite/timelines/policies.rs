//! How fast the count may change, with `behavior` and without.

use serde_json::{Value, json};

use super::Timeline;
use crate::support::policy;

/// From time 0 on, the metric asks for 100 pods.
fn scaling_up(initial_replicas: i64, rules: Value) -> Timeline {
    let mut timeline = Timeline::on_jobs(initial_replicas, json!({"behavior": {"scaleUp": rules}}));
    timeline.at(0).load("jobs", 100.0);
    timeline
}

/// From 15 s on, the metric asks for one pod, and no window holds that back.
fn scaling_down(initial_replicas: i64, mut rules: Value) -> Timeline {
    rules["stabilizationWindowSeconds"] = json!(0);
    let spec = json!({"behavior": {"scaleDown": rules}});
    let mut timeline = Timeline::on_jobs(initial_replicas, spec);
    timeline.at(0).load("jobs", initial_replicas as f64);
    timeline.at(15).load("jobs", 1.0);
    timeline
}

fn one_policy(kind: &str, value: i64, period_seconds: i64) -> Value {
    json!({"policies": [policy(kind, value, period_seconds)]})
}

fn four_pods_or_half(select_policy: &str) -> Value {
    json!({
        "selectPolicy": select_policy,
        "policies": [policy("Pods", 4, 15), policy("Percent", 50, 15)],
    })
}

#[test]
fn without_behavior_a_tick_may_double_the_count_or_reach_four() {
    for (from, to) in [(1, 4), (2, 4), (3, 6)] {
        let mut timeline = Timeline::on_jobs(from, json!({}));
        timeline.at(0).load("jobs", 100.0);
        timeline.expect(to).because("ScaleUpLimit");
        timeline.at(15).expect(2 * to);
    }
}

#[test]
fn without_behavior_exactly_double_is_not_limited() {
    for (jobs, reason) in [(6.0, "DesiredWithinRange"), (7.0, "ScaleUpLimit")] {
        let mut timeline = Timeline::on_jobs(3, json!({}));
        timeline.at(0).load("jobs", jobs).expect(6).because(reason);
    }
}

#[test]
fn without_behavior_the_count_climbs_on_after_a_spike() {
    let mut timeline = Timeline::on_jobs(2, json!({}));
    timeline.at(0).load("jobs", 20.0).expect(4);
    timeline.at(15).load("jobs", 2.0).expect(8);
    timeline.at(30).expect(16);
    timeline.at(45).expect(20);
    timeline.at(285).expect(20);
    timeline.at(300).expect(2);
}

#[test]
fn with_behavior_the_climb_ends_with_the_spike() {
    let mut timeline = Timeline::on_jobs(2, json!({"behavior": {}}));
    timeline.at(0).load("jobs", 20.0).expect(6);
    timeline.at(15).load("jobs", 2.0).expect(6);
}

#[test]
fn the_default_policies_add_four_pods_or_double() {
    for (from, to) in [(1, 5), (3, 7), (4, 8), (5, 10)] {
        scaling_up(from, json!({})).at(0).expect(to);
    }
}

#[test]
fn a_pods_policy_adds_its_value_in_each_period() {
    let mut timeline = scaling_up(2, one_policy("Pods", 2, 60));
    timeline.at(0).expect(4);
    timeline.at(45).expect(4).because("ScaleUpLimit");
    timeline.at(60).expect(6);
}

#[test]
fn a_pods_policy_removes_its_value_in_each_period() {
    let mut timeline = scaling_down(10, one_policy("Pods", 3, 60));
    timeline.at(15).expect(7);
    timeline.at(60).expect(7).because("ScaleDownLimit");
    timeline.at(75).expect(4);
}

#[test]
fn a_period_one_second_longer_waits_for_another_tick() {
    let mut up = scaling_up(2, one_policy("Pods", 2, 61));
    up.at(60).expect(4);
    up.at(75).expect(6);

    let mut down = scaling_down(10, one_policy("Pods", 3, 61));
    down.at(75).expect(7);
    down.at(90).expect(4);
}

#[test]
fn a_percent_policy_rounds_up_when_it_scales_up() {
    let mut timeline = scaling_up(3, one_policy("Percent", 50, 30));
    timeline.at(0).expect(5);
    timeline.at(15).expect(5);
    timeline.at(30).expect(8);
    timeline.at(60).expect(12);
}

#[test]
fn a_percent_policy_rounds_down_when_it_scales_down() {
    let mut timeline = scaling_down(9, one_policy("Percent", 50, 30));
    timeline.at(15).expect(4);
    timeline.at(30).expect(4);
    timeline.at(45).expect(2);
}

#[test]
fn a_percent_policy_keeps_the_controllers_rounding_error() {
    // In floating point the limits are 55.00000000000001 and 1.9999999999999996.
    let mut up = scaling_up(50, one_policy("Percent", 10, 15));
    up.at(0).expect(56);
    let mut down = scaling_down(10, one_policy("Percent", 80, 15));
    down.at(15).expect(1);
}

#[test]
fn each_scale_event_leaves_the_period_at_its_own_time() {
    let rules = one_policy("Pods", 4, 60);
    let mut timeline = Timeline::on_jobs(2, json!({"behavior": {"scaleUp": rules}}));
    timeline.at(0).load("jobs", 3.0).expect(3);
    timeline.at(15).load("jobs", 100.0).expect(6);
    timeline.at(45).expect(6);
    timeline.at(60).expect(7);
    timeline.at(75).expect(10);
}

#[test]
fn a_scale_down_policy_counts_the_scale_ups_that_are_still_stored() {
    let rules = json!({"stabilizationWindowSeconds": 0, "policies": [policy("Pods", 2, 600)]});
    let mut timeline = Timeline::on_jobs(10, json!({"behavior": {"scaleDown": rules}}));
    timeline.at(0).load("jobs", 14.0).expect(14);
    // This event overwrites the first, which is older than any scale-up policy's period.
    timeline.at(30).load("jobs", 18.0).expect(18);
    // The period therefore seems to have started with 14 pods, not 10.
    timeline.at(60).load("jobs", 1.0).expect(12);
}

#[test]
fn select_policy_max_allows_the_larger_change() {
    scaling_up(4, four_pods_or_half("Max")).expect(8);
    scaling_up(20, four_pods_or_half("Max")).expect(30);
    scaling_down(6, four_pods_or_half("Max")).expect(2);
    scaling_down(20, four_pods_or_half("Max")).expect(10);
}

#[test]
fn select_policy_min_allows_the_smaller_change() {
    scaling_up(4, four_pods_or_half("Min")).expect(6);
    scaling_up(20, four_pods_or_half("Min")).expect(24);
    scaling_down(6, four_pods_or_half("Min")).expect(3);
    scaling_down(20, four_pods_or_half("Min")).expect(16);
}

#[test]
fn select_policy_disabled_stops_only_its_own_direction() {
    let mut never_up = scaling_up(4, four_pods_or_half("Disabled"));
    never_up.at(0).expect(4).because("ScaleUpLimit");
    never_up.at(15).load("jobs", 1.0);
    never_up.at(300).expect(1);

    let mut never_down = scaling_down(6, four_pods_or_half("Disabled"));
    never_down.at(15).expect(6).because("ScaleDownLimit");
    never_down.at(30).load("jobs", 9.0).expect(9);
}
