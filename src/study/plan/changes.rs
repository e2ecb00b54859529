//! The changes that cover all of a service's futures: its everyday bounds, and a minimum for each event.

use std::cmp::Reverse;

use super::{Bounds, Outlook, Service, ServicePlan, WarmStart};
use crate::base::units::Seconds;
use crate::kube::autoscaler::Spec;

/// One event of one service, in the most demanding future that has it.
pub struct PlannedEvent<'a> {
    pub plan: &'a ServicePlan,
    pub name: &'a str,
    pub at: Seconds,
    pub outlook: &'a Outlook,
    pub warm_start: &'a WarmStart,
}

impl<'a> PlannedEvent<'a> {
    /// The events that need a raised minimum, in order of time.
    pub fn all(plan: &'a ServicePlan) -> Vec<Self> {
        let outlooks = || plan.outlooks.iter();
        let mut names: Vec<&str> = outlooks()
            .filter_map(|outlook| outlook.future.event.as_deref())
            .collect();
        names.sort_unstable();
        names.dedup();
        let (everyday_min, _) = everyday_bounds(plan);
        let mut events = Vec::new();
        for name in names {
            let with_event =
                outlooks().filter(|outlook| outlook.future.event.as_deref() == Some(name));
            if let Some((outlook, _)) = most_demanding(with_event)
                && let Some(warm_start) = &outlook.warm_start
                && let Some(event) = plan.input.event(&outlook.future)
                && warm_start.pods > everyday_min
            {
                events.push(Self {
                    plan,
                    name,
                    at: event.at,
                    outlook,
                    warm_start,
                });
            }
        }
        events.sort_by_key(|event| event.warm_start.from_seconds);
        events
    }
}

/// The minimum between events and the maximum, which cover every future as the verdict does. Neither is below today's.
pub fn everyday_bounds(plan: &ServicePlan) -> (i64, i64) {
    let mut min = todays_minimum(&plan.input);
    let mut max = plan.input.max_replicas().0;
    for outlook in &plan.outlooks {
        if let Some(bounds) = &outlook.bounds {
            let event_pods = outlook.warm_start.map_or(0, |start| start.pods);
            min = min.max(bounds.min_replicas);
            max = max.max(bounds.max_replicas).max(event_pods);
        }
    }
    (min, max)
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

/// The minimum as the manifest has it. A ScaledObject may idle below that.
pub fn todays_minimum(service: &Service) -> i64 {
    let stated = match &service.scenario.spec {
        Spec::Hpa(hpa) => hpa.min_replicas.unwrap_or(1),
        Spec::Knative(spec) => spec.min_scale(),
        Spec::ScaledObject(object) => object.min_replica_count.unwrap_or(0),
    };
    stated.into()
}

/// Whether these bounds are above today's at either end.
pub fn is_raise(service: &Service, bounds: &Bounds) -> bool {
    bounds.max_replicas > service.max_replicas().0 || bounds.min_replicas > todays_minimum(service)
}
