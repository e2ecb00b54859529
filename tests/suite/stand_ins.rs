//! The forecasting reference, and a program's own autoscaler.

use hpasim::custom::{Autoscaler, Decision, Observation};
use hpasim::{Scenario, Score};

use crate::support::{cpu_metric, hpa, reconciles};

const DAY: i64 = 86_400;

/// Three days with a steep hour at noon. From `change` on, the load is tripled.
fn daily(change: i64) -> Scenario {
    let samples = (0..=3 * DAY).step_by(300).map(|time| {
        let load = if time % DAY / 3600 == 12 { 12.0 } else { 1.0 };
        (time, if time >= change { 3.0 * load } else { load })
    });
    let spec =
        serde_json::json!({"minReplicas": 1, "maxReplicas": 90, "metrics": [cpu_metric(50)]});
    let builder = Scenario::builder()
        .manifests(hpa(spec).to_string())
        .settings("pods: {requests: {cpu: 1}}");
    builder.samples("cpu", samples).build().unwrap()
}

#[test]
fn the_forecast_does_not_see_the_future() {
    let change = DAY + 12 * 3600;
    let decisions = |change| reconciles(&daily(change).set("forecast.days", 7).unwrap());
    let unchanged = decisions(4 * DAY);
    let changed = decisions(change);
    let past = (change / 15) as usize;
    assert_eq!(unchanged[..past], changed[..past]);
    assert_eq!(unchanged[past - 1].desired, 24);
    assert_ne!(unchanged, changed);
}

#[test]
fn the_forecast_pays_on_a_steep_daily_pattern() {
    let plain = daily(4 * DAY);
    let forecast = plain.set("forecast.days", 7).unwrap();
    let overload = |scenario: &Scenario| scenario.scores().get(Score::OverloadSeconds).unwrap();
    assert!(overload(&forecast) < 0.4 * overload(&plain));
    assert_eq!(forecast.replay(|_| {}), forecast.scores());
    assert!(forecast.tune().is_err());
}

#[derive(Clone)]
struct Fixed {
    replicas: i64,
    period: u32,
}

impl Autoscaler for Fixed {
    fn decide(&mut self, _: &Observation) -> Decision {
        Decision::new(self.replicas).because("it always does")
    }

    fn period_seconds(&self) -> Option<u32> {
        Some(self.period)
    }
}

#[test]
fn silly_answers_are_clamped_or_refused() {
    let with = |replicas, period| daily(4 * DAY).with_custom(Fixed { replicas, period });
    assert!(with(3, 0).is_err());
    for (replicas, clamped) in [(i64::MIN, 1), (i64::MAX, 90)] {
        let explanation = with(replicas, 600).unwrap().explain("900").unwrap();
        assert_eq!(explanation.reconcile().elapsed_seconds, 600);
        assert_eq!(explanation.reconcile().desired, clamped);
        assert!(explanation.to_string().contains("it always does"));
    }
}
