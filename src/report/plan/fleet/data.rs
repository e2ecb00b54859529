//! A fleet's totals in `summary.json`.

use std::collections::BTreeMap;

use serde::Serialize;

use super::date_of;
use crate::base::units::Seconds;
use crate::report::plan::columns::Columns;
use crate::study::plan::{FleetTotal, Future, Need, Plan, Resource, ResourceTotal};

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
    /// The nodes of each shared pool, by its name.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pools: BTreeMap<String, ResourceEntry>,
}

/// What is `planned` is with the bounds to ship, and the rest with today's.
#[derive(Serialize)]
struct ResourceEntry {
    quota: Option<f64>,
    fits: bool,
    runs_out_seconds: Option<i64>,
    runs_out_at: Option<String>,
    sum_at_max_replicas: f64,
    /// By the service's name.
    #[serde(skip_serializing_if = "Option::is_none")]
    contributions: Option<Columns>,
    planned_fits: bool,
    planned_runs_out_seconds: Option<i64>,
    planned_runs_out_at: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    planned_contributions: Option<Columns>,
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
        let mut row = Self {
            future: fleet.future.clone(),
            cores: None,
            memory_gib: None,
            nodes: None,
            pools: BTreeMap::new(),
        };
        for total in &fleet.resources {
            let entry = ResourceEntry::new(plan, total);
            if let Some(pool) = &total.account.pool {
                row.pools.insert(pool.clone(), entry);
                continue;
            }
            match total.account.resource {
                Resource::Cores => row.cores = Some(entry),
                Resource::Memory => row.memory_gib = Some(entry),
                Resource::Nodes => row.nodes = Some(entry),
            }
        }
        row
    }
}

impl ResourceEntry {
    fn new(plan: &Plan, total: &ResourceTotal) -> Self {
        let ResourceTotal {
            account,
            today,
            planned,
        } = total;
        let mut peaks = Columns::default();
        peaks.add_spread("coincident_peak", Some(today.coincident_peak));
        peaks.add_spread("sum_of_peaks", Some(today.sum_of_peaks));
        peaks.add_spread("planned_coincident_peak", Some(planned.coincident_peak));
        peaks.add_spread("planned_sum_of_peaks", Some(planned.sum_of_peaks));
        Self {
            quota: account.quota,
            fits: today.fits(),
            runs_out_seconds: today.runs_out_seconds,
            runs_out_at: runs_out_at(plan, today),
            sum_at_max_replicas: account.sum_at_max_replicas,
            contributions: contributions(plan, today),
            planned_fits: planned.fits(),
            planned_runs_out_seconds: planned.runs_out_seconds,
            planned_runs_out_at: runs_out_at(plan, planned),
            planned_contributions: contributions(plan, planned),
            peaks,
        }
    }
}

fn runs_out_at(plan: &Plan, need: &Need) -> Option<String> {
    Some(date_of(plan, Seconds(need.runs_out_seconds?))?.to_string())
}

fn contributions(plan: &Plan, need: &Need) -> Option<Columns> {
    if need.contributions.is_empty() {
        return None;
    }
    let mut columns = Columns::default();
    for (service, &amount) in plan.services.iter().zip(&need.contributions) {
        columns.add(&service.name, Some(amount));
    }
    Some(columns)
}
