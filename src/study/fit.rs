//! Searches for the timings that a user rarely knows, so that the simulation follows a recording.

use std::collections::BTreeMap;

use rayon::prelude::*;

use super::Progress;
use super::backtest::Agreement;
use crate::base::error::Result;
use crate::base::path::KeyPath;
use crate::base::units::Seconds;
use crate::scenario::{Override, Scenario};
use crate::sim::{Curve, Model, Simulator};

/// Those that decide the readings come first, so that neighbours in sorted order share them.
pub const KEYS: [&str; 5] = [
    "metrics.intervalSeconds",
    "metrics.delaySeconds",
    "controller.phaseSeconds",
    "pods.pendingSeconds",
    "pods.startupSeconds",
];
const INTERVAL: usize = 0;
const DELAY: usize = 1;
const PHASE: usize = 2;
const PENDING: usize = 3;
const STARTUP: usize = 4;

/// How many of the lattice's best points are refined.
const SEEDS: usize = 6;
/// Reconciles that one stage may simulate, counting a skipped one as a tenth.
const BUDGET: f64 = 3e8;

/// A value for each of [`KEYS`].
type Point = [i64; 5];

#[derive(Debug, Clone)]
pub struct Fit {
    pub before: Point,
    pub after: Point,
    pub agreement_before: Agreement,
    pub tried: usize,
}

impl Fit {
    pub fn overrides(&self) -> Vec<Override> {
        KEYS.iter()
            .zip(self.after)
            .map(|(key, value)| (KeyPath::of(key), value.into()))
            .collect()
    }
}

struct Search<'a> {
    scenario: &'a Scenario,
    recorded: &'a Curve,
    progress: &'a dyn Progress,
    /// By reading interval, which also decides whether a reading is a mean.
    models: BTreeMap<i64, Model>,
    start: Point,
    tried: BTreeMap<Point, Agreement>,
}

pub fn fit(scenario: &Scenario, recorded: &Curve, progress: &dyn Progress) -> Result<Fit> {
    let (model, end) = (&scenario.model, scenario.demand().end());
    let (timing, period) = (model.timing, model.timing.sync_period.0.min(end.0));
    let start = [
        timing.reading_interval,
        timing.reading_delay,
        timing.phase,
        model.pending,
        model.startup,
    ]
    .map(|own| own.0);
    let steps = |to: i64, step: i64| (0..=to).step_by(step.max(1) as usize);
    let fine: [Vec<i64>; 5] = [
        vec![5, 10, 15, 20, 30, 45, 60, 90, 120],
        steps(180, 5).collect(),
        steps(period - 1, period / 90).collect(),
        steps(120, 5).collect(),
        steps(300, 5).chain((330..=600).step_by(30)).collect(),
    ];
    let coarse: [Vec<i64>; 5] = [
        vec![15, 30, 60],
        vec![0, 10, 20, 30, 45, 60, 90],
        steps(period - 1, (period / 18).max(5)).collect(),
        vec![start[PENDING]],
        vec![0, 10, 20, 30, 45, 60, 90, 120, 180],
    ];
    let model_for = |&interval: &i64| {
        Ok((
            interval,
            scenario
                .with(&[(KeyPath::of(KEYS[INTERVAL]), interval.into())])?
                .model,
        ))
    };
    let models = fine[INTERVAL]
        .iter()
        .chain([&start[INTERVAL]])
        .map(model_for)
        .collect::<Result<_>>()?;
    let mut search = Search {
        scenario,
        recorded,
        progress,
        models,
        start,
        tried: BTreeMap::new(),
    };
    search.visit(vec![start]);
    search.visit(around(start, &[DELAY, STARTUP], &fine));
    search.visit(around(start, &[INTERVAL, DELAY, PHASE, STARTUP], &coarse));
    for seed in search
        .ranked(search.tried.keys().copied().collect())
        .into_iter()
        .take(SEEDS)
    {
        search.descend(
            seed,
            &[&[PHASE], &[DELAY], &[STARTUP], &[PENDING], &[INTERVAL]],
            &fine,
        );
    }
    // Timings offset each other in pairs, where no single one improves the fit.
    search.descend(
        search.best(),
        &[
            &[DELAY, STARTUP],
            &[PENDING, STARTUP],
            &[INTERVAL, DELAY],
            &[PHASE, DELAY],
        ],
        &fine,
    );
    Ok(Fit {
        before: start,
        after: search.best(),
        agreement_before: search.tried[&start],
        tried: search.tried.len(),
    })
}

/// Every combination of the values of these keys, with the others as in `centre`.
fn around(centre: Point, keys: &[usize], values: &[Vec<i64>; 5]) -> Vec<Point> {
    keys.iter().fold(vec![centre], |points, &key| {
        let vary = |mut point: Point| {
            values[key].iter().map(move |&value| {
                point[key] = value;
                point
            })
        };
        points.into_iter().flat_map(vary).collect()
    })
}

impl Search<'_> {
    fn visit(&mut self, mut points: Vec<Point>) {
        // Once the recording is reproduced there is nothing left to find.
        if self
            .tried
            .values()
            .any(|own| own.mean_absolute_error == 0.0)
        {
            return;
        }
        let (model, demand) = (&self.scenario.model, self.scenario.demand());
        let cost = model.timing.reconciles(demand.end()) as f64
            * if model.has_live_inputs() { 10.0 } else { 1.0 };
        points.retain(|point| !self.tried.contains_key(point));
        points.sort_unstable();
        let stride = (points.len() as f64 * cost / BUDGET)
            .ceil()
            .clamp(1.0, (points.len() / 20).max(1) as f64);
        let points: Vec<Point> = points.into_iter().step_by(stride as usize).collect();
        self.progress.begin("timings", points.len());
        let found = points
            .par_iter()
            .map_init(Simulator::default, |simulator, &point| {
                let mut model = self.models[&point[INTERVAL]].clone();
                [
                    _,
                    model.timing.reading_delay,
                    model.timing.phase,
                    model.pending,
                    model.startup,
                ] = point.map(Seconds);
                self.progress.advance(1);
                (
                    point,
                    Agreement::of(
                        &simulator.timeline(&model, demand).1.replicas,
                        self.recorded,
                        demand.end(),
                    ),
                )
            });
        self.tried.extend(found.collect::<Vec<_>>());
    }

    /// The best first. Among equals, the one that departs least from what the user had.
    fn ranked(&self, mut points: Vec<Point>) -> Vec<Point> {
        let key = |point: &Point| {
            let distances = point
                .iter()
                .zip(self.start)
                .map(|(own, start)| (own - start).abs());
            (
                self.tried[point].mean_absolute_error.to_bits(),
                distances.clone().filter(|&own| own > 0).count(),
                distances.sum::<i64>(),
            )
        };
        points.retain(|point| self.tried.contains_key(point));
        points.sort_by_cached_key(key);
        points
    }

    fn best(&self) -> Point {
        self.ranked(self.tried.keys().copied().collect())[0]
    }

    fn descend(&mut self, mut point: Point, moves: &[&[usize]], values: &[Vec<i64>; 5]) {
        for _round in 0..4 {
            let from = point;
            for keys in moves {
                let neighbours = around(point, keys, values);
                self.visit(neighbours.clone());
                point = self.ranked([vec![point], neighbours].concat())[0];
            }
            if point == from {
                break;
            }
        }
    }
}
