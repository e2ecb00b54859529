//! Every combination of some settings, simulated in parallel in the order that shares the most work.

use std::sync::Arc;

use rayon::prelude::*;
use serde::Deserialize;
use serde_json::Value;

use super::Progress;
use crate::base::decode::{Fault, decode_known};
use crate::base::document;
use crate::base::error::{Error, Result, error};
use crate::base::path::KeyPath;
use crate::base::words;
use crate::scenario::{Override, Scenario, SpecEditor, is_spec_path};
use crate::sim::{Demand, Model, Scores, Simulator};

/// Their scores take 680 MB.
pub const MAX_CONFIGURATIONS: usize = 5_000_000;
const MAX_AXES: usize = 200;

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
    /// In the order of simulation. Empty where the API server would refuse the configuration.
    scores: Vec<Scores>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Range {
    from: f64,
    to: f64,
    step: Option<f64>,
}

impl Axis {
    /// A list, an inclusive range, or one value.
    fn read(key: &str, written: &Value) -> Result<Self> {
        let values = match written {
            Value::Array(values) if values.is_empty() => return Err(error!("the list is empty")),
            Value::Array(values) => values.clone(),
            Value::Object(_) => {
                let help = "write a list, or {from: 40, to: 85, step: 5}";
                decode_known::<Range>(written)
                    .map_err(|fault| fault.error.help(help))?
                    .values()?
            }
            one => vec![one.clone()],
        };
        Ok(Self {
            key: key.to_owned(),
            path: key.parse()?,
            values,
        })
    }

    /// The simulator shares more work between neighbours that differ only on an axis of a higher rank.
    fn rank(&self) -> u8 {
        let has = |keys: &[&str]| keys.iter().any(|key| self.path.has_key(key));
        match () {
            () if !is_spec_path(&self.path) => 0,
            () if has(&["policies", "selectPolicy"]) => 4,
            () if has(&["minReplicas", "maxReplicas"]) => 3,
            () if has(&["stabilizationWindowSeconds"]) => 2,
            () => 1,
        }
    }
}

impl Range {
    fn values(&self) -> Result<Vec<Value>> {
        let (from, to, step) = (self.from, self.to, self.step.unwrap_or(1.0));
        if !(step > 0.0 && from <= to) {
            return Err(error!(
                "a range needs `from` at most `to`, and a `step` above 0"
            ));
        }
        let count = ((to - from) / step + 1e-9).floor() + 1.0;
        check_size(count)?;
        // Rounding keeps 0.1 + 0.2 from being written as 0.30000000000000004.
        let tidy = |value: f64| format!("{value:.12e}").parse().unwrap_or(value);
        Ok((0..count as usize)
            .map(|index| document::number(tidy(from + index as f64 * step)))
            .collect())
    }
}

fn check_size(size: f64) -> Result<()> {
    if size <= MAX_CONFIGURATIONS as f64 {
        return Ok(());
    }
    let (size, limit) = (
        words::number(size),
        words::number(MAX_CONFIGURATIONS as f64),
    );
    Err(
        error!("this makes {size} configurations, beyond the limit of {limit}")
            .help("take coarser steps, or fewer settings"),
    )
}

impl Grid {
    pub fn new(axes: Vec<Axis>) -> Self {
        let mut order: Vec<usize> = (0..axes.len()).collect();
        order.sort_by_key(|&axis| axes[axis].rank());
        Self { axes, order }
    }

    /// The scenario's `sweep` block.
    pub fn of(scenario: &Scenario) -> Result<Self> {
        let (mut axes, mut size) = (Vec::<Axis>::new(), 1.0);
        let whole = |error| {
            scenario
                .draft
                .blame(Fault::fatal(KeyPath::of("sweep"), error))
        };
        if scenario.settings().sweep.len() > MAX_AXES {
            return Err(whole(error!(
                "has more than the limit of {MAX_AXES} settings"
            )));
        }
        for (key, written) in &scenario.settings().sweep {
            let mut axis = Axis::read(key, written).map_err(|error| blame(scenario, key, error))?;
            size *= axis.values.len() as f64;
            // Past the limit only the size is still wanted.
            axis.values.truncate(if size > MAX_CONFIGURATIONS as f64 {
                0
            } else {
                usize::MAX
            });
            axis.values.shrink_to_fit();
            axes.push(axis);
        }
        check_size(size).map_err(whole)?;
        Ok(Self::new(axes))
    }

    pub fn size(&self) -> usize {
        self.axes.iter().map(|axis| axis.values.len()).product()
    }

    /// The position on each axis of the `number`th combination, where `order` goes from the slowest to the fastest.
    fn positions(
        &self,
        mut number: usize,
        order: impl DoubleEndedIterator<Item = usize>,
    ) -> Vec<usize> {
        let mut positions = vec![0; self.axes.len()];
        for axis in order.rev() {
            let length = self.axes[axis].values.len();
            (positions[axis], number) = (number % length, number / length);
        }
        positions
    }

    pub fn choice(&self, configuration: usize) -> Vec<usize> {
        self.positions(configuration, 0..self.axes.len())
    }

    pub fn overrides(&self, configuration: usize) -> Vec<Override> {
        self.axes
            .iter()
            .zip(self.choice(configuration))
            .map(|(axis, at)| (axis.path.clone(), axis.values[at].clone()))
            .collect()
    }

    /// `score` is given each valid configuration's model and demand.
    pub fn run<F>(self, scenario: &Scenario, progress: &dyn Progress, score: F) -> Result<Results>
    where
        F: Fn(&mut Simulator, Model, &Arc<Demand>) -> Scores + Sync,
    {
        let spec_paths = self
            .axes
            .iter()
            .map(|axis| &axis.path)
            .filter(|path| is_spec_path(path));
        let editor = SpecEditor::new(&scenario.spec, spec_paths)
            .map_err(|fault| blame(scenario, &fault.path.to_string(), fault.error))?;
        let worker = || Worker {
            grid: &self,
            base: scenario,
            editor: &editor,
            varied: None,
        };
        // A mistake in a value shows before the long part starts.
        for (index, axis) in self.axes.iter().enumerate() {
            let (mut worker, mut choice) = (worker(), vec![0; self.axes.len()]);
            for at in (0..axis.values.len())
                .take(50)
                .chain([axis.values.len() - 1])
            {
                choice[index] = at;
                worker.model(&choice)?;
            }
        }
        let size = self.size();
        let alike: usize = self
            .axes
            .iter()
            .filter(|axis| axis.rank() >= 3)
            .map(|axis| axis.values.len())
            .product();
        let chunk = if alike * 16 <= size {
            alike * (size / 512 / alike).max(1)
        } else {
            size.div_ceil(16)
        };
        let mut scores = vec![Scores::EMPTY; size];
        progress.begin("configurations", size);
        // Threads take chunks one at a time, since some regions of a grid cost many times more than others.
        let failures = scores.chunks_mut(chunk).enumerate().par_bridge().map_init(
            || (worker(), Simulator::default()),
            |(worker, simulator), (index, scores)| {
                for (slot, number) in scores.iter_mut().zip(index * chunk..) {
                    match worker.model(&self.positions(number, self.order.iter().copied())) {
                        Ok(Some((model, demand))) => *slot = score(simulator, model, &demand),
                        Ok(None) => {}
                        Err(error) => return Some((number, error)),
                    }
                }
                progress.advance(scores.len());
                None
            },
        );
        if let Some((_, first)) = failures.flatten().min_by_key(|failure| failure.0) {
            return Err(first);
        }
        Ok(Results { grid: self, scores })
    }
}

fn blame(scenario: &Scenario, key: &str, error: Error) -> Error {
    scenario
        .draft
        .blame(Fault::fatal(KeyPath::of("sweep").key(key), error))
}

struct Worker<'a> {
    grid: &'a Grid,
    base: &'a Scenario,
    editor: &'a SpecEditor,
    /// The scenario for the last positions on the axes that lie outside the spec.
    varied: Option<(Vec<usize>, Scenario)>,
}

impl Worker<'_> {
    /// None if the API server would refuse it.
    fn model(&mut self, choice: &[usize]) -> Result<Option<(Model, Arc<Demand>)>> {
        let chosen = |in_spec: bool| {
            self.grid
                .axes
                .iter()
                .zip(choice)
                .filter(move |(axis, _)| is_spec_path(&axis.path) == in_spec)
        };
        let outside: Vec<usize> = chosen(false).map(|(_, &at)| at).collect();
        if !outside.is_empty()
            && self
                .varied
                .as_ref()
                .is_none_or(|varied| varied.0 != outside)
        {
            let overrides: Vec<_> = chosen(false)
                .map(|(axis, &at)| (axis.path.clone(), axis.values[at].clone()))
                .collect();
            self.varied = Some((outside, self.base.with(&overrides)?));
        }
        let spec = self
            .editor
            .apply(chosen(true).map(|(axis, &at)| &axis.values[at]))
            .map_err(|fault| {
                let path = KeyPath::of(self.base.spec.keys().prefix).join(&fault.path);
                let axis = self.grid.axes.iter().find(|axis| {
                    axis.path.0.starts_with(&path.0) || path.0.starts_with(&axis.path.0)
                });
                blame(
                    self.base,
                    &axis.map_or_else(|| path.to_string(), |axis| axis.key.clone()),
                    fault.error,
                )
            })?;
        let scenario = self.varied.as_ref().map_or(self.base, |varied| &varied.1);
        spec.refusal()
            .is_none()
            .then(|| scenario.model_of(&spec))
            .transpose()
    }
}

impl Results {
    /// None if the API server would refuse that configuration.
    pub fn get(&self, configuration: usize) -> Option<&Scores> {
        let (grid, choice) = (&self.grid, self.grid.choice(configuration));
        let number = grid.order.iter().fold(0, |number, &axis| {
            number * grid.axes[axis].values.len() + choice[axis]
        });
        Some(&self.scores[number]).filter(|scores| scores.iter().next().is_some())
    }

    /// The configurations that were simulated, in order.
    pub fn iter(&self) -> impl Iterator<Item = (usize, &Scores)> {
        (0..self.scores.len())
            .filter_map(|configuration| Some((configuration, self.get(configuration)?)))
    }
}
