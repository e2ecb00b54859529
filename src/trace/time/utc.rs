//! A quick way to read the commonest spelling of a time, which a long trace has in every row.

use jiff::Timestamp;
use jiff::civil::DateTime;
use jiff::tz::Offset;

/// Reads exactly the form `2026-01-05T14:05:00Z`. None leaves the text to the full parser.
#[inline]
pub fn parse(text: &str) -> Option<Timestamp> {
    let bytes: &[u8; 20] = text.as_bytes().try_into().ok()?;
    if [4, 7, 10, 13, 16, 19].map(|index| bytes[index]) != *b"--T::Z" {
        return None;
    }
    let two_digits = |index: usize| match (bytes[index], bytes[index + 1]) {
        (tens @ b'0'..=b'9', ones @ b'0'..=b'9') => {
            Some(((tens - b'0') * 10 + (ones - b'0')) as i8)
        }
        _ => None,
    };
    let year = i16::from(two_digits(0)?) * 100 + i16::from(two_digits(2)?);
    let month = two_digits(5)?;
    let day = two_digits(8)?;
    let hour = two_digits(11)?;
    let minute = two_digits(14)?;
    let second = two_digits(17)?;
    let time = DateTime::new(year, month, day, hour, minute, second, 0).ok()?;
    Offset::UTC.to_timestamp(time).ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn agrees_with_the_full_parser_whichever_character_is_changed() {
        let mut read = 0;
        for text in ["2024-02-29T23:59:50Z", "1969-12-31T00:00:00Z"] {
            for index in 0..text.len() {
                for character in ' '..='~' {
                    let changed = format!("{}{character}{}", &text[..index], &text[index + 1..]);
                    if let Some(time) = parse(&changed) {
                        assert_eq!(changed.parse().ok(), Some(time), "{changed}");
                        read += 1;
                    }
                }
            }
        }
        assert!(read > 150, "{read}");
    }
}
