//! Compares the simulated replica count with the one that the cluster recorded.

pub mod fit;

use serde::Serialize;

pub use super::recording::agreement::{Agreement, Trust};
pub use super::recording::{foreign_changes, history};

use super::Progress;
use super::confidence::segments::{Segment, is_comparable, segments_beside};
use super::confidence::{Doubt, at_cpu_limit};
use super::evidence::Evidence;
use super::recording::agreement::is_excluded;
use super::recording::foreign_changes::{ForeignChange, RecordedHpa};
use super::run::{Detail, Run, serialize_scores};
use super::time_range::TimeRange;
use crate::autoscaler::Simulator;
use crate::base::error::{Result, error};
use crate::base::path::KeyPath;
use crate::base::units::Seconds;
use crate::base::words::count;
use crate::note::{Note, Notes};
use crate::scenario::{RECORDED_REPLICAS, Scenario};
use crate::sim::{Curve, Timeline};
use fit::Fit;

#[derive(Debug, Serialize)]
pub struct Backtest {
    /// With the fitted timings, if there was a fit.
    #[serde(serialize_with = "serialize_scores")]
    pub run: Run,
    #[serde(skip)]
    pub recorded: Curve,
    pub agreement: Agreement,
    /// That of the Ready pods, if they were recorded.
    pub ready_agreement: Option<Agreement>,
    pub trust: Trust,
    pub fit: Option<Fit>,
    /// The greatest first.
    pub disagreements: Vec<Disagreement>,
    /// When the recorded pods were at their CPU limit.
    pub at_limit: Vec<TimeRange>,
    pub foreign_changes: Vec<ForeignChange>,
    pub notes: Notes,
}

/// A stretch in which the simulation stays above the recording, or stays below it.
#[derive(Debug, Clone, Copy, Serialize)]
pub struct Disagreement {
    #[serde(flatten)]
    pub interval: TimeRange,
    /// The two counts where they are furthest apart.
    pub simulated: i64,
    pub recorded: i64,
    /// The area between the two curves.
    #[serde(skip)]
    pod_seconds: f64,
}

impl Backtest {
    pub fn new(scenario: &Scenario, fits_timings: bool, progress: &dyn Progress) -> Result<Self> {
        scenario.refuse_stand_in("backtest")?;
        let recorded = recorded_replicas(scenario)?;
        if !is_comparable(&scenario.load) {
            let error = error!("the whole run is excluded, so there is nothing to compare");
            return Err(error.help("widen --from and --to, or exclude less"));
        }
        let mut notes = Notes::default();
        let mut scenario = starting_as_recorded(scenario, &recorded, &mut notes)?;
        let mut fit = None;
        if fits_timings {
            let found = fit::fit(&scenario, &recorded, progress)?;
            scenario = scenario.with(&found.overrides())?;
            fit = Some(found);
        }
        notes.extend(&scenario.notes());
        if fits_timings && reads_standard_input(&scenario) {
            let sentence = "fitted.yaml cannot name standard input.";
            let fix = "put a file in place of its `-` before you use it.";
            notes.warn(Note::new("fitted-from-standard-input", sentence).with_fix_after(':', fix));
        }

        let run = Run::new(&scenario, Detail::Fine);
        let segments = segments_beside(&run.timeline.replicas, &recorded, &scenario.load);
        let agreement = Agreement::over(&segments);
        if agreement.pod_hours_ratio.is_infinite() {
            return Err(error!(
                "`{RECORDED_REPLICAS}` is 0 throughout and the simulation is not, so they have no \
                 ratio"
            ));
        }

        Ok(Self {
            trust: trust(&scenario, &run.timeline, &recorded),
            ready_agreement: ready_agreement(&scenario, &run.timeline),
            disagreements: disagreements(&segments),
            at_limit: at_cpu_limit(&scenario),
            foreign_changes: foreign_changes(&scenario, &recorded),
            run,
            recorded,
            agreement,
            fit,
            notes,
        })
    }
}

/// A doubt, if the recording shows an outage, or if it has replicas and a backtest would be poor.
pub fn doubt(scenario: &Scenario) -> Result<Option<Doubt>> {
    if Evidence::of(scenario).outage.is_some() {
        return Ok(Some(Doubt::RecordedOutage));
    }
    let Some((agreement, Trust::Poor)) = agreement(scenario)? else {
        return Ok(None);
    };
    Ok(Some(Doubt::PoorBacktest {
        mean_absolute_error: agreement.mean_absolute_error,
        mean_recorded: agreement.mean_recorded,
    }))
}

/// How well the scenario matches its recorded replicas. None if it has none to compare with.
pub fn agreement(scenario: &Scenario) -> Result<Option<(Agreement, Trust)>> {
    let Some(recorded) = &scenario.load.recorded else {
        return Ok(None);
    };
    if !is_comparable(&scenario.load) {
        return Ok(None);
    }
    let scenario = starting_as_recorded(scenario, recorded, &mut Notes::default())?;
    let outcome = Simulator::default().outcome(&scenario.model, scenario.demand());
    let agreement = Agreement::of(&outcome.timeline.replicas, recorded, &scenario.load);
    let trust = trust(&scenario, &outcome.timeline, recorded);
    Ok(Some((agreement, trust)))
}

/// Replica counts can agree where the replay says nothing of the service, as when an autoscaler is
/// fed its own recorded metric, or when the real pods were failing.
fn trust(scenario: &Scenario, simulated: &Timeline, recorded: &Curve) -> Trust {
    let evidence = Evidence::of(scenario);
    if evidence.refusal.is_some() || evidence.outage.is_some() {
        return Trust::Poor;
    }
    let load = &scenario.load;
    let of_replicas = Agreement::of(&simulated.replicas, recorded, load).trust(recorded, load);
    let of_ready = ready_agreement(scenario, simulated).map(|ready| ready.trust(recorded, load));
    match (of_replicas, of_ready) {
        (_, Some(Trust::Poor)) => Trust::Poor,
        (Trust::Close, Some(Trust::Rough)) => Trust::Rough,
        _ => of_replicas,
    }
}

fn ready_agreement(scenario: &Scenario, simulated: &Timeline) -> Option<Agreement> {
    let recorded = scenario.load.recorded_ready.as_ref()?;
    Some(Agreement::of(&simulated.ready, recorded, &scenario.load))
}

fn recorded_replicas(scenario: &Scenario) -> Result<Curve> {
    scenario.load.recorded.clone().ok_or_else(|| {
        error!(
            "a backtest needs the recorded replica count, the signal `{RECORDED_REPLICAS}`. The \
             trace has: {}",
            scenario.load.series_names
        )
        .help(format!(
            "bind it with --signal {RECORDED_REPLICAS}=SERIES; `hpasim trace fetch` supplies it"
        ))
    })
}

/// Starts the run with the recording's first count, unless the user chose another.
fn starting_as_recorded(
    scenario: &Scenario,
    recorded: &Curve,
    notes: &mut Notes,
) -> Result<Scenario> {
    if scenario.settings().initial_replicas.is_some() {
        return Ok(scenario.clone());
    }
    let replicas = recorded.at(Seconds::ZERO);
    let sentence = format!(
        "The run starts with {}, as the recording does (initialReplicas).",
        count(replicas, "pod")
    );
    notes.assume(Note::new("starts-as-recorded", sentence));
    scenario.with(&[(KeyPath::of("initialReplicas"), replicas.into())])
}

fn reads_standard_input(scenario: &Scenario) -> bool {
    let settings = scenario.settings();
    let mut files = settings.manifests.iter().chain(settings.trace.files());
    files.any(|path| path.as_os_str() == "-")
}

/// The first count of each segment is the simulated one.
fn disagreements(segments: &[Segment]) -> Vec<Disagreement> {
    let mut all: Vec<Disagreement> = Vec::new();
    for segment in segments
        .iter()
        .filter(|segment| segment.first != segment.second)
    {
        let next = Disagreement {
            interval: segment.interval,
            simulated: segment.first,
            recorded: segment.second,
            pod_seconds: (segment.first - segment.second).abs() as f64
                * segment.interval.length().as_f64(),
        };
        match all.last_mut() {
            Some(last) if last.is_continued_by(&next) => last.extend(&next),
            _ => all.push(next),
        }
    }
    all.sort_by(|a, b| b.pod_seconds.total_cmp(&a.pod_seconds));
    all
}

impl Disagreement {
    fn difference(&self) -> i64 {
        self.simulated - self.recorded
    }

    fn is_continued_by(&self, next: &Self) -> bool {
        self.interval.to == next.interval.from
            && self.difference().signum() == next.difference().signum()
    }

    fn extend(&mut self, next: &Self) {
        self.interval.to = next.interval.to;
        self.pod_seconds += next.pod_seconds;
        if next.difference().abs() > self.difference().abs() {
            self.simulated = next.simulated;
            self.recorded = next.recorded;
        }
    }
}

/// Only an HPA's rules say which changes it cannot have made.
fn foreign_changes(scenario: &Scenario, recorded: &Curve) -> Vec<ForeignChange> {
    let model = &scenario.model;
    let Some(hpa) = model.autoscaler.hpa() else {
        return Vec::new();
    };
    let recorded_hpa = RecordedHpa {
        hpa,
        sync_period: model.workload.timing.sync_period,
        resolution: scenario.load.recorded_step,
        may_idle: model.autoscaler.polling().is_some(),
        disruptions: &model.workload.lifecycle.disruptions,
    };
    let mut found = recorded_hpa.foreign_changes(recorded);
    found.retain(|foreign| !is_excluded(&foreign.change, &scenario.load));
    found
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::study::confidence::segments::segments_outside;

    #[test]
    fn a_disagreement_lasts_until_the_curves_cross_and_shows_its_first_widest_gap() {
        let simulated = Curve::of(&[(0, 3), (10, 5), (20, 6), (30, 1)]);
        let recorded = Curve::of(&[(0, 2), (20, 3)]);
        let found: Vec<_> =
            disagreements(&segments_outside(&simulated, &recorded, Seconds(40), &[]))
                .iter()
                .map(|gap| {
                    (
                        gap.interval.from.0,
                        gap.interval.to.0,
                        gap.simulated,
                        gap.recorded,
                    )
                })
                .collect();
        assert_eq!(found, [(0, 30, 5, 2), (30, 40, 1, 3)]);
    }
}
