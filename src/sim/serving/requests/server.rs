//! One pod's server and its callers, with the tables that all runs share. Times are in seconds.

use super::latency::Distribution;
use super::steady::{QueueShape, Steady};

/// A queue nearer to its capacity takes so long to reach its steady state that it never does.
const HIGHEST_STEADY_LOAD: f64 = 0.93;
/// Loads are told apart in hundredths of the capacity, which are their *levels*.
const LEVELS_PER_LOAD: f64 = 100.0;
pub const LEVELS: usize = (HIGHEST_STEADY_LOAD * LEVELS_PER_LOAD) as usize + 1;
/// From this load on, chance adds nothing to the rejections.
const FAR_OVER_CAPACITY: f64 = 4.0;
/// From this share of timeouts on, their retries add enough load to be followed.
const NOTABLE_TIMEOUTS: f64 = 0.01;

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct ServerSettings {
    pub service_seconds: f64,
    pub workers: u32,
    /// The standard deviation of the service time over its mean.
    pub variation: f64,
    pub max_waiting: Option<u32>,
    pub timeout_seconds: f64,
    pub retries: u32,
    /// The pod skips a request whose caller has gone.
    pub cancels: bool,
    /// A request is slow if it is answered later than this, or starts later than that.
    pub latency_slo: Option<f64>,
    pub wait_slo: Option<f64>,
}

#[derive(Debug)]
pub struct Server {
    pub settings: ServerSettings,
    service: Distribution,
    levels: Vec<Level>,
    /// For each level of a load up to far over the capacity, the share that is rejected by chance:
    /// beyond what a queue with no variation would reject.
    chance_rejections: Vec<f64>,
    /// Up to this load no pod needs to be stepped.
    pub(super) calm_load: f64,
}

#[derive(Debug)]
struct Level {
    steady: Steady,
    latency: Distribution,
    /// The share that is answered before the timeout.
    answered: f64,
}

/// How long an attempt waits before it starts.
#[derive(Debug, Clone, Copy)]
pub enum Wait {
    /// As in the steady state of this level.
    Steady(usize),
    /// Behind a backlog.
    Fixed(f64),
}

impl PartialEq for Server {
    fn eq(&self, other: &Self) -> bool {
        self.settings == other.settings
    }
}

impl ServerSettings {
    /// Requests a second.
    pub fn capacity(&self) -> f64 {
        f64::from(self.workers) / self.service_seconds
    }

    pub fn has_slo(&self) -> bool {
        self.latency_slo.is_some() || self.wait_slo.is_some()
    }
}

impl Server {
    pub fn new(settings: ServerSettings) -> Self {
        let shape = QueueShape {
            workers: settings.workers,
            capacity: settings.capacity(),
            variation: settings.variation,
            max_waiting: settings.max_waiting,
        };
        let load_of = |level: usize| level as f64 / LEVELS_PER_LOAD;
        let service = Distribution::gamma(settings.service_seconds, settings.variation);
        let new_level = |level| {
            let steady = Steady::new(shape, load_of(level));
            let latency = service.after_wait(steady);
            let answered = latency.within(settings.timeout_seconds);
            Level {
                steady,
                latency,
                answered,
            }
        };
        let levels: Vec<Level> = (0..LEVELS).map(new_level).collect();
        let by_chance = |level| {
            let load = load_of(level);
            (Steady::new(shape, load).rejected - (1.0 - 1.0 / load).max(0.0)).max(0.0)
        };
        let rejecting_levels = settings
            .max_waiting
            .map_or(0, |_| (FAR_OVER_CAPACITY * LEVELS_PER_LOAD) as usize);
        let is_retried =
            |level: &Level| settings.retries > 0 && 1.0 - level.answered > NOTABLE_TIMEOUTS;
        Self {
            settings,
            service,
            calm_load: levels
                .iter()
                .position(is_retried)
                .map_or(HIGHEST_STEADY_LOAD, load_of),
            levels,
            chance_rejections: (0..rejecting_levels).map(by_chance).collect(),
        }
    }

    /// `load` is a share of the capacity.
    #[inline(always)]
    pub(super) fn level_of(load: f64) -> usize {
        usize::from((load * LEVELS_PER_LOAD + 0.5) as u8).min(LEVELS - 1)
    }

    pub(super) fn steady(&self, level: usize) -> Steady {
        self.levels[level].steady
    }

    /// The latencies of these many attempts at each level, as counts in place of shares.
    pub(super) fn steady_latencies(&self, counts: &[f64]) -> Distribution {
        let latencies = self.levels.iter().map(|level| &level.latency);
        self.service.sum_of(counts.iter().copied().zip(latencies))
    }

    /// The latency that this share of the requests stays within, at a steady load that is a share of the capacity.
    pub fn steady_latency(&self, load: f64, share: f64) -> f64 {
        let latency = &self.levels[Self::level_of(load)].latency;
        self.search_time(f64::MAX, |seconds| latency.within(seconds) >= share)
    }

    /// The shortest time that `is_enough`, or else `longest`.
    pub(super) fn search_time(&self, longest: f64, is_enough: impl Fn(f64) -> bool) -> f64 {
        let mut low = self.settings.service_seconds * 1e-3;
        let mut high = longest.min(low * 1e9);
        while high > low * 1.001 {
            let middle = (low * high).sqrt();
            if is_enough(middle) {
                high = middle;
            } else {
                low = middle;
            }
        }
        high
    }

    #[inline]
    pub(super) fn rejected_by_chance(&self, load: f64) -> f64 {
        let level = (load * LEVELS_PER_LOAD + 0.5) as usize;
        self.chance_rejections.get(level).copied().unwrap_or(0.0)
    }

    /// The share of these attempts that is answered before the timeout.
    #[inline]
    pub(super) fn answered(&self, wait: Wait) -> f64 {
        match wait {
            Wait::Steady(level) => self.levels[level].answered,
            Wait::Fixed(_) => self.answered_within(wait, self.settings.timeout_seconds),
        }
    }

    /// The share that is answered within this time, and before the timeout.
    #[inline]
    pub(super) fn answered_within(&self, wait: Wait, seconds: f64) -> f64 {
        let seconds = seconds.min(self.settings.timeout_seconds);
        match wait {
            Wait::Steady(level) => self.levels[level].latency.within(seconds),
            Wait::Fixed(wait) => self.service.within(seconds - wait),
        }
    }

    /// The time since the first attempt at which this one, counted from 0, is sent.
    #[inline]
    pub(super) fn delay_of(&self, attempt: usize) -> f64 {
        attempt as f64 * self.settings.timeout_seconds
    }

    /// The share of these attempts that is answered, and not slow.
    #[inline]
    pub(super) fn in_time(&self, wait: Wait, attempt: usize) -> f64 {
        let left = |slo: f64| slo - self.delay_of(attempt);
        let answered = match self.settings.latency_slo {
            Some(slo) => self.answered_within(wait, left(slo)),
            None => self.answered(wait),
        };
        let started = match (self.settings.wait_slo, wait) {
            (None, _) => 1.0,
            (Some(slo), Wait::Steady(level)) => self.steady(level).starts_within(left(slo)),
            (Some(slo), Wait::Fixed(wait)) => f64::from(wait <= left(slo)),
        };
        answered.min(started)
    }

    /// About the mean latency of those that are answered.
    pub(super) fn mean_latency(&self, wait: Wait, attempt: usize) -> f64 {
        let wait = match wait {
            Wait::Steady(level) => self.steady(level).waiting_chance * self.steady(level).mean_wait,
            Wait::Fixed(wait) => wait,
        };
        self.delay_of(attempt)
            + (wait + self.settings.service_seconds).min(self.settings.timeout_seconds)
    }
}
