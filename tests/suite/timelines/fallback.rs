//! KEDA's fallback. The trigger fails from 30 s to 300 s. KEDA polls every 30 seconds, so with the
//! HPA's reads it has failed 2 times at 30 s, 3 at 45 s and 5 at 60 s.

use serde_json::{Value, json};

use super::Timeline;
use crate::support::{merged, outage, prometheus_trigger, scaled_object};

/// Starts on target, with 10 requests a second for each pod, and falls back to 6 replicas.
fn failing(initial_replicas: i64, fallback: Value, metric_type: &str) -> Timeline {
    let mut trigger = prometheus_trigger("rps", 10, 0);
    trigger["metricType"] = json!(metric_type);
    let fallback = merged(json!({"failureThreshold": 2, "replicas": 6}), fallback);
    let object = scaled_object(json!({"triggers": [trigger], "fallback": fallback}));
    let mut timeline = Timeline::new(object, initial_replicas)
        .set("metrics.outages", json!([outage("rps", 30..300)]));
    timeline.at(0).load("rps", 10.0 * initial_replicas as f64);
    timeline
}

#[test]
fn it_starts_when_polls_and_reads_together_pass_the_threshold() {
    for (threshold, starts_at) in [(2, 45), (3, 60), (4, 60), (5, 75)] {
        let mut timeline = failing(3, json!({"failureThreshold": threshold}), "AverageValue");
        timeline
            .at(starts_at - 15)
            .expect_proposal(None)
            .because("FailedGetExternalMetric");
        timeline.at(starts_at).expect(6);
        timeline.at(300).expect_proposal(Some(3));
    }
}

#[test]
fn a_good_read_starts_the_count_again() {
    let outages = json!([outage("rps", 30..45), outage("rps", 60..300)]);
    let mut timeline = failing(3, json!({}), "AverageValue").set("metrics.outages", outages);
    timeline.at(60).expect_proposal(None);
    timeline.at(75).expect(6);
}

#[test]
fn the_behavior_chooses_between_the_stated_and_the_current_count() {
    for (behavior, from_3, from_9) in [
        ("static", 6, 6),
        ("currentReplicas", 3, 9),
        ("currentReplicasIfHigher", 6, 9),
        ("currentReplicasIfLower", 3, 6),
    ] {
        for (current, proposed) in [(3, from_3), (9, from_9)] {
            let mut timeline = failing(current, json!({"behavior": behavior}), "AverageValue");
            timeline.at(45).expect_proposal(Some(proposed));
        }
    }
}

#[test]
fn at_zero_only_polls_count_and_the_fallback_wakes_the_workload() {
    let mut timeline = failing(0, json!({}), "AverageValue");
    timeline.at(75).expect(0);
    timeline.at(90).expect_proposal(Some(6)).expect(4);
}

#[test]
fn a_value_target_is_divided_by_the_ready_pods() {
    let mut timeline = failing(1, json!({}), "Value");
    timeline.at(45).expect_proposal(Some(6)).expect(4);
    timeline.at(60).expect_proposal(Some(6)).expect(6);
}

#[test]
fn a_value_target_has_no_fallback_without_a_ready_pod() {
    failing(0, json!({}), "Value").at(285).expect(0);
}
