//! Reasons to doubt what a trace says about the days to come.

use crate::base::units::Seconds;
use crate::base::words::{duration, percent};
use crate::scenario::{COARSEST_STEP, Scenario};

/// Fewer days than this do not show how days differ.
const SHORTEST: Seconds = Seconds(3 * Seconds::DAY.0);
/// Usage is averaged over a window, so pods that are throttled show a little under their limit.
const NEAR_LIMIT: f64 = 0.95;

pub fn doubts(scenario: &Scenario) -> Vec<String> {
    let (demand, load, mut doubts) = (scenario.demand(), &scenario.load, Vec::new());
    let time = |seconds: Seconds| duration(seconds.as_f64());
    if demand.end() + demand.step < SHORTEST {
        doubts.push(format!(
            "the trace is short: {}, where {} or more are wanted",
            time(demand.end()),
            time(SHORTEST)
        ));
    }
    if demand.step > COARSEST_STEP {
        doubts.push(format!(
            "its samples are {} apart, which hides bursts",
            time(demand.step)
        ));
    }
    if load.longest_gap >= Seconds::HOUR || 20 * load.total_gaps.0 > demand.end().0 {
        doubts.push(format!(
            "it has gaps of {} in all, the longest {}",
            time(load.total_gaps),
            time(load.longest_gap)
        ));
    }
    let capped: Seconds = stretches_at_limit(scenario)
        .iter()
        .map(|&(from, to)| to - from)
        .sum();
    if 1000 * capped.0 > demand.end().0 {
        let share = percent(capped.as_f64() / demand.end().as_f64());
        doubts.push(format!(
            "the recorded pods were at their CPU limit {share} of the time, where usage understates demand"
        ));
    }
    doubts
}

/// When the pods that really ran used all that their CPU limit allows.
pub fn stretches_at_limit(scenario: &Scenario) -> Vec<(Seconds, Seconds)> {
    let (demand, mut stretches) = (scenario.demand(), Vec::<(Seconds, Seconds)>::new());
    let Some((limit, recorded)) = scenario.model.throttle.zip(scenario.load.recorded.as_ref())
    else {
        return stretches;
    };
    for (from, to, pods) in recorded.spans(demand.end()).filter(|span| span.2 > 0) {
        for (index, from, to) in demand.pieces(from, to) {
            if demand.signals[limit.signal].values[index].as_f64()
                >= NEAR_LIMIT * limit.per_pod.as_f64() * pods as f64
            {
                let joined = stretches.pop_if(|last| last.1 == from);
                stretches.push((joined.map_or(from, |last| last.0), to));
            }
        }
    }
    stretches
}
