//! The simulator's input, checked and in numbers. Signals are indices into the run's demand.

use std::ops::Range;

use super::demand::Demand;
use super::keda::{Keda, TriggerSource};
use super::nodes::NodePool;
use super::queue::Queue;
use super::scores::Score;
use crate::autoscaler::hpa::Hpa;
use crate::base::units::{Amount, Replicas, Seconds, Unit};

#[derive(Debug, Clone, PartialEq)]
pub struct Model {
    pub hpa: Hpa,
    /// One for each of the HPA's metrics.
    pub gauges: Vec<Gauge>,
    /// What the gauges read.
    pub inputs: Vec<Input>,
    pub timing: Timing,
    /// From a pod's creation to its start.
    pub pending: Seconds,
    /// From its start to Ready.
    pub startup: Seconds,
    pub initial_replicas: Replicas,
    /// The signals that are scored for overload.
    pub capacities: Vec<Capacity>,
    /// The CPU demand that takes one pod's main container to its limit.
    pub throttle: Option<Capacity>,
    pub nodes: Option<NodePool>,
    pub queue: Option<Queue>,
    pub keda: Option<Keda>,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Timing {
    pub sync_period: Seconds,
    /// The time of the first reconcile.
    pub phase: Seconds,
    pub reading_interval: Seconds,
    pub reading_delay: Seconds,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Capacity {
    pub signal: usize,
    pub per_pod: Amount,
}

/// A total that a reading samples: a signal of the trace, something that the run itself makes, or their sum.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Input {
    pub signal: Option<usize>,
    /// Take the mean over the reading's window, not the value at its end.
    pub is_averaged: bool,
    pub live: Option<Live>,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Live {
    Backlog,
    /// The CPU that serving the queue takes.
    Work,
    /// The value that KEDA reports for this trigger.
    Trigger(usize),
}

pub type Outage = Range<Seconds>;

/// How one metric is measured. A per-pod metric adds up its parts; an Object or External metric has one, undivided.
#[derive(Debug, Clone, PartialEq)]
pub struct Gauge {
    pub unit: Unit,
    pub parts: Vec<Part>,
    pub outages: Vec<Outage>,
}

/// One container's usage of a resource, or a custom metric.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Part {
    pub input: Option<usize>,
    pub idle: Amount,
    /// Takes the place of `idle` until the pod is Ready.
    pub starting: Amount,
    /// Takes the place of `idle` for `warmup` after that.
    pub warming: Amount,
    pub warmup: Seconds,
    pub limit: Amount,
}

impl Part {
    pub fn reading(input: Option<usize>) -> Self {
        let none = Amount::ZERO;
        Self {
            input,
            idle: none,
            starting: none,
            warming: none,
            warmup: Seconds::ZERO,
            limit: Amount::MAX,
        }
    }
}

impl Timing {
    /// When the reading that a reconcile at `now` sees was taken.
    #[inline]
    pub fn reading_time(&self, now: Seconds) -> Seconds {
        let available = (now - self.reading_delay).0.max(0) as u64;
        Seconds((available - available % self.reading_interval.0 as u64) as i64)
    }

    /// The same, given an earlier reading. It is nearly always that one or the next, which saves a division.
    #[inline]
    pub fn reading_time_after(&self, earlier: Seconds, now: Seconds) -> Seconds {
        match (now - self.reading_delay - earlier, self.reading_interval) {
            (age, interval) if age < interval => earlier,
            (age, interval) if age < interval + interval => earlier + interval,
            _ => self.reading_time(now),
        }
    }

    /// The first reconcile at or after `time`.
    #[inline]
    pub fn reconcile_from(&self, time: Seconds) -> Seconds {
        self.phase + round_up(time - self.phase, self.sync_period)
    }

    /// The first reconcile whose reading was taken at or after `time`, which is later than 0.
    pub fn first_to_see(&self, time: Seconds) -> Seconds {
        self.reconcile_from(round_up(time, self.reading_interval) + self.reading_delay)
    }

    pub fn reconciles(&self, end: Seconds) -> i64 {
        (self.reconcile_from(end + Seconds(1)) - self.phase).0 / self.sync_period.0
    }
}

/// The least multiple of `step` that is neither negative nor below `time`.
#[inline]
pub fn round_up(time: Seconds, step: Seconds) -> Seconds {
    Seconds((time.0.max(0) as u64).next_multiple_of(step.0 as u64) as i64)
}

impl Model {
    /// From a scale-up to its pods serving.
    pub fn lead_time(&self) -> Seconds {
        self.pending + self.startup
    }

    /// How long after Ready a pod's readings still differ from an old pod's.
    pub fn settling_time(&self) -> Seconds {
        let warmups = self
            .gauges
            .iter()
            .flat_map(|gauge| &gauge.parts)
            .map(|part| part.warmup);
        warmups.fold(self.timing.reading_interval, Seconds::max)
    }

    pub fn scores_overload(&self) -> bool {
        self.queue.map_or(!self.capacities.is_empty(), |queue| {
            queue.max_wait.is_some()
        })
    }

    /// Whether a run of this model has that score.
    pub fn has(&self, score: Score) -> bool {
        use Score::*;
        match score {
            OverloadSeconds | OverloadShare | LongestOverloadSeconds => self.scores_overload(),
            UnservedShare => !self.capacities.is_empty(),
            PeakNodes | NodeHours => self.nodes.is_some(),
            _ => !score.is_opt_in() || self.queue.is_some(),
        }
    }

    /// What one Ready pod serves: the queue's rate, or else the scored signals' capacities.
    pub fn serving_capacities(&self) -> Vec<Capacity> {
        self.queue
            .as_ref()
            .map_or_else(|| self.capacities.clone(), |queue| vec![queue.capacity])
    }

    /// This model for `demand`, which is the stretch of its own that begins at `from`.
    pub fn starting_at(mut self, from: Seconds, demand: &Demand) -> Self {
        self.timing.phase = self.timing.phase.min(demand.end());
        if from == Seconds::ZERO {
            return self;
        }
        let shift = |spans: &mut Vec<Outage>| {
            spans
                .iter_mut()
                .for_each(|span| *span = span.start - from..span.end - from)
        };
        self.gauges
            .iter_mut()
            .for_each(|gauge| shift(&mut gauge.outages));
        for trigger in self.keda.iter_mut().flat_map(|keda| &mut keda.triggers) {
            shift(&mut trigger.outages);
            if let TriggerSource::Cron(_, windows) = &mut trigger.source {
                shift(windows);
            }
        }
        self.queue
            .iter_mut()
            .for_each(|queue| queue.initial_backlog = Amount::ZERO);
        self.initial_replicas = self.fewest_at_target(demand);
        self
    }

    /// Whether some input depends on the run itself, which rules out skipping.
    pub fn has_live_inputs(&self) -> bool {
        self.queue.is_some() || self.keda.is_some()
    }

    /// The fewest and the most replicas that the autoscaler allows.
    pub fn bounds(&self) -> (Replicas, Replicas) {
        (
            self.keda
                .as_ref()
                .map_or(self.hpa.min_replicas, |keda| keda.poller.min_replicas),
            self.hpa.max_replicas,
        )
    }

    pub fn set_bounds(&mut self, min: Replicas, max: Replicas) {
        (self.hpa.min_replicas, self.hpa.max_replicas) = (min, max);
        if let Some(keda) = &mut self.keda {
            (keda.poller.min_replicas, self.hpa.min_replicas) = (min, min.max(Replicas::ONE));
        }
    }

    /// Whether the two differ at most in their initial count, and in the HPA's bounds and rate policies.
    pub fn differs_only_in_limits(&self, other: &Model) -> bool {
        let Model {
            hpa,
            gauges,
            inputs,
            timing,
            pending,
            startup,
            initial_replicas: _,
            capacities,
            throttle,
            nodes,
            queue,
            keda,
        } = self;
        hpa.stabilizes_like(&other.hpa)
            && (gauges, inputs, timing) == (&other.gauges, &other.inputs, &other.timing)
            && (pending, startup, capacities, throttle)
                == (
                    &other.pending,
                    &other.startup,
                    &other.capacities,
                    &other.throttle,
                )
            && (nodes, queue, keda) == (&other.nodes, &other.queue, &other.keda)
    }
}
