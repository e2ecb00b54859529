//! A number in a cell, with its separators and its unit.

use crate::trace::Decimal;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Cell {
    Missing,
    Number(f64),
    Percent(f64),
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

const GROUP_MARKS: [char; 5] = [' ', '\u{a0}', '\u{202f}', '\'', '’'];

pub fn read(text: &str, decimal: Decimal) -> Cell {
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
    match text.parse::<f64>() {
        Ok(value) if !value.is_finite() && !text.contains(|c: char| c.is_ascii_digit()) => {
            return Cell::Missing;
        }
        Ok(value) if value.is_finite() && decimal == Decimal::Point => return Cell::Number(value),
        _ if MISSING.iter().any(|word| word.eq_ignore_ascii_case(text)) => return Cell::Missing,
        _ => {}
    }
    let (sign, digits, exponent, unit) = split(text);
    let value = plain_digits(digits, decimal)
        .and_then(|digits| format!("{sign}{digits}{exponent}").parse().ok());
    value.map_or(Cell::Text, |value| with_unit(value, unit))
}

pub fn with_unit(value: f64, unit: &str) -> Cell {
    match factor(unit) {
        _ if unit == "%" || unit.eq_ignore_ascii_case("percent") => Cell::Percent(value),
        // Dividing keeps 250m at exactly 0.25.
        Some((times, over)) if (value * times).is_finite() => Cell::Number(value * times / over),
        _ => Cell::Text,
    }
}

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
        _ => Evidence::Doubtful(if text.contains(',') {
            Decimal::Comma
        } else {
            Decimal::Point
        }),
    }
}

/// Sign, digits with their marks, exponent and unit.
fn split(text: &str) -> (&str, &str, &str, &str) {
    let (sign, rest) = text
        .strip_prefix(['-', '−'])
        .map_or(("", text.trim_start_matches('+')), |rest| ("-", rest));
    let is_digit_or_mark =
        |c: char| c.is_ascii_digit() || c == '.' || c == ',' || GROUP_MARKS.contains(&c);
    let (digits, rest) = rest.split_at(rest.find(|c| !is_digit_or_mark(c)).unwrap_or(rest.len()));
    let has_exponent = rest
        .strip_prefix(['e', 'E'])
        .is_some_and(|power| power.parse::<i32>().is_ok());
    let (exponent, unit) = if has_exponent { (rest, "") } else { ("", rest) };
    (sign, digits.trim_end_matches(GROUP_MARKS), exponent, unit)
}

/// Without the marks between thousands, which must stand every three digits.
fn plain_digits(digits: &str, decimal: Decimal) -> Option<String> {
    let (mark, other) = if decimal == Decimal::Point {
        ('.', ',')
    } else {
        (',', '.')
    };
    let (whole, fraction) = digits.split_once(mark).unwrap_or((digits, ""));
    let groups: Vec<&str> = whole
        .split(|c| c == other || GROUP_MARKS.contains(&c))
        .collect();
    let is_grouped = (1..=3).contains(&groups[0].len())
        && !whole.starts_with('0')
        && groups[1..].iter().all(|own| own.len() == 3);
    (groups.len() == 1 || is_grouped).then(|| format!("{}.{fraction}", groups.concat()))
}

/// What to multiply and divide by, to reach cores, bytes, seconds, or events a second.
fn factor(unit: &str) -> Option<(f64, f64)> {
    const BASES: &str = "B b bit bits byte bytes core cores cpu CPU vCPU req reqs requests rps reqps qps ops op msg \
        mps c cps p pps io iops rd wr bps Bps s sec seconds pods replicas";
    const PREFIXES: [(&str, f64, f64); 20] = [
        ("", 1.0, 1.0),
        ("n", 1.0, 1e9),
        ("u", 1.0, 1e6),
        ("µ", 1.0, 1e6),
        ("m", 1.0, 1e3),
        ("milli", 1.0, 1e3),
        ("k", 1e3, 1.0),
        ("K", 1e3, 1.0),
        ("M", 1e6, 1.0),
        ("Mil", 1e6, 1.0),
        ("G", 1e9, 1.0),
        ("Bil", 1e9, 1.0),
        ("T", 1e12, 1.0),
        ("Tri", 1e12, 1.0),
        ("P", 1e15, 1.0),
        ("Ki", 1024.0, 1.0),
        ("Mi", 1_048_576.0, 1.0),
        ("Gi", 1_073_741_824.0, 1.0),
        ("Ti", 1_099_511_627_776.0, 1.0),
        ("Pi", 1_125_899_906_842_624.0, 1.0),
    ];
    let (unit, period) = match unit.split_once('/') {
        _ if ["min", "mins"].contains(&unit) => return Some((60.0, 1.0)),
        None => unit
            .strip_suffix("rpm")
            .map_or((unit, 1.0), |prefix| (prefix, 60.0)),
        Some((unit, "s" | "sec")) => (unit, 1.0),
        Some((unit, "m" | "min")) => (unit, 60.0),
        Some(_) => return None,
    };
    let is_base = |rest: &str| rest.is_empty() || BASES.split(' ').any(|base| base == rest);
    let prefix = PREFIXES.iter().find(|prefix| {
        unit.strip_prefix(prefix.0)
            .is_some_and(|rest| is_base(rest.trim()))
    })?;
    Some((prefix.1, prefix.2 * period))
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
