//! Turns what a container used into demand, by taking out what its pods use for themselves.

use super::idle;
use super::usage::{StartupProfile, Usage, WEIGHT_OF_WARMING};
use crate::base::units::{Amount, Seconds};
use crate::kube::workload::pod::Resource;
use crate::note::Note;
use crate::prometheus::discover::sampling::Sampling;
use crate::prometheus::{Range, Request};
use crate::trace::Series;

/// The idle use is estimated from samples that are at least this far apart.
const STEP_OF_TOTALS: Seconds = Seconds(30);
/// While pods run and none can be measured, the nearest demand within this time stands in.
const LONGEST_HOLD: Seconds = Seconds(900);

/// What all pods used together, and how many they were, outside the excluded stretches.
#[derive(Default)]
pub struct Totals {
    usage: Vec<(Seconds, f64)>,
    pods: Vec<f64>,
}

/// A container's CPU at each point of the grid.
pub struct Cpu {
    sampling: Sampling,
    /// What a serving pod used, without its warm-up.
    per_pod: Vec<f64>,
    /// The share of the load that it had.
    shares: Vec<f64>,
    running: Vec<f64>,
}

/// A container's memory at each point of the grid.
pub struct Memory<'a> {
    pub sampling: Sampling,
    pub mean: &'a [f64],
    pub running: &'a [f64],
}

impl Totals {
    fn new(
        sampling: Sampling,
        request: &Request<'_>,
        per_pod: &[f64],
        pods: impl Fn(usize) -> f64,
    ) -> Self {
        let stride = sampling.steps_in(sampling.scrape_interval.max(STEP_OF_TOTALS));
        let mut totals = Self::default();
        for (index, time) in sampling.grid.times().enumerate().step_by(stride.max(1)) {
            let total = per_pod[index] * pods(index);
            if total.is_finite() && time >= request.range.from && !request.excludes(time) {
                totals.usage.push((time, total));
                totals.pods.push(pods(index));
            }
        }
        totals
    }
}

impl Cpu {
    pub fn new(usage: &Usage, profile: &StartupProfile) -> Self {
        // Pods differ, so where they burn CPU at all, one counts fully only a scrape after the usual time.
        let has_phases = profile.startup + profile.warmup > Seconds::ZERO;
        let margin = if has_phases {
            usage.sampling.scrape_interval
        } else {
            Seconds::ZERO
        };
        Self {
            sampling: usage.sampling,
            per_pod: usage.cpu_of_serving(profile, margin, WEIGHT_OF_WARMING),
            shares: usage.shares(&usage.serving(profile.startup)),
            running: usage.running(),
        }
    }

    pub fn totals(&self, request: &Request<'_>) -> Totals {
        // Rounded, so that a steady count is the same number throughout.
        let pods = |index: usize| (1000.0 / self.shares[index]).round() / 1000.0;
        Totals::new(self.sampling, request, &self.per_pod, pods)
    }

    /// The load of all pods, as a mean over the `window` around each time.
    pub fn demand(&self, signal: &str, idle: &IdleUse, window: Seconds, range: Range) -> Series {
        let sampling = self.sampling;
        // Sums from the first point on, so that a long window costs no more than a short one.
        let mut loads = vec![0.0];
        let mut shares = vec![0.0];
        let mut measured = Vec::new();
        for (index, (cores, share)) in self.per_pod.iter().zip(&self.shares).enumerate() {
            if (cores + share).is_finite() {
                loads.push(loads[measured.len()] + cores - idle.per_pod());
                shares.push(shares[measured.len()] + share);
                measured.push(index);
            }
        }
        // A rate is itself a mean over one scrape interval, and shows one interval late.
        let width = sampling
            .steps_in((window - sampling.scrape_interval).max(Seconds::ZERO))
            .max(1);
        let hold = sampling.steps_in(LONGEST_HOLD);
        let demand_at = |time: Seconds| {
            if !has_pods(&self.running, sampling.grid, time) {
                return f64::NAN;
            }
            let middle = sampling.index_showing(time + sampling.scrape_interval);
            let first = middle.saturating_sub(width / 2);
            let mut from = measured.partition_point(|&index| index < first);
            let mut to = measured.partition_point(|&index| index < first + width);
            if from == to {
                let is_near = |position: usize| {
                    measured
                        .get(position)
                        .is_some_and(|index| index.abs_diff(middle) <= hold)
                };
                to += usize::from(is_near(to));
                from -= usize::from(from > 0 && is_near(from - 1));
            }
            idle.rounded_demand((loads[to] - loads[from]) / (shares[to] - shares[from]))
        };
        range.series(signal, &Vec::from_iter(range.times().map(demand_at)))
    }
}

impl Memory<'_> {
    pub fn totals(&self, request: &Request<'_>) -> Totals {
        Totals::new(self.sampling, request, self.mean, |index| {
            self.running[index]
        })
    }

    pub fn demand(&self, signal: &str, idle: &IdleUse, range: Range) -> Series {
        let grid = self.sampling.grid;
        let demand_at = |time: Seconds| {
            let index = self.sampling.index_showing(time);
            if !has_pods(self.running, grid, time) {
                return f64::NAN;
            }
            idle.rounded_demand((self.mean[index] - idle.per_pod()) * self.running[index])
        };
        range.series(signal, &Vec::from_iter(range.times().map(demand_at)))
    }
}

/// Takes `counts` from the grid to those of the range's times at which pods ran.
pub fn counts(counts: &[f64], running: &[f64], grid: Range, range: Range) -> Series {
    let count_at = |time: Seconds| {
        if has_pods(running, grid, time) {
            counts[grid.index(time + grid.step)]
        } else {
            f64::NAN
        }
    };
    range.series("", &Vec::from_iter(range.times().map(count_at)))
}

fn has_pods(running: &[f64], grid: Range, time: Seconds) -> bool {
    running[grid.index(time + grid.step)] > 0.0
}

/// What one container uses of one resource with no load, rounded as a scenario states it.
#[derive(Debug, Clone)]
pub struct IdleUse {
    pub container: String,
    resource: Resource,
    /// Whole millicores or whole mebibytes.
    rounded: i64,
    is_measured: bool,
}

impl IdleUse {
    pub fn estimate(container: &str, resource: Resource, totals: &Totals) -> Self {
        let estimate = idle::estimate(&totals.usage, &totals.pods, resource);
        let exact =
            estimate.value * resource.unit().per_one() as f64 / rounding_step(resource) as f64;
        Self {
            container: container.to_owned(),
            resource,
            // Rounded down, so that no demand turns negative. The margin keeps 79.9999 at 80.
            rounded: (exact + 0.01) as i64,
            is_measured: estimate.is_measured,
        }
    }

    /// In cores or bytes.
    pub fn per_pod(&self) -> f64 {
        self.resource
            .unit()
            .value(Amount(self.rounded * rounding_step(self.resource)))
    }

    /// In whole millicores or bytes, and never negative. What is not known stays so.
    fn rounded_demand(&self, demand: f64) -> f64 {
        if !demand.is_finite() {
            return f64::NAN;
        }
        let unit = self.resource.unit();
        unit.value(Amount(unit.per_one()).scaled(demand))
    }

    /// Its key under the container in a scenario's `pods.containers`.
    pub fn key(&self) -> &'static str {
        match self.resource {
            Resource::Cpu => "idleCpu",
            Resource::Memory => "idleMemory",
        }
    }

    /// As Kubernetes writes it: `80m` or `256Mi`.
    pub fn quantity(&self) -> String {
        match self.resource {
            Resource::Cpu => format!("{}m", self.rounded),
            Resource::Memory => format!("{}Mi", self.rounded),
        }
    }

    pub fn note(&self) -> Note {
        let basis = if self.is_measured {
            "from how usage moved with the replica count"
        } else {
            "a guess, as the replica count hardly changed"
        };
        let sentence = format!(
            "An idle {} uses {} of {}: {basis} ({}).",
            self.container,
            self.quantity(),
            self.resource.name(),
            self.key()
        );
        Note::new("idle-usage", sentence)
    }
}

/// One millicore, or the bytes in a mebibyte.
fn rounding_step(resource: Resource) -> i64 {
    match resource {
        Resource::Cpu => 1,
        Resource::Memory => 1 << 20,
    }
}
