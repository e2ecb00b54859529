//! The clock of long jobs.

/// Times are whole, so that a job that ends just as a grace period does is not cut off by rounding error.
pub type Microseconds = i64;

pub const SECOND: Microseconds = 1_000_000;

pub fn to_microseconds(seconds: f64) -> Microseconds {
    (seconds * SECOND as f64).round() as Microseconds
}

pub fn to_seconds(time: Microseconds) -> f64 {
    time as f64 / SECOND as f64
}
