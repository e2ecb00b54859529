//! Fills in what `serving` leaves out: from the recorded latency, and Knative's metric from the requests.

use std::sync::Arc;

use super::declared::Declared;
use crate::base::decode::Fault;
use crate::base::error::Result;
use crate::kube::autoscaler::Spec;
use crate::scenario::input::range::within;
use crate::scenario::input::settings::Settings;
use crate::scenario::load::latency::{self, Known, ServiceFit};
use crate::scenario::load::signal::Binder;
use crate::scenario::load::{CONCURRENCY, LATENCY, Load};

pub const MAX_WORKERS: u32 = 100_000;
const DEFAULT_PERCENTILE: f64 = 95.0;

/// The fit for one load, with what it took as known. A failure is kept too, so that a sweep does not
/// try again.
#[derive(Debug, Clone, Default)]
pub struct FittedService(Option<Arc<(Known, Result<ServiceFit>)>>);

impl FittedService {
    /// Empty if there is nothing to fit, or no latency to fit it from. `earlier` is of the same load.
    pub fn new(
        settings: &Settings,
        declared: Declared,
        binder: &Binder<'_>,
        load: &Load,
        earlier: Option<&Self>,
    ) -> Result<Self, Fault> {
        let Some(serving) = &settings.serving else {
            return Ok(Self::default());
        };
        let percentile = serving.latency_percentile.unwrap_or(DEFAULT_PERCENTILE);
        let percentile = within("serving.latencyPercentile", percentile, 50.0..=99.9)?;
        let requests = load.requests();
        let Some(signal) = requests.or_else(|| latency::candidates(load).first().copied()) else {
            return Ok(Self::default());
        };
        let stated = settings.pods.capacity.get(&signal.name);
        let workers = declared.workers(settings);
        let of_workers = workers
            .filter(|_| signal.name == CONCURRENCY)
            .map(f64::from);
        let known = Known {
            signal: signal.name.clone(),
            is_rate: requests.is_some(),
            service_seconds: serving.service_seconds,
            workers,
            full: stated.map(|size| size.0.as_f64() / 1000.0).or(of_workers),
            variation: serving.variation.unwrap_or(1.0),
            percentile,
            warmup: binder.pod.warmup(),
        };
        if !known.leaves_something_to_fit() {
            return Ok(Self::default());
        }
        let mut fits = earlier.iter().filter_map(|earlier| earlier.0.as_ref());
        if let Some(same) = fits.find(|fit| fit.0 == known) {
            return Ok(Self(Some(Arc::clone(same))));
        }
        if matches!(binder.bind(LATENCY), Ok(None)) {
            return Ok(Self::default());
        }
        within("serving.variation", known.variation, 0.0..=10.0)?;
        within("serving.workers", workers.unwrap_or(1), 1..=MAX_WORKERS)?;
        let fit = ServiceFit::new(binder, load, &known);
        Ok(Self(Some(Arc::new((known, fit)))))
    }

    pub fn outcome(&self) -> Option<&Result<ServiceFit>> {
        self.0.as_deref().map(|(_, outcome)| outcome)
    }

    pub fn fit(&self) -> Option<&ServiceFit> {
        self.outcome()?.as_ref().ok()
    }
}

/// The load with the signal that a Knative Service reads, if it lacks that and the requests give it.
pub fn with_knative_metric(
    load: &Load,
    spec: &Spec,
    settings: &Settings,
    service: &FittedService,
) -> Option<Load> {
    let (Spec::Knative(spec), Some(serving)) = (spec, &settings.serving) else {
        return None;
    };
    if load.demand.position(spec.metric()).is_some() {
        return None;
    }
    let factor = if spec.metric() == CONCURRENCY {
        // Little's law. The simulator adds the requests that wait.
        let fitted = service.fit().map(|fit| fit.service_seconds);
        // Without a service time the build fails, and says that it needs one.
        serving.service_seconds.or(fitted).unwrap_or(1.0)
    } else {
        1.0
    };
    Some(load.with_multiple(spec.metric(), load.requests()?, factor))
}
