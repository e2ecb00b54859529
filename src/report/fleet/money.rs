//! A fleet's money. Its members' traces differ in length, so each is scaled to the same period.

use serde::Serialize;

use crate::base::units::Seconds;
use crate::base::words::{count, percent};
use crate::report::scores::money;
use crate::study::run::Run;

const PERIOD: Seconds = Seconds(30 * Seconds::DAY.0);

/// What one member costs today and could save. None where its pods have no price.
#[derive(Debug, Clone, Copy, Default, Serialize)]
pub struct Bill {
    pub cost: Option<f64>,
    pub cost_per_30_days: Option<f64>,
    pub saving_per_30_days: Option<f64>,
    #[serde(skip)]
    pub saving: Option<f64>,
    #[serde(skip)]
    prices: Option<PriceList>,
}

#[derive(Debug, Clone, Copy, PartialEq)]
struct PriceList {
    core_hour: f64,
    gib_hour: f64,
    is_stated: bool,
}

impl Bill {
    /// `saving` is for the length of the run.
    pub fn new(today: &Run, saving: Option<f64>) -> Self {
        let scenario = &today.scenario;
        let periods = scenario.demand().end().as_f64() / PERIOD.as_f64();
        let cost = today.cost();
        Self {
            cost,
            cost_per_30_days: cost.map(|cost| cost / periods),
            saving_per_30_days: saving.map(|saving| saving / periods),
            saving,
            prices: cost.map(|_| PriceList {
                core_hour: scenario.prices().core_hour,
                gib_hour: scenario.prices().gib_hour,
                is_stated: scenario.settings().prices.is_some(),
            }),
        }
    }
}

#[derive(Debug, Clone, Copy, Serialize)]
pub struct Total {
    cost_per_30_days: Option<f64>,
    saving_per_30_days: Option<f64>,
}

impl Total {
    pub fn of(bills: &[Bill]) -> Self {
        let sum = |amount: fn(&Bill) -> Option<f64>| {
            let amounts = bills.iter().filter_map(amount);
            amounts.reduce(|sum, amount| sum + amount)
        };
        Self {
            cost_per_30_days: sum(|bill| bill.cost_per_30_days),
            saving_per_30_days: sum(|bill| bill.saving_per_30_days),
        }
    }

    /// The sums in a sentence. Without `is_advice`, the saving is the cost above the optimum.
    pub fn describe(self, is_advice: bool) -> Option<String> {
        let cost = self.cost_per_30_days?;
        let total = format!("In all, 30 days cost {}", money(cost));
        let Some(saving) = self.saving_per_30_days.filter(|_| cost > 0.0) else {
            return Some(total + ".");
        };
        let amount = format!("{} ({})", money(saving.abs()), percent(saving.abs() / cost));
        Some(if !is_advice {
            format!("{total}, of which {amount} is above the optimum.")
        } else if saving < 0.0 {
            format!("{total}, and the advice adds {amount}.")
        } else {
            format!("{total}, and the advice saves {amount}.")
        })
    }
}

/// What the sums rest on, and what they leave out.
pub fn basis(bills: &[Bill]) -> Vec<String> {
    let mut lists: Vec<(PriceList, usize)> = Vec::new();
    for prices in bills.iter().filter_map(|bill| bill.prices) {
        match lists.iter_mut().find(|(known, _)| *known == prices) {
            Some((_, members)) => *members += 1,
            None => lists.push((prices, 1)),
        }
    }
    if lists.is_empty() {
        return Vec::new();
    }
    let mut lines = vec!["Each trace is scaled to 30 days, so that the members compare.".into()];
    for (prices, members) in &lists {
        let origin = if prices.is_stated {
            "as stated"
        } else {
            "by default"
        };
        lines.push(format!(
            "For {}, a requested core costs {} an hour and a GiB {}, {origin} (prices).",
            count(*members, "autoscaler"),
            prices.core_hour,
            prices.gib_hour
        ));
    }
    if lists.len() > 1 {
        lines.push("The sums take all these prices to be in one currency.".into());
    }
    let unpriced = bills.iter().filter(|bill| bill.cost.is_none()).count();
    if unpriced > 0 {
        lines.push(format!(
            "The sums leave out {} that failed, or whose pods request nothing with a price.",
            count(unpriced, "autoscaler")
        ));
    }
    lines
}
