//! Passes over the reconciles that all find an empty queue.
//!
//! Take settled pods, and metrics that read nothing but the backlog. For as long as the queue stays
//! empty, every reconcile proposes the same. If that is not above the count, the count stays until
//! the last proposal that holds it up has left the scale-down window.
//!
//! The skip ends at a reconcile that still finds the queue empty. Its proposal takes the place of
//! the equal ones before it in the history, so nothing has to be made up for them.

use crate::autoscaler::hpa::control_loop::ControlLoop;
use crate::base::units::Seconds;
use crate::sim::{Live, Workload, World};

/// A supplied value counts, since an adapter of the fast engine reads nothing else.
pub fn reads_only_backlog(workload: &Workload) -> bool {
    let mut inputs = workload.inputs.iter();
    let mut gauges = workload.gauges.iter();
    workload.queue.is_some()
        && inputs.all(|input| input.signal.is_none() && input.live != Some(Live::Work))
        && gauges.all(|gauge| gauge.outages.is_empty())
}

/// The next reconcile to make after this one, which proposed no more than the count and left it as
/// it is. None if that is the very next. `can_fall` is false at a bound that stops any scale-down.
pub fn next_reconcile(
    control_loop: &ControlLoop<'_>,
    world: &World<'_>,
    can_fall: bool,
) -> Option<Seconds> {
    let timing = &world.workload().timing;
    let mut latest = world.end().min(world.next_change() - Seconds(1));
    if can_fall {
        let held_since = control_loop.state.history.last_at_least(world.replicas());
        let may_fall_at = held_since + control_loop.hpa.windows().down;
        if may_fall_at <= control_loop.next_tick {
            return None;
        }
        latest = latest.min(timing.reconcile_from(may_fall_at));
    }
    let empty_until = world.queue_reads_empty_until(latest)?;
    let stop = timing.reconcile_before(empty_until + Seconds(1));
    (stop > control_loop.next_tick).then_some(stop)
}
