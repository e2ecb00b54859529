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

/// How far a reader has come. Its offset may only be raised.
#[derive(Debug, Clone, Copy, Default)]
pub struct Position {
    pub offset: f64,
    /// The search for its segment begins here.
    segment: usize,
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

    pub fn clear(&mut self) {
        self.segments.clear();
        self.end = 0.0;
    }

    /// The position of the next message.
    pub fn end_position(&self) -> Position {
        Position {
            offset: self.end,
            segment: self.segments.len().saturating_sub(1),
        }
    }

    /// The segment with the message at this position, and the offset at which it ends.
    #[inline(always)]
    pub fn segment_at(&self, position: &mut Position) -> Option<(Segment, f64)> {
        if position.offset >= self.end {
            return None;
        }
        while let Some(next) = self.segments.get(position.segment + 1) {
            if position.offset < next.offset {
                return Some((self.segments[position.segment], next.offset));
            }
            position.segment += 1;
        }
        Some((self.segments[position.segment], self.end))
    }
}

impl Segment {
    pub fn arrival_of(self, offset: f64) -> f64 {
        self.since + (offset - self.offset) / self.rate
    }
}
