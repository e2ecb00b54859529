//! A fleet's money in words.

use crate::base::words::{count, percent};
use crate::report::scores::money;
use crate::scenario::PriceList;
use crate::study::fleet::costs::{Costs, Total};

/// The sums in a sentence. Without `is_advice`, the saving is the cost above the optimum.
pub fn describe(sums: Total, is_advice: bool) -> Option<String> {
    let cost = sums.cost_per_30_days?;
    let total = format!("In all, 30 days cost {}", money(cost));
    let Some(saving) = sums.saving_per_30_days.filter(|_| cost > 0.0) else {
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

/// What the sums rest on, and what they leave out.
pub fn basis(all_costs: &[Costs]) -> Vec<String> {
    let mut lists: Vec<((PriceList, bool), usize)> = Vec::new();
    let list_of = |costs: &Costs| Some((costs.prices?, costs.has_stated_prices));
    for prices in all_costs.iter().filter_map(list_of) {
        match lists.iter_mut().find(|(known, _)| *known == prices) {
            Some((_, members)) => *members += 1,
            None => lists.push((prices, 1)),
        }
    }
    if lists.is_empty() {
        return Vec::new();
    }
    let mut lines = vec!["Each trace is scaled to 30 days, so that the members compare.".into()];
    for &((prices, is_stated), members) in &lists {
        let origin = if is_stated { "as stated" } else { "by default" };
        lines.push(format!(
            "For {}, {prices}, {origin} (prices).",
            count(members, "autoscaler")
        ));
    }
    if lists.len() > 1 {
        lines.push("The sums take all these prices to be in one currency.".into());
    }
    let unpriced = all_costs
        .iter()
        .filter(|costs| costs.cost.is_none())
        .count();
    if unpriced > 0 {
        lines.push(format!(
            "The sums leave out {} that failed, or whose pods request nothing with a price.",
            count(unpriced, "autoscaler")
        ));
    }
    lines
}
