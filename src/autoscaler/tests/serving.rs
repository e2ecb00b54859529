//! Timelines in which the load makes pods unready and Ready again, and restarts them.

use rand::RngExt;

use super::{CPU, hpa_with, scenario};
use crate::autoscaler::Simulator;
use crate::autoscaler::taken::{Shortcut, TAKEN};
use crate::base::random::stream;
use crate::base::units::Seconds;
use crate::sim::Outcome;
use crate::{Scenario, Score};

const PROBE: &str = "{periodSeconds: 5, timeoutSeconds: 1, failureThreshold: 3}";
/// Half the capacity of two pods, but for twice their capacity from 1000 s to 1030 s.
const SPIKE: [(i64, f64); 4] = [(0, 1.0), (1000, 4.0), (1030, 1.0), (5000, 1.0)];

/// Exactly two pods of one core, which serve 10 requests a second each and take 30 s to start.
fn two_pods(pods: &str, serving: &str, load: &[(i64, f64)]) -> Scenario {
    let settings = format!(
        "set: {{hpa.maxReplicas: 2}}
pods: {{requests: {{cpu: 1}}, startupSeconds: 30, {pods}}}
serving: {{serviceSeconds: 0.1, {serving}}}"
    );
    scenario(&hpa_with(CPU), &settings, "cpu", load)
}

/// Both engines must agree, and the fast one must still skip.
fn outcome_of(scenario: &Scenario) -> Outcome {
    let plain = scenario.model.replay(scenario.demand(), |_| {});
    TAKEN.take();
    let fast = Simulator::default().outcome(&scenario.model, scenario.demand());
    assert_eq!(TAKEN.take(), [Shortcut::QuietStretch]);
    assert_eq!(fast, plain);
    assert_eq!(scenario.scores(), plain.scores);
    plain
}

#[test]
fn busy_pods_turn_unready_one_after_another_and_come_back() {
    let outcome = outcome_of(&two_pods(&format!("readinessProbe: {PROBE}"), "", &SPIKE));
    let ready = &outcome.timeline.ready;
    // The wait passes 1 s at 1002 s. The pods probe at 1005 s and 1003 s, and fail 11 s later.
    let counts = [1013, 1014, 1016].map(|time| ready.at(Seconds(time)));
    assert_eq!(counts, [2, 1, 0]);
    assert_eq!(ready.at(Seconds(1100)), 2);
    assert_eq!(outcome.scores.get(Score::Restarts), Some(0.0));
}

#[test]
fn restarts_wait_for_nothing_and_then_for_ten_and_twenty_seconds() {
    let load = [(0, 1.0), (1000, 8.0), (1300, 1.0), (5000, 1.0)];
    let outcome = outcome_of(&two_pods(&format!("livenessProbe: {PROBE}"), "", &load));
    let ready = &outcome.timeline.ready.0;
    let first_of_pair = |counts: [i64; 2]| {
        let changes = ready
            .windows(2)
            .filter(move |pair| [pair[0].1, pair[1].1] == counts);
        changes.map(|pair| pair[1].0)
    };
    let downtimes = first_of_pair([2, 1]).zip(first_of_pair([0, 1]));
    let downtimes: Vec<i64> = downtimes.map(|(killed, back)| (back - killed).0).collect();
    assert_eq!(downtimes[..3], [30, 40, 50]);
}

#[test]
fn retries_keep_a_spike_going_and_a_limit_on_waiting_ends_it() {
    let load = [(0, 1.5), (1000, 4.0), (1030, 1.5), (2000, 1.5)];
    let failed = |serving| {
        let scenario = two_pods("", serving, &load);
        scenario.scores().get(Score::FailedShare).unwrap()
    };
    assert!(failed("timeoutSeconds: 2") < 0.15);
    assert!(failed("timeoutSeconds: 2, retries: 2") > 0.5);
    assert!(failed("timeoutSeconds: 2, retries: 2, maxWaiting: 8") < 0.06);
}

#[test]
fn a_pod_at_half_load_with_one_worker_has_the_latency_of_queueing_theory() {
    let scores = outcome_of(&two_pods("", "", &[(0, 1.0), (5000, 1.0)])).scores;
    // In an M/M/1 queue it is exponential, with the mean 0.1 s / (1 - 0.5).
    for (score, share) in [
        (Score::P50LatencySeconds, 0.5),
        (Score::P99LatencySeconds, 0.99),
    ] {
        let expected = -0.2 * f64::ln(1.0 - share);
        assert!(
            (scores.of(score) / expected - 1.0).abs() < 0.01,
            "{scores:?}"
        );
    }
}

#[test]
fn a_warming_pod_serves_less() {
    let slow_share = |warmup: &str| {
        let pods = format!("containers: {{app: {{{warmup}}}}}, mainContainer: app");
        let scenario = two_pods(&pods, "", &[(0, 1.2), (3000, 1.2)]);
        let scenario = scenario
            .set("disruptions", "[{rollout: {atSeconds: 1000}}]")
            .unwrap();
        scenario
            .set("slo.latencySeconds", 2)
            .unwrap()
            .scores()
            .of(Score::SlowShare)
    };
    assert!(slow_share("idleCpu: 0") < 0.001);
    assert!(slow_share("warmupSeconds: 300, warmupCpu: 500m") > 0.05);
}

#[test]
fn a_pod_over_its_memory_limit_is_killed() {
    let settings =
        "pods: {requests: {cpu: 1}, limits: {memory: 1Gi}}\nserving: {serviceSeconds: 0.1}";
    let scenario = Scenario::builder()
        .manifests(hpa_with(CPU))
        .settings(settings)
        .samples("cpu", [(0, 0.5), (5000, 0.5)])
        .samples("memory", [(0, 1e9), (1000, 3e9), (1010, 1e9), (5000, 1e9)]);
    let outcome = outcome_of(&scenario.build().unwrap());
    assert_eq!(outcome.scores.get(Score::Restarts), Some(2.0));
    assert_eq!(outcome.timeline.ready.at(Seconds(1002)), 0);
}

#[test]
fn every_request_is_answered_or_fails() {
    let mut random = stream(1, &[]);
    for _ in 0..60 {
        let mut pick = |choices: &[&'static str]| choices[random.random_range(0..choices.len())];
        let settings = format!(
            "pods: {{requests: {{cpu: 1}}, {} {}}}
serving: {{serviceSeconds: {}, timeoutSeconds: {}, retries: {}, cancels: {}, maxWaiting: {}}}
disruptions: [{}]",
            pick(&["", "readinessProbe: {periodSeconds: 3},"]),
            pick(&["", "livenessProbe: {periodSeconds: 5}"]),
            pick(&["0.05", "0.5", "4"]),
            pick(&["0.3", "2", "30"]),
            pick(&["0", "1", "3"]),
            pick(&["true", "false"]),
            pick(&["null", "0", "5", "200"]),
            pick(&[
                "",
                "{rollout: {atSeconds: 200}}",
                "{podLoss: {atSeconds: 300, share: 0.5}}"
            ]),
        );
        let load: Vec<(i64, f64)> = (0..10)
            .map(|step| (70 * step, random.random_range(0.0..12.0)))
            .collect();
        let scenario = scenario(&hpa_with(CPU), &settings, "cpu", &load);
        let requests = scenario.model.workload.requests.as_ref().unwrap();
        let sent = scenario.demand().integral(requests.full.signal)
            / requests.full.per_pod.as_f64()
            * requests.server.settings.capacity();
        let rows = scenario
            .model
            .replay(scenario.demand(), |_| {})
            .timeline
            .requests;
        let accounted: f64 = rows.iter().map(|row| row.answered + row.failed).sum();
        assert!(
            (accounted / sent - 1.0).abs() < 1e-9,
            "{accounted} of {sent}: {settings}"
        );
    }
}

#[test]
fn bad_settings_are_refused_by_name() {
    let good = two_pods("", "", &SPIKE);
    for (key, value) in [
        ("serving.serviceSeconds", "0"),
        ("serving.workers", "0"),
        ("serving.variation", "-1"),
        ("serving.timeoutSeconds", "0"),
        ("serving.retries", "1000"),
        ("serving.metrics.depth", "queued"),
        ("pods.livenessProbe.periodSeconds", "0"),
        ("slo.waitSeconds", "-2"),
    ] {
        let error = good.set(key, value).unwrap_err().to_string();
        assert!(error.contains(key), "{error}");
    }
}
