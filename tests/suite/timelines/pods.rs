//! How the controller counts pods that are Pending, have no reading yet, or are not Ready.

use serde_json::json;

use super::Timeline;
use crate::support::{hpa, memory_metric};

const CPU_INITIALIZATION: &str = "controller.cpuInitializationPeriodSeconds";
const READINESS_DELAY: &str = "controller.initialReadinessDelaySeconds";

/// Eight Ready pods, and two more that are created at time 0. The scale-down window then holds the
/// count at ten, so these tests read the proposal.
fn two_new_pods(pending_seconds: i64, startup_seconds: i64) -> Timeline {
    let mut timeline = Timeline::on_cpu(8, json!({}))
        .set("pods.pendingSeconds", pending_seconds)
        .set("pods.startupSeconds", startup_seconds);
    timeline.at(0).load("cpu", 5.0).expect(10);
    timeline
}

#[test]
fn on_the_way_up_pending_missing_and_unready_pods_count_as_idle() {
    // At 15 s the new pods are Pending, running without a reading, or unready with one.
    for pending_seconds in [16, 15, 0] {
        // The eight are at 68% and 70%, which makes 55% and 56% over all ten.
        for (cores, replicas) in [(5.5, 10), (5.6, 12)] {
            let mut timeline = two_new_pods(pending_seconds, 30);
            timeline.at(15).load("cpu", cores).expect(replicas);
        }
    }
}

#[test]
fn idle_stand_ins_never_turn_a_scale_up_into_a_scale_down() {
    // The eight are at 52%, and all ten would be at 41%.
    let mut timeline = two_new_pods(16, 30);
    timeline.at(15).load("cpu", 4.16).expect_proposal(Some(10));
}

#[test]
fn on_the_way_down_pending_pods_are_left_out() {
    // 10% over 50%, times eight pods.
    let mut timeline = two_new_pods(16, 30);
    timeline.at(15).load("cpu", 0.8).expect_proposal(Some(2));
}

#[test]
fn on_the_way_down_missing_pods_count_as_using_their_whole_request() {
    // 2.8 cores over ten pods are 28%.
    let mut timeline = two_new_pods(15, 30);
    timeline.at(15).load("cpu", 0.8).expect_proposal(Some(6));
}

#[test]
fn busy_stand_ins_never_turn_a_scale_down_into_a_scale_up() {
    // The eight are at 47%, and all ten would be at 57%.
    let mut timeline = two_new_pods(15, 30);
    timeline.at(15).load("cpu", 3.76).expect_proposal(Some(10));
}

#[test]
fn a_pod_is_missing_until_it_has_run_for_a_whole_reading() {
    let mut started_at_0 = two_new_pods(0, 600);
    started_at_0.at(15).load("cpu", 0.8);
    started_at_0.expect_proposal(Some(2));

    let mut started_at_1 = two_new_pods(1, 600);
    started_at_1.at(15).load("cpu", 0.8);
    started_at_1.expect_proposal(Some(6));
    started_at_1.at(30).expect_proposal(Some(2));
}

#[test]
fn a_cpu_reading_counts_once_its_whole_window_follows_readiness() {
    // Ten pods at 30% propose 6. With the two new ones left out, eight propose 5.
    let mut ready_at_30 = two_new_pods(0, 30);
    ready_at_30.at(30).load("cpu", 3.0).expect_proposal(Some(5));
    ready_at_30.at(45).expect_proposal(Some(6));

    let mut ready_at_31 = two_new_pods(0, 31);
    ready_at_31.at(45).load("cpu", 3.0).expect_proposal(Some(5));
    ready_at_31.at(60).expect_proposal(Some(6));
}

#[test]
fn after_the_cpu_initialization_period_a_ready_pod_counts_at_once() {
    for (period, proposal) in [(30, 6), (31, 5)] {
        let mut timeline = two_new_pods(0, 30).set(CPU_INITIALIZATION, period);
        timeline.at(30).load("cpu", 3.0);
        timeline.expect_proposal(Some(proposal));
    }
}

#[test]
fn the_readiness_delay_applies_only_after_the_cpu_initialization_period() {
    // The new pods have been unready since they started, and use a core each. If they count, ten
    // pods are at 50%. If not, eight are at 37%.
    for (period, delay, proposal) in [(15, 0, 10), (15, 1, 6), (16, 0, 6)] {
        let mut timeline = two_new_pods(0, 600)
            .set("pods.containers.app.startupCpu", 1)
            .set(CPU_INITIALIZATION, period)
            .set(READINESS_DELAY, delay);
        timeline.at(15).load("cpu", 3.0);
        timeline.expect_proposal(Some(proposal));
    }
}

#[test]
fn for_memory_a_running_pod_counts_though_it_is_not_ready() {
    const GIB: f64 = (1 << 30) as f64;
    // Every pod is at 25%: ten propose 5, and eight propose 4.
    for (pending_seconds, proposal) in [(0, 5), (16, 4)] {
        let mut timeline = Timeline::new(hpa(json!({"metrics": [memory_metric(50)]})), 8)
            .set("pods.containers.app.idleMemory", "256Mi")
            .set("pods.pendingSeconds", pending_seconds);
        timeline.at(0).load("memory", 3.0 * GIB).expect(10);
        timeline.at(15).load("memory", 0.0);
        timeline.expect_proposal(Some(proposal));
    }
}
