//! A pod template: its containers, and the requests that the HPA and the scheduler count.

use serde::Deserialize;

use super::probe::Probe;
use super::quantity::Quantity;
use super::release::Release;
use crate::base::error::{Result, error};
use crate::base::units::{Milli, Unit};
use crate::base::words;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Resource {
    Cpu,
    Memory,
}

impl Resource {
    pub const BOTH: [Self; 2] = [Self::Cpu, Self::Memory];

    pub fn named(name: &str) -> Option<Self> {
        Self::BOTH
            .into_iter()
            .find(|resource| resource.name() == name)
    }

    pub fn name(self) -> &'static str {
        if self == Self::Cpu { "cpu" } else { "memory" }
    }

    pub fn show(self, quantity: Milli) -> String {
        words::amount(self.unit().amount(quantity), self.unit())
    }

    pub fn unit(self) -> Unit {
        if self == Self::Cpu {
            Unit::Millicores
        } else {
            Unit::Bytes
        }
    }
}

/// A quantity of a resource: not negative, and small enough to add up over a pod.
#[derive(Debug, Clone, Copy, PartialEq, Deserialize, schemars::JsonSchema)]
#[serde(try_from = "Quantity")]
#[schemars(with = "Quantity")]
pub struct Size(pub Milli);

impl TryFrom<Quantity> for Size {
    type Error = crate::Error;

    fn try_from(quantity: Quantity) -> Result<Self> {
        let milli = quantity
            .milli()
            .ok()
            .filter(|milli| (0..=1 << 56).contains(&milli.0));
        milli
            .map(Self)
            .ok_or_else(|| error!("is {quantity}, and must be from 0 to 64Ti"))
    }
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Deserialize)]
#[serde(default)]
pub struct Resources {
    pub cpu: Option<Size>,
    pub memory: Option<Size>,
}

impl Resources {
    pub fn get(&self, resource: Resource) -> Option<Milli> {
        if resource == Resource::Cpu {
            self.cpu
        } else {
            self.memory
        }
        .map(|size| size.0)
    }

    /// Each resource from here or, failing that, from `other`.
    pub fn or(self, other: Self) -> Self {
        Self {
            cpu: self.cpu.or(other.cpu),
            memory: self.memory.or(other.memory),
        }
    }

    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Deserialize)]
#[serde(default)]
pub struct Requirements {
    pub requests: Resources,
    pub limits: Resources,
}

#[derive(Debug, Clone, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Container {
    pub name: String,
    pub resources: Requirements,
    pub restart_policy: Option<String>,
    pub startup_probe: Option<Probe>,
    pub readiness_probe: Option<Probe>,
    pub liveness_probe: Option<Probe>,
}

impl Container {
    /// On a pod, though not on its template, a limit without a request becomes the request.
    pub fn request(&self, resource: Resource) -> Option<Milli> {
        self.resources
            .requests
            .get(resource)
            .or(self.limit(resource))
    }

    pub fn limit(&self, resource: Resource) -> Option<Milli> {
        self.resources.limits.get(resource)
    }

    fn is_sidecar(&self) -> bool {
        self.restart_policy.as_deref() == Some("Always")
    }
}

#[derive(Debug, Clone, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct PodSpec {
    pub containers: Vec<Container>,
    pub init_containers: Vec<Container>,
    pub resources: Requirements,
    pub overhead: Resources,
}

/// Sizes are bounded, and so is their number, so sums stay within 64 bits.
pub const MAX_CONTAINERS: usize = 100;

impl PodSpec {
    /// The regular containers, then the native sidecars.
    pub fn running(&self) -> impl Iterator<Item = &Container> + Clone {
        self.containers.iter().chain(
            self.init_containers
                .iter()
                .filter(|container| container.is_sidecar()),
        )
    }

    /// The containers whose requests this release's HPA adds up.
    pub fn counted(&self, release: Release) -> impl Iterator<Item = &Container> {
        self.running().take(if release.counts_native_sidecars() {
            usize::MAX
        } else {
            self.containers.len()
        })
    }

    /// What a Utilization metric divides by (calculateRequests). None makes the metric fail.
    pub fn hpa_request(
        &self,
        resource: Resource,
        container: Option<&str>,
        release: Release,
    ) -> Option<Milli> {
        let request = match container {
            Some(name) => self
                .counted(release)
                .find(|own| own.name == name)?
                .request(resource)?,
            None if release.counts_pod_level_requests()
                && !self.pod_level_requests().is_empty() =>
            {
                let overhead = self
                    .overhead
                    .get(resource)
                    .filter(|_| release.adds_overhead_to_pod_level_requests());
                self.pod_level_requests()
                    .get(resource)
                    .or(self.aggregate(resource))?
                    + overhead.unwrap_or_default()
            }
            None => self
                .counted(release)
                .map(|own| own.request(resource))
                .sum::<Option<Milli>>()?,
        };
        Some(request).filter(|request| request.0 > 0)
    }

    /// What the scheduler sets aside for one pod.
    pub fn reserved(&self, resource: Resource) -> Milli {
        let request = self
            .pod_level_requests()
            .get(resource)
            .or(self.aggregate(resource));
        request.unwrap_or_default() + self.overhead.get(resource).unwrap_or_default()
    }

    fn pod_level_requests(&self) -> Resources {
        let Requirements { requests, limits } = self.resources;
        if limits.is_empty() {
            return requests;
        }
        let [cpu, memory] = Resource::BOTH.map(|resource| self.aggregate(resource).map(Size));
        requests.or(Resources { cpu, memory }).or(limits)
    }

    /// The larger of what runs together, and what each init container needs beside the sidecars before it.
    fn aggregate(&self, resource: Resource) -> Option<Milli> {
        self.containers
            .iter()
            .chain(&self.init_containers)
            .find_map(|container| container.request(resource))?;
        let request = |container: &Container| container.request(resource).unwrap_or_default();
        let (mut sidecars, mut peak) = (Milli::ZERO, Milli::ZERO);
        for init in &self.init_containers {
            if init.is_sidecar() {
                sidecars += request(init)
            } else {
                peak = peak.max(sidecars + request(init))
            }
        }
        Some(peak.max(self.running().map(request).sum()))
    }
}
