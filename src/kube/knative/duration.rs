//! A duration as Go writes one, such as `1m30s`.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::base::units::Seconds;

/// Each with its nanoseconds.
const UNITS: [(&str, f64); 7] = [
    ("ns", 1.0),
    ("us", 1e3),
    ("µs", 1e3),
    ("ms", 1e6),
    ("s", 1e9),
    ("m", 60e9),
    ("h", 3600e9),
];

#[derive(Debug, Clone, Copy, PartialEq, PartialOrd, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Duration {
    seconds: f64,
}

impl Duration {
    pub const fn of_seconds(seconds: i64) -> Self {
        Self {
            seconds: seconds as f64,
        }
    }

    pub fn is_whole_seconds(self) -> bool {
        self.seconds.fract() == 0.0
    }

    pub fn rounded_up(self) -> Seconds {
        Seconds(self.seconds.ceil() as i64)
    }
}

/// Go keeps the nanoseconds in 64 bits, and refuses more.
fn nanoseconds(text: &str) -> Option<f64> {
    let sign = if text.starts_with('-') { -1.0 } else { 1.0 };
    let mut rest = text.strip_prefix(['-', '+']).unwrap_or(text);
    if rest == "0" {
        return Some(0.0);
    }
    let is_numeric = |letter: char| letter.is_ascii_digit() || letter == '.';
    let mut total = 0.0;
    loop {
        let (number, tail) = rest.split_at(rest.find(|letter| !is_numeric(letter))?);
        let (unit, tail) = tail.split_at(tail.find(is_numeric).unwrap_or(tail.len()));
        let (_, size) = UNITS.iter().find(|(name, _)| *name == unit)?;
        total += (number.parse::<f64>().ok()? * size).round();
        if tail.is_empty() {
            return (total < i64::MAX as f64).then_some(sign * total);
        }
        rest = tail;
    }
}

impl TryFrom<String> for Duration {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        match nanoseconds(&text) {
            Some(nanoseconds) => Ok(Self {
                seconds: nanoseconds / 1e9,
            }),
            None => Err(format!(
                "is `{text}`, and must be a duration with a unit, such as 90s or 1m30s"
            )),
        }
    }
}

impl From<Duration> for String {
    fn from(duration: Duration) -> Self {
        duration.to_string()
    }
}

impl fmt::Display for Duration {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}s", self.seconds)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_what_go_reads() {
        for (text, seconds) in [
            ("0", 0.0),
            ("1m30s", 90.0),
            ("0.1h", 360.0),
            ("-500ms", -0.5),
        ] {
            assert_eq!(nanoseconds(text), Some(seconds * 1e9), "{text}");
        }
        for text in ["", "60", "s", "1d", "1m 30s", "1m30", "1..s", "9999999h"] {
            assert_eq!(nanoseconds(text), None, "{text}");
        }
    }
}
