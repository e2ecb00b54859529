//! A terminal gets the answer and what to do, on one screen. The rest is on the page and under
//! `--verbose`. Examples that other tests run anyway are measured there, with `is_short`.

use serde_json::json;

use crate::support::{Fixture, cpu_metric, number, repo, steady_day};

/// The scenario file of each example.
fn examples() -> Vec<String> {
    let mut files = Vec::new();
    for entry in std::fs::read_dir(repo("scenarios")).unwrap() {
        let folder = entry.unwrap().file_name().into_string().unwrap();
        let file = format!("scenarios/{folder}/scenario.yaml");
        if std::fs::exists(repo(&file)).unwrap() {
            files.push(file);
        }
    }
    assert!(files.len() >= 13);
    files
}

/// Two hours of a steady 3 cores, on pods of one core that cost 0.5 an hour.
fn steady(min_replicas: i64, target: i64) -> Fixture {
    let spec =
        json!({"minReplicas": min_replicas, "maxReplicas": 20, "metrics": [cpu_metric(target)]});
    let settings = json!({"prices": {"coreHour": 0.5, "gibHour": 0}});
    Fixture::with_hpa(spec, "time,cpu\n0,3\n7200,3\n", settings)
}

#[test]
fn run_and_explain_are_short_for_every_example() {
    for example in examples() {
        for command in ["run", "explain"] {
            Fixture::new()
                .run(&format!("{command} @{example}"))
                .is_short();
        }
    }
}

#[test]
fn tune_is_short_for_every_example() {
    for example in examples() {
        Fixture::new().run(&format!("tune @{example}")).is_short();
    }
}

#[test]
fn the_other_questions_of_the_readme_have_short_answers() {
    for line in [
        "explain @scenarios/flash-sale --at 12:02",
        "sweep @scenarios/sweep --to 12h",
        "tune @scenarios/daily-cycle --resize --schedule --to 4d1h",
        "plan @scenarios/dated-peak --samples 10",
        "plan @scenarios/fleet --samples 10 --to 2d1h --quota cpu=100",
        "tune --all @scenarios/fleet --to 1d",
        "bench @scenarios/flash-sale/manifest.yaml --rivals --scenario @scenarios/flash-sale",
        "lint @scenarios/sidecar/manifest.yaml",
    ] {
        Fixture::new().run(line).is_short();
    }
}

#[test]
fn what_leaves_the_terminal_is_on_the_page_and_under_verbose() {
    let fixture = Fixture::with_hpa(json!({"minReplicas": 10}), &steady_day(1.0), json!({}));
    let short = fixture.run("tune s.yaml --out o").stdout;
    let page = fixture.read("o/report.html");
    let verbose = fixture.run("--verbose tune s.yaml --out o").stdout;
    for phrase in [
        "Guard rails",
        "Assumed",
        "With Kustomize",
        "held out: today",
        "+++ recommended.yaml",
    ] {
        assert!(!short.contains(phrase), "{phrase}");
        assert!(
            page.contains(phrase) && verbose.contains(phrase),
            "{phrase}"
        );
    }
    let assumptions = fixture.read_json("o/summary.json")["assumptions"]
        .as_array()
        .unwrap()
        .len();
    assert!(short.contains(&format!("The evidence, and {assumptions} assumptions:")));
}

#[test]
fn the_workloads_patch_is_applied_before_the_autoscalers() {
    let fixture = Fixture::with_hpa(json!({}), &steady_day(40.0), json!({}));
    let printed = fixture.run("tune s.yaml").stdout;
    let position = |command| printed.find(command).unwrap();
    assert!(position("kubectl patch deployment") < position("kubectl patch hpa"));
}

#[test]
fn people_read_money_for_30_days_and_programs_for_the_trace() {
    // 10 pods at 0.5 an hour cost 10 in the trace's 2 hours, and 3,600 in 720.
    let fixture = steady(10, 60);
    for (line, phrase) in [
        ("run s.yaml", "3,600 a month"),
        ("tune s.yaml", "3,600"),
        (
            "sweep s.yaml --vary hpa.minReplicas=9,10",
            "cost 3,600 a month",
        ),
        ("plan s.yaml --no-noise", "3,600"),
    ] {
        fixture.run(&format!("{line} --out o")).says(0, &[phrase]);
        assert!(fixture.read("o/report.html").contains("3,600"), "{line}");
    }
    assert_eq!(number(&fixture.json("run s.yaml")["cost"]), 10.0);
}

#[test]
fn a_sweep_over_the_traces_length_does_not_scale_its_costs_by_todays() {
    steady(10, 60)
        .run("sweep s.yaml --vary trace.to=1h,90m")
        .says(0, &["cost of the run", "5.00 for the run"]);
}

#[test]
fn keeping_the_settings_takes_no_table_of_equal_columns() {
    let fixture = steady(4, 80);
    for flags in ["", "--verbose", "--markdown"] {
        let outcome = fixture.run(&format!("tune s.yaml {flags}"));
        outcome.says(0, &["keep today's settings"]);
        assert!(!outcome.stdout.contains("  after") && !outcome.stdout.contains("| after"));
    }
}
