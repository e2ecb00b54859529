//! The forecasting reference: an HPA whose minimum follows the load at the same time on earlier days.
//!
//! It is hpasim's own, and mirrors no real controller. The minimum changes as a patch of
//! `minReplicas` would change it, and the HPA keeps its memory across the change.

mod config;
mod controller;
mod predictor;

use std::sync::Arc;

pub use config::Forecast;
pub use predictor::{Prediction, SLOT};

use self::controller::ForecastController;
use self::predictor::Predictor;
use super::hpa::Hpa;
use super::{Autoscaler, Bounds, Cache, Cause, Goal, Job, Setting, Step};
use crate::base::units::{Replicas, Seconds};
use crate::sim::{Demand, Outcome, Workload};

impl Forecast {
    fn run(&self, job: Job<'_>, observe: Option<&mut dyn FnMut(&Step<'_>)>) -> Outcome {
        let mut predictor = Predictor::new(self, job.workload, job.demand);
        let patches = controller::patches(&self.hpa, &predictor.minimums());
        job.run(&mut ForecastController::new(
            predictor, &patches, job, observe,
        ))
    }
}

impl Autoscaler for Forecast {
    fn bounds(&self) -> Bounds {
        self.hpa.bounds()
    }

    fn with_bounds(&self, bounds: Bounds) -> Arc<dyn Autoscaler> {
        let mut forecast = self.clone();
        forecast.hpa.min_replicas = bounds.min;
        forecast.hpa.max_replicas = bounds.max;
        Arc::new(forecast)
    }

    fn goals(&self) -> Vec<Goal> {
        self.hpa.goals()
    }

    fn initial_replicas(&self, workload: &Workload, demand: &Demand) -> Replicas {
        let prediction = Predictor::new(self, workload, demand).at(Seconds::ZERO);
        let for_load = self.hpa.initial_replicas(workload, demand);
        for_load.max(prediction.minimum)
    }

    fn replay(&self, job: Job<'_>, observe: &mut dyn FnMut(&Step<'_>)) -> Outcome {
        self.run(job, Some(observe))
    }

    fn simulate(&self, job: Job<'_>, _: &mut Cache) -> Outcome {
        self.run(job, None)
    }

    fn starting_at(&self, from: Seconds) -> Option<Arc<dyn Autoscaler>> {
        Some(Arc::new(Self {
            start: self.start + from,
            ..self.clone()
        }))
    }

    fn setting_behind(&self, cause: Cause) -> Option<Setting> {
        self.hpa.setting_behind(cause)
    }

    fn extra_columns(&self) -> &'static [&'static str] {
        &["forecast_minimum"]
    }

    fn hpa(&self) -> Option<&Hpa> {
        Some(&self.hpa)
    }
}
