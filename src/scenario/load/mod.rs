//! Puts the signals that a run wants on one time axis, in whole units.

pub mod effect;
pub mod exclude;
pub mod extent;
pub mod latency;
mod recorded;
pub mod signal;
pub mod traces;

use std::ops::Range;
use std::sync::Arc;

use crate::base::error::{Error, ErrorKind, Result, error};
use crate::base::units::{Amount, Seconds, Unit};
use crate::base::words::{self, count, duration, list};
use crate::kube::workload::pod::Resource;
use crate::note::{Note, Notes};
use crate::sim::{Curve, Demand, Signal};
use crate::trace::points::{Gaps, all_times};
use crate::trace::time::describe;
use crate::trace::{Trace, time};
use exclude::Exclusions;
use extent::Extent;
pub use recorded::{
    LATENCY, RECORDED_OOM_KILLS, RECORDED_READY, RECORDED_REPLICAS, RECORDED_RESTARTS, RECORDS,
};
use signal::{Binder, BoundSignal};

/// The code of the warning that `trace.signals` binds a signal that nothing reads.
pub const UNREAD_SIGNAL: &str = "unread-signal";

/// The signals that are first attempts a second.
pub const REQUEST_SIGNALS: [&str; 3] = ["requests", "arrivals", "rps"];
/// The signal with the requests that are served at once.
pub const CONCURRENCY: &str = "concurrency";

/// A series that goes higher is something other than a replica count.
const MAX_RECORDED_REPLICAS: f64 = 1e6;
/// Monday 2026-01-05 at 00:00 UTC.
const ASSUMED_EPOCH: i64 = 1_767_571_200;

/// A trace made ready to replay.
#[derive(Debug, Clone)]
pub struct Load {
    pub demand: Arc<Demand>,
    /// The part of the trace that the run covers.
    pub(super) extent: Extent,
    /// The replicas that the cluster really had, if the trace has them.
    pub recorded: Option<Curve>,
    /// The pods that were really Ready, if the trace has them.
    pub recorded_ready: Option<Curve>,
    /// When containers restarted, and how many did, if the trace tells.
    pub restarts: Vec<(Seconds, i64)>,
    /// Likewise for those that were killed for want of memory.
    pub oom_kills: Vec<(Seconds, i64)>,
    /// The stretches whose demand was replaced, in order and apart. What was recorded in them is
    /// left as it was, and must take no part in fits.
    pub excluded: Vec<Range<Seconds>>,
    /// The usual time between the samples of the recorded replicas.
    pub recorded_step: Seconds,
    /// The longest stretch in which a signal has no sample.
    pub longest_gap: Seconds,
    /// All such stretches together, for the signal that lacks the most.
    pub total_gaps: Seconds,
    /// The signals that were asked for, present or not.
    pub wanted: Vec<String>,
    /// One signal is not the trace's, and follows from `serving`.
    pub(super) has_derived_signal: bool,
    /// What the trace offers, for error messages.
    pub series_names: String,
    pub notes: Notes,
}

/// Millicores for `cpu` and `cpu:CONTAINER`, bytes for memory, and thousandths for any other signal.
pub fn unit_of(signal: &str) -> Unit {
    let resource = signal.split(':').next().and_then(Resource::named);
    resource.map_or(Unit::MilliUnits, Resource::unit)
}

/// A value in cores, bytes or the signal's own unit, as a user would write it.
pub fn amount_in_words(value: f64, signal: &str) -> String {
    let unit = unit_of(signal);
    words::amount(Amount(unit.per_one()).scaled(value), unit)
}

impl Load {
    pub fn new(binder: &Binder<'_>, wanted: Vec<String>) -> Result<Self> {
        let mut notes = Notes::default();
        for trace in binder.traces() {
            notes.extend(&trace.notes);
        }
        let mut bound = Vec::new();
        for name in &wanted {
            if let Some(signal) = binder.bind(name)? {
                bound.push(signal);
            }
        }
        let recorded = binder.bind(RECORDED_REPLICAS)?;
        let ready = binder.bind(RECORDED_READY)?;
        note_unread_signals(binder, &wanted, &mut notes);
        note_unknown_containers(binder, &mut notes);
        let records: Vec<_> = recorded.iter().chain(&ready).collect();
        let whole = Extent::of(binder, &bound, &records, &mut notes)?;
        let in_settings = |error: Error| error.of_kind(ErrorKind::Setting);
        let extent = whole.cut(binder.settings).map_err(in_settings)?;
        let exclusions = Exclusions::new(&binder.settings.exclude, whole)
            .map_err(|error| in_settings(error.about("trace.exclude")))?;
        for signal in &mut bound {
            exclusions.replace_in(&mut signal.points);
        }
        let times = sample_times(&bound, extent);

        let mut signals = Vec::new();
        let mut longest_gap = Seconds::ZERO;
        let mut total_gaps = Seconds::ZERO;
        for signal in bound {
            let gaps = signal.points.gaps(extent.from, extent.to);
            longest_gap = longest_gap.max(gaps.longest);
            total_gaps = total_gaps.max(gaps.total);
            note_irregular_samples(&signal, gaps, extent, &mut notes);
            let amounts = amounts_at(&signal, &times, extent)?;
            let mut rounded = Signal::new(&signal.name, unit_of(&signal.name), amounts);
            rounded.unrounded = unrounded_values(&signal, &times, &rounded);
            signals.push(rounded);
        }
        for counts in recorded.iter().chain(&ready) {
            check_replica_counts(counts, &mut notes)?;
        }
        let recorded_step = recorded.as_ref().and_then(|signal| signal.points.step());
        let elapsed = times.into_iter().map(|time| time - extent.from).collect();
        Ok(Self {
            demand: Arc::new(Demand::new(elapsed, signals, extent.epoch)),
            extent,
            recorded: recorded.map(|signal| replica_curve(&signal, extent)),
            recorded_ready: ready.map(|signal| replica_curve(&signal, extent)),
            restarts: rises(binder.bind(RECORDED_RESTARTS)?, extent),
            oom_kills: rises(binder.bind(RECORDED_OOM_KILLS)?, extent),
            excluded: exclusions.within(extent, &mut notes),
            recorded_step: recorded_step.unwrap_or_default(),
            longest_gap,
            total_gaps,
            wanted,
            has_derived_signal: false,
            series_names: binder.main.map(Trace::names).unwrap_or_default(),
            notes,
        })
    }

    /// A load with the same signals and start, which stays at its first values until `end`.
    pub(super) fn level_until(&self, end: Seconds) -> Self {
        let times = vec![Seconds::ZERO, end];
        let first_values = |signal: &Signal| vec![signal.values[0]; 2];
        Self {
            demand: Arc::new(self.demand.derive(times, self.demand.epoch, first_values)),
            ..self.clone()
        }
    }

    /// The first attempts a second, if the trace has them.
    pub(super) fn requests(&self) -> Option<&Signal> {
        let mut names = REQUEST_SIGNALS.iter();
        Some(&self.demand.signals[names.find_map(|name| self.demand.position(name))?])
    }

    /// This load with one more signal, which is a multiple of another.
    pub(super) fn with_multiple(&self, name: &str, of: &Signal, factor: f64) -> Self {
        let scale = |value: &Amount| value.scaled(factor).clamp(Amount::ZERO, Amount::MAX);
        let mut signals = self.demand.signals.clone();
        signals.push(Signal::new(
            name,
            of.unit,
            of.values.iter().map(scale).collect(),
        ));
        let demand = Demand::new(self.demand.times.clone(), signals, self.demand.epoch);
        Self {
            demand: Arc::new(demand),
            has_derived_signal: true,
            ..self.clone()
        }
    }

    /// Whether that moment of the run lies in an excluded stretch.
    pub fn is_excluded(&self, time: Seconds) -> bool {
        let passed = self.excluded.partition_point(|range| range.end <= time);
        let next = self.excluded.get(passed);
        // A stretch that reaches the end of the run takes in its last sample.
        let ends_run = |range: &Range<Seconds>| range.end == time && time == self.demand.end();
        next.is_some_and(|range| range.start <= time) || self.excluded.last().is_some_and(ends_run)
    }

    /// The Unix time at which the run starts, for what goes by the calendar. A run without dates is
    /// taken to start on a Monday at midnight.
    pub fn calendar_start(&self) -> i64 {
        self.demand.epoch.unwrap_or(ASSUMED_EPOCH)
    }
}

/// The extent's ends, and every time between them at which any signal has a sample.
fn sample_times(signals: &[BoundSignal<'_>], extent: Extent) -> Vec<Seconds> {
    let mut times = all_times(signals.iter().map(|signal| &signal.points));
    times.retain(|&time| extent.from < time && time < extent.to);
    times.insert(0, extent.from);
    times.push(extent.to);
    times
}

fn amounts_at(signal: &BoundSignal<'_>, times: &[Seconds], extent: Extent) -> Result<Vec<Amount>> {
    let per_one = unit_of(&signal.name).per_one() as f64;
    let mut amounts = Vec::with_capacity(times.len());
    for (sample, &time) in signal.points.values_at(times.iter().copied()).zip(times) {
        let value = sample * signal.scale;
        let amount = (value * per_one).round();
        if !(0.0..=Amount::MAX.as_f64()).contains(&amount) {
            let name = &signal.name;
            let when = time::describe(time - extent.from, extent.epoch);
            let limit = Amount::MAX.as_f64() / per_one;
            let error = error!(
                "`{name}` is {value:?} at {when}, and must be from 0 to the limit of {limit:.0e}"
            )
            .help("check the series and its scale, or mend that sample");
            return Err(signal.trace.error(error));
        }
        amounts.push(Amount(amount as i64));
    }
    Ok(amounts)
}

/// None if rounding lost nothing, and for CPU and memory, which activate no trigger.
fn unrounded_values(
    signal: &BoundSignal<'_>,
    times: &[Seconds],
    rounded: &Signal,
) -> Option<Vec<f64>> {
    if rounded.unit != Unit::MilliUnits {
        return None;
    }
    let values = || {
        let samples = signal.points.values_at(times.iter().copied());
        samples.map(|sample| sample * signal.scale)
    };
    let kept = rounded
        .values
        .iter()
        .map(|&amount| rounded.unit.value(amount));
    values().ne(kept).then(|| values().collect())
}

fn check_replica_counts(recorded: &BoundSignal<'_>, notes: &mut Notes) -> Result<()> {
    for &(_, sample) in &recorded.points.samples {
        let count = sample * recorded.scale;
        if !(0.0..=MAX_RECORDED_REPLICAS).contains(&count) {
            return Err(recorded.trace.error(error!(
                "`{}` reaches {}, which is no count of replicas",
                recorded.name,
                words::number(count)
            )));
        }
    }
    let mut samples = recorded.points.samples.iter();
    let has_fractions = samples.any(|&(_, sample)| (sample * recorded.scale).fract() != 0.0);
    if has_fractions && recorded.name == RECORDED_REPLICAS {
        let sentence = format!("`{RECORDED_REPLICAS}` has fractions, which are rounded.");
        let fix = "Check that it is the replica count.";
        notes.warn(Note::new("fractional-replicas", sentence).with_fix(fix));
    }
    Ok(())
}

/// The recorded replicas over the run. Before their first sample, that sample holds.
fn replica_curve(recorded: &BoundSignal<'_>, extent: Extent) -> Curve {
    let count = |sample: f64| (sample * recorded.scale).round() as i64;
    let samples = &recorded.points.samples;
    let (_, first) = samples[0];
    let steps = samples
        .iter()
        .take_while(|&&(time, _)| time <= extent.to)
        .map(|&(time, sample)| ((time - extent.from).max(Seconds::ZERO), count(sample)));
    std::iter::once((Seconds::ZERO, count(first)))
        .chain(steps)
        .collect()
}

/// When a running total rose during the run, and by how much. A fall is a reset, and counts nothing.
fn rises(total: Option<BoundSignal<'_>>, extent: Extent) -> Vec<(Seconds, i64)> {
    let Some(total) = total else {
        return Vec::new();
    };
    let mut rises = Vec::new();
    for &[(_, before), (time, after)] in total.points.samples.array_windows() {
        let rise = ((after - before) * total.scale).min(MAX_RECORDED_REPLICAS);
        if rise >= 0.5 && extent.from < time && time <= extent.to {
            rises.push((time - extent.from, rise.round() as i64));
        }
    }
    rises
}

fn note_irregular_samples(signal: &BoundSignal<'_>, gaps: Gaps, extent: Extent, notes: &mut Notes) {
    notes.extend(&signal.notes);
    if gaps.count > 0 {
        let sentence = format!(
            "`{}` has {}, {} in all, where the last value holds. The longest is {}, from {}.",
            signal.name,
            count(gaps.count, "gap"),
            duration(gaps.total.as_f64()),
            duration(gaps.longest.as_f64()),
            describe(gaps.longest_from - extent.from, extent.epoch)
        );
        notes.warn(Note::new("trace-gap", sentence));
    }
    if signal.points.overruled > 0 {
        let sentence = format!(
            "`{}` repeats a second with another value in {}; the last one stands.",
            signal.name,
            count(signal.points.overruled, "sample")
        );
        notes.warn(Note::new("repeated-seconds", sentence));
    }
}

fn note_unread_signals(binder: &Binder<'_>, wanted: &[String], notes: &mut Notes) {
    for (name, settings) in &binder.settings.signals {
        let is_wanted = wanted
            .iter()
            .any(|signal| binder.aliases(signal).contains(name));
        let is_container_usage = binder.pod.subject_of(name).is_some();
        let is_record = RECORDS.contains(&name.as_str());
        if !is_wanted && !is_container_usage && !is_record {
            let sentence = format!(
                "trace.signals binds `{name}`, which nothing reads. Signals in use: {}.",
                list(wanted)
            );
            notes.warn(Note::new(UNREAD_SIGNAL, sentence));
            let names_series = settings.column.is_some() || settings.file.is_some();
            if !names_series
                && binder
                    .main
                    .is_some_and(|trace| trace.named(name).is_empty())
            {
                let sentence = format!("No series is called `{name}`, so its settings do nothing.");
                let fix = "Check the name's spelling.";
                notes.warn(Note::new("absent-signal", sentence).with_fix(fix));
            }
        }
    }
}

fn note_unknown_containers(binder: &Binder<'_>, notes: &mut Notes) {
    for series in binder.main.iter().flat_map(|trace| &trace.series) {
        if let Some((resource, _)) = series.name.split_once(':')
            && Resource::named(resource).is_some()
            && binder.pod.subject_of(&series.name).is_none()
        {
            let sentence = format!(
                "`{}` is left out, since the pod has no such container (pods.containers adds \
                 one).",
                series.name
            );
            notes.warn(Note::new("series-without-container", sentence));
        }
    }
}
