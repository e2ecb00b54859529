//! Scores uneven load, on the pods that are over their capacity while the average is not.

use crate::base::units::{Amount, Seconds};
use crate::sim::pods::Pods;
use crate::sim::serving::balance::HalfLife;

/// How the Ready pods' shares differ from an even one, from a change of the pods until the next.
pub struct Imbalance {
    half_life: HalfLife,
    since: Seconds,
    even_share: f64,
    /// The busiest first.
    groups: Vec<Group>,
}

/// Pods with the same share.
struct Group {
    count: f64,
    /// Each one's share less the even one, at `since`.
    surplus: f64,
}

/// A load that one pod has beyond its capacity: `lasting`, plus `fading` times the decay.
struct Excess {
    lasting: f64,
    fading: f64,
}

impl Imbalance {
    /// None if the Ready pods share the load evenly.
    pub fn new(half_life: HalfLife, pods: &Pods, now: Seconds) -> Option<Self> {
        let shares = half_life.shares_now(pods, now)?;
        let even_share = 1.0 / pods.ready().as_f64();
        let mut groups = Vec::new();
        for cohort in pods.cohorts().filter(|cohort| cohort.is_ready) {
            groups.push(Group {
                count: cohort.count.as_f64(),
                surplus: shares.of(&cohort) - even_share,
            });
        }
        groups.sort_by(|first, second| second.surplus.total_cmp(&first.surplus));
        // Joining equals keeps the sums the same however far the old pods have been settled.
        groups.dedup_by(|later, earlier| {
            let are_alike = later.surplus == earlier.surplus;
            if are_alike {
                earlier.count += later.count;
            }
            are_alike
        });
        let imbalance = Self {
            half_life,
            since: now,
            even_share,
            groups,
        };
        (imbalance.groups.len() > 1).then_some(imbalance)
    }

    /// From when the load counts as even.
    pub fn ends(&self) -> Seconds {
        self.since + self.half_life.time_to_even_out()
    }

    /// Until when, within `from..to`, the busiest pods have more of `load` than `per_pod`. That is
    /// `from` if they never do.
    pub fn busiest_exceed_until(&self, load: Amount, per_pod: Amount, from: f64, to: f64) -> f64 {
        let excess = self.excess(&self.groups[0], load, per_pod);
        let (_, until) = self.positive_part(&excess, from, to);
        until
    }

    /// The integral over `from..to` of all the load that pods have beyond `per_pod`.
    pub fn unserved(&self, load: Amount, per_pod: Amount, from: f64, to: f64) -> f64 {
        let mean_life = self.half_life.0.as_f64() / std::f64::consts::LN_2;
        let mut unserved = 0.0;
        for group in &self.groups {
            let excess = self.excess(group, load, per_pod);
            let (from, to) = self.positive_part(&excess, from, to);
            if from == to {
                break;
            }
            let faded = mean_life * (self.decay_at(from) - self.decay_at(to));
            unserved += group.count * (excess.lasting * (to - from) + excess.fading * faded);
        }
        unserved
    }

    fn excess(&self, group: &Group, load: Amount, per_pod: Amount) -> Excess {
        Excess {
            lasting: load.as_f64() * self.even_share - per_pod.as_f64(),
            fading: load.as_f64() * group.surplus,
        }
    }

    /// The part of `from..to` in which an excess is above 0. It only ever rises or falls.
    fn positive_part(&self, excess: &Excess, from: f64, to: f64) -> (f64, f64) {
        let is_positive_at = |time| excess.lasting + excess.fading * self.decay_at(time) > 0.0;
        let crossing = || {
            let half_lives = (-excess.fading / excess.lasting).log2();
            let time = self.since.as_f64() + half_lives * self.half_life.0.as_f64();
            time.clamp(from, to)
        };
        match (is_positive_at(from), is_positive_at(to)) {
            (true, true) => (from, to),
            (true, false) => (from, crossing()),
            (false, true) => (crossing(), to),
            (false, false) => (from, from),
        }
    }

    fn decay_at(&self, time: f64) -> f64 {
        self.half_life.decay(time - self.since.as_f64())
    }
}
