//! Replays one scenario with one set of changes after another, each beside today's settings.

mod conditions;
mod controls;

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

pub use self::conditions::Conditions;
pub use self::controls::{Control, Direction, Input, Probe, Slider, Subject, Unit};

use super::explain::{self, Explanation};
use super::run::{Detail, Run};
use super::tune::{Options, Tuning, resize};
use crate::base::error::{Error, Result, error};
use crate::base::path::KeyPath;
use crate::base::units::Seconds;
use crate::kube::workload::pod::Resource;
use crate::scenario::{Override, Scenario};
use crate::sim::Scores;

/// Enough for today's run, a pinned one and the latest few.
const KEPT_RUNS: usize = 6;
/// What a refusal names when the factor on the load is at fault.
pub const LOAD_CONTROL: &str = "load";

/// What to replay.
#[derive(Debug, Clone, Default)]
pub struct Trial {
    pub changes: Vec<Override>,
    pub conditions: Conditions,
}

/// Why a trial cannot be replayed.
#[derive(Debug)]
pub struct Refusal {
    /// The path of the control that would mend it, if there is one.
    pub control: Option<String>,
    pub error: Error,
}

/// A scenario with its results, each of which is worked out when it is first needed.
#[derive(Debug)]
pub struct Simulated {
    /// What makes this scenario out of today's.
    pub overrides: Vec<Override>,
    pub scenario: Scenario,
    scores: OnceLock<Scores>,
    run: OnceLock<Run>,
}

/// Two runs under the same conditions.
#[derive(Debug)]
pub struct Comparison {
    pub today: Arc<Simulated>,
    pub changed: Arc<Simulated>,
}

pub struct Explorer {
    pub today: Scenario,
    pub controls: Vec<Control>,
    /// Changes from the command line or from `tune`, which need no control.
    trusted: Mutex<Vec<Override>>,
    /// The most recently used comes first.
    runs: Mutex<VecDeque<Arc<Simulated>>>,
    /// A search takes every core, so they take turns.
    search: Mutex<()>,
}

impl From<Error> for Refusal {
    fn from(error: Error) -> Self {
        Self {
            control: None,
            error,
        }
    }
}

impl Explorer {
    /// Fails if the `given` changes cannot be made.
    pub fn new(today: Scenario, given: Vec<Override>) -> Result<Self> {
        today.with(&given)?;
        today.check_kept_paths()?;
        Ok(Self {
            controls: Control::all(&today),
            today,
            trusted: Mutex::new(given),
            runs: Mutex::default(),
            search: Mutex::default(),
        })
    }

    pub fn compare(&self, trial: &Trial) -> Result<Comparison, Refusal> {
        for change in &trial.changes {
            self.check_is_offered(change)?;
        }
        let today = self.today_under(&trial.conditions)?;
        let mut changes = Vec::new();
        let resizes = |(path, _): &Override| path.has_key("requests") || path.has_key("limits");
        if trial.changes.iter().any(resizes) {
            let pinned = |resource| resize::pinned_signal(&today.scenario, resource);
            changes.extend(Resource::BOTH.into_iter().filter_map(pinned));
        }
        changes.extend_from_slice(&trial.changes);
        let overrides = [&today.overrides[..], &changes[..]].concat();
        let changed = self.simulate(overrides, || today.scenario.with(&changes));
        let changed = changed.map_err(|error| Refusal {
            control: culprit(&today.scenario, &trial.changes).map(KeyPath::to_string),
            error,
        })?;
        check_limits(&today.scenario, &changed.scenario, &trial.changes)?;
        Ok(Comparison { today, changed })
    }

    /// Tunes today's settings under these conditions.
    pub fn tune(&self, conditions: &Conditions) -> Result<Tuning, Refusal> {
        let today = self.today_under(conditions)?;
        let _turn = lock(&self.search);
        let tuning = Tuning::with_options(&today.scenario, &Options::default(), None, &())?;
        lock(&self.trusted).extend_from_slice(&tuning.changes);
        Ok(tuning)
    }

    /// Other keys could name a file, or make a run take hours.
    fn check_is_offered(&self, change: &Override) -> Result<(), Refusal> {
        let path = change.0.to_string();
        let has_control = self.controls.iter().any(|control| control.path == path);
        if has_control || lock(&self.trusted).contains(change) {
            return Ok(());
        }
        Err(Refusal {
            error: error!("{path} cannot be changed from the page")
                .help("give it to `hpasim explore` with --set"),
            control: Some(path),
        })
    }

    fn today_under(&self, conditions: &Conditions) -> Result<Arc<Simulated>, Refusal> {
        let load = conditions.load_overrides(&self.today);
        let mut overrides = load.map_err(|error| Refusal {
            control: Some(LOAD_CONTROL.into()),
            error,
        })?;
        overrides.extend(conditions.disruption_overrides(&self.today)?);
        Ok(self.simulate(overrides.clone(), || self.today.with(&overrides))?)
    }

    /// The kept run with these overrides, or else a new one of `scenario`.
    fn simulate(
        &self,
        overrides: Vec<Override>,
        scenario: impl FnOnce() -> Result<Scenario>,
    ) -> Result<Arc<Simulated>> {
        let kept = lock(&self.runs)
            .iter()
            .find(|run| run.overrides == overrides)
            .cloned();
        let run = match kept {
            Some(run) => run,
            None => Arc::new(Simulated {
                overrides,
                scenario: scenario()?,
                scores: OnceLock::new(),
                run: OnceLock::new(),
            }),
        };
        let mut runs = lock(&self.runs);
        runs.retain(|other| other.overrides != run.overrides);
        runs.push_front(Arc::clone(&run));
        runs.truncate(KEPT_RUNS);
        Ok(run)
    }
}

impl Simulated {
    /// From the fast engine alone, which is all that today's side needs.
    pub fn scores(&self) -> &Scores {
        self.scores.get_or_init(|| self.scenario.scores())
    }

    /// With every point of every curve, so that a zoom needs no replay.
    pub fn run(&self) -> &Run {
        self.run
            .get_or_init(|| Run::new(&self.scenario, Detail::Unthinned))
    }

    /// The last decision at or before that moment, or the run's first.
    pub fn decision(&self, moment: Seconds) -> Result<Explanation> {
        let first = self.scenario.model.workload.timing.phase;
        let moment = moment.max(first).min(self.scenario.demand().end());
        explain::at(&self.scenario, &format!("{moment}s"))
    }
}

/// The page's diff is made to be shipped, so it keeps to the limits that `tune` keeps to.
fn check_limits(today: &Scenario, changed: &Scenario, changes: &[Override]) -> Result<(), Refusal> {
    if let Some((path, _)) = changes.iter().find(|(path, _)| today.keeps(path)) {
        return Err(Refusal {
            control: Some(path.to_string()),
            error: error!("guardRails.keep holds {path}")
                .help("take it out of that list to try other values"),
        });
    }
    let maximum = changed.model.bounds().max;
    if let Some(ceiling) = changed.ceiling()
        && maximum > ceiling.highest_maximum.max(today.model.bounds().max)
    {
        let keys = changed.spec.keys();
        let error = error!("{maximum} pods and a rollout's surge are beyond {ceiling}");
        let help = format!(
            "stay within {}, or raise that limit to {}",
            ceiling.highest_maximum,
            ceiling.needed_for(maximum)
        );
        return Err(Refusal {
            control: Some(format!("{}.{}", keys.prefix, keys.max)),
            error: error.help(help),
        });
    }
    Ok(())
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// The last of the changes without which the others are accepted.
fn culprit<'a>(today: &Scenario, changes: &'a [Override]) -> Option<&'a KeyPath> {
    let mut paths = changes.iter().rev().map(|(path, _)| path);
    paths.find(|&suspect| {
        let mut others = changes.to_vec();
        others.retain(|(path, _)| path != suspect);
        today.with(&others).is_ok()
    })
}
