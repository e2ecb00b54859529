//! The breaking point in words.

use crate::study::guard_rails::breaking_point::{BreakingCause, BreakingPoint};

/// Such as `2.4x`.
pub fn factor(point: BreakingPoint) -> String {
    match point.cause {
        None => format!("more than {}x", point.factor),
        Some(_) if point.factor <= 1.0 => "less than 1.1x".into(),
        Some(_) => format!("{}x", point.factor),
    }
}

/// For a table. It names a limit on the pods, since no probe would move that.
pub fn cell(point: BreakingPoint) -> String {
    match limit(point) {
        Some(limit) => format!("{}, by {limit}", factor(point)),
        None => factor(point),
    }
}

/// What follows a subject such as `it`.
pub fn predicate(point: BreakingPoint) -> String {
    let beyond = match (point.cause, limit(point)) {
        (None, _) => String::new(),
        (_, Some(limit)) => format!("; beyond that, {limit} allows too few pods"),
        (_, None) => "; beyond that, it collapses".into(),
    };
    format!(
        "recovers from a sudden rise to {} a typical peak (its breaking point){beyond}",
        factor(point)
    )
}

fn limit(point: BreakingPoint) -> Option<&'static str> {
    match point.cause? {
        BreakingCause::Collapse => None,
        BreakingCause::Maximum => Some("the maximum"),
        BreakingCause::Quota => Some("the quota"),
        BreakingCause::NodePool => Some("the node pool"),
    }
}
