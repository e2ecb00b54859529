//! The times for which Prometheus is asked.

use crate::base::error::{ErrorKind, Result, error};
use crate::base::units::Seconds;

/// Prometheus refuses more than 11,000 points for a series.
const POINTS_PER_PAGE: i64 = 10_000;
const MAX_POINTS: i64 = 5_000_000;
const COARSE_POINTS: i64 = 300;

/// Unix times: `from`, and every `step` after it up to `to`.
#[derive(Debug, Clone, Copy)]
pub struct Range {
    pub from: Seconds,
    pub to: Seconds,
    pub step: Seconds,
}

impl Range {
    pub fn new(from: Seconds, to: Seconds, step: Seconds) -> Result<Self> {
        let points = (to - from).0.checked_div(step.0).unwrap_or(0);
        if points < 1 {
            return Err(error!(
                "the range of time must be at least one --step long, and that at least 1s"
            ));
        }
        if points >= MAX_POINTS {
            let error =
                error!("this is {points} points for each series, beyond the limit of {MAX_POINTS}");
            return Err(error.help("raise --step").of_kind(ErrorKind::Limit));
        }
        Ok(Self { from, to, step })
    }

    /// The same time in a few hundred points.
    pub fn coarser(self) -> Self {
        let step = Seconds((self.to - self.from).0 / COARSE_POINTS);
        Self {
            step: self.step.max(step),
            ..self
        }
    }

    /// Parts that are short enough for one request. Both ends of a page are inclusive, so the
    /// next page begins one step later.
    pub(super) fn pages(self) -> impl Iterator<Item = Self> {
        let stride = POINTS_PER_PAGE * self.step.0;
        let starts = (self.from.0..=self.to.0).step_by(stride as usize);
        starts.map(move |start| Self {
            from: Seconds(start),
            to: Seconds(start + stride - self.step.0).min(self.to),
            step: self.step,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn pages_hold_every_point_once() {
        for points in [2, 9999, 10_000, 10_001, 25_000] {
            let range =
                Range::new(Seconds(7), Seconds(7 + 30 * (points - 1) + 11), Seconds(30)).unwrap();
            let times: Vec<i64> = range
                .pages()
                .flat_map(|page| (page.from.0..=page.to.0).step_by(30))
                .collect();
            assert_eq!(
                times,
                (0..points).map(|point| 7 + 30 * point).collect::<Vec<_>>()
            );
        }
    }
}
