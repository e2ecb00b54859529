//! What several services need at the same moment.

use serde::Serialize;

use super::Service;
use super::fan::{BucketPeaks, Fan};
use super::future::Future;
use super::outcome::Spread;
use super::today::FleetSample;
use crate::base::error::{Result, error};
use crate::base::units::Seconds;
use crate::sim::{Curve, Timeline};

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

/// What all the services need in one future, with today's settings.
#[derive(Debug, Serialize)]
pub struct FleetTotal {
    pub future: Future,
    pub resources: Vec<ResourceTotal>,
}

#[derive(Debug, Serialize)]
pub struct ResourceTotal {
    pub resource: Resource,
    /// The most that is in use at one moment.
    pub coincident_peak: Spread,
    /// Each service's peak, whenever it comes, added up.
    pub sum_of_peaks: Spread,
    pub sum_at_max_replicas: f64,
    pub quota: Option<f64>,
    /// Each service's mean part in the coincident peak, in the services' order.
    pub contributions: Vec<f64>,
    /// The total over time.
    #[serde(skip)]
    pub fan: Fan,
}

/// The peak of one resource in one sample. The fields are those of [`ResourceTotal`].
pub struct Peak {
    coincident: f64,
    sum_of_peaks: f64,
    contributions: Vec<f64>,
    total: BucketPeaks,
}

/// A service's use of a resource over time: a count of pods or nodes, and how much each of those takes.
struct Usage<'a> {
    count: &'a Curve,
    unit_size: f64,
}

pub fn check_quotas(quotas: &[Quota], services: &[Service]) -> Result<()> {
    for Quota { resource, .. } in quotas {
        if !resource.is_used_by(services) {
            let error = error!("--quota bounds {resource}, which no service is known to use");
            let help = "pods need requests for a quota of cpu or memory, and the scenario `nodes` for one of nodes";
            return Err(error.help(help));
        }
    }
    Ok(())
}

impl FleetTotal {
    pub(super) fn new(
        services: &[Service],
        future: &Future,
        totalled: &[Resource],
        quotas: &[Quota],
        samples: &[FleetSample],
    ) -> Self {
        let resources = totalled
            .iter()
            .enumerate()
            .filter_map(|(index, &resource)| {
                let peaks: Vec<&Peak> = samples.iter().map(|sample| &sample.peaks[index]).collect();
                ResourceTotal::new(resource, services, quotas, &peaks)
            });
        Self {
            future: future.clone(),
            resources: resources.collect(),
        }
    }

    pub fn fits(&self) -> bool {
        self.resources.iter().all(ResourceTotal::fits)
    }
}

impl ResourceTotal {
    /// `peaks` has one for each sample.
    fn new(
        resource: Resource,
        services: &[Service],
        quotas: &[Quota],
        peaks: &[&Peak],
    ) -> Option<Self> {
        let mean_contribution = |service: usize| {
            let sum: f64 = peaks.iter().map(|peak| peak.contributions[service]).sum();
            sum / peaks.len() as f64
        };
        let last_quota = quotas.iter().rfind(|quota| quota.resource == resource);
        Some(Self {
            resource,
            coincident_peak: Spread::of(peaks.iter().map(|peak| peak.coincident))?,
            sum_of_peaks: Spread::of(peaks.iter().map(|peak| peak.sum_of_peaks))?,
            sum_at_max_replicas: services
                .iter()
                .map(|service| resource.at_max_replicas(service))
                .sum(),
            quota: last_quota.map(|quota| quota.amount),
            contributions: (0..services.len()).map(mean_contribution).collect(),
            fan: Fan::new(peaks.iter().map(|peak| &peak.total), services[0].duration()),
        })
    }

    pub fn fits(&self) -> bool {
        self.quota
            .is_none_or(|quota| self.coincident_peak.p95 <= quota)
    }
}

impl Resource {
    pub(super) const ALL: [Self; 3] = [Self::Cores, Self::Memory, Self::Nodes];

    pub(super) fn is_used_by(self, services: &[Service]) -> bool {
        services.iter().any(|service| self.unit_size(service) > 0.0)
    }

    /// `timelines` has one for each service.
    pub(super) fn peak(self, services: &[Service], timelines: &[Timeline], end: Seconds) -> Peak {
        let mut usages = Vec::new();
        for (service, timeline) in services.iter().zip(timelines) {
            let count = match self {
                Self::Cores | Self::Memory => &timeline.pods,
                Self::Nodes => &timeline.nodes,
            };
            usages.push(Usage {
                count,
                unit_size: self.unit_size(service),
            });
        }
        Peak::new(&usages, end)
    }

    /// How much of it one of the service's pods takes or, for nodes, one of its nodes.
    fn unit_size(self, service: &Service) -> f64 {
        match self {
            Self::Cores => service.cores_per_pod(),
            Self::Memory => service.gibibytes_per_pod(),
            Self::Nodes if service.model.workload.nodes.is_some() => 1.0,
            Self::Nodes => 0.0,
        }
    }

    fn at_max_replicas(self, service: &Service) -> f64 {
        match (self, service.model.workload.nodes) {
            (Self::Nodes, Some(pool)) => pool.nodes_for(service.max_replicas()) as f64,
            _ => service.max_replicas().as_f64() * self.unit_size(service),
        }
    }
}

impl Peak {
    fn new(usages: &[Usage<'_>], end: Seconds) -> Self {
        let totals = totals_over_time(usages);
        let highest = totals.iter().max_by(|(_, a), (_, b)| a.total_cmp(b));
        let peak_time = highest.map_or(Seconds::ZERO, |&(time, _)| time);
        let contributions: Vec<f64> = usages
            .iter()
            .map(|usage| usage.count.at(peak_time) as f64 * usage.unit_size)
            .collect();

        let ends = totals.iter().skip(1).map(|&(time, _)| time).chain([end]);
        let spans = totals
            .iter()
            .zip(ends)
            .map(|(&(from, total), to)| (from, to, total))
            .filter(|(from, to, _)| from < to);
        Self {
            coincident: contributions.iter().sum(),
            sum_of_peaks: usages
                .iter()
                .map(|usage| usage.count.peak() as f64 * usage.unit_size)
                .sum(),
            total: BucketPeaks::of_spans(spans, end),
            contributions,
        }
    }
}

/// Each time at which some service's usage changes, with the total from then on.
fn totals_over_time(usages: &[Usage<'_>]) -> Vec<(Seconds, f64)> {
    let mut changes: Vec<(Seconds, f64)> = Vec::new();
    for usage in usages {
        let mut previous = 0;
        for &(time, count) in &usage.count.0 {
            changes.push((time, (count - previous) as f64 * usage.unit_size));
            previous = count;
        }
    }
    changes.sort_by_key(|&(time, _)| time);

    let mut totals = Vec::new();
    let mut total = 0.0;
    for simultaneous in changes.chunk_by(|(a, _), (b, _)| a == b) {
        let (time, _) = simultaneous[0];
        total += simultaneous.iter().map(|(_, change)| change).sum::<f64>();
        totals.push((time, total));
    }
    totals
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn peaks_at_different_times_do_not_add_up() {
        let early = Usage {
            count: &Curve::of(&[(0, 10), (50, 1)]),
            unit_size: 0.5,
        };
        let late = Usage {
            count: &Curve::of(&[(0, 1), (50, 4)]),
            unit_size: 2.0,
        };
        let peak = Peak::new(&[early, late], Seconds(100));
        assert_eq!(peak.coincident, 8.5);
        assert_eq!(peak.sum_of_peaks, 13.0);
        assert_eq!(peak.contributions, [0.5, 8.0]);
    }
}
