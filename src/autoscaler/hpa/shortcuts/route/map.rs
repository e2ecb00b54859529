//! The scale attempts and legs that some runs have met, each kept once.

use std::ops::Range;

use crate::autoscaler::hpa::config::Directions;
use crate::autoscaler::hpa::shortcuts::scan::Position;
use crate::autoscaler::hpa::stabilization::{History, Recommendation};
use crate::base::units::{Replicas, Seconds};
use crate::sim::{Batch, Shift, SimplePods};

/// Bounds on its memory. A map that reaches one begins afresh.
const MAX_LEGS: usize = 200_000;
const MAX_ITEMS: usize = 1_000_000;
/// Attempts are found by their time, in at most 2 to this power of buckets.
const BUCKET_BITS: u32 = 15;

/// Indexes the attempts and their snapshots.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct AttemptId(u32);

#[derive(Default)]
pub struct Map {
    attempts: Vec<Attempt>,
    snapshots: Vec<Snapshot>,
    legs: Vec<Leg>,
    recommendations: Vec<Recommendation>,
    batches: Vec<Batch>,
    shortfalls: Vec<Shift>,
    /// The newest attempt of each stretch of time.
    buckets: Vec<Option<AttemptId>>,
    /// A time is shifted right by this, to give its bucket.
    bucket_shift: u32,
}

#[derive(Clone, Copy)]
pub struct Attempt {
    pub time: Seconds,
    pub current: Replicas,
    /// What the windows let through.
    pub wanted: Replicas,
    newest_leg: Option<u32>,
}

/// All that a run has to know at an attempt, to go on from it.
#[derive(Default)]
pub struct State {
    pub position: Position,
    /// When the attempt's reading was taken.
    pub taken: Seconds,
    pub replicas: Replicas,
    pub pods: SimplePods,
    pub history: History,
}

/// The rest of an attempt's [`State`]. Each list stands in one of the map's.
struct Snapshot {
    segment: usize,
    taken: Seconds,
    settled: Replicas,
    windows: Directions<ListRange>,
    young: ListRange,
    departed: ListRange,
    older_in_bucket: Option<AttemptId>,
}

#[derive(Clone, Copy)]
struct ListRange {
    start: u32,
    end: u32,
}

/// What a run makes of an attempt.
#[derive(Clone, Copy, PartialEq)]
pub struct Choice {
    pub desired: Replicas,
    /// A leg passes over the attempts that come before their direction opens.
    pub opens: Directions<Seconds>,
}

#[derive(Clone, Copy)]
pub struct Leg {
    choice: Choice,
    /// The pods that begin to terminate at its start.
    pub terminating: Replicas,
    /// None if the run ends first.
    pub end: Option<AttemptId>,
    shortfalls: ListRange,
    /// Another leg from the same attempt.
    older: Option<u32>,
}

impl ListRange {
    #[inline(always)]
    fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }

    /// The lists are a few items long, which are quicker to push than to copy as slices.
    #[inline(always)]
    fn of_pushed<T>(items: impl IntoIterator<Item = T>, store: &mut Vec<T>) -> Self {
        let start = store.len() as u32;
        for item in items {
            store.push(item);
        }
        let end = store.len() as u32;
        Self { start, end }
    }
}

impl Map {
    /// Keeps its memory, which saves the next runs their page faults.
    pub fn clear(&mut self) {
        for attempt in self.attempts.drain(..) {
            self.buckets[attempt.time.0.max(0) as usize >> self.bucket_shift] = None;
        }
        self.snapshots.clear();
        self.legs.clear();
        self.recommendations.clear();
        self.batches.clear();
        self.shortfalls.clear();
    }

    /// Readies it for a run that ends at `end`.
    pub fn reach(&mut self, end: Seconds) {
        if self.attempts.is_empty() {
            self.bucket_shift = (end.0 as u64 >> BUCKET_BITS | 8).ilog2() + 1;
            self.buckets
                .resize((end.0 as usize >> self.bucket_shift) + 1, None);
        }
    }

    #[inline(always)]
    pub fn is_full(&self) -> bool {
        let items = self.recommendations.len() + self.batches.len() + self.shortfalls.len();
        self.legs.len().max(self.attempts.len()) >= MAX_LEGS || items >= MAX_ITEMS
    }

    #[inline(always)]
    pub fn attempt(&self, id: AttemptId) -> Attempt {
        self.attempts[id.0 as usize]
    }

    #[inline(always)]
    pub fn leg(&self, from: AttemptId, choice: Choice) -> Option<Leg> {
        let mut leg = &self.legs[self.attempt(from).newest_leg? as usize];
        while leg.choice != choice {
            leg = &self.legs[leg.older? as usize];
        }
        Some(*leg)
    }

    /// The parts of a leg that add to some score of a shortage.
    #[inline(always)]
    pub fn shortfalls(&self, leg: &Leg) -> &[Shift] {
        &self.shortfalls[leg.shortfalls.range()]
    }

    #[inline(always)]
    pub fn add_leg(
        &mut self,
        from: AttemptId,
        choice: Choice,
        terminating: Replicas,
        shortfalls: impl Iterator<Item = Shift>,
        end: Option<AttemptId>,
    ) -> Leg {
        let newest = &mut self.attempts[from.0 as usize].newest_leg;
        let leg = Leg {
            choice,
            terminating,
            end,
            shortfalls: ListRange::of_pushed(shortfalls, &mut self.shortfalls),
            older: newest.replace(self.legs.len() as u32),
        };
        self.legs.push(leg);
        leg
    }

    /// The attempt with this state, which is added if it is new.
    #[inline(always)]
    pub fn find(&mut self, state: &State, wanted: Replicas) -> AttemptId {
        let time = state.position.time;
        let bucket = time.0.max(0) as usize >> self.bucket_shift;
        let mut candidate = self.buckets[bucket];
        while let Some(id) = candidate {
            let attempt = self.attempt(id);
            let snapshot = &self.snapshots[id.0 as usize];
            let is_alike = (attempt.time == time)
                & (attempt.current == state.replicas)
                & (attempt.wanted == wanted);
            if is_alike && self.holds(snapshot, state) {
                return id;
            }
            candidate = snapshot.older_in_bucket;
        }

        let id = AttemptId(self.attempts.len() as u32);
        self.attempts.push(Attempt {
            time,
            current: state.replicas,
            wanted,
            newest_leg: None,
        });
        let windows = state.history.windows();
        self.snapshots.push(Snapshot {
            segment: state.position.segment,
            taken: state.taken,
            settled: state.pods.settled,
            windows: Directions {
                up: ListRange::of_pushed(windows.up.iter().copied(), &mut self.recommendations),
                down: ListRange::of_pushed(windows.down.iter().copied(), &mut self.recommendations),
            },
            young: ListRange::of_pushed(state.pods.young.iter().copied(), &mut self.batches),
            departed: ListRange::of_pushed(state.pods.departed.iter().copied(), &mut self.batches),
            older_in_bucket: self.buckets[bucket].replace(id),
        });
        id
    }

    /// The rest of a snapshot follows from the attempt's time and count.
    #[inline(always)]
    fn holds(&self, snapshot: &Snapshot, state: &State) -> bool {
        self.windows(snapshot) == state.history.windows()
            && self.batches[snapshot.young.range()] == state.pods.young
            && self.batches[snapshot.departed.range()] == state.pods.departed
    }

    #[inline(always)]
    fn windows(&self, snapshot: &Snapshot) -> Directions<&[Recommendation]> {
        Directions {
            up: &self.recommendations[snapshot.windows.up.range()],
            down: &self.recommendations[snapshot.windows.down.range()],
        }
    }

    pub fn restore(&self, id: AttemptId, state: &mut State) {
        let attempt = self.attempt(id);
        let snapshot = &self.snapshots[id.0 as usize];
        state.position = Position {
            time: attempt.time,
            segment: snapshot.segment,
        };
        state.taken = snapshot.taken;
        state.replicas = attempt.current;
        state.pods.settled = snapshot.settled;
        self.batches[snapshot.young.range()].clone_into(&mut state.pods.young);
        self.batches[snapshot.departed.range()].clone_into(&mut state.pods.departed);
        state.history.restore(self.windows(snapshot));
    }
}
