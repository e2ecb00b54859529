//! The result of a run.

use super::scores::Scores;
use super::timeline::Timeline;

/// What a run comes to.
#[derive(Debug, Clone, PartialEq)]
pub struct Outcome {
    pub scores: Scores,
    /// Empty unless the world was asked to keep it.
    pub timeline: Timeline,
}
