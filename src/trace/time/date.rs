//! A date with its parts in any order: `2024/03/05`, `5.3.24`, `Tue, 05 Mar 2024`.

use jiff::civil::{Date, DateTime};

use super::Unreadable;
use crate::trace::DateOrder;

const MONTHS: &str =
    "january february march april may june july august september october november december";
const WEEKDAYS: &str = "monday tuesday wednesday thursday friday saturday sunday";

/// A number in a date.
#[derive(Clone, Copy)]
struct Field {
    value: i16,
    /// Only a year is written so.
    has_four_digits: bool,
}

pub fn parse(text: &str, order: Option<DateOrder>) -> Result<Date, Unreadable> {
    let mut fields = Vec::new();
    let mut named_month = None;
    let words = text
        .trim_end_matches('T')
        .split(|c: char| !c.is_alphanumeric());
    for word in words.filter(|word| !word.is_empty()) {
        if let Ok(value) = word.parse() {
            fields.push(Field {
                value,
                has_four_digits: word.len() == 4,
            });
        } else if word != "at" && position_in(WEEKDAYS, word).is_none() {
            let index = position_in(MONTHS, word).ok_or(Unreadable::NotATime)?;
            named_month = Some(index as i16 + 1);
        }
    }
    let is_year_first = |year: &Field, day: &Field| {
        year.has_four_digits || (order == Some(DateOrder::YearFirst) && !day.has_four_digits)
    };
    match (named_month, &fields[..]) {
        (Some(month), [year, day]) if is_year_first(year, day) => {
            date(year.value, month, day.value)
        }
        (Some(month), [day, year]) => date(year.value, month, day.value),
        (None, [year, month, day]) if is_year_first(year, day) => {
            date(year.value, month.value, day.value)
        }
        (None, [first, second, year]) => {
            // Dates with dots have the day first wherever they are used.
            let is_day_first = text.contains('.') || first.value == second.value;
            match order {
                Some(DateOrder::MonthFirst) => date(year.value, first.value, second.value),
                Some(DateOrder::YearFirst) => Err(Unreadable::NotATime),
                None if !is_day_first => Err(Unreadable::Ambiguous),
                Some(DateOrder::DayFirst) | None => date(year.value, second.value, first.value),
            }
        }
        _ => Err(Unreadable::NotATime),
    }
}

/// Reads `YYYYMMDD[HH[MM[SS]]]`, or `YYMMDDHHMM[SS]` in the 2020s.
pub fn parse_compact(digits: &str) -> Option<DateTime> {
    let part = |start: usize| match digits.get(start..start + 2) {
        Some(part) => part.parse::<i8>().ok(),
        None => Some(0),
    };
    if matches!(digits.len(), 10 | 12) && (21..30).contains(&part(0)?) {
        return parse_compact(&format!("20{digits}"));
    }
    let year = digits.get(..4)?.parse().ok()?;
    if !matches!(digits.len(), 8 | 10 | 12 | 14) || !(1990..2100).contains(&year) {
        return None;
    }
    DateTime::new(year, part(4)?, part(6)?, part(8)?, part(10)?, part(12)?, 0).ok()
}

/// Finds a name from its first three letters or more.
fn position_in(names: &str, word: &str) -> Option<usize> {
    if word.len() < 3 {
        return None;
    }
    let word = word.to_lowercase();
    names.split(' ').position(|name| name.starts_with(&word))
}

fn date(year: i16, month: i16, day: i16) -> Result<Date, Unreadable> {
    let year = match year {
        0..70 => 2000 + year,
        70..100 => 1900 + year,
        _ => year,
    };
    let (Ok(month), Ok(day)) = (i8::try_from(month), i8::try_from(day)) else {
        return Err(Unreadable::NotATime);
    };
    Date::new(year, month, day).map_err(|_| Unreadable::NotATime)
}
