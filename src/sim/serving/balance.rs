//! Uneven load: how long-lived connections find their way to new pods.
//!
//! A pod that becomes Ready has no share of the load. The share of a pod that leaves is spread
//! evenly over the rest at once. In between, every difference between two pods' shares halves in
//! each half-life.
//!
//! None of those steps changes a difference in any other way. So a pod's share is always that of an
//! old pod less its *deficit*, which starts as an old pod's whole share and then only decays.

use crate::base::units::{Replicas, Seconds};
use crate::sim::pods::{Cohort, Pods};

/// After this many half-lives a deficit is under 0.007% of the load, and counts as none.
const HALF_LIVES_TO_EVEN_OUT: i64 = 14;

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct HalfLife(pub Seconds);

/// The pods' shares of the load at one instant.
#[derive(Debug, Clone, Copy)]
pub struct Shares {
    half_life: HalfLife,
    time: Seconds,
    of_old_pod: f64,
}

impl HalfLife {
    pub fn time_to_even_out(self) -> Seconds {
        Seconds(HALF_LIVES_TO_EVEN_OUT * self.0.0)
    }

    /// What is left of a difference after this many seconds.
    pub fn decay(self, seconds: f64) -> f64 {
        (-seconds / self.0.as_f64()).exp2()
    }

    fn deficit(self, cohort: &Cohort, time: Seconds) -> f64 {
        let age = time - cohort.ready;
        if age >= self.time_to_even_out() {
            return 0.0;
        }
        cohort.share_deficit * self.decay(age.as_f64())
    }

    /// Among the pods that are Ready now. None while they share the load evenly.
    pub fn shares_now(self, pods: &Pods, now: Seconds) -> Option<Shares> {
        let ready = pods.young().iter().filter(|cohort| cohort.is_ready);
        let deficits = ready.map(|cohort| cohort.count.as_f64() * self.deficit(cohort, now));
        self.shares(now, pods.ready(), deficits.sum())
    }

    /// Among the pods that served at a reading. None if they shared the load evenly.
    #[inline(never)]
    pub fn shares_at_reading(self, pods: &Pods, taken: Seconds) -> Option<Shares> {
        let mut deficits = 0.0;
        pods.visit_unsettled_serving(taken, |cohort| {
            deficits += cohort.count.as_f64() * self.deficit(cohort, taken);
        });
        self.shares(taken, pods.serving(taken), deficits)
    }

    fn shares(self, time: Seconds, pods: Replicas, deficits: f64) -> Option<Shares> {
        (deficits > 0.0).then(|| Shares {
            half_life: self,
            time,
            of_old_pod: (1.0 + deficits) / pods.as_f64(),
        })
    }

    /// The deficit of a pod that becomes Ready now. The only pods there are have none.
    #[inline(never)]
    pub fn deficit_of_new_pod(self, pods: &Pods, now: Seconds) -> f64 {
        match self.shares_now(pods, now) {
            Some(shares) => shares.of_old_pod,
            None if pods.ready() > Replicas::ZERO => 1.0 / pods.ready().as_f64(),
            None => 0.0,
        }
    }
}

impl Shares {
    /// The share of one pod of a cohort that serves, from 0 to 1.
    // Inlined, its `exp2` would be hoisted into every reconcile, with even load too.
    #[inline(never)]
    pub fn of(&self, cohort: &Cohort) -> f64 {
        self.of_old_pod - self.half_life.deficit(cohort, self.time)
    }
}
