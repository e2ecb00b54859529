//! How a metric is measured: which totals it reads, and what one pod shows of them.

use std::ops::Range;

use crate::base::units::{Amount, Milli, Replicas, Seconds, Unit};
use crate::sim::pods::Cohort;
use crate::sim::serving::requests::RequestGauge;

/// A total that a reading samples: a signal of the trace, something that the run itself makes, or
/// their sum.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Input {
    /// An index into the demand's signals.
    pub signal: Option<usize>,
    /// Take the mean over the reading's window, not the value at its end.
    pub is_averaged: bool,
    pub live: Option<Live>,
}

/// A value that depends on the run.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Live {
    Backlog,
    /// The CPU that serving the queue takes.
    Work,
    /// What the pods report of their requests.
    Requests(RequestGauge),
    /// A value that the autoscaler works out itself, by its own numbering.
    Supplied(usize),
}

/// A stretch in which a metric cannot be read.
pub type Outage = Range<Seconds>;

/// One metric. A per-pod metric adds up its parts; any other has one part, which is not divided.
#[derive(Debug, Clone, PartialEq)]
pub struct Gauge {
    pub unit: Unit,
    pub parts: Vec<Part>,
    pub outages: Vec<Outage>,
}

/// One container's usage of a resource, or a custom metric.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Part {
    /// An index into the workload's inputs.
    pub input: Option<usize>,
    pub idle: Amount,
    /// Takes the place of `idle` until the pod is Ready.
    pub starting: Amount,
    /// Takes the place of `idle` for `warmup` after that.
    pub warming: Amount,
    pub warmup: Seconds,
    pub limit: Amount,
}

/// How much of the load falls on one pod.
#[derive(Debug, Clone, Copy)]
pub enum Split {
    /// Among this many pods.
    Even(Replicas),
    /// From 0 to 1.
    Share(f64),
}

impl Input {
    pub fn live(live: Live) -> Self {
        Self {
            signal: None,
            is_averaged: false,
            live: Some(live),
        }
    }
}

impl Part {
    /// A part that shows its input and nothing else.
    pub fn reading(input: Option<usize>) -> Self {
        Self {
            input,
            idle: Amount::ZERO,
            starting: Amount::ZERO,
            warming: Amount::ZERO,
            warmup: Seconds::ZERO,
            limit: Amount::MAX,
        }
    }

    /// One pod's share of the load.
    #[inline(always)]
    pub fn share(&self, inputs: &[Amount], split: Split) -> Amount {
        match (self.input, split) {
            (None, _) => Amount::ZERO,
            (Some(input), Split::Even(pods)) => inputs[input].share(pods),
            (Some(input), Split::Share(share)) => inputs[input].scaled(share),
        }
    }
}

impl Gauge {
    #[inline]
    pub fn is_available(&self, now: Seconds) -> bool {
        !self.outages.iter().any(|outage| outage.contains(&now))
    }

    /// The indices of the inputs that it reads.
    #[inline]
    pub fn inputs(&self) -> impl Iterator<Item = usize> {
        self.parts.iter().filter_map(|part| part.input)
    }

    /// The value of a metric that does not belong to a pod.
    #[inline]
    pub fn total(&self, inputs: &[Amount]) -> Milli {
        let total = self.inputs().map(|input| inputs[input]).sum();
        self.unit.milli(total)
    }

    /// What one pod of `cohort` shows in the reading taken at `taken`.
    #[inline(always)]
    pub fn usage(&self, cohort: &Cohort, taken: Seconds, inputs: &[Amount], split: Split) -> Milli {
        let serves = cohort.serves_at(taken);
        let mut usage = Amount::ZERO;
        for part in &self.parts {
            let wanted = if !serves {
                part.starting
            } else if taken < cohort.container.ready + part.warmup {
                part.warming + part.share(inputs, split)
            } else {
                part.idle + part.share(inputs, split)
            };
            usage += wanted.min(part.limit);
        }
        self.unit.milli(usage)
    }
}

/// Moves stretches of time for a run that begins `by` later.
pub fn shift_earlier(stretches: &mut [Range<Seconds>], by: Seconds) {
    for stretch in stretches {
        *stretch = stretch.start - by..stretch.end - by;
    }
}
