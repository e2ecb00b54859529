//! KEDA's poll, which moves a workload to and from zero. It runs every 30 seconds from time 0.

use serde_json::{Value, json};

use super::Timeline;
use crate::support::{merged, outage, prometheus_trigger, scaled_object};

/// Aims at 10 requests a second for each pod, and is active above 5.
fn on_rps(initial_replicas: i64, spec: Value) -> Timeline {
    let triggers = json!({"triggers": [prometheus_trigger("rps", 10, 5)]});
    Timeline::new(scaled_object(merged(triggers, spec)), initial_replicas)
}

/// One pod whose load stops. The last active poll is at 60 s.
fn falling_idle(spec: Value) -> Timeline {
    let mut timeline = on_rps(1, spec);
    timeline.at(0).load("rps", 8.0);
    timeline.at(75).load("rps", 0.0);
    timeline
}

fn never_active(spec: Value) -> Timeline {
    let mut timeline = on_rps(1, spec);
    timeline.at(0).load("rps", 0.0);
    timeline
}

#[test]
fn a_trigger_is_active_only_above_its_activation_value() {
    let mut timeline = on_rps(0, json!({}));
    timeline.at(0).load("rps", 5.0);
    timeline.expect(0).because("ScalingDisabled");
    timeline.at(30).load("rps", 5.001).expect(1);
}

#[test]
fn the_activation_test_sees_less_than_a_thousandth() {
    let mut timeline = on_rps(0, json!({}));
    timeline.at(0).load("rps", 4.9996).expect(0);
    timeline.at(30).load("rps", 5.0004).expect(1);
}

#[test]
fn a_workload_wakes_at_the_next_poll() {
    for (interval, wakes_at) in [(30, 30), (31, 45), (60, 60)] {
        let mut timeline = on_rps(0, json!({"pollingInterval": interval}));
        timeline.at(15).load("rps", 8.0);
        timeline.at(wakes_at - 15).expect(0);
        timeline.at(wakes_at).expect(1);
    }
}

#[test]
fn the_cooldown_is_five_minutes_from_the_last_active_poll() {
    let mut timeline = falling_idle(json!({}));
    timeline.at(345).expect(1);
    timeline.at(360).expect(0);
}

#[test]
fn a_cooldown_one_second_longer_waits_for_another_poll() {
    for (cooldown, ends_at) in [(120, 180), (121, 210)] {
        let mut timeline = falling_idle(json!({"cooldownPeriod": cooldown}));
        timeline.at(ends_at - 15).expect(1);
        timeline.at(ends_at).expect(0);
    }
}

#[test]
fn one_active_poll_starts_the_cooldown_again() {
    let mut timeline = falling_idle(json!({"cooldownPeriod": 120}));
    timeline.at(150).load("rps", 8.0);
    timeline.at(165).load("rps", 0.0);
    timeline.at(255).expect(1);
    timeline.at(270).expect(0);
}

#[test]
fn a_workload_that_was_never_active_goes_to_zero_at_the_first_poll() {
    never_active(json!({})).at(0).expect(0);
}

#[test]
fn the_initial_cooldown_keeps_a_workload_that_was_never_active() {
    for (cooldown, ends_at) in [(60, 60), (61, 90)] {
        let mut timeline = never_active(json!({"initialCooldownPeriod": cooldown}));
        timeline.at(ends_at - 15).expect(1);
        timeline.at(ends_at).expect(0);
    }
}

#[test]
fn the_initial_cooldown_no_longer_applies_once_a_trigger_was_active() {
    let mut timeline = falling_idle(json!({"initialCooldownPeriod": 600, "cooldownPeriod": 60}));
    timeline.at(105).expect(1);
    timeline.at(120).expect(0);
}

#[test]
fn the_drop_to_zero_overrules_the_hpa() {
    let triggers = [prometheus_trigger("rps", 10, 100)];
    let mut timeline = on_rps(
        8,
        json!({"triggers": triggers, "initialCooldownPeriod": 60}),
    );
    timeline.at(0).load("rps", 80.0);
    timeline.at(45).expect_proposal(Some(8)).expect(8);
    timeline.at(60).expect(0);
}

#[test]
fn a_failing_trigger_puts_off_the_drop_to_zero() {
    let mut timeline = falling_idle(json!({"cooldownPeriod": 60}))
        .set("metrics.outages", json!([outage("rps", 90..180)]));
    timeline.at(165).expect(1);
    timeline.at(180).expect(0);
}

#[test]
fn with_an_idle_count_the_workload_moves_between_that_and_the_minimum() {
    let spec = json!({"idleReplicaCount": 0, "minReplicaCount": 3, "cooldownPeriod": 60});
    let mut timeline = on_rps(0, spec);
    timeline.at(0).load("rps", 5.0).expect(0);
    timeline.at(30).load("rps", 6.0).expect(3);
    timeline.at(45).load("rps", 0.0);
    timeline.at(75).expect(3);
    timeline.at(90).expect(0);
}

#[test]
fn without_an_idle_count_the_minimum_holds_even_when_inactive() {
    let mut timeline = on_rps(0, json!({"minReplicaCount": 3, "cooldownPeriod": 60}));
    timeline.at(0).load("rps", 0.0).expect(3);
    timeline.at(600).expect(3);
}
