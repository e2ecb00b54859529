//! CSV, written cell by cell.

use std::fmt::{Display, Write as _};
use std::io::{self, Write};

use serde::Serialize;
use serde_json::Value;

pub struct Csv<'a> {
    writer: csv::Writer<&'a mut dyn Write>,
    /// Reused, so that writing a cell allocates nothing.
    cell: String,
}

impl<'a> Csv<'a> {
    pub fn new<T: AsRef<str>>(
        out: &'a mut dyn Write,
        header: impl IntoIterator<Item = T>,
    ) -> io::Result<Self> {
        let mut csv = Self {
            writer: csv::Writer::from_writer(out),
            cell: String::new(),
        };
        for name in header {
            csv.text(name.as_ref())?;
        }
        csv.end_row()?;
        Ok(csv)
    }

    /// What a spreadsheet would take for a formula gets an apostrophe before it.
    pub fn text(&mut self, text: &str) -> io::Result<()> {
        let is_formula =
            text.starts_with(['=', '+', '-', '@', '\t', '\r']) && text.parse::<f64>().is_err();
        if is_formula {
            self.plain(format_args!("'{text}"))
        } else {
            self.plain(text)
        }
    }

    /// A number, or text of our own. Rust writes a whole float without a point, and others as short as is exact.
    pub fn plain(&mut self, value: impl Display) -> io::Result<()> {
        self.cell.clear();
        write!(self.cell, "{value}").map_err(io::Error::other)?;
        self.writer.write_field(&self.cell).map_err(io_error)
    }

    pub fn optional(&mut self, value: Option<impl Display>) -> io::Result<()> {
        match value {
            Some(value) => self.plain(value),
            None => self.plain(""),
        }
    }

    pub fn value(&mut self, value: &Value) -> io::Result<()> {
        match value {
            Value::Null => self.plain(""),
            Value::String(text) => self.text(text),
            Value::Number(number) if number.is_f64() => self.optional(number.as_f64()),
            other => self.plain(other),
        }
    }

    pub fn end_row(&mut self) -> io::Result<()> {
        self.writer.write_record([""; 0]).map_err(io_error)
    }

    pub fn finish(mut self) -> io::Result<()> {
        self.writer.flush()
    }
}

/// The crate's own conversion would hide a closed pipe.
fn io_error(error: csv::Error) -> io::Error {
    match error.kind() {
        csv::ErrorKind::Io(cause) => io::Error::new(cause.kind(), error),
        _ => error.into(),
    }
}

/// Structs or maps as rows. Their keys are the columns, in the order in which they first come.
pub fn write_objects(out: &mut dyn Write, rows: &[impl Serialize]) -> io::Result<()> {
    let rows: Vec<Value> = rows
        .iter()
        .map(serde_json::to_value)
        .collect::<Result<_, _>>()?;
    let mut columns: Vec<&String> = Vec::new();
    for row in rows.iter().filter_map(Value::as_object) {
        for key in row.keys() {
            if !columns.contains(&key) {
                columns.push(key);
            }
        }
    }
    let mut csv = Csv::new(out, &columns)?;
    for row in &rows {
        for column in &columns {
            csv.value(&row[column])?;
        }
        csv.end_row()?;
    }
    csv.finish()
}
