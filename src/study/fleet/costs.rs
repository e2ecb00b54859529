//! A fleet's money. Its members' traces differ in length, so each is scaled to a month.

use serde::Serialize;

use crate::scenario::PriceList;
use crate::study::month::per_month;
use crate::study::run::Run;

/// What one member costs today and could save. None where its pods have no price.
#[derive(Debug, Clone, Copy, Default, Serialize)]
pub struct Costs {
    pub cost: Option<f64>,
    pub cost_per_30_days: Option<f64>,
    pub saving_per_30_days: Option<f64>,
    #[serde(skip)]
    pub saving: Option<f64>,
    #[serde(skip)]
    pub prices: Option<PriceList>,
    #[serde(skip)]
    pub has_stated_prices: bool,
}

impl Costs {
    /// `saving` is for the length of the run.
    pub fn new(today: &Run, saving: Option<f64>) -> Self {
        let scenario = &today.scenario;
        let monthly = |amount| per_month(amount, scenario.demand().end());
        let cost = today.cost();
        Self {
            cost,
            cost_per_30_days: cost.map(monthly),
            saving_per_30_days: saving.map(monthly),
            saving,
            prices: cost.map(|_| scenario.prices()),
            has_stated_prices: scenario.has_stated_prices(),
        }
    }
}

#[derive(Debug, Clone, Copy, Serialize)]
pub struct Total {
    pub cost_per_30_days: Option<f64>,
    pub saving_per_30_days: Option<f64>,
}

impl Total {
    pub fn of(all_costs: &[Costs]) -> Self {
        let sum = |amount: fn(&Costs) -> Option<f64>| {
            let amounts = all_costs.iter().filter_map(amount);
            amounts.reduce(|sum, amount| sum + amount)
        };
        Self {
            cost_per_30_days: sum(|costs| costs.cost_per_30_days),
            saving_per_30_days: sum(|costs| costs.saving_per_30_days),
        }
    }
}
