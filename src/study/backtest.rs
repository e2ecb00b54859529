//! The simulated replica count against the one that the cluster recorded.

use std::cmp::Ordering;

use super::Progress;
use super::confidence::at_cpu_limit;
use super::fit::{self, Fit};
use super::run::{Detail, Run};
use crate::autoscaler::hpa::ScaleEvents;
use crate::base::error::{Result, error};
use crate::base::path::KeyPath;
use crate::base::units::{Replicas, Seconds};
use crate::base::words::{count, duration};
use crate::note::Notes;
use crate::scenario::{RECORDED_REPLICAS, Scenario};
use crate::sim::{Curve, Model};

#[derive(Debug)]
pub struct Backtest {
    /// With the fitted values, if there was a fit.
    pub run: Run,
    pub recorded: Curve,
    pub agreement: Agreement,
    pub trust: Trust,
    pub fit: Option<Fit>,
    /// The greatest first.
    pub disagreements: Vec<Disagreement>,
    pub at_limit: Vec<(Seconds, Seconds)>,
    pub foreign_changes: Vec<ForeignChange>,
    pub notes: Notes,
}

/// Weighted by time.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Agreement {
    pub mean_absolute_error: f64,
    pub within_one_share: f64,
    /// Simulated over recorded.
    pub pod_hours_ratio: f64,
    pub mean_recorded: f64,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Trust {
    Close,
    Rough,
    Poor,
    TooQuiet,
}

/// A stretch in which the simulation stays on one side of the recording.
#[derive(Debug, Clone, Copy)]
pub struct Disagreement {
    pub from: Seconds,
    pub to: Seconds,
    pub pod_seconds: f64,
    /// Where they are furthest apart.
    pub simulated: i64,
    pub recorded: i64,
}

/// A change in the recording that this HPA cannot have made.
#[derive(Debug, Clone)]
pub struct ForeignChange {
    pub time: Seconds,
    pub from: i64,
    pub to: i64,
    pub why: String,
}

impl Agreement {
    pub fn of(simulated: &Curve, recorded: &Curve, end: Seconds) -> Self {
        let (mut error, mut within_one) = (0.0, 0.0);
        for (from, to, ours, theirs) in simulated.beside(recorded, end) {
            error += (ours - theirs).abs() as f64 * (to - from).as_f64();
            within_one += if (ours - theirs).abs() <= 1 {
                (to - from).as_f64()
            } else {
                0.0
            };
        }
        let (ours, theirs) = (simulated.hours(end), recorded.hours(end));
        Self {
            mean_absolute_error: error / end.as_f64(),
            within_one_share: within_one / end.as_f64(),
            pod_hours_ratio: if ours == theirs { 1.0 } else { ours / theirs },
            mean_recorded: theirs * 3600.0 / end.as_f64(),
        }
    }

    fn trust(&self, recorded: &Curve) -> Trust {
        // A recording that does not go both ways cannot tell a good model from a bad one.
        let goes = |way| {
            recorded
                .0
                .windows(2)
                .any(|pair| pair[1].1.cmp(&pair[0].1) == way)
        };
        let is_within = |pods: f64, share: f64| {
            self.mean_absolute_error <= pods.max(2.0 * share * self.mean_recorded)
                && (self.pod_hours_ratio - 1.0).abs() <= share
        };
        match () {
            () if !is_within(1.0, 0.125) => Trust::Poor,
            () if !(goes(Ordering::Greater) && goes(Ordering::Less)) => Trust::TooQuiet,
            () if is_within(0.5, 0.05) => Trust::Close,
            () => Trust::Rough,
        }
    }
}

impl Backtest {
    pub fn new(scenario: &Scenario, fits: bool, progress: &dyn Progress) -> Result<Self> {
        let recorded = scenario.load.recorded.clone().ok_or_else(|| {
            error!(
                "a backtest needs the recorded replica count, the signal `{RECORDED_REPLICAS}`. The trace has: {}",
                scenario.load.series_names
            )
            .help(format!("bind it with --signal {RECORDED_REPLICAS}=SERIES; `hpasim trace fetch` supplies it"))
        })?;
        let (mut scenario, mut notes) = (scenario.clone(), Notes::default());
        if scenario.settings().initial_replicas.is_none() {
            let first = recorded.at(Seconds::ZERO);
            scenario = scenario.with(&[(KeyPath::of("initialReplicas"), first.into())])?;
            notes.assume(format!(
                "The run starts with {}, as the recording does (initialReplicas).",
                count(first, "pod")
            ));
        }
        let fit = fits
            .then(|| fit::fit(&scenario, &recorded, progress))
            .transpose()?;
        if let Some(fit) = &fit {
            scenario = scenario.with(&fit.overrides())?;
        }
        notes.extend(&scenario.notes());
        let settings = scenario.settings();
        if fits
            && settings
                .manifests
                .iter()
                .chain(settings.trace.files())
                .any(|path| path.as_os_str() == "-")
        {
            notes.warn("fitted.yaml cannot name standard input: put a file in place of its `-` before you use it.");
        }
        let (run, end) = (Run::new(&scenario, Detail::Fine), scenario.demand().end());
        let agreement = Agreement::of(&run.timeline.replicas, &recorded, end);
        if agreement.pod_hours_ratio.is_infinite() {
            return Err(error!(
                "`{RECORDED_REPLICAS}` is 0 throughout and the simulation is not, so they have no ratio"
            ));
        }
        Ok(Self {
            trust: agreement.trust(&recorded),
            disagreements: disagreements(&run.timeline.replicas, &recorded, end),
            at_limit: at_cpu_limit(&scenario)
                .iter()
                .map(|span| (span.from, span.to))
                .collect(),
            foreign_changes: foreign_changes(
                &scenario.model,
                &recorded,
                scenario.load.recorded_step,
            ),
            run,
            recorded,
            agreement,
            fit,
            notes,
        })
    }
}

fn disagreements(simulated: &Curve, recorded: &Curve, end: Seconds) -> Vec<Disagreement> {
    let mut all: Vec<Disagreement> = Vec::new();
    for (from, to, simulated, recorded) in simulated
        .beside(recorded, end)
        .filter(|span| span.2 != span.3)
    {
        let mut own = Disagreement {
            from,
            to,
            pod_seconds: (simulated - recorded).abs() as f64 * (to - from).as_f64(),
            simulated,
            recorded,
        };
        if let Some(last) = all.pop_if(|last| {
            last.to == from && (last.simulated > last.recorded) == (simulated > recorded)
        }) {
            let widest =
                std::cmp::max_by_key(own, last, |span| (span.simulated - span.recorded).abs());
            own = Disagreement {
                from: last.from,
                to,
                pod_seconds: last.pod_seconds + own.pod_seconds,
                ..widest
            };
        }
        all.push(own);
    }
    all.sort_by(|a, b| b.pod_seconds.total_cmp(&a.pod_seconds));
    all
}

/// `resolution` is the time between the recording's samples, within which several reconciles may have acted.
fn foreign_changes(model: &Model, recorded: &Curve, resolution: Seconds) -> Vec<ForeignChange> {
    let (hpa, period) = (&model.hpa, model.timing.sync_period);
    let (mut found, mut last_rise) = (Vec::new(), Seconds::LONG_AGO);
    let policies = hpa
        .behavior
        .iter()
        .flat_map(|behavior| behavior.up.policies.iter().chain(&behavior.down.policies));
    let memory = policies
        .map(|policy| policy.period + resolution)
        .max()
        .unwrap_or_default();
    for (index, pair) in recorded.0.windows(2).enumerate() {
        let ((_, from), (time, to)) = (pair[0], pair[1]);
        let is_within = |count: i64| (hpa.min_replicas.0..=hpa.max_replicas.0).contains(&count);
        let reach = || {
            // Policies count from the start of their period, so recent moves the other way give them more room.
            let recent = recorded.0[..=index]
                .windows(2)
                .rev()
                .take_while(|earlier| time - earlier[1].0 <= memory);
            let room: i64 = recent
                .map(|earlier| earlier[0].1 - earlier[1].1)
                .filter(|back| back.signum() == (to - from).signum())
                .sum();
            let (mut events, mut count) = (
                ScaleEvents::default(),
                Replicas((from + room).clamp(from.min(to), from.max(to))),
            );
            for tick in 0..=(resolution.0 / period.0).min(1000) {
                let next = events
                    .limit(hpa, count, Replicas(to), Seconds(tick * period.0))
                    .replicas;
                events.record(hpa, count, next, Seconds(tick * period.0));
                count = next;
            }
            count.0
        };
        let since_rise = time - last_rise;
        let why = match () {
            // KEDA's own loop moves the count to and from its idle value.
            () if model.keda.is_some() && from.min(to) < hpa.min_replicas.0 => None,
            () if !is_within(to) => Some(format!(
                "outside the bounds of {} to {}",
                hpa.min_replicas, hpa.max_replicas
            )),
            () if !is_within(from) => None,
            () if reach() != to => Some(format!("the policies allow only {}", reach())),
            () if to < from && since_rise + resolution + period < hpa.windows().down => {
                let [since, window] =
                    [since_rise, hpa.windows().down].map(|time| duration(time.as_f64()));
                Some(format!(
                    "{since} after a rise, within the {window} scale-down window"
                ))
            }
            () => None,
        };
        last_rise = match () {
            () if to > from => time,
            () if why.is_some() => Seconds::LONG_AGO,
            () => last_rise,
        };
        found.extend(why.map(|why| ForeignChange {
            time,
            from,
            to,
            why,
        }));
    }
    found
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn agreement_is_weighted_by_time() {
        let curve = |points: &[(i64, i64)]| {
            points
                .iter()
                .map(|&(time, count)| (Seconds(time), count))
                .collect::<Curve>()
        };
        let found = Agreement::of(
            &curve(&[(0, 2), (10, 5), (40, 2)]),
            &curve(&[(0, 2), (20, 4), (40, 2)]),
            Seconds(100),
        );
        assert_eq!(
            (found.mean_absolute_error, found.within_one_share),
            (0.5, 0.9)
        );
        assert!((found.pod_hours_ratio - 290.0 / 240.0).abs() < 1e-12);
    }
}
