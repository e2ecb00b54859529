//! Every combination of some settings, simulated in parallel in the order that shares the most work.

use std::sync::Arc;

use rayon::prelude::*;
use serde::Deserialize;
use serde_json::Value;

use crate::autoscaler::Model;
use crate::base::decode::{Fault, decode_known};
use crate::base::document;
use crate::base::error::{Error, ErrorKind, Result, error};
use crate::base::path::KeyPath;
use crate::base::words;
use crate::scenario::{Override, Scenario, SpecCursor, SpecVariants, Stage, is_spec_path};
use crate::sim::{Demand, Score, Scores};
use crate::study::Progress;

/// Their scores take about 1 GB.
pub const MAX_CONFIGURATIONS: usize = 5_000_000;
const MAX_AXES: usize = 200;
/// How many of each axis's first values are tried before the simulations start.
const VALUES_TRIED_FIRST: usize = 50;
/// A grid is cut into at least this many chunks, so that every thread has work.
const FEWEST_CHUNKS: usize = 16;
/// A large grid is cut into about this many.
const USUAL_CHUNKS: usize = 512;

/// One setting, and the values that it takes.
#[derive(Debug, Clone)]
pub struct Axis {
    /// As the user wrote it.
    pub key: String,
    pub path: KeyPath,
    pub values: Vec<Value>,
}

/// Configurations are numbered with the last axis varying fastest.
#[derive(Debug, Clone)]
pub struct Grid {
    pub axes: Vec<Axis>,
    /// The axes from the slowest to the fastest, as they are simulated.
    order: Vec<usize>,
}

/// The scores of a grid's configurations.
#[derive(Debug)]
pub struct Results {
    pub grid: Grid,
    /// In the order of simulation. Empty for a configuration that is invalid or was left out.
    scores: Vec<Scores>,
    /// For each axis, how far apart its neighbouring values are in `scores`.
    strides: Vec<usize>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct SteppedRange {
    from: f64,
    to: f64,
    step: Option<f64>,
}

/// An axis's values as they are written. A range is not spelt out until the grid's size is known.
enum Values<'a> {
    Listed(&'a [Value]),
    Range(SteppedRange),
}

impl<'a> Values<'a> {
    /// A list, an inclusive range, or one value.
    fn read(written: &'a Value) -> Result<Self> {
        match written {
            Value::Array(values) if values.is_empty() => Err(error!("the list is empty")),
            Value::Array(values) => Ok(Self::Listed(values)),
            Value::Object(_) => SteppedRange::read(written).map(Self::Range),
            one => Ok(Self::Listed(std::slice::from_ref(one))),
        }
    }

    fn count(&self) -> f64 {
        match self {
            Self::Listed(values) => values.len() as f64,
            Self::Range(range) => range.count(),
        }
    }

    fn to_vec(&self) -> Vec<Value> {
        match self {
            Self::Listed(values) => values.to_vec(),
            Self::Range(range) => range.values(),
        }
    }
}

impl Axis {
    fn override_at(&self, position: usize) -> Override {
        (self.path.clone(), self.values[position].clone())
    }
}

impl SteppedRange {
    fn read(written: &Value) -> Result<Self> {
        let help = "write a list, or {from: 40, to: 85, step: 5}";
        let range: Self = decode_known(written).map_err(|fault| fault.error.help(help))?;
        if !(range.step() > 0.0 && range.from <= range.to) {
            return Err(error!(
                "a range needs `from` at most `to`, and a `step` above 0"
            ));
        }
        check_size(range.count())?;
        Ok(range)
    }

    fn step(&self) -> f64 {
        self.step.unwrap_or(1.0)
    }

    fn count(&self) -> f64 {
        // The margin keeps `to` in the range when the division falls just short of a whole number.
        ((self.to - self.from) / self.step() + 1e-9).floor() + 1.0
    }

    fn values(&self) -> Vec<Value> {
        // Rounding keeps 0.1 + 0.2 from being written as 0.30000000000000004.
        let tidy = |value: f64| format!("{value:.12e}").parse().unwrap_or(value);
        let value_at = |index| document::number(tidy(self.from + index as f64 * self.step()));
        (0..self.count() as usize).map(value_at).collect()
    }
}

fn check_size(size: f64) -> Result<()> {
    if size <= MAX_CONFIGURATIONS as f64 {
        return Ok(());
    }
    let size = words::number(size);
    let limit = words::number(MAX_CONFIGURATIONS as f64);
    Err(
        error!("this makes {size} configurations, beyond the limit of {limit}")
            .help("take coarser steps, or fewer settings")
            .of_kind(ErrorKind::Limit),
    )
}

impl Grid {
    /// The axes of the latest stages vary fastest, so that neighbouring runs share the most work.
    pub fn new(axes: Vec<Axis>) -> Self {
        let mut order: Vec<usize> = (0..axes.len()).collect();
        order.sort_by_key(|&axis| Stage::of(&axes[axis].path));
        Self { axes, order }
    }

    /// The scenario's `sweep` block.
    pub fn of(scenario: &Scenario) -> Result<Self> {
        let sweep = &scenario.settings().sweep;
        let blame_block = |error| {
            scenario
                .draft
                .blame(Fault::fatal(KeyPath::of("sweep"), error))
        };
        if sweep.len() > MAX_AXES {
            let error = error!("has more than the limit of {MAX_AXES} settings");
            return Err(blame_block(error.of_kind(ErrorKind::Limit)));
        }
        let mut unexpanded = Vec::new();
        let mut size = 1.0;
        for (key, written) in sweep {
            let blame_key = |error| blame(scenario, key, error);
            let values = Values::read(written).map_err(blame_key)?;
            let path: KeyPath = key.parse().map_err(blame_key)?;
            size *= values.count();
            unexpanded.push((key, path, values));
        }
        check_size(size).map_err(blame_block)?;
        let axes = unexpanded.into_iter().map(|(key, path, values)| Axis {
            key: key.clone(),
            path,
            values: values.to_vec(),
        });
        Ok(Self::new(axes.collect()))
    }

    pub fn size(&self) -> usize {
        self.axes.iter().map(|axis| axis.values.len()).product()
    }

    /// A configuration's position on each axis.
    pub fn choice(&self, configuration: usize) -> Vec<usize> {
        let mut choice = vec![0; self.axes.len()];
        self.locate(configuration, 0..self.axes.len(), &mut choice);
        choice
    }

    pub fn overrides(&self, configuration: usize) -> Vec<Override> {
        let chosen = self.axes.iter().zip(self.choice(configuration));
        chosen
            .map(|(axis, position)| axis.override_at(position))
            .collect()
    }

    /// Fills `choice` with the `number`th combination, where `order` lists the slowest axis first.
    fn locate(
        &self,
        mut number: usize,
        order: impl DoubleEndedIterator<Item = usize>,
        choice: &mut [usize],
    ) {
        for axis in order.rev() {
            let length = self.axes[axis].values.len();
            choice[axis] = number % length;
            number /= length;
        }
    }

    /// `score` is given its thread's simulators, and each valid configuration's model and demand. It
    /// returns None to leave the configuration out.
    pub fn run<S, F>(
        self,
        scenario: &Scenario,
        progress: &dyn Progress,
        score: F,
    ) -> Result<Results>
    where
        S: Default,
        F: Fn(&mut S, &Model, &Arc<Demand>) -> Option<Scores> + Sync,
    {
        let variants = self.compile(scenario)?;
        let new_worker = || Worker::new(&self, scenario, &variants);
        self.try_first_values(new_worker())?;

        let chunk_size = self.chunk_size();
        let mut scores = vec![Scores::EMPTY; self.size()];
        progress.begin("configurations", scores.len());
        // Threads take chunks one at a time, since some regions of a grid cost many times more than others.
        let chunks = scores.chunks_mut(chunk_size).enumerate().par_bridge();
        let failures = chunks.map_init(
            || (new_worker(), S::default()),
            |(worker, simulators), (index, chunk)| {
                let mut choice = vec![0; self.axes.len()];
                for (slot, number) in chunk.iter_mut().zip(index * chunk_size..) {
                    self.locate(number, self.order.iter().copied(), &mut choice);
                    match worker.model(&choice) {
                        Ok(Some((model, demand))) => {
                            *slot = score(simulators, &model, &demand).unwrap_or(Scores::EMPTY)
                        }
                        Ok(None) => {}
                        Err(error) => return Some((number, error)),
                    }
                }
                progress.advance(chunk.len());
                None
            },
        );
        // The earliest failure is the same for any number of threads.
        if let Some((_, error)) = failures.flatten().min_by_key(|&(number, _)| number) {
            return Err(error);
        }
        Ok(Results {
            strides: self.strides(),
            grid: self,
            scores,
        })
    }

    fn strides(&self) -> Vec<usize> {
        let mut strides = vec![0; self.axes.len()];
        let mut stride = 1;
        for &axis in self.order.iter().rev() {
            strides[axis] = stride;
            stride *= self.axes[axis].values.len();
        }
        strides
    }

    fn compile(&self, scenario: &Scenario) -> Result<SpecVariants<'_>> {
        let in_spec = self.axes.iter().filter(|axis| is_spec_path(&axis.path));
        let axes: Vec<_> = in_spec.map(|axis| (&axis.path, &axis.values[..])).collect();
        SpecVariants::new(&scenario.spec, &axes)
            .map_err(|fault| blame(scenario, &fault.path.to_string(), fault.error))
    }

    /// Shows a mistake in a value before the long part starts.
    fn try_first_values(&self, mut worker: Worker<'_>) -> Result<()> {
        for (index, axis) in self.axes.iter().enumerate() {
            let mut choice = vec![0; self.axes.len()];
            let last = axis.values.len() - 1;
            for position in (0..last.min(VALUES_TRIED_FIRST)).chain([last]) {
                choice[index] = position;
                worker.model(&choice)?;
            }
        }
        Ok(())
    }

    /// Runs that differ only in their bounds and rate policies share the most, so each such family
    /// stays in one chunk, if the grid has enough families.
    fn chunk_size(&self) -> usize {
        let late_axes = self
            .axes
            .iter()
            .filter(|axis| Stage::of(&axis.path) >= Stage::Bounds);
        let family_size: usize = late_axes.map(|axis| axis.values.len()).product();
        let families = self.size() / family_size;
        if families >= FEWEST_CHUNKS {
            family_size * (families / USUAL_CHUNKS).max(1)
        } else {
            self.size().div_ceil(FEWEST_CHUNKS)
        }
    }
}

fn blame(scenario: &Scenario, key: &str, error: Error) -> Error {
    scenario
        .draft
        .blame(Fault::fatal(KeyPath::of("sweep").key(key), error))
}

/// Makes one configuration's model after another, keeping what they have in common.
struct Worker<'a> {
    grid: &'a Grid,
    base: &'a Scenario,
    /// The indices of the axes within the autoscaler's spec, and of those outside it.
    spec_axes: Vec<usize>,
    scenario_axes: Vec<usize>,
    cursor: SpecCursor<'a>,
    /// The latest position on each of `spec_axes`.
    spec_positions: Vec<usize>,
    /// The scenario for the latest positions on `scenario_axes`, and those positions.
    varied: Option<Scenario>,
    varied_positions: Vec<usize>,
}

impl<'a> Worker<'a> {
    fn new(grid: &'a Grid, base: &'a Scenario, variants: &'a SpecVariants<'a>) -> Self {
        let (spec_axes, scenario_axes) =
            (0..grid.axes.len()).partition(|&axis| is_spec_path(&grid.axes[axis].path));
        Self {
            grid,
            base,
            spec_axes,
            scenario_axes,
            cursor: variants.cursor(),
            spec_positions: Vec::new(),
            varied: None,
            varied_positions: Vec::new(),
        }
    }

    /// None if the API server would refuse the configuration.
    fn model(&mut self, choice: &[usize]) -> Result<Option<(Model, Arc<Demand>)>> {
        self.vary_scenario(choice)?;
        self.spec_positions.clear();
        self.spec_positions
            .extend(self.spec_axes.iter().map(|&axis| choice[axis]));
        let scenario = self.varied.as_ref().unwrap_or(self.base);
        match self.cursor.move_to(&self.spec_positions) {
            Ok(Some(spec)) => scenario.model_of(spec).map(Some),
            Ok(None) => Ok(None),
            Err(fault) => Err(self.blame_axis(fault)),
        }
    }

    fn vary_scenario(&mut self, choice: &[usize]) -> Result<()> {
        let axes = self.scenario_axes.iter();
        let positions = axes.clone().map(|&axis| choice[axis]);
        if positions.clone().eq(self.varied_positions.iter().copied()) {
            return Ok(());
        }
        let overrides: Vec<_> = axes
            .map(|&axis| self.grid.axes[axis].override_at(choice[axis]))
            .collect();
        self.varied = Some(self.base.with(&overrides)?);
        self.varied_positions = positions.collect();
        Ok(())
    }

    /// Names the axis that set the field at fault.
    fn blame_axis(&self, fault: Fault) -> Error {
        let path = KeyPath::of(self.base.spec.keys().prefix).join(&fault.path);
        let sets_it =
            |axis: &&Axis| axis.path.0.starts_with(&path.0) || path.0.starts_with(&axis.path.0);
        match self.grid.axes.iter().find(sets_it) {
            Some(axis) => blame(self.base, &axis.key, fault.error),
            None => blame(self.base, &path.to_string(), fault.error),
        }
    }
}

impl Results {
    /// None if the API server would refuse that configuration, or it was left out.
    pub fn get(&self, configuration: usize) -> Option<&Scores> {
        let mut rest = configuration;
        let mut number = 0;
        for (axis, stride) in self.grid.axes.iter().zip(&self.strides).rev() {
            number += rest % axis.values.len() * stride;
            rest /= axis.values.len();
        }
        let scores = &self.scores[number];
        scores.iter().next().is_some().then_some(scores)
    }

    /// Whether any configuration has this score.
    pub fn have(&self, score: Score) -> bool {
        self.scores.iter().any(|scores| scores.get(score).is_some())
    }

    /// The configurations that were simulated, in order.
    pub fn iter(&self) -> impl Iterator<Item = (usize, &Scores)> {
        (0..self.scores.len())
            .filter_map(|configuration| Some((configuration, self.get(configuration)?)))
    }
}
