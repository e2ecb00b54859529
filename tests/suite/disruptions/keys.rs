//! Times, refusals and notes.

use serde_json::{Value, json};

use super::{Run, four_pods, objects, rollout_at_60, steady};
use crate::support::{Fixture, hpa, trace};

/// The hours of a week's run at which a rollout with these keys begins.
fn rollout_hours(keys: Value, flags: &str) -> Vec<i64> {
    let settings = json!({
        "controller": {"syncPeriodSeconds": 3600},
        "disruptions": [{"rollout": keys}],
    });
    let bounds = json!({"minReplicas": 4, "maxReplicas": 4});
    let fixture = Fixture::with_hpa(bounds, &steady(2.0, 7 * 86_400), settings);
    let steps = Run::of(&fixture, flags).steps("pods");
    let surges = steps.into_iter().filter(|&(_, pods)| pods == 5);
    surges.map(|(time, _)| time / 3600).collect()
}

#[test]
fn a_time_is_a_date_a_time_of_day_or_a_repeat() {
    let thursday = "--set trace.start=2026-01-08T06:00:00Z";
    let cut = &format!("{thursday} --from 1d");
    let new_york = |key: &str, text| json!({key: text, "timezone": "America/New_York"});
    for (keys, flags, hours) in [
        (json!({"at": "2d4h"}), "", vec![52]),
        (json!({"at": 7200}), "", vec![2]),
        (json!({"at": "10:00"}), "", vec![10]),
        (
            json!({"every": "weekday 10:00"}),
            "",
            vec![10, 34, 58, 82, 106],
        ),
        (json!({"at": "03:00"}), thursday, vec![21]),
        (json!({"at": "2026-01-09T10:00:00Z"}), thursday, vec![28]),
        (json!({"every": "Tue,Thu 14:00"}), thursday, vec![8, 128]),
        (new_york("at", "03:00"), thursday, vec![2]),
        (new_york("at", "2026-01-09 10:00"), thursday, vec![33]),
        (new_york("every", "Fri 23:00"), thursday, vec![46]),
        (json!({"at": "2026-01-09T10:00:00Z"}), cut, vec![4]),
        (json!({"atSeconds": 3600}), cut, vec![1]),
    ] {
        assert_eq!(rollout_hours(keys.clone(), flags), hours, "{keys} {flags}");
    }
}

#[test]
fn disruptions_of_one_instant_happen_as_listed_and_flags_come_last() {
    let listed = json!({"disruptions": [
        {"scale": {"atSeconds": 120, "replicas": 9}},
        {"scale": {"atSeconds": 60, "replicas": 7}},
    ]});
    let fixture = four_pods("Deployment", json!({}), listed);
    let run = Run::of(&fixture, "--disrupt scale@1m,replicas=5");
    assert_eq!(
        run.steps("replicas"),
        [(0, 4), (60, 5), (75, 4), (120, 9), (135, 4)]
    );
}

#[test]
fn a_wrong_disruption_is_refused_with_its_key() {
    let fixture = four_pods("Deployment", json!({}), json!({}));
    for (text, words) in [
        ("rollout", "not one disruption"),
        ("deploy@60", "`deploy` is not rollout, podLoss or scale"),
        (
            "rollout@25:99",
            "disruptions[0].rollout.at: `25:99` is not a time",
        ),
        (
            "rollout@someday",
            "rollout.every: `someday` is not some days",
        ),
        ("rollout@2026-01-05", "the trace has only seconds"),
        ("rollout@60,at=90", "exactly one of atSeconds, at and every"),
        ("rollout@10:00,timezone=Mars", "must be an IANA time zone"),
        ("rollout@60,timezone=UTC", "no effect on atSeconds"),
        ("rollout@60,pods=2", "rollout.pods: unknown field"),
        ("podLoss@60", "exactly one of pods and share"),
        (
            "podLoss@60,share=34",
            "podLoss.share: is 34, and must be 0 to 1",
        ),
        ("podLoss@60,pods=1,pods=2", "`pods` is given twice"),
        ("scale@60", "missing field `replicas`"),
        ("scale@60,replicas=2000000", "must be 0 to 1000000"),
        ("{}", "disruptions[0]: needs exactly one of rollout"),
    ] {
        fixture
            .run(&format!("run s.yaml --disrupt {text}"))
            .says(2, &[words]);
    }
    fixture.write(
        "s.yaml",
        "manifests: m.yaml\ntrace: t.csv\ndisruptions:\n- rollout: {at: 10:00}\n- podLoss: {at: 1m, share: 2}\n",
    );
    fixture
        .run("run s.yaml")
        .says(2, &["s.yaml:5: disruptions[1].podLoss.share"]);
}

#[test]
fn repeats_count_toward_the_limit() {
    let daily = vec![json!({"rollout": {"every": "day 10:00"}}); 101];
    let load = steady(1.0, 100 * 86_400);
    Fixture::with_hpa(json!({}), &load, json!({"disruptions": daily}))
        .run("run s.yaml")
        .says(2, &["more than the limit of 10000"]);
}

#[test]
fn a_strategy_that_the_api_server_refuses_stops_only_a_rollout() {
    let rolling = |fields| json!({"strategy": {"rollingUpdate": fields}});
    for (fields, words) in [
        (
            rolling(json!({"maxSurge": "0%", "maxUnavailable": 0})),
            "may not be 0",
        ),
        (rolling(json!({"maxUnavailable": "101%"})), "at most 100%"),
        (rolling(json!({"maxSurge": "2"})), "without quotes"),
        (rolling(json!({"maxSurge": -1})), "maxSurge: is -1"),
        (
            json!({"strategy": {"type": "Canary"}}),
            "RollingUpdate or Recreate",
        ),
        (
            json!({"strategy": {"type": "Recreate", "rollingUpdate": {}}}),
            "may not be given",
        ),
        (json!({"minReadySeconds": -5}), "minReadySeconds: is -5"),
    ] {
        let fixture = four_pods("Deployment", fields, json!({}));
        fixture
            .run("run s.yaml --disrupt rollout@60")
            .says(2, &["m.yaml:", words]);
        assert!(notes(&fixture).contains(words), "{words}");
    }
}

fn notes(fixture: &Fixture) -> String {
    let notes = fixture.scenario().notes();
    let all = notes.assumptions.iter().chain(&notes.warnings);
    all.map(|note| format!("{note}\n")).collect()
}

#[test]
fn what_is_not_modelled_is_named_when_there_is_a_rollout() {
    let update = |strategy| json!({"updateStrategy": strategy});
    for (kind, fields, words) in [
        ("Deployment", json!({"paused": true}), "`paused`"),
        (
            "StatefulSet",
            update(json!({"type": "OnDelete"})),
            "OnDelete",
        ),
        (
            "StatefulSet",
            update(json!({"rollingUpdate": {"partition": 2}})),
            "`partition`",
        ),
        (
            "Rollout",
            json!({"strategy": {"canary": {"steps": [{"pause": {}}]}}}),
            "canary steps",
        ),
        (
            "Rollout",
            json!({"strategy": {"blueGreen": {}}}),
            "blue-green",
        ),
        ("ReplicaSet", json!({}), "bare ReplicaSet"),
    ] {
        assert!(notes(&four_pods(kind, fields.clone(), rollout_at_60())).contains(words));
        assert!(!notes(&four_pods(kind, fields, json!({}))).contains("not modelled"));
    }
    let as_kubectl_shows_it = update(json!({"rollingUpdate": {"partition": 0}}));
    let fixture = four_pods("StatefulSet", as_kubectl_shows_it, rollout_at_60());
    assert!(!notes(&fixture).contains("not modelled"));
}

#[test]
fn what_is_assumed_or_left_out_is_said() {
    let settings = json!({
        "pods": {"requests": {"cpu": 1}},
        "disruptions": [
            {"rollout": {"atSeconds": 600}},
            {"rollout": {"atSeconds": 601}},
            {"rollout": {"every": "Tue 10:00"}},
        ],
    });
    let load = steady(1.0, 600);
    let said = notes(&Fixture::with(&[hpa(json!({}))], &load, settings.clone()));
    for words in [
        "a rollout is a rolling update with 25% surge",
        "starts on Monday",
        "outside the run from 0:00:00 to 0:10:00: disruptions[1], disruptions[2].",
    ] {
        assert!(said.contains(words), "{said}");
    }
    let [autoscaler, _] = objects("StatefulSet", json!({}), json!({}));
    assert!(notes(&Fixture::with(&[autoscaler], &load, settings)).contains("(OrderedReady)"));
}

#[test]
fn a_queue_has_no_uneven_load() {
    let load = trace("arrivals", &[(0, 5.0), (600, 5.0)]);
    let queue = json!({"queue": {"ratePerPod": 10, "cpuPerMessage": 0.1}});
    let fixture = Fixture::with_hpa(json!({}), &load, queue);
    assert!(!notes(&fixture).contains("spreads at once"));
    fixture
        .run("run s.yaml --set pods.loadHalfLifeSeconds=60")
        .says(2, &["does not go with a queue"]);
}
