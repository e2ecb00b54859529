//! A program's own autoscaler, as settings that runs can share.

use std::fmt;
use std::ops::RangeInclusive;
use std::panic::{AssertUnwindSafe, RefUnwindSafe};
use std::sync::Arc;

use super::interface::{self, Decision, Observation};
use crate::autoscaler::hpa::Hpa;

pub type Decide = Box<dyn FnMut(&Observation) -> Decision>;

/// A program's autoscaler, without its type.
#[derive(Clone)]
pub struct Rule {
    pub(super) start: Arc<dyn Fn() -> Decide + Send + Sync + RefUnwindSafe>,
    pub period_seconds: Option<u32>,
    pub bounds: Option<RangeInclusive<u32>>,
}

impl Rule {
    pub fn new(autoscaler: impl interface::Autoscaler) -> Self {
        let period_seconds = autoscaler.period_seconds();
        let bounds = autoscaler.bounds();
        // Only its clones ever decide, so a panic cannot leave it half changed.
        let original = AssertUnwindSafe(autoscaler);
        let start = move || -> Decide {
            let mut running = (*original).clone();
            Box::new(move |observation| running.decide(observation))
        };
        Self {
            start: Arc::new(start),
            period_seconds,
            bounds,
        }
    }
}

impl fmt::Debug for Rule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Rule").finish_non_exhaustive()
    }
}

#[derive(Debug, Clone)]
pub struct Custom {
    pub rule: Rule,
    /// Gives the metrics and the bounds.
    pub hpa: Hpa,
}
