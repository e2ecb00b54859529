//! `hpasim plan`.

use std::path::PathBuf;

use serde_json::{Value, json};

use super::input::{Flags, pair, set, share};
use super::output::{Bar, Output, folder_for};
use super::{Status, fleet};
use crate::base::error::{Result, error};
use crate::base::words::GIB;
use crate::kube::quantity::Quantity;
use crate::report;
use crate::scenario::{Draft, Override, Scenario};
use crate::study::plan::{Plan, Quota, Resource};
use crate::trace::time;

#[derive(Debug, clap::Args)]
pub struct Args {
    /// Scenario files or folders of them; several are a fleet. Without one, give -f and --trace
    scenarios: Vec<PathBuf>,
    /// Plan from the end of the trace to this date; an event after the trace implies one
    #[arg(long, value_name = "DATE")]
    until: Option<String>,
    /// The growth in a week: 0.07 or 7% [default: the trace's own trend]
    #[arg(long, value_name = "SHARE", value_parser = share, allow_hyphen_values = true)]
    trend: Option<f64>,
    /// Factors on the load, such as 1,1.5,2 [default: 1]
    #[arg(long, value_name = "FACTORS", value_delimiter = ',')]
    growth: Vec<f64>,
    /// A peak, such as name=sale,at=2026-11-27T09:00Z,size=3,ramp=5m,length=1h; like=TIME repeats a past one; repeatable
    #[arg(long, value_name = "KEY=VALUE,...", value_parser = event)]
    event: Vec<Value>,
    /// Also try each future with this at its peak
    #[arg(long, value_name = "TROUBLE", value_delimiter = ',', value_parser = ["zone-loss", "deploy"])]
    at_peak: Vec<String>,
    /// Samples of each future [default: 200]
    #[arg(long, value_name = "N")]
    samples: Option<u32>,
    /// The seed of the samples [default: 1]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// Take the trace as it is, so that each future is one run
    #[arg(long)]
    no_noise: bool,
    /// What all the services may use at once, such as cpu=200,memory=800Gi,nodes=40
    #[arg(long, value_name = "RESOURCE=QUANTITY", value_delimiter = ',', value_parser = quota)]
    quota: Vec<Quota>,
    #[command(flatten)]
    flags: Flags,
    #[command(flatten)]
    output: Output,
}

/// One item of `plan.events`, as a scenario file would have it.
fn event(text: &str) -> Result<Value> {
    let mut event = json!({"name": "event"});
    for (key, value) in text.split(',').map(pair).collect::<Result<Vec<_>>>()? {
        match key.as_str() {
            "name" | "at" | "size" | "like" => event[key] = value.into(),
            "ramp" | "length" => {
                let seconds = time::duration(&value)? as u64;
                event[key + "Seconds"] = seconds.into();
            }
            _ => {
                return Err(error!(
                    "an event has name, at, size, like, ramp and length, and no `{key}`"
                ));
            }
        }
    }
    let has = |key: &str| event.get(key).is_some();
    if !(has("at") && has("lengthSeconds") && (has("size") || has("like"))) {
        return Err(error!(
            "an event needs at, size and length, or like in place of size"
        ));
    }
    Ok(event)
}

fn quota(text: &str) -> Result<Quota> {
    let (name, quantity) = pair(text)?;
    let amount = quantity.parse::<Quantity>()?.approximate();
    if amount < 0.0 {
        return Err(error!("a quota is not negative"));
    }
    let (resource, amount) = match name.as_str() {
        "cpu" | "cores" => (Resource::Cores, amount),
        "memory" => (Resource::Memory, amount / GIB),
        "nodes" => (Resource::Nodes, amount),
        _ => return Err(error!("a quota is of cpu, memory or nodes")),
    };
    Ok(Quota { resource, amount })
}

impl Args {
    pub fn run(&self) -> Result<Status> {
        let scenarios = self.open_scenarios()?;
        let name = match &scenarios[..] {
            [(name, _)] => name,
            _ => "fleet",
        };
        let inputs: Vec<PathBuf> = scenarios
            .iter()
            .flat_map(|(_, scenario)| scenario.input_files())
            .collect();
        let folder = folder_for(self.output.out.as_deref(), name, &inputs)?;
        let plan = Plan::new(scenarios, &self.quota, &Bar::new())?;
        self.output.deliver(&report::plan::report(&plan), &folder)?;
        Ok(Status::of(plan.is_met()))
    }

    /// Each with its name. Without files, the flags describe the only scenario.
    fn open_scenarios(&self) -> Result<Vec<(String, Scenario)>> {
        let overrides = self.overrides();
        let mut files = Vec::new();
        for path in &self.scenarios {
            files.extend(fleet::scenario_files(path, &overrides)?);
        }
        let mut scenarios = Vec::new();
        for source in fleet::of_files(files, &overrides) {
            scenarios.push((source.name.clone(), source.open(&mut Default::default())?));
        }
        if scenarios.is_empty() {
            let scenario = Scenario::from_draft(Draft::read(None, &overrides)?)?;
            scenarios.push((scenario.name(), scenario));
        }
        Ok(scenarios)
    }

    fn overrides(&self) -> Vec<Override> {
        let mut overrides = Vec::new();
        if let Some(until) = &self.until {
            overrides.push(set("plan.until", until.as_str()));
        }
        if let Some(trend) = self.trend {
            overrides.push(set("plan.trendPerWeek", trend));
        }
        if !self.at_peak.is_empty() {
            overrides.push(set("plan.atPeak", self.at_peak.clone()));
        }
        if !self.growth.is_empty() {
            overrides.push(set("plan.growth", self.growth.clone()));
        }
        if !self.event.is_empty() {
            overrides.push(set("plan.events", self.event.clone()));
        }
        if let Some(samples) = self.samples {
            overrides.push(set("plan.samples", samples));
        }
        if let Some(seed) = self.seed {
            overrides.push(set("plan.seed", seed));
        }
        if self.no_noise {
            let none = json!({"resampleDays": false, "demand": 0, "startup": 0});
            overrides.push(set("plan.noise", none));
        }
        overrides.extend(self.flags.overrides());
        overrides
    }
}
