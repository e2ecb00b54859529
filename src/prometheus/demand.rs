//! Turns what a container used into demand, by taking out what its pods would use when idle.

use super::idle;
use crate::base::units::Amount;
use crate::kube::pod::Resource;
use crate::note::FetchNote;
use crate::trace::Series;
use crate::trace::points::Points;

/// What one container uses of one resource with no load, rounded as a scenario states it.
#[derive(Debug, Clone)]
pub struct IdleUse {
    pub container: String,
    resource: Resource,
    /// Whole millicores or whole mebibytes.
    rounded: i64,
    is_measured: bool,
}

impl IdleUse {
    /// `pods` has the number of pods at each sample of `usage`.
    pub fn estimate(container: &str, resource: Resource, usage: &Points, pods: &[f64]) -> Self {
        let estimate = idle::estimate(&usage.samples, pods, resource);
        let exact =
            estimate.value * resource.unit().per_one() as f64 / rounding_step(resource) as f64;
        Self {
            container: container.to_owned(),
            resource,
            // Rounded down, so that no demand turns negative. The margin keeps 79.9999 at 80.
            rounded: (exact + 0.01) as i64,
            is_measured: estimate.is_measured,
        }
    }

    /// The usage less this much for each pod, in whole millicores or bytes.
    pub fn demand(&self, signal: String, usage: &Points, pods: &[f64]) -> Series {
        let unit = self.resource.unit();
        let per_pod = unit.value(Amount(self.rounded * rounding_step(self.resource)));
        let samples = usage
            .samples
            .iter()
            .zip(pods)
            .map(|(&(time, used), count)| {
                let demand = (used - per_pod * count).max(0.0);
                let amount = Amount(unit.per_one()).scaled(demand);
                (time.into(), unit.value(amount))
            });
        Series::new(signal, samples)
    }

    /// Its key under the container in a scenario's `pods.containers`.
    pub fn key(&self) -> &'static str {
        match self.resource {
            Resource::Cpu => "idleCpu",
            Resource::Memory => "idleMemory",
        }
    }

    /// As Kubernetes writes it: `80m` or `256Mi`.
    pub fn quantity(&self) -> String {
        match self.resource {
            Resource::Cpu => format!("{}m", self.rounded),
            Resource::Memory => format!("{}Mi", self.rounded),
        }
    }

    pub fn note(&self) -> FetchNote {
        let container = self.container.clone();
        match self.resource {
            Resource::Cpu => FetchNote::IdleCpu {
                container,
                millicores: self.rounded,
                is_measured: self.is_measured,
            },
            Resource::Memory => FetchNote::IdleMemory {
                container,
                mebibytes: self.rounded,
                is_measured: self.is_measured,
            },
        }
    }
}

/// One millicore, or the bytes in a mebibyte.
fn rounding_step(resource: Resource) -> i64 {
    match resource {
        Resource::Cpu => 1,
        Resource::Memory => 1 << 20,
    }
}
