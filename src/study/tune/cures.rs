//! Changes outside the autoscaler that end an outage: a patient probe, a limit on waiting, or fewer retries.

use rayon::prelude::*;
use serde::Serialize;

use crate::base::error::Result;
use crate::base::path::KeyPath;
use crate::kube::edit::workload::{EditedWorkload, WorkloadChange};
use crate::scenario::Scenario;
use crate::sim::{ProbeRule, Requests, Score, Scores};
use crate::study::guard_rails::breaking_point::{BreakingCause, BreakingPoint};
use crate::study::guard_rails::deploy::TypicalPeak;
use crate::study::guard_rails::recovery::DOUBLING;
use crate::study::objectives::DEFAULT_FAILED_SHARE;

/// How long a probe may go on failing. A container that hangs is left for no longer than the last.
const PATIENCE_SECONDS: [u32; 5] = [60, 120, 180, 300, 600];
/// A cure of an outage in the trace prevents at least this share of the failures.
const LEAST_PREVENTED: f64 = 0.5;
/// A smaller change is preferred if it prevents this share of what the best of its kind does.
const NEARLY_AS_GOOD: f64 = 0.95;
/// A cure aims at a breaking point that is this many times higher, and is dropped below the second.
const WANTED_GAIN: f64 = 1.5;
const LEAST_GAIN: f64 = 1.1;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Lever {
    LivenessProbe,
    Retries,
    MaxWaiting,
    ReadinessProbe,
}

/// One setting, changed by as little as does the job.
#[derive(Debug, Serialize)]
pub struct Cure {
    pub lever: Lever,
    /// As `--set` takes it.
    pub setting: &'static str,
    /// None for no limit.
    pub old: Option<u32>,
    pub new: u32,
    #[serde(flatten)]
    pub effect: Effect,
    /// None unless it changes a probe that the manifests have.
    #[serde(skip)]
    pub patch: Option<EditedWorkload>,
}

#[derive(Debug, Serialize)]
#[serde(tag = "cures", rename_all = "snake_case")]
pub enum Effect {
    /// On the trace, with today's autoscaler.
    Outage { scores: Box<Scores> },
    /// At a typical peak, with the autoscaler that is advised.
    SuddenRise {
        before: BreakingPoint,
        after: BreakingPoint,
    },
}

/// A value for a lever, and the scenario that has it.
struct Step {
    value: u32,
    scenario: Scenario,
}

/// The cures of an outage in the trace, where today's settings have these scores.
pub fn of_outage(today: &Scenario, scores: &Scores) -> Result<Vec<Cure>> {
    let failed = scores.of(Score::FailedShare);
    let stated = today.settings().objectives.get(&Score::FailedShare);
    if failed <= stated.copied().unwrap_or(DEFAULT_FAILED_SHARE) {
        return Ok(Vec::new());
    }
    find(today, &Lever::ALL, |steps| {
        let all: Vec<Scores> = steps
            .par_iter()
            .map(|step| step.scenario.scores())
            .collect();
        let prevented = |scores: &Scores| 1.0 - scores.of(Score::FailedShare) / failed;
        let best = all.iter().map(prevented).fold(0.0, f64::max);
        let enough = LEAST_PREVENTED.max(NEARLY_AS_GOOD * best);
        let index = all.iter().position(|scores| prevented(scores) >= enough)?;
        let scores = Box::new(all[index]);
        Some((index, Effect::Outage { scores }))
    })
}

/// The changes that move the breaking point, which is `before`, of these settings.
pub fn of_sudden_rise(
    scenario: &Scenario,
    peak: &TypicalPeak,
    before: BreakingPoint,
) -> Result<Vec<Cure>> {
    if before.cause != Some(BreakingCause::Collapse) {
        return Ok(Vec::new());
    }
    let trial = scenario.with_trial_serving();
    // A trial only assumes what the server and its callers do, but it knows the probes.
    let levers = if trial.is_some() {
        &Lever::PROBES[..]
    } else {
        &Lever::ALL
    };
    find(trial.as_ref().unwrap_or(scenario), levers, |steps| {
        let point =
            |step: &Step| BreakingPoint::find(peak, &step.scenario.model, step.scenario.demand());
        let points: Vec<BreakingPoint> = steps.par_iter().map(point).collect::<Option<_>>()?;
        let best = points.iter().map(|point| point.factor).fold(0.0, f64::max);
        let wanted = DOUBLING.max(WANTED_GAIN * before.factor);
        let least = LEAST_GAIN * before.factor;
        let enough = wanted.min(best).max(if before.factor < DOUBLING {
            least.min(DOUBLING)
        } else {
            least
        });
        let index = points.iter().position(|point| point.factor >= enough)?;
        let after = points[index];
        Some((index, Effect::SuddenRise { before, after }))
    })
}

/// `choose` is given one lever's steps, the smallest change first.
fn find(
    scenario: &Scenario,
    levers: &[Lever],
    choose: impl Fn(&[Step]) -> Option<(usize, Effect)>,
) -> Result<Vec<Cure>> {
    let Some(requests) = &scenario.model.workload.requests else {
        return Ok(Vec::new());
    };
    let mut cures = Vec::new();
    for &lever in levers {
        let path = KeyPath::of(lever.setting());
        if scenario.keeps(&path) {
            continue;
        }
        let mut steps = Vec::new();
        for value in lever.values(requests) {
            let scenario = scenario.with(&[(path.clone(), value.into())])?;
            steps.push(Step { value, scenario });
        }
        if let Some((index, effect)) = choose(&steps) {
            cures.push(Cure {
                lever,
                setting: lever.setting(),
                old: lever.value(requests),
                new: steps[index].value,
                effect,
                patch: lever.patch(&steps[index].scenario)?,
            });
        }
    }
    Ok(cures)
}

impl Lever {
    /// In the order in which they are advised.
    const ALL: [Self; 4] = [
        Self::LivenessProbe,
        Self::Retries,
        Self::MaxWaiting,
        Self::ReadinessProbe,
    ];
    const PROBES: [Self; 2] = [Self::LivenessProbe, Self::ReadinessProbe];

    fn setting(self) -> &'static str {
        match self {
            Self::LivenessProbe => "pods.livenessProbe.failureThreshold",
            Self::ReadinessProbe => "pods.readinessProbe.failureThreshold",
            Self::Retries => "serving.retries",
            Self::MaxWaiting => "serving.maxWaiting",
        }
    }

    fn probe(self, requests: &Requests) -> Option<ProbeRule> {
        match self {
            Self::LivenessProbe => requests.liveness,
            Self::ReadinessProbe => requests.readiness,
            Self::Retries | Self::MaxWaiting => None,
        }
    }

    fn value(self, requests: &Requests) -> Option<u32> {
        match self {
            Self::Retries => Some(requests.server.settings.retries),
            Self::MaxWaiting => requests.server.settings.max_waiting,
            Self::LivenessProbe | Self::ReadinessProbe => {
                Some(self.probe(requests)?.failure_threshold)
            }
        }
    }

    /// The values to try, the smallest change first.
    fn values(self, requests: &Requests) -> Vec<u32> {
        let server = &requests.server.settings;
        let mut values: Vec<u32> = match (self, self.probe(requests)) {
            (Self::Retries, _) => (0..server.retries.min(3)).rev().collect(),
            (Self::MaxWaiting, _) => {
                // A longer queue holds requests whose callers have gone by the time they start.
                let longest = (server.capacity() * server.timeout_seconds) as u32;
                let halves = (1..u32::BITS).map(|halvings| longest >> halvings);
                let places = halves.take_while(|&places| places >= server.workers);
                places
                    .filter(|&places| server.max_waiting.is_none_or(|today| places < today))
                    .collect()
            }
            (_, Some(probe)) => {
                let thresholds =
                    PATIENCE_SECONDS.map(|seconds| seconds.div_ceil(probe.period.0 as u32));
                let higher = |&threshold: &u32| threshold > probe.failure_threshold;
                thresholds.into_iter().filter(higher).collect()
            }
            (_, None) => Vec::new(),
        };
        values.dedup();
        values
    }

    /// It includes the scenario's own values for that probe, since they were part of what was tried.
    fn patch(self, cured: &Scenario) -> Result<Option<EditedWorkload>> {
        let main = &cured.pod.main;
        let key = match self {
            Self::LivenessProbe if main.liveness_probe.is_some() => "livenessProbe",
            Self::ReadinessProbe if main.readiness_probe.is_some() => "readinessProbe",
            _ => return Ok(None),
        };
        let Some(workload) = &cured.workload else {
            return Ok(None);
        };
        let change = WorkloadChange {
            container: main.name.clone(),
            probes: serde_json::json!({key: cured.draft.written["pods"][key]}),
            ..WorkloadChange::default()
        };
        change.apply(&workload.template_owner)
    }
}
