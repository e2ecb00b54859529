//! A run's scale attempts, and how another run takes them over.
//!
//! A *scale attempt* is a reconcile at which the stabilization windows let through a count other
//! than the current one. Only then do the bounds and the rate policies have a say. Take two runs
//! that differ in nothing but those, and call one of them the leader.
//!
//! 1. Apart from the last stage, a reconcile depends only on the time, the pods and the history of
//!    recommendations.
//! 2. Suppose that both runs make an attempt at the same time, from the same count of settled pods,
//!    with the same history and the same result. They are then in the same state. By 1, they stay
//!    in the same state up to the leader's next attempt, where both want the same count.
//! 3. If this run's last stage gives the leader's result there too, the states are equal again, and
//!    step 2 repeats.
//!
//! Rollouts and lost pods come at the same times in both runs, and so keep equal states equal.
//!
//! So once the states meet, this run asks its own last stage about each of the leader's attempts in
//! turn, and makes no other reconcile. At the first different answer it goes back to reconciling,
//! from just after the last attempt that they share, with the history that the leader had then.

use crate::autoscaler::hpa::config::{Directions, Hpa};
use crate::autoscaler::hpa::control_loop::ControlLoop;
use crate::autoscaler::hpa::reconcile::{Decision, State};
use crate::autoscaler::hpa::stabilization::Recommendation;
use crate::autoscaler::taken::Shortcut;
use crate::base::units::{Replicas, Seconds};
use crate::sim::World;

/// Bounds on a log's memory. A run past them is still right; it is only not reused.
const MAX_ATTEMPTS: usize = 50_000;
const MAX_RECOMMENDATIONS: usize = 150_000;

#[derive(Default)]
pub struct AttemptLog {
    attempts: Vec<ScaleAttempt>,
    /// The history after each attempt, one after another.
    recommendations: Vec<Recommendation>,
    is_cut_short: bool,
}

#[derive(Clone, Copy)]
pub struct ScaleAttempt {
    pub time: Seconds,
    /// Where in the readings that is.
    segment: usize,
    current: Replicas,
    /// What the windows let through.
    pub wanted: Replicas,
    /// What the bounds and policies made of that.
    pub desired: Replicas,
    /// If so, the count alone says what the pods were like.
    pods_were_settled: bool,
    history: HistoryRange,
}

/// Where an attempt's history is in the log's recommendations: the scale-up window from `start`,
/// and the scale-down window from `middle` to `end`.
#[derive(Clone, Copy)]
struct HistoryRange {
    start: u32,
    middle: u32,
    end: u32,
}

/// A position in a leader's log, which only moves forward.
pub struct LogCursor<'a> {
    log: &'a AttemptLog,
    /// Its first attempt that is not in the past.
    next: usize,
}

impl ScaleAttempt {
    /// Whether this HPA's last stage gives the same result. If so, `state` remembers the write.
    #[inline(always)]
    fn is_repeated_by(&self, hpa: &Hpa, state: &mut State) -> bool {
        let limited = state.limit(hpa, self.current, self.wanted, self.time);
        let is_repeated = limited.replicas == self.desired;
        if is_repeated {
            state.write(hpa, self.current, self.desired, self.time);
        }
        is_repeated
    }
}

impl AttemptLog {
    #[inline(always)]
    pub fn attempts(&self) -> &[ScaleAttempt] {
        &self.attempts
    }

    pub fn is_whole(&self) -> bool {
        !self.is_cut_short
    }

    /// Empties it and keeps its memory, which saves the next run its page faults.
    pub fn clear(&mut self) {
        self.attempts.clear();
        self.recommendations.clear();
        self.is_cut_short = false;
    }

    pub fn cursor(&self) -> LogCursor<'_> {
        LogCursor { log: self, next: 0 }
    }

    /// Whether this HPA's last stage gives the logged result at every attempt.
    pub fn is_repeated_by(&self, hpa: &Hpa) -> bool {
        let mut state = State::default();
        let mut attempts = self.attempts.iter();
        attempts.all(|attempt| attempt.is_repeated_by(hpa, &mut state))
    }

    /// Adds an attempt that has been decided and not yet acted on. False if the log is full.
    #[inline]
    pub fn add(
        &mut self,
        control_loop: &ControlLoop<'_>,
        world: &World<'_>,
        wanted: Replicas,
        decision: Decision,
    ) -> bool {
        if self.attempts.len() >= MAX_ATTEMPTS || self.recommendations.len() >= MAX_RECOMMENDATIONS
        {
            self.is_cut_short = true;
            return false;
        }
        let windows = control_loop.state.history.windows();
        let start = self.recommendations.len() as u32;
        // A window holds a few entries, which are quicker to push than to copy as slices.
        for &recommendation in windows.up {
            self.recommendations.push(recommendation);
        }
        let middle = self.recommendations.len() as u32;
        for &recommendation in windows.down {
            self.recommendations.push(recommendation);
        }
        let end = self.recommendations.len() as u32;
        self.attempts.push(ScaleAttempt {
            time: world.now(),
            segment: control_loop.cursor.segment,
            current: decision.current,
            wanted,
            desired: decision.desired,
            pods_were_settled: world.is_settled(),
            history: HistoryRange { start, middle, end },
        });
        true
    }

    /// If the leader was in this run's state at the last attempt, adds as many of its later attempts
    /// as come out the same, and leaves the control loop just after the last of them.
    #[inline]
    pub fn follow(
        &mut self,
        leader: &mut LogCursor<'_>,
        control_loop: &mut ControlLoop<'_>,
        sync_period: Seconds,
    ) {
        if !leader.meets(self) {
            return;
        }
        let ahead = &leader.log.attempts[leader.next + 1..];
        let repeated = ahead
            .iter()
            .take_while(|attempt| attempt.is_repeated_by(control_loop.hpa, &mut control_loop.state))
            .count();
        let shared = &ahead[..repeated];
        let Some(last) = shared.last() else { return };
        Shortcut::FollowedRun.note_taken();
        control_loop.state.history.restore(leader.log.history(last));
        control_loop.cursor.segment = last.segment;
        control_loop.next_tick = last.time + sync_period;
        self.copy(shared, leader.log);
        leader.next += repeated;
    }

    /// Appends successive attempts of another log, with their histories.
    fn copy(&mut self, attempts: &[ScaleAttempt], from: &AttemptLog) {
        let old_start = attempts[0].history.start;
        let old_end = attempts[attempts.len() - 1].history.end;
        let new_start = self.recommendations.len() as u32;
        let histories = &from.recommendations[old_start as usize..old_end as usize];
        self.recommendations.extend(histories);
        let moved = |index: u32| index - old_start + new_start;
        self.attempts
            .extend(attempts.iter().map(|attempt| ScaleAttempt {
                history: HistoryRange {
                    start: moved(attempt.history.start),
                    middle: moved(attempt.history.middle),
                    end: moved(attempt.history.end),
                },
                ..*attempt
            }));
    }

    fn history(&self, attempt: &ScaleAttempt) -> Directions<&[Recommendation]> {
        let HistoryRange { start, middle, end } = attempt.history;
        Directions {
            up: &self.recommendations[start as usize..middle as usize],
            down: &self.recommendations[middle as usize..end as usize],
        }
    }
}

impl LogCursor<'_> {
    /// Moves up to the time of the follower's last attempt, and tells whether the states meet there.
    #[inline]
    fn meets(&mut self, follower: &AttemptLog) -> bool {
        let Some(ours) = follower.attempts.last() else {
            return false;
        };
        if !ours.pods_were_settled {
            return false;
        }
        let rest = self.log.attempts[self.next..].iter();
        self.next += rest.take_while(|attempt| attempt.time < ours.time).count();
        self.log.attempts.get(self.next).is_some_and(|theirs| {
            theirs.time == ours.time
                && theirs.current == ours.current
                && theirs.desired == ours.desired
                && theirs.pods_were_settled
                && self.log.history(theirs) == follower.history(ours)
        })
    }
}
