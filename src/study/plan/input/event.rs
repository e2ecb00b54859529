//! An expected peak, such as a launch or a sale.

use std::ops::Range;

use crate::base::units::Seconds;
use crate::study::plan::forecast::days::Piece;
use crate::trace::generate::rise;

/// A peak that multiplies the load: it ramps up, holds for `length`, and ramps down.
#[derive(Debug, Clone)]
pub struct Event {
    pub name: String,
    pub at: Seconds,
    /// The factor on the load while it holds.
    pub size: f64,
    pub ramp: Seconds,
    pub length: Seconds,
    /// The start of the stretch of the history whose load it has.
    pub like: Option<Seconds>,
}

impl Event {
    /// Its part of a sample that ends at `end`. It is never empty.
    pub fn span(&self, end: Seconds) -> Range<Seconds> {
        self.at..self.end().min(end).max(self.at + Seconds(1))
    }

    /// The stretch of the history that it takes its shape from.
    pub fn past_span(&self) -> Option<Range<Seconds>> {
        self.like.map(|like| like..like + (self.end() - self.at))
    }

    /// That stretch, in its place within the horizon.
    pub fn past_piece(&self, horizon: &Range<Seconds>) -> Option<Piece> {
        let span = self.span(horizon.end - horizon.start);
        let start = horizon.start + span.start;
        Some(Piece {
            target: start..horizon.start + span.end,
            shift: start - self.like?,
        })
    }

    fn ramp_down_start(&self) -> Seconds {
        self.at + self.ramp + self.length
    }

    pub fn end(&self) -> Seconds {
        self.ramp_down_start() + self.ramp
    }

    /// Whether it overlaps `other`, and lasts at least as long. Their overlap is then planned in the future of `other`,
    /// so that a long event does not hold the minimum of a short one throughout.
    pub fn is_background_of(&self, other: &Self) -> bool {
        let overlaps = self.at < other.end() && other.at < self.end();
        overlaps && self.name != other.name && self.end() - self.at >= other.end() - other.at
    }

    /// The factor on the load at that time.
    pub fn factor(&self, time: Seconds) -> f64 {
        let risen = |from: Seconds| rise(time.as_f64(), from.as_f64(), self.ramp.as_f64());
        1.0 + (self.size - 1.0) * (risen(self.at) - risen(self.ramp_down_start()))
    }

    /// Times along both ramps, about 5 s apart, so that a coarse trace still shows them.
    pub fn ramp_times(&self) -> Vec<Seconds> {
        let steps = (self.ramp.0 / 5).clamp(1, 120);
        let ramp =
            |from: Seconds| (0..=steps).map(move |step| from + Seconds(self.ramp.0 * step / steps));
        ramp(self.at).chain(ramp(self.ramp_down_start())).collect()
    }
}
