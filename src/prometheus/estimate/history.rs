//! What happened to the workload from outside: its deploys, and outages of its metrics.

use std::collections::BTreeSet;
use std::ops::Range;

use super::lives::Life;
use crate::base::units::Seconds;
use crate::trace::points::Points;

/// The time within which a rollout that goes on starts another pod.
const LONGEST_PAUSE_OF_ROLLOUT: Seconds = Seconds(900);
/// A pod that runs this long has not been replaced by a rollout that was under way.
const SHORTEST_STAY: Seconds = Seconds(900);

/// The first pod of each rollout among these `new` lives, which are in order.
/// `earlier` has the revisions that ran before them.
pub fn rollouts<'a>(new: &[&'a Life], mut earlier: BTreeSet<&'a str>) -> Vec<&'a Life> {
    let mut firsts = Vec::new();
    let mut current = None;
    for (index, &life) in new.iter().enumerate() {
        let revision = life.revision.as_str();
        if current == Some(revision) {
            continue;
        }
        let is_rollout = if earlier.insert(revision) {
            earlier.len() > 1
        } else if let Some(current) = current {
            if !is_rollback(&new[index..], current) {
                continue;
            }
            true
        } else {
            false
        };
        if is_rollout {
            firsts.push(life);
        }
        current = Some(revision);
    }
    firsts
}

/// Whether the first of these lives, of an earlier revision, begins a return to it. While two
/// revisions run, scaling up adds pods to both, but those of the earlier one are soon replaced.
fn is_rollback(lives: &[&Life], current: &str) -> bool {
    let first = lives[0];
    let mut soon = lives
        .iter()
        .take_while(|life| life.start - first.start <= LONGEST_PAUSE_OF_ROLLOUT);
    let stays = |life: &&Life| {
        life.revision == first.revision && life.last_sample - life.start >= SHORTEST_STAY
    };
    soon.clone().any(stays) && !soon.any(|life| life.revision == current)
}

/// Joins the times at which the HPA was inactive, `step` apart, into stretches. It is also inactive
/// at zero replicas, which is no outage.
pub fn outages(inactive: &Points, replicas: &Points, step: Seconds) -> Vec<Range<Seconds>> {
    let mut stretches: Vec<Range<Seconds>> = Vec::new();
    let now = replicas.values_at(inactive.times());
    // The condition is only renewed at the first reconcile after the pods are back.
    let before = replicas.values_at(inactive.times().map(|time| time - step.max(Seconds(60))));
    for ((time, now), before) in inactive.times().zip(now).zip(before) {
        if now == 0.0 || before == 0.0 {
            continue;
        }
        match stretches.last_mut() {
            Some(last) if last.end == time => last.end = time + step,
            _ => stretches.push(time..time + step),
        }
    }
    stretches
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each pod has its start, its revision and how long it was seen.
    fn rollout_times(starts: &[(i64, &str, i64)], earlier: &[&'static str]) -> Vec<i64> {
        let life = |&(start, revision, length): &(i64, &str, i64)| Life {
            pod: String::new(),
            revision: revision.to_owned(),
            start: Seconds(start),
            created: None,
            readiness: None,
            first_sample: Seconds(start),
            last_sample: Seconds(start + length),
            intervals: Vec::new(),
        };
        let lives: Vec<Life> = starts.iter().map(life).collect();
        let found = rollouts(&Vec::from_iter(&lives), earlier.iter().copied().collect());
        found.iter().map(|life| life.start.0).collect()
    }

    #[test]
    fn a_rollback_is_a_rollout_and_scaling_during_one_is_not() {
        let scaled_up = [
            (0, "a", 300),
            (100, "b", 1200),
            (130, "a", 200),
            (4000, "b", 1200),
        ];
        assert_eq!(rollout_times(&scaled_up, &["a"]), [100]);
        let rolled_back = [(100, "b", 1200), (5000, "a", 1200), (5060, "a", 1200)];
        assert_eq!(rollout_times(&rolled_back, &["a"]), [100, 5000]);
        assert_eq!(
            rollout_times(&[(0, "a", 200), (100, "b", 1200)], &[]),
            [100]
        );
    }
}
