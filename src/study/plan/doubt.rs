//! The reasons to trust a plan less.

use std::fmt;

use serde::Serialize;

use super::calibration::Calibration;
use super::forecast::days::DayKind;
use super::service::Service;
use crate::base::words::duration;
use crate::study::confidence::{Doubt, doubts};

/// A new sample is worse than all of n earlier ones with a chance of 1 in n + 1, which must not exceed 5%.
const FEWEST_SAMPLES: usize = 19;
/// A plan that looks further ahead than this many times its history rests on little.
const FARTHEST_HORIZON: i64 = 3;

/// A reason to have low confidence in a plan. Its `Display` is the phrase that the command prints.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
#[non_exhaustive]
pub enum PlanDoubt {
    /// A trace may say little about the days to come.
    Trace {
        /// Whose trace it is, if there are several services.
        service: Option<String>,
        /// What is wrong with it.
        doubt: Doubt,
    },
    /// There are too few samples to show 95% confidence.
    FewSamples {
        /// The fewest that would do.
        wanted: usize,
    },
    /// The future has a kind of day that the history lacks. The plan makes no claim about those days.
    UnseenDays {
        /// Which kind that is.
        #[serde(rename = "day_kind")]
        kind: DayKind,
    },
    /// The plan looks much further ahead than the history goes back.
    FarHorizon {
        /// The length of the history.
        history_seconds: i64,
        /// The length of the future.
        horizon_seconds: i64,
    },
    /// Plans from earlier dates often missed.
    MissedInThePast {
        /// Whose plans they were, if there are several services.
        service: Option<String>,
        /// How many dates were planned from.
        trials: usize,
        /// How many of those plans held.
        held: usize,
    },
}

pub fn find_doubts(services: &[Service], calibrations: &[Option<Calibration>]) -> Vec<PlanDoubt> {
    let is_fleet = services.len() > 1;
    let mut found = Vec::new();
    for (service, calibration) in services.iter().zip(calibrations) {
        for doubt in doubts(&service.scenario) {
            let service = is_fleet.then(|| service.name.clone());
            found.push(PlanDoubt::Trace { service, doubt });
        }
        if let Some(calibration) = calibration.filter(Calibration::has_missed_often) {
            found.push(PlanDoubt::MissedInThePast {
                service: is_fleet.then(|| service.name.clone()),
                trials: calibration.trials,
                held: calibration.held,
            });
        }
    }
    let forecast = &services[0].forecast;
    if forecast.is_dated() {
        if let Some(kind) = forecast.days.unseen_kind(&forecast.horizon) {
            found.push(PlanDoubt::UnseenDays { kind });
        }
        if forecast.duration().0 > FARTHEST_HORIZON * forecast.origin.0 {
            found.push(PlanDoubt::FarHorizon {
                history_seconds: forecast.origin.0,
                horizon_seconds: forecast.duration().0,
            });
        }
    }
    if services
        .iter()
        .any(|service| (2..FEWEST_SAMPLES).contains(&service.samples()))
    {
        found.push(PlanDoubt::FewSamples {
            wanted: FEWEST_SAMPLES,
        });
    }
    found
}

impl fmt::Display for PlanDoubt {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Trace {
                service: Some(service),
                doubt,
            } => write!(f, "{service}: {doubt}"),
            Self::Trace {
                service: None,
                doubt,
            } => write!(f, "{doubt}"),
            Self::UnseenDays { kind } => {
                let day = match kind {
                    DayKind::Weekday => "weekday",
                    DayKind::Weekend => "weekend day",
                };
                write!(
                    f,
                    "the history has no {day}, so the plan makes no claim about those days"
                )
            }
            Self::FarHorizon {
                history_seconds,
                horizon_seconds,
            } => write!(
                f,
                "the plan looks {} ahead, from only {} of history",
                duration(*horizon_seconds as f64),
                duration(*history_seconds as f64)
            ),
            Self::MissedInThePast {
                service,
                trials,
                held,
            } => {
                if let Some(service) = service {
                    write!(f, "{service}: ")?;
                }
                write!(f, "only {held} of {trials} plans from earlier dates held")
            }
            Self::FewSamples { wanted } => {
                write!(f, "fewer than {wanted} samples cannot show 95% confidence")
            }
        }
    }
}
