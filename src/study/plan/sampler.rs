//! Draws one way in which a future could go. A sample depends on its number alone, never on the thread.

use std::sync::Arc;

use rand::RngExt;
use rand_distr::StandardNormal;

use super::Service;
use super::futures::{Event, Future, Noise};
use crate::base::random;
use crate::base::units::{Amount, Replicas, Seconds};
use crate::sim::{Demand, Model};

/// A drawn day eases in from where the last one ended, so that no seam looks like a burst.
const SEAM: Seconds = Seconds::HOUR;
/// Noise is drawn this many times in its correlation time, and interpolated between.
const KNOTS: i64 = 4;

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
        let event = service.brief.events.iter().find(|event| Some(&event.name) == future.event.as_ref());
        Self { service, growth: future.growth, event }
    }

    /// The most that this future multiplies the load by, before noise.
    pub fn most_growth(&self) -> f64 {
        self.growth * self.event.map_or(1.0, |event| event.size.max(1.0))
    }

    pub fn sample(&self, number: usize) -> Sample {
        let Service { brief, model, stretch, name, scenario, .. } = self.service;
        let (noise, base, mut model) = (brief.noise, &stretch.demand, model.clone());
        let stream =
            |purpose: &str| random::stream(brief.seed, &[number as u64, random::label(purpose), random::label(name)]);
        // Every service draws the same days, which keeps their peaks as coincident as they were.
        let (mut times, mut sources) = match noise.resamples_days {
            true => draw_days(base, random::stream(brief.seed, &[number as u64])),
            false => (base.times.clone(), (0..base.times.len()).map(Source::only).collect()),
        };
        for knot in self.event.iter().flat_map(|event| event.knots()).filter(|&knot| knot < base.end()) {
            if let Err(after) = times.binary_search(&knot) {
                times.insert(after, knot);
                sources.insert(after, sources[after - 1]);
            }
        }
        let mut factors = noise_at(&times, noise, self.growth, stream("demand"));
        if let Some(event) = self.event {
            let during =
                times.partition_point(|&time| time < event.at)..times.partition_point(|&time| time < event.end());
            during.for_each(|index| factors[index] *= event.factor(times[index]));
        }
        let demand = Arc::new(base.derive(times, base.epoch, |signal| {
            let values = sources.iter().zip(&factors).map(|(source, factor)| {
                let (own, before) =
                    (signal.values[source.index as usize].as_f64(), signal.values[source.before as usize].as_f64());
                Amount(1).scaled((own + f64::from(source.carried) * (before - own)) * factor)
            });
            values.collect()
        }));
        let slowness = log_normal(noise.startup, stream("startup").sample(StandardNormal));
        model.startup = Seconds((model.startup.as_f64() * slowness).round() as i64);
        let is_as_traced = self.growth == 1.0 && !noise.resamples_days && stretch.from == Seconds::ZERO;
        let keeps_initial = is_as_traced && scenario.settings().initial_replicas.is_some();
        let (min, max) = model.bounds();
        let sample = Sample { model, demand, keeps_initial };
        Sample { model: sample.with_bounds(min, max), ..sample }
    }
}

/// Where in the trace a value comes from: sample `index`, drawn toward sample `before` by the share `carried`.
#[derive(Debug, Clone, Copy)]
struct Source {
    index: u32,
    before: u32,
    carried: f32,
}

impl Source {
    fn only(index: usize) -> Self {
        Self { index: index as u32, before: index as u32, carried: 0.0 }
    }
}

/// Fills each whole day with one of the trace's. What is left over at the end stays as it is.
fn draw_days(base: &Demand, mut random: random::Random) -> (Vec<Seconds>, Vec<Source>) {
    let (days, day) = (base.end().0 / Seconds::DAY.0, |number: i64| Seconds(number * Seconds::DAY.0));
    let (mut times, mut sources) =
        (Vec::with_capacity(base.times.len() + 256), Vec::<Source>::with_capacity(base.times.len() + 256));
    let mut last_drawn = -1;
    for slot in 0..=days {
        let drawn = if slot < days { random.random_range(0..days) } else { slot };
        let before = sources.last().map(|last| last.index).filter(|_| drawn != last_drawn + 1);
        let (first, ends) = (times.len(), day(drawn + 1).min(base.end()));
        if day(drawn) < ends {
            let samples = base.index_at(day(drawn))..base.index_at(ends - Seconds(1)) + 1;
            times.extend(base.times[samples.clone()].iter().map(|&time| time.max(day(drawn)) + day(slot - drawn)));
            sources.extend(samples.map(Source::only));
        }
        if let Some(before) = before {
            let into_day = times[first..].iter().map(|&time| time - day(slot)).take_while(|&time| time < SEAM);
            for (source, time) in sources[first..].iter_mut().zip(into_day) {
                (source.before, source.carried) = (before, 1.0 - time.0 as f32 / SEAM.0 as f32);
            }
        }
        last_drawn = drawn;
    }
    times.push(base.end());
    sources.push(Source::only(base.times.len() - 1));
    (times, sources)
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
    let (mut from, mut left, mut right, per_second) = (0, draw(), draw(), 1.0 / step as f64);
    let at = |time: &Seconds| {
        while time.0 >= from + step {
            (from, left, right) = (from + step, right, draw());
        }
        left + (right - left) * (time.0 - from) as f64 * per_second
    };
    times.iter().map(at).collect()
}
