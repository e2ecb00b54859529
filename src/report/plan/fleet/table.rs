//! The tables of a fleet's totals.

use super::sentences::short_moment;
use super::{QuotaCase, account_name, all_cases};
use crate::base::words::{self, number};
use crate::report::{Cell, Table};
use crate::study::plan::{Need, Plan, ResourceTotal};

/// The totals that a quota must cover.
pub fn totals(plan: &Plan, cases: &[QuotaCase<'_>]) -> Table {
    let mut headings = vec!["future", "", "today", "to ship", "limit", "runs out"];
    if plan.is_fleet() {
        headings.push("largest users");
    }
    let cells = |total: &ResourceTotal| {
        let quota = total.account.quota.map(|quota| Cell::number(quota, number));
        let runs_out = total.runs_out().map(|time| short_moment(plan, time));
        let mut cells = vec![
            Cell::number(total.today.coincident_peak.p95, number),
            Cell::number(total.planned.coincident_peak.p95, number),
            quota.unwrap_or_default(),
            runs_out.unwrap_or_default().into(),
        ];
        if plan.is_fleet() {
            cells.push(largest_contributors(plan, &total.planned).into());
        }
        cells
    };
    let title =
        "The most in use at once (95th percentile), with today's bounds and with those to ship";
    Table::new(title, headings, rows(cases, cells))
}

/// The coincident peak beside the simpler ways to add up.
pub fn comparison(plan: &Plan) -> Table {
    let headings = [
        "future",
        "",
        "median peak",
        "95th",
        "99th",
        "sum of peaks (95th)",
        "all at max",
    ];
    let cells = |total: &ResourceTotal| {
        let peak = total.today.coincident_peak;
        let values = [
            peak.p50,
            peak.p95,
            peak.p99,
            total.today.sum_of_peaks.p95,
            total.account.sum_at_max_replicas,
        ];
        let shown = |value: f64| {
            if value.is_finite() {
                number(value)
            } else {
                "no limit".into()
            }
        };
        values.map(|value| Cell::number(value, shown)).to_vec()
    };
    Table::new(
        "Other ways to add up the peaks, with today's bounds",
        headings,
        rows(&all_cases(plan), cells),
    )
}

/// Each row begins with the names of its future and its account.
fn rows(cases: &[QuotaCase<'_>], cells: impl Fn(&ResourceTotal) -> Vec<Cell>) -> Vec<Vec<Cell>> {
    let row = |case: &QuotaCase<'_>| {
        let mut row = vec![
            case.future.to_string().into(),
            account_name(&case.total.account).into(),
        ];
        row.extend(cells(case.total));
        row
    };
    cases.iter().map(row).collect()
}

fn largest_contributors(plan: &Plan, need: &Need) -> String {
    let sum: f64 = need.contributions.iter().sum();
    if sum <= 0.0 {
        return String::new();
    }
    let mut contributions: Vec<_> = plan.services.iter().zip(&need.contributions).collect();
    contributions.sort_by(|(_, a), (_, b)| b.total_cmp(a));
    let largest = contributions.into_iter().take(2);
    words::list(
        largest.map(|(service, amount)| format!("{} {:.0}%", service.name, 100.0 * amount / sum)),
    )
}
