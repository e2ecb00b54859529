//! Every example runs, and tells the story that its description promises.

use hpasim::{Scenario, Score};

use crate::support::{Desk, repo};

fn score(name: &str, changes: &[(&str, &str)], score: Score) -> f64 {
    let scenario = Scenario::open(repo(&format!("scenarios/{name}"))).unwrap();
    changes
        .iter()
        .fold(scenario, |scenario, (path, value)| {
            scenario.set(path, value).unwrap()
        })
        .scores()
        .get(score)
        .unwrap()
}

#[test]
fn every_scenario_runs_without_a_warning() {
    let outcome = Desk::new().run("run --all @scenarios");
    // The sweep's own settings miss its objective, which is why it sweeps.
    outcome.says(1, &["Took 13 autoscalers, 1 missed"]);
    assert_eq!(outcome.err, "");
}

#[test]
fn warm_up_causes_a_storm_that_a_window_cures() {
    assert_eq!(score("jvm", &[], Score::PeakReplicas), 60.0);
    assert!(
        score(
            "jvm",
            &[("pods.containers.app.warmupSeconds", "0")],
            Score::PeakReplicas
        ) < 10.0
    );
    assert!(score("jvm/cured.yaml", &[], Score::PeakReplicas) < 10.0);
    assert_eq!(
        Desk::new().json("explain @scenarios/jvm")["waste"][0]["cause"],
        "warm_up"
    );
}

#[test]
fn the_other_cures_work() {
    let window = [("hpa.behavior.scaleDown.stabilizationWindowSeconds", "600")];
    assert!(
        4.0 * score("flapping", &window, Score::Reversals)
            < score("flapping", &[], Score::Reversals)
    );
    let own = "{type: ContainerResource, containerResource: {name: cpu, container: app, target: {type: Utilization, averageUtilization: 70}}}";
    assert_eq!(
        score(
            "sidecar",
            &[("hpa.metrics[0]", own)],
            Score::OverloadSeconds
        ),
        0.0
    );
    assert!(
        score(
            "flash-sale",
            &[("pods.limits.cpu", "4")],
            Score::OverloadSeconds
        ) < score("flash-sale", &[], Score::OverloadSeconds)
    );
}

#[test]
fn the_recipes_are_ranked() {
    let recipes = [
        "eager",
        "fast-up-slow-down",
        "ignore-spikes",
        "long-memory",
        "small-steps",
    ]
    .map(|name| format!("@scenarios/recipes/{name}.yaml"));
    let desk = Desk::new();
    desk.run(&format!("bench {}", recipes.join(" ")))
        .says(0, &["eager ranks first"]);
    assert_eq!(desk.rows("results/bench/bench.csv").len(), (5 + 3) * 10);
}
