//! What all the services need together, against their quotas.

mod data;
mod pictures;
mod sentences;
mod table;

pub use data::FleetRow;
pub use pictures::panels;
pub use sentences::verdict;

use jiff::Timestamp;

use crate::base::units::Seconds;
use crate::report::Report;
use crate::study::plan::{Account, Future, Plan, Resource, ResourceTotal};

/// One account in one future.
#[derive(Clone, Copy)]
pub struct QuotaCase<'a> {
    future: &'a Future,
    total: &'a ResourceTotal,
}

/// Adds nothing for one service without a quota.
pub fn add_totals(report: &mut Report<'_>, plan: &Plan) {
    for sentence in sentences::all(plan) {
        report.essential(sentence);
    }
    report.brief(table::totals(plan, &deciding_cases(plan)));
    report.detail(table::totals(plan, &all_cases(plan)));
    report.appendix(table::comparison(plan));
}

fn all_cases(plan: &Plan) -> Vec<QuotaCase<'_>> {
    let mut cases = Vec::new();
    for fleet in &plan.fleet {
        for total in &fleet.resources {
            let future = &fleet.future;
            cases.push(QuotaCase { future, total });
        }
    }
    cases
}

/// For each account, its case in the first future where it runs out, or else in the one that needs most.
fn deciding_cases(plan: &Plan) -> Vec<QuotaCase<'_>> {
    let accounts = plan.fleet.first().map_or(0, |fleet| fleet.resources.len());
    let deciding = |index: usize| {
        let cases = || {
            plan.fleet.iter().map(|fleet| QuotaCase {
                future: &fleet.future,
                total: &fleet.resources[index],
            })
        };
        let heaviest = || cases().max_by(|a, b| a.need().total_cmp(&b.need()));
        cases().find(|case| !case.total.fits()).or_else(heaviest)
    };
    (0..accounts).filter_map(deciding).collect()
}

impl QuotaCase<'_> {
    /// The least quota that would hold.
    fn need(&self) -> f64 {
        let today = self.total.today.coincident_peak.p95;
        today.max(self.total.planned.coincident_peak.p95)
    }

    /// A pool always has a limit, which is of interest only when it is reached.
    fn has_limit_to_show(&self) -> bool {
        let account = &self.total.account;
        account.quota.is_some() && (account.pool.is_none() || !self.total.fits())
    }
}

/// The date of a sample's time. None unless the plan is on the calendar, since the samples' days are then the past's.
fn date_of(plan: &Plan, time: Seconds) -> Option<Timestamp> {
    let service = &plan.services[0].input;
    let epoch = service.epoch().filter(|_| service.is_dated())?;
    Timestamp::from_second(epoch + time.0).ok()
}

fn unit_name(resource: Resource) -> &'static str {
    match resource {
        Resource::Cores => "cores",
        Resource::Memory => "GiB",
        Resource::Nodes => "nodes",
    }
}

fn account_name(account: &Account) -> String {
    match &account.pool {
        Some(pool) => format!("nodes in {pool}"),
        None => unit_name(account.resource).into(),
    }
}
