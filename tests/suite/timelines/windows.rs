//! Stabilization windows. A recommendation has expired once its age equals the window.

use serde_json::json;

use super::Timeline;

const UP_WINDOW: &str = "hpa.behavior.scaleUp.stabilizationWindowSeconds";
const DOWN_WINDOW: &str = "hpa.behavior.scaleDown.stabilizationWindowSeconds";
const CONTROLLER_WINDOW: &str = "controller.downscaleStabilizationSeconds";

/// Ten jobs fall to two. The last recommendation of 10 is made at 45 s.
fn falling(mut timeline: Timeline) -> Timeline {
    timeline.at(0).load("jobs", 10.0);
    timeline.at(60).load("jobs", 2.0);
    timeline
}

/// Two jobs rise to four. The last recommendation of 2 is made at 105 s.
fn rising(up_window: i64) -> Timeline {
    let mut timeline = Timeline::on_jobs(2, json!({})).set(UP_WINDOW, up_window);
    timeline.at(0).load("jobs", 2.0);
    timeline.at(120).load("jobs", 4.0);
    timeline
}

#[test]
fn the_scale_down_window_is_five_minutes_with_or_without_behavior() {
    for spec in [json!({}), json!({"behavior": {}})] {
        let mut timeline = falling(Timeline::on_jobs(10, spec));
        timeline.at(330).expect(10).because("ScaleDownStabilized");
        timeline.at(345).expect(2);
    }
}

#[test]
fn a_scale_down_window_ends_when_its_length_has_passed() {
    for window in [DOWN_WINDOW, CONTROLLER_WINDOW] {
        let mut timeline = falling(Timeline::on_jobs(10, json!({})).set(window, 120));
        timeline.at(150).expect(10);
        timeline.at(165).expect(2);
    }
}

#[test]
fn a_scale_down_window_one_second_longer_holds_for_another_tick() {
    for window in [DOWN_WINDOW, CONTROLLER_WINDOW] {
        let mut timeline = falling(Timeline::on_jobs(10, json!({})).set(window, 121));
        timeline.at(165).expect(10);
        timeline.at(180).expect(2);
    }
}

#[test]
fn a_scale_down_follows_the_highest_recommendation_in_the_window() {
    let mut timeline = Timeline::on_jobs(10, json!({})).set(DOWN_WINDOW, 120);
    timeline.at(0).load("jobs", 10.0);
    timeline.at(60).load("jobs", 6.0);
    timeline.at(120).load("jobs", 2.0).expect(10);
    timeline.at(165).expect(6);
    timeline.at(210).expect(6);
    timeline.at(225).expect(2);
}

#[test]
fn a_window_of_zero_holds_nothing_back() {
    falling(Timeline::on_jobs(10, json!({})).set(DOWN_WINDOW, 0))
        .at(60)
        .expect(2);
    rising(0).at(120).expect(4);
}

#[test]
fn a_scale_up_window_ends_when_its_length_has_passed() {
    let mut timeline = rising(60);
    timeline.at(150).expect(2).because("ScaleUpStabilized");
    timeline.at(165).expect(4);
}

#[test]
fn a_scale_up_window_one_second_longer_holds_for_another_tick() {
    let mut timeline = rising(61);
    timeline.at(165).expect(2);
    timeline.at(180).expect(4);
}

#[test]
fn one_low_reading_starts_the_scale_up_window_again() {
    let mut timeline = rising(60);
    timeline.at(150).load("jobs", 2.0);
    timeline.at(165).load("jobs", 4.0).expect(2);
    timeline.at(195).expect(2);
    timeline.at(210).expect(4);
}

#[test]
fn the_first_tick_records_the_current_count_which_blocks_a_scale_down() {
    for spec in [json!({}), json!({"behavior": {}})] {
        let mut timeline = Timeline::on_jobs(10, spec);
        timeline.at(0).load("jobs", 2.0).expect_proposal(Some(2));
        timeline.at(285).expect(10);
        timeline.at(300).expect(2);
    }
}

#[test]
fn the_first_tick_records_the_current_count_which_blocks_a_scale_up() {
    let mut timeline = Timeline::on_jobs(2, json!({})).set(UP_WINDOW, 60);
    timeline.at(0).load("jobs", 4.0).expect_proposal(Some(4));
    timeline.at(45).expect(2);
    timeline.at(60).expect(4);
}
