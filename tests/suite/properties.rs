//! What holds for every autoscaler and every load.

use hpasim::{Scenario, Score};
use proptest::prelude::*;
use proptest::sample::select;
use serde_json::{Value, json};

use crate::support::{Desk, cpu_metric, deployment_of, hpa, number, reconciles, seeded};

#[derive(Debug, Clone)]
struct Case {
    spec: Value,
    containers: Value,
    settings: Value,
    /// Time, CPU, memory and a custom metric.
    samples: Vec<(i64, [f64; 3])>,
}

fn metric() -> impl Strategy<Value = Value> {
    (0..10, 30..100i64).prop_map(|(kind, size)| {
        let (average, value) = (json!({"type": "AverageValue", "averageValue": size / 10}), json!({"type": "Value", "value": size}));
        let (utilization, rps) = (json!({"type": "Utilization", "averageUtilization": size}), json!({"name": "rps"}));
        match kind {
            0 => json!({"type": "Resource", "resource": {"name": "memory", "target": utilization}}),
            1 => json!({"type": "ContainerResource", "containerResource": {"name": "cpu", "container": "app", "target": utilization}}),
            2 => json!({"type": "Pods", "pods": {"metric": rps, "target": average}}),
            3 => json!({"type": "External", "external": {"metric": rps, "target": average}}),
            4 => json!({"type": "Object", "object": {"describedObject": {"kind": "Service", "name": "web"}, "metric": rps, "target": value}}),
            _ => cpu_metric(size),
        }
    })
}

fn rules() -> impl Strategy<Value = Value> {
    let policy = (
        select(&["Pods", "Percent"][..]),
        select(&[1, 4, 10, 50, 100][..]),
        select(&[15, 20, 60, 300][..]),
    )
        .prop_map(
            |(kind, value, period)| json!({"type": kind, "value": value, "periodSeconds": period}),
        );
    let selection = select(&["Max", "Max", "Max", "Max", "Min", "Min", "Disabled"][..]);
    (select(&[0, 0, 15, 40, 120, 300][..]), selection, prop::collection::vec(policy, 1..3), prop::option::of(select(&["0", "50m", "0.3"][..])))
        .prop_map(|(window, selection, policies, tolerance)| {
            json!({"stabilizationWindowSeconds": window, "selectPolicy": selection, "policies": policies, "tolerance": tolerance})
        })
}

fn settings() -> impl Strategy<Value = Value> {
    let pods = (
        select(&[0, 15, 22][..]),
        select(&[0, 30, 50, 200][..]),
        select(&[0, 0, 70][..]),
        select(&["0", "100m"][..]),
    );
    let readings = (
        select(&[7, 15, 15, 60][..]),
        select(&[0, 0, 10, 45][..]),
        prop::option::weighted(0.2, 0..2000i64),
    );
    let controller = (
        select(&["1.26", "1.32", "1.34", "1.37"][..]),
        select(&[15, 15, 10, 40][..]),
        0..10i64,
    );
    (pods, readings, controller, prop::option::of(0..40i64), prop::bool::weighted(0.2)).prop_map(|(pods, readings, controller, initial, has_nodes)| {
        let app = json!({"idleCpu": pods.3, "idleMemory": "200Mi", "startupCpu": "900m", "warmupSeconds": pods.2, "warmupCpu": "600m"});
        let outages: Vec<Value> = readings.2.iter().map(|from| json!({"metric": "cpu", "fromSeconds": from, "toSeconds": from + 200})).collect();
        json!({
            "initialReplicas": initial,
            "pods": {"pendingSeconds": pods.0, "startupSeconds": pods.1, "containers": {"app": app}},
            "metrics": {"intervalSeconds": readings.0, "delaySeconds": readings.1, "outages": outages},
            "controller": {"version": controller.0, "syncPeriodSeconds": controller.1, "phaseSeconds": controller.2},
            "nodes": has_nodes.then(|| json!({"allocatable": {"cpu": 5}, "maxNodes": 6, "startupSeconds": 70, "scaleDownDelaySeconds": 100})),
        })
    })
}

/// Mostly drifting and sometimes jumping, so that there are quiet stretches to skip and edges to miss.
fn samples() -> impl Strategy<Value = Vec<(i64, [f64; 3])>> {
    let factor = prop_oneof![3 => Just(1.0), 8 => 0.93..1.07, 1 => 0.3..3.0];
    let moves = prop::collection::vec((prop::array::uniform3(factor), 0..40i64), 30..250);
    (select(&[3, 15, 30, 60][..]), any::<bool>(), moves).prop_map(|(step, is_regular, moves)| {
        let (mut time, mut levels) = (0, [4.0f64, 2e9, 40.0]);
        let sample = |(factors, jitter): ([f64; 3], i64)| {
            time += if is_regular { step } else { step + jitter };
            levels = [0, 1, 2].map(|signal| {
                (levels[signal] * factors[signal])
                    .clamp([0.05, 1e8, 0.5][signal], [40.0, 2e10, 400.0][signal])
            });
            (time, levels.map(|level| (level * 1000.0).round() / 1000.0))
        };
        moves.into_iter().map(sample).collect()
    })
}

fn case() -> impl Strategy<Value = Case> {
    let spec = (
        1..6i64,
        0..50i64,
        prop::collection::vec(metric(), 1..3),
        prop::option::weighted(0.7, (rules(), rules())),
    );
    (spec, any::<bool>(), any::<bool>(), settings(), samples()).prop_map(|((min, room, metrics, behavior), has_limit, has_sidecar, settings, samples)| {
        let behavior = behavior.map(|(up, down)| json!({"scaleUp": up, "scaleDown": down}));
        let app = json!({"name": "app", "resources": {"requests": {"cpu": "1", "memory": "1Gi"}, "limits": has_limit.then(|| json!({"cpu": "1200m"}))}});
        let sidecar = has_sidecar.then(|| json!({"name": "proxy", "resources": {"requests": {"cpu": "200m", "memory": "64Mi"}}}));
        let spec = json!({"minReplicas": min, "maxReplicas": min + room, "metrics": metrics, "behavior": behavior});
        Case { spec, containers: [app].into_iter().chain(sidecar).collect(), settings, samples }
    })
}

impl Case {
    fn desk(&self) -> Desk {
        let rows = self
            .samples
            .iter()
            .map(|(time, [cpu, memory, rps])| format!("{time},{cpu},{memory},{rps}\n"));
        let trace = rows.fold("time,cpu,memory,rps\n".to_owned(), |text, row| text + &row);
        Desk::with(
            &[
                hpa(self.spec.clone()),
                deployment_of(self.containers.clone()),
            ],
            &trace,
            self.settings.clone(),
        )
    }

    /// Pod-seconds and seconds of overload, second by second and pod by pod.
    fn naive_scores(&self, scenario: &Scenario) -> (i64, i64) {
        let (steps, start) = (reconciles(scenario), self.samples[0].0);
        let lead = (number(&self.settings["pods"]["pendingSeconds"])
            + number(&self.settings["pods"]["startupSeconds"])) as i64;
        let capacity = if self.settings["pods"]["containers"]["app"]["idleCpu"] == "0" {
            1000
        } else {
            900
        };
        let (mut ready_at, mut scores) = (vec![0; steps[0].replicas as usize], (0, 0));
        for now in 0..self.samples.last().unwrap().0 - start {
            if let Some(step) = steps.iter().find(|step| step.elapsed_seconds == now) {
                ready_at.resize(step.desired as usize, now + lead);
            }
            let demand = (self
                .samples
                .iter()
                .rfind(|sample| sample.0 - start <= now)
                .unwrap()
                .1[0]
                * 1000.0)
                .round() as i64;
            let ready = ready_at.iter().filter(|&&time| time <= now).count() as i64;
            scores = (
                scores.0 + ready_at.len() as i64,
                scores.1 + i64::from(demand > ready * capacity),
            );
        }
        scores
    }
}

proptest! {
    #![proptest_config(seeded(1000))]

    #[test]
    fn the_fast_engine_equals_the_plain_one(case in case()) {
        let scenario = case.desk().scenario();
        prop_assert_eq!(scenario.scores(), scenario.replay(|_| {}));
    }
}

proptest! {
    #![proptest_config(seeded(100))]

    #[test]
    fn bounds_are_kept(case in case()) {
        let bounds = number(&case.spec["minReplicas"]) as i64..=number(&case.spec["maxReplicas"]) as i64;
        for step in reconciles(&case.desk().scenario()) {
            prop_assert!(bounds.contains(&step.desired) || step.reasons[1] == "ScalingDisabled", "{step:?}");
            prop_assert!(step.ready <= step.replicas);
        }
    }

    #[test]
    fn scores_equal_a_count_by_the_second(mut case in case()) {
        case.settings["nodes"] = Value::Null;
        let scenario = case.desk().scenario();
        let (scores, (pod_seconds, overload)) = (scenario.scores(), case.naive_scores(&scenario));
        prop_assert_eq!(scores.get(Score::PodHours), Some(pod_seconds as f64 / 3600.0));
        prop_assert_eq!(scores.get(Score::OverloadSeconds), Some(overload as f64));
    }

    #[test]
    fn a_sweeps_row_equals_the_run_of_its_settings(mut case in case()) {
        case.settings["sweep"] = json!({
            "hpa.minReplicas": [1, 2, 7, 4],
            "pods.startupSeconds": [10, 65],
            "hpa.maxReplicas": [60, 5, 25],
            "hpa.behavior.scaleDown.policies[0].value": [100, 2, 50],
            "hpa.behavior.scaleDown.stabilizationWindowSeconds": [0, 90],
        });
        let scenario = case.desk().scenario();
        let rows: Vec<_> = scenario.sweep().unwrap().collect();
        prop_assert_eq!(rows.len(), 144 - 12);
        for row in rows {
            let roomy = scenario.set("hpa.maxReplicas", 100).unwrap();
            let alone = row.settings.iter().fold(roomy, |scenario, (path, value)| scenario.set(path, value).unwrap());
            prop_assert_eq!(row.scores, alone.replay(|_| {}), "{:?}", row.settings);
        }
    }
}

proptest! {
    #![proptest_config(seeded(30))]

    #[test]
    fn the_optimum_is_never_above_a_run_without_overload(mut case in case()) {
        let peak = case.samples.iter().map(|sample| sample.1[0]).fold(0.0, f64::max);
        (case.spec["minReplicas"], case.spec["maxReplicas"]) = (json!((peak / 0.9).ceil()), json!(100));
        (case.settings["initialReplicas"], case.settings["nodes"]) = (Value::Null, Value::Null);
        // The least minimum with no overload gives the run that comes closest to the optimum.
        let desk = case.desk();
        let is_safe = |min: &i64| desk.scenario().set("hpa.minReplicas", min).unwrap().scores().get(Score::OverloadSeconds) == Some(0.0);
        let summary = desk.json(&format!("run s.yaml --set hpa.minReplicas={}", (1..=100).find(is_safe).unwrap()));
        prop_assert!(number(&summary["optimum_pod_hours"]) <= number(&summary["pod_hours"]) + 1e-9);
    }
}
