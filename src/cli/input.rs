//! The flags that describe a scenario. Each is an override of one of its keys.

use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::base::error::{Result, error};
use crate::base::path::KeyPath;
use crate::kube::autoscaler::wire_value;
use crate::scenario::input::settings::ExcludedStretch;
use crate::scenario::{
    Draft, Override, Scenario, parse_disruption, parse_exclusion, parse_override,
};
use crate::trace::Format;

/// Parses `NAME=VALUE`.
pub fn pair(text: &str) -> Result<(String, String)> {
    match text.split_once('=') {
        Some((name, value)) if !name.trim().is_empty() => {
            Ok((name.trim().to_owned(), value.to_owned()))
        }
        _ => Err(error!("write it as NAME=VALUE")),
    }
}

/// Parses a share, such as `0.05` or `5%`. A bare `5` is refused, since it is most likely meant as percent.
pub fn share(text: &str) -> Result<f64> {
    let percent = text.strip_suffix('%');
    let number = percent.unwrap_or(text).trim().parse::<f64>().ok();
    let Some(number) = number.filter(|number| number.is_finite()) else {
        return Err(error!("write a number such as 0.05 or 5%"));
    };
    if percent.is_some() {
        return Ok(number / 100.0);
    }
    if number.abs() > 1.0 {
        return Err(error!(
            "a bare number is a share of at most 1; for percent, write {text}%"
        ));
    }
    Ok(number)
}

/// What `--set path=value` would do.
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
        let mut overrides = Vec::new();
        if let Some(name) = &self.hpa {
            overrides.push(set("autoscaler", name.as_str()));
        }
        for (resource, quantity) in &self.request {
            let path = KeyPath::of("pods.requests").key(resource);
            overrides.push((path, quantity.as_str().into()));
        }
        overrides.extend_from_slice(&self.set);
        overrides
    }
}

/// What a command that simulates may add to a scenario's `disruptions`.
#[derive(Debug, Clone, clap::Args)]
pub struct Disruptions {
    /// Add a disruption: rollout@10:00, 'rollout@weekday 10:00', podLoss@2h,share=0.34,replacedAfterSeconds=345 or scale@900,replicas=2; repeatable
    #[arg(long = "disrupt", value_name = "KIND@TIME[,KEY=VALUE]", value_parser = parse_disruption, allow_hyphen_values = true)]
    pub added: Vec<Override>,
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
    /// Replace a stretch, such as an incident or a load test, by an ordinary day's load; repeatable
    #[arg(long, value_name = "FROM..TO", value_parser = parse_exclusion)]
    exclude: Vec<ExcludedStretch>,
    #[command(flatten)]
    changes: Changes,
    #[command(flatten)]
    disruptions: Disruptions,
    #[command(flatten)]
    format: Format,
}

impl Flags {
    /// The overrides that `--set` gave.
    pub fn set_mut(&mut self) -> &mut Vec<Override> {
        &mut self.changes.set
    }

    /// `--set` comes after the flags that it could contradict, so that it wins. `--disrupt` and
    /// `--exclude` then add to whatever lists are left.
    pub fn overrides(&self) -> Vec<Override> {
        let mut overrides = Vec::new();
        if !self.manifests.is_empty() {
            let paths: Value = self.manifests.iter().map(|path| path_value(path)).collect();
            overrides.push(set("manifests", paths));
        }
        if let Some(file) = &self.trace {
            overrides.push(set("trace.generate", Value::Null));
            overrides.push(set("trace.file", path_value(file)));
        }
        let signal_key =
            |signal: &str, key: &str| KeyPath::of("trace.signals").key(signal).key(key);
        for (signal, series) in &self.signal {
            overrides.push((signal_key(signal, "column"), series.as_str().into()));
        }
        for (signal, factor) in &self.scale {
            overrides.push((signal_key(signal, "scale"), factor.as_str().into()));
        }
        if let Some(time) = &self.from {
            overrides.push(set("trace.from", time.as_str()));
        }
        if let Some(time) = &self.to {
            overrides.push(set("trace.to", time.as_str()));
        }
        if let Value::Object(format) = wire_value(&self.format) {
            for (key, value) in format {
                overrides.push((KeyPath::of("trace.format").key(&key), value));
            }
        }
        overrides.extend(self.changes.overrides());
        overrides.extend(self.additions());
        overrides
    }

    /// What `--disrupt` and `--exclude` add to their lists.
    pub fn additions(&self) -> Vec<Override> {
        let mut additions = self.disruptions.added.clone();
        additions.extend(self.exclude.iter().map(ExcludedStretch::addition));
        additions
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
    /// `extra` holds what the command's own flags change.
    pub fn open(&self, extra: Vec<Override>) -> Result<Scenario> {
        let mut overrides = self.flags.overrides();
        overrides.extend(extra);
        let draft = Draft::read(self.scenario.as_deref(), &overrides)?;
        Scenario::from_draft(draft)
    }
}

#[cfg(test)]
mod tests {
    use super::share;

    #[test]
    fn a_share_is_a_fraction_or_a_percentage() {
        for (text, expected) in [("0.05", 0.05), ("5%", 0.05), ("-5%", -0.05), ("150%", 1.5)] {
            assert_eq!(share(text), Ok(expected));
        }
        for text in ["7", "-7", "nan", "inf%", "%"] {
            assert!(share(text).is_err(), "{text}");
        }
    }
}
