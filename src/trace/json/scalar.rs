//! Numbers and times, which monitoring systems write with or without quotes.

use std::fmt;

use serde::Deserialize;
use serde::de::{self, Deserializer, Unexpected, Visitor};

use crate::trace::time::{Millis, TimeReader};

/// A number, in quotes or not; null is NaN.
#[derive(Debug, Clone, Copy)]
pub struct Number(pub f64);

/// A date, or Unix time.
#[derive(Debug, Clone, Copy)]
pub struct Time(pub Millis);

impl Number {
    /// The value, or NaN, which is how a series marks one as missing.
    pub fn or_missing(number: Option<Self>) -> f64 {
        number.map_or(f64::NAN, |Self(value)| value)
    }
}

impl<'de> Deserialize<'de> for Number {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let visitor = ScalarVisitor {
            expected: "a number",
            from_number: Some,
            from_text: |text| text.parse().ok(),
        };
        deserializer.deserialize_any(visitor).map(Self)
    }
}

impl<'de> Deserialize<'de> for Time {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let visitor = ScalarVisitor {
            expected: "a time",
            from_number: |number| TimeReader::UTC.number(number).ok(),
            from_text: |text| TimeReader::UTC.read(text).ok(),
        };
        let (time, _spelling) = deserializer.deserialize_any(visitor)?;
        Ok(Self(time))
    }
}

/// Reads a number or a text, without allocating.
struct ScalarVisitor<T> {
    expected: &'static str,
    from_number: fn(f64) -> Option<T>,
    from_text: fn(&str) -> Option<T>,
}

impl<T> Visitor<'_> for ScalarVisitor<T> {
    type Value = T;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.expected)
    }

    fn visit_f64<E: de::Error>(self, value: f64) -> Result<T, E> {
        (self.from_number)(value).ok_or_else(|| E::invalid_value(Unexpected::Float(value), &self))
    }

    fn visit_i64<E: de::Error>(self, value: i64) -> Result<T, E> {
        self.visit_f64(value as f64)
    }

    fn visit_u64<E: de::Error>(self, value: u64) -> Result<T, E> {
        self.visit_f64(value as f64)
    }

    fn visit_unit<E: de::Error>(self) -> Result<T, E> {
        self.visit_f64(f64::NAN)
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<T, E> {
        (self.from_text)(text).ok_or_else(|| E::invalid_value(Unexpected::Str(text), &self))
    }
}
