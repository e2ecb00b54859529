//! Two curves side by side, over the part of a run that is not excluded.

use std::ops::Range;

use crate::base::units::Seconds;
use crate::scenario::Load;
use crate::sim::Curve;
use crate::study::time_range::TimeRange;

/// A stretch in which neither curve changes, with the value of each.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Segment {
    pub interval: TimeRange,
    pub first: i64,
    pub second: i64,
}

/// The load of an excluded stretch is not the real one, so nothing that was recorded there compares with it.
pub fn segments_beside(first: &Curve, second: &Curve, load: &Load) -> Vec<Segment> {
    segments_outside(first, second, load.demand.end(), &load.excluded)
}

/// Whether any of the run is not excluded.
pub fn is_comparable(load: &Load) -> bool {
    let any = Curve::constant(0);
    !segments_beside(&any, &any, load).is_empty()
}

/// `excluded` is in order of time.
pub fn segments_outside(
    first: &Curve,
    second: &Curve,
    end: Seconds,
    excluded: &[Range<Seconds>],
) -> Vec<Segment> {
    let mut segments = Vec::new();
    for (mut from, to, first, second) in first.beside(second, end) {
        let mut keep = |from, to| {
            if from < to {
                let interval = TimeRange { from, to };
                segments.push(Segment {
                    interval,
                    first,
                    second,
                });
            }
        };
        let ahead = &excluded[excluded.partition_point(|stretch| stretch.end <= from)..];
        for stretch in ahead.iter().take_while(|stretch| stretch.start < to) {
            keep(from, stretch.start);
            from = from.max(stretch.end);
        }
        keep(from, to);
    }
    segments
}
