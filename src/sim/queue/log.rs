//! The arrivals since a topic was last empty: when the message at each offset came.

use super::waits::TOUCHING_GAP;

#[derive(Default)]
pub struct Log {
    segments: Vec<Segment>,
    /// The offset of the next message.
    pub end: f64,
}

/// Messages that arrived at a constant rate, from `offset` up to that of the next segment.
#[derive(Clone, Copy)]
pub struct Segment {
    offset: f64,
    since: f64,
    /// Infinite for the initial backlog, which arrives all at once.
    rate: f64,
}

impl Log {
    /// Adds `amount` messages that arrive at `rate` from `since` on.
    pub fn append(&mut self, since: f64, rate: f64, amount: f64) {
        if amount == 0.0 {
            return;
        }
        let is_continued = self.segments.last().is_some_and(|last| {
            last.rate == rate && (last.arrival_of(self.end) - since).abs() < TOUCHING_GAP
        });
        if !is_continued {
            self.segments.push(Segment {
                offset: self.end,
                since,
                rate,
            });
        }
        self.end += amount;
    }

    /// The segment with the message at this offset, and the offset at which it ends.
    pub fn segment_at(&self, offset: f64) -> Option<(Segment, f64)> {
        if offset >= self.end {
            return None;
        }
        let next = self
            .segments
            .partition_point(|segment| segment.offset <= offset);
        let end = self
            .segments
            .get(next)
            .map_or(self.end, |segment| segment.offset);
        Some((self.segments[next - 1], end))
    }
}

impl Segment {
    pub fn arrival_of(self, offset: f64) -> f64 {
        self.since + (offset - self.offset) / self.rate
    }
}
