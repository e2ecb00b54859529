//! `hpasim plan`.

use std::path::PathBuf;

use serde_json::{Value, json};

use super::input::{Flags, pair, set};
use super::output::{Bar, Output, folder_for};
use super::{Status, fleet};
use crate::base::error::{Result, error};
use crate::base::words::GIB;
use crate::kube::quantity::Quantity;
use crate::report;
use crate::scenario::{Draft, Override, Scenario};
use crate::study::plan::{Plan, Supply};

#[derive(Debug, clap::Args)]
pub struct Args {
    /// Scenario files or folders of them; several are a fleet. Without one, give -f and --trace
    scenarios: Vec<PathBuf>,
    /// Factors on the load, such as 1,1.5,2 [default: 1]
    #[arg(long, value_name = "FACTORS", value_delimiter = ',')]
    growth: Vec<f64>,
    /// A peak to lay over the trace, such as name=launch,at=2d12h,size=3,ramp=5m,length=1h; repeatable
    #[arg(long, value_name = "KEY=VALUE,...", value_parser = event)]
    event: Vec<Value>,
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
    quota: Vec<(Supply, f64)>,
    #[command(flatten)]
    flags: Flags,
    #[command(flatten)]
    output: Output,
}

fn event(text: &str) -> Result<Value> {
    let mut event = json!({"name": "event"});
    for (key, value) in text.split(',').map(pair).collect::<Result<Vec<_>>>()? {
        match key.as_str() {
            "name" | "at" | "size" => event[key] = value.into(),
            "ramp" | "length" => {
                event[key + "Seconds"] = (crate::trace::time::duration(&value)? as u64).into()
            }
            _ => {
                return Err(error!(
                    "an event has name, at, size, ramp and length, and no `{key}`"
                ));
            }
        }
    }
    let is_whole = ["at", "size", "lengthSeconds"]
        .iter()
        .all(|key| event.get(key).is_some());
    if is_whole {
        Ok(event)
    } else {
        Err(error!("an event needs at, size and length"))
    }
}

fn quota(text: &str) -> Result<(Supply, f64)> {
    let (name, quantity) = pair(text)?;
    let amount = Some(quantity.parse::<Quantity>()?.approximate())
        .filter(|amount| *amount >= 0.0)
        .ok_or_else(|| error!("a quota is not negative"))?;
    match name.as_str() {
        "cpu" | "cores" => Ok((Supply::Cores, amount)),
        "memory" => Ok((Supply::Memory, amount / GIB)),
        "nodes" => Ok((Supply::Nodes, amount)),
        _ => Err(error!("a quota is of cpu, memory or nodes")),
    }
}

impl Args {
    pub fn run(&self) -> Result<Status> {
        let overrides = self.overrides();
        let files = self
            .scenarios
            .iter()
            .map(|path| fleet::scenario_files(path))
            .collect::<Result<Vec<_>>>()?
            .concat();
        let open = |source: fleet::Source| {
            Ok((source.name.clone(), source.open(&mut Default::default())?))
        };
        let mut scenarios: Vec<(String, Scenario)> = fleet::of_files(files, &overrides)
            .into_iter()
            .map(open)
            .collect::<Result<_>>()?;
        if scenarios.is_empty() {
            let scenario = Scenario::from_draft(Draft::read(None, &overrides)?)?;
            scenarios.push((scenario.name(), scenario));
        }
        let name = if let [(name, _)] = &scenarios[..] {
            name
        } else {
            "fleet"
        };
        let inputs: Vec<PathBuf> = scenarios
            .iter()
            .flat_map(|(_, scenario)| scenario.input_files())
            .collect();
        let folder = folder_for(self.output.out.as_deref(), name, &inputs)?;
        let plan = Plan::new(scenarios, &self.quota, &Bar::new())?;
        self.output
            .deliver(&report::plan::report(&plan), &folder)
            .map(|()| Status::of(plan.is_met()))
    }

    fn overrides(&self) -> Vec<Override> {
        let own = [
            (!self.growth.is_empty()).then(|| set("plan.growth", self.growth.clone())),
            (!self.event.is_empty()).then(|| set("plan.events", self.event.clone())),
            self.samples.map(|samples| set("plan.samples", samples)),
            self.seed.map(|seed| set("plan.seed", seed)),
            self.no_noise.then(|| {
                set(
                    "plan.noise",
                    json!({"resampleDays": false, "demand": 0, "startup": 0}),
                )
            }),
        ];
        own.into_iter()
            .flatten()
            .chain(self.flags.overrides())
            .collect()
    }
}
