//! What all the services need together, against their quotas.

mod data;
mod pictures;
mod table;

pub use data::FleetRow;
pub use pictures::panels;

use crate::base::words;
use crate::report::Report;
use crate::study::plan::{Future, Plan, Resource};

/// Adds nothing for one service without a quota.
pub fn add_totals(report: &mut Report<'_>, plan: &Plan) {
    report.table(table::totals(plan));
}

/// What the plan's verdict must say if the totals do not fit.
pub fn verdict(plan: &Plan) -> Option<String> {
    let over_quota: Vec<&Future> = plan
        .fleet
        .iter()
        .filter(|total| !total.fits())
        .map(|total| &total.future)
        .collect();
    if over_quota.is_empty() {
        return None;
    }
    Some(format!(
        "The quota is exceeded in {}.",
        words::list(over_quota)
    ))
}

fn unit_name(resource: Resource) -> &'static str {
    match resource {
        Resource::Cores => "cores",
        Resource::Memory => "GiB",
        Resource::Nodes => "nodes",
    }
}
