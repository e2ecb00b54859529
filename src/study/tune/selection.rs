//! Chooses on the training stretch, and widens the margin until the choice also passes on the held-out stretch.

use super::search::Search;
use super::space::{Choice, Space};
use super::validation::{Margin, Validation};
use crate::base::error::Result;
use crate::scenario::{Override, Scenario};
use crate::sim::Scores;
use crate::study::Progress;

pub struct Selection {
    pub changes: Vec<Override>,
    pub outcome: Outcome,
    /// The held-out scores of the first choice, if that had to be given up.
    pub first_miss: Option<Scores>,
    /// The size of the grid.
    pub configurations: usize,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Outcome {
    /// Chosen with the usual margin or a wider one, and passed on the held-out stretch.
    Validated,
    /// Passed on the held-out stretch, but nothing had the usual margin.
    ThinMargin,
    /// Meets the objectives, but had to be chosen on the whole trace.
    NothingHeldOut,
    /// Nothing meets the objectives, and this comes nearest.
    NearestMiss,
}

/// Searches a grid of at most `grid_size` configurations from `space`.
pub fn select(
    scenario: &Scenario,
    space: &Space,
    validation: &Validation,
    grid_size: usize,
    progress: &dyn Progress,
) -> Result<Selection> {
    let search = Search::new(scenario, space, validation, grid_size, progress)?;
    let configurations = search.grid_size();
    let (mut next, outcome, wider): (_, _, &[Margin]) = match search.cheapest(Margin::USUAL) {
        Some(choice) => (Some(choice), Outcome::Validated, &Margin::WIDER),
        None => (
            first_found(&search, &Margin::THINNER),
            Outcome::ThinMargin,
            &[],
        ),
    };
    let mut wider = wider.iter();
    let mut first_miss = None;
    while let Some(choice) = next {
        let changes = space.changes(&choice);
        let tuned = scenario.with(&changes)?;
        let held_out = validation.held_out_scores(&tuned.model, tuned.demand());
        if validation.passes_held_out(&held_out) && validation.objectives.are_met(&tuned.scores()) {
            return Ok(Selection {
                changes,
                outcome,
                first_miss,
                configurations,
            });
        }
        first_miss.get_or_insert(held_out);
        next = wider.next().and_then(|&margin| search.cheapest(margin));
    }

    let validation = validation.training_on_all(scenario.demand());
    let search = Search::new(scenario, space, &validation, grid_size, progress)?;
    let (choice, outcome) = match first_found(&search, &[Margin::USUAL, Margin::NONE]) {
        Some(choice) => (Some(choice), Outcome::NothingHeldOut),
        None => (search.nearest_miss(), Outcome::NearestMiss),
    };
    Ok(Selection {
        changes: choice.map_or_else(Vec::new, |choice| space.changes(&choice)),
        outcome,
        first_miss,
        configurations,
    })
}

/// The cheapest choice with the first of `margins` that any configuration has.
fn first_found(search: &Search<'_>, margins: &[Margin]) -> Option<Choice> {
    margins.iter().find_map(|&margin| search.cheapest(margin))
}
