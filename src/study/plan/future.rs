//! What is planned for: growth factors, events, and trouble at the peak.

use std::fmt;
use std::ops::Range;

use serde::Serialize;

use super::days::Piece;
use super::settings::Settings;
use crate::base::units::Seconds;
pub use crate::scenario::input::settings::AtPeak;
use crate::sim::{DisruptionKind, LossSize};
use crate::trace::generate::rise;

/// Where the scenario does not say.
const USUAL_ZONES: u32 = 3;
/// A dead node is noticed in about 45 s, and its pods are evicted 300 s later.
const DEAD_NODE_EVICTION: Seconds = Seconds(345);

/// A growth factor, with or without an event. Its `Display` is its name in reports, such as `2x + launch`.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Future {
    /// The factor on the whole trace.
    pub growth: f64,
    /// The name of the event that is laid over it.
    pub event: Option<String>,
    /// What else happens at the moment of its highest load.
    pub at_peak: Option<AtPeak>,
}

/// A peak that multiplies the load: it ramps up, holds for `length`, and ramps down.
#[derive(Debug, Clone)]
pub struct Event {
    pub name: String,
    pub at: Seconds,
    /// The factor on the load while it holds.
    pub size: f64,
    pub ramp: Seconds,
    pub length: Seconds,
    /// The start of the stretch of the history whose load it has.
    pub like: Option<Seconds>,
}

impl fmt::Display for Future {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}x", self.growth)?;
        if let Some(event) = &self.event {
            write!(f, " + {event}")?;
        }
        match self.at_peak {
            Some(AtPeak::ZoneLoss) => f.write_str(" + zone loss"),
            Some(AtPeak::Deploy) => f.write_str(" + deploy"),
            None => Ok(()),
        }
    }
}

impl Future {
    /// Each growth factor that any service names: alone, then with each event, and then all of
    /// those with each trouble at the peak.
    pub(super) fn all<'a>(services: impl Iterator<Item = &'a Settings>) -> Vec<Self> {
        let mut growths: Vec<f64> = Vec::new();
        let mut events = vec![None];
        let mut troubles = vec![None];
        for settings in services {
            for &at_peak in &settings.at_peak {
                if !troubles.contains(&Some(at_peak)) {
                    troubles.push(Some(at_peak));
                }
            }
            growths.extend(&settings.growth);
            for event in &settings.events {
                let name = Some(event.name.clone());
                if !events.contains(&name) {
                    events.push(name);
                }
            }
        }
        growths.sort_by(f64::total_cmp);
        growths.dedup();

        let mut futures = Vec::new();
        for at_peak in troubles {
            for event in &events {
                for &growth in &growths {
                    futures.push(Self {
                        growth,
                        event: event.clone(),
                        at_peak,
                    });
                }
            }
        }
        futures
    }
}

impl AtPeak {
    pub(crate) fn disruption(self, zones: Option<u32>) -> DisruptionKind {
        match self {
            Self::ZoneLoss => DisruptionKind::PodLoss {
                size: LossSize::Share(1.0 / f64::from(zones.unwrap_or(USUAL_ZONES))),
                replaced_after: DEAD_NODE_EVICTION,
            },
            Self::Deploy => DisruptionKind::Rollout {
                becomes_ready: true,
            },
        }
    }
}

impl Event {
    /// Its part of a sample that ends at `end`. It is never empty.
    pub(super) fn span(&self, end: Seconds) -> Range<Seconds> {
        self.at..self.end().min(end).max(self.at + Seconds(1))
    }

    /// The stretch of the history that it takes its shape from.
    pub(super) fn past_span(&self) -> Option<Range<Seconds>> {
        self.like.map(|like| like..like + (self.end() - self.at))
    }

    /// That stretch, in its place within the horizon.
    pub(super) fn past_piece(&self, horizon: &Range<Seconds>) -> Option<Piece> {
        let span = self.span(horizon.end - horizon.start);
        let start = horizon.start + span.start;
        Some(Piece {
            target: start..horizon.start + span.end,
            shift: start - self.like?,
        })
    }

    fn ramp_down_start(&self) -> Seconds {
        self.at + self.ramp + self.length
    }

    pub fn end(&self) -> Seconds {
        self.ramp_down_start() + self.ramp
    }

    /// The factor on the load at that time.
    pub fn factor(&self, time: Seconds) -> f64 {
        let risen = |from: Seconds| rise(time.as_f64(), from.as_f64(), self.ramp.as_f64());
        1.0 + (self.size - 1.0) * (risen(self.at) - risen(self.ramp_down_start()))
    }

    /// Times along both ramps, about 5 s apart, so that a coarse trace still shows them.
    pub fn ramp_times(&self) -> Vec<Seconds> {
        let steps = (self.ramp.0 / 5).clamp(1, 120);
        let ramp =
            |from: Seconds| (0..=steps).map(move |step| from + Seconds(self.ramp.0 * step / steps));
        ramp(self.at).chain(ramp(self.ramp_down_start())).collect()
    }
}
