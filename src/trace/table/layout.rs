//! Finds a table's separator, header and time column from its first rows.

use csv::StringRecord;

use super::cell;
use crate::base::error::{Result, error};
use crate::trace::time::{Spelling, TimeReader, Unreadable};
use crate::trace::{Format, TimeUnit};

const SAMPLE_ROWS: usize = 300;
/// The comma comes last, since a decimal comma would pass for it.
const DELIMITERS: [u8; 4] = *b"\t;|,";
/// In order of preference.
const TIME_NAMES: &str = "time timestamp datetime date timegenerated eventtime ts t epoch unixtime elapsedseconds \
    elapsed seconds second sec minutes minute hours hour";

#[derive(Debug)]
pub struct Layout<'a> {
    text: &'a str,
    pub delimiter: u8,
    pub names: Vec<String>,
    /// From a row of units under the header; empty if there is none.
    pub units: Vec<String>,
    pub time_column: usize,
    /// Where the time of day is, if the time column holds the date alone.
    pub clock_column: Option<usize>,
    /// What the time column's name says that it counts.
    pub time_unit: Option<TimeUnit>,
    /// The first rows of data.
    pub sample: Vec<StringRecord>,
}

impl<'a> Layout<'a> {
    pub fn find(text: &'a str, format: &Format) -> Result<Self> {
        let declared = text
            .trim_start_matches('"')
            .strip_prefix("sep=")
            .and_then(|rest| rest.chars().next());
        let delimiters = match format.delimiter.or(declared) {
            Some(own) if own.is_ascii() => vec![own as u8],
            Some(own) => return Err(error!("the delimiter `{own}` is not an ASCII character")),
            None => DELIMITERS.to_vec(),
        };
        delimiters.iter().find_map(|&delimiter| Self::with(text, delimiter, format)).ok_or_else(|| {
            let mut lines = text.lines().filter(|line| !line.trim().is_empty());
            let first = crate::base::words::excerpt(lines.next().unwrap_or_default(), 80);
            match lines.next() {
                None => error!("there are no rows of data under `{first}`"),
                Some(_) => {
                    error!("found no header over a column of times and a column of values; the file begins `{first}`")
                        .help("give it a first row such as `time,cpu`, or name the column with --time-column")
                }
            }
        })
    }

    /// Every row from the first of data on, with cells as they are written.
    pub fn visit_rows(&self, mut visit: impl FnMut(&StringRecord) -> Result<bool>) -> Result<()> {
        let first = self.sample[0].position().map_or(0, csv::Position::byte);
        let (mut rows, mut row) = (reader(self.text, self.delimiter), StringRecord::new());
        while rows
            .read_record(&mut row)
            .map_err(|cause| error!("{cause}"))?
        {
            if row
                .position()
                .is_some_and(|position| position.byte() >= first)
                && !is_blank(&row)
                && !visit(&row)?
            {
                break;
            }
        }
        Ok(())
    }

    /// The line on which a row begins. The reader's own count stops before blank lines and knows only `\n`.
    pub fn line_of(&self, row: &StringRecord) -> u64 {
        let after = self
            .text
            .get(row.position().map_or(0, csv::Position::byte) as usize..)
            .unwrap_or_default();
        let before = &self.text[..self.text.len() - after.trim_start_matches(['\r', '\n']).len()];
        1 + before
            .matches(if self.text.contains('\n') { '\n' } else { '\r' })
            .count() as u64
    }

    pub fn column(&self, name: &str) -> Option<usize> {
        self.names
            .iter()
            .position(|own| own.eq_ignore_ascii_case(name))
    }

    fn with(text: &'a str, delimiter: u8, format: &Format) -> Option<Self> {
        let records = reader(text, delimiter).into_records().map_while(Result::ok);
        let mut rows: Vec<StringRecord> = records
            .filter(|row| !is_blank(row))
            .take(SAMPLE_ROWS)
            .collect();
        let (header, time_column) =
            named_header(&rows, format).or_else(|| unnamed_header(&rows, format))?;
        let first_data =
            (header + 1..rows.len()).find(|&row| spelling(&rows[row], time_column).is_some())?;
        // What stands between the header and the first time is a second header or a row of units, never data.
        let is_data =
            |row: &StringRecord| row.len() > 1 && row.iter().any(|own| cell::is_number(clean(own)));
        let first_data = (header + 1..first_data)
            .find(|&row| is_data(&rows[row]))
            .unwrap_or(first_data);
        let sample = rows.split_off(first_data);
        let cells = |row: &StringRecord| {
            row.iter()
                .map(|own| clean(own).to_owned())
                .collect::<Vec<_>>()
        };
        let units = rows[header + 1..]
            .iter()
            .find(|row| row.len() == rows[header].len())
            .map(cells)
            .unwrap_or_default();
        let mut names = cells(&rows[header]);
        // Cloud Monitoring stacks one row for each label over the data.
        if let Some(top) = rows
            .iter()
            .position(|row| clean(&row[0]) == "TimeSeries ID")
        {
            let labels = |column| {
                rows[top + 1..]
                    .iter()
                    .filter_map(move |row| Some(format!("{}={}", &row[0], row.get(column)?)))
            };
            names = (0..names.len())
                .map(|column| labels(column).collect::<Vec<_>>().join(","))
                .collect();
        }
        let is_time_of_day =
            |column: &usize| spelling(&sample[0], *column) == Some(Spelling::TimeOfDay);
        let date_column = names
            .iter()
            .position(|name| name.eq_ignore_ascii_case("date"))
            .filter(|&own| own != time_column);
        let (time_column, clock_column) = match date_column.filter(|_| is_time_of_day(&time_column))
        {
            Some(date) => (date, Some(time_column)),
            None => (time_column, None),
        };
        let described = format!(
            "{} {}",
            names.get(time_column)?,
            units.get(time_column).map_or("", String::as_str)
        );
        Some(Self {
            text,
            delimiter,
            time_unit: unit_in(&described),
            names,
            units,
            time_column,
            clock_column,
            sample,
        })
    }
}

fn reader(text: &str, delimiter: u8) -> csv::Reader<&[u8]> {
    csv::ReaderBuilder::new()
        .has_headers(false)
        .flexible(true)
        .delimiter(delimiter)
        .from_reader(text.as_bytes())
}

/// Without the spaces around it, and the quotes that those hid from the CSV reader.
#[inline]
pub fn clean(cell: &str) -> &str {
    let cell = cell.trim();
    cell.strip_prefix('"')
        .and_then(|inner| inner.strip_suffix('"'))
        .unwrap_or(cell)
}

/// Empty, a comment, or a rule of dashes.
fn is_blank(row: &StringRecord) -> bool {
    let is_comment = row
        .get(0)
        .is_some_and(|first| first.starts_with('#') && time_rank(first).is_none());
    is_comment
        || row
            .as_slice()
            .chars()
            .all(|c| c.is_whitespace() || "-=:".contains(c))
}

fn spelling(row: &StringRecord, column: usize) -> Option<Spelling> {
    let text = clean(row.get(column).filter(|_| row.len() > 1)?);
    match TimeReader::UTC.read(text) {
        Ok((_, spelling)) => Some(spelling),
        Err(Unreadable::NotATime) => cell::is_number(text).then_some(Spelling::Elapsed),
        Err(_) => Some(Spelling::Local),
    }
}

fn words(name: &str) -> impl Iterator<Item = String> {
    name.split(|c: char| !c.is_alphanumeric())
        .filter(|word| !word.is_empty())
        .map(str::to_lowercase)
}

/// Lower is likelier. `Time (UTC)` and `timestamp_ms` count; `time_to_ready` does not.
fn time_rank(name: &str) -> Option<usize> {
    let is_qualifier = |word: &String| {
        ["utc", "gmt", "local", "s", "ms", "min", "h", "unix", "iso"].contains(&word.as_str())
    };
    let stem: String = words(name.split(['(', '[']).next()?)
        .filter(|word| !is_qualifier(word))
        .collect();
    let timed = ["seconds", "minutes", "hours"]
        .iter()
        .any(|unit| stem.strip_suffix(unit) == Some("time"));
    if timed {
        Some(0)
    } else {
        TIME_NAMES.split(' ').position(|known| known == stem)
    }
}

fn unit_in(name: &str) -> Option<TimeUnit> {
    words(name).find_map(|word| match word.as_str() {
        "ms" | "millis" | "milliseconds" => Some(TimeUnit::Milliseconds),
        "min" | "minute" | "minutes" => Some(TimeUnit::Minutes),
        "h" | "hour" | "hours" => Some(TimeUnit::Hours),
        _ => None,
    })
}

/// The last row before the data that names a time column. An earlier one is a title, such as `Date,2026-01-05`.
fn named_header(rows: &[StringRecord], format: &Format) -> Option<(usize, usize)> {
    let rank = |name: &str| match &format.time_column {
        Some(wanted) => wanted.eq_ignore_ascii_case(name).then_some(0),
        None => time_rank(name),
    };
    let mut found = None;
    for (index, row) in rows.iter().enumerate().filter(|(_, row)| row.len() > 1) {
        let best = row
            .iter()
            .enumerate()
            .filter_map(|(column, name)| Some((rank(clean(name))?, column)))
            .min();
        let is_units_row = found.is_some_and(|(header, _)| header + 1 == index)
            && best.is_some_and(|(rank, _)| rank > 10);
        match (best, found) {
            (Some((_, column)), _) if !is_units_row => found = Some((index, column)),
            (_, Some((_, column))) if spelling(row, column).is_some() => break,
            _ => {}
        }
    }
    found.filter(|&(header, column)| {
        rows[header + 1..]
            .iter()
            .any(|row| spelling(row, column).is_some())
    })
}

/// The row over the first of a column of dates, as CloudWatch writes it.
fn unnamed_header(rows: &[StringRecord], format: &Format) -> Option<(usize, usize)> {
    let last = rows
        .iter()
        .rev()
        .find(|row| row.len() > 1)
        .filter(|_| format.time_column.is_none())?;
    let is_date =
        |row: &StringRecord, column| spelling(row, column).is_some_and(Spelling::has_clock);
    // A large plain number may be bytes, so it passes for Unix time only in the first column.
    let is_dates = |&column: &usize| {
        let dates = rows
            .iter()
            .filter(|row| is_date(row, column) && (column == 0 || !cell::is_number(&row[column])));
        dates.count() * 4 > rows.len()
    };
    let column = (0..last.len()).find(is_dates)?;
    Some((
        rows.iter()
            .position(|row| is_date(row, column))?
            .checked_sub(1)?,
        column,
    ))
}
