//! Autoscalers that have no manifest, and take the pods and the metrics of the user's HPA.

use std::sync::Arc;

use crate::autoscaler::Model;
use crate::autoscaler::custom::{Custom, Rule};
use crate::autoscaler::forecast::Forecast;
use crate::base::decode::Fault;
use crate::base::error::{Error, ErrorKind, Result, error};
use crate::base::path::KeyPath;
use crate::base::units::{Replicas, Seconds};
use crate::base::words::count;
use crate::note::{Note, Notes};
use crate::scenario::Scenario;
use crate::scenario::input::range::within;
use crate::sim::Demand;

const DEFAULT_FORECAST_DAYS: u32 = 7;
const MAX_FORECAST_DAYS: u32 = 60;
/// The forecast keeps a number for each few minutes of the trace.
const MAX_TRACE_DAYS: i64 = 3660;

impl Scenario {
    /// How many earlier days the forecast draws on, if it is on.
    fn forecast_days(&self) -> Option<u32> {
        let settings = self.settings().forecast.as_ref()?;
        Some(settings.days.unwrap_or(DEFAULT_FORECAST_DAYS)).filter(|&days| days > 0)
    }

    /// The model with the autoscaler that stands in for its HPA, if one does. `trace` is all the
    /// load that was recorded.
    pub fn with_stand_in(&self, mut model: Model, trace: &Arc<Demand>) -> Result<Model> {
        if let Some(days) = self.forecast_days() {
            let forecast =
                forecast(&model, days, trace).map_err(|fault| self.draft.blame(fault))?;
            model.autoscaler = Arc::new(forecast);
        }
        if let Some(rule) = &self.draft.rule {
            model.autoscaler = Arc::new(custom(&model, rule)?);
            if self.settings().initial_replicas.is_none() {
                model.reset_initial_replicas(trace);
            }
        }
        Ok(model)
    }

    /// Fails unless the manifest's own autoscaler is what runs.
    pub(crate) fn refuse_stand_in(&self, study: &str) -> Result<()> {
        if self.draft.rule.is_some() {
            return Err(error!(
                "{study} works on a manifest, and your own autoscaler has none"
            ));
        }
        if self.forecast_days().is_some() {
            let error = error!(
                "{study} is for an autoscaler that a cluster can run, and the forecast is \
                 hpasim's own reference"
            );
            let error = error.help("switch it off with --set forecast.days=0, or use `sweep`");
            return Err(self.draft.blame(forecast_fault(error)));
        }
        Ok(())
    }

    /// A plan of several services leaves out their other assumptions, but must label the forecast.
    pub(crate) fn note_forecast_in_plan(&self, notes: &mut Notes) {
        if let Some(days) = self.forecast_days() {
            notes.assume(forecast_label(days));
            notes.assume(Note::new(
                "forecast-in-plan",
                "In each sample the forecast learns from the sample's earlier days, and from the \
                 trace before the sample begins. A stretch that is judged by itself, such as an \
                 event, has only the trace as its past, without growth.",
            ));
        }
    }

    pub(crate) fn note_stand_in(&self, notes: &mut Notes) {
        if let Some(days) = self.forecast_days() {
            notes.assume(forecast_label(days));
            if self.demand().end() <= Seconds::DAY {
                notes.warn(Note::new(
                    "no-earlier-day",
                    "The trace is no longer than a day, so within it the forecast has no earlier \
                     day to learn from and changes nothing.",
                ));
            }
        }
    }
}

fn forecast(model: &Model, days: u32, trace: &Arc<Demand>) -> Result<Forecast, Fault> {
    within("forecast.days", days, 0..=MAX_FORECAST_DAYS)?;
    let Some(hpa) = model.autoscaler.replaceable_hpa() else {
        let error =
            error!("the forecast sets the minimum of an HPA, and this autoscaler is not one");
        return Err(forecast_fault(
            error.help("switch it off with --set forecast.days=0"),
        ));
    };
    if trace.end().0 > MAX_TRACE_DAYS * Seconds::DAY.0 {
        let error =
            error!("the trace is longer than the forecast's limit of {MAX_TRACE_DAYS} days")
                .help("check the unit of its times, or cut it with --from and --to");
        return Err(forecast_fault(error.of_kind(ErrorKind::Limit)));
    }
    Ok(Forecast {
        hpa: hpa.clone(),
        days: days as usize,
        trace: Arc::clone(trace),
        start: Seconds::ZERO,
    })
}

fn custom(model: &Model, rule: &Rule) -> Result<Custom> {
    let Some(mut hpa) = model.autoscaler.replaceable_hpa().cloned() else {
        return Err(error!(
            "your own autoscaler needs the metrics of an HPA, with no forecast"
        ));
    };
    if let Some(bounds) = &rule.bounds {
        hpa.min_replicas = Replicas((*bounds.start()).into());
        hpa.max_replicas = Replicas((*bounds.end()).into());
        if bounds.is_empty() || !(Replicas::ONE..=Replicas::MAX).contains(&hpa.max_replicas) {
            return Err(error!(
                "the bounds {bounds:?} must be in order, with a maximum from 1 to {}",
                Replicas::MAX
            ));
        }
    }
    Ok(Custom {
        rule: rule.clone(),
        hpa,
    })
}

fn forecast_fault(error: Error) -> Fault {
    Fault::fatal(KeyPath::of("forecast"), error)
}

fn forecast_label(days: u32) -> Note {
    let sentence = format!(
        "The forecast raises the HPA's minimum to what the same time needed on up to {} \
         (forecast.days). It is hpasim's own reference, and there is no such controller to \
         install: it shows whether predictive scaling would pay here.",
        count(days, "earlier day")
    );
    Note::new("forecast", sentence)
}
