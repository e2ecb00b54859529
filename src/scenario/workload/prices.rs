//! What a run costs: the cores and the memory that its pods request, sidecars included.

use crate::scenario::Scenario;
use crate::scenario::input::settings::Prices;
use crate::sim::{Score, Scores};

/// Round figures near the large clouds' list prices in US dollars. Only their ratio ranks anything.
pub const DEFAULT_PRICES: Prices = Prices {
    core_hour: 0.04,
    gib_hour: 0.005,
};

impl Scenario {
    /// The scenario's own, or else the default ones.
    pub(crate) fn prices(&self) -> &Prices {
        self.settings().prices.as_ref().unwrap_or(&DEFAULT_PRICES)
    }

    /// What one pod costs an hour. None if it requests nothing that has a price.
    pub(crate) fn pod_hour_price(&self) -> Option<f64> {
        let prices = self.prices();
        let (cores, gibibytes) = self.pod.size();
        let price = cores * prices.core_hour + gibibytes * prices.gib_hour;
        (price > 0.0).then_some(price)
    }

    /// What a run of this scenario with these scores costs.
    pub(crate) fn cost(&self, scores: &Scores) -> Option<f64> {
        Some(self.pod_hour_price()? * scores.of(Score::PodHours))
    }

    /// What runs are ranked by: their cost or, for pods that have no price, their pod-hours.
    pub(crate) fn ranked_cost(&self, scores: &Scores) -> f64 {
        self.cost(scores).unwrap_or(scores.of(Score::PodHours))
    }
}
