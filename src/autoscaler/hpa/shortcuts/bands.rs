//! For each replica count, the *band* of readings at which settled pods propose that same count.
//!
//! Every answer comes from the controller's own proposal, which never falls as an input rises.

use std::cmp::Ordering;

use crate::autoscaler::hpa::config::Hpa;
use crate::autoscaler::hpa::proposal::propose;
use crate::autoscaler::hpa::reconcile::recommend;
use crate::autoscaler::hpa::view::View;
use crate::base::statistics::least_passing;
use crate::base::units::{Amount, Replicas, Seconds};
use crate::sim::Workload;

/// Counts from here on share one slot, and are learnt afresh as they change.
const MAX_KEPT: usize = 1 << 17;
const BELOW_ANY_INPUT: Amount = Amount(-1);
const ABOVE_ANY_INPUT: Amount = Amount(Amount::MAX.0 + 1);

/// Holds for one set of metrics, whatever the trace, windows, policies and bounds.
#[derive(Debug, Default)]
pub struct Bands(Vec<Option<(Replicas, Band)>>);

#[derive(Debug, Clone)]
pub enum Band {
    /// Some metric fails whatever the demand, and a failure is not a proposal.
    Failing,
    /// The lowest and the highest value of the only input.
    Interval {
        low: i64,
        high: i64,
    },
    /// The same for each of several inputs; see `intervals`.
    Intervals(Box<[QuietLevels]>),
    Corners(Box<Corners>),
}

/// The levels at which the count stays as it is, both included.
#[derive(Debug, Clone, Copy)]
pub struct QuietLevels {
    pub low: i64,
    pub high: i64,
}

/// If a metric adds up several inputs the band has no simple shape, so we keep the most telling
/// readings seen so far. Inputs that move together, as most do, soon leave little undecided.
#[derive(Debug, Clone)]
pub struct Corners {
    /// Anything at or under this proposes fewer.
    under: Vec<Amount>,
    /// Anything from `low` to `high` proposes the count.
    low: Vec<Amount>,
    high: Vec<Amount>,
}

/// A number of settled pods under an HPA.
#[derive(Clone, Copy)]
pub struct SettledPods<'a> {
    pub hpa: &'a Hpa,
    pub workload: &'a Workload,
    pub count: Replicas,
}

impl SettledPods<'_> {
    /// The controller's own proposal. No metric fails where this is asked.
    #[inline]
    pub fn proposal(&self, inputs: &[Amount]) -> Replicas {
        let view = View::of_settled(self.workload, self.count, inputs);
        recommend(self.hpa, &view, Seconds::NEVER, |_| {}).unwrap_or(self.count)
    }

    fn has_failing_metric(&self) -> bool {
        let no_load = vec![Amount::ZERO; self.workload.inputs.len()];
        let view = View::of_settled(self.workload, self.count, &no_load);
        let mut metrics = 0..self.hpa.metrics.len();
        metrics.any(|metric| propose(self.hpa, metric, &view, Seconds::NEVER).is_err())
    }

    /// The values of one input at which the count is proposed, if any others are zero.
    fn interval_of(&self, input: usize) -> QuietLevels {
        let mut inputs = vec![Amount::ZERO; self.workload.inputs.len()];
        let mut least_for = |wanted: Replicas| {
            let proposes_enough = |value| {
                inputs[input] = Amount(value);
                self.proposal(&inputs) >= wanted
            };
            least_passing(0, Amount::MAX.0, proposes_enough).unwrap_or(ABOVE_ANY_INPUT.0)
        };
        QuietLevels {
            low: least_for(self.count),
            high: least_for(self.count + Replicas::ONE) - 1,
        }
    }
}

impl Bands {
    #[inline]
    pub fn of(&mut self, pods: SettledPods<'_>) -> &mut Band {
        let index = (pods.count.0 as usize).min(MAX_KEPT);
        if index >= self.0.len() {
            self.0.resize(index + 1, None);
        }
        let slot = &mut self.0[index];
        slot.take_if(|(count, _)| *count != pods.count);
        let (_, band) = slot.get_or_insert_with(|| (pods.count, Band::learn(pods)));
        band
    }
}

impl Band {
    #[cold]
    fn learn(pods: SettledPods<'_>) -> Self {
        let input_count = pods.workload.inputs.len();
        let mut gauges = pods.workload.gauges.iter();
        if pods.has_failing_metric() {
            Band::Failing
        } else if input_count == 1 {
            let QuietLevels { low, high } = pods.interval_of(0);
            Band::Interval { low, high }
        } else if input_count > 1 && gauges.all(|gauge| gauge.inputs().count() <= 1) {
            let intervals = (0..input_count).map(|input| pods.interval_of(input));
            Band::Intervals(intervals.collect())
        } else {
            Band::Corners(Box::new(Corners {
                under: vec![BELOW_ANY_INPUT; input_count],
                low: vec![ABOVE_ANY_INPUT; input_count],
                high: vec![BELOW_ANY_INPUT; input_count],
            }))
        }
    }
}

impl Corners {
    /// How the proposal for these inputs compares with the count of pods.
    #[inline(always)]
    pub fn compare(&mut self, pods: SettledPods<'_>, inputs: &[Amount]) -> Ordering {
        let mut is_under = !inputs.is_empty();
        let mut is_within = !inputs.is_empty();
        // With `&` in place of `&&`, noisy inputs cause no mispredicted branches.
        for (index, &input) in inputs.iter().enumerate() {
            is_under &= input <= self.under[index];
            is_within &= (self.low[index] <= input) & (input <= self.high[index]);
        }
        if !(is_under | is_within) {
            return self.learn(pods, inputs);
        }
        std::hint::select_unpredictable(is_under, Ordering::Less, Ordering::Equal)
    }

    fn learn(&mut self, pods: SettledPods<'_>, inputs: &[Amount]) -> Ordering {
        let ordering = pods.proposal(inputs).cmp(&pods.count);
        if ordering == Ordering::Less && is_at_most(&self.under, inputs) {
            self.under.copy_from_slice(inputs);
        }
        if ordering == Ordering::Equal && is_at_most(inputs, &self.low) {
            self.low.copy_from_slice(inputs);
        }
        if ordering == Ordering::Equal && is_at_most(&self.high, inputs) {
            self.high.copy_from_slice(inputs);
        }
        ordering
    }
}

/// Whether no input of the first reading is above the second's.
fn is_at_most(first: &[Amount], second: &[Amount]) -> bool {
    first
        .iter()
        .zip(second)
        .all(|(first, second)| first <= second)
}
