//! Kinds of target, several metrics together, and metrics that fail.

use serde_json::{Value, json};

use super::Timeline;
use crate::support::{
    average_value, cpu_metric, external_metric, hpa, object_metric, outage, pods_metric,
    total_value,
};

fn on_metric(initial_replicas: i64, metric: Value) -> Timeline {
    Timeline::new(hpa(json!({"metrics": [metric]})), initial_replicas)
}

fn external_and_object(target: Value) -> [Value; 2] {
    [
        external_metric("rps", target.clone()),
        object_metric("rps", target),
    ]
}

/// Four pods at their targets of half a core and one job each.
fn on_cpu_and_jobs() -> Timeline {
    let metrics = [cpu_metric(50), external_metric("jobs", average_value(1))];
    let mut timeline = Timeline::new(hpa(json!({"metrics": metrics})), 4);
    timeline.at(0).load("cpu", 2.0).load("jobs", 4.0).expect(4);
    timeline
}

#[test]
fn a_value_target_is_compared_with_the_whole_value() {
    for metric in external_and_object(total_value(100)) {
        let mut timeline = on_metric(4, metric);
        timeline.at(0).load("rps", 110.0).expect(4);
        timeline.at(15).load("rps", 111.0).expect(5);
    }
}

#[test]
fn a_value_target_multiplies_the_ready_pods() {
    for metric in external_and_object(total_value(100)) {
        let mut timeline = on_metric(4, metric);
        timeline.at(0).load("rps", 150.0).expect(6);
        timeline.at(30).expect(6);
        timeline.at(45).expect(9);
    }
}

#[test]
fn an_average_value_target_is_compared_with_each_pods_share() {
    let [external, object] = external_and_object(average_value(100));
    for metric in [external, object, pods_metric("rps", 100)] {
        let mut timeline = on_metric(10, metric);
        timeline.at(0).load("rps", 900.0).expect_proposal(Some(10));
        timeline.at(15).load("rps", 899.0).expect_proposal(Some(9));
        timeline.at(30).load("rps", 1100.0).expect(10);
        timeline.at(45).load("rps", 1101.0).expect(12);
    }
}

#[test]
fn an_average_value_target_takes_no_notice_of_readiness() {
    for metric in external_and_object(average_value(100)) {
        let mut timeline = on_metric(4, metric);
        timeline.at(0).load("rps", 600.0).expect(6);
        timeline.at(30).expect_proposal(Some(6));
        timeline.at(45).expect_proposal(Some(6));
    }
}

#[test]
fn the_largest_proposal_wins() {
    for (cores, jobs, proposal) in [(3.0, 7.0, 7), (3.5, 6.0, 7), (1.0, 4.0, 4), (1.0, 3.0, 3)] {
        let mut timeline = on_cpu_and_jobs();
        timeline.at(15).load("cpu", cores).load("jobs", jobs);
        timeline.expect_proposal(Some(proposal));
    }
}

#[test]
fn one_failed_metric_blocks_a_scale_down_but_not_a_scale_up() {
    let mut timeline = on_cpu_and_jobs().set("metrics.outages", json!([outage("cpu", 15..600)]));
    timeline.at(15).load("jobs", 3.0).expect_proposal(None);
    timeline.because("FailedGetResourceMetric");
    timeline.at(30).load("jobs", 4.0).expect_proposal(Some(4));
    timeline.because("ValidMetricFound");
    timeline.at(45).load("jobs", 5.0).expect(5);
}

#[test]
fn nothing_changes_while_the_only_metric_fails() {
    let outages = json!([outage("jobs", 60..120)]);
    let mut timeline = Timeline::on_jobs(2, json!({})).set("metrics.outages", outages);
    timeline.at(0).load("jobs", 2.0);
    timeline.at(45).because("ValidMetricFound");
    timeline.at(60).load("jobs", 4.0).expect(2);
    timeline
        .at(105)
        .expect(2)
        .because("FailedGetExternalMetric");
    timeline.at(120).expect(4);
}

#[test]
fn recommendations_keep_ageing_during_an_outage() {
    for (end, replicas) in [(285, 10), (300, 2)] {
        let outages = json!([outage("jobs", 15..end)]);
        let mut timeline = Timeline::on_jobs(10, json!({})).set("metrics.outages", outages);
        timeline.at(0).load("jobs", 10.0);
        timeline.at(15).load("jobs", 2.0);
        timeline.at(end).expect_proposal(Some(2)).expect(replicas);
    }
}
