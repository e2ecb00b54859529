//! Kubernetes' resource.Quantity, in exact decimal.

use std::{borrow::Cow, fmt, str::FromStr};

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};
use serde_json::Value;

use crate::base::error::{Error, Result, error};
use crate::base::units::Milli;

const NANOS: i128 = 1_000_000_000;
const DECIMAL: [&str; 10] = ["n", "u", "m", "", "k", "M", "G", "T", "P", "E"];
const BINARY: [&str; 7] = ["", "Ki", "Mi", "Gi", "Ti", "Pi", "Ei"];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Quantity {
    nanos: i128,
    family: Family,
}

/// The kind of suffix, which the canonical text keeps.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Family {
    Decimal,
    Binary,
    Exponent,
}

impl Quantity {
    pub const ZERO: Self = Self {
        nanos: 0,
        family: Family::Decimal,
    };

    pub fn from_milli(milli: Milli) -> Self {
        Self {
            nanos: i128::from(milli.0) * 1_000_000,
            family: Family::Decimal,
        }
    }

    /// Rounded up. Past 64 bits Kubernetes' own result is garbage, so that is refused.
    pub fn milli(self) -> Result<Milli> {
        let milli = self.nanos.signum() * self.nanos.unsigned_abs().div_ceil(1_000_000) as i128;
        i64::try_from(milli)
            .map(Milli)
            .map_err(|_| error!("{self} is beyond the limit of 9.2e15 that the HPA can hold"))
    }

    pub fn signum(self) -> i128 {
        self.nanos.signum()
    }

    /// As AsApproximateFloat64 computes it from the canonical form: 350m is 350.0 * 0.001, not
    /// 0.35.
    pub fn approximate(self) -> f64 {
        let (mantissa, exponent) = self.decimal_parts();
        let power = 10f64.powi(exponent.abs());
        mantissa as f64 * if exponent < 0 { 1.0 / power } else { power }
    }

    /// The smallest whole mantissa with an exponent that has a suffix.
    fn decimal_parts(self) -> (i128, i32) {
        if self.nanos == 0 {
            return (0, 0);
        }
        let mut mantissa = self.nanos;
        let mut exponent = -9;
        while mantissa % 1000 == 0 && exponent < 18 {
            mantissa /= 1000;
            exponent += 3;
        }
        (mantissa, exponent)
    }
}

impl FromStr for Quantity {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let malformed = || error!("`{text}` is not a quantity such as 250m, 1.5, 2k or 512Mi");
        let too_large = || error!("`{text}` is beyond the range of a quantity");
        let trimmed = text.trim();
        let unsigned = trimmed.strip_prefix(['+', '-']).unwrap_or(trimmed);
        let suffix_start = unsigned
            .find(|c: char| !c.is_ascii_digit() && c != '.')
            .unwrap_or(unsigned.len());
        let (digits, suffix) = unsigned.split_at(suffix_start);
        if trimmed.is_empty() || digits.matches('.').count() > 1 {
            return Err(malformed());
        }
        let suffix = Suffix::parse(suffix).ok_or_else(malformed)?;
        let mut nanos = to_nanos(digits, &suffix).ok_or_else(too_large)?;
        if suffix.family == Family::Binary {
            nanos = nanos.min(i128::from(i64::MAX) * NANOS);
        }
        if trimmed.starts_with('-') {
            nanos = -nanos;
        }
        Ok(Self {
            nanos,
            family: suffix.family,
        })
    }
}

/// What follows a quantity's digits, and the powers by which it multiplies them.
struct Suffix {
    family: Family,
    power_of_ten: i64,
    power_of_two: u32,
}

impl Suffix {
    fn parse(text: &str) -> Option<Self> {
        if let Some(position) = DECIMAL.iter().position(|&suffix| suffix == text) {
            return Some(Self {
                family: Family::Decimal,
                power_of_ten: position as i64 * 3 - 9,
                power_of_two: 0,
            });
        }
        if let Some(position) = BINARY.iter().position(|&suffix| suffix == text) {
            return Some(Self {
                family: Family::Binary,
                power_of_ten: 0,
                power_of_two: position as u32 * 10,
            });
        }
        let exponent: i32 = text.strip_prefix(['e', 'E'])?.parse().ok()?;
        Some(Self {
            family: Family::Exponent,
            power_of_ten: exponent.into(),
            power_of_two: 0,
        })
    }
}

/// Digits with at most one decimal point, in billionths. Rounds up, as Kubernetes does; None on
/// overflow.
fn to_nanos(digits: &str, suffix: &Suffix) -> Option<i128> {
    let (whole, fraction) = digits.split_once('.').unwrap_or((digits, ""));
    let fraction = fraction.trim_end_matches('0');
    let mantissa: u128 = format!("0{whole}{fraction}").parse().ok()?;
    let mantissa = mantissa.checked_mul(1 << suffix.power_of_two)?;
    if mantissa == 0 {
        return Some(0);
    }
    let exponent = suffix.power_of_ten + 9 - fraction.len() as i64;
    let power = u32::try_from(exponent.abs())
        .ok()
        .and_then(|exponent| 10u128.checked_pow(exponent));
    let nanos = if exponent < 0 {
        mantissa.div_ceil(power.unwrap_or(u128::MAX))
    } else {
        mantissa.checked_mul(power?)?
    };
    i128::try_from(nanos).ok()
}

impl fmt::Display for Quantity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let whole = self.nanos / NANOS;
        if self.family == Family::Binary && self.nanos % NANOS == 0 && whole.abs() >= 1024 {
            let steps = (whole.trailing_zeros() as usize / 10).min(BINARY.len() - 1);
            return write!(f, "{}{}", whole >> (10 * steps), BINARY[steps]);
        }
        let (mantissa, exponent) = self.decimal_parts();
        if self.family == Family::Exponent && exponent != 0 {
            write!(f, "{mantissa}e{exponent}")
        } else {
            write!(f, "{mantissa}{}", DECIMAL[(exponent + 9) as usize / 3])
        }
    }
}

impl Serialize for Quantity {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl<'de> Deserialize<'de> for Quantity {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let parsed = match Value::deserialize(deserializer)? {
            Value::String(text) => text.parse::<Self>(),
            other => other.to_string().parse(),
        };
        parsed.map_err(|cause| de::Error::custom(cause.message()))
    }
}

impl schemars::JsonSchema for Quantity {
    fn schema_name() -> Cow<'static, str> {
        "Quantity".into()
    }

    fn json_schema(_: &mut schemars::SchemaGenerator) -> schemars::Schema {
        schemars::json_schema!({
            "type": ["string", "number"],
            "description": "A Kubernetes quantity: 250m, 1.5, 512Mi.",
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn parses_to_milli_units_and_canonical_text() {
        let cases = [
            ("0.1m", 1, "100u"),
            ("1n", 1, "1n"),
            (".5", 500, "500m"),
            ("1.", 1000, "1"),
            ("1000", 1_000_000, "1k"),
            ("1.5Gi", 1_610_612_736_000, "1536Mi"),
            ("0.5Ki", 512_000, "512"),
            ("5E-2", 50, "50e-3"),
            ("1e-99999", 1, "1e-9"),
            ("-0.1", -100, "-100m"),
            ("m", 0, "0"),
        ];
        for (text, milli, canonical) in cases {
            let quantity: Quantity = text.parse().unwrap();
            assert_eq!(
                (quantity.milli().unwrap().0, quantity.to_string().as_str()),
                (milli, canonical),
                "{text}"
            );
        }
    }

    #[test]
    fn refuses_what_kubernetes_refuses_or_garbles() {
        for text in [
            "", "1K", "1ki", "1KB", "1 Mi", "1e", "1e1.5", "1e3m", "50%", "1.2.3", "1e99",
        ] {
            assert!(text.parse::<Quantity>().is_err(), "{text}");
        }
        assert!("1E".parse::<Quantity>().unwrap().milli().is_err());
    }

    #[test]
    fn tolerance_keeps_upstream_float_error() {
        assert_eq!(
            "0.35".parse::<Quantity>().unwrap().approximate(),
            0.35000000000000003
        );
    }
}
