//! The stages of a decision of Knative's, in words.

use super::{StageLine, ago};
use crate::autoscaler::knative::{Stage, ZeroWait};
use crate::base::units::Seconds;
use crate::base::words::{count, duration, number};

pub fn line(stage: &Stage, now: Seconds, metric_names: &[String]) -> StageLine {
    let metric = metric_names.first().map_or("load", String::as_str);
    let averaged = |average: f64, seconds: Seconds| {
        let length = duration(seconds.as_f64());
        format!("{metric} averaged {} over {length}", number(average))
    };
    let (name, text) = match *stage {
        Stage::Woken { to } => (
            "Waking",
            format!("a request 1 s ago set off a tick at once, which scaled from 0 to {to}"),
        ),
        Stage::StableWindow {
            seconds,
            average,
            goal,
            wants,
        } => {
            let load = averaged(average, seconds);
            let pods = count(wants.0, "pod");
            let goal = number(goal);
            (
                "Stable window",
                format!("{load}, which at {goal} each takes {pods}"),
            )
        }
        Stage::PanicWindow {
            seconds,
            average,
            wants,
            threshold,
        } => {
            let load = averaged(average, seconds);
            let pods = count(wants.0, "pod");
            let text = format!("{load}, which takes {pods}; panic begins at {threshold}");
            ("Panic window", text)
        }
        Stage::RateLimit { from, to } => {
            let direction = super::direction(from > to);
            let text = format!("max-scale-{direction}-rate allows {to}, not {from}");
            ("Rate limit", text)
        }
        Stage::ActivationScale(pods) => (
            "Activation",
            format!("any load takes at least {pods} (activation-scale)"),
        ),
        Stage::Panic { since, peak } => ("Panic", panic(since, now, peak.0)),
        Stage::Delay { seconds, holds } => {
            let length = duration(seconds.as_f64());
            let text = format!("the highest of the last {length} is {holds} (scale-down-delay)");
            ("Delay", text)
        }
        Stage::InitialScale(pods) => (
            "Bounds",
            format!("raised to {pods} until that many are Ready (initial-scale)"),
        ),
        Stage::MinScale(pods) => ("Bounds", format!("raised to min-scale, {pods}")),
        Stage::MaxScale(pods) => ("Bounds", format!("cut to max-scale, {pods}")),
        Stage::ScaleToZero(wait) => ("Scale to zero", zero_wait(wait).into()),
    };
    StageLine::new(name, text)
}

fn panic(since: Seconds, now: Seconds, peak: i64) -> String {
    let reason = if since == Seconds::ZERO {
        "the autoscaler started in panic"
    } else {
        "the threshold was last met"
    };
    let when = ago(now - since);
    format!("{reason} {when}; until a stable window after that, the count keeps its peak of {peak}")
}

fn zero_wait(wait: ZeroWait) -> &'static str {
    match wait {
        ZeroWait::SwitchedOff => "is off, so one pod stays (enable-scale-to-zero)",
        ZeroWait::Activating => "waits, because no pod has been Ready since the waking",
        ZeroWait::RecentlyActive => "waits until the revision has been active for a stable window",
        ZeroWait::Retention => "waits for scale-to-zero-pod-retention-period",
        ZeroWait::GracePeriod => {
            "waits until the activator has taken the requests for scale-to-zero-grace-period"
        }
    }
}
