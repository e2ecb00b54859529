//! The user's HPA against Knative and the forecast, each over a range of targets.

mod derive;

use rayon::prelude::*;
use serde::Serialize;

use self::derive::Original;
use super::{Bench, Candidate, Measurement, Standing, Workloads, first_of, mean, measure};
use crate::base::error::{Result, error};
use crate::note::{Note, Notes};

/// In the order of [`Original::contenders`], after the HPA.
const RIVALS: [&str; 2] = ["Knative", "forecast"];
const TODAY: u32 = 100;
/// The targets that are tried, as percentages of today's.
const TARGET_PERCENTS: [u32; 10] = [40, 55, 70, 85, TODAY, 110, 120, 135, 150, 175];

/// How one autoscaler trades cost for overload as its target changes.
#[derive(Debug, Serialize)]
pub struct Front {
    pub candidate: String,
    /// From the lowest target to the highest.
    pub points: Vec<FrontPoint>,
    /// Its lowest cost with no more overload than the HPA has today. None if every target has more.
    pub cost_multiple_at_todays_overload: Option<f64>,
}

/// One target. The scores are means over the workloads.
#[derive(Debug, Clone, Copy, Serialize)]
pub struct FrontPoint {
    pub percent_of_todays_target: u32,
    pub cost_multiple: f64,
    pub overload_share: f64,
}

impl Front {
    /// The point with today's target.
    pub fn today(&self) -> FrontPoint {
        let mut points = self.points.iter();
        let today = points.find(|point| point.percent_of_todays_target == TODAY);
        *today.expect("today's target is always tried")
    }

    /// Between two targets, cost and overload are taken to lie on a straight line.
    fn lowest_cost_within(&self, overload_share: f64) -> Option<f64> {
        let is_within = |point: &FrontPoint| point.overload_share <= overload_share;
        let within = self.points.iter().filter(|point| is_within(point));
        let mut costs: Vec<f64> = within.map(|point| point.cost_multiple).collect();
        for (from, to) in self.points.iter().zip(&self.points[1..]) {
            if is_within(from) != is_within(to) {
                let rise = to.overload_share - from.overload_share;
                let part = (overload_share - from.overload_share) / rise;
                costs.push(from.cost_multiple + part * (to.cost_multiple - from.cost_multiple));
            }
        }
        costs.into_iter().reduce(f64::min)
    }
}

impl Bench {
    /// Ranks the first candidate's rivals with the candidates, and finds the fronts of it and of them.
    pub(crate) fn with_rivals(
        candidates: &[Candidate],
        workloads: Workloads,
        overload_weight: f64,
    ) -> Result<Self> {
        let first = first_of(candidates)?;
        let mut names = candidates.iter().map(|candidate| candidate.name.as_str());
        if let Some(name) = names.find(|name| RIVALS.contains(name)) {
            return Err(
                error!("a candidate is named {name}, as a rival is").help("rename its file")
            );
        }
        let mut originals = Vec::new();
        for (_, workload) in &workloads.scenarios {
            originals.push((Original::new(first.facing(workload)?)?, workload.clone()));
        }
        let mut bench = Self::new(candidates, workloads, overload_weight)?;
        for (original, _) in &originals {
            let sentence = format!(
                "The rivals have the pods, the bounds and the goal for each pod of {}. Knative \
                 has its default settings, and scales only on requests, taken to be in proportion \
                 to {}. The forecast is hpasim's own reference, and does nothing on the first \
                 day.",
                first.name,
                original.signal_name()
            );
            bench.notes.assume(Note::new("rivals", sentence));
        }
        bench.notes.assume(Note::new(
            "knative-sees-each-second",
            "The comparison favours Knative: it sees each second's load at once, and the HPA \
             reads delayed averages.",
        ));

        let measure_target = |&percent: &u32| -> Result<Vec<Vec<Measurement>>> {
            let runs = originals.par_iter().map(|(original, workload)| {
                measure(
                    original.contenders(percent)?,
                    workload,
                    &mut Notes::default(),
                )
            });
            runs.collect()
        };
        let by_target: Result<Vec<_>> = TARGET_PERCENTS.par_iter().map(measure_target).collect();
        let by_target = by_target?;

        let names = std::iter::once(first.name.as_str()).chain(RIVALS);
        for (index, name) in names.enumerate() {
            let mut points = Vec::new();
            for (percent, by_workload) in TARGET_PERCENTS.into_iter().zip(&by_target) {
                let results: Vec<_> = by_workload.iter().map(|all| all[index]).collect();
                points.push(FrontPoint {
                    percent_of_todays_target: percent,
                    cost_multiple: mean(&results, |result| result.cost_multiple),
                    overload_share: mean(&results, Measurement::overload_share),
                });
                if percent == TODAY && index > 0 {
                    bench.rank_rival(name, results);
                }
            }
            bench.fronts.push(Front {
                candidate: name.into(),
                points,
                cost_multiple_at_todays_overload: None,
            });
        }
        let overload_share = bench.fronts[0].today().overload_share;
        for front in &mut bench.fronts {
            front.cost_multiple_at_todays_overload = front.lowest_cost_within(overload_share);
        }
        Ok(bench)
    }

    fn rank_rival(&mut self, name: &str, results: Vec<Measurement>) {
        let score = mean(&results, |result| result.score(self.overload_weight));
        let ahead = self.ranking().filter(|standing| standing.score <= score);
        let place = ahead.count();
        let standing = Standing {
            name: name.into(),
            is_reference: false,
            score,
            results,
            records: Vec::new(),
        };
        self.standings.insert(place, standing);
    }
}
