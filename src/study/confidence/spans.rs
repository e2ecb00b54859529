//! Two curves side by side, over the part of a run that is not excluded.

use std::ops::Range;

use super::Interval;
use crate::base::units::Seconds;
use crate::scenario::Load;
use crate::sim::Curve;

/// A stretch in which neither curve changes, with the value of each.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Span {
    pub interval: Interval,
    pub first: i64,
    pub second: i64,
}

/// The load of an excluded stretch is not the real one, so nothing that was recorded there compares with it.
pub fn spans_beside(first: &Curve, second: &Curve, load: &Load) -> Vec<Span> {
    spans_outside(first, second, load.demand.end(), &load.excluded)
}

/// Whether any of the run is not excluded.
pub fn is_comparable(load: &Load) -> bool {
    let any = Curve::constant(0);
    !spans_beside(&any, &any, load).is_empty()
}

/// `excluded` is in order of time.
pub fn spans_outside(
    first: &Curve,
    second: &Curve,
    end: Seconds,
    excluded: &[Range<Seconds>],
) -> Vec<Span> {
    let mut spans = Vec::new();
    for (mut from, to, first, second) in first.beside(second, end) {
        let mut keep = |from, to| {
            if from < to {
                let interval = Interval { from, to };
                spans.push(Span {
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
    spans
}
