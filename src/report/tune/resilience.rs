//! What a saving gives up: the sudden step, the lost zone and the deploy, before and after.

use crate::base::words::{duration, percent};
use crate::report::scores::when;
use crate::report::{Cell, Table};
use crate::study::tune::{Deploy, Resilience, Tuning};

pub fn table(tuning: &Tuning, after_heading: &str) -> Table {
    let row = |name: &str, cell: &dyn Fn(&Resilience) -> Option<String>| {
        let before = cell(&tuning.resilience_before)?;
        let after = cell(&tuning.resilience_after)?;
        Some(vec![Cell::from(name), before.into(), after.into()])
    };
    let sudden_step = |side: &Resilience| Some(format!("+{}", percent(side.sudden_step?)));
    let zone_loss = |side: &Resilience| {
        let share = side.zone_loss_overload_share?;
        Some(format!("{} of the time", percent(share)))
    };
    let rows = [
        row("a sudden step that it absorbs", &sudden_step),
        row("a lost zone overloads it", &zone_loss),
        row("a deploy", &|side| Some(describe_deploy(&side.deploy))),
    ];
    let peak = when(&tuning.before.scenario, tuning.typical_peak.as_f64());
    let title = format!("What it can take (the step and the deploy at a typical peak, {peak})");
    Table::new(
        &title,
        ["", "before", after_heading],
        rows.into_iter().flatten(),
    )
}

fn describe_deploy(deploy: &Deploy) -> String {
    let Deploy {
        peak_replicas: with,
        peak_replicas_without: without,
        ..
    } = deploy;
    let count = if deploy.runs_away {
        format!("runs away, {without} to {with} replicas")
    } else if with > without {
        format!("{without} to {with} replicas")
    } else {
        format!("holds at {with} replicas")
    };
    if deploy.overload_seconds > 0.0 {
        return format!("{count}, {} of overload", duration(deploy.overload_seconds));
    }
    count
}
