//! A number in a cell, with its separators and its unit.

use crate::trace::Decimal;
use crate::trace::scale::Scale;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Cell {
    Missing,
    Number(f64),
    Percent(f64),
    /// Anything that is neither a number nor a word for a missing one.
    Text,
}

/// What a cell shows of the file's decimal mark.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Evidence {
    None,
    Shows(Decimal),
    /// As in 1,234: this mark could also be between thousands.
    Doubtful(Decimal),
}

/// What may stand between thousands, besides a point or a comma.
const GROUP_MARKS: [char; 5] = [' ', '\u{a0}', '\u{202f}', '\'', '’'];
/// What tools write where they have no value.
const MISSING: [&str; 12] = [
    "",
    "null",
    "undefined",
    "n/a",
    "#n/a",
    "na",
    "none",
    "nil",
    "no data",
    "-",
    "–",
    "—",
];

pub fn read(text: &str, decimal: Decimal) -> Cell {
    if let Ok(value) = text.parse::<f64>() {
        if value.is_finite() && decimal == Decimal::Point {
            return Cell::Number(value);
        }
        // `NaN` and `Inf` mean that there is no value, but `1e999` is a mistake.
        if !value.is_finite() && !text.contains(|c: char| c.is_ascii_digit()) {
            return Cell::Missing;
        }
    }
    if MISSING.iter().any(|word| word.eq_ignore_ascii_case(text)) {
        return Cell::Missing;
    }
    let parts = Parts::of(text);
    match parts.value(decimal) {
        Some(value) => with_unit(value, parts.unit),
        None => Cell::Text,
    }
}

/// A number in the base unit, or [`Cell::Text`] if the unit is unknown.
pub fn with_unit(value: f64, unit: &str) -> Cell {
    if unit == "%" || unit.eq_ignore_ascii_case("percent") {
        return Cell::Percent(value);
    }
    let scaled = Scale::of(unit).and_then(|scale| scale.apply(value));
    scaled.map_or(Cell::Text, Cell::Number)
}

/// Whether the text is a number with either decimal mark.
pub fn is_number(text: &str) -> bool {
    [Decimal::Point, Decimal::Comma]
        .iter()
        .any(|&decimal| matches!(read(text, decimal), Cell::Number(_) | Cell::Percent(_)))
}

pub fn evidence(text: &str) -> Evidence {
    if !text.contains(['.', ',']) {
        return Evidence::None;
    }
    match (read(text, Decimal::Point), read(text, Decimal::Comma)) {
        (point, comma) if point == comma => Evidence::None,
        (_, Cell::Text) => Evidence::Shows(Decimal::Point),
        (Cell::Text, _) => Evidence::Shows(Decimal::Comma),
        _ if text.contains(',') => Evidence::Doubtful(Decimal::Comma),
        _ => Evidence::Doubtful(Decimal::Point),
    }
}

/// A number as it is written. It has an exponent or a unit, never both.
struct Parts<'a> {
    sign: &'a str,
    /// With the decimal mark and the marks between thousands.
    digits: &'a str,
    exponent: &'a str,
    unit: &'a str,
}

impl<'a> Parts<'a> {
    fn of(text: &'a str) -> Self {
        let (sign, unsigned) = match text.strip_prefix(['-', '−']) {
            Some(unsigned) => ("-", unsigned),
            None => ("", text.trim_start_matches('+')),
        };
        let is_digit_or_mark =
            |c: char| c.is_ascii_digit() || c == '.' || c == ',' || GROUP_MARKS.contains(&c);
        let suffix = unsigned.trim_start_matches(is_digit_or_mark);
        let digits = &unsigned[..unsigned.len() - suffix.len()];
        let is_exponent = suffix
            .strip_prefix(['e', 'E'])
            .is_some_and(|power| power.parse::<i32>().is_ok());
        Self {
            sign,
            digits: digits.trim_end_matches(GROUP_MARKS),
            exponent: if is_exponent { suffix } else { "" },
            unit: if is_exponent { "" } else { suffix },
        }
    }

    /// None unless the marks between thousands, if there are any, stand every three digits.
    fn value(&self, decimal: Decimal) -> Option<f64> {
        let (decimal_mark, group_mark) = match decimal {
            Decimal::Point => ('.', ','),
            Decimal::Comma => (',', '.'),
        };
        let (whole, fraction) = self
            .digits
            .split_once(decimal_mark)
            .unwrap_or((self.digits, ""));
        let groups: Vec<&str> = whole
            .split(|c| c == group_mark || GROUP_MARKS.contains(&c))
            .collect();
        let is_in_thousands = (1..=3).contains(&groups[0].len())
            && !whole.starts_with('0')
            && groups[1..].iter().all(|group| group.len() == 3);
        if groups.len() > 1 && !is_in_thousands {
            return None;
        }
        let whole = groups.concat();
        format!("{}{whole}.{fraction}{}", self.sign, self.exponent)
            .parse()
            .ok()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn units_become_base_units() {
        let cases = [
            ("250m", 0.25),
            ("1.5 GiB", 1_610_612_736.0),
            ("1.2 K", 1200.0),
            ("1.5K req/s", 1500.0),
            ("106 Mb/s", 106e6),
            ("120 req/m", 2.0),
            ("2 cores", 2.0),
            ("1,234,567.5", 1_234_567.5),
            ("1 234", 1234.0),
            ("−3", -3.0),
        ];
        for (text, value) in cases {
            assert_eq!(read(text, Decimal::Point), Cell::Number(value), "{text}");
        }
        assert_eq!(read("1.234,5", Decimal::Comma), Cell::Number(1234.5));
        assert_eq!(read("45,5 %", Decimal::Comma), Cell::Percent(45.5));
    }

    #[test]
    fn doubtful_cells_are_text() {
        for text in [
            "1,5",
            "12 apples",
            "1.2.3",
            "#DIV/0!",
            "1e999",
            "m",
            "(5)",
            "5-",
        ] {
            assert_eq!(read(text, Decimal::Point), Cell::Text, "{text}");
        }
        assert_eq!(evidence("1,234"), Evidence::Doubtful(Decimal::Comma));
        assert_eq!(evidence("0,234"), Evidence::Shows(Decimal::Comma));
    }
}
