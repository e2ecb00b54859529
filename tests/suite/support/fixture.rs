//! A scratch folder to run the binary in.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::PathBuf;

use assert_cmd::Command;
use hpasim::Scenario;
use serde_json::{Value, json};

use super::{Row, deployment, documents, hpa, merged, repo, rows};

pub struct Fixture(tempfile::TempDir);

/// How a command ended, and what it printed.
#[derive(Debug)]
pub struct Outcome {
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Fixture {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    /// With `m.yaml`, `t.csv`, and `s.yaml`, a scenario of those two with the keys of `settings`.
    pub fn with(objects: &[Value], trace: &str, settings: Value) -> Self {
        let scenario = merged(json!({"manifests": ["m.yaml"], "trace": "t.csv"}), settings);
        let fixture = Self::new();
        fixture.write("m.yaml", documents(objects));
        fixture.write("t.csv", trace);
        fixture.write("s.yaml", scenario.to_string());
        fixture
    }

    /// The same, where the objects are [`hpa`] of `spec` and [`deployment`].
    pub fn with_hpa(spec: Value, trace: &str, settings: Value) -> Self {
        Self::with(&[hpa(spec), deployment()], trace, settings)
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) -> &Self {
        let path = self.path(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, contents).unwrap();
        self
    }

    pub fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }

    pub fn read_json(&self, name: &str) -> Value {
        serde_json::from_str(&self.read(name)).unwrap()
    }

    pub fn rows(&self, name: &str) -> Vec<Row> {
        rows(self.path(name))
    }

    /// The contents of each file in a folder, by name.
    pub fn files(&self, folder: &str) -> BTreeMap<OsString, Vec<u8>> {
        let mut files = BTreeMap::new();
        for entry in std::fs::read_dir(self.path(folder)).unwrap() {
            let entry = entry.unwrap();
            files.insert(entry.file_name(), std::fs::read(entry.path()).unwrap());
        }
        files
    }

    pub fn scenario(&self) -> Scenario {
        Scenario::open(self.path("s.yaml")).unwrap()
    }

    /// The arguments are split at spaces, and `@` before a path stands for the repository.
    pub fn command(&self, line: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_hpasim"));
        command.current_dir(self.0.path());
        command.env_remove("PROMETHEUS_TOKEN");
        command.env("NO_PROXY", "127.0.0.1");
        for word in line.split_whitespace() {
            match word.strip_prefix('@') {
                Some(path) => command.arg(repo(path)),
                None => command.arg(word),
            };
        }
        command
    }

    pub fn run(&self, line: &str) -> Outcome {
        Outcome::of(&mut self.command(line))
    }

    /// The `--json` summary of a command that does not fail.
    #[track_caller]
    pub fn json(&self, line: &str) -> Value {
        self.run(&format!("{line} --json")).json()
    }
}

impl Outcome {
    pub fn of(command: &mut Command) -> Self {
        let output = command.output().unwrap();
        Self {
            code: output.status.code().unwrap(),
            stdout: String::from_utf8(output.stdout).unwrap(),
            stderr: String::from_utf8(output.stderr).unwrap(),
        }
    }

    /// Asserts the exit code, and that each phrase is in one of the two streams.
    #[track_caller]
    pub fn says(&self, code: i32, phrases: &[&str]) {
        let all = format!("{}{}", self.stdout, self.stderr);
        assert_eq!(self.code, code, "{all}");
        for phrase in phrases {
            assert!(all.contains(phrase), "no `{phrase}` in:\n{all}");
        }
    }

    /// Asserts that the command did not fail, and that its two streams together fit on a screen.
    #[track_caller]
    pub fn is_short(&self) -> &Self {
        const MOST_LINES: usize = 25;
        let all = format!("{}{}", self.stderr, self.stdout);
        assert!(self.code < 2, "{all}");
        let lines = all.lines().count();
        assert!(lines <= MOST_LINES, "{lines} lines:\n{all}");
        self
    }

    /// Asserts that the command did not fail, though it may have missed an objective.
    #[track_caller]
    pub fn json(&self) -> Value {
        assert!(self.code < 2, "{}", self.stderr);
        serde_json::from_str(&self.stdout).unwrap()
    }
}
