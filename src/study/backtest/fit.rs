//! Searches for the timings that a user rarely knows, so that the simulation follows a recording.
//!
//! The search tries a coarse lattice, refines its best points one timing at a time, and then refines the best of all
//! two timings at a time. It runs first with the timings that the scenario states held fixed, and then with all of them
//! free. A stated timing is changed only for a clear gain.

use std::collections::BTreeMap;

use rayon::prelude::*;
use serde::Serialize;

use self::Parameter::{Delay, Interval, Pending, Phase, Startup};
use crate::autoscaler::{Model, Simulator};
use crate::base::error::Result;
use crate::base::path::KeyPath;
use crate::base::units::Seconds;
use crate::scenario::{Override, Scenario};
use crate::sim::Curve;
use crate::study::Progress;
use crate::study::recording::agreement::Agreement;

/// How many of the lattice's best points are refined.
const REFINED_POINTS: usize = 6;
const MAX_REFINING_ROUNDS: usize = 4;
/// The reconciles that one batch of points may take, where the simulator can skip.
const RECONCILE_BUDGET: f64 = 3e8;
/// How many times as much a reconcile costs where it cannot.
const COST_WITHOUT_SKIPPING: f64 = 10.0;
/// A batch that is over the budget is sampled, but keeps at least this many points.
const MIN_BATCH: usize = 20;
/// Changing a stated timing must lower the error by this share, and by this many replicas.
const CLEAR_GAIN_SHARE: f64 = 0.1;
const CLEAR_GAIN_REPLICAS: f64 = 0.01;

#[derive(Debug, Clone, Serialize)]
pub struct Fit {
    pub before: Timings,
    pub after: Timings,
    pub agreement_before: Agreement,
    /// The timings that the scenario states, and that stay as they are.
    pub kept: Vec<Parameter>,
    /// How much lower the error would be with any timings.
    pub forgone_gain: f64,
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
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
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
    /// The parameters that are not varied for now.
    fixed: Vec<Parameter>,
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
    let mut stated = Parameter::ALL.to_vec();
    stated.retain(|parameter| parameter.is_stated(scenario));
    let mut search = Search {
        scenario,
        recorded,
        progress,
        models,
        given,
        fixed: stated.clone(),
        tried: BTreeMap::new(),
    };

    search.explore(&coarse, &fine);
    let mut after = search.best();
    if !stated.is_empty() {
        let clear_gain = CLEAR_GAIN_REPLICAS.max(CLEAR_GAIN_SHARE * search.error(after));
        search.fixed.clear();
        search.explore(&coarse, &fine);
        after = search.best_keeping(&stated, clear_gain);
    }

    let mut kept = stated;
    kept.retain(|&parameter| after.get(parameter) == given.get(parameter));
    Ok(Fit {
        before: given,
        after,
        agreement_before: search.tried[&given],
        kept,
        forgone_gain: search.error(after) - search.error(search.best()),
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
    fn explore(&mut self, coarse: &Lattice, fine: &Lattice) {
        let given = self.given;
        self.try_all(vec![given]);
        self.try_all(fine.vary(given, &self.free(&[Delay, Startup])));
        self.try_all(coarse.vary(given, &self.free(&Parameter::ALL)));
        let singly: &[&[Parameter]] = &[&[Phase], &[Delay], &[Startup], &[Pending], &[Interval]];
        for start in self.ranking().into_iter().take(REFINED_POINTS) {
            self.refine(start, singly, fine);
        }
        // Some timings offset each other, so that changing either one alone does not improve the fit.
        let in_pairs: &[&[Parameter]] = &[
            &[Delay, Startup],
            &[Pending, Startup],
            &[Interval, Delay],
            &[Phase, Delay],
        ];
        self.refine(self.best(), in_pairs, fine);
    }

    fn free(&self, parameters: &[Parameter]) -> Vec<Parameter> {
        let mut free = parameters.to_vec();
        free.retain(|parameter| !self.fixed.contains(parameter));
        free
    }

    /// The best point, where each stated timing that it changes counts as `clear_gain` more error.
    fn best_keeping(&mut self, stated: &[Parameter], clear_gain: f64) -> Timings {
        // The best point of all may owe its gain to only some of its changes.
        let mut restored = vec![self.best()];
        for &parameter in stated {
            for point in restored.clone() {
                restored.push(point.with(parameter, self.given.get(parameter)));
            }
        }
        self.simulate(restored);

        let cost = |point: Timings| {
            let is_changed =
                |parameter: &&Parameter| point.get(**parameter) != self.given.get(**parameter);
            self.error(point) + clear_gain * stated.iter().filter(is_changed).count() as f64
        };
        let ranking = self.ranking().into_iter();
        ranking
            .min_by(|&first, &second| cost(first).total_cmp(&cost(second)))
            .unwrap_or(self.given)
    }

    fn error(&self, point: Timings) -> f64 {
        self.tried[&point].mean_absolute_error
    }

    /// Moves to the best point along each group of parameters in turn, until a round brings no change.
    fn refine(&mut self, mut best: Timings, groups: &[&[Parameter]], lattice: &Lattice) {
        for _ in 0..MAX_REFINING_ROUNDS {
            let start = best;
            for parameters in groups {
                let neighbours = lattice.vary(best, &self.free(parameters));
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

    /// Does nothing once a point fits exactly.
    fn try_all(&mut self, points: Vec<Timings>) {
        let is_exact = |agreement: &Agreement| agreement.mean_absolute_error == 0.0;
        if !self.tried.values().any(is_exact) {
            self.simulate(points);
        }
    }

    /// Simulates those of `points` that are new, or an even sample of them if that would take too long.
    fn simulate(&mut self, mut points: Vec<Timings>) {
        points.retain(|point| !self.tried.contains_key(point));
        if points.is_empty() {
            return;
        }
        points.sort_unstable();
        points.dedup();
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
        Agreement::of(&timeline.replicas, self.recorded, &self.scenario.load)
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
        let error = self.error(point).to_bits();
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

    /// Whether the user or a measurement gave it, so that it is more than a default.
    fn is_stated(self, scenario: &Scenario) -> bool {
        let settings = scenario.settings();
        match self {
            Interval => settings.metrics.interval_seconds.is_some(),
            Delay => settings.metrics.delay_seconds.is_some(),
            Phase => settings.controller.phase_seconds.is_some(),
            Pending => settings.pods.pending_seconds.is_some(),
            Startup => {
                settings.pods.startup_seconds.is_some() || scenario.pod.startup_follows_probes()
            }
        }
    }

    fn set_to(self, value: Seconds) -> Override {
        (KeyPath::of(self.key()), value.0.into())
    }
}
