//! When Prometheus took its samples, and when it is asked about them.

use super::survey::Survey;
use crate::base::units::Seconds;
use crate::prometheus::Range;
use crate::prometheus::query::promql::YOUTH;

const FINEST_STEP: Seconds = Seconds(15);
/// A range that would have more points than this gets a longer step: from about 34 days on.
const MAX_POINTS: i64 = 200_000;
/// cAdvisor dates a sample by its own last reading, which it takes every 10 to 15 s.
const SHORTEST_FRESHNESS: Seconds = Seconds(45);

#[derive(Debug, Clone, Copy)]
pub struct Sampling {
    /// The times at which the pods are looked at.
    pub grid: Range,
    /// The time between cAdvisor's samples.
    pub scrape_interval: Seconds,
    /// The time between those of kube-state-metrics.
    pub state_interval: Seconds,
}

impl Sampling {
    /// The grid begins early enough to hold the whole youth of each pod that runs in the `range`.
    pub fn new(range: Range, survey: &Survey) -> Self {
        let longest = Seconds((range.to - range.from).0 / MAX_POINTS + 1);
        let step = range.step.min(FINEST_STEP).max(longest);
        // Each point is in the middle of its step, so that samples at round times are dated right.
        let from = range.from - Seconds((YOUTH.0 / step.0 + 1) * step.0 - step.0 / 2);
        Self {
            grid: range.regridded(from, step, survey.most_series()),
            scrape_interval: survey.scrape_interval,
            state_interval: survey.state_interval,
        }
    }

    /// A series without a sample in this long has ended. It allows for one missed scrape.
    pub fn freshness(self) -> Seconds {
        Seconds(self.scrape_interval.0 * 5 / 2).max(SHORTEST_FRESHNESS)
    }

    /// How long after its end a container is still fresh. On average, it ends half an interval
    /// after its last sample.
    pub fn lingering(self) -> Seconds {
        self.freshness() - Seconds(self.scrape_interval.0 / 2)
    }

    /// The likely time of a sample that first showed at this point of the grid.
    pub fn sample_time(self, seen: Seconds) -> Seconds {
        seen - Seconds(self.grid.step.0 / 2)
    }

    /// The index of the point of the grid at which a sample of this time first shows.
    pub fn index_showing(self, sample_time: Seconds) -> usize {
        self.grid.index(sample_time + self.grid.step - Seconds(1))
    }

    /// The number of the grid's steps in a duration, rounded.
    pub fn steps_in(self, duration: Seconds) -> usize {
        ((duration.0 + self.grid.step.0 / 2) / self.grid.step.0) as usize
    }
}
