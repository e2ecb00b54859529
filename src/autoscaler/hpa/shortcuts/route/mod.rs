//! The commonest kind of run, as a route through the scale attempts that earlier runs have met.
//!
//! It serves an HPA with one per-pod metric, on a workload that `sim::pods::batches` describes.
//!
//! A *scale attempt* is a reconcile at which the stabilization windows let through another count
//! than the current one. Only then do the bounds and the rate policies have a say. All that follows
//! until the next attempt, a *leg*, depends on three things: the pods and the history at this
//! attempt, the count that is chosen, and whether a bound or a `used_up` policy holds it. So runs that differ
//! only in bounds, policies and initial count can keep their attempts and legs in one `map`.
//!
//! At each attempt a run asks its own last stage for the count. If the map has that leg, the run
//! takes its scores and its end. Otherwise the `explorer` makes the leg's reconciles, with the
//! controller's own rules, and adds it. Runs that have parted join again as soon as their states
//! are equal.

mod explorer;
mod map;
mod settling;
mod used_up;
mod view;

pub use map::Map;
pub use settling::SettlingBands;

use self::explorer::Explorer;
use self::map::Choice;
use super::bands::Bands;
use super::limits_hit::LimitsHit;
use crate::autoscaler::Job;
use crate::autoscaler::hpa::config::Hpa;
use crate::autoscaler::hpa::limits::ScaleEvents;
use crate::autoscaler::taken::Shortcut;
use crate::base::units::Seconds;
use crate::sim::{PodTimes, Scoreboard, Scores, Shift, Tally};

/// `map` is empty, or has runs of the same workload on the same
/// demand whose HPAs stabilize like this one.
pub fn simulate(
    hpa: &Hpa,
    job: Job<'_>,
    bands: &mut Bands,
    settling: &mut SettlingBands,
    map: &mut Map,
) -> (Scores, LimitsHit) {
    let workload = job.workload;
    let times = PodTimes::of(workload);
    let initial = job.initial_replicas;
    let mut explorer = Explorer::new(hpa, job, times, bands, settling);
    let end = job.demand.end();
    let tally = Tally::new(initial, hpa.max_replicas);
    let mut scoreboard = Scoreboard::new(workload, job.demand, tally, initial);
    scoreboard.score_shift(Shift {
        from: Seconds::ZERO,
        to: workload.timing.phase,
        ready: initial,
    });

    let mut events = ScaleEvents::default();
    let mut limits_hit = LimitsHit::new(initial);
    // A count that starts outside the bounds goes straight to the nearer one.
    let mut desired = initial.clamp(hpa.min_replicas, hpa.max_replicas);
    let mut at = explorer.start(map, initial, desired != initial);
    let mut attempt = map.attempt(at);
    attempt.wanted = desired;
    loop {
        events.record(hpa, attempt.current, desired, attempt.time);
        limits_hit.note(hpa, attempt.wanted, desired);
        let choice = Choice {
            desired,
            opens: used_up::opening_times(
                hpa,
                &events,
                desired,
                attempt.wanted,
                attempt.time,
                &workload.timing,
            ),
        };
        let leg = match map.leg(at, choice) {
            Some(leg) => {
                Shortcut::KnownLeg.note_taken();
                leg
            }
            None => explorer.explore(map, at, choice, &scoreboard),
        };
        if desired != attempt.current {
            let tally = &mut scoreboard.tally;
            tally.count_until(attempt.time, attempt.current, attempt.current);
            tally.count_scale_event(attempt.current, desired);
            let terminating = workload.lifecycle.terminating;
            if terminating > Seconds::ZERO {
                tally.count_pods(leg.terminating, terminating.min(end - attempt.time));
            }
        }
        for &shift in map.shortfalls(&leg) {
            scoreboard.score_shift(shift);
        }
        let Some(next) = leg.end else {
            scoreboard.tally.count_until(end, desired, desired);
            let (scores, _) = scoreboard.finish(None);
            return (scores, limits_hit);
        };
        at = next;
        attempt = map.attempt(at);
        desired = events
            .limit(hpa, attempt.current, attempt.wanted, attempt.time)
            .replicas;
    }
}
