//! The whole recording beside the simulation, in words.

use crate::base::units::Seconds;
use crate::base::words::{count, duration, number};
use crate::report::decision::recorded::{DIFFERS, describe_circumstance};
use crate::report::scores::when;
use crate::report::{Cell, Table};
use crate::scenario::Scenario;
use crate::study::backtest::history::{Comparison, RecordedOverload};

/// Whether the simulation differs from the recording, and how long the cluster was overloaded.
pub fn verdict(comparison: &Comparison) -> String {
    let error = number(comparison.agreement.mean_absolute_error);
    let mut text = if comparison.differs {
        format!("{DIFFERS} Its count is off by {error} on average.")
    } else {
        format!(
            "The simulation follows what the cluster did, with a count that is off by {error} on average."
        )
    };
    match comparison.overloads.as_deref() {
        None => {}
        Some([]) => text += " The cluster was never overloaded.",
        Some(overloads) => {
            text += &format!(
                " The cluster was overloaded for {} in {}.",
                duration(total(overloads).as_f64()),
                count(overloads.len(), "episode")
            );
        }
    }
    text
}

pub fn total(overloads: &[RecordedOverload]) -> Seconds {
    overloads
        .iter()
        .map(|overload| overload.interval.length())
        .sum()
}

pub fn overload_table(scenario: &Scenario, comparison: &Comparison, most_rows: usize) -> Table {
    let title = if comparison.ready_is_estimated {
        "Worst recorded overloads (Ready pods estimated from the start-up time)"
    } else {
        "Worst recorded overloads"
    };
    let worst = comparison.overloads.iter().flatten().take(most_rows);
    let rows = worst.map(|overload| {
        vec![
            when(scenario, overload.interval.from.as_f64()).into(),
            Cell::number(overload.interval.length().as_f64(), duration),
            Cell::number(overload.most_pods as f64, number),
            describe_circumstance(overload.circumstance).into(),
        ]
    });
    Table::new(title, ["from", "for", "pods short", "mostly"], rows)
}
