//! Series of numbers over time: read from exports, generated, and combined.
//! Nothing here knows Kubernetes.

pub mod convert;
mod format;
pub mod generate;
pub mod json;
mod log;
pub mod points;
mod scale;
mod series;
pub mod summary;
mod table;
pub mod time;
mod unit;

use std::path::Path;

pub use self::format::{DateOrder, Decimal, Format, Rows, TimeUnit};
pub use self::series::{Measure, Series, Trace};
pub use self::unit::DeclaredUnit;
use crate::base::error::{ErrorKind, Place, Result, error};
use crate::base::source::Source;

const MAX_BYTES: u64 = 2 << 30;
/// The most samples in all the series of a file together.
pub const MAX_SAMPLES: usize = 50_000_000;
const MAX_SERIES: usize = 100_000;

/// Reads an export from a file, or from standard input if the path is `-`.
pub fn read(path: &Path, format: &Format) -> Result<Trace> {
    parse(&Source::read(path, MAX_BYTES)?, format)
}

/// Reads an export. Its contents tell its format, since exports are saved under any name.
pub fn parse(source: &Source, format: &Format) -> Result<Trace> {
    let mut characters = source.text.chars().filter(|c| !c.is_whitespace());
    let trace = match (characters.next(), characters.next()) {
        (None, _) => Err(error!("the file is empty")),
        (Some('{'), _) if log::k6::is_log(&source.text) => log::k6::read(source),
        (Some('{'), _) | (Some('['), Some('{' | '[' | ']')) => json::read(source),
        (Some('<'), _) => Err(error!("this is XML or HTML, which hpasim does not read")
            .help("export CSV; for JMeter, set jmeter.save.saveservice.output_format=csv")),
        _ if log::access::is_log(&source.text) => log::access::read(source),
        _ => table::read(source, format),
    };
    trace.map_err(|cause| {
        cause
            .at(Place::file(&source.name))
            .of_kind(ErrorKind::Trace)
    })
}

fn check_series_count(count: usize) -> Result<()> {
    if count <= MAX_SERIES {
        return Ok(());
    }
    let error = error!("the file holds {count} series, beyond the limit of {MAX_SERIES}");
    Err(error
        .help("export fewer, or their sum")
        .of_kind(ErrorKind::Limit))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn kind_of_error(text: &str, format: &Format) -> ErrorKind {
        parse(&Source::new("export", text), format)
            .unwrap_err()
            .kind()
    }

    #[test]
    fn an_error_tells_a_bad_file_from_a_bad_setting_and_a_limit() {
        let format = Format::default();
        assert_eq!(
            kind_of_error("time,cpu\n0,1\nsoon,2", &format),
            ErrorKind::Trace
        );

        let long_log = "timeStamp,elapsed,label\n1000000000000,5,a\n1700000000000,5,a";
        assert_eq!(kind_of_error(long_log, &format), ErrorKind::Limit);

        let format = Format {
            timezone: Some("Mars/Olympus".into()),
            ..format
        };
        assert_eq!(kind_of_error("time,cpu\n0,1", &format), ErrorKind::Setting);
    }
}
