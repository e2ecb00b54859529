//! Draws one way in which a future could go. A sample depends on its number alone, never on the thread.

use std::ops::Range;
use std::sync::Arc;

use rand::RngExt;
use rand_distr::StandardNormal;

use super::Service;
use super::future::{Event, Future};
use super::settings::Noise;
use crate::autoscaler::{Bounds, Model};
use crate::base::random::{self, Random};
use crate::base::units::{Amount, Replicas, Seconds};
use crate::sim::{Demand, Signal};

/// A drawn day eases in from where the last one ended for this long, so that no seam looks like a burst.
const EASING: Seconds = Seconds::HOUR;
/// Noise is drawn this many times in its correlation time, and interpolated between.
const DRAWS_PER_CORRELATION: i64 = 3;

/// The source of one service's samples in one future.
pub struct Sampler<'a> {
    service: &'a Service,
    growth: f64,
    /// None if the future has no event, or one that this service does not name.
    pub event: Option<&'a Event>,
}

pub struct Sample {
    /// With today's bounds.
    pub model: Model,
    pub demand: Arc<Demand>,
    /// A stated initial count belongs to the trace's first value, so it only holds for a sample that starts there.
    keeps_initial_replicas: bool,
}

impl Sample {
    pub fn with_bounds(&self, min: Replicas, max: Replicas) -> Model {
        let mut model = self.model.clone();
        model.set_bounds(Bounds { min, max });
        if !self.keeps_initial_replicas {
            model.reset_initial_replicas(&self.demand);
        }
        model
    }
}

impl<'a> Sampler<'a> {
    pub fn new(service: &'a Service, future: &Future) -> Self {
        let events = &service.settings.events;
        Self {
            service,
            growth: future.growth,
            event: events
                .iter()
                .find(|event| Some(&event.name) == future.event.as_ref()),
        }
    }

    /// The most that this future multiplies the load by, before noise.
    pub fn highest_factor(&self) -> f64 {
        self.growth * self.event.map_or(1.0, |event| event.size.max(1.0))
    }

    pub fn sample(&self, number: usize) -> Sample {
        let service = self.service;
        let noise = service.settings.noise;
        let mut model = service.model.clone();
        let normal = self.stream(number, "startup").sample(StandardNormal);
        let startup = model.workload.startup.as_f64() * log_normal(noise.startup, normal);
        model.workload.startup = Seconds(startup.round() as i64);

        let starts_as_traced =
            self.growth == 1.0 && !noise.resamples_days && service.stretch.from == Seconds::ZERO;
        let states_initial_replicas = service.scenario.settings().initial_replicas.is_some();
        let Bounds { min, max } = model.bounds();
        let mut sample = Sample {
            model,
            demand: Arc::new(self.demand(number)),
            keeps_initial_replicas: starts_as_traced && states_initial_replicas,
        };
        // The bounds stay the same, but the initial count must suit this sample's demand.
        sample.model = sample.with_bounds(min, max);
        sample
    }

    fn demand(&self, number: usize) -> Demand {
        let settings = &self.service.settings;
        let trace = &self.service.stretch.demand;
        let mut layout = if settings.noise.resamples_days {
            // This stream does not depend on the service. All draw the same days, so peaks that coincided still do.
            Layout::of_drawn_days(trace, random::stream(settings.seed, &[number as u64]))
        } else {
            Layout::as_traced(trace)
        };
        if let Some(event) = self.event {
            for time in event.ramp_times() {
                if time < trace.end() {
                    layout.split_at(time);
                }
            }
        }

        let random = self.stream(number, "demand");
        let mut factors = noisy_factors(&layout.times, settings.noise, self.growth, random);
        if let Some(event) = self.event {
            for index in layout.indices(event.at, event.end()) {
                factors[index] *= event.factor(layout.times[index]);
            }
        }
        let signals = trace
            .signals
            .iter()
            .map(|signal| layout.signal(signal, &factors))
            .collect();
        Demand::new(layout.times, signals, trace.epoch)
    }

    fn stream(&self, number: usize, purpose: &str) -> Random {
        let labels = [
            number as u64,
            random::label(purpose),
            random::label(&self.service.name),
        ];
        random::stream(self.service.settings.seed, &labels)
    }
}

/// Which of the trace's values stands at each time of a sample.
struct Layout {
    times: Vec<Seconds>,
    /// For each time, an index into the trace.
    sources: Vec<u32>,
    /// The midnights at which two days meet that were not neighbours in the trace.
    seams: Vec<Seconds>,
}

impl Layout {
    fn as_traced(trace: &Demand) -> Self {
        Self {
            times: trace.times.clone(),
            sources: (0..trace.times.len() as u32).collect(),
            seams: Vec::new(),
        }
    }

    /// Fills each whole day with one of the trace's. What is left over at the end stays as it is.
    fn of_drawn_days(trace: &Demand, mut random: Random) -> Self {
        let whole_days = trace.end().0 / Seconds::DAY.0;
        let days = |count: i64| Seconds(count * Seconds::DAY.0);
        // The spare room is for an event's ramps.
        let capacity = trace.times.len() + 256;
        let mut layout = Self {
            times: Vec::with_capacity(capacity),
            sources: Vec::with_capacity(capacity),
            seams: Vec::new(),
        };
        let mut previous = None;
        for day in 0..=whole_days {
            let drawn = if day < whole_days {
                random.random_range(0..whole_days)
            } else {
                day
            };
            layout.append(
                trace,
                days(drawn)..days(drawn + 1).min(trace.end()),
                days(day),
            );
            if previous.is_some_and(|previous| drawn != previous + 1) {
                layout.seams.push(days(day));
            }
            previous = Some(drawn);
        }
        layout.times.push(trace.end());
        layout.sources.push(trace.times.len() as u32 - 1);
        layout
    }

    /// Adds a span of the trace, moved so that it begins at `start`.
    fn append(&mut self, trace: &Demand, span: Range<Seconds>, start: Seconds) {
        if span.is_empty() {
            return;
        }
        let first = trace.index_at(span.start);
        let end = trace.index_at(span.end - Seconds(1)) + 1;
        let shift = start - span.start;
        self.times.push(start);
        self.times
            .extend(trace.times[first + 1..end].iter().map(|&time| time + shift));
        self.sources.extend(first as u32..end as u32);
    }

    /// Makes sure that a value begins at `time`, by repeating the one before it.
    fn split_at(&mut self, time: Seconds) {
        if let Err(index) = self.times.binary_search(&time) {
            self.times.insert(index, time);
            self.sources.insert(index, self.sources[index - 1]);
        }
    }

    /// The indices of the times in `from..to`.
    fn indices(&self, from: Seconds, to: Seconds) -> Range<usize> {
        self.times.partition_point(|&time| time < from)
            ..self.times.partition_point(|&time| time < to)
    }

    /// One of the trace's signals in this layout, times a factor for each time.
    fn signal(&self, signal: &Signal, factors: &[f64]) -> Signal {
        let round = |value| Amount(1).scaled(value);
        let values = self.values(|source| signal.values[source].as_f64(), factors, round);
        let mut drawn = Signal::new(&signal.name, signal.unit, values);
        if let Some(unrounded) = &signal.unrounded {
            let highest = signal.unit.value(Amount::MAX);
            let limit = |value: f64| value.min(highest);
            drawn.unrounded = Some(self.values(|source| unrounded[source], factors, limit));
        }
        drawn
    }

    /// `sample` gives the trace's value at an index, and `store` converts each result.
    fn values<T>(
        &self,
        sample: impl Fn(usize) -> f64,
        factors: &[f64],
        store: impl Fn(f64) -> T,
    ) -> Vec<T> {
        let mut values: Vec<T> = self
            .sources
            .iter()
            .zip(factors)
            .map(|(&source, &factor)| store(sample(source as usize) * factor))
            .collect();
        let traced = |index: usize| sample(self.sources[index] as usize);
        for &seam in &self.seams {
            let easing = self.indices(seam, seam + EASING);
            let before_seam = traced(easing.start - 1);
            for index in easing {
                let carried_share = 1.0 - (self.times[index] - seam).as_f64() / EASING.as_f64();
                let eased = traced(index) + carried_share * (before_seam - traced(index));
                values[index] = store(eased * factors[index]);
            }
        }
        values
    }
}

/// A factor whose mean is 1, from a standard normal value.
fn log_normal(sigma: f64, normal: f64) -> f64 {
    (sigma * normal - sigma * sigma / 2.0).exp()
}

/// The growth times the noise, at each time.
fn noisy_factors(times: &[Seconds], noise: Noise, growth: f64, random: Random) -> Vec<f64> {
    let mean_spacing = times[times.len() - 1].0 / times.len() as i64;
    let step = (noise.correlation.0 / DRAWS_PER_CORRELATION)
        .max(mean_spacing)
        .max(1);
    let mut draws = random::correlated_noise(random, step as f64, noise.correlation.as_f64())
        .map(|normal| growth * log_normal(noise.demand, normal));
    let mut draw = move || draws.next().unwrap_or(growth);

    let mut factors = Vec::with_capacity(times.len());
    let mut step_start = 0;
    let mut at_start = draw();
    while factors.len() < times.len() {
        let at_end = draw();
        let slope = (at_end - at_start) / step as f64;
        let remaining = &times[factors.len()..];
        let in_step = remaining
            .iter()
            .take_while(|time| time.0 < step_start + step)
            .count();
        let interpolate = |time: &Seconds| at_start + slope * (time.0 - step_start) as f64;
        factors.extend(remaining[..in_step].iter().map(interpolate));
        step_start += step;
        at_start = at_end;
    }
    factors
}
