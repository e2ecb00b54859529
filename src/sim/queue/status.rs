//! What a broker can tell a scaler about its queue.

use crate::base::units::Amount;
use crate::sim::world::World;

/// The queue at one instant.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct QueueStatus {
    /// In thousandths of a message.
    pub backlog: Amount,
    /// In thousandths of a message a second.
    pub arrival_rate: Amount,
    /// The age of the oldest message of the backlog, in thousandths of a second.
    pub oldest_age: Amount,
}

impl World<'_> {
    /// The queue now, if there is one.
    pub fn queue_status(&self) -> Option<QueueStatus> {
        Some(self.queue_at_reading()?.status_when_read)
    }
}
