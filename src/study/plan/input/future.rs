//! What is planned for: growth factors, events, and trouble at the peak.

use std::fmt;

use serde::Serialize;

use super::settings::Settings;
use crate::base::units::Seconds;
pub use crate::scenario::input::settings::AtPeak;
use crate::sim::{DisruptionKind, LossSize};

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
    pub(crate) fn all<'a>(services: impl Iterator<Item = &'a Settings>) -> Vec<Self> {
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
