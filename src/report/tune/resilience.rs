//! What a saving gives up: the sudden step, the lost zone and the deploy, before and after.

use super::figures::{
    after_heading, breaking_point_name, describe_deploy, describe_recovery, is_unchanged,
};
use crate::base::words::percent;
use crate::report::scores::when;
use crate::report::{Cell, Table, breaking_point};
use crate::study::guard_rails::resilience::Resilience;
use crate::study::tune::Tuning;

pub fn table(tuning: &Tuning) -> Table {
    let columns = if is_unchanged(tuning) { 2 } else { 3 };
    let row = |name: &str, cell: &dyn Fn(&Resilience) -> Option<String>| {
        let before = cell(&tuning.resilience_before)?;
        let after = cell(&tuning.resilience_after)?;
        let cells = [Cell::from(name), before.into(), after.into()];
        Some(cells[..columns].to_vec())
    };
    let sudden_step = |side: &Resilience| side.sudden_step.map(percent);
    let zone_loss = |side: &Resilience| {
        let share = side.zone_loss_overload_share?;
        Some(format!("{} of the time", percent(share)))
    };
    let rows = [
        row("absorbs a sudden rise of", &sudden_step),
        row("recovers from a doubling", &|side| {
            Some(describe_recovery(side.recovery))
        }),
        row(breaking_point_name(tuning), &|side| {
            side.breaking_point.map(breaking_point::cell)
        }),
        row("overloaded without a zone", &zone_loss),
        row("a deploy at the peak", &|side| {
            Some(describe_deploy(&side.deploy))
        }),
    ];
    let peak = when(&tuning.before.scenario, tuning.typical_peak.as_f64());
    let title =
        format!("What it can take (the rises and the deploy are tried at a typical peak, {peak})");
    Table::new(
        &title,
        ["", "today", after_heading(tuning)]
            .into_iter()
            .take(columns),
        rows.into_iter().flatten(),
    )
}
