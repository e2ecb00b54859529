//! What the rules look at, and what they return.

use super::trap::Trap;
use crate::base::decode::Fault;
use crate::base::error::Place;
use crate::base::path::KeyPath;
use crate::base::units::Seconds;
use crate::kube::autoscaler::AutoscalerManifest;
use crate::kube::bundle::Object;
use crate::kube::hpa::ScalingRules;
use crate::kube::release::Release;
use crate::kube::workload::Workload;
use crate::scenario::input::settings::Settings;
use crate::scenario::{Cluster, Draft, Pod};

/// One valid autoscaler, with all that is known about its pods and its cluster.
pub struct Subject<'a> {
    pub autoscaler: &'a AutoscalerManifest,
    pub workload: Option<&'a Workload>,
    pub settings: &'a Settings,
    pub pod: Pod,
    pub release: Release,
    /// From a pod's creation.
    pub time_to_ready: Seconds,
    /// The controller's stabilization window for scaling down, for an autoscaler that sets none.
    pub default_window: Seconds,
    /// The controller's tolerance, for a direction that sets none.
    default_tolerance: f64,
}

/// A trap, and the key that it is at.
#[derive(Debug, Clone)]
pub struct FoundTrap {
    pub trap: Trap,
    pub key: String,
    pub place: Place,
}

impl FoundTrap {
    pub(super) fn new(object: &Object, key: &KeyPath, trap: Trap) -> Self {
        Self {
            trap,
            key: key.to_string(),
            place: object.document.place(key),
        }
    }
}

impl<'a> Subject<'a> {
    pub fn new(
        autoscaler: &'a AutoscalerManifest,
        workload: Option<&'a Workload>,
        draft: &'a Draft,
    ) -> Result<Self, Fault> {
        let pod = Pod::new(workload, &autoscaler.spec, draft)?;
        let cluster = Cluster::new(&draft.settings, &pod)?;
        Ok(Self {
            autoscaler,
            workload,
            settings: &draft.settings,
            pod,
            release: cluster.flags.release,
            time_to_ready: cluster.pending + cluster.startup,
            default_window: cluster.flags.downscale_stabilization,
            default_tolerance: cluster.tolerance,
        })
    }

    /// Places a trap at a path within the autoscaler's spec.
    pub fn in_spec(&self, path: &str, trap: Trap) -> FoundTrap {
        let key = KeyPath::of("spec").join(&KeyPath::of(path));
        FoundTrap::new(&self.autoscaler.object, &key, trap)
    }

    /// Places a trap at one of the metrics or triggers.
    pub fn in_metric(&self, index: usize, trap: Trap) -> FoundTrap {
        let list = self.autoscaler.spec.keys().metrics;
        self.in_spec(&format!("{list}[{index}]"), trap)
    }

    /// The main container's path in the workload.
    pub fn main_container_path(&self) -> KeyPath {
        let mut containers = self.pod.spec.containers.iter();
        let index = containers.position(|container| container.name == self.pod.main.name);
        KeyPath::of("spec.template.spec.containers").index(index.unwrap_or(0))
    }

    /// The kind and name of the workload that the autoscaler scales.
    pub fn target(&self) -> String {
        let (kind, name) = self.autoscaler.spec.target();
        format!("{kind} {name}")
    }

    pub fn scale_up(&self) -> Option<&ScalingRules> {
        self.autoscaler.spec.behavior()?.scale_up.as_ref()
    }

    pub fn scale_down(&self) -> Option<&ScalingRules> {
        self.autoscaler.spec.behavior()?.scale_down.as_ref()
    }

    pub fn scale_up_tolerance(&self) -> f64 {
        self.tolerance(self.scale_up())
    }

    pub fn scale_down_tolerance(&self) -> f64 {
        self.tolerance(self.scale_down())
    }

    fn tolerance(&self, rules: Option<&ScalingRules>) -> f64 {
        match rules.and_then(|rules| rules.tolerance) {
            Some(tolerance) if self.release.has_tolerance_per_direction() => {
                tolerance.approximate()
            }
            _ => self.default_tolerance,
        }
    }
}
