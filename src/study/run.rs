//! One replay, with what a report shows of it.

use super::episodes::{Episode, Finder};
use super::explain::{self, Explanation};
use super::objectives::{Check, Objectives};
use super::thin::Thinner;
use crate::autoscaler::hpa::{Failure, Proposal};
use crate::autoscaler::keda::Write;
use crate::base::units::{Amount, Seconds};
use crate::scenario::Scenario;
use crate::sim::{self, Score, Scores, Step, Timeline};

/// How finely a run is kept for drawing and explaining. A web page of the finest stays under 5 MB.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Detail {
    Fine,
    /// For a page whose subject is something else, and which must be quick to make.
    Coarse,
}

#[derive(Debug)]
pub struct Run {
    pub scenario: Scenario,
    pub scores: Scores,
    pub timeline: Timeline,
    pub checks: Vec<Check>,
    pub overloads: Vec<Episode>,
    /// None without a capacity, and with a queue, which may fall behind and still meet its bound.
    pub optimum_pod_hours: Option<f64>,
    /// Curves are thinned to buckets of this length: a whole number of sync periods.
    pub bucket: Seconds,
    /// For each metric, its value over its target, as the controller saw it.
    pub ratios: Vec<Vec<(f64, f64)>>,
    pub backlog: Vec<(f64, f64)>,
    /// The most telling decision of each bucket.
    pub moments: Vec<Explanation>,
}

/// A step that outlives its reconcile.
struct Kept {
    weight: i64,
    step: Step<'static>,
    inputs: Vec<Amount>,
    proposals: Vec<Result<Proposal, Failure>>,
    keda_writes: Vec<Write>,
}

impl Run {
    pub fn new(scenario: &Scenario, detail: Detail) -> Self {
        let (model, demand) = (&scenario.model, scenario.demand());
        let buckets = if detail == Detail::Fine { 12_000 } else { 1500 }
            / (model.gauges.len() as u64).min(60);
        let reconciles = model.timing.reconciles(demand.end()) as u64;
        let bucket = Seconds(reconciles.div_ceil(buckets) as i64 * model.timing.sync_period.0);
        let (_, timeline) = sim::Simulator::default().timeline(model, demand);
        let (mut finder, names) = (
            Finder::new(model, demand, &timeline),
            scenario.metric_names(),
        );
        let mut ratios = vec![Thinner::new(bucket.as_f64()); model.gauges.len()];
        let mut backlog = Thinner::new(bucket.as_f64());
        let (mut moments, mut kept, mut edge) = (Vec::new(), None::<Kept>, bucket);
        let mut tell = |kept: Option<Kept>| {
            moments.extend(kept.map(|kept| explain::explain(scenario, &names, &kept.step())))
        };
        let (scores, _) = sim::replay(model, demand, |step| {
            let is_overloaded = finder.add_overload(step);
            for (index, ratio) in ratios.iter_mut().enumerate() {
                ratio.add(
                    step.now.as_f64(),
                    step.proposals
                        .get(index)
                        .and_then(|own| own.as_ref().ok())
                        .map_or(f64::NAN, |own| own.ratio),
                );
            }
            if model.queue.is_some() {
                backlog.add(step.now.as_f64(), step.backlog.as_f64() / 1000.0);
            }
            while step.now >= edge {
                tell(kept.take());
                edge += bucket;
            }
            let change = (step.decision.desired - step.decision.current).0.abs()
                + step.keda_writes.len() as i64;
            let weight = 2 * change + i64::from(is_overloaded);
            if kept.as_ref().is_none_or(|kept| weight > kept.weight) {
                kept = Some(Kept::new(step, weight));
            }
        });
        tell(kept);
        Self {
            scenario: scenario.clone(),
            checks: Objectives::stated(scenario).checks(&scores).collect(),
            optimum_pod_hours: (!model.capacities.is_empty())
                .then(|| sim::optimum(model, demand).hours(demand.end()))
                .filter(|hours| *hours > 0.0),
            overloads: finder.overloads,
            scores,
            timeline,
            bucket,
            ratios: ratios.into_iter().map(Thinner::finish).collect(),
            backlog: backlog.finish(),
            moments,
        }
    }

    pub fn meets_objectives(&self) -> bool {
        self.checks.iter().all(Check::is_met)
    }

    pub fn cost_multiple(&self) -> Option<f64> {
        self.optimum_pod_hours
            .map(|optimum| self.scores.of(Score::PodHours) / optimum)
    }
}

impl Kept {
    fn new(step: &Step<'_>, weight: i64) -> Self {
        let Step {
            now,
            taken,
            ready,
            serving,
            decision,
            backlog,
            ..
        } = *step;
        Self {
            weight,
            step: Step {
                now,
                taken,
                ready,
                serving,
                decision,
                backlog,
                inputs: &[],
                proposals: &[],
                keda_writes: &[],
            },
            inputs: step.inputs.to_vec(),
            proposals: step.proposals.to_vec(),
            keda_writes: step.keda_writes.to_vec(),
        }
    }

    fn step(&self) -> Step<'_> {
        Step {
            inputs: &self.inputs,
            proposals: &self.proposals,
            keda_writes: &self.keda_writes,
            ..self.step
        }
    }
}
