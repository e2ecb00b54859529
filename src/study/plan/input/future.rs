//! What is planned for: growth factors, events, and trouble at the peak.

use std::collections::BTreeSet;
use std::fmt;

use serde::Serialize;

use super::event::Event;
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
    /// The names of other events that overlap that one and last at least as long. They are laid over it too.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub during: Vec<String>,
    /// What else happens at the moment of its highest load.
    pub at_peak: Option<AtPeak>,
}

impl fmt::Display for Future {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}x", self.growth)?;
        if let Some(event) = &self.event {
            write!(f, " + {event}")?;
        }
        if !self.during.is_empty() {
            write!(f, " during {}", self.during.join(" and "))?;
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
        let mut all_events = Vec::new();
        for settings in services {
            for &at_peak in &settings.at_peak {
                if !troubles.contains(&Some(at_peak)) {
                    troubles.push(Some(at_peak));
                }
            }
            growths.extend(&settings.growth);
            all_events.extend(&settings.events);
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
                let during = background_of(event.as_deref(), &all_events);
                for &growth in &growths {
                    futures.push(Self {
                        growth,
                        event: event.clone(),
                        during: during.clone(),
                        at_peak,
                    });
                }
            }
        }
        futures
    }
}

fn background_of(name: Option<&str>, events: &[&Event]) -> Vec<String> {
    let mut names = BTreeSet::new();
    for event in events.iter().filter(|event| Some(&*event.name) == name) {
        let others = events.iter().filter(|other| other.is_background_of(event));
        names.extend(others.map(|other| other.name.clone()));
    }
    names.into_iter().collect()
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
