//! One replay, with what a report shows of it.

use super::episodes::{Episode, OverloadFinder};
use super::explain::Explanation;
use super::objectives::{Check, Objectives};
use super::thin::Thinner;
use crate::autoscaler::{Simulator, Step};
use crate::base::units::Seconds;
use crate::scenario::Scenario;
use crate::sim::{self, Outcome, Score, Scores, Timeline};

/// With more metrics than this, the buckets get no longer.
const MOST_METRICS_COUNTED: usize = 60;

/// How finely a run is kept for drawing and explaining. A web page of the finest stays under 5 MB.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Detail {
    Fine,
    /// For a page whose subject is something else, and which must be quick to make.
    Coarse,
}

#[derive(Debug, serde::Serialize)]
pub struct Run {
    #[serde(skip)]
    pub scenario: Scenario,
    pub scores: Scores,
    #[serde(skip)]
    pub timeline: Timeline,
    pub checks: Vec<Check>,
    pub overloads: Vec<Episode>,
    /// None without a capacity, and with a queue, which may fall behind and still meet its bound.
    pub optimum_pod_hours: Option<f64>,
    /// Curves are thinned to buckets of this length: a whole number of sync periods.
    #[serde(skip)]
    pub bucket: Seconds,
    /// For each metric, its value over its target, as the autoscaler saw it.
    #[serde(skip)]
    pub ratios: Vec<Vec<(f64, f64)>>,
    #[serde(skip)]
    pub backlog: Vec<(f64, f64)>,
    /// The most telling decision of each bucket.
    #[serde(skip)]
    pub moments: Vec<Explanation>,
}

impl Run {
    /// At the scenario's prices, or else at the default ones.
    pub fn cost(&self) -> Option<f64> {
        self.scenario.cost(&self.scores)
    }

    pub fn new(scenario: &Scenario, detail: Detail) -> Self {
        let model = &scenario.model;
        let workload = &model.workload;
        let demand = scenario.demand();
        let bucket = bucket_length(scenario, detail);
        let Outcome { scores, timeline } = Simulator::default().outcome(model, demand);

        let mut overloads = OverloadFinder::new(scenario, &timeline);
        let mut ratios = vec![Thinner::new(bucket.as_f64()); workload.gauges.len()];
        let mut backlog = Thinner::new(bucket.as_f64());
        let mut moments = Moments::new(scenario, bucket);
        model.replay(demand, |step| {
            let now = step.world.now().as_f64();
            for (gauge, ratio) in ratios.iter_mut().enumerate() {
                let reading = step.reasoning.metric(gauge);
                ratio.add(now, reading.map_or(f64::NAN, |reading| reading.ratio));
            }
            if workload.queue.is_some() {
                backlog.add(now, step.world.backlog().as_f64() / 1000.0);
            }
            let is_overloaded = overloads.observe(step);
            moments.observe(step, is_overloaded);
        });
        Self {
            scenario: scenario.clone(),
            checks: Objectives::stated(scenario).checks(&scores).collect(),
            optimum_pod_hours: optimum_pod_hours(scenario),
            overloads: overloads.episodes,
            scores,
            timeline,
            bucket,
            ratios: ratios.into_iter().map(Thinner::finish).collect(),
            backlog: backlog.finish(),
            moments: moments.kept,
        }
    }

    pub fn meets_objectives(&self) -> bool {
        self.checks.iter().all(Check::is_met)
    }

    /// Its pod-hours divided by the optimum's.
    pub fn cost_multiple(&self) -> Option<f64> {
        Some(self.scores.of(Score::PodHours) / self.optimum_pod_hours?)
    }
}

fn bucket_length(scenario: &Scenario, detail: Detail) -> Seconds {
    let workload = &scenario.model.workload;
    let buckets_for_one_metric = match detail {
        Detail::Fine => 12_000,
        Detail::Coarse => 1500,
    };
    let buckets = buckets_for_one_metric / workload.gauges.len().clamp(1, MOST_METRICS_COUNTED);
    let reconciles = workload.timing.reconciles(scenario.demand().end()) as usize;
    Seconds(reconciles.div_ceil(buckets) as i64 * workload.timing.sync_period.0)
}

fn optimum_pod_hours(scenario: &Scenario) -> Option<f64> {
    let workload = &scenario.model.workload;
    if workload.capacities.is_empty() {
        return None;
    }
    let demand = scenario.demand();
    let hours = sim::optimum(workload, demand).hours(demand.end());
    (hours > 0.0).then_some(hours)
}

/// Keeps one decision of each bucket: the largest change of the count, or else one in overload.
struct Moments {
    kept: Vec<Explanation>,
    metric_names: Vec<String>,
    bucket: Seconds,
    bucket_end: Seconds,
    /// Of the decision that is kept for the current bucket.
    weight: i64,
}

impl Moments {
    fn new(scenario: &Scenario, bucket: Seconds) -> Self {
        Self {
            kept: Vec::new(),
            metric_names: scenario.metric_names(),
            bucket,
            bucket_end: Seconds::ZERO,
            weight: 0,
        }
    }

    #[inline]
    fn observe(&mut self, step: &Step<'_>, is_overloaded: bool) {
        let step_size = (step.desired - step.world.replicas()).0.abs();
        let change = step_size + step.reasoning.changes_between_steps() as i64;
        let weight = 2 * change + i64::from(is_overloaded);
        let now = step.world.now();
        if now >= self.bucket_end {
            self.bucket_end = sim::round_up(now + Seconds(1), self.bucket);
        } else if weight > self.weight {
            self.kept.pop();
        } else {
            return;
        }
        self.weight = weight;
        self.kept.push(Explanation::new(step, &self.metric_names));
    }
}
