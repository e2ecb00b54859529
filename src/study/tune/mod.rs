//! The cheapest settings that meet the objectives, and keep meeting them on days that had no say in the choice.

mod judge;
mod search;
mod shipment;
mod space;

use self::judge::{Judge, Margin, scores_on};
use self::search::{NEAR_EQUAL, Search};
use self::space::{Choice, Space};
use super::Progress;
use super::confidence::doubts;
use super::grid::MAX_CONFIGURATIONS;
use super::objectives::Objectives;
use super::run::{Detail, Run};
use super::stretch::Stretch;
use crate::base::error::{Result, error};
use crate::base::path::KeyPath;
use crate::base::statistics::least_passing;
use crate::base::units::Replicas;
use crate::kube::edit::Edited;
use crate::note::Notes;
use crate::scenario::{Override, Scenario};
use crate::sim::{self, Curve, Score, Scores, Simulator};

/// The reconciles that an automatic grid may take, with and without skipping, and its most configurations.
const BUDGET: (f64, f64) = (4e9, 1.5e8);
const LARGEST_GRID: f64 = 12_000.0;
const FEWEST_RECONCILES: i64 = 10;
/// A raised maxReplicas is this many times the fewest pods that would do.
const MAX_HEADROOM: f64 = 1.25;

#[derive(Debug)]
pub struct Tuning {
    pub verdict: Verdict,
    pub objectives: Objectives,
    pub before: Run,
    /// The recommendation or, if nothing meets the objectives, the nearest miss.
    pub after: Run,
    pub changes: Vec<Override>,
    /// maxReplicas was what missed the objectives.
    pub raises_max: bool,
    /// The first choice missed on the held-out stretch, with these scores.
    pub first_miss: Option<Scores>,
    pub held_out: Stretch,
    /// False if it had to be searched on too.
    pub is_held_out: bool,
    /// Before and after.
    pub held_out_scores: [Scores; 2],
    /// Why confidence is low, if it is.
    pub doubts: Vec<String>,
    pub configurations: usize,
    /// None if nothing meets the objectives.
    pub manifest: Option<Edited>,
    pub notes: Notes,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    Change,
    Keep,
    Unreachable,
}

struct Chosen {
    choice: Option<Choice>,
    meets: bool,
    is_held_out: bool,
    first_miss: Option<Scores>,
    doubt: Option<&'static str>,
    configurations: usize,
}

impl Tuning {
    pub fn new(scenario: &Scenario, progress: &dyn Progress) -> Result<Self> {
        if scenario.model.timing.reconciles(scenario.demand().end()) < FEWEST_RECONCILES {
            return Err(error!(
                "the trace is too short to tune on: it has fewer than {FEWEST_RECONCILES} reconciles"
            ));
        }
        let mut notes = Notes::default();
        let judge = Judge::new(
            scenario.demand(),
            Objectives::or_default(scenario, &mut notes)?,
        );
        let (model, mut changes) = (&scenario.model, Vec::new());
        let (space, size, base) = if scenario.settings().sweep.is_empty() {
            let (max, least) = (model.hpa.max_replicas, fewest_fixed(scenario, &judge, 1.0));
            let enough = fewest_fixed(scenario, &judge, 0.0)
                .or(least)
                .map(|enough| Replicas::ceil(enough.as_f64() * MAX_HEADROOM));
            if let Some(enough) = enough.filter(|_| least.is_some_and(|least| least > max)) {
                let keys = scenario.spec.keys();
                changes.push((KeyPath::of(keys.prefix).key(keys.max), enough.0.into()));
            }
            let base = scenario.with(&changes)?;
            let budget = if model.has_live_inputs() {
                BUDGET.1
            } else {
                BUDGET.0
            };
            let size = (budget / model.timing.reconciles(scenario.demand().end()) as f64)
                .clamp(100.0, LARGEST_GRID);
            (
                Space::automatic(&base, enough.unwrap_or(max), &mut notes),
                size as usize,
                base,
            )
        } else {
            (
                Space::stated(scenario, &mut notes)?,
                MAX_CONFIGURATIONS,
                scenario.clone(),
            )
        };
        let raises_max = !changes.is_empty();
        let chosen = choose(&base, &space, &judge, size, progress)?;
        changes.extend(
            chosen
                .choice
                .iter()
                .flat_map(|choice| space.changes(choice)),
        );

        let before = Run::new(scenario, Detail::Coarse);
        let mut tuned = scenario.with(&changes)?;
        let cost = |scores: &Scores| scores.of(Score::PodHours);
        let saves = cost(&tuned.scores()) < cost(&before.scores) * (1.0 - NEAR_EQUAL);
        let verdict = match (judge.objectives.are_met(&before.scores), chosen.meets) {
            (_, true) if tuned.spec == scenario.spec => Verdict::Keep,
            (true, meets) if !(meets && saves) => Verdict::Keep,
            (_, true) => Verdict::Change,
            (_, false) => Verdict::Unreachable,
        };
        if verdict == Verdict::Keep {
            (tuned, changes) = (scenario.clone(), Vec::new());
        }
        let held_out_scores = [scenario, &tuned].map(|own| {
            scores_on(
                &judge.held_out,
                &mut Simulator::default(),
                own.model.clone(),
                own.demand(),
            )
        });
        let mut doubts = doubts(scenario)
            .iter()
            .map(ToString::to_string)
            .collect::<Vec<_>>();
        doubts.extend(
            chosen
                .doubt
                .filter(|_| verdict == Verdict::Change)
                .map(str::to_owned),
        );
        if verdict == Verdict::Keep && !judge.has_no_shortage(&judge.held_out, &held_out_scores[1])
        {
            doubts.push("today's settings miss on the held-out stretch taken alone".into());
        }
        notes.extend(&tuned.notes());
        scenario
            .notes()
            .warnings
            .into_iter()
            .for_each(|warning| notes.warn(warning));
        Ok(Self {
            manifest: (verdict != Verdict::Unreachable)
                .then(|| shipment::manifest(scenario, &tuned, &mut notes))
                .transpose()?,
            after: Run::new(&tuned, Detail::Fine),
            raises_max: raises_max && verdict != Verdict::Keep,
            first_miss: chosen.first_miss.filter(|_| verdict == Verdict::Change),
            configurations: chosen.configurations,
            objectives: judge.objectives,
            held_out: judge.held_out,
            is_held_out: chosen.is_held_out,
            verdict,
            before,
            changes,
            held_out_scores,
            doubts,
            notes,
        })
    }
}

/// The fewest pods that, fixed, use no more than this share of each bound on a shortage, on the whole trace.
fn fewest_fixed(scenario: &Scenario, judge: &Judge, allowance: f64) -> Option<Replicas> {
    let (mut model, demand) = (scenario.model.clone(), scenario.demand());
    let peak = sim::pods_needed(&model, demand).peak().max(1);
    model.hpa.max_replicas = Replicas::MAX;
    let objectives = judge.objectives.shortages().scaled(1.0, allowance);
    least_passing(1, peak, |pods| {
        objectives.are_met(&sim::follow(&model, demand, &Curve::constant(pods)).0)
    })
    .map(Replicas)
}

fn choose(
    scenario: &Scenario,
    space: &Space,
    judge: &Judge,
    size: usize,
    progress: &dyn Progress,
) -> Result<Chosen> {
    let search = Search::new(scenario, space, judge, size, progress)?;
    let mut chosen = Chosen {
        choice: None,
        meets: true,
        is_held_out: true,
        first_miss: None,
        doubt: None,
        configurations: search.size(),
    };
    let first = [Margin::USUAL]
        .into_iter()
        .chain(Margin::THINNER)
        .find_map(|margin| Some((margin, search.cheapest(margin)?)));
    let has_margin = first.as_ref().is_some_and(|first| first.0 == Margin::USUAL);
    let safer = Margin::SAFER
        .into_iter()
        .filter(|_| has_margin)
        .map_while(|margin| search.cheapest(margin));
    for choice in first.map(|first| first.1).into_iter().chain(safer) {
        let tuned = scenario.with(&space.changes(&choice))?;
        let held_out = scores_on(
            &judge.held_out,
            &mut Simulator::default(),
            tuned.model.clone(),
            tuned.demand(),
        );
        if judge.has_no_shortage(&judge.held_out, &held_out)
            && judge.objectives.are_met(&tuned.scores())
        {
            let doubt =
                (!has_margin).then_some("no setting meets the objectives with the usual margin");
            return Ok(Chosen {
                choice: Some(choice),
                doubt,
                ..chosen
            });
        }
        chosen.first_miss.get_or_insert(held_out);
    }
    let judge = judge.with_nothing_held_out();
    let search = Search::new(scenario, space, &judge, size, progress)?;
    let choice = [Margin::USUAL, Margin::NONE]
        .into_iter()
        .find_map(|margin| search.cheapest(margin));
    let doubt = Some(
        "the last fifth of the trace is unlike the rest, so it had to take part in the choice",
    );
    Ok(Chosen {
        meets: choice.is_some(),
        is_held_out: false,
        choice: choice.or_else(|| search.nearest_miss()),
        doubt,
        ..chosen
    })
}
