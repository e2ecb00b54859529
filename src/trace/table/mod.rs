//! The one reader for tables, wide or long, whichever tool or person saved them.
//!
//! The first rows give the [`Layout`]: the delimiter, the header and the time column. The
//! [`Dialect`] is how times and numbers are written. With both, the rows become series.

mod cell;
mod columns;
mod dialect;
mod header;
mod labels;
mod layout;
mod load_test;
mod row;
mod unit;

use self::columns::Columns;
use self::dialect::Dialect;
use self::layout::Layout;
use self::load_test::Tool;
use super::{Format, Trace};
use crate::base::error::{Result, error};
use crate::base::source::Source;
use crate::base::words;

pub fn read(source: &Source, format: &Format) -> Result<Trace> {
    let layout = Layout::find(&source.text, format)?;
    let mut dialect = Dialect::new(&layout, &source.name, format)?;
    let series = if let Some(tool) = Tool::recognise(&layout) {
        load_test::read(tool, &mut dialect)?
    } else {
        let columns = Columns::classify(&layout);
        // Between commas, only a quoted cell can hold a decimal comma.
        if format.decimal.is_none() && (layout.delimiter != b',' || source.text.contains('"')) {
            dialect.find_decimal(&columns.values)?;
        }
        columns.read(&mut dialect)?
    };
    if series.is_empty() {
        return Err(error!(
            "no column holds numbers: {}",
            words::list(&layout.names)
        ));
    }
    Ok(Trace {
        file: source.name.clone(),
        series,
        has_clock: dialect.has_clock(),
        notes: dialect.notes,
    })
}
