//! What happens to the pods apart from scaling, whether a script or their load causes it.

use super::disruption::DisruptionKind;
use crate::base::units::{Replicas, Seconds};

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Event {
    Disruption(DisruptionKind),
    /// This many Ready pods, the oldest, fail their readiness probe.
    Unready(Replicas),
    /// This many of those pass it again, the first to fail first.
    Ready(Replicas),
    /// The containers of this many of those are killed, and run again after `back_off`.
    Restart {
        pods: Replicas,
        back_off: Seconds,
    },
}
