//! The flags that describe a scenario. Each is an override of one of its keys.

use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::base::error::{Result, error};
use crate::base::path::KeyPath;
use crate::kube::autoscaler::wire_value;
use crate::scenario::{Draft, Override, Scenario, parse_override};
use crate::trace::Format;

/// `NAME=VALUE`.
pub fn pair(text: &str) -> Result<(String, String)> {
    let (name, value) = text
        .split_once('=')
        .filter(|pair| !pair.0.trim().is_empty())
        .ok_or_else(|| error!("write it as NAME=VALUE"))?;
    Ok((name.trim().to_owned(), value.to_owned()))
}

pub fn set(path: &str, value: impl Into<Value>) -> Override {
    (KeyPath::of(path), value.into())
}

pub fn path_value(path: &Path) -> Value {
    path.to_string_lossy().into()
}

/// What any command may change in a scenario.
#[derive(Debug, Clone, Default, clap::Args)]
pub struct Changes {
    /// The autoscaler to take, where the manifests hold several
    #[arg(long, value_name = "[NAMESPACE/]NAME")]
    pub hpa: Option<String>,
    /// The main container's request, such as cpu=500m, where the manifests lack the workload
    #[arg(long, value_name = "RESOURCE=QUANTITY", value_parser = pair)]
    request: Vec<(String, String)>,
    /// Change anything, such as hpa.minReplicas=4 or pods.startupSeconds=60; repeatable
    #[arg(long, value_name = "PATH=VALUE", value_parser = parse_override)]
    set: Vec<Override>,
}

impl Changes {
    pub fn overrides(&self) -> Vec<Override> {
        let requests = self.request.iter().map(|(resource, quantity)| {
            (
                KeyPath::of("pods.requests").key(resource),
                quantity.as_str().into(),
            )
        });
        self.hpa
            .iter()
            .map(|name| set("autoscaler", name.as_str()))
            .chain(requests)
            .chain(self.set.clone())
            .collect()
    }
}

#[derive(Debug, Clone, clap::Args)]
#[command(next_help_heading = "Input")]
pub struct Flags {
    /// Manifests: a file, a folder, or - for standard input; repeatable
    #[arg(short = 'f', long = "filename", value_name = "PATH")]
    manifests: Vec<PathBuf>,
    /// The load: a CSV or JSON export. With --all, {name} and {namespace} stand for each autoscaler's
    #[arg(long, value_name = "FILE")]
    trace: Option<PathBuf>,
    /// Bind a signal to a series, such as cpu='requests per second'; repeatable
    #[arg(long, value_name = "NAME=SERIES", value_parser = pair)]
    signal: Vec<(String, String)>,
    /// Multiply a signal, such as cpu=0.004 for 4 ms of CPU a request; repeatable
    #[arg(long, value_name = "NAME=FACTOR", value_parser = pair)]
    scale: Vec<(String, String)>,
    /// Begin here: a date, a time of day, or the time since the first sample, such as 2d4h
    #[arg(long, value_name = "TIME")]
    from: Option<String>,
    /// End here
    #[arg(long, value_name = "TIME")]
    to: Option<String>,
    #[command(flatten)]
    changes: Changes,
    #[command(flatten)]
    format: Format,
}

impl Flags {
    pub fn overrides(&self) -> Vec<Override> {
        let mut all = Vec::new();
        all.extend((!self.manifests.is_empty()).then(|| {
            set(
                "manifests",
                self.manifests
                    .iter()
                    .map(|path| path_value(path))
                    .collect::<Value>(),
            )
        }));
        all.extend(self.trace.iter().flat_map(|file| {
            [
                set("trace.generate", Value::Null),
                set("trace.file", path_value(file)),
            ]
        }));
        for (key, pairs) in [("column", &self.signal), ("scale", &self.scale)] {
            all.extend(pairs.iter().map(|(signal, value)| {
                (
                    KeyPath::of("trace.signals").key(signal).key(key),
                    value.as_str().into(),
                )
            }));
        }
        all.extend(
            [("trace.from", &self.from), ("trace.to", &self.to)]
                .into_iter()
                .filter_map(|(key, time)| Some(set(key, time.as_deref()?))),
        );
        let format = wire_value(&self.format);
        all.extend(
            format
                .as_object()
                .into_iter()
                .flatten()
                .map(|(key, value)| (KeyPath::of("trace.format").key(key), value.clone())),
        );
        [all, self.changes.overrides()].concat()
    }
}

#[derive(Debug, Clone, clap::Args)]
pub struct Input {
    /// A scenario file, or a folder with a scenario.yaml. Without one, give -f and --trace
    pub scenario: Option<PathBuf>,
    #[command(flatten)]
    pub flags: Flags,
}

impl Input {
    pub fn open(&self, more: Vec<Override>) -> Result<Scenario> {
        Scenario::from_draft(Draft::read(
            self.scenario.as_deref(),
            &[self.flags.overrides(), more].concat(),
        )?)
    }
}
