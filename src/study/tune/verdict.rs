//! Whether a solution is reason enough to change today's settings.

use serde::Serialize;

use super::problem::{PricedRail, Problem, Solution};
use super::search::COST_TOLERANCE;
use crate::study::guard_rails::rails::Rail;

/// What tuning concludes.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Verdict {
    /// Other settings are cheaper, or meet objectives or guard rails that today's settings miss.
    Change,
    /// Today's settings meet the objectives, and nothing that does so with a margin saves 1%.
    Keep,
    /// No settings that were tried meet the objectives.
    Unreachable,
}

/// The rails that today's settings break. A runaway deploy only counts if the solution cures it.
pub fn breaches(problem: &Problem<'_>, solution: &Solution) -> Vec<Rail> {
    let today = problem.today.scenario;
    let rails = problem.rails(today);
    let is_tolerant = |priced: &PricedRail| {
        matches!(
            priced.rail,
            Rail::Deploy {
                tolerated_peak: Some(_)
            }
        )
    };
    let is_uncured = solution.rails.iter().any(is_tolerant);
    rails
        .broken(&today.model, today.demand(), &problem.today.scores)
        .filter(|rail| !(is_uncured && matches!(rail, Rail::Deploy { .. })))
        .cloned()
        .collect()
}

pub fn verdict(problem: &Problem<'_>, solution: &Solution, breaches: &[Rail]) -> Verdict {
    let today_meets = problem.objectives.are_met(&problem.today.scores);
    if !solution.is_feasible() {
        return if today_meets {
            Verdict::Keep
        } else {
            Verdict::Unreachable
        };
    }
    let saves = solution.cost() < problem.today.cost() * (1.0 - COST_TOLERANCE);
    let is_good_today = today_meets && breaches.is_empty();
    if solution.changes.is_empty() || (is_good_today && !saves) {
        Verdict::Keep
    } else {
        Verdict::Change
    }
}
