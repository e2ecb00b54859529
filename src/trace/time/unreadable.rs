//! The error of the readers of times and dates.

/// Why a text could not be read as a time.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Unreadable {
    NotATime,
    /// Day and month could be either way round, and no order was given.
    Ambiguous,
    UnknownZone,
}
