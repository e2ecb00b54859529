//! `sweep.csv`: a row for each configuration.

use std::collections::BTreeSet;
use std::io::{self, Write};

use super::point::meets_objectives;
use crate::report::render::csv::Csv;
use crate::sim::Score;
use crate::study::sweep::Sweep;

pub fn write(sweep: &Sweep, out: &mut dyn Write) -> io::Result<()> {
    let grid = &sweep.results.grid;
    let front: BTreeSet<_> = sweep.front.iter().collect();
    let mut columns = Score::ALL.to_vec();
    columns.retain(|&score| !score.is_opt_in() || sweep.results.have(score));
    let header = grid
        .axes
        .iter()
        .map(|axis| axis.key.as_str())
        .chain(columns.iter().map(|score| score.name()))
        .chain(["meets_objectives", "pareto", "cost"]);
    let mut csv = Csv::new(out, header)?;
    for (configuration, scores) in sweep.results.iter() {
        for (axis, position) in grid.axes.iter().zip(grid.choice(configuration)) {
            csv.value(&axis.values[position])?;
        }
        for &score in &columns {
            csv.number(scores.get(score))?;
        }
        csv.optional(meets_objectives(sweep, scores))?;
        csv.plain(front.contains(&configuration))?;
        csv.number(sweep.costs.money(configuration, scores))?;
        csv.end_row()?;
    }
    csv.finish()
}
