//! A scratch folder to run the binary in, and small manifests to put there.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use hpasim::{Reconcile, Scenario};
use proptest::test_runner::{Config, RngSeed};
use serde_json::{Value, json};

pub type Row = BTreeMap<String, String>;

pub struct Desk(tempfile::TempDir);

#[derive(Debug)]
pub struct Outcome {
    pub code: i32,
    pub out: String,
    pub err: String,
}

/// A path within the repository.
pub fn repo(path: &str) -> String {
    format!("{}/{path}", env!("CARGO_MANIFEST_DIR"))
}

pub fn seeded(cases: u32) -> Config {
    Config {
        cases,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Config::default()
    }
}

pub fn rows(path: impl AsRef<Path>) -> Vec<Row> {
    csv::Reader::from_path(path)
        .unwrap()
        .deserialize()
        .map(Result::unwrap)
        .collect()
}

pub fn reconciles(scenario: &Scenario) -> Vec<Reconcile> {
    let mut all = Vec::new();
    scenario.replay(|reconcile| all.push(reconcile));
    all
}

pub fn cpu_metric(percent: i64) -> Value {
    json!({"type": "Resource", "resource": {"name": "cpu", "target": {"type": "Utilization", "averageUtilization": percent}}})
}

/// The HPA `web`: 1 to 100 replicas at 50% CPU, with the fields of `spec` in place of those.
pub fn hpa(spec: Value) -> Value {
    let target = json!({"apiVersion": "apps/v1", "kind": "Deployment", "name": "web"});
    let mut whole = json!({"scaleTargetRef": target, "minReplicas": 1, "maxReplicas": 100, "metrics": [cpu_metric(50)]});
    whole
        .as_object_mut()
        .unwrap()
        .extend(spec.as_object().unwrap().clone());
    json!({"apiVersion": "autoscaling/v2", "kind": "HorizontalPodAutoscaler", "metadata": {"name": "web"}, "spec": whole})
}

pub fn deployment_of(containers: Value) -> Value {
    json!({"apiVersion": "apps/v1", "kind": "Deployment", "metadata": {"name": "web"}, "spec": {"template": {"spec": {"containers": containers}}}})
}

/// The Deployment `web`, whose one container requests a core and a GiB.
pub fn deployment() -> Value {
    deployment_of(
        json!([{"name": "app", "resources": {"requests": {"cpu": "1", "memory": "1Gi"}}}]),
    )
}

pub fn documents(objects: &[Value]) -> String {
    objects
        .iter()
        .map(|object| format!("---\n{object:#}\n"))
        .collect()
}

pub fn trace(column: &str, samples: &[(i64, f64)]) -> String {
    samples
        .iter()
        .fold(format!("time,{column}\n"), |text, (time, value)| {
            text + &format!("{time},{value}\n")
        })
}

impl Desk {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    /// With `m.yaml`, `t.csv`, and `s.yaml`, a scenario of those two with the keys of `settings`.
    pub fn with(objects: &[Value], trace: &str, settings: Value) -> Self {
        let (desk, mut scenario) = (
            Self::new(),
            json!({"manifests": ["m.yaml"], "trace": "t.csv"}),
        );
        scenario
            .as_object_mut()
            .unwrap()
            .extend(settings.as_object().unwrap().clone());
        desk.write("m.yaml", documents(objects))
            .write("t.csv", trace)
            .write("s.yaml", scenario.to_string());
        desk
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) -> &Self {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::fs::write(self.path(name), contents).unwrap();
        self
    }

    pub fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }

    pub fn rows(&self, name: &str) -> Vec<Row> {
        rows(self.path(name))
    }

    pub fn scenario(&self) -> Scenario {
        Scenario::open(self.path("s.yaml")).unwrap()
    }

    /// The arguments are split at spaces, and `@` before a path stands for the repository.
    pub fn command(&self, line: &str) -> assert_cmd::Command {
        let mut command = assert_cmd::Command::new(env!("CARGO_BIN_EXE_hpasim"));
        command.current_dir(self.0.path()).args(
            line.split(' ')
                .map(|word| word.strip_prefix('@').map_or(word.to_owned(), repo)),
        );
        command
            .env_remove("PROMETHEUS_TOKEN")
            .env("NO_PROXY", "127.0.0.1");
        command
    }

    pub fn run(&self, line: &str) -> Outcome {
        Outcome::of(&mut self.command(line))
    }

    /// The `--json` summary of a command that does not fail.
    pub fn json(&self, line: &str) -> Value {
        let outcome = self.run(&format!("{line} --json"));
        assert!(outcome.code < 2, "{line}: {}", outcome.err);
        serde_json::from_str(&outcome.out).unwrap()
    }

    /// Every file that a command writes on this many threads.
    pub fn files_on_threads(&self, line: &str, threads: usize) -> BTreeMap<PathBuf, Vec<u8>> {
        assert!(
            Outcome::of(
                self.command(&format!("{line} --out threads"))
                    .env("RAYON_NUM_THREADS", threads.to_string())
            )
            .code
                < 2
        );
        let paths = std::fs::read_dir(self.path("threads"))
            .unwrap()
            .map(|entry| entry.unwrap().path());
        paths
            .map(|path| (path.clone(), std::fs::read(path).unwrap()))
            .collect()
    }
}

impl Outcome {
    pub fn of(command: &mut assert_cmd::Command) -> Self {
        let (output, text) = (command.output().unwrap(), |bytes| {
            String::from_utf8(bytes).unwrap()
        });
        Self {
            code: output.status.code().unwrap(),
            out: text(output.stdout),
            err: text(output.stderr),
        }
    }

    /// Asserts the exit code, and that each phrase is in one of the two streams.
    #[track_caller]
    pub fn says(&self, code: i32, phrases: &[&str]) {
        let all = format!("{}{}", self.out, self.err);
        assert_eq!(self.code, code, "{all}");
        phrases
            .iter()
            .for_each(|phrase| assert!(all.contains(phrase), "no `{phrase}` in:\n{all}"));
    }
}

pub fn number(value: &Value) -> f64 {
    value
        .as_f64()
        .unwrap_or_else(|| panic!("{value} is no number"))
}
