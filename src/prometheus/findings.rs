//! What a fetch has found out for the scenario, each with the note that says how sure it is.

use std::ops::Range;

use serde_json::Value;

use super::discover::sidecars::Size;
use super::estimate::demand::IdleUse;
use super::estimate::startup::Startup;
use crate::base::path::KeyPath;
use crate::base::units::Seconds;
use crate::note::{FetchNote, Measurement, Notes};

/// Times are Unix times.
#[derive(Debug, Default)]
pub struct Findings {
    pub namespace: Option<String>,
    /// What was taken out of the trace, which a run must put back whatever the user states.
    pub idle: Vec<(KeyPath, Value)>,
    /// Measured keys of the scenario, which give way to those that the user states.
    pub settings: Vec<(KeyPath, Value)>,
    pub rollouts: Vec<Seconds>,
    pub outages: Vec<Range<Seconds>>,
}

impl Findings {
    pub(super) fn add_idle(&mut self, idle: &IdleUse, notes: &mut Notes) {
        let path = container_path(&idle.container).key(idle.key());
        self.idle.push((path, idle.quantity().into()));
        notes.assume(idle.note());
    }

    pub(super) fn add_container(&mut self, name: &str, sizes: &[Size], notes: &mut Notes) {
        let mut requests = Vec::new();
        for size in sizes {
            let resource = size.resource.name();
            let path = container_path(name).key(size.key).key(resource);
            self.settings.push((path, size.quantity.as_str().into()));
            if size.key == "requests" {
                requests.push(format!("{resource}={}", size.quantity));
            }
        }
        notes.assume(FetchNote::ContainerAdded {
            container: name.to_owned(),
            requests,
        });
    }

    /// The times of the whole pod, from its main container.
    pub(super) fn add_timing(&mut self, startup: &Startup, notes: &mut Notes) {
        if startup.pods == 0 {
            notes.assume(FetchNote::NoPodStarted);
            return;
        }
        match startup.pending_seconds {
            Some(seconds) => {
                self.set_seconds(KeyPath::of("pods.pendingSeconds"), seconds);
                notes.assume(FetchNote::Pending { seconds });
            }
            None => notes.assume(FetchNote::PendingNotMeasured),
        }
        match startup.startup_seconds {
            Some(seconds) => {
                self.set_seconds(KeyPath::of("pods.startupSeconds"), seconds);
                notes.assume(FetchNote::Startup {
                    seconds,
                    is_from_cpu: !startup.is_readiness_seen,
                });
            }
            None => notes.assume(FetchNote::StartupNotMeasured { pods: startup.pods }),
        }
    }

    /// The CPU that one container uses for itself while it is new.
    pub(super) fn add_burn(&mut self, idle: &IdleUse, startup: &Startup, notes: &mut Notes) {
        let container = idle.container.clone();
        let path = container_path(&container);
        if let Some(cores) = startup.startup_cpu {
            self.set_cores(path.clone().key("startupCpu"), cores);
            notes.assume(FetchNote::StartupCpu {
                container: container.clone(),
                cores,
            });
        }
        let (Some(seconds), Some(extra)) = (startup.warmup_seconds, startup.warmup_extra) else {
            return;
        };
        // In a scenario, `warmupCpu` takes the place of the idle use.
        let cores = Measurement {
            value: extra.value + idle.per_pod(),
            low: extra.low + idle.per_pod(),
            high: extra.high + idle.per_pod(),
            ..extra
        };
        self.set_seconds(path.clone().key("warmupSeconds"), seconds);
        self.set_cores(path.key("warmupCpu"), cores);
        if startup.never_settles {
            notes.warn(FetchNote::NeverSettles {
                container: container.clone(),
            });
        }
        notes.assume(FetchNote::Warmup {
            container,
            seconds,
            cores,
        });
    }

    fn set_seconds(&mut self, path: KeyPath, seconds: Measurement) {
        self.settings
            .push((path, (seconds.value.round() as i64).into()));
    }

    fn set_cores(&mut self, path: KeyPath, cores: Measurement) {
        let quantity = format!("{}m", (cores.value * 1000.0).round());
        self.settings.push((path, quantity.into()));
    }
}

fn container_path(name: &str) -> KeyPath {
    KeyPath::of("pods.containers").key(name)
}
