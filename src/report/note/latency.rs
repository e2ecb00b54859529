//! The wording of notes about latency.

use std::fmt;

use super::scenario::amount;
use crate::base::words::percent;
use crate::note::LatencyNote;
use crate::scenario::RECORDED_READY;

impl fmt::Display for LatencyNote {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::FittedCapacity {
                signal,
                per_pod,
                slo_seconds,
                is_lower_bound: false,
            } => write!(
                f,
                "A Ready pod serves {} of {signal}: there the recorded latency passes \
                 {slo_seconds} s, so overload is time over the SLO (slo.latencySeconds).",
                amount(*per_pod, signal)
            ),
            Self::FittedCapacity {
                signal,
                per_pod,
                slo_seconds,
                is_lower_bound: true,
            } => write!(
                f,
                "A Ready pod serves at least {} of {signal}: the highest load that stayed within \
                 {slo_seconds} s for a fair time. The history does not show the limit, so any \
                 higher load counts as overload (slo.latencySeconds).",
                amount(*per_pod, signal)
            ),
            Self::ReplicasTakenAsReady => write!(
                f,
                "For the latency curve, every recorded replica was Ready ({RECORDED_READY})."
            ),
            Self::LatencyWithoutSlo => f.write_str(
                "The trace's `latency` is not used. To take a pod's capacity from it, give its \
                 bound with --set slo.latencySeconds=N.",
            ),
            Self::LatencyNotFitted { reason } => write!(
                f,
                "The stated capacity is not checked against slo.latencySeconds: {reason}."
            ),
            Self::HugeSlo { slo_seconds } => write!(
                f,
                "slo.latencySeconds is {slo_seconds}. Check that it is in seconds, not milliseconds."
            ),
            Self::PoorLatencyFit { held_out_error } => write!(
                f,
                "The load on a pod says little about its latency: on held-out time the curve is \
                 typically off by {}. Leave out incidents with --exclude, or state pods.capacity.",
                percent(*held_out_error)
            ),
        }
    }
}
