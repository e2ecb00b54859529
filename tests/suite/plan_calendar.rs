//! `plan` beyond the end of the trace: the trend, dated events, trouble at the peak, and calibration.

use std::f64::consts::TAU;

use serde_json::{Value, json};

use crate::support::{Fixture, cpu_metric, cron_trigger, deployment, number, scaled_object, trace};

const DAY: i64 = 86_400;
/// A Monday.
const START: &str = "2026-01-05T00:00:00Z";

/// Cores that grow 7% a week, are highest at noon, and halve at weekends.
fn growing(second: i64) -> f64 {
    let days = second as f64 / DAY as f64;
    let weekend = if second / DAY % 7 >= 5 { 0.5 } else { 1.0 };
    weekend * 1.07_f64.powf(days / 7.0) * (14.0 - 6.0 * (TAU * days).cos())
}

fn history(days: i64, cores: impl Fn(i64) -> f64) -> String {
    let seconds = (0..days * DAY).step_by(300);
    let samples: Vec<_> = seconds.map(|second| (second, cores(second))).collect();
    trace("cpu", &samples)
}

fn dated(spec: Value, days: i64, cores: impl Fn(i64) -> f64) -> Fixture {
    let settings = json!({"trace": {"file": "t.csv", "start": START}, "plan": {"samples": 40}});
    Fixture::with_hpa(spec, &history(days, cores), settings)
}

fn plan(fixture: &Fixture, settings: &[(&str, &str)]) -> hpasim::plan::ServicePlan {
    let mut scenario = fixture.scenario();
    for (path, value) in settings {
        scenario = scenario.set(path, value).unwrap();
    }
    scenario.plan().unwrap().services.remove(0)
}

#[test]
fn an_outage_does_not_hide_in_the_budget_of_a_long_history() {
    let fixture = dated(json!({"maxReplicas": 40}), 39, |_| 14.0);
    let command = "plan s.yaml --event name=sale,at=20d,size=15,length=45m";
    assert_eq!(fixture.run(command).code, 1);
    let futures = &fixture.json(command)["futures"];
    assert_eq!(futures[0]["meets_objectives"], true);
    assert!(number(&futures[1]["overload_share"]) < 0.001);
    assert_eq!(futures[1]["chance"], 0);
    assert!(number(&futures[1]["event_ready_pods"]) >= 210.0);
    assert!(number(&futures[1]["planned_chance"]) >= 0.9);
}

#[test]
fn a_sale_four_weeks_ahead_is_covered_by_at_most_three_times() {
    let fixture = dated(json!({"metrics": [cpu_metric(60)]}), 28, growing);
    let sale = "[{name: sale, at: '2026-03-02T11:00:00Z', size: 3, lengthSeconds: 7200}]";
    let service = plan(&fixture, &[("plan.events", sale)]);
    assert!((service.trend.per_week - 0.07).abs() < 0.003);
    assert!(service.trend.is_strong());
    let true_pods = 3.0 * growing(56 * DAY + DAY / 2);
    let bounds = service.outlooks[1].bounds.as_ref().unwrap();
    assert!((1.0 / 0.6..=3.0).contains(&(bounds.max_replicas as f64 / true_pods)));
    assert!((1.0..1.45).contains(&(bounds.least_max_replicas as f64 / true_pods)));
    assert_eq!(
        bounds.min_replicas,
        service.outlooks[0].bounds.as_ref().unwrap().min_replicas
    );
    let calibration = service.calibration.unwrap();
    assert_eq!((calibration.trials, calibration.held), (9, 9));
    assert!(!calibration.is_default);
}

#[test]
fn weekends_stay_quiet_and_a_stated_trend_replaces_the_fitted_one() {
    let fixture = dated(json!({}), 12, growing);
    // The history ends on Friday night.
    let peak = |flags: &str| {
        let summary = fixture.json(&format!("plan s.yaml --until 2026-01-19 {flags}"));
        number(&summary["futures"][0]["peak_replicas_p50"])
    };
    let on_sunday = 2.0 * growing(13 * DAY + DAY / 2);
    assert!((0.85..1.25).contains(&(peak("") / on_sunday)));
    assert!(peak("--trend 100%") > 1.6 * on_sunday);
    assert!(peak("--growth 2") > 1.7 * on_sunday);
}

#[test]
fn a_fall_is_not_counted_on() {
    let fixture = dated(json!({}), 14, |second| {
        40.0 * 0.98_f64.powi((second / DAY) as i32)
    });
    let trend = plan(&fixture, &[("plan.until", "30d")]).trend;
    assert_eq!(trend.basis, hpasim::plan::TrendBasis::Falling);
    assert_eq!(trend.per_week, 0.0);
    assert!((trend.found_per_week.unwrap() + 0.132).abs() < 0.002);
}

#[test]
fn an_event_repeats_a_past_one_and_ordinary_days_do_not() {
    let past_sale = 2 * DAY + 3600..2 * DAY + 7200;
    let cores = |second| {
        if past_sale.contains(&second) {
            50.0
        } else {
            5.0
        }
    };
    let fixture = dated(json!({}), 7, cores);
    let flags = "--no-noise --trend 100% --event at=16d1h,like=2d1h,length=1h";
    let futures = &fixture.json(&format!("plan s.yaml {flags}"))["futures"];
    // Two weeks of doubling, on the sale and on the ordinary days.
    assert_eq!(futures[1]["event_ready_pods"], 200);
    assert_eq!(futures[1]["max_replicas"], 400);
    assert_eq!(futures[0]["max_replicas"], 40);
}

#[test]
fn a_lost_zone_and_a_deploy_at_the_peak_are_judged_by_themselves() {
    let fixture = dated(json!({"metrics": [cpu_metric(80)]}), 7, |_| 24.0);
    let command = "plan s.yaml --no-noise --until 21d --at-peak zone-loss,deploy";
    let futures = &fixture.json(command)["futures"];
    let met = [0, 1, 2].map(|index| futures[index]["meets_objectives"] == true);
    assert_eq!(met, [true, false, false]);
    // Two thirds of 36 pods hold 24 cores.
    assert_eq!(futures[1]["min_replicas"], 36);
    // A rollout takes a quarter of the pods, rounded down: 7 of 31.
    assert_eq!(futures[2]["min_replicas"], 31);
}

#[test]
fn the_bounds_keep_a_pod_in_each_zone_and_room_to_lose_one() {
    let fixture = dated(json!({"metrics": [cpu_metric(80)]}), 2, |_| 24.0);
    let future = &fixture.json("plan s.yaml --no-noise --set zones=3")["futures"][0];
    assert_eq!(future["least_min_replicas"], 1);
    assert_eq!(future["least_max_replicas"], 24);
    assert_eq!(future["min_replicas"], 3);
    assert_eq!(future["max_replicas"], 36);
}

#[test]
fn schedules_and_recurring_disruptions_go_on_after_the_trace() {
    let object = scaled_object(json!({"minReplicaCount": 1, "triggers": [cron_trigger()]}));
    let settings = json!({
        "trace": {"file": "t.csv", "start": START},
        "pods": {"capacity": {"cpu": 1}},
    });
    let fixture = Fixture::with(&[object, deployment()], &history(2, |_| 0.5), settings);
    let summary = fixture.json("plan s.yaml --no-noise --until 5d");
    assert_eq!(summary["futures"][0]["scale_events"], 6);
    let scenario = fixture.scenario();
    let daily = "[{scale: {every: 'day 03:00', replicas: 9}}]";
    let scenario = scenario.set("disruptions", daily).unwrap();
    let plan = scenario.set("plan.until", "5d").unwrap().plan().unwrap();
    let peak = plan.services[0].outlooks[0]
        .today
        .spread(hpasim::Score::PeakReplicas);
    assert_eq!(peak.unwrap().p50, 9.0);
}

#[test]
fn a_surprise_in_the_history_widens_the_margin_and_counts_as_a_miss() {
    let calibration = |cores: fn(i64) -> f64| {
        plan(&dated(json!({}), 14, cores), &[("plan.until", "17d")])
            .calibration
            .unwrap()
    };
    let steady = calibration(|_| 20.0);
    assert_eq!((steady.trials, steady.held), (9, 9));
    let surprised = calibration(|second| if second < 11 * DAY { 20.0 } else { 90.0 });
    assert!(surprised.held < surprised.trials);
    assert!(surprised.margin > 1.2 * steady.margin);
}

#[test]
fn a_short_history_has_the_default_margin_and_no_word_on_weekends() {
    let fixture = dated(json!({}), 3, |_| 20.0);
    let plan = fixture
        .scenario()
        .set("plan.until", "9d")
        .unwrap()
        .plan()
        .unwrap();
    let calibration = plan.services[0].calibration.unwrap();
    assert!(calibration.is_default);
    assert_eq!(calibration.margin, 1.25);
    let unseen = hpasim::plan::PlanDoubt::UnseenDays {
        kind: hpasim::plan::DayKind::Weekend,
    };
    assert!(plan.doubts.contains(&unseen));
}

#[test]
fn dates_that_cannot_be_planned_are_refused() {
    let fixture = dated(json!({}), 2, |_| 5.0);
    for (flags, phrase) in [
        ("--until 2026-01-06", "is not after the trace"),
        ("--until 2062-01-06", "1100 days"),
        (
            "--until 9d --event at=1d,size=2,length=1h",
            "is in the past",
        ),
        (
            "--until 9d --event at=10d,size=2,length=1h",
            "is after the plan",
        ),
        (
            "--event at=2025-01-01,size=2,length=1h",
            "is before the trace",
        ),
        (
            "--event at=9d,like=47h,length=2h",
            "not all within the trace",
        ),
        ("--to 6h --until 9d", "at least a day of history"),
        ("--trend 7", "write 7%"),
    ] {
        fixture
            .run(&format!("plan s.yaml {flags}"))
            .says(2, &[phrase]);
    }
}
