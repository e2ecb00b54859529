//! A new container's CPU in three phases, fitted by least squares.
//!
//! Until Ready it uses a constant amount. From then on it uses what the settled pods use at the same
//! moment, and during its warm-up a constant amount more. Comparing it with those pods is what tells
//! its own use from a rise of the load, which is the usual reason for a new pod.

use crate::base::units::Seconds;
use crate::prometheus::estimate::lives::Life;

/// What a bridged reference counts for beside one that was seen.
const WEIGHT_OF_BRIDGED: f64 = 0.02;

/// A life, with what settled pods used during each of its intervals.
pub struct Evidence<'a> {
    pub life: &'a Life,
    pub observations: Vec<Observation>,
}

#[derive(Clone, Copy)]
pub struct Observation {
    pub from: Seconds,
    pub to: Seconds,
    pub cores: f64,
    /// What a settled pod used.
    pub reference: f64,
    /// No pod was settled then, so the reference comes from the use before and after.
    pub is_bridged: bool,
}

/// The best amounts of CPU for phases of given lengths.
#[derive(Debug, Clone, Copy)]
pub struct Fit {
    pub startup: Seconds,
    pub warmup: Seconds,
    /// None if no observation falls in the start-up.
    pub startup_cpu: Option<f64>,
    /// What a warming pod uses beyond a settled one.
    pub warmup_extra: f64,
    /// The weighted sum of the squared errors.
    pub error: f64,
    /// The sum of the observations' weights, each 1 at most.
    pub observations: f64,
}

/// The sums of the normal equations, for the shares of each interval that are in the two phases.
#[derive(Default)]
struct Sums {
    starting_squared: f64,
    starting_warming: f64,
    warming_squared: f64,
    starting_excess: f64,
    warming_excess: f64,
    excess_squared: f64,
    observations: f64,
}

impl Observation {
    /// The share of the interval that lies before `time`.
    pub fn share_before(&self, time: Seconds) -> f64 {
        if time <= self.from {
            0.0
        } else if time >= self.to {
            1.0
        } else {
            (time.0 - self.from.0) as f64 / (self.to.0 - self.from.0) as f64
        }
    }
}

impl Fit {
    pub fn new(evidence: &[Evidence<'_>], startup: Seconds, warmup: Seconds) -> Self {
        let sums = Sums::of(evidence, startup, warmup);
        let determinant =
            sums.starting_squared * sums.warming_squared - sums.starting_warming.powi(2);
        let has_startup = sums.starting_squared > 0.0;
        let warmup_extra = if determinant > 1e-9 {
            (sums.starting_squared * sums.warming_excess
                - sums.starting_warming * sums.starting_excess)
                / determinant
        } else if !has_startup && sums.warming_squared > 0.0 {
            sums.warming_excess / sums.warming_squared
        } else {
            0.0
        };
        let warmup_extra = warmup_extra.max(0.0);
        let startup_cpu = has_startup.then(|| {
            let unexplained = sums.starting_excess - warmup_extra * sums.starting_warming;
            (unexplained / sums.starting_squared).max(0.0)
        });
        Self {
            startup,
            warmup,
            startup_cpu,
            warmup_extra,
            error: sums.error(startup_cpu.unwrap_or(0.0), warmup_extra),
            observations: sums.observations,
        }
    }

    /// The error that these amounts of CPU leave with phases of other lengths.
    pub fn error_with(&self, evidence: &[Evidence<'_>], startup: Seconds, warmup: Seconds) -> f64 {
        Sums::of(evidence, startup, warmup)
            .error(self.startup_cpu.unwrap_or(0.0), self.warmup_extra)
    }

    /// Whether it explains more than a simpler fit by five standard errors.
    pub fn clearly_beats(&self, simpler: &Fit) -> bool {
        const SMALLEST_VARIANCE: f64 = 1e-6;
        let variance = (self.error / self.observations).max(SMALLEST_VARIANCE);
        simpler.error - self.error > 25.0 * variance
    }
}

impl Sums {
    fn of(evidence: &[Evidence<'_>], startup: Seconds, warmup: Seconds) -> Self {
        let mut sums = Self::default();
        for Evidence { life, observations } in evidence {
            let ready = life.ready(startup);
            let settled = ready + warmup;
            for observation in observations {
                let starting = observation.share_before(ready);
                let warming = observation.share_before(settled) - starting;
                let excess = observation.cores - (1.0 - starting) * observation.reference;
                let weight = if observation.is_bridged {
                    WEIGHT_OF_BRIDGED
                } else {
                    1.0
                };
                sums.starting_squared += weight * starting * starting;
                sums.starting_warming += weight * starting * warming;
                sums.warming_squared += weight * warming * warming;
                sums.starting_excess += weight * starting * excess;
                sums.warming_excess += weight * warming * excess;
                sums.excess_squared += weight * excess * excess;
                sums.observations += weight;
            }
        }
        sums
    }

    fn error(&self, startup_cpu: f64, warmup_extra: f64) -> f64 {
        self.excess_squared
            - 2.0 * (startup_cpu * self.starting_excess + warmup_extra * self.warming_excess)
            + startup_cpu.powi(2) * self.starting_squared
            + 2.0 * startup_cpu * warmup_extra * self.starting_warming
            + warmup_extra.powi(2) * self.warming_squared
    }
}
