//! What a service's answer changes, and the futures that call for it.

use std::cmp::Reverse;

use super::{Bounds, Outlook, Service, ServicePlan, Shipment, WarmStart};
use crate::base::units::Seconds;

/// One event of one service, in the future that needs the highest minimum for it.
pub struct PlannedEvent<'a> {
    pub plan: &'a ServicePlan,
    pub to_ship: &'a Shipment,
    pub name: &'a str,
    pub at: Seconds,
    pub outlook: &'a Outlook,
    /// With the most nodes that the event takes in any future.
    pub warm_start: WarmStart,
}

impl<'a> PlannedEvent<'a> {
    /// The events that need a raised minimum, in order of time.
    pub fn all(plan: &'a ServicePlan) -> Vec<Self> {
        let Some(to_ship) = &plan.to_ship else {
            return Vec::new();
        };
        let minimums = to_ship.event_minimums.iter();
        let mut events: Vec<Self> = minimums
            .filter_map(|(name, &pods)| Self::new(plan, to_ship, name, pods))
            .collect();
        events.sort_by_key(|event| event.warm_start.from_seconds);
        events
    }

    fn new(plan: &'a ServicePlan, to_ship: &'a Shipment, name: &'a str, pods: i64) -> Option<Self> {
        let with_event = || {
            let covered = plan
                .outlooks
                .iter()
                .filter(|outlook| outlook.bounds.is_some());
            covered.filter_map(|outlook| {
                let event = plan.input.event(&outlook.future)?;
                (event.name == name).then_some((outlook, event.at, outlook.warm_start?))
            })
        };
        let (outlook, at, mut warm_start) = with_event().find(|(.., start)| start.pods == pods)?;
        warm_start.nodes = with_event().filter_map(|(.., start)| start.nodes).max();
        Some(Self {
            plan,
            to_ship,
            name,
            at,
            outlook,
            warm_start,
        })
    }
}

/// Of these outlooks, the one that needs the highest maximum, and then the most pods for its event.
/// Among equals it is the first, which assumes least.
pub fn most_demanding<'a>(
    outlooks: impl Iterator<Item = &'a Outlook>,
) -> Option<(&'a Outlook, &'a Bounds)> {
    outlooks
        .filter_map(|outlook| Some((outlook, outlook.bounds.as_ref()?)))
        .min_by_key(|(outlook, bounds)| {
            let event_pods = outlook.warm_start.map(|start| start.pods);
            Reverse((bounds.max_replicas, event_pods))
        })
}

/// Whether these bounds are above today's at either end.
pub fn is_raise(service: &Service, bounds: &Bounds) -> bool {
    bounds.max_replicas > service.max_replicas().0 || bounds.min_replicas > service.min_replicas()
}
