//! The times of a plan, which count from a sample's start, as dates.

use jiff::Timestamp;
use serde_json::Value;

use crate::base::words::duration;
use crate::study::plan::Service;

/// Says a service's times in UTC or, if its trace has no dates, as the time since the trace's start.
#[derive(Clone, Copy)]
pub struct Calendar {
    epoch: Option<i64>,
    /// The seconds from the history's start to a sample's.
    pub offset: i64,
}

impl Calendar {
    pub fn of(service: &Service) -> Self {
        let history = service.stretch.demand.end().0;
        Self {
            epoch: service.epoch(),
            offset: if service.is_dated() { history } else { 0 },
        }
    }

    pub fn timestamp(self, time: i64) -> Option<Timestamp> {
        Timestamp::from_second(self.epoch? + time).ok()
    }

    /// `27 November`, with the year if it is not that in which the plan begins.
    pub fn day(self, time: i64) -> String {
        self.format(time, &format!("%-d %B{}", self.year(time)))
    }

    /// `27 Nov`
    pub fn short_day(self, time: i64) -> String {
        self.format(time, &format!("%-d %b{}", self.year(time)))
    }

    /// `27 November 17:55 to 19:20 UTC`
    pub fn window(self, from: i64, to: i64) -> String {
        let with_day = |time| self.format(time, &format!("%-d %B{} %H:%M", self.year(time)));
        let end = if self.day(from) == self.day(to) {
            self.format(to, "%H:%M")
        } else {
            with_day(to)
        };
        let zone = if self.epoch.is_some() { " UTC" } else { "" };
        format!("{} to {end}{zone}", with_day(from))
    }

    /// `2026-11-27 17:55 UTC`
    pub fn minute(self, time: i64) -> String {
        self.format(time, "%Y-%m-%d %H:%M UTC")
    }

    /// For programs: RFC 3339, or a number of seconds.
    pub fn value(self, time: i64) -> Value {
        match self.timestamp(time) {
            Some(timestamp) => timestamp.to_string().into(),
            None => (self.offset + time).into(),
        }
    }

    /// The part of a pattern that says the year, if a reader would otherwise take the wrong one.
    pub fn year(self, time: i64) -> &'static str {
        let year = |time| Some(self.timestamp(time)?.strftime("%Y").to_string());
        if year(time) == year(0) { "" } else { " %Y" }
    }

    fn format(self, time: i64, pattern: &str) -> String {
        if let Some(timestamp) = self.timestamp(time) {
            return timestamp.strftime(pattern).to_string();
        }
        // `duration` keeps two units, which would lose the minutes of a later day.
        let elapsed = (self.offset + time).max(0);
        let within_day = elapsed % 86_400;
        let days = duration((elapsed - within_day) as f64);
        if elapsed < 86_400 {
            duration(elapsed as f64)
        } else if within_day == 0 || !pattern.contains("%M") {
            days
        } else {
            format!("{days} {}", duration(within_day as f64))
        }
    }
}
