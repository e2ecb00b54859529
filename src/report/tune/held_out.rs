//! How the advice was tested on the end of the trace.

use crate::base::words::{count, duration};
use crate::report::scores::{self, when};
use crate::study::tune::{HeldOut, HeldOutRole, Tuning, Verdict};

/// One sentence for the short answer. None where the headline or a doubt says it already.
pub fn summary(tuning: &Tuning) -> Option<String> {
    let held_out = &tuning.held_out;
    if tuning.verdict == Verdict::Unreachable || !held_out.objectives.are_met(&held_out.after) {
        return None;
    }
    let length = duration(held_out.interval.length().as_f64());
    Some(match held_out.role {
        _ if tuning.verdict == Verdict::Keep => {
            format!("It also meets the objectives on the last {length}.")
        }
        HeldOutRole::Independent => {
            format!("It also held on the last {length}, which the search did not see.")
        }
        HeldOutRole::RejectedFirstChoice(_) => format!(
            "The first choice failed its test on the last {length}. \
             This safer one has had no independent test."
        ),
        HeldOutRole::Searched => {
            format!("The last {length} could not be held out, so this has had no independent test.")
        }
    })
}

pub fn describe_search(tuning: &Tuning) -> String {
    let interval = tuning.held_out.interval;
    format!(
        "Searched {} for {}. The last {}, from {}, {}.",
        count(tuning.configurations, "configuration"),
        scores::objectives(&tuning.objectives),
        duration(interval.length().as_f64()),
        when(&tuning.before.scenario, interval.from.as_f64()),
        describe_role(&tuning.held_out)
    )
}

fn describe_role(held_out: &HeldOut) -> String {
    match &held_out.role {
        HeldOutRole::Independent => {
            "was held out as a test. The search used it only to check the guard rails".into()
        }
        HeldOutRole::Searched => "could not be held out as a test".into(),
        HeldOutRole::RejectedFirstChoice(first_scores) => {
            let failure = if held_out.objectives.are_met(first_scores) {
                "missed the objectives once that part was included".into()
            } else {
                let misses = scores::misses(held_out.objectives.checks(first_scores));
                format!("failed it: {misses}")
            };
            format!(
                "was held out as a test. The first choice {failure}. This is a safer choice, \
                 so its held-out figures are no longer an independent test"
            )
        }
    }
}
