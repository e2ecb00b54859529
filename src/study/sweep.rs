//! What other settings cost and risk: a grid, its Pareto front, and the manifest's own settings beside them.

use super::Progress;
use super::grid::{Grid, Results};
use super::objectives::Objectives;
use super::run::{Detail, Run};
use crate::base::error::{Result, error};
use crate::note::Notes;
use crate::scenario::{Scenario, SpecEditor, is_spec_path};
use crate::sim::{Curve, Score, Scores, Simulator};

/// How many replica curves are drawn from the front.
const CURVES: usize = 3;

#[derive(Debug)]
pub struct Sweep {
    pub results: Results,
    pub simulated: usize,
    /// What pod-hours are traded against.
    pub risk: Score,
    /// Configurations that no other beats on both, the cheapest first.
    pub front: Vec<usize>,
    pub objectives: Objectives,
    /// How many meet the stated objectives, and the cheapest of those.
    pub passing: usize,
    pub cheapest_passing: Option<usize>,
    pub current: Run,
    /// The replica curves of a few configurations on the front.
    pub curves: Vec<(usize, Curve)>,
    pub notes: Notes,
}

/// Simulates the scenario's `sweep` block.
pub fn simulate(scenario: &Scenario, progress: &dyn Progress) -> Result<Results> {
    if scenario.settings().sweep.is_empty() {
        let example = format!(
            "{}.{}=2,4,8",
            scenario.spec.keys().prefix,
            scenario.spec.keys().min
        );
        let help =
            format!("add a `sweep` block, or --vary {example}; `hpasim tune` chooses its own");
        return Err(error!("there is nothing to sweep").help(help));
    }
    Grid::of(scenario)?.run(scenario, progress, |simulator, model, demand| {
        simulator.scores(&model, demand)
    })
}

impl Sweep {
    pub fn new(scenario: &Scenario, progress: &dyn Progress) -> Result<Self> {
        let (results, mut notes) = (simulate(scenario, progress)?, scenario.notes());
        let risk = if scenario.model.scores_overload() {
            Score::OverloadSeconds
        } else {
            Score::ScaleEvents
        };
        if risk == Score::ScaleEvents {
            notes.warn(format!(
                "Without overload scores the front trades pod-hours against scale events: {}.",
                scenario.how_to_score()
            ));
        }
        let paths = results
            .grid
            .axes
            .iter()
            .map(|axis| &axis.path)
            .filter(|path| is_spec_path(path));
        if SpecEditor::new(&scenario.spec, paths).is_ok_and(|editor| editor.creates_behavior) {
            notes.assume(crate::note::ScenarioNote::CreatesBehavior);
        }
        if results
            .grid
            .axes
            .iter()
            .any(|axis| axis.path.has_key("requests"))
        {
            notes.warn(
                "The requests vary, and the front counts pod-hours, which do not show that a larger pod costs more.",
            );
        }
        let objectives = Objectives::stated(scenario);
        let key = |scores: &Scores| {
            [Score::PodHours, risk, Score::ScaleEvents].map(|score| scores.of(score))
        };
        let mut by_cost: Vec<_> = results
            .iter()
            .map(|(number, scores)| (key(scores), number, objectives.are_met(scores)))
            .collect();
        by_cost.sort_unstable_by(|a, b| a.partial_cmp(b).unwrap_or(std::cmp::Ordering::Equal));
        if by_cost.is_empty() {
            let why = scenario
                .with(&results.grid.overrides(0))
                .err()
                .map(|cause| format!(". The first: {}", cause.message()));
            return Err(error!(
                "the API server would refuse every configuration{}",
                why.unwrap_or_default()
            ));
        }
        let (mut front, mut least) = (Vec::new(), f64::INFINITY);
        for &([_, risk, _], number, _) in &by_cost {
            if risk < least {
                least = risk;
                front.push(number);
            }
        }
        let passing = by_cost
            .iter()
            .filter(|own| own.2 && !objectives.0.is_empty());
        let cheapest_passing = passing.clone().next().map(|own| own.1);
        let mut drawn: Vec<usize> = (0..CURVES)
            .map(|index| front[index * (front.len() - 1) / (CURVES - 1)])
            .collect();
        drawn[CURVES / 2] = cheapest_passing
            .filter(|own| !drawn.contains(own))
            .unwrap_or(drawn[CURVES / 2]);
        drawn.dedup();
        let curve = |number| {
            let scenario = scenario.with(&results.grid.overrides(number))?;
            Ok((
                number,
                Simulator::default()
                    .timeline(&scenario.model, scenario.demand())
                    .1
                    .replicas,
            ))
        };
        Ok(Self {
            curves: drawn.into_iter().map(curve).collect::<Result<_>>()?,
            simulated: by_cost.len(),
            passing: passing.count(),
            current: Run::new(scenario, Detail::Coarse),
            results,
            risk,
            front,
            objectives,
            cheapest_passing,
            notes,
        })
    }
}
