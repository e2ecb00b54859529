//! Wakings from zero that the cooldown ends before any pod is Ready.

use std::ops::Range;

use crate::autoscaler::{Cause, Model, Setting};
use crate::base::units::Seconds;
use crate::sim::Timeline;

/// Each goes from the waking to the return to zero.
pub struct FutileWakings(Vec<Range<Seconds>>);

impl FutileWakings {
    pub fn of(model: &Model, timeline: &Timeline) -> Self {
        let mut wakings = Vec::new();
        if !has_short_cooldown(model) {
            return Self(wakings);
        }
        let mut woken = None;
        for &(time, replicas) in &timeline.replicas.0 {
            if replicas > 0 {
                woken.get_or_insert(time);
            } else if let Some(from) = woken.take()
                && timeline.ready.peak_in(from, time) == 0
            {
                wakings.push(from..time);
            }
        }
        Self(wakings)
    }

    pub fn contain(&self, time: Seconds) -> bool {
        let next = self.0.partition_point(|waking| waking.end <= time);
        self.0
            .get(next)
            .is_some_and(|waking| waking.contains(&time))
    }
}

/// Whether the cooldown can run out while the first pod starts, or waits for its node.
fn has_short_cooldown(model: &Model) -> bool {
    let Some(Setting::Duration(cooldown)) = model.autoscaler.setting_behind(Cause::Cooldown) else {
        return false;
    };
    let workload = &model.workload;
    let node_startup = workload.nodes.map_or(Seconds::ZERO, |pool| pool.startup);
    cooldown < workload.lead_time() + node_startup
}
