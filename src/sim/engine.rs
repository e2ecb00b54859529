//! The event loop, and the trait through which it knows an autoscaler.

use super::scoring::outcome::Outcome;
use super::world::World;
use crate::base::units::{Replicas, Seconds};

/// An autoscaler during one run: it says when it acts next, and then how many replicas it wants.
pub trait Controller {
    /// The time of its next tick. That is never before its last one.
    fn next_tick(&self) -> Seconds;

    /// Makes that tick, and returns the new `spec.replicas`.
    fn tick(&mut self, world: &World<'_>) -> Replicas;
}

/// Goes from event to event until the demand ends. At one instant the world's own changes come
/// first, then the reading, and last the controller's tick.
///
/// The loop is compiled for each controller, so a run pays for dynamic dispatch at most once.
#[inline(always)]
pub fn run(mut world: World<'_>, controller: &mut impl Controller) -> Outcome {
    loop {
        let tick = controller.next_tick();
        while world.next_change() <= tick.min(world.end()) {
            world.apply_next_change();
        }
        if tick > world.end() {
            return world.finish();
        }
        world.arrive_at(tick);
        let replicas = controller.tick(&world);
        world.scale(replicas);
    }
}
