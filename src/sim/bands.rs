//! For each replica count, the readings at which settled pods propose that same count.
//!
//! Every answer comes from the controller's own proposal, which never falls as an input rises.

use std::cmp::Ordering;

use super::model::Model;
use super::view::View;
use crate::autoscaler::hpa as controller;
use crate::base::statistics::least_passing;
use crate::base::units::{Amount, Replicas, Seconds};

/// Counts from here on share one slot, and are learnt afresh as they change.
const MAX_KEPT: usize = 1 << 17;

/// Holds for one set of metrics, whatever the trace, windows, policies and bounds.
#[derive(Debug, Default)]
pub struct Bands(Vec<Option<(Replicas, Band)>>);

#[derive(Debug, Clone)]
pub enum Band {
    /// Some metric fails whatever the demand, and a failure is not a proposal.
    Failing,
    /// The lowest and the highest value of the only input.
    Interval(i64, i64),
    Corners(Box<Corners>),
}

/// With several inputs the band has no simple shape, so we keep the most telling readings seen so far. Inputs that
/// move together, as most do, soon leave little undecided.
#[derive(Debug, Clone)]
pub struct Corners {
    /// Anything at or under this proposes fewer.
    under: Vec<Amount>,
    /// Anything from this one to the next proposes the count.
    from: Vec<Amount>,
    to: Vec<Amount>,
}

impl Bands {
    #[inline]
    pub fn of(&mut self, model: &Model, pods: Replicas) -> &mut Band {
        let index = (pods.0 as usize).min(MAX_KEPT);
        if index >= self.0.len() {
            self.0.resize(index + 1, None);
        }
        self.0[index].take_if(|kept| kept.0 != pods);
        &mut self.0[index]
            .get_or_insert_with(|| (pods, Band::learn(model, pods)))
            .1
    }
}

impl Band {
    #[cold]
    fn learn(model: &Model, pods: Replicas) -> Self {
        let (all, beyond) = (
            |amount| vec![Amount(amount); model.inputs.len()],
            Amount::MAX.0 + 1,
        );
        if (0..model.gauges.len())
            .any(|metric| super::settled_proposal(model, metric, pods, &all(0)).is_err())
        {
            return Band::Failing;
        }
        if model.inputs.len() != 1 {
            return Band::Corners(Box::new(Corners {
                under: all(-1),
                from: all(beyond),
                to: all(-1),
            }));
        }
        let least_for = |wanted: Replicas| {
            least_passing(0, Amount::MAX.0, |input| {
                proposal(model, pods, &[Amount(input)]) >= wanted
            })
            .unwrap_or(beyond)
        };
        Band::Interval(least_for(pods), least_for(pods + Replicas::ONE) - 1)
    }
}

impl Corners {
    /// How the proposal for these inputs compares with `pods`.
    #[inline(always)]
    pub fn side(&mut self, model: &Model, pods: Replicas, inputs: &[Amount]) -> Ordering {
        let (mut is_under, mut is_within) = (!inputs.is_empty(), !inputs.is_empty());
        for (((input, under), from), to) in
            inputs.iter().zip(&self.under).zip(&self.from).zip(&self.to)
        {
            is_under &= input <= under;
            is_within &= (from <= input) & (input <= to);
        }
        if is_under | is_within {
            (!is_under).cmp(&true)
        } else {
            self.learn(model, pods, inputs)
        }
    }

    fn learn(&mut self, model: &Model, pods: Replicas, inputs: &[Amount]) -> Ordering {
        let side = proposal(model, pods, inputs).cmp(&pods);
        let push_out = |corner: &mut Vec<Amount>, inward: Ordering| {
            if inputs
                .iter()
                .zip(&*corner)
                .all(|(input, own)| input.cmp(own) != inward)
            {
                corner.copy_from_slice(inputs);
            }
        };
        match side {
            Ordering::Less => push_out(&mut self.under, Ordering::Less),
            Ordering::Equal => {
                push_out(&mut self.from, Ordering::Greater);
                push_out(&mut self.to, Ordering::Less);
            }
            Ordering::Greater => {}
        }
        side
    }
}

/// The controller's own proposal for settled pods. No metric fails where this is asked.
#[inline]
pub fn proposal(model: &Model, pods: Replicas, inputs: &[Amount]) -> Replicas {
    controller::recommend(
        &model.hpa,
        &View::of_settled(model, pods, inputs),
        Seconds::NEVER,
        |_| {},
    )
    .unwrap_or(pods)
}
