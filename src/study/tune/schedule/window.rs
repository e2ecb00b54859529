//! A minimum for some hours of some days, and the cron trigger that states it.

use serde::Serialize;

use crate::base::units::{Replicas, Seconds};
use crate::kube::keda::scaled_object::TriggerSpec;

/// Days of the week, which are numbered from Sunday, 0, as in cron.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Days {
    All,
    Weekdays,
    Weekend,
}

/// Its times count from the midnight that begins each of its days, so it may open at a negative one.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Window {
    pub days: Days,
    pub opens: Seconds,
    pub closes: Seconds,
    pub replicas: Replicas,
}

/// A cron trigger, as a manifest has it.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct CronTrigger {
    /// The cron expression at which it opens.
    pub start: String,
    /// The cron expression at which it closes.
    pub end: String,
    /// The IANA time zone of both.
    pub timezone: String,
    /// The minimum while it is open.
    pub desired_replicas: String,
}

impl Days {
    pub fn contains(self, weekday: i64) -> bool {
        let is_weekday = (1..=5).contains(&weekday);
        match self {
            Self::All => true,
            Self::Weekdays => is_weekday,
            Self::Weekend => !is_weekday,
        }
    }

    /// The cron expression for that time after the start of each of these days.
    fn expression(self, time: Seconds) -> String {
        let shift = time.0.div_euclid(Seconds::DAY.0);
        let minutes = time.0.rem_euclid(Seconds::DAY.0) / 60;
        let shifted = |weekday: i64| (weekday + shift).rem_euclid(7);
        let days = match self {
            Self::All => "*".to_owned(),
            Self::Weekdays => format!("{}-{}", shifted(1), shifted(5)),
            Self::Weekend => format!("{},{}", shifted(6), shifted(0)),
        };
        format!("{} {} * * {days}", minutes % 60, minutes / 60)
    }
}

impl Window {
    pub fn trigger(&self, zone: &str) -> CronTrigger {
        CronTrigger {
            start: self.days.expression(self.opens),
            end: self.days.expression(self.closes),
            timezone: zone.into(),
            desired_replicas: self.replicas.to_string(),
        }
    }
}

impl CronTrigger {
    /// None for a trigger of another type.
    pub(super) fn read(trigger: &TriggerSpec) -> Option<Self> {
        if trigger.r#type != "cron" {
            return None;
        }
        let setting = |key| trigger.setting(key).map(str::to_owned);
        Some(Self {
            start: setting("start")?,
            end: setting("end")?,
            timezone: setting("timezone")?,
            desired_replicas: setting("desiredReplicas")?,
        })
    }

    /// Makes `trigger` this one, and keeps its name.
    pub(super) fn write(&self, trigger: &mut TriggerSpec) {
        trigger.r#type = "cron".into();
        trigger.metric_type = None;
        for (key, value) in [
            ("start", &self.start),
            ("end", &self.end),
            ("timezone", &self.timezone),
            ("desiredReplicas", &self.desired_replicas),
        ] {
            trigger.metadata.insert(key.into(), value.clone());
        }
    }

    /// Whether a trace of this length shows all that the trigger is there for. It never does for
    /// one that names a day of the month or a month.
    pub(super) fn recurs_within(&self, length: Seconds) -> bool {
        let has_week = length.0 >= 7 * Seconds::DAY.0;
        [&self.start, &self.end].into_iter().all(|expression| {
            let mut fields = expression.split_whitespace().rev();
            let is_any = |field: &str| field == "*" || field == "?";
            let is_daily = fields.next().is_some_and(is_any);
            (is_daily || has_week) && fields.take(2).all(is_any)
        })
    }

    pub(super) fn scaled(&self, factor: f64) -> Self {
        let mut scaled = self.clone();
        if let Ok(count) = self.desired_replicas.parse::<f64>() {
            scaled.desired_replicas = Replicas::ceil(count * factor).to_string();
        }
        scaled
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_window_that_reaches_past_midnight_moves_its_days() {
        for (days, opens, closes, start, end) in [
            (Days::Weekdays, -300, 3600, "55 23 * * 0-4", "0 1 * * 1-5"),
            (
                Days::Weekdays,
                82_800,
                86_400,
                "0 23 * * 1-5",
                "0 0 * * 2-6",
            ),
            (Days::Weekend, -300, 900, "55 23 * * 5,6", "15 0 * * 6,0"),
        ] {
            let window = Window {
                days,
                opens: Seconds(opens),
                closes: Seconds(closes),
                replicas: Replicas(3),
            };
            let trigger = window.trigger("UTC");
            assert_eq!([trigger.start, trigger.end], [start, end]);
        }
    }
}
