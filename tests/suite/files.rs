//! hpasim replaces and removes only its own files.

use std::fs;

use serde_json::json;

use crate::support::Fixture;

const TRACE: &str = "time,cpu\n0,3\n600,3\n";
const OWN: &str = "# mine\nspec: {}\n";
const UNREACHABLE: &str = "tune s.yaml --out o --set objectives.pod_hours=0.001";

fn steady() -> Fixture {
    Fixture::with_hpa(json!({}), TRACE, json!({}))
}

#[test]
fn a_file_of_the_users_is_neither_replaced_nor_removed() {
    let fixture = steady();
    fixture.run("run s.yaml --out o").says(0, &[]);
    let before = fixture.write("o/patch.yaml", OWN).files("o");
    fixture
        .run("tune s.yaml --out o")
        .says(2, &["patch.yaml", "no record of writing"]);
    assert_eq!(fixture.files("o"), before);
    fixture.run(UNREACHABLE).says(1, &[]);
    assert_eq!(fixture.read("o/patch.yaml"), OWN);
}

#[test]
fn a_result_that_was_edited_is_the_users() {
    let fixture = steady();
    fixture.run("tune s.yaml --out o").says(0, &[]);
    fixture
        .write("o/patch.yaml", OWN)
        .run("tune s.yaml --out o")
        .says(2, &["patch.yaml", "has changed"]);
    fixture.run(UNREACHABLE).says(1, &[]);
    assert_eq!(fixture.read("o/patch.yaml"), OWN);
    assert!(!fixture.path("o/recommended.yaml").exists());
}

#[test]
fn old_pictures_and_abandoned_drafts_leave_no_trace() {
    let fixture = steady();
    fixture.run("run s.yaml --out fresh").says(0, &[]);
    fixture
        .run("run s.yaml --out o --svg --set hpa.minReplicas=9 --verbose")
        .says(0, &["replicas.svg"]);
    fixture.write("o/.sweep.csv.hpasim-draft", "half");
    fixture.run("run s.yaml --out o").says(0, &[]);
    assert_eq!(fixture.files("o"), fixture.files("fresh"));

    fixture.write("c/.t.csv.hpasim-new", "half");
    fixture
        .run("trace convert t.csv --out c/t.csv")
        .says(0, &[]);
    assert_eq!(fixture.files("c").len(), 1);
}

#[test]
fn without_a_record_an_edited_timeline_is_not_replaced() {
    let fixture = steady();
    fixture.run("run s.yaml --out o").says(0, &[]);
    fs::remove_file(fixture.path("o/.hpasim-written")).unwrap();
    let edited = fixture.read("o/timeline.csv") + "my own row\n";
    fixture
        .write("o/timeline.csv", &edited)
        .run("run s.yaml --out o")
        .says(2, &["timeline.csv", "no record", "choose another --out"]);
    assert_eq!(fixture.read("o/timeline.csv"), edited);
}

#[test]
fn without_a_record_nothing_that_looks_like_a_result_is_replaced_or_removed() {
    let fixture = steady();
    fixture.run("run s.yaml --out o --svg").says(0, &[]);
    fixture.write("o/.hpasim-written", "");
    let before = fixture.files("o");
    fixture
        .run("run s.yaml --out o --set hpa.minReplicas=9")
        .says(2, &["no record", "delete the folder"]);
    assert_eq!(fixture.files("o"), before);
    fixture.run("run s.yaml --out o").says(0, &[]);
    assert!(fixture.path("o/replicas.svg").exists());
}

#[test]
fn a_fleet_overwrites_no_members_input() {
    let fixture = steady();
    fixture
        .write("fleet.csv", TRACE)
        .run("run --all -f m.yaml --trace fleet.csv --out .")
        .says(2, &["is an input"]);
    assert_eq!(fixture.read("fleet.csv"), TRACE);

    // Here the input is a result of the other member, which is in another shard.
    fixture.run("run s.yaml --out o/a").says(0, &[]);
    fixture
        .write("f/a.yaml", "manifests: ../m.yaml\ntrace: ../t.csv")
        .write(
            "f/b.yaml",
            "manifests: ../m.yaml\ntrace: ../o/a/timeline.csv",
        )
        .run("run --all f --shard 0/2 --out o")
        .says(2, &["timeline.csv", "is an input"]);
}

#[cfg(unix)]
#[test]
fn convert_writes_through_links_and_pipes() {
    use std::os::unix::fs::{FileTypeExt, symlink};

    let fixture = steady();
    symlink("target.csv", fixture.path("link.csv")).unwrap();
    fixture
        .run("trace convert t.csv --out link.csv")
        .says(0, &[]);
    assert!(fixture.path("link.csv").is_symlink());
    assert_eq!(fixture.read("target.csv"), TRACE);
    fixture
        .run("trace convert target.csv --out link.csv")
        .says(2, &["is an input"]);

    let pipe = fixture.path("pipe");
    let made = std::process::Command::new("mkfifo").arg(&pipe).status();
    assert!(made.unwrap().success());
    let reader = std::thread::spawn(move || fs::read_to_string(pipe).unwrap());
    fixture.run("trace convert t.csv --out pipe").says(0, &[]);
    assert!(
        fixture
            .path("pipe")
            .metadata()
            .unwrap()
            .file_type()
            .is_fifo()
    );
    assert_eq!(reader.join().unwrap(), TRACE);
}

#[test]
fn convert_prints_no_terminal_escapes() {
    let fixture = Fixture::new();
    fixture.write("t.csv", "time,a\u{1b}[2Jb\n0,3\n600,3\n");
    let printed = fixture.run("trace convert t.csv --out -").stdout;
    assert_eq!(printed, "time,a\\u{1b}[2Jb\n0,3\n600,3\n");
}

#[test]
fn a_sweep_of_many_long_ranges_is_refused() {
    let range = |index| (format!("hpa.k{index}"), json!({"from": 1, "to": 4_900_000}));
    let sweep: serde_json::Map<_, _> = (0..20).map(range).collect();
    Fixture::with_hpa(json!({}), TRACE, json!({"sweep": sweep}))
        .run("sweep s.yaml")
        .says(2, &["beyond the limit"]);
}
