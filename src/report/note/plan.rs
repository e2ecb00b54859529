//! The wording of notes about a plan.

use std::fmt;

use crate::base::words::{duration, percent};
use crate::note::PlanNote;
use crate::study::plan::{AtPeak, DayKind, Future, PlanDoubt};

impl fmt::Display for PlanNote {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::OfService { service, note } => write!(f, "{service}: {note}"),
            Self::Noise { resamples_days, demand, startup } => {
                let days = if *resamples_days { "draw whole days from the trace" } else { "keep the trace's order" };
                write!(
                    f,
                    "Samples {days}, with {} noise on the load and {} on the start-up time (plan.noise).",
                    percent(*demand),
                    percent(*startup)
                )
            }
            Self::NoNoise => f.write_str("There is no noise, so each future is one run (plan.noise)."),
            Self::InitialReplicas => {
                f.write_str("Each run starts with enough pods for its first load (initialReplicas).")
            }
            Self::TracesStartTogether => f.write_str(
                "Not every trace has dates, so all are taken to start at the same moment (trace.start).",
            ),
            Self::SharedTime { seconds } => {
                let shared = duration(*seconds as f64);
                write!(f, "The plan covers the {shared} that all the traces share.")
            }
            Self::SharedPool { pool, services } => write!(
                f,
                "{services} services are packed onto the pool `{pool}`, largest pods first. Each waits for nodes as if \
                 it were alone there, and scale-downs leave no gaps (nodes.pool)."
            ),
            Self::ServicesWithoutNodes => {
                f.write_str("Some services have no `nodes`, and are left out of the node counts.")
            }
        }
    }
}

impl fmt::Display for Future {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}x", self.growth)?;
        if let Some(event) = &self.event {
            write!(f, " + {event}")?;
        }
        match self.at_peak {
            Some(AtPeak::ZoneLoss) => f.write_str(" + zone loss"),
            Some(AtPeak::Deploy) => f.write_str(" + deploy"),
            None => Ok(()),
        }
    }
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
