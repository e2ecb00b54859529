//! What one pod can take.

use crate::base::units::Amount;

/// How much of a signal one Ready pod takes.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Capacity {
    /// An index into the demand's signals.
    pub signal: usize,
    pub per_pod: Amount,
}
