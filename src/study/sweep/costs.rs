//! What each configuration of a grid costs, at its own requests and prices.

use rayon::prelude::*;

use super::grid::{Grid, Results};
use crate::base::error::Result;
use crate::base::path::KeyPath;
use crate::scenario::{Rate, Scenario};
use crate::sim::{Score, Scores};

/// A path with one of these keys can change the price of a pod. Limits are the default requests.
const PRICED_KEYS: [&str; 5] = [
    "prices",
    "requests",
    "limits",
    "containers",
    "mainContainer",
];

/// The rate for each combination of the few axes that can change it.
#[derive(Debug)]
pub struct Costs {
    axes: Vec<PricedAxis>,
    rates: Vec<Option<Rate>>,
    /// Whether the pods have a price today and in every configuration.
    pub is_in_money: bool,
}

#[derive(Debug)]
struct PricedAxis {
    /// How many configurations in a row have the same value on it.
    stride: usize,
    length: usize,
}

impl Costs {
    pub fn new(scenario: &Scenario, results: &Results) -> Result<Self> {
        let axes = priced_axes(&results.grid);
        let mut examples = vec![None; axes.iter().map(|axis| axis.length).product()];
        let mut missing = examples.len();
        for (configuration, _) in results.iter() {
            let example = &mut examples[combination(&axes, configuration)];
            if example.is_none() {
                *example = Some(configuration);
                missing -= 1;
            }
            if missing == 0 {
                break;
            }
        }
        let price = |example: &Option<usize>| match *example {
            Some(configuration) => {
                let varied = scenario.with(&results.grid.overrides(configuration))?;
                Ok(varied.rate())
            }
            None => Ok(None),
        };
        let rates: Vec<_> = examples.par_iter().map(price).collect::<Result<_>>()?;
        let priced = rates.iter().flatten().count();
        Ok(Self {
            is_in_money: scenario.rate().is_some() && priced + missing == examples.len(),
            axes,
            rates,
        })
    }

    /// None if the configuration's pods request nothing that has a price.
    pub fn money(&self, configuration: usize, scores: &Scores) -> Option<f64> {
        let rate = self.rates[combination(&self.axes, configuration)]?;
        Some(rate.cost(scores))
    }

    /// Money if all have a price, and otherwise pod-hours, so that the two are never compared.
    pub fn ranked(&self, configuration: usize, scores: &Scores) -> f64 {
        self.money_or_pod_hours(self.money(configuration, scores), scores)
    }

    pub fn money_or_pod_hours(&self, money: Option<f64>, scores: &Scores) -> f64 {
        match money {
            Some(money) if self.is_in_money => money,
            _ => scores.of(Score::PodHours),
        }
    }
}

fn priced_axes(grid: &Grid) -> Vec<PricedAxis> {
    let mut axes = Vec::new();
    let mut stride = 1;
    for axis in grid.axes.iter().rev() {
        let length = axis.values.len();
        let has_priced_key = PRICED_KEYS.iter().any(|key| axis.path.has_key(key));
        if has_priced_key || axis.path == KeyPath::of("pods") {
            axes.push(PricedAxis { stride, length });
        }
        stride *= length;
    }
    axes
}

/// The number of a configuration's combination of values on these axes.
fn combination(axes: &[PricedAxis], configuration: usize) -> usize {
    let mut number = 0;
    for axis in axes {
        number = number * axis.length + configuration / axis.stride % axis.length;
    }
    number
}
