//! A report as one page that needs nothing else. Charts over time are drawn in the browser, so that they zoom.

mod charts;
mod explanations;

use std::io::{self, Write};

use askama::Template;

use self::charts::Charts;
use super::picture;
use crate::report::figure::{Figure, Panel, XAxis};
use crate::report::{Block, Report, Tone};

#[derive(Template)]
#[template(path = "report.html")]
struct Page<'a> {
    report: &'a Report<'a>,
    /// The panels that are not over time.
    drawings: Vec<Drawing>,
    /// The panels over time, as JSON for the page's script.
    data: String,
}

struct Drawing {
    svg: String,
    /// Nothing stands beside it, since its text would be too small in half the width.
    is_wide: bool,
}

pub fn write(report: &Report<'_>, out: &mut dyn Write) -> io::Result<()> {
    let mut over_time = Vec::new();
    let mut drawings = Vec::new();
    for panel in report.figures.iter().flat_map(|(_, figure)| &figure.panels) {
        match panel.x {
            XAxis::Time { .. } => over_time.push(panel),
            XAxis::Categories(_) if panel.is_table() => drawings.push(drawing(panel, 1400)?),
            XAxis::Categories(_) => drawings.push(drawing(panel, 1100)?),
            XAxis::Number(_) => drawings.push(drawing(panel, 680)?),
        }
    }
    let run = report.explained.map(|(run, _)| run);
    let data = match Charts::new(&over_time, run)? {
        Some(charts) => serde_json::to_string(&charts)?,
        None => r#"{"panels":[]}"#.to_owned(),
    };
    let page = Page {
        report,
        drawings,
        // With no `<` in it, nothing in the data can end its script element.
        data: data.replace('<', "\\u003c"),
    };
    page.write_into(out)
}

fn drawing(panel: &Panel, width: i32) -> io::Result<Drawing> {
    let figure = Figure {
        panels: vec![panel.clone()],
        ..Figure::default()
    };
    Ok(Drawing {
        svg: picture::svg(&figure, Some(width))?,
        is_wide: panel.is_table(),
    })
}

impl Page<'_> {
    const SCRIPTS: [&'static str; 2] = [
        include_str!("../../page/uplot.min.js"),
        include_str!("../../page/report.js"),
    ];
    const STYLES: [&'static str; 2] = [
        include_str!("../../page/uplot.min.css"),
        include_str!("../../page/report.css"),
    ];

    fn verdict_class(&self) -> &'static str {
        match self.report.tone {
            Tone::Plain => "plain",
            Tone::Good => "good",
            Tone::Doubtful => "doubtful",
            Tone::Bad => "bad",
        }
    }

    /// What comes before the drawings: the same blocks as in a terminal.
    fn opening_blocks(&self) -> impl Iterator<Item = &Block> {
        let blocks = self.report.blocks.iter();
        blocks.filter(|block| !block.is_for_page_only())
    }

    /// What stands beside the drawings.
    fn long_tables(&self) -> impl Iterator<Item = &Block> {
        let blocks = self.report.blocks.iter();
        blocks.filter(|block| block.is_for_page_only())
    }
}
