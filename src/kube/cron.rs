//! When a cron trigger of KEDA is active.

use croner::Cron;
use jiff::Timestamp;
use jiff::tz::TimeZone;

use crate::base::error::{Result, error};
use crate::base::units::Milli;

#[derive(Debug, Clone)]
pub struct Schedule {
    pub(super) start: Cron,
    pub(super) end: Cron,
    pub(super) zone: TimeZone,
    pub desired_replicas: Milli,
}

impl Schedule {
    /// The start and end, in Unix time, of each stretch in `from..=to` in which the trigger is
    /// active.
    /// As in KEDA, it is active whenever its next start is not before its next end.
    pub fn windows(&self, from: i64, to: i64) -> Vec<(i64, i64)> {
        const NEVER: i64 = i64::MAX;
        let mut windows = Vec::new();
        let mut now = from;
        while now <= to {
            let start = self.next_occurrence(&self.start, now).unwrap_or(NEVER);
            let end = self.next_occurrence(&self.end, now).unwrap_or(NEVER);
            if start >= end && end != NEVER {
                windows.push((now, end));
            }
            now = start.min(end);
        }
        windows
    }

    fn next_occurrence(&self, cron: &Cron, after: i64) -> Option<i64> {
        let instant = Timestamp::from_second(after).ok()?;
        let local_time = instant.to_zoned_datetime(self.zone.clone());
        let occurrence = cron.find_next_occurrence(&local_time, false).ok()?;
        let next = occurrence.timestamp().as_second();
        (next > after).then_some(next)
    }
}

/// The parser would also take a field for seconds, which KEDA refuses.
pub fn parse_expression(text: &str) -> Result<Cron> {
    match text.parse() {
        Ok(cron) if text.split_whitespace().count() == 5 => Ok(cron),
        _ => Err(error!(
            "is `{text}`, and must be a five-field cron expression"
        )),
    }
}

pub fn parse_zone(name: &str) -> Result<TimeZone> {
    TimeZone::get(name).map_err(|_| error!("is `{name}`, and must be an IANA time zone"))
}
