//! The one answer for a service: the bounds that cover all its futures, and a minimum for each event.

use std::collections::BTreeMap;

use serde::Serialize;

use super::need::FutureNeed;
use crate::autoscaler::Bounds;
use crate::base::units::Replicas;
use crate::study::guard_rails::breaking_point::BreakingPoint;
use crate::study::guard_rails::deploy::TypicalPeak;
use crate::study::plan::sampling::sample::Raise;
use crate::study::plan::sampling::sampler::Sampler;
use crate::study::plan::service::Service;

/// The bounds to put in the manifest. They cover every future whose objectives can be met, and are below today's only
/// where today's break one of the user's limits.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Shipment {
    /// The minimum between events.
    pub min_replicas: i64,
    /// The maximum, also during events. None for an autoscaler that has none, and needs none.
    pub max_replicas: Option<i64>,
    /// The minimum during each event that needs a higher one, by the event's name.
    pub event_minimums: BTreeMap<String, i64>,
    /// As the simulator takes them. A ScaledObject may idle below its manifest's minimum.
    #[serde(skip)]
    pub(crate) bounds: Bounds,
}

impl Shipment {
    /// None if the objectives can be met in no future.
    pub(crate) fn covering(service: &Service, needs: &[FutureNeed<'_>]) -> Option<Self> {
        let all_advice = || needs.iter().filter_map(|need| need.advice);
        let min = all_advice().map(|advice| advice.to_ship.min).max()?;
        let needed_max = all_advice().map(|advice| advice.to_ship.max).max()?;
        let mut max = needed_max.max(service.max_replicas());
        if service.may_lower_maximum() {
            max = service.limits.cap(max).max(Replicas::ONE);
        }
        let min_replicas = min.0.max(service.min_replicas()).min(max.0);

        let mut event_minimums = BTreeMap::new();
        for need in needs {
            if let Some(event) = service.event(need.future)
                && let Some(raised) = need.advice.and_then(|advice| advice.raised_minimum)
                && raised.0 > min_replicas
            {
                let highest = event_minimums.entry(event.name.clone()).or_default();
                *highest = raised.0.max(*highest);
            }
        }
        let bounds = Bounds { min, max };
        Some(Self {
            min_replicas,
            max_replicas: bounds.stated_max().map(|max| max.0),
            event_minimums,
            bounds,
        })
    }

    /// Between events, at a typical peak of the history. None without `serving`.
    pub(crate) fn breaking_point(&self, service: &Service) -> Option<BreakingPoint> {
        let scenario = &service.scenario;
        scenario.model.workload.requests.as_ref()?;
        let mut model = scenario.model.clone();
        model.set_bounds(self.bounds);
        model.reset_initial_replicas(scenario.demand());
        BreakingPoint::find(&TypicalPeak::of(scenario), &model, scenario.demand())
    }

    /// The raised minimums of a future's events.
    pub(crate) fn raises(&self, sampler: Sampler<'_>) -> Vec<Raise> {
        let mut raises = Vec::new();
        for event in sampler.events() {
            if let Some(&min) = self.event_minimums.get(&event.name) {
                raises.push(Raise {
                    span: event.span(sampler.service.duration()),
                    min: Replicas(min),
                });
            }
        }
        raises
    }

    /// The bounds during the event by which a future is judged.
    pub(crate) fn bounds_in_event(&self, sampler: Sampler<'_>) -> Bounds {
        let raised = sampler
            .event
            .and_then(|event| self.event_minimums.get(&event.name));
        Bounds {
            min: raised.map_or(self.bounds.min, |&min| Replicas(min)),
            ..self.bounds
        }
    }
}
