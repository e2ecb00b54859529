//! Searches for the timings that a user rarely knows, so that the simulation follows a recording.
//!
//! The search tries a coarse lattice, refines its best points one timing at a time, and then refines the best of all
//! two timings at a time.

use std::collections::BTreeMap;

use rayon::prelude::*;
use serde::Serialize;

use self::Parameter::{Delay, Interval, Pending, Phase, Startup};
use super::Progress;
use super::backtest::Agreement;
use crate::autoscaler::{Model, Simulator};
use crate::base::error::Result;
use crate::base::path::KeyPath;
use crate::base::units::Seconds;
use crate::scenario::{Override, Scenario};
use crate::sim::Curve;

/// How many of the lattice's best points are refined.
const REFINED_POINTS: usize = 6;
const MAX_REFINING_ROUNDS: usize = 4;
/// The reconciles that one batch of points may take, where the simulator can skip.
const RECONCILE_BUDGET: f64 = 3e8;
/// How many times as much a reconcile costs where it cannot.
const COST_WITHOUT_SKIPPING: f64 = 10.0;
/// A batch that is over the budget is sampled, but keeps at least this many points.
const MIN_BATCH: usize = 20;

#[derive(Debug, Clone, Serialize)]
pub struct Fit {
    pub before: Timings,
    pub after: Timings,
    pub agreement_before: Agreement,
    /// How many sets of timings were simulated.
    pub tried: usize,
}

/// One point of the search. The fields that decide the readings come first, so that points which are neighbours in
/// sorted order can share the simulator's cached readings.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Timings {
    reading_interval: Seconds,
    reading_delay: Seconds,
    phase: Seconds,
    pending: Seconds,
    startup: Seconds,
}

/// One of the fields of [`Timings`].
#[derive(Debug, Clone, Copy)]
pub enum Parameter {
    Interval,
    Delay,
    Phase,
    Pending,
    Startup,
}

/// The values to try for each parameter, in seconds.
struct Lattice {
    intervals: Vec<i64>,
    delays: Vec<i64>,
    phases: Vec<i64>,
    pendings: Vec<i64>,
    startups: Vec<i64>,
}

struct Search<'a> {
    scenario: &'a Scenario,
    recorded: &'a Curve,
    progress: &'a dyn Progress,
    /// A model for each reading interval. The interval also decides whether a reading is a mean, so it cannot simply
    /// be set in a model, as the other timings can.
    models: BTreeMap<Seconds, Model>,
    given: Timings,
    tried: BTreeMap<Timings, Agreement>,
}

pub fn fit(scenario: &Scenario, recorded: &Curve, progress: &dyn Progress) -> Result<Fit> {
    let given = Timings::of(&scenario.model);
    let sync_period = scenario
        .model
        .workload
        .timing
        .sync_period
        .min(scenario.demand().end());
    let fine = Lattice::fine(sync_period);
    let coarse = Lattice::coarse(sync_period, given);
    let mut models = BTreeMap::new();
    for &interval in fine.intervals.iter().chain([&given.reading_interval.0]) {
        let varied = scenario.with(&[Interval.set_to(Seconds(interval))])?;
        models.insert(Seconds(interval), varied.model);
    }
    let mut search = Search {
        scenario,
        recorded,
        progress,
        models,
        given,
        tried: BTreeMap::new(),
    };

    search.try_all(vec![given]);
    search.try_all(fine.vary(given, &[Delay, Startup]));
    search.try_all(coarse.vary(given, &Parameter::ALL));
    let singly: &[&[Parameter]] = &[&[Phase], &[Delay], &[Startup], &[Pending], &[Interval]];
    for start in search.ranking().into_iter().take(REFINED_POINTS) {
        search.refine(start, singly, &fine);
    }
    // Some timings offset each other, so that changing either one alone does not improve the fit.
    let in_pairs: &[&[Parameter]] = &[
        &[Delay, Startup],
        &[Pending, Startup],
        &[Interval, Delay],
        &[Phase, Delay],
    ];
    search.refine(search.best(), in_pairs, &fine);

    Ok(Fit {
        before: given,
        after: search.best(),
        agreement_before: search.tried[&given],
        tried: search.tried.len(),
    })
}

impl Fit {
    pub fn overrides(&self) -> Vec<Override> {
        Parameter::ALL
            .map(|parameter| parameter.set_to(self.after.get(parameter)))
            .into()
    }
}

impl Search<'_> {
    /// Moves to the best point along each group of parameters in turn, until a round brings no change.
    fn refine(&mut self, mut best: Timings, groups: &[&[Parameter]], lattice: &Lattice) {
        for _ in 0..MAX_REFINING_ROUNDS {
            let start = best;
            for parameters in groups {
                let neighbours = lattice.vary(best, parameters);
                self.try_all(neighbours.clone());
                for neighbour in neighbours {
                    if self.tried.contains_key(&neighbour) && self.rank(neighbour) < self.rank(best)
                    {
                        best = neighbour;
                    }
                }
            }
            if best == start {
                break;
            }
        }
    }

    /// Simulates those of `points` that are new, or an even sample of them if that would take too long.
    fn try_all(&mut self, mut points: Vec<Timings>) {
        let is_exact = |agreement: &Agreement| agreement.mean_absolute_error == 0.0;
        if self.tried.values().any(is_exact) {
            return;
        }
        points.retain(|point| !self.tried.contains_key(point));
        points.sort_unstable();
        let stride = self.affordable_stride(points.len());
        let sample: Vec<Timings> = points.into_iter().step_by(stride).collect();
        self.progress.begin("timings", sample.len());
        let agreements: Vec<_> = sample
            .par_iter()
            .map_init(Simulator::default, |simulator, &timings| {
                self.progress.advance(1);
                (timings, self.agreement(simulator, timings))
            })
            .collect();
        self.tried.extend(agreements);
    }

    fn affordable_stride(&self, points: usize) -> usize {
        let model = &self.scenario.model;
        let mut cost_per_run = model
            .workload
            .timing
            .reconciles(self.scenario.demand().end()) as f64;
        if !model.skips_decisions() {
            cost_per_run *= COST_WITHOUT_SKIPPING;
        }
        let stride = (points as f64 * cost_per_run / RECONCILE_BUDGET).ceil() as usize;
        stride.min(points / MIN_BATCH).max(1)
    }

    fn agreement(&self, simulator: &mut Simulator, timings: Timings) -> Agreement {
        let demand = self.scenario.demand();
        let mut model = self.models[&timings.reading_interval].clone();
        model.workload.timing.reading_delay = timings.reading_delay;
        model.workload.timing.phase = timings.phase;
        model.workload.pending = timings.pending;
        model.workload.startup = timings.startup;
        let timeline = simulator.outcome(&model, demand).timeline;
        Agreement::of(&timeline.replicas, self.recorded, demand.end())
    }

    /// Every point that was tried, the best first.
    fn ranking(&self) -> Vec<Timings> {
        let mut points: Vec<Timings> = self.tried.keys().copied().collect();
        points.sort_by_cached_key(|&point| self.rank(point));
        points
    }

    fn best(&self) -> Timings {
        self.ranking()[0]
    }

    /// Lower is better: the smallest error, then the fewest changes to the given timings, then the smallest changes.
    fn rank(&self, point: Timings) -> impl Ord + use<> {
        // The error is never negative, and such floats are ordered as their bits are.
        let error = self.tried[&point].mean_absolute_error.to_bits();
        let distances = Parameter::ALL
            .map(|parameter| (point.get(parameter) - self.given.get(parameter)).0.abs());
        let changed = distances.iter().filter(|&&distance| distance > 0).count();
        (error, changed, distances.iter().sum::<i64>())
    }
}

impl Lattice {
    fn fine(sync_period: Seconds) -> Self {
        Self {
            intervals: vec![5, 10, 15, 20, 30, 45, 60, 90, 120],
            delays: (0..=180).step_by(5).collect(),
            phases: phases(sync_period, (sync_period.0 / 90).max(1)),
            pendings: (0..=120).step_by(5).collect(),
            startups: (0..=300)
                .step_by(5)
                .chain((330..=600).step_by(30))
                .collect(),
        }
    }

    fn coarse(sync_period: Seconds, given: Timings) -> Self {
        Self {
            intervals: vec![15, 30, 60],
            delays: vec![0, 10, 20, 30, 45, 60, 90],
            phases: phases(sync_period, (sync_period.0 / 18).max(5)),
            pendings: vec![given.pending.0],
            startups: vec![0, 10, 20, 30, 45, 60, 90, 120, 180],
        }
    }

    /// Every combination of the values of `parameters`, with the others as in `centre`.
    fn vary(&self, centre: Timings, parameters: &[Parameter]) -> Vec<Timings> {
        let mut points = vec![centre];
        for &parameter in parameters {
            let mut varied = Vec::new();
            for point in points {
                for &value in self.values(parameter) {
                    varied.push(point.with(parameter, Seconds(value)));
                }
            }
            points = varied;
        }
        points
    }

    fn values(&self, parameter: Parameter) -> &[i64] {
        match parameter {
            Interval => &self.intervals,
            Delay => &self.delays,
            Phase => &self.phases,
            Pending => &self.pendings,
            Startup => &self.startups,
        }
    }
}

fn phases(sync_period: Seconds, step: i64) -> Vec<i64> {
    (0..sync_period.0).step_by(step as usize).collect()
}

impl Timings {
    fn of(model: &Model) -> Self {
        Self {
            reading_interval: model.workload.timing.reading_interval,
            reading_delay: model.workload.timing.reading_delay,
            phase: model.workload.timing.phase,
            pending: model.workload.pending,
            startup: model.workload.startup,
        }
    }

    pub fn get(mut self, parameter: Parameter) -> Seconds {
        *self.field(parameter)
    }

    fn with(mut self, parameter: Parameter, value: Seconds) -> Self {
        *self.field(parameter) = value;
        self
    }

    fn field(&mut self, parameter: Parameter) -> &mut Seconds {
        match parameter {
            Interval => &mut self.reading_interval,
            Delay => &mut self.reading_delay,
            Phase => &mut self.phase,
            Pending => &mut self.pending,
            Startup => &mut self.startup,
        }
    }
}

impl Parameter {
    pub const ALL: [Self; 5] = [Interval, Delay, Phase, Pending, Startup];

    /// Its path in a scenario file.
    pub fn key(self) -> &'static str {
        match self {
            Interval => "metrics.intervalSeconds",
            Delay => "metrics.delaySeconds",
            Phase => "controller.phaseSeconds",
            Pending => "pods.pendingSeconds",
            Startup => "pods.startupSeconds",
        }
    }

    fn set_to(self, value: Seconds) -> Override {
        (KeyPath::of(self.key()), value.0.into())
    }
}
