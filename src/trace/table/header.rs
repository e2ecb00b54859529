//! Finds the header among a table's first rows, by the column that holds the time.

use csv::StringRecord;

use super::cell;
use super::row::{clean, clean_cells};
use crate::trace::TimeUnit;
use crate::trace::time::{Spelling, TimeReader, Unreadable};

/// Names of a time column, the likeliest first.
const TIME_NAMES: &str =
    "time timestamp datetime date timegenerated eventtime ts t epoch unixtime elapsedseconds";
/// Less likely names, which may also be the unit that is written under a time column's name.
const UNIT_NAMES: &str = "elapsed seconds second sec minutes minute hours hour";
/// Words that may stand beside the name of a time column.
const QUALIFIERS: [&str; 9] = ["utc", "gmt", "local", "s", "ms", "min", "h", "unix", "iso"];

/// Where the header is, and which of its columns holds the time.
#[derive(Debug, Clone, Copy)]
pub struct Header {
    pub row: usize,
    pub time_column: usize,
}

/// How likely a name is to be that of the time column: the least is the likeliest.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Rank {
    Name(usize),
    Unit(usize),
}

impl Header {
    /// `time_name` is the time column's name, if the user gave it.
    pub fn find(rows: &[StringRecord], time_name: Option<&str>) -> Option<Self> {
        match time_name {
            Some(wanted) => Self::by_name(rows, |name| {
                wanted.eq_ignore_ascii_case(name).then_some(Rank::Name(0))
            }),
            None => Self::by_name(rows, rank_as_time).or_else(|| Self::above_dates(rows)),
        }
    }

    /// The last row before the data that names a time column.
    /// An earlier one is a title, such as `Date,2026-01-05`.
    fn by_name(rows: &[StringRecord], rank: impl Fn(&str) -> Option<Rank>) -> Option<Self> {
        let mut found: Option<Self> = None;
        for (index, row) in rows.iter().enumerate().filter(|(_, row)| row.len() > 1) {
            let likeliest = row
                .iter()
                .enumerate()
                .filter_map(|(column, name)| Some((rank(clean(name))?, column)))
                .min();
            let is_under_header = found.is_some_and(|header| header.row + 1 == index);
            let is_units_row = is_under_header && matches!(likeliest, Some((Rank::Unit(_), _)));
            if let Some((_, time_column)) = likeliest
                && !is_units_row
            {
                found = Some(Self {
                    row: index,
                    time_column,
                });
            } else if found.is_some_and(|header| header.has_time(row)) {
                break;
            }
        }
        let header = found?;
        let has_data = rows[header.row + 1..]
            .iter()
            .any(|row| header.has_time(row));
        has_data.then_some(header)
    }

    /// The row above a column of dates, whose name says nothing of time, as CloudWatch writes it.
    fn above_dates(rows: &[StringRecord]) -> Option<Self> {
        let width = rows.iter().rfind(|row| row.len() > 1)?.len();
        let is_date =
            |row: &StringRecord, column| spelling(row, column).is_some_and(Spelling::has_clock);
        let time_column = (0..width).find(|&column| {
            // A large plain number may be bytes, so it is Unix time only in the first column.
            let dates = rows
                .iter()
                .filter(|row| is_date(row, column))
                .filter(|row| column == 0 || !cell::is_number(&row[column]));
            dates.count() * 4 > rows.len()
        })?;
        let first_date = rows.iter().position(|row| is_date(row, time_column))?;
        Some(Self {
            row: first_date.checked_sub(1)?,
            time_column,
        })
    }

    fn has_time(self, row: &StringRecord) -> bool {
        spelling(row, self.time_column).is_some()
    }

    /// The first row with a time or a number. Rows before it are a second header, or units.
    pub fn first_data_row(self, rows: &[StringRecord]) -> Option<usize> {
        let has_number =
            |row: &StringRecord| row.len() > 1 && row.iter().map(clean).any(cell::is_number);
        let first_time = (self.row + 1..rows.len()).find(|&index| self.has_time(&rows[index]))?;
        let first_number = (self.row + 1..first_time).find(|&index| has_number(&rows[index]));
        Some(first_number.unwrap_or(first_time))
    }

    /// The name of each column, from the rows above the data.
    pub fn names(self, above_data: &[StringRecord]) -> Vec<String> {
        let header = &above_data[self.row];
        // Cloud Monitoring stacks one row for each label over the data, under this one.
        let Some(top) = above_data
            .iter()
            .position(|row| clean(&row[0]) == "TimeSeries ID")
        else {
            return clean_cells(header);
        };
        let name_from_labels = |column| {
            let labels: Vec<_> = above_data[top + 1..]
                .iter()
                .filter_map(|row| Some(format!("{}={}", &row[0], row.get(column)?)))
                .collect();
            labels.join(",")
        };
        (0..header.len()).map(name_from_labels).collect()
    }

    /// The unit of each column, from a row between the header and the data. Empty if there is none.
    pub fn units(self, above_data: &[StringRecord]) -> Vec<String> {
        let width = above_data[self.row].len();
        let units = above_data[self.row + 1..]
            .iter()
            .find(|row| row.len() == width);
        units.map(clean_cells).unwrap_or_default()
    }
}

/// How the time in a cell is written, if it may be a time once the table's dialect is known.
pub fn spelling(row: &StringRecord, column: usize) -> Option<Spelling> {
    if row.len() < 2 {
        return None;
    }
    let text = clean(row.get(column)?);
    match TimeReader::UTC.read(text) {
        Ok((_, spelling)) => Some(spelling),
        Err(Unreadable::NotATime) => cell::is_number(text).then_some(Spelling::Elapsed),
        Err(Unreadable::Ambiguous | Unreadable::UnknownZone) => Some(Spelling::Local),
    }
}

pub fn is_time_name(name: &str) -> bool {
    rank_as_time(name).is_some()
}

/// `Time (UTC)` and `timestamp_ms` name a time column; `time_to_ready` does not.
fn rank_as_time(name: &str) -> Option<Rank> {
    let before_brackets = name.split(['(', '[']).next()?;
    let stem: String = lowercase_words(before_brackets)
        .filter(|word| !QUALIFIERS.contains(&word.as_str()))
        .collect();
    if matches!(stem.as_str(), "timeseconds" | "timeminutes" | "timehours") {
        return Some(Rank::Name(0));
    }
    let position_in = |names: &str| names.split(' ').position(|known| known == stem);
    position_in(TIME_NAMES)
        .map(Rank::Name)
        .or_else(|| position_in(UNIT_NAMES).map(Rank::Unit))
}

/// The unit that a time column's heading names, as `time (ms)` does.
pub fn time_unit_in(heading: &str) -> Option<TimeUnit> {
    lowercase_words(heading).find_map(|word| match word.as_str() {
        "ms" | "millis" | "milliseconds" => Some(TimeUnit::Milliseconds),
        "min" | "minute" | "minutes" => Some(TimeUnit::Minutes),
        "h" | "hour" | "hours" => Some(TimeUnit::Hours),
        _ => None,
    })
}

fn lowercase_words(name: &str) -> impl Iterator<Item = String> {
    name.split(|c: char| !c.is_alphanumeric())
        .filter(|word| !word.is_empty())
        .map(str::to_lowercase)
}
