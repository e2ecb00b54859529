//! What a pull request says beyond the report of `tune`: its title, and more of the evidence.

use super::cost::CostEffect;
use crate::base::words::{count, duration, number, percent};
use crate::report::PullRequest;
use crate::report::scores::{self, when};
use crate::scenario::Scenario;
use crate::study::backtest::{Agreement, Trust};
use crate::study::tune::{HeldOut, Tuning, Verdict};

pub fn pull_request(tuning: &Tuning, backtest: Option<(Agreement, Trust)>) -> PullRequest {
    let today = &tuning.before.scenario;
    let name = today.autoscaler.object.full_name();
    let title = match tuning.verdict {
        Verdict::Change => format!("Tune the autoscaling of {name}"),
        Verdict::Keep => format!("Keep the autoscaling of {name} as it is"),
        Verdict::Unreachable => format!("No settings were found for {name}"),
    };
    let proposes_change = tuning.verdict == Verdict::Change;
    PullRequest {
        title,
        proposes_change,
        saves: proposes_change && CostEffect::of(tuning).is_saving(),
        evidence: vec![
            describe_trace(today),
            describe_held_out(&tuning.held_out, tuning.verdict),
            describe_backtest(backtest),
        ],
    }
}

fn describe_trace(scenario: &Scenario) -> String {
    let demand = scenario.demand();
    let length = duration(demand.end().as_f64());
    let start = match demand.epoch {
        Some(_) => format!(" from {}", when(scenario, 0.0)),
        None => String::new(),
    };
    format!(
        "The figures, today's too, are simulated. They cover {length} of load{start}, in {}.",
        count(demand.times.len(), "sample")
    )
}

fn describe_held_out(held_out: &HeldOut, verdict: Verdict) -> String {
    let settings = match verdict {
        Verdict::Change => "the new settings",
        Verdict::Keep => "today's settings",
        Verdict::Unreachable => "the nearest settings",
    };
    let result = if held_out.objectives.are_met(&held_out.after) {
        "meet the objectives".to_owned()
    } else {
        let misses = scores::misses(held_out.objectives.checks(&held_out.after));
        format!("miss the objectives: {misses}")
    };
    let length = duration(held_out.interval.length().as_f64());
    format!("On the last {length} (\"held out\" in the table), {settings} {result}.")
}

fn describe_backtest(backtest: Option<(Agreement, Trust)>) -> String {
    let Some((agreement, trust)) = backtest else {
        return "There is no backtest, since the trace has no recorded replica counts \
                that the simulation can be compared with."
            .into();
    };
    let judgement = match trust {
        Trust::Close => "agrees closely with the cluster",
        Trust::TooQuiet => "proves little, since the cluster hardly scaled",
        Trust::Rough => "agrees only roughly with the cluster",
        Trust::Poor => "does not agree with the cluster",
    };
    format!(
        "A backtest of today's settings {judgement}. It is off by {} pods on average, \
         where the cluster had {}, and it is within one pod {} of the time.",
        number(agreement.mean_absolute_error),
        number(agreement.mean_recorded),
        percent(agreement.within_one_share)
    )
}
