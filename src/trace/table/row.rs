//! Rows and cells as text.

use csv::StringRecord;

pub fn reader(text: &str, delimiter: u8) -> csv::Reader<&[u8]> {
    csv::ReaderBuilder::new()
        .has_headers(false)
        .flexible(true)
        .delimiter(delimiter)
        .from_reader(text.as_bytes())
}

/// A cell without the spaces around it, and without the quotes that those hid from the CSV reader.
#[inline]
pub fn clean(cell: &str) -> &str {
    let is_plain = |end: Option<&u8>| end.is_some_and(u8::is_ascii_alphanumeric);
    if is_plain(cell.as_bytes().first()) && is_plain(cell.as_bytes().last()) {
        return cell;
    }
    let cell = cell.trim();
    cell.strip_prefix('"')
        .and_then(|inner| inner.strip_suffix('"'))
        .unwrap_or(cell)
}

/// The clean text of a cell, which is empty if the row is too short to have it.
#[inline]
pub fn text_at(row: &StringRecord, column: usize) -> &str {
    clean(row.get(column).unwrap_or_default())
}

pub fn clean_cells(row: &StringRecord) -> Vec<String> {
    row.iter().map(|cell| clean(cell).to_owned()).collect()
}
