//! The units that dashboards write after a number: `250m`, `1.5 GiB`, `120 req/min`.

/// Units that need no conversion.
const BASE_UNITS: &str = "B b bit bits byte bytes core cores cpu CPU vCPU req reqs requests rps \
    reqps qps ops op msg mps c cps p pps io iops rd wr bps Bps s sec second seconds pods replicas";

const PREFIXES: [(&str, Scale); 20] = [
    ("", Scale::times(1.0)),
    ("n", Scale::over(1e9)),
    ("u", Scale::over(1e6)),
    ("µ", Scale::over(1e6)),
    ("m", Scale::over(1e3)),
    ("milli", Scale::over(1e3)),
    ("k", Scale::times(1e3)),
    ("K", Scale::times(1e3)),
    ("M", Scale::times(1e6)),
    ("Mil", Scale::times(1e6)),
    ("G", Scale::times(1e9)),
    ("Bil", Scale::times(1e9)),
    ("T", Scale::times(1e12)),
    ("Tri", Scale::times(1e12)),
    ("P", Scale::times(1e15)),
    ("Ki", Scale::times(1024.0)),
    ("Mi", Scale::times(1_048_576.0)),
    ("Gi", Scale::times(1_073_741_824.0)),
    ("Ti", Scale::times(1_099_511_627_776.0)),
    ("Pi", Scale::times(1_125_899_906_842_624.0)),
];

/// What turns a number into cores, bytes, seconds, or events a second.
///
/// The divisor is kept apart, since dividing by 1000 keeps `250m` at exactly 0.25.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Scale {
    multiplier: f64,
    divisor: f64,
}

impl Scale {
    pub const fn times(multiplier: f64) -> Self {
        Self {
            multiplier,
            divisor: 1.0,
        }
    }

    pub const fn over(divisor: f64) -> Self {
        Self {
            multiplier: 1.0,
            divisor,
        }
    }

    /// None if the unit is unknown.
    pub fn of(unit: &str) -> Option<Self> {
        if matches!(unit, "min" | "mins") {
            return Some(Self::times(60.0));
        }
        let (unit, period_seconds) = match unit.split_once('/') {
            Some((unit, "s" | "sec")) => (unit, 1.0),
            Some((unit, "m" | "min")) => (unit, 60.0),
            Some(_) => return None,
            None => match unit.strip_suffix("rpm") {
                Some(prefix) => (prefix, 60.0),
                None => (unit, 1.0),
            },
        };
        let (_, scale) = PREFIXES
            .iter()
            .find(|(prefix, _)| unit.strip_prefix(prefix).is_some_and(is_base_unit))?;
        Some(scale.per(period_seconds))
    }

    /// The scale of a rate that counts this unit over a period.
    pub fn per(self, period_seconds: f64) -> Self {
        Self {
            divisor: self.divisor * period_seconds,
            ..self
        }
    }

    /// None if the result is more than a number can hold.
    pub fn apply(self, value: f64) -> Option<f64> {
        let product = value * self.multiplier;
        product.is_finite().then_some(product / self.divisor)
    }
}

fn is_base_unit(text: &str) -> bool {
    let text = text.trim();
    text.is_empty() || BASE_UNITS.split(' ').any(|unit| unit == text)
}
