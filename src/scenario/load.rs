//! Puts the signals that a run wants on one time axis, in whole units.

use std::sync::Arc;

use super::signal::{Binder, Bound};
use crate::base::error::{Result, error};
use crate::base::units::{Amount, Seconds, Unit};
use crate::base::words;
use crate::kube::pod::Resource;
use crate::note::{Notes, ScenarioNote};
use crate::sim::{Curve, Demand, Signal};
use crate::trace::points::all_times;
use crate::trace::time::{self, TimeReader};

/// The signal with the replica count that the cluster really had.
pub const RECORDED_REPLICAS: &str = "actual_replicas";

#[derive(Debug)]
pub struct Load {
    pub demand: Arc<Demand>,
    pub recorded: Option<Curve>,
    /// The usual time between the samples of that.
    pub recorded_step: Seconds,
    /// The longest stretch without a sample, and all of them together.
    pub longest_gap: Seconds,
    pub total_gaps: Seconds,
    /// The signals that were asked for, present or not.
    pub wanted: Vec<String>,
    /// What the trace offers, for messages.
    pub series_names: String,
    pub notes: Notes,
}

pub fn unit_of(signal: &str) -> Unit {
    signal
        .split(':')
        .next()
        .and_then(Resource::named)
        .map_or(Unit::MilliUnits, Resource::unit)
}

impl Load {
    pub fn new(binder: &Binder<'_>, wanted: Vec<String>) -> Result<Self> {
        let mut notes = Notes::default();
        binder
            .main
            .into_iter()
            .chain(binder.files.values().map(Arc::as_ref))
            .for_each(|trace| notes.extend(&trace.notes));
        let mut signals = Vec::new();
        for name in &wanted {
            signals.extend(binder.bind(name)?.map(|bound| (name.as_str(), bound)));
        }
        let recorded = binder.bind(RECORDED_REPLICAS)?;
        warn_of_unused(binder, &wanted, &mut notes);
        let bounds = || signals.iter().map(|(_, bound)| bound);
        let (first, last, has_clock) = span(
            binder,
            &bounds().collect::<Vec<_>>(),
            recorded.as_ref(),
            &mut notes,
        )?;
        let epoch = match &binder.settings.start {
            Some(start) => {
                let time = TimeReader::UTC
                    .read(start)
                    .ok()
                    .filter(|time| time.1.has_clock());
                Some(
                    time.ok_or_else(|| {
                        error!("trace.start: `{start}` is not a date such as 2026-01-05T00:00:00Z")
                    })?
                    .0
                    .whole_seconds()
                    .0,
                )
            }
            None => has_clock.then_some(first.0),
        };
        let moment = |text: &Option<String>| {
            text.as_deref()
                .map(|text| time::moment(text, epoch))
                .transpose()
        };
        let from = first
            + moment(&binder.settings.from)?
                .unwrap_or_default()
                .max(Seconds::ZERO);
        let to = moment(&binder.settings.to)?.map_or(last, |to| last.min(first + to));
        if from >= to {
            let [begins, ends] =
                [Seconds::ZERO, last - first].map(|elapsed| time::describe(elapsed, epoch));
            return Err(error!(
                "--from and --to leave nothing of the trace, which runs from {begins} to {ends}"
            ));
        }
        let epoch = epoch.map(|epoch| epoch + (from - first).0);

        let mut times = all_times(bounds().map(|bound| &bound.points));
        times.retain(|&time| from < time && time < to);
        times.insert(0, from);
        times.push(to);
        let (mut longest_gap, mut total_gaps, mut converted) =
            (Seconds::ZERO, Seconds::ZERO, Vec::new());
        for (name, bound) in signals {
            let gaps = bound.points.gaps(from, to);
            (longest_gap, total_gaps) = (longest_gap.max(gaps.longest), total_gaps.max(gaps.total));
            if gaps.count > 0 {
                notes.warn(format!(
                    "`{name}` has {}, {} in all, where the last value holds. The longest is {}, from {}.",
                    words::count(gaps.count, "gap"),
                    words::duration(gaps.total.as_f64()),
                    words::duration(gaps.longest.as_f64()),
                    time::describe(gaps.longest_from - from, epoch),
                ));
            }
            if bound.points.overruled > 0 {
                let repeats = words::count(bound.points.overruled, "sample");
                notes.warn(format!("`{name}` repeats a second with another value in {repeats}; the last one stands."));
            }
            converted.push(Signal::new(
                name,
                unit_of(name),
                amounts(name, &bound, &times, epoch)?,
            ));
        }
        recorded
            .iter()
            .try_for_each(|bound| check_counts(bound, &mut notes))?;
        let recorded_step = recorded
            .as_ref()
            .and_then(|bound| bound.points.step())
            .unwrap_or_default();
        let recorded = recorded.map(|bound| {
            let samples = bound
                .points
                .samples
                .iter()
                .take_while(|sample| sample.0 <= to);
            let count = |value: f64| (value * bound.scale).round() as i64;
            let first = (Seconds::ZERO, count(bound.points.samples[0].1));
            [first]
                .into_iter()
                .chain(
                    samples.map(|&(time, value)| ((time - from).max(Seconds::ZERO), count(value))),
                )
                .collect()
        });
        times.iter_mut().for_each(|time| *time -= from);
        let series_names = binder.main.map(|trace| trace.names()).unwrap_or_default();
        Ok(Self {
            demand: Arc::new(Demand::new(times, converted, epoch)),
            recorded,
            recorded_step,
            longest_gap,
            total_gaps,
            wanted,
            series_names,
            notes,
        })
    }
}

/// From when every signal has a value to the last sample of any, and whether those are times on a clock.
fn span(
    binder: &Binder<'_>,
    signals: &[&Bound<'_>],
    recorded: Option<&Bound<'_>>,
    notes: &mut Notes,
) -> Result<(Seconds, Seconds, bool)> {
    let mut spans: Vec<_> = signals.iter().map(|bound| bound.span()).collect();
    let mut traces: Vec<_> = signals
        .iter()
        .copied()
        .chain(recorded)
        .map(|bound| bound.trace)
        .collect();
    // With no signal, as for a cron trigger alone, the trace still says how long the run is.
    if let Some(trace) = binder.main.filter(|_| spans.is_empty()) {
        let times = || {
            trace
                .series
                .iter()
                .flat_map(|series| series.times.iter().map(|time| time.whole_seconds()))
        };
        spans.extend(times().min().zip(times().max()));
        traces.push(trace);
    }
    let (Some(first), Some(last)) = (
        spans.iter().map(|span| span.0).max(),
        spans.iter().map(|span| span.1).max(),
    ) else {
        return Err(error!("the scenario has no load")
            .help("give --trace FILE, or `trace` in the scenario"));
    };
    if let Some(other) = traces
        .iter()
        .find(|other| other.has_clock != traces[0].has_clock)
    {
        return Err(error!(
            "of {} and {}, one has dates and the other only seconds",
            traces[0].file, other.file
        ));
    }
    if first == last {
        let why = notes.warnings.iter().fold(String::new(), |all, warning| {
            all + " " + &warning.to_string()
        });
        return Err(traces[0].error(error!(
            "the trace has samples of one moment only, and a replay needs at least two.{why}"
        )));
    }
    if spans.iter().any(|span| span.1 < first) {
        return Err(traces[0].error(error!("the signals have no time in common")));
    }
    if let Some(earliest) = spans
        .iter()
        .map(|span| span.0)
        .min()
        .filter(|&earliest| earliest < first)
    {
        notes.assume(format!(
            "The run starts {} in, when every signal has a value.",
            words::duration((first - earliest).as_f64())
        ));
    }
    Ok((first, last, traces[0].has_clock))
}

fn amounts(
    name: &str,
    bound: &Bound<'_>,
    times: &[Seconds],
    epoch: Option<i64>,
) -> Result<Vec<Amount>> {
    let units = unit_of(name).per_one() as f64;
    let mut amounts = Vec::with_capacity(times.len());
    for (value, &time) in bound.points.values_at(times.iter().copied()).zip(times) {
        let amount = (value * bound.scale * units).round();
        if !(0.0..=Amount::MAX.as_f64()).contains(&amount) {
            let (when, limit) = (
                time::describe(time - times[0], epoch),
                Amount::MAX.as_f64() / units,
            );
            return Err(bound.trace.error(
                error!(
                    "`{name}` is {:?} at {when}, and must be from 0 to the limit of {limit:.0e}",
                    value * bound.scale
                )
                .help("check the series and its scale, or mend that sample"),
            ));
        }
        amounts.push(Amount(amount as i64));
    }
    Ok(amounts)
}

fn check_counts(recorded: &Bound<'_>, notes: &mut Notes) -> Result<()> {
    const MOST: f64 = 1e6;
    let counts = || {
        recorded
            .points
            .samples
            .iter()
            .map(|sample| sample.1 * recorded.scale)
    };
    if let Some(count) = counts().find(|count| !(0.0..=MOST).contains(count)) {
        return Err(recorded.trace.error(error!(
            "`{RECORDED_REPLICAS}` reaches {}, which is no count of replicas",
            words::number(count)
        )));
    }
    if counts().any(|count| count.fract() != 0.0) {
        notes.warn(format!(
            "`{RECORDED_REPLICAS}` has fractions, which are rounded. Check that it is the replica count."
        ));
    }
    Ok(())
}

fn warn_of_unused(binder: &Binder<'_>, wanted: &[String], notes: &mut Notes) {
    let is_used = |name: &str| {
        name == RECORDED_REPLICAS
            || wanted
                .iter()
                .any(|own| binder.aliases(own).iter().any(|alias| alias == name))
    };
    for name in binder
        .settings
        .signals
        .keys()
        .filter(|name| !is_used(name) && binder.pod.subject_of(name).is_none())
    {
        notes.warn(ScenarioNote::UnreadSignal {
            signal: name.clone(),
            in_use: wanted.to_vec(),
        });
    }
    for series in binder.main.iter().flat_map(|trace| &trace.series) {
        let names_container = series
            .name
            .split_once(':')
            .is_some_and(|(resource, _)| Resource::named(resource).is_some());
        if names_container && binder.pod.subject_of(&series.name).is_none() {
            notes.warn(format!(
                "`{}` is left out, since the pod has no such container (pods.containers adds one).",
                series.name
            ));
        }
    }
}
