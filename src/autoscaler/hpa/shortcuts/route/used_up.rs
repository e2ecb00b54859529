//! Passes over the attempts that a used-up rate policy is sure to refuse.
//!
//! What the policies allow depends on the count, and on the scale events within their periods. So if
//! they refuse any further step at the next reconcile, they go on refusing until the count changes or
//! one of those events expires. A change of the count ends the leg anyway.

use crate::autoscaler::hpa::config::{Directions, Hpa};
use crate::autoscaler::hpa::limits::ScaleEvents;
use crate::base::units::{Replicas, Seconds};
use crate::sim::Timing;

/// For each direction, the reconcile before which no attempt can move this count. `wanted` is what the
/// attempt at `now` asked for.
#[inline(always)]
pub fn opening_times(
    hpa: &Hpa,
    events: &ScaleEvents,
    count: Replicas,
    wanted: Replicas,
    now: Seconds,
    timing: &Timing,
) -> Directions<Seconds> {
    let next = now + timing.sync_period;
    let mut times = hpa.opening_times(count);
    if wanted != count
        && let Some(behavior) = &hpa.behavior
        && events.limit(hpa, count, wanted, next).replicas == count
    {
        let reopening = |rules| timing.reconcile_from(events.next_expiry(rules, next));
        if wanted > count {
            times.up = times.up.max(reopening(&behavior.up));
        } else {
            times.down = times.down.max(reopening(&behavior.down));
        }
    }
    times
}
