//! Measures how long new pods take, and the CPU that they use for themselves.

mod model;
mod search;

use std::collections::BTreeMap;
use std::slice;

use self::model::{Evidence, Fit, Observation};
use self::search::{FINE_STEP, LONGEST_WARMUP, SeenStartup, best_fit, startup_of, warmup_of};
use super::lives::{Life, Readiness};
use super::usage::{StartupProfile, Usage};
use crate::base::statistics::percentile;
use crate::base::units::Seconds;
use crate::prometheus::query::promql::YOUTH;

/// More pods add time and no precision, so this many are taken evenly from the range.
const MAX_PODS: usize = 200;

/// A value that was measured on new pods, and how much they differ.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Measurement {
    /// The value for a usual pod.
    pub value: f64,
    /// How many pods showed it.
    pub pods: usize,
    /// The 10th percentile of the pods' own values.
    pub low: f64,
    /// Their 90th percentile.
    pub high: f64,
}

/// What one container's new pods showed. Times are in seconds, and CPU is in cores.
#[derive(Debug, Default)]
pub struct Startup {
    pub profile: StartupProfile,
    /// The pods that started.
    pub pods: usize,
    pub pending_seconds: Option<Measurement>,
    pub startup_seconds: Option<Measurement>,
    /// Whether kube-state-metrics dated the readiness. If not, the CPU did.
    pub is_readiness_seen: bool,
    pub startup_cpu: Option<Measurement>,
    pub warmup_seconds: Option<Measurement>,
    pub warmup_extra: Option<Measurement>,
    /// The pods still used more than the others when the longest warm-up was over.
    pub never_settles: bool,
}

impl Startup {
    /// Measures the lives that `is_measured` takes.
    pub fn measure(usage: &Usage, is_measured: impl Fn(&Life) -> bool) -> Self {
        let lives: Vec<&Life> = usage
            .lives
            .iter()
            .filter(|life| is_measured(life))
            .collect();
        let pending = lives
            .iter()
            .filter_map(|life| Some((life.start - life.created?).as_f64()));
        let seen = seen_startup(&lives, usage.sampling.state_interval);
        let mut startup = Self {
            pods: lives.len(),
            pending_seconds: summary(None, pending.collect()),
            is_readiness_seen: seen.is_some(),
            ..Self::default()
        };
        if lives.is_empty() {
            return startup;
        }
        let usual = seen.map_or(Seconds::ZERO, |seen| seen.usual);
        let first_evidence = evidence(usage, &lives, &usage.mature_cpu, usual);
        let Some(first_fit) = best_fit(&first_evidence, seen) else {
            return startup;
        };
        // A rollout leaves no mature pod. The first fit says which young ones can stand in.
        let margin = Seconds(2 * usage.sampling.scrape_interval.0);
        let settled_cpu = usage.cpu_of_serving(&profile_of(&first_fit), margin, 0.0);
        let evidence = evidence(usage, &lives, &settled_cpu, first_fit.startup);
        if let Some(fit) = best_fit(&evidence, seen) {
            startup.describe(&fit, &evidence, &lives);
        }
        startup
    }

    fn describe(&mut self, fit: &Fit, evidence: &[Evidence<'_>], lives: &[&Life]) {
        self.profile = profile_of(fit);
        self.startup_seconds = if self.is_readiness_seen {
            let seen = lives.iter().filter(|life| life.seen_startup().is_some());
            let times = seen.map(|life| (life.ready(fit.startup) - life.start).as_f64());
            summary(None, times.collect())
        } else {
            let times = evidence.iter().map(|pod| startup_of(pod, fit).as_f64());
            summary(Some(fit.startup.as_f64()), times.collect())
        };
        let fit_alone = |pod| Fit::new(slice::from_ref(pod), fit.startup, fit.warmup);
        if let Some(cores) = fit.startup_cpu {
            let of_pods = evidence.iter().filter_map(|pod| fit_alone(pod).startup_cpu);
            self.startup_cpu = summary(Some(cores), of_pods.collect());
        }
        if fit.warmup == Seconds::ZERO {
            return;
        }
        self.never_settles = fit.warmup >= LONGEST_WARMUP;
        let saw_warmup = |pod: &&Evidence<'_>| {
            let ready = pod.life.ready(fit.startup);
            pod.observations
                .last()
                .is_some_and(|last| last.from >= ready)
        };
        let warmed = evidence.iter().filter(saw_warmup);
        let lengths = warmed.clone().map(|pod| warmup_of(pod, fit).as_f64());
        self.warmup_seconds = summary(Some(fit.warmup.as_f64()), lengths.collect());
        let extras = warmed.map(|pod| fit_alone(pod).warmup_extra);
        self.warmup_extra = summary(Some(fit.warmup_extra), extras.collect());
    }
}

/// Gives the other containers of each pod the moment at which its main one became Ready.
pub fn share_readiness(main: &[Life], startup: Seconds, others: &mut [Life]) {
    let mut by_pod = BTreeMap::<&str, Vec<&Life>>::new();
    for life in main {
        by_pod.entry(&life.pod).or_default().push(life);
    }
    for other in others {
        let distance = |life: &&&Life| (life.start - other.start).0.abs();
        let nearest = by_pod.get(other.pod.as_str()).and_then(|lives| {
            lives
                .iter()
                .filter(|life| distance(life) < YOUTH.0)
                .min_by_key(distance)
        });
        let ready = nearest.map_or(other.start, |life| life.ready(startup).max(other.start));
        other.readiness = Some(Readiness {
            earliest: ready,
            latest: ready,
        });
    }
}

fn profile_of(fit: &Fit) -> StartupProfile {
    StartupProfile {
        startup: fit.startup,
        warmup: fit.warmup,
        warmup_extra: fit.warmup_extra,
    }
}

/// The mean of the middle half. A median would stick to the times of the scrapes.
fn seen_startup(lives: &[&Life], state_interval: Seconds) -> Option<SeenStartup> {
    let mut times: Vec<Seconds> = lives
        .iter()
        .filter_map(|life| life.seen_startup())
        .collect();
    times.sort();
    let middle = &times[times.len() / 4..times.len() - times.len() / 4];
    let total: Seconds = middle.iter().copied().sum();
    let mean = total.0.checked_div(middle.len() as i64)?;
    let rounded = |seconds: i64| Seconds((seconds + FINE_STEP.0 / 2) / FINE_STEP.0 * FINE_STEP.0);
    Some(SeenStartup {
        usual: rounded(mean),
        doubt: rounded(state_interval.0 / 2),
    })
}

/// Sets the intervals of some of the `lives` beside what settled pods used then.
fn evidence<'a>(
    usage: &Usage,
    lives: &[&'a Life],
    settled_cpu: &[f64],
    startup: Seconds,
) -> Vec<Evidence<'a>> {
    let bridged = usage.bridged(settled_cpu, &usage.serving(startup));
    let mut all = Vec::new();
    for &life in lives.iter().step_by(lives.len().div_ceil(MAX_PODS)) {
        let mut observations = Vec::new();
        for interval in &life.intervals {
            let index = usage.sampling.index_showing(interval.to);
            let is_starting = life
                .readiness
                .is_some_and(|seen| interval.to <= seen.earliest);
            // A pod that is not Ready has no load, so it needs nothing to be compared with.
            let reference = if is_starting { 0.0 } else { bridged[index] };
            if reference.is_finite() {
                observations.push(Observation {
                    from: interval.from,
                    to: interval.to,
                    cores: interval.cores,
                    reference,
                    is_bridged: !is_starting && settled_cpu[index].is_nan(),
                });
            }
        }
        if !observations.is_empty() {
            all.push(Evidence { life, observations });
        }
    }
    all
}

/// The `value`, or else the median, with the spread of the pods' own values.
fn summary(value: Option<f64>, mut of_pods: Vec<f64>) -> Option<Measurement> {
    Some(Measurement {
        value: value.or(percentile(&mut of_pods, 0.5))?,
        pods: of_pods.len(),
        low: percentile(&mut of_pods, 0.1)?,
        high: percentile(&mut of_pods, 0.9)?,
    })
}
