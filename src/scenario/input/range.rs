//! Checks that a number of the scenario lies in its range.

use std::fmt::Display;
use std::ops::RangeInclusive;

use crate::base::decode::Fault;
use crate::base::error::error;
use crate::base::path::KeyPath;

/// `value`, if it is in the range that the scenario's `key` allows.
pub fn within<T: PartialOrd + Display>(
    key: impl Display,
    value: T,
    range: RangeInclusive<T>,
) -> Result<T, Fault> {
    if range.contains(&value) {
        return Ok(value);
    }
    let error = error!(
        "is {value}, and must be {} to {}",
        range.start(),
        range.end()
    );
    Err(Fault::fatal(KeyPath::of(&key.to_string()), error))
}
