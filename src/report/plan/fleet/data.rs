//! A fleet's totals in `summary.json`.

use serde::Serialize;

use crate::report::plan::data::Columns;
use crate::study::plan::{FleetTotal, Future, Plan, Resource};

#[derive(Serialize)]
pub struct FleetRow {
    #[serde(flatten)]
    future: Future,
    #[serde(skip_serializing_if = "Option::is_none")]
    cores: Option<ResourceEntry>,
    #[serde(skip_serializing_if = "Option::is_none")]
    memory_gib: Option<ResourceEntry>,
    #[serde(skip_serializing_if = "Option::is_none")]
    nodes: Option<ResourceEntry>,
}

#[derive(Serialize)]
struct ResourceEntry {
    quota: Option<f64>,
    fits: bool,
    sum_at_max_replicas: f64,
    /// By the service's name.
    contributions: Columns,
    #[serde(flatten)]
    peaks: Columns,
}

impl FleetRow {
    pub fn all(plan: &Plan) -> Vec<Self> {
        plan.fleet
            .iter()
            .map(|fleet| Self::new(plan, fleet))
            .collect()
    }

    fn new(plan: &Plan, fleet: &FleetTotal) -> Self {
        let entry = |resource: Resource| {
            let total = fleet
                .resources
                .iter()
                .find(|total| total.resource == resource)?;
            let mut contributions = Columns::default();
            for (service, &amount) in plan.services.iter().zip(&total.contributions) {
                contributions.add(&service.name, Some(amount));
            }
            let mut peaks = Columns::default();
            peaks.add_spread("coincident_peak", Some(total.coincident_peak));
            peaks.add_spread("sum_of_peaks", Some(total.sum_of_peaks));
            Some(ResourceEntry {
                quota: total.quota,
                fits: total.fits(),
                sum_at_max_replicas: total.sum_at_max_replicas,
                contributions,
                peaks,
            })
        };
        Self {
            future: fleet.future.clone(),
            cores: entry(Resource::Cores),
            memory_gib: entry(Resource::Memory),
            nodes: entry(Resource::Nodes),
        }
    }
}
