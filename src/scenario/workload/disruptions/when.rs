//! From the keys `atSeconds`, `at`, `every` and `timezone` to moments of a run.

use jiff::tz::TimeZone;

use super::recurrence::Recurrence;
use super::settings::When;
use crate::base::decode::Fault;
use crate::base::error::{Error, Result, error};
use crate::base::path::KeyPath;
use crate::base::units::Seconds;
use crate::kube::keda::cron::parse_zone;
use crate::scenario::load::Load;
use crate::trace::time::{self, Spelling, TimeReader};

impl When<'_> {
    /// The first `limit` of its moments within the run. A fault's path starts at these keys.
    pub fn times(self, load: &Load, limit: usize) -> Result<Vec<Seconds>, Fault> {
        let blame = |key: &'static str| move |error: Error| Fault::fatal(KeyPath::of(key), error);
        let zone = self.timezone.map(parse_zone).transpose();
        let zone = zone.map_err(blame("timezone"))?;
        let run = Seconds::ZERO..=load.demand.end();
        let time = match (self.at_seconds, self.at, self.every) {
            (Some(_), None, None) if zone.is_some() => {
                let error = error!("has no effect on atSeconds");
                return Err(blame("timezone")(error.help("remove it, or use `at`")));
            }
            (Some(seconds), None, None) => Seconds(seconds.into()),
            (None, Some(text), None) => moment(text, zone, load).map_err(blame("at"))?,
            (None, None, Some(text)) => {
                let recurrence: Recurrence = text.parse().map_err(blame("every"))?;
                let times = recurrence.after(load.calendar_start(), zone.unwrap_or(TimeZone::UTC));
                let in_run = times.take_while(|time| run.contains(time));
                return Ok(in_run.take(limit).collect());
            }
            _ => {
                let error = error!("needs exactly one of atSeconds, at and every").help(
                    "write atSeconds: 600, at: 2026-01-05T14:05:00Z, or every: weekday 10:00",
                );
                return Err(Fault::fatal(KeyPath::default(), error));
            }
        };
        if run.contains(&time) {
            Ok(vec![time])
        } else {
            Ok(Vec::new())
        }
    }

    /// Whether its moments depend on the date on which the run starts.
    pub fn goes_by_calendar(self) -> bool {
        self.every.is_some() || self.timezone.is_some()
    }
}

/// A time as `--from` takes it, except that one which names no zone is in `zone`.
fn moment(text: &str, zone: Option<TimeZone>, load: &Load) -> Result<Seconds> {
    let epoch = load.demand.epoch;
    let in_utc = time::moment(text, epoch)?;
    let Some(zone) = zone else {
        return Ok(in_utc);
    };
    let reader = TimeReader {
        zone,
        ..TimeReader::UTC
    };
    match (reader.read(text.trim()), epoch) {
        (Ok((time, Spelling::Local)), Some(epoch)) => Ok(time.whole_seconds() - Seconds(epoch)),
        (Ok((_, Spelling::TimeOfDay)), _) => {
            let mut times = Recurrence::daily(text)?.after(load.calendar_start(), reader.zone);
            Ok(times.next().unwrap_or(Seconds::NEVER))
        }
        _ => Ok(in_utc),
    }
}
