//! The verdict against a baseline.

use crate::base::words::count;
use crate::report::{Table, Tone};
use crate::study::bench::{Bench, Change};

/// None without a baseline.
pub fn verdict(bench: &Bench) -> Option<(Tone, String)> {
    let regressions = bench.regressions.as_ref()?;
    let mut text = match regressions.len() {
        0 => "No regression against the baseline".to_owned(),
        found => format!("{} against the baseline", count(found, "regression")),
    };
    if !bench.unjudged.is_empty() {
        text += &format!(
            ", and {} could not be judged",
            count(bench.unjudged.len(), "change")
        );
    }
    let tone = if bench.fails_gate() {
        Tone::Bad
    } else {
        Tone::Good
    };
    Some((tone, text))
}

pub fn unjudged_table(bench: &Bench) -> Table {
    let changes = bench.unjudged.iter();
    let pairs = changes.map(|found| (found.candidate.clone(), reason(&found.change)));
    Table::of_pairs("Not judged", pairs)
}

fn reason(change: &Change) -> String {
    match change {
        Change::NewCandidate => "It is new: the baseline does not have it.".into(),
        Change::GoneCandidate => "It is gone: only the baseline has it.".into(),
        Change::NewWorkload { workload } => format!("The baseline did not run {workload}."),
        Change::GoneWorkload { workload } => format!("Only the baseline ran {workload}."),
        Change::OtherLoad { workload } => format!("The load of {workload} is not the baseline's."),
        Change::UnexercisedSetting { setting } => {
            format!("The {setting} changed, and no workload shows what that does.")
        }
        Change::UnreachedMaximum { max_replicas } => {
            format!("The maximum changed to {max_replicas}, which no workload reaches.")
        }
        Change::SpecWithoutEffect => {
            "The spec changed, and no workload shows what that does.".into()
        }
    }
}
