//! The unit that a file declares for a whole series, in any service's spelling or in its name.

use super::scale::Scale;

const PREFIXES: [(&str, &str); 13] = [
    ("nano", "n"),
    ("micro", "u"),
    ("milli", "m"),
    ("kilo", "k"),
    ("mega", "M"),
    ("giga", "G"),
    ("tera", "T"),
    ("peta", "P"),
    ("kibi", "Ki"),
    ("mebi", "Mi"),
    ("gibi", "Gi"),
    ("tebi", "Ti"),
    ("pebi", "Pi"),
];
/// Symbols that people write in any case. `mb` is no thousandth of a bit.
const SYMBOLS: [&str; 12] = [
    "KB", "MB", "GB", "TB", "KiB", "MiB", "GiB", "TiB", "ms", "mcores", "mcpu", "rpm",
];
/// In brackets after a name, these are more likely a remark, as in `cpu (min)`.
const REMARKS: [&str; 8] = ["", "min", "n", "u", "c", "p", "P", "T"];
/// How the names of GKE's fractions of a request or a limit go on.
const GKE_FRACTIONS: [&str; 2] = ["/request_utilization", "/limit_utilization"];

/// A series keeps its values as they are written, so that a scenario's own `scale` can stand in
/// for this.
#[derive(Debug, Clone, PartialEq)]
pub struct DeclaredUnit {
    /// As the file spells it.
    pub name: String,
    /// Gives cores, bytes, seconds, events a second or, for a share, percent.
    pub scale: Scale,
    /// A percentage or a fraction.
    pub is_share: bool,
    /// The series' name declares it, so it goes wherever the name does.
    pub is_in_name: bool,
}

impl DeclaredUnit {
    /// Reads `MilliCores`, `mebibyte`, `Count/Minute`, `KiBy` or `ms{CPU}`. None if it is unknown.
    pub fn parse(text: &str) -> Option<Self> {
        let text = text.trim();
        let share = match text.to_lowercase().as_str() {
            "" => return None,
            "%" | "percent" => Some(Scale::times(1.0)),
            "percent_nano" => Some(Scale::over(1e9)),
            "fraction" | "ratio" | "10^2.%" => Some(Scale::times(100.0)),
            _ => None,
        };
        Some(Self {
            name: text.to_owned(),
            scale: share.or_else(|| scale_of(text))?,
            is_share: share.is_some(),
            is_in_name: false,
        })
    }

    pub fn fraction() -> Option<Self> {
        Self::parse("fraction")
    }

    /// The unit in a name such as `cpu (millicores)`, `memory_mib` or `usageNanoCores`.
    pub fn in_name(name: &str) -> Option<Self> {
        let unit = if GKE_FRACTIONS.iter().any(|metric| name.contains(metric)) {
            Self::fraction()?
        } else {
            Self::split_name(name)?.1
        };
        Some(Self {
            is_in_name: true,
            ..unit
        })
    }

    /// A name without its unit, and the unit.
    pub fn split_name(name: &str) -> Option<(&str, Self)> {
        if let Some(open) = name.strip_suffix([')', ']', '）']) {
            let (stem, unit) = open.rsplit_once(['(', '[', '（'])?;
            if REMARKS.contains(&unit.trim()) {
                return None;
            }
            return Some((stem, Self::parse(unit)?));
        }
        let start = ["millicores", "nanocores"]
            .iter()
            .find_map(|unit| start_of_suffix(name, unit))
            .or_else(|| Some(name.rfind(['_', ' ', '.', '-'])? + 1))?;
        let (stem, word) = name.split_at(start);
        // Outside brackets, only a word that can be nothing but a unit is taken for one.
        let is_unit = SYMBOLS.iter().any(|unit| unit.eq_ignore_ascii_case(word))
            || PREFIXES
                .iter()
                .any(|(prefix, _)| word.to_lowercase().starts_with(prefix));
        if !is_unit {
            return None;
        }
        Some((stem, Self::parse(word)?))
    }

    /// Whether values in this unit differ from those in the base unit.
    pub fn converts(&self) -> bool {
        self.factor() != 1.0
    }

    pub fn factor(&self) -> f64 {
        self.convert(1.0)
    }

    /// NaN if the result is more than a number can hold.
    pub fn convert(&self, value: f64) -> f64 {
        self.scale.apply(value).unwrap_or(f64::NAN)
    }
}

fn start_of_suffix(name: &str, suffix: &str) -> Option<usize> {
    let start = name.len().checked_sub(suffix.len())?;
    let matches = name.get(start..)?.eq_ignore_ascii_case(suffix);
    matches.then_some(start)
}

fn scale_of(text: &str) -> Option<Scale> {
    let text = text.replace("Per", "/").replace("per ", "/");
    let Some((amount, period)) = text.split_once('/') else {
        return scale_of_amount(&text);
    };
    let period_seconds = match period.trim() {
        "m" => 60.0,
        period => seconds_in(period)?,
    };
    // Whatever is counted, as in `orders/min`, needs no conversion itself.
    let amount = scale_of_amount(amount).unwrap_or(Scale::times(1.0));
    Some(amount.per(period_seconds))
}

fn scale_of_amount(text: &str) -> Option<Scale> {
    // Cloud Monitoring puts remarks in braces, and writes bytes as `By`.
    let text = text.split('{').next()?.trim();
    if let Some(seconds) = seconds_in(text) {
        return Some(Scale::times(seconds));
    }
    if let Some(prefix) = text.strip_suffix("By") {
        return Scale::of(&format!("{prefix}B"));
    }
    if let Some(symbol) = SYMBOLS.iter().find(|unit| unit.eq_ignore_ascii_case(text)) {
        return Scale::of(symbol);
    }
    let word = text.to_lowercase();
    for (prefix, symbol) in PREFIXES {
        if let Some(base) = word.strip_prefix(prefix) {
            return Scale::of(&format!("{symbol}{base}"));
        }
    }
    Scale::of(text).or_else(|| Scale::of(&word).filter(|_| word.len() > 3))
}

fn seconds_in(period: &str) -> Option<f64> {
    match period.to_lowercase().as_str() {
        "s" | "sec" | "second" | "seconds" => Some(1.0),
        "min" | "minute" | "minutes" => Some(60.0),
        "h" | "hr" | "hour" | "hours" => Some(3600.0),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_services_spelling() {
        for (text, factor) in [
            ("NanoCores", 1e-9),
            ("microcore", 1e-6),
            ("MilliSeconds", 1e-3),
            ("millisecond", 1e-3),
            ("mebibyte", 1_048_576.0),
            ("Kilobytes/Second", 1e3),
            ("BytesPerSecond", 1.0),
            ("request/minute", 1.0 / 60.0),
            ("KiBy", 1024.0),
            ("ns{CPU}", 1e-9),
            ("10^2.%", 100.0),
        ] {
            let unit = DeclaredUnit::parse(text);
            assert_eq!(unit.map(|unit| unit.factor()), Some(factor), "{text}");
        }
    }

    #[test]
    fn a_name_declares_a_unit_only_where_it_is_plain() {
        for (name, factor) in [
            ("cpu (m)", Some(1e-3)),
            ("Memory [Gi]", Some(1_073_741_824.0)),
            ("cpu （millicores）", Some(1e-3)),
            ("memory_mb", Some(1e6)),
            ("cpuUsageNanoCores", Some(1e-9)),
            ("cpu (min)", None),
            ("pod-m", None),
            ("latency (quantile 0.5)", None),
            ("web-microservice", None),
            ("rate(jobs[5m])", None),
        ] {
            let unit = DeclaredUnit::in_name(name);
            assert_eq!(unit.map(|unit| unit.factor()), factor, "{name}");
        }
    }
}
