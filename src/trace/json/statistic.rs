//! Points that carry several statistics of an interval, as CloudWatch and Azure Monitor give them.

use super::Number;
use crate::trace::time::Millis;
use crate::trace::{DeclaredUnit, Measure, Series};

/// One statistic that a point of type `P` may have.
pub struct Statistic<P> {
    name: &'static str,
    kind: Kind,
    value: fn(&P) -> Option<Number>,
}

#[derive(Clone, Copy)]
pub enum Kind {
    /// An average, a maximum or a minimum, in the metric's unit.
    Level,
    /// The sum of the interval's observations.
    Sum,
    /// The number of the interval's observations.
    Count,
}

impl<P> Statistic<P> {
    pub const fn new(name: &'static str, kind: Kind, value: fn(&P) -> Option<Number>) -> Self {
        Self { name, kind, value }
    }
}

/// The points of one metric.
pub struct MetricPoints<'a, P> {
    pub name: &'a str,
    /// As the service spells it.
    pub unit: &'a str,
    pub points: &'a [P],
    pub time: fn(&P) -> Millis,
}

impl<P> MetricPoints<'_, P> {
    /// One series for each statistic that some point has. The statistic is added to the name
    /// where that is needed to tell the series apart.
    pub fn series(&self, statistics: &[Statistic<P>]) -> Vec<Series> {
        let is_present = |statistic: &&Statistic<P>| {
            self.points
                .iter()
                .any(|point| (statistic.value)(point).is_some())
        };
        let present: Vec<_> = statistics.iter().filter(is_present).collect();
        let mut series = Vec::new();
        for statistic in &present {
            let name = if present.len() > 1 || self.name.is_empty() {
                format!("{} {}", self.name, statistic.name)
            } else {
                self.name.to_owned()
            };
            let measure = match statistic.kind {
                Kind::Level | Kind::Sum if self.unit == "Percent" => Measure::Percent,
                Kind::Level => Measure::Plain,
                Kind::Sum | Kind::Count => Measure::PerInterval,
            };
            let unit = match statistic.kind {
                Kind::Level | Kind::Sum => DeclaredUnit::parse(self.unit),
                Kind::Count => None,
            };
            let times = self.points.iter().map(self.time);
            let values = self
                .points
                .iter()
                .map(statistic.value)
                .map(Number::or_missing);
            series.push(Series {
                measure,
                unit,
                ..Series::new(name.trim(), times.zip(values))
            });
        }
        series
    }
}
