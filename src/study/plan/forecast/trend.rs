//! How fast the load grows: a straight line through the logarithm of each day's mean.

use serde::Serialize;

use super::days::{DayKind, Days};
use crate::base::units::Seconds;
use crate::sim::Demand;

const WEEK: f64 = 7.0 * 86_400.0;
/// With fewer whole days, a trend cannot be told from the course of a week.
const FEWEST_DAYS: usize = 7;
/// Few services change by more than this in a week, so an uncertain slope is drawn towards zero.
const USUAL_SLOPE: f64 = 0.15;
/// Days that miss the line on the same side count as fewer days, but only up to this correlation.
const MAX_CORRELATION: f64 = 0.8;
/// A trend of this share a week is strong, if it is also certain.
const STRONG: f64 = 0.03;

/// The growth of a service's load.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Trend {
    /// The growth in a week that the plan uses, as a share of the load.
    pub per_week: f64,
    /// One standard deviation of that. Each sample has a trend of its own.
    pub uncertainty: f64,
    /// What the history shows, if it is long enough.
    pub found_per_week: Option<f64>,
    /// Why the plan uses that growth.
    pub basis: TrendBasis,
}

/// Where a [`Trend`] comes from.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum TrendBasis {
    /// The history.
    Fitted,
    /// The history shows a fall, which the plan does not count on.
    Falling,
    /// The key `plan.trendPerWeek`.
    Stated,
    /// The history is too short, so the load is taken to stay level.
    TooShort,
}

/// A slope of the load's logarithm, for each week.
struct Slope {
    mean: f64,
    deviation: f64,
}

/// A day's time in weeks and the logarithm of its load, each less the mean of its kind of day.
struct Point {
    week: f64,
    level: f64,
    kind: DayKind,
}

impl Trend {
    pub(crate) fn new(history: &Demand, signal: usize, days: &Days, stated: Option<f64>) -> Self {
        let slope = fit(&points(history, signal, days));
        let found_per_week = slope.as_ref().map(|slope| slope.mean.exp_m1());
        let (per_week, uncertainty, basis) = match (stated, slope) {
            (Some(stated), _) => (stated, 0.0, TrendBasis::Stated),
            (None, None) => (0.0, 0.0, TrendBasis::TooShort),
            (None, Some(Slope { mean, deviation })) if mean < -2.0 * deviation => {
                (0.0, deviation, TrendBasis::Falling)
            }
            (None, Some(Slope { mean, deviation })) => {
                (mean.max(0.0).exp_m1(), deviation, TrendBasis::Fitted)
            }
        };
        Self {
            per_week,
            uncertainty,
            found_per_week,
            basis,
        }
    }

    /// Whether the history shows a large change that is more than chance.
    pub fn is_strong(&self) -> bool {
        let least = STRONG.max(2.0 * self.uncertainty);
        self.found_per_week
            .is_some_and(|found| found.abs() >= least)
    }

    /// The factor on the load after `time`, in a sample whose trend is off by `normal` deviations.
    pub(crate) fn factor(&self, time: Seconds, normal: f64) -> f64 {
        let slope = match (self.basis, self.found_per_week) {
            (TrendBasis::Stated, _) | (_, None) => self.per_week.ln_1p(),
            (_, Some(found)) => (found.ln_1p() + normal * self.uncertainty).max(0.0),
        };
        (slope * time.as_f64() / WEEK).exp()
    }
}

fn points(history: &Demand, signal: usize, days: &Days) -> Vec<Point> {
    let mut points = Vec::new();
    if signal >= history.signals.len() {
        return points;
    }
    for day in days.whole() {
        let to = day.covered.end.min(history.end());
        if to <= day.covered.start {
            continue;
        }
        let mean = history.mean(signal, day.covered.start, to).as_f64();
        if mean > 0.0 {
            points.push(Point {
                week: day.midnight.as_f64() / WEEK,
                level: mean.ln(),
                kind: day.kind,
            });
        }
    }
    for kind in [DayKind::Weekday, DayKind::Weekend] {
        let mut alike: Vec<_> = points.iter_mut().filter(|day| day.kind == kind).collect();
        let count = alike.len() as f64;
        let mean_week = alike.iter().map(|day| day.week).sum::<f64>() / count;
        let mean_level = alike.iter().map(|day| day.level).sum::<f64>() / count;
        for day in &mut alike {
            day.week -= mean_week;
            day.level -= mean_level;
        }
    }
    points
}

/// Least squares, weighed against [`USUAL_SLOPE`].
fn fit(points: &[Point]) -> Option<Slope> {
    if points.len() < FEWEST_DAYS {
        return None;
    }
    let spread: f64 = points.iter().map(|day| day.week * day.week).sum();
    let slope = points.iter().map(|day| day.week * day.level).sum::<f64>() / spread;
    let misses: Vec<f64> = points
        .iter()
        .map(|day| day.level - slope * day.week)
        .collect();
    let squares: f64 = misses.iter().map(|miss| miss * miss).sum();
    let products: f64 = misses.windows(2).map(|pair| pair[0] * pair[1]).sum();
    let correlation = (products / squares.max(f64::MIN_POSITIVE)).clamp(0.0, MAX_CORRELATION);
    // The slope and the level of each kind of day were fitted.
    let free_days = (points.len() - 3) as f64;
    let variance = squares / free_days / spread * (1.0 + correlation) / (1.0 - correlation);
    let trust = USUAL_SLOPE.powi(2) / (USUAL_SLOPE.powi(2) + variance);
    Some(Slope {
        mean: trust * slope,
        deviation: (trust * variance).sqrt(),
    })
}
