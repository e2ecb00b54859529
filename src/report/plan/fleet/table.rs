//! The table of a fleet's totals.

use super::unit_name;
use crate::base::words::{self, number};
use crate::report::plan::tables::spread_cell;
use crate::report::{Cell, Table};
use crate::study::plan::{Plan, ResourceTotal};

pub fn totals(plan: &Plan) -> Table {
    let mut rows = Vec::new();
    for fleet in &plan.fleet {
        for total in &fleet.resources {
            rows.push(vec![
                fleet.future.to_string().into(),
                unit_name(total.resource).into(),
                spread_cell(total.coincident_peak),
                quota_cell(total),
                Cell::number(total.sum_of_peaks.p95, number),
                Cell::number(total.sum_at_max_replicas, number),
                largest_contributors(plan, total).into(),
            ]);
        }
    }
    let headings = [
        "future",
        "",
        "coincident peak",
        "quota",
        "sum of peaks (95th)",
        "all at max",
        "most of it",
    ];
    Table::new("At the same moment", headings, rows)
}

fn quota_cell(total: &ResourceTotal) -> Cell {
    match total.quota {
        None => Cell::default(),
        Some(quota) if total.fits() => Cell::number(quota, number),
        Some(quota) => Cell::number(quota, |quota| format!("over {}", number(quota))),
    }
}

fn largest_contributors(plan: &Plan, total: &ResourceTotal) -> String {
    let sum = total
        .contributions
        .iter()
        .sum::<f64>()
        .max(f64::MIN_POSITIVE);
    let mut contributions: Vec<_> = plan.services.iter().zip(&total.contributions).collect();
    contributions.sort_by(|(_, a), (_, b)| b.total_cmp(a));
    let largest = contributions.into_iter().take(2);
    words::list(
        largest.map(|(service, amount)| format!("{} {:.0}%", service.name, 100.0 * amount / sum)),
    )
}
