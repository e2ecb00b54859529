//! What the cluster really did, as far as the trace records it.

use std::collections::BTreeMap;

use serde::Serialize;

use super::foreign_changes::{self, Change};
use crate::base::units::{Replicas, Seconds, Unit};
use crate::scenario::Scenario;
use crate::sim::{self, Curve, Timeline};
use crate::study::confidence::segments::{Segment, is_comparable, segments_beside};
use crate::study::recording::agreement::Agreement;
use crate::study::time_range::TimeRange;

/// The two runs' overloads differ if this share of their time, and more than a minute, is in only one of them.
const UNSHARED_OVERLOAD: f64 = 0.25;
const NEGLIGIBLE_OVERLOAD: Seconds = Seconds(60);
/// A longer wait than this is not the usual lag of the metrics.
const LONG_WAIT: Seconds = Seconds(300);

pub struct History<'a> {
    scenario: &'a Scenario,
    replicas: &'a Curve,
    /// As recorded, or else as it follows from the recorded replicas and the pods' start-up time.
    pub ready: Curve,
}

/// The recorded cluster at one moment.
#[derive(Debug, Clone, Serialize)]
pub struct RecordedMoment {
    #[serde(rename = "elapsed_seconds")]
    pub time: Seconds,
    #[serde(skip)]
    pub epoch: Option<i64>,
    pub replicas: Replicas,
    pub ready: Replicas,
    pub ready_is_estimated: bool,
    /// The simulation's count at the same moment.
    pub simulated_replicas: Replicas,
    /// The recorded count has long stood still below the simulated one, outside any known outage.
    pub is_held_unexplained: bool,
    /// The moment is in an excluded stretch, whose true load the run does not have.
    pub is_excluded: bool,
    pub loads: Vec<PodLoad>,
    pub overload: Option<RecordedOverload>,
    pub outages: Vec<MetricOutage>,
    pub change_before: Option<Change>,
    pub change_after: Option<Change>,
}

/// One scored signal, in its own unit.
#[derive(Debug, Clone, Serialize)]
pub struct PodLoad {
    pub signal: String,
    #[serde(skip)]
    pub unit: Unit,
    pub total: f64,
    /// None if no pod was Ready.
    pub per_pod: Option<f64>,
    pub capacity: f64,
}

/// A stretch in which the scenario says that a metric could not be read.
#[derive(Debug, Clone, Serialize)]
pub struct MetricOutage {
    pub metric: String,
    #[serde(flatten)]
    pub interval: TimeRange,
}

/// An unbroken stretch in which demand exceeded what the recorded Ready pods could serve.
#[derive(Debug, Clone, Copy, Serialize)]
pub struct RecordedOverload {
    #[serde(flatten)]
    pub interval: TimeRange,
    /// The most pods that were lacking.
    pub most_pods: i64,
    pub circumstance: Circumstance,
}

/// What held for most of a recorded overload. A recording has no decisions, so this is less than a cause.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Circumstance {
    MetricsOutage,
    AtMaximum,
    /// There were enough replicas, and too few of them were Ready.
    PodsNotReady,
    TooFewReplicas,
}

/// The whole recording beside a simulation.
#[derive(Debug, Clone, Serialize)]
pub struct Comparison {
    #[serde(flatten)]
    pub agreement: Agreement,
    /// Whether the counts are not close, or the overloads are not the same ones.
    pub differs: bool,
    pub ready_is_estimated: bool,
    /// The longest first. None without a capacity, and for a queue, whose waits a count does not tell.
    pub overloads: Option<Vec<RecordedOverload>>,
}

impl RecordedMoment {
    pub fn differs(&self) -> bool {
        self.replicas != self.simulated_replicas
    }
}

impl<'a> History<'a> {
    /// None if the trace has no recorded replicas.
    pub fn of(scenario: &'a Scenario) -> Option<Self> {
        let replicas = scenario.load.recorded.as_ref()?;
        let ready = match &scenario.load.recorded_ready {
            Some(ready) => ready.clone(),
            None => {
                let followed = sim::follow(&scenario.model.workload, scenario.demand(), replicas);
                followed.timeline.ready
            }
        };
        Some(Self {
            scenario,
            replicas,
            ready,
        })
    }

    pub fn at(&self, time: Seconds, simulated: &Timeline) -> RecordedMoment {
        let load = &self.scenario.load;
        let ready = Replicas(self.ready.at(time));
        let is_excluded = load.is_excluded(time);
        let changes = foreign_changes::changes(self.replicas);
        let (before, after) =
            changes.split_at(changes.partition_point(|change| change.time <= time));
        let mut overloads = self.overloads().into_iter().flatten();
        let outages = self.outages_at(time);
        RecordedMoment {
            time,
            epoch: load.demand.epoch,
            replicas: Replicas(self.replicas.at(time)),
            ready,
            ready_is_estimated: load.recorded_ready.is_none(),
            simulated_replicas: Replicas(simulated.replicas.at(time)),
            is_held_unexplained: !is_excluded
                && outages.is_empty()
                && self.is_held_below(simulated, time),
            is_excluded,
            loads: if is_excluded {
                Vec::new()
            } else {
                self.loads(time, ready)
            },
            overload: overloads.find(|overload| overload.interval.contains(time)),
            outages,
            change_before: before.last().copied(),
            change_after: after.first().copied(),
        }
    }

    /// None if the whole run is excluded.
    pub fn beside(&self, simulated: &Timeline) -> Option<Comparison> {
        let load = &self.scenario.load;
        if !is_comparable(load) {
            return None;
        }
        let agreement = Agreement::of(&simulated.replicas, self.replicas, load);
        let mut overloads = self.overloads();
        let mut differs = !agreement.is_close();
        if let Some(overloads) = &mut overloads {
            differs |= self.overloads_differ(overloads, simulated);
            overloads.sort_by_key(|overload| std::cmp::Reverse(overload.interval.length()));
        }
        Some(Comparison {
            agreement,
            differs,
            ready_is_estimated: load.recorded_ready.is_none(),
            overloads,
        })
    }

    /// A difference of one pod, or a tenth of the pods, can come from the tolerance alone.
    fn is_held_below(&self, simulated: &Timeline, time: Seconds) -> bool {
        let since = (time - LONG_WAIT).max(Seconds::ZERO);
        let replicas = self.replicas.at(time);
        let far_above = replicas + (replicas / 10).max(1);
        self.replicas
            .last_change(time)
            .is_none_or(|change| change <= since)
            && simulated.replicas.at(since) > far_above
            && simulated.replicas.at(time) > far_above
    }

    fn loads(&self, time: Seconds, ready: Replicas) -> Vec<PodLoad> {
        let demand = self.scenario.demand();
        let mut loads = Vec::new();
        for capacity in self.scenario.model.workload.serving_capacities() {
            let signal = &demand.signals[capacity.signal];
            let total = demand.unrounded_at(capacity.signal, time);
            loads.push(PodLoad {
                signal: signal.name.clone(),
                unit: signal.unit,
                total,
                per_pod: (ready > Replicas::ZERO).then(|| total / ready.as_f64()),
                capacity: signal.unit.value(capacity.per_pod),
            });
        }
        loads
    }

    fn outages_at(&self, time: Seconds) -> Vec<MetricOutage> {
        let gauges = &self.scenario.model.workload.gauges;
        let mut outages = Vec::new();
        for (gauge, metric) in gauges.iter().zip(self.scenario.metric_names()) {
            if let Some(outage) = gauge.outages.iter().find(|outage| outage.contains(&time)) {
                let interval = TimeRange {
                    from: outage.start,
                    to: outage.end.min(self.scenario.demand().end()),
                };
                outages.push(MetricOutage { metric, interval });
            }
        }
        outages
    }

    /// In order of time.
    fn overloads(&self) -> Option<Vec<RecordedOverload>> {
        let workload = &self.scenario.model.workload;
        if workload.capacities.is_empty() {
            return None;
        }
        let load = &self.scenario.load;
        let needed = sim::pods_needed(workload, &load.demand);
        let mut shortages = segments_beside(&needed, &self.ready, load);
        shortages.retain(|segment| segment.first > segment.second);

        let mut overloads = Vec::new();
        for segments in
            shortages.chunk_by(|segment, next| segment.interval.to == next.interval.from)
        {
            let lacking = segments
                .iter()
                .map(|segment| segment.first - segment.second);
            overloads.push(RecordedOverload {
                interval: TimeRange {
                    from: segments[0].interval.from,
                    to: segments[segments.len() - 1].interval.to,
                },
                most_pods: lacking.max().unwrap_or(0),
                circumstance: self.main_circumstance(segments),
            });
        }
        Some(overloads)
    }

    /// The first count of each segment is the pods that were needed.
    fn main_circumstance(&self, segments: &[Segment]) -> Circumstance {
        let mut lengths = BTreeMap::new();
        for segment in segments {
            let middle = segment.interval.from + Seconds(segment.interval.length().0 / 2);
            let circumstance = self.circumstance(middle, segment.first);
            *lengths.entry(circumstance).or_insert(Seconds::ZERO) += segment.interval.length();
        }
        let longest = lengths.into_iter().max_by_key(|&(_, length)| length);
        longest.map_or(Circumstance::TooFewReplicas, |(circumstance, _)| {
            circumstance
        })
    }

    fn circumstance(&self, time: Seconds, needed: i64) -> Circumstance {
        let model = &self.scenario.model;
        let replicas = self.replicas.at(time);
        let mut gauges = model.workload.gauges.iter();
        if replicas >= needed {
            Circumstance::PodsNotReady
        } else if replicas == model.bounds().max.0 {
            Circumstance::AtMaximum
        } else if gauges.any(|gauge| !gauge.is_available(time)) {
            Circumstance::MetricsOutage
        } else {
            Circumstance::TooFewReplicas
        }
    }

    fn overloads_differ(&self, recorded: &[RecordedOverload], simulated: &Timeline) -> bool {
        let in_recording = indicator(recorded.iter().map(|overload| overload.interval));
        let in_simulation = indicator(simulated.overloads.iter().map(|&(from, to)| TimeRange {
            from: Seconds(from as i64),
            to: Seconds(to as i64),
        }));
        let mut in_either = Seconds::ZERO;
        let mut in_one = Seconds::ZERO;
        for segment in segments_beside(&in_recording, &in_simulation, &self.scenario.load) {
            if segment.first + segment.second > 0 {
                in_either += segment.interval.length();
            }
            if segment.first != segment.second {
                in_one += segment.interval.length();
            }
        }
        in_one > NEGLIGIBLE_OVERLOAD && in_one.as_f64() > UNSHARED_OVERLOAD * in_either.as_f64()
    }
}

/// A curve that is 1 during the intervals, which are in order, and 0 elsewhere.
fn indicator(intervals: impl Iterator<Item = TimeRange>) -> Curve {
    let mut curve = Curve::constant(0);
    for interval in intervals {
        curve.set(interval.from, 1);
        curve.set(interval.to, 0);
    }
    curve
}
