//! Draws one way in which a future could go. A sample depends on its number alone, never on the thread.

use std::ops::Range;
use std::sync::Arc;

use rand::RngExt;
use rand_distr::StandardNormal;

use super::layout::Layout;
use super::noise::{log_normal, noisy_factors, surprise};
use super::sample::Sample;
use crate::autoscaler::Model;
use crate::base::random::{self, Random};
use crate::base::units::Seconds;
use crate::sim::{Demand, Disruption};
use crate::study::plan::forecast::Forecast;
use crate::study::plan::forecast::days::{Piece, overlay};
use crate::study::plan::input::event::Event;
use crate::study::plan::input::future::{AtPeak, Future};
use crate::study::plan::input::settings::Noise;
use crate::study::plan::service::Service;

/// Without an event, a lost zone or a deploy is judged for this long.
const AFTERMATH: Seconds = Seconds::HOUR;
/// A trend that is carried on for long enough gives any factor at all.
const MAX_TREND_FACTOR: f64 = 1e6;

/// The source of one service's samples in one future.
#[derive(Clone, Copy)]
pub struct Sampler<'a> {
    pub service: &'a Service,
    forecast: &'a Forecast,
    noise: Noise,
    growth: f64,
    /// None if the future has no event, or one that this service does not name.
    pub event: Option<&'a Event>,
    future: Option<&'a Future>,
    at_peak: Option<AtPeak>,
}

impl<'a> Sampler<'a> {
    pub fn new(service: &'a Service, future: &'a Future) -> Self {
        Self {
            growth: future.growth,
            event: service.event(future),
            future: Some(future),
            at_peak: future.at_peak,
            ..Self::of_forecast(service, &service.forecast)
        }
    }

    /// With no further growth, and no event.
    pub fn of_forecast(service: &'a Service, forecast: &'a Forecast) -> Self {
        Self {
            service,
            forecast,
            noise: service.settings.noise,
            growth: 1.0,
            event: None,
            future: None,
            at_peak: None,
        }
    }

    /// The event, and then those that overlap it.
    pub fn events(&self) -> Vec<&'a Event> {
        let events = self.future.map(|future| self.service.events(future));
        events.into_iter().flatten().collect()
    }

    /// One sample in 20 has this factor on all its load, or a higher one.
    pub fn margin(&self) -> f64 {
        self.forecast.margin
    }

    /// Whether its samples have a stretch that is judged by itself.
    pub fn has_stretch(&self) -> bool {
        self.event.is_some() || self.at_peak.is_some()
    }

    /// The future as it is expected, with nothing left to chance.
    pub fn expected(&self) -> Sample {
        let noise = self.noise.silenced();
        Self { noise, ..*self }.sample(0)
    }

    pub fn sample(&self, number: usize) -> Sample {
        let service = self.service;
        let demand = Arc::new(self.demand(number));
        let mut model = self.forecast.model.clone();
        let normal = self.stream(number, "startup").sample(StandardNormal);
        let startup = model.workload.startup.as_f64() * log_normal(self.noise.startup, normal);
        model.workload.startup = Seconds(startup.round() as i64);

        let mut stretch = self.event.map(|event| event.span(demand.end()));
        if let Some(at_peak) = self.at_peak {
            let searched = stretch.clone().unwrap_or(Seconds::ZERO..demand.end());
            let time = peak_time(&demand, service.signal, searched);
            disrupt(&mut model, at_peak, time);
            stretch.get_or_insert(time..demand.end().min(time + AFTERMATH));
        }

        // A stated initial count belongs to the trace's first value.
        let keeps_initial_replicas = service.scenario.settings().initial_replicas.is_some()
            && self.growth == 1.0
            && !self.noise.resamples_days
            && service.stretch.from + self.forecast.horizon.start == Seconds::ZERO;
        Sample::new(model, demand, stretch, keeps_initial_replicas)
    }

    fn demand(&self, number: usize) -> Demand {
        let history = &self.service.stretch.demand;
        let mut layout = self.layout(number);
        for time in self.events().into_iter().flat_map(Event::ramp_times) {
            layout.split_at(time);
        }
        let mut growth = self.growth;
        if !self.noise.is_none() {
            growth *= surprise(self.forecast.margin, self.service.settings.seed, number);
        }
        let random = self.stream(number, "demand");
        let mut factors = noisy_factors(&layout.times, self.noise, growth, random);
        for event in self.events() {
            for index in layout.indices(event.at, event.end()) {
                factors[index] *= event.factor(layout.times[index]);
            }
        }
        let start = self.forecast.horizon.start;
        layout.into_demand(
            history,
            &factors,
            history.epoch.map(|epoch| epoch + start.0),
        )
    }

    fn layout(&self, number: usize) -> Layout {
        let Forecast {
            horizon,
            days,
            trend,
            origin,
            ..
        } = self.forecast;
        let mut pieces = if self.noise.resamples_days {
            // This stream does not depend on the service. All draw the same days, so peaks that coincided still do.
            let mut random = random::stream(self.service.settings.seed, &[number as u64]);
            days.draw(horizon, &mut random)
        } else if self.forecast.is_dated() {
            days.repeat_latest(horizon)
        } else {
            vec![Piece {
                target: horizon.clone(),
                shift: Seconds::ZERO,
            }]
        };
        let mut kept = None;
        for event in self.events().into_iter().rev() {
            if let Some(piece) = event.past_piece(horizon) {
                pieces = overlay(&pieces, &piece);
                kept = Some(piece.target);
            }
        }
        let normal = if self.noise.is_none() {
            0.0
        } else {
            self.stream(number, "trend").sample(StandardNormal)
        };
        let level = |piece: &Piece| {
            let age = if self.forecast.is_dated() {
                piece.shift
            } else if self.noise.resamples_days {
                // Without a date, each day is brought to the level of the history's last.
                (*origin - (piece.target.end - piece.shift)).max(Seconds::ZERO)
            } else {
                Seconds::ZERO
            };
            trend.factor(age, normal).min(MAX_TREND_FACTOR)
        };
        Layout::new(&self.service.stretch.demand, &pieces, kept, level)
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

/// The first moment of `span` at which the signal is highest.
fn peak_time(demand: &Demand, signal: usize, span: Range<Seconds>) -> Seconds {
    let Some(signal) = demand.signals.get(signal) else {
        return span.start;
    };
    let pieces = demand.pieces(span.start, span.end);
    let highest = pieces.min_by_key(|&(sample, ..)| std::cmp::Reverse(signal.values[sample]));
    highest.map_or(span.start, |(_, time, _)| time)
}

fn disrupt(model: &mut Model, at_peak: AtPeak, time: Seconds) {
    let kind = at_peak.disruption(model.workload.zones);
    let lifecycle = &mut model.workload.lifecycle;
    let mut disruptions = lifecycle.disruptions.to_vec();
    disruptions.push(Disruption { time, kind });
    disruptions.sort_by_key(|disruption| disruption.time);
    lifecycle.disruptions = disruptions.into();
}
