//! All that went into one reconcile. `reasoning` and `causes` explain it from that.

use super::config::Hpa;
use super::proposal::{Failure, Proposal};
use super::reconcile::Decision;
use crate::base::units::Amount;
use crate::sim::World;

/// All that went into one reconcile.
pub struct HpaReasoning<'a> {
    pub(super) hpa: &'a Hpa,
    pub(super) world: &'a World<'a>,
    pub(super) inputs: &'a [Amount],
    /// One for each metric, or none if the reconcile did not get that far.
    pub(super) proposals: &'a [Result<Proposal, Failure>],
    pub(super) decision: Decision,
}
