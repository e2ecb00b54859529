//! What the services of a fleet share, and the quotas on it.

use serde::Serialize;

use crate::base::error::{Result, error};
use crate::study::plan::Service;

/// What the services of a fleet share.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Resource {
    Cores,
    /// In GiB.
    Memory,
    Nodes,
}

/// How much of a resource all the services may use at once.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Quota {
    pub resource: Resource,
    pub amount: f64,
}

impl Resource {
    pub(super) const ALL: [Self; 3] = [Self::Cores, Self::Memory, Self::Nodes];

    pub(super) fn is_used_by(self, services: &[Service]) -> bool {
        services.iter().any(|service| self.unit_size(service) > 0.0)
    }

    /// How much of it one of the service's pods takes or, for nodes, one of its nodes.
    pub(super) fn unit_size(self, service: &Service) -> f64 {
        match self {
            Self::Cores => service.cores_per_pod(),
            Self::Memory => service.gibibytes_per_pod(),
            Self::Nodes if service.model.workload.nodes.is_some() => 1.0,
            Self::Nodes => 0.0,
        }
    }

    /// How much of it the service takes at today's maximum, if it shares no nodes.
    pub(super) fn at_max_replicas(self, service: &Service) -> f64 {
        if service.model.bounds().stated_max().is_none() && self.unit_size(service) > 0.0 {
            return f64::INFINITY;
        }
        match (self, service.model.workload.nodes) {
            (Self::Nodes, Some(pool)) => pool.nodes_for(service.max_replicas()) as f64,
            _ => service.max_replicas().as_f64() * self.unit_size(service),
        }
    }
}

pub fn check_quotas(quotas: &[Quota], services: &[Service]) -> Result<()> {
    for Quota { resource, .. } in quotas {
        if !resource.is_used_by(services) {
            let error = error!("--quota bounds {resource}, which no service is known to use");
            let help = "pods need requests for a quota of cpu or memory, and the scenario `nodes` \
                for one of nodes";
            return Err(error.help(help));
        }
    }
    Ok(())
}
