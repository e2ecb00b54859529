//! What several services need at the same moment, and when that exceeds a quota or a shared node pool.

mod packing;
mod peak;
mod planned;
mod pool;
mod resource;
mod total;

pub use peak::Peak;
pub use resource::{Quota, Resource};
pub use total::{Account, FleetTotal, Need, ResourceTotal};

use rayon::prelude::*;

use self::peak::Usage;
pub use self::pool::SharedPool;
use super::sampling::sample_run::SampleRun;
use super::{Fan, Future, Service, Shipment};
use crate::autoscaler::Simulator;
use crate::base::error::Result;
use crate::base::units::Seconds;
use crate::note::{Note, Notes};
use crate::sim::{Curve, Timeline};
use crate::study::Progress;

/// Adds up the services' runs.
pub struct Fleet<'a> {
    services: &'a [Service],
    pools: Vec<SharedPool>,
    /// For each service, whether it is in one of those.
    shares_nodes: Vec<bool>,
    /// Each resource in use, and then each pool. Empty for one service without a quota.
    accounts: Vec<Account>,
}

/// One sample of one future, for all the services.
pub struct FleetSample {
    /// One for each service.
    pub runs: Vec<SampleRun>,
    /// One for each of the fleet's accounts.
    pub peaks: Vec<Peak>,
}

impl<'a> Fleet<'a> {
    pub fn new(services: &'a [Service], quotas: &[Quota], notes: &mut Notes) -> Result<Self> {
        resource::check_quotas(quotas, services)?;
        let lacks_nodes = |service: &Service| service.model.workload.nodes.is_none();
        if Resource::Nodes.is_used_by(services) && services.iter().any(lacks_nodes) {
            notes.warn(Note::new(
                "services-without-nodes",
                "Some services have no `nodes`, and are left out of the node counts.",
            ));
        }
        let named = services
            .iter()
            .map(|service| (&*service.name, &service.scenario));
        let pools = SharedPool::all(named)?;
        let mut shares_nodes = vec![false; services.len()];
        for pool in &pools {
            let sentence = format!(
                "{} services are packed onto the pool `{}`, largest pods first. Each waits for \
                 nodes as if it were alone there, and scale-downs leave no gaps (nodes.pool).",
                pool.services().count(),
                pool.name
            );
            notes.assume(Note::new("shared-pool", sentence));
            for service in pool.services() {
                shares_nodes[service] = true;
            }
        }
        let mut fleet = Self {
            services,
            pools,
            shares_nodes,
            accounts: Vec::new(),
        };
        if services.len() > 1 || !quotas.is_empty() {
            fleet.open_accounts(quotas);
            if services[0].is_dated() {
                fleet.add_history();
            }
        }
        Ok(fleet)
    }

    pub fn has_totals(&self) -> bool {
        self.services.len() > 1 || !self.accounts.is_empty()
    }

    fn open_accounts(&mut self, quotas: &[Quota]) {
        for resource in Resource::ALL {
            if resource.is_used_by(self.services) {
                let last_quota = quotas.iter().rfind(|quota| quota.resource == resource);
                self.accounts.push(Account {
                    resource,
                    pool: None,
                    quota: last_quota.map(|quota| quota.amount),
                    sum_at_max_replicas: self.at_max_replicas(resource),
                    history: Vec::new(),
                });
            }
        }
        for pool in &self.pools {
            self.accounts.push(Account {
                resource: Resource::Nodes,
                pool: Some(pool.name.clone()),
                quota: Some(pool.max_nodes() as f64),
                sum_at_max_replicas: self.pool_at_max_replicas(pool),
                history: Vec::new(),
            });
        }
    }

    fn add_history(&mut self) {
        let replay = |service: &Service| {
            Simulator::default()
                .outcome(&service.model, &service.stretch.demand)
                .timeline
        };
        let timelines: Vec<Timeline> = self.services.par_iter().map(replay).collect();
        let end = self.services[0].stretch.demand.end();
        let peaks = self.peaks(&timelines, end);
        for (account, peak) in self.accounts.iter_mut().zip(peaks) {
            account.history = Fan::new([&peak.total].into_iter(), end).p50;
        }
    }

    /// Whether the service's use of the resource is counted through a shared pool.
    fn is_pooled(&self, resource: Resource, service: usize) -> bool {
        resource == Resource::Nodes && self.shares_nodes[service]
    }

    fn at_max_replicas(&self, resource: Resource) -> f64 {
        let mut sum = 0.0;
        for (index, service) in self.services.iter().enumerate() {
            if !self.is_pooled(resource, index) {
                sum += resource.at_max_replicas(service);
            }
        }
        if resource == Resource::Nodes {
            for pool in &self.pools {
                sum += self.pool_at_max_replicas(pool);
            }
        }
        sum
    }

    fn pool_at_max_replicas(&self, pool: &SharedPool) -> f64 {
        let bounds = |service: usize| self.services[service].model.bounds();
        if pool
            .services()
            .any(|service| bounds(service).stated_max().is_none())
        {
            return f64::INFINITY;
        }
        pool.nodes_for(|service| bounds(service).max.0) as f64
    }

    /// One for each account. `timelines` has one for each service.
    pub fn peaks(&self, timelines: &[Timeline], end: Seconds) -> Vec<Peak> {
        let pool_nodes: Vec<Curve> = self
            .pools
            .iter()
            .map(|pool| pool.nodes_over_time(timelines, end))
            .collect();
        let mut peaks = Vec::new();
        for account in self
            .accounts
            .iter()
            .filter(|account| account.pool.is_none())
        {
            peaks.push(self.resource_peak(account, timelines, &pool_nodes, end));
        }
        for (pool, nodes) in self.pools.iter().zip(&pool_nodes) {
            let usage = pool_usage(pool, nodes, timelines);
            peaks.push(Peak::new(&[usage], Some(pool.max_nodes() as f64), end));
        }
        peaks
    }

    fn resource_peak(
        &self,
        account: &Account,
        timelines: &[Timeline],
        pool_nodes: &[Curve],
        end: Seconds,
    ) -> Peak {
        let resource = account.resource;
        let unused = Curve::default();
        let mut usages = Vec::new();
        for (index, (service, timeline)) in self.services.iter().zip(timelines).enumerate() {
            let count = match resource {
                Resource::Cores | Resource::Memory => &timeline.pods,
                Resource::Nodes if self.shares_nodes[index] => &unused,
                Resource::Nodes => &timeline.nodes,
            };
            usages.push(Usage::new(count, resource.unit_size(service)));
        }
        let pools = if resource == Resource::Nodes {
            &self.pools[..]
        } else {
            &[]
        };
        for (pool, nodes) in pools.iter().zip(pool_nodes) {
            usages.push(pool_usage(pool, nodes, timelines));
        }

        let mut peak = Peak::new(&usages, account.quota, end);
        let time = peak.time;
        let of_services = &usages[..self.services.len()];
        peak.contributions = of_services.iter().map(|usage| usage.at(time)).collect();
        for (pool, nodes) in pools.iter().zip(pool_nodes) {
            for (service, share) in pool.shares(|service| timelines[service].pods.at(time)) {
                peak.contributions[service] = share * nodes.at(time) as f64;
            }
        }
        peak
    }

    /// `today` has the samples' runs with today's settings, and `shipments` one for each service.
    pub fn total(
        &self,
        future: &Future,
        today: &[FleetSample],
        shipments: &[Option<Shipment>],
        progress: &dyn Progress,
    ) -> FleetTotal {
        let planned = planned::peaks(self, future, today, shipments, progress);
        let end = self.services[0].duration();
        let total = |(index, account): (usize, &Account)| {
            let today: Vec<&Peak> = today.iter().map(|sample| &sample.peaks[index]).collect();
            let planned: Vec<&Peak> = planned.iter().map(|peaks| &peaks[index]).collect();
            Some(ResourceTotal {
                account: account.clone(),
                today: Need::new(&today, end)?,
                planned: Need::new(&planned, end)?,
            })
        };
        FleetTotal {
            future: future.clone(),
            resources: self.accounts.iter().enumerate().filter_map(total).collect(),
        }
    }
}

fn pool_usage<'a>(pool: &SharedPool, nodes: &'a Curve, timelines: &[Timeline]) -> Usage<'a> {
    Usage {
        count: nodes,
        unit_size: 1.0,
        at_peaks: pool.nodes_for(|service| timelines[service].pods.peak()) as f64,
    }
}
