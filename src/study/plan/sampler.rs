//! Draws one way in which a future could go. A sample depends on its number alone, never on the thread.

use std::sync::Arc;

use rand::RngExt;
use rand_distr::StandardNormal;

use super::Service;
use super::futures::{Event, Future, Noise};
use crate::base::random;
use crate::base::units::{Amount, Replicas, Seconds};
use crate::sim::{Demand, Model, Signal};

/// A drawn day eases in from where the last one ended, so that no seam looks like a burst.
const SEAM: Seconds = Seconds::HOUR;
/// Noise is drawn this many times in its correlation time, and interpolated between.
const KNOTS: i64 = 3;

pub struct Sampler<'a> {
    service: &'a Service,
    growth: f64,
    pub event: Option<&'a Event>,
}

pub struct Sample {
    pub model: Model,
    pub demand: Arc<Demand>,
    /// A stated initial count belongs to the trace's own first sample, and not to another.
    keeps_initial: bool,
}

impl Sample {
    pub fn with_bounds(&self, min: Replicas, max: Replicas) -> Model {
        let mut model = self.model.clone();
        model.set_bounds(min, max);
        if !self.keeps_initial {
            model.initial_replicas = model.fewest_at_target(&self.demand);
        }
        model
    }
}

impl<'a> Sampler<'a> {
    pub fn new(service: &'a Service, future: &Future) -> Self {
        let event = service
            .brief
            .events
            .iter()
            .find(|event| Some(&event.name) == future.event.as_ref());
        Self {
            service,
            growth: future.growth,
            event,
        }
    }

    /// The most that this future multiplies the load by, before noise.
    pub fn most_growth(&self) -> f64 {
        self.growth * self.event.map_or(1.0, |event| event.size.max(1.0))
    }

    pub fn sample(&self, number: usize) -> Sample {
        let Service {
            brief,
            model,
            stretch,
            name,
            scenario,
            ..
        } = self.service;
        let (noise, base, mut model) = (brief.noise, &stretch.demand, model.clone());
        let stream = |purpose: &str| {
            random::stream(
                brief.seed,
                &[number as u64, random::label(purpose), random::label(name)],
            )
        };
        // Every service draws the same days, which keeps their peaks as coincident as they were.
        let Days {
            mut times,
            mut sources,
            seams,
        } = match noise.resamples_days {
            true => Days::draw(base, random::stream(brief.seed, &[number as u64])),
            false => Days {
                times: base.times.clone(),
                sources: (0..base.times.len() as u32).collect(),
                seams: Vec::new(),
            },
        };
        for knot in self
            .event
            .iter()
            .flat_map(|event| event.knots())
            .filter(|&knot| knot < base.end())
        {
            if let Err(after) = times.binary_search(&knot) {
                times.insert(after, knot);
                sources.insert(after, sources[after - 1]);
            }
        }
        let within = |from: Seconds, to: Seconds| {
            times.partition_point(|&time| time < from)..times.partition_point(|&time| time < to)
        };
        let mut factors = noise_at(&times, noise, self.growth, stream("demand"));
        if let Some(event) = self.event {
            within(event.at, event.end())
                .for_each(|index| factors[index] *= event.factor(times[index]));
        }
        let signal = |own: &Signal| {
            let traced = |index: usize| own.values[sources[index] as usize].as_f64();
            let mut values: Vec<Amount> = sources
                .iter()
                .zip(&factors)
                .map(|(&source, &factor)| own.values[source as usize].scaled(factor))
                .collect();
            for &seam in &seams {
                let eased = within(seam, seam + SEAM);
                let before = traced(eased.start - 1);
                for index in eased {
                    let carried = 1.0 - (times[index] - seam).as_f64() / SEAM.as_f64();
                    values[index] = Amount(1).scaled(
                        (traced(index) + carried * (before - traced(index))) * factors[index],
                    );
                }
            }
            Signal::new(&own.name, own.unit, values)
        };
        let signals = base.signals.iter().map(signal).collect();
        let demand = Arc::new(Demand::new(times, signals, base.epoch));
        let slowness = log_normal(noise.startup, stream("startup").sample(StandardNormal));
        model.startup = Seconds((model.startup.as_f64() * slowness).round() as i64);
        let is_as_traced =
            self.growth == 1.0 && !noise.resamples_days && stretch.from == Seconds::ZERO;
        let keeps_initial = is_as_traced && scenario.settings().initial_replicas.is_some();
        let (min, max) = model.bounds();
        let sample = Sample {
            model,
            demand,
            keeps_initial,
        };
        Sample {
            model: sample.with_bounds(min, max),
            ..sample
        }
    }
}

/// The trace's samples in another order of days.
struct Days {
    times: Vec<Seconds>,
    /// The sample of the trace that stands at each time.
    sources: Vec<u32>,
    /// Where a day follows another than it did in the trace.
    seams: Vec<Seconds>,
}

impl Days {
    /// Fills each whole day with one of the trace's. What is left over at the end stays as it is.
    fn draw(base: &Demand, mut random: random::Random) -> Self {
        let (count, day) = (base.end().0 / Seconds::DAY.0, |number: i64| {
            Seconds(number * Seconds::DAY.0)
        });
        let room = base.times.len() + 256;
        let (mut days, mut last) = (
            Self {
                times: Vec::with_capacity(room),
                sources: Vec::with_capacity(room),
                seams: Vec::new(),
            },
            None,
        );
        for slot in 0..=count {
            let drawn = if slot < count {
                random.random_range(0..count)
            } else {
                slot
            };
            let (from, to, shift) = (
                day(drawn),
                day(drawn + 1).min(base.end()),
                day(slot - drawn),
            );
            if from < to {
                let samples = base.index_at(from)..base.index_at(to - Seconds(1)) + 1;
                days.times.push(day(slot));
                days.times.extend(
                    base.times[samples.start + 1..samples.end]
                        .iter()
                        .map(|&time| time + shift),
                );
                days.sources
                    .extend(samples.start as u32..samples.end as u32);
            }
            days.seams.extend(
                last.replace(drawn)
                    .filter(|&last| drawn != last + 1)
                    .map(|_| day(slot)),
            );
        }
        days.times.push(base.end());
        days.sources.push(base.times.len() as u32 - 1);
        days
    }
}

/// A factor whose mean is 1, from a standard normal value.
fn log_normal(sigma: f64, normal: f64) -> f64 {
    (sigma * normal - sigma * sigma / 2.0).exp()
}

/// The growth times the noise, at each time.
fn noise_at(times: &[Seconds], noise: Noise, growth: f64, random: random::Random) -> Vec<f64> {
    let usual_step = times[times.len() - 1].0 / times.len() as i64;
    let step = (noise.correlation.0 / KNOTS).max(usual_step).max(1);
    let mut knots = random::correlated_noise(random, step as f64, noise.correlation.as_f64())
        .map(|own| growth * log_normal(noise.demand, own));
    let mut draw = move || knots.next().unwrap_or(growth);
    let (mut factors, mut from, mut left) = (Vec::with_capacity(times.len()), 0, draw());
    while factors.len() < times.len() {
        let (right, rest) = (draw(), &times[factors.len()..]);
        let (slope, count) = (
            (right - left) / step as f64,
            rest.iter().take_while(|time| time.0 < from + step).count(),
        );
        factors.extend(
            rest[..count]
                .iter()
                .map(|time| left + slope * (time.0 - from) as f64),
        );
        (from, left) = (from + step, right);
    }
    factors
}
