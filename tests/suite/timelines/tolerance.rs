//! The controller leaves the count alone while usage is close to the target.

use serde_json::json;

use super::Timeline;

/// Ten pods, so that a load of 5.5 cores is 55% and a ratio of 1.1.
fn ten_pods(version: &str) -> Timeline {
    Timeline::on_cpu(10, json!({})).set("controller.version", version)
}

#[test]
fn since_1_33_a_ratio_of_exactly_1_1_is_tolerated() {
    for version in ["1.33", "1.34"] {
        let mut timeline = ten_pods(version);
        timeline.at(0).load("cpu", 5.5).expect(10);
        timeline.at(15).load("cpu", 5.6).expect(12);
    }
}

#[test]
fn up_to_1_32_a_ratio_of_exactly_1_1_scales_up() {
    let mut timeline = ten_pods("1.32");
    timeline.at(0).load("cpu", 5.4).expect(10);
    timeline.at(15).load("cpu", 5.5).expect(11);
}

#[test]
fn every_release_tolerates_a_ratio_of_exactly_0_9() {
    for version in ["1.32", "1.34"] {
        let mut timeline = ten_pods(version);
        timeline.at(0).load("cpu", 4.5).expect_proposal(Some(10));
        timeline.at(15).load("cpu", 4.4).expect_proposal(Some(9));
    }
}

#[test]
fn utilization_is_cut_to_a_whole_percent() {
    let mut timeline = ten_pods("1.34");
    timeline.at(0).load("cpu", 5.59).expect(10);
    timeline.at(15).load("cpu", 5.6).expect(12);
}

#[test]
fn the_proposal_keeps_the_controllers_rounding_error() {
    // In floating point, 1.12 * 25 is 28.000000000000004.
    let mut timeline = Timeline::on_cpu(25, json!({}));
    timeline.at(0).load("cpu", 14.0).expect(29);
}

#[test]
fn the_controllers_flag_widens_both_sides() {
    let mut timeline = ten_pods("1.34").set("controller.tolerance", 0.2);
    timeline.at(0).load("cpu", 4.0).expect_proposal(Some(10));
    timeline.at(15).load("cpu", 3.9).expect_proposal(Some(8));
    timeline.at(30).load("cpu", 6.0).expect(10);
    timeline.at(45).load("cpu", 6.1).expect(13);
}

#[test]
fn a_scale_up_tolerance_moves_only_the_upper_side() {
    let mut timeline = ten_pods("1.35").set("hpa.behavior.scaleUp.tolerance", "50m");
    timeline.at(0).load("cpu", 4.5).expect_proposal(Some(10));
    timeline.at(15).load("cpu", 5.2).expect(10);
    timeline.at(30).load("cpu", 5.3).expect(11);
}

#[test]
fn a_scale_down_tolerance_moves_only_the_lower_side() {
    let mut timeline = ten_pods("1.35").set("hpa.behavior.scaleDown.tolerance", "250m");
    timeline.at(0).load("cpu", 3.8).expect_proposal(Some(10));
    timeline.at(15).load("cpu", 3.7).expect_proposal(Some(8));
    timeline.at(30).load("cpu", 5.6).expect(12);
}
