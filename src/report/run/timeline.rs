//! `timeline.csv`: a row for each reconcile.

use std::fmt::Display;
use std::io::{self, Write};

use crate::report::render::csv::Csv;
use crate::study::run::Run;
use crate::study::run::rows::{self, RowWriter};

pub fn write(run: &Run, out: &mut dyn Write) -> io::Result<()> {
    let mut csv = Csv::new(out, rows::header(&run.scenario))?;
    rows::replay(&run.scenario, &run.timeline, &mut csv)?;
    csv.finish()
}

impl RowWriter for Csv<'_> {
    fn value(&mut self, value: impl Display) -> io::Result<()> {
        self.plain(value)
    }

    fn optional(&mut self, value: Option<impl Display>) -> io::Result<()> {
        Csv::optional(self, value)
    }

    fn end_row(&mut self) -> io::Result<()> {
        Csv::end_row(self)
    }
}
