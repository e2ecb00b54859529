//! What other settings cost and risk: a grid of them, its Pareto front, and today's settings for comparison.

pub mod costs;
pub mod grid;

use std::cmp::Ordering;

use rayon::prelude::*;
use serde::Serialize;

use super::Progress;
use super::evidence::Evidence;
use super::objectives::Objectives;
use super::run::{Detail, Run, serialize_scores};
use crate::autoscaler::Simulator;
use crate::base::error::{Error, Result, error};
use crate::note::{Note, Notes};
use crate::scenario::{
    DISRUPTION_OUTSIDE_RUN, Scenario, SpecEditor, creates_behavior, is_spec_path,
};
use crate::sim::{Curve, Score};
use costs::Costs;
use grid::{Grid, Results};

/// How many configurations have their replica curves kept for drawing.
const CURVES: usize = 3;

/// A configuration is known by its number in the grid.
#[derive(Debug, Serialize)]
pub struct Sweep {
    #[serde(skip)]
    pub results: Results,
    #[serde(skip)]
    pub costs: Costs,
    /// How many configurations the API server would accept.
    pub simulated: usize,
    /// What cost is traded against.
    pub risk: Score,
    /// The configurations that no other beats on both cost and risk, the cheapest first. It is never empty.
    pub front: Vec<usize>,
    pub objectives: Objectives,
    /// How many configurations meet the objectives; zero if there are no objectives.
    pub passing: usize,
    pub cheapest_passing: Option<usize>,
    #[serde(serialize_with = "serialize_scores")]
    pub current: Run,
    /// The replica curves of a few configurations.
    #[serde(skip)]
    pub curves: Vec<(usize, Curve)>,
    pub notes: Notes,
}

/// A configuration and what it is ranked by. The order of the fields is the order of comparison.
#[derive(PartialEq, PartialOrd)]
struct Ranked {
    cost: f64,
    risk: f64,
    scale_events: f64,
    configuration: usize,
    meets_objectives: bool,
}

/// Simulates the scenario's `sweep` block.
pub fn simulate(scenario: &Scenario, progress: &dyn Progress) -> Result<Results> {
    if scenario.settings().sweep.is_empty() {
        let keys = scenario.spec.keys();
        return Err(error!("there is nothing to sweep").help(format!(
            "add a `sweep` block, or --vary {}.{}=2,4,8; `hpasim tune` chooses its own",
            keys.prefix, keys.min
        )));
    }
    Grid::of(scenario)?.run(scenario, progress, |simulator, model, demand| {
        Some(Simulator::scores(simulator, model, demand))
    })
}

impl Sweep {
    pub fn new(scenario: &Scenario, progress: &dyn Progress) -> Result<Self> {
        let (results, current) = rayon::join(
            || simulate(scenario, progress),
            || Run::new(scenario, Detail::Coarse),
        );
        let results = results?;
        let objectives = if Evidence::of(scenario).can_judge() {
            Objectives::stated(scenario)
        } else {
            Objectives::default()
        };
        let risk = risk(scenario);
        let costs = Costs::new(scenario, &results)?;
        let ranking = rank(&results, &costs, risk, &objectives);
        if ranking.is_empty() {
            return Err(all_refused(scenario, &results.grid));
        }
        let front = pareto_front(&ranking);
        let passing = || ranking.iter().filter(|ranked| ranked.meets_objectives);
        let cheapest_passing = passing().next().map(|ranked| ranked.configuration);
        let drawn = worth_drawing(&front, cheapest_passing).into_par_iter();
        let curves = drawn.map(|configuration| {
            let varied = scenario.with(&results.grid.overrides(configuration))?;
            let outcome = Simulator::default().outcome(&varied.model, varied.demand());
            Ok((configuration, outcome.timeline.replicas))
        });
        let curves = curves.collect::<Result<_>>()?;
        Ok(Self {
            notes: notes(scenario, &results.grid, &costs),
            results,
            costs,
            simulated: ranking.len(),
            risk,
            front,
            objectives,
            passing: passing().count(),
            cheapest_passing,
            current,
            curves,
        })
    }
}

/// What users feel, if that is known, since a retry storm is no overload.
fn risk(scenario: &Scenario) -> Score {
    [Score::SlowShare, Score::FailedShare, Score::OverloadSeconds]
        .into_iter()
        .find(|&score| scenario.model.workload.has(score))
        .unwrap_or(Score::ScaleEvents)
}

/// The cheapest first.
fn rank(results: &Results, costs: &Costs, risk: Score, objectives: &Objectives) -> Vec<Ranked> {
    let mut ranking: Vec<_> = results
        .iter()
        .map(|(configuration, scores)| Ranked {
            cost: costs.ranked(configuration, scores),
            risk: scores.of(risk),
            scale_events: scores.of(Score::ScaleEvents),
            configuration,
            meets_objectives: !objectives.is_empty() && objectives.are_met(scores),
        })
        .collect();
    ranking.sort_unstable_by(|a, b| a.partial_cmp(b).unwrap_or(Ordering::Equal));
    ranking
}

/// In order of cost, a configuration is on the front if it is less risky than all before it.
fn pareto_front(ranking: &[Ranked]) -> Vec<usize> {
    let mut front = Vec::new();
    let mut lowest_risk = f64::INFINITY;
    for ranked in ranking {
        if ranked.risk < lowest_risk {
            lowest_risk = ranked.risk;
            front.push(ranked.configuration);
        }
    }
    front
}

/// Both ends of the front, and between them the cheapest configuration that meets the objectives, or else its middle.
fn worth_drawing(front: &[usize], cheapest_passing: Option<usize>) -> Vec<usize> {
    let mut drawn: Vec<usize> = evenly_spaced(front, CURVES).collect();
    if let Some(cheapest) = cheapest_passing
        && !drawn.contains(&cheapest)
    {
        drawn[CURVES / 2] = cheapest;
    }
    drawn.dedup();
    drawn
}

/// `count` configurations from one end of the front to the other, with repeats if it has fewer.
pub fn evenly_spaced(front: &[usize], count: usize) -> impl Iterator<Item = usize> {
    (0..count).map(move |index| front[index * (front.len() - 1) / (count - 1)])
}

fn notes(scenario: &Scenario, grid: &Grid, costs: &Costs) -> Notes {
    let mut notes = scenario.notes();
    if risk(scenario) == Score::ScaleEvents {
        let note = Note::new(
            "front-without-overload",
            "Without overload scores the front trades pod-hours against scale events.",
        );
        notes.warn(note.with_fix_after(':', scenario.how_to_score() + "."));
    }
    let paths = || grid.axes.iter().map(|axis| &axis.path);
    let editor = SpecEditor::new(&scenario.spec, paths().filter(|path| is_spec_path(path)));
    if editor.is_ok_and(|editor| editor.creates_behavior) {
        notes.assume(creates_behavior());
    }
    if costs.is_in_money {
        scenario.note_default_prices(&mut notes);
    }
    if !costs.is_in_money && paths().any(|path| path.has_key("requests")) {
        notes.warn(Note::new(
            "requests-vary",
            "The requests vary, and the front counts pod-hours, which do not show that a larger \
             pod costs more.",
        ));
    }
    if paths().any(|path| path.has_key("forecast")) {
        // The forecast must be labelled even if only some configurations have it.
        for configuration in [0, grid.size() - 1] {
            if let Ok(varied) = scenario.with(&grid.overrides(configuration)) {
                varied.note_stand_in(&mut notes);
            }
        }
    }
    if paths().any(|path| path.has_key("disruptions")) && moves_disruption_outside(scenario, grid) {
        notes.warn(Note::new(
            "swept-outside-run",
            "In some configurations, a disruption falls outside the run and is left out.",
        ));
    }
    notes
}

/// Only the first and the last configuration are tried, since a range has its extremes there.
fn moves_disruption_outside(scenario: &Scenario, grid: &Grid) -> bool {
    let is_outside = |note: &Note| note.code() == DISRUPTION_OUTSIDE_RUN;
    [0, grid.size() - 1].into_iter().any(|configuration| {
        let mut overrides = grid.overrides(configuration);
        overrides.retain(|(path, _)| !is_spec_path(path));
        let varied = scenario.with(&overrides);
        varied.is_ok_and(|varied| varied.notes().warnings.iter().any(is_outside))
    })
}

fn all_refused(scenario: &Scenario, grid: &Grid) -> Error {
    let refusal = "the API server would refuse every configuration";
    match scenario.with(&grid.overrides(0)) {
        Err(cause) => error!("{refusal}. The first: {}", cause.message()),
        Ok(_) => error!("{refusal}"),
    }
}
