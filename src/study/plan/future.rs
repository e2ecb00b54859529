//! What is planned for: growth factors and events.

use serde::Serialize;

use super::settings::Settings;
use crate::base::units::Seconds;
use crate::trace::generate::rise;

/// A growth factor, with or without an event. Its `Display` is its name in reports, such as `2x + launch`.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Future {
    /// The factor on the whole trace.
    pub growth: f64,
    /// The name of the event that is laid over it.
    pub event: Option<String>,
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
}

impl Future {
    /// Each growth factor that any service names: alone, and then with each event.
    pub(super) fn all<'a>(services: impl Iterator<Item = &'a Settings>) -> Vec<Self> {
        let mut growths: Vec<f64> = Vec::new();
        let mut events = vec![None];
        for settings in services {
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
        for event in events {
            for &growth in &growths {
                futures.push(Self {
                    growth,
                    event: event.clone(),
                });
            }
        }
        futures
    }
}

impl Event {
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
