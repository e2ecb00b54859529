//! A time of day as it is written after a date: `16:06`, `4:06:00 PM`, `12:06:00 GMT-0400 (EDT)`.
//!
//! This is read for every row of a table, so it is scanned directly, without a regular expression.

use super::Millis;

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Clock<'a> {
    /// Up to 999, since a time without a date may run on past midnight.
    pub hours: f64,
    pub since_midnight: Millis,
    /// What follows the time, up to a remark in brackets. Empty if nothing does.
    pub zone: &'a str,
}

#[derive(Clone, Copy)]
enum Meridiem {
    Am,
    Pm,
}

impl<'a> Clock<'a> {
    /// Reads `H:MM[:SS[.fraction]] [AM|PM] [zone] [(remark)]`.
    pub fn parse(text: &'a str) -> Option<Self> {
        let (hours, rest) = without_remark(text)?.split_once(':')?;
        if hours.len() > 3 || count_digits(hours) != hours.len() || count_digits(rest) < 2 {
            return None;
        }
        let (minutes, rest) = rest.split_at(2);
        let (seconds, rest) = split_seconds(rest).unwrap_or((0.0, rest));
        let (meridiem, rest) = split_meridiem(rest.trim_start());

        let minutes: f64 = minutes.parse().ok()?;
        // Second 60 is a leap second.
        if minutes >= 60.0 || seconds >= 61.0 {
            return None;
        }
        let hours: f64 = hours.parse().ok()?;
        let hours = match meridiem {
            None => hours,
            Some(_) if hours > 12.0 => return None,
            Some(Meridiem::Am) => hours % 12.0,
            Some(Meridiem::Pm) => hours % 12.0 + 12.0,
        };
        Some(Self {
            hours,
            since_midnight: Millis::from_seconds(hours * 3600.0 + minutes * 60.0 + seconds)?,
            zone: rest.trim_start(),
        })
    }
}

/// Drops a final remark such as `(Eastern Daylight Time)`. None if a bracket opens anything else.
fn without_remark(text: &str) -> Option<&str> {
    match text.split_once('(') {
        None => Some(text),
        Some((before, remark)) if remark.ends_with(')') && !remark.contains('\n') => Some(before),
        Some(_) => None,
    }
}

/// The number of digits with which the text begins.
fn count_digits(text: &str) -> usize {
    text.bytes().take_while(u8::is_ascii_digit).count()
}

/// Takes `:SS` from the front, with a fraction after a point or a comma.
fn split_seconds(text: &str) -> Option<(f64, &str)> {
    let text = text.strip_prefix(':')?;
    if count_digits(text) < 2 {
        return None;
    }
    let decimals = text[2..].strip_prefix(['.', ',']).map_or(0, count_digits);
    let length = if decimals == 0 { 2 } else { 3 + decimals };
    let (seconds, rest) = text.split_at(length);
    Some((seconds.replace(',', ".").parse().ok()?, rest))
}

/// Takes `AM` or `PM` from the front, unless it begins a longer word such as `America`.
fn split_meridiem(text: &str) -> (Option<Meridiem>, &str) {
    let word_end = text
        .find(|letter: char| !letter.is_alphanumeric() && letter != '_')
        .unwrap_or(text.len());
    let (word, rest) = text.split_at(word_end);
    if word.eq_ignore_ascii_case("am") {
        (Some(Meridiem::Am), rest)
    } else if word.eq_ignore_ascii_case("pm") {
        (Some(Meridiem::Pm), rest)
    } else {
        (None, text)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_the_time_and_leaves_the_zone() {
        for (text, millis, zone) in [
            ("0:01", 60_000, ""),
            ("100:00", 360_000_000, ""),
            ("12:00:01,5am", 1500, ""),
            ("1:00\u{202f}PM\u{a0}UTC", 46_800_000, "UTC"),
            ("1:00 America/Lima", 3_600_000, "America/Lima"),
            ("1:00:00 GMT-0400 (EDT)", 3_600_000, "GMT-0400 "),
        ] {
            let clock = Clock::parse(text).unwrap();
            assert_eq!(clock.since_midnight, Millis(millis), "{text}");
            assert_eq!(clock.zone, zone, "{text}");
        }
    }

    #[test]
    fn refuses_what_no_clock_shows() {
        for text in [
            ":00",
            "1:0",
            "1000:00",
            "1:60",
            "1:00:61",
            "13:00 pm",
            "1:00 (a) b",
        ] {
            assert_eq!(Clock::parse(text), None, "{text}");
        }
    }
}
