//! The wording of notes about a benchmark.

use std::fmt;

use crate::base::units::Amount;
use crate::base::words::{self, number};
use crate::note::BenchNote;
use crate::scenario::unit_of;

impl fmt::Display for BenchNote {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::OfCandidate { candidate, note } => write!(f, "{candidate}: {note}"),
            Self::DefaultRequests { candidate } => write!(
                f,
                "{candidate} has no workload beside it, so a container requests 1 core and 1Gi (--request)."
            ),
            Self::SuiteScale {
                version,
                peak_pods,
                per_pod,
                is_from_baseline,
            } => {
                let basis = if *is_from_baseline {
                    "as in the baseline"
                } else {
                    "half of the smallest maximum, or of 100 without one"
                };
                write!(
                    f,
                    "The suite (version {version}) peaks at {} full pods, {basis}. A pod is full at {}.",
                    number(*peak_pods),
                    words::list(
                        per_pod
                            .iter()
                            .map(|(signal, &full)| amount_of(signal, full))
                    )
                )
            }
            Self::SharedPods { candidate } => {
                write!(f, "A candidate without a workload runs in the pods of {candidate}.")
            }
            Self::DefaultBehavior {
                reference,
                candidate,
            } => {
                write!(f, "`{reference}` is {candidate} without its `behavior`.")
            }
            Self::Rivals { candidate, signal } => write!(
                f,
                "The rivals have the pods, the bounds and the goal for each pod of {candidate}. \
                 Knative has its default settings, and scales only on requests, taken to be in proportion to {signal}. \
                 The forecast is hpasim's own reference, and does nothing on the first day."
            ),
            Self::KnativeSeesEachSecond => f.write_str(
                "The comparison favours Knative: it sees each second's load at once, and the HPA reads delayed averages.",
            ),
            Self::OptimumHasNoBacklog => f.write_str(
                "The optimum never lets the queue build, so a candidate that does may cost less.",
            ),
            Self::OldBaseline => f.write_str(
                "The baseline is of version 1, which cannot judge a change of requests, limits or the \
                 maximum, a deploy or a lost zone. To save a new one, run `hpasim bench` on the old \
                 manifests without --baseline.",
            ),
            Self::NotInBaseline { candidates } => {
                write!(
                    f,
                    "Not in the baseline, and so not compared: {}.",
                    words::list(candidates)
                )
            }
        }
    }
}

fn amount_of(signal: &str, value: f64) -> String {
    let unit = unit_of(signal);
    let amount = Amount(unit.per_one()).scaled(value);
    format!("{} of {signal}", words::amount(amount, unit))
}
