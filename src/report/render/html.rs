//! A report as one page that needs nothing else. Charts over time are drawn in the browser, so that they zoom.

use std::collections::HashMap;
use std::io::{self, Write};

use askama::Template;
use serde_json::{Value, json};

use super::picture;
use crate::base::document::number;
use crate::report::figure::{Figure, Mark, Panel, Shape, XAxis, YAxis, columns};
use crate::report::{Block, Report};
use crate::study::run::Run;

/// For charts that show no run, and so have no buckets of their own.
const PLAIN_BUCKETS: f64 = 720.0;
/// The explanations' share of the page.
const MOST_EXPLANATION_BYTES: usize = 3_000_000;

#[derive(Template)]
#[template(path = "report.html")]
struct Page<'a> {
    report: &'a Report<'a>,
    tone: String,
    /// The charts that are not over time, as SVG.
    drawings: Vec<String>,
    data: String,
}

pub fn write(report: &Report<'_>, out: &mut dyn Write) -> io::Result<()> {
    let panels = report.figures.iter().flat_map(|(_, figure)| &figure.panels);
    let (over_time, others): (Vec<&Panel>, Vec<_>) =
        panels.partition(|panel| matches!(panel.x, XAxis::Time { .. }));
    let draw = |panel: &Panel| {
        let width = if matches!(panel.x, XAxis::Categories(_)) {
            1100
        } else {
            680
        };
        picture::svg(
            &Figure {
                panels: vec![panel.clone()],
                ..Figure::default()
            },
            Some(width),
        )
    };
    let mut data = json!({"panels": []});
    if let Some(&XAxis::Time { end, epoch }) = over_time.first().map(|panel| &panel.x) {
        let bucket = report
            .explained
            .map_or(end / PLAIN_BUCKETS, |(run, _)| run.bucket.as_f64());
        let count = (end / bucket) as usize + 1;
        let panels: Vec<Value> = over_time
            .iter()
            .map(|panel| chart(panel, bucket, count))
            .collect();
        data = json!({"bucket": bucket, "count": count, "epoch": epoch, "panels": panels, "moments": report.explained.map(|(run, _)| moments(run))});
    }
    let page = Page {
        report,
        tone: format!("{:?}", report.tone).to_lowercase(),
        drawings: others.into_iter().map(draw).collect::<io::Result<_>>()?,
        // With no `<` in it, nothing in the data can end its script element.
        data: data.to_string().replace('<', "\\u003c"),
    };
    page.write_into(out)
}

fn chart(panel: &Panel, bucket: f64, count: usize) -> Value {
    let values = |points: &[(f64, f64)]| {
        // Four digits, rounded up, so that a peak is never drawn lower than it was.
        let shortened = |value: f64| {
            let scale = 10f64.powi((3.0 - value.log10().floor()).clamp(0.0, 9.0) as i32);
            number((value * scale - 1e-6).ceil() / scale)
        };
        let highs = columns(points, bucket, count)
            .into_iter()
            .map(|column| column.1);
        highs
            .take(if points.len() == 1 { 1 } else { count })
            .map(shortened)
            .collect::<Vec<_>>()
    };
    let mark = |Mark {
                    label,
                    ink,
                    shape,
                    points,
                }: &Mark| {
        let lower = if let Shape::Band(lower) = shape {
            Some(values(lower))
        } else {
            None
        };
        let colour = format!("#{:02x}{:02x}{:02x}", ink.0, ink.1, ink.2);
        json!({"label": label, "colour": colour, "dashed": *shape == Shape::Dashed, "filled": *shape == Shape::Area, "values": values(points), "lower": lower})
    };
    let mut shades: Vec<[f64; 2]> = Vec::new();
    for &(from, to) in &panel.shades {
        let joined = shades.pop_if(|last| from - last[1] < bucket / 2.0);
        shades.push([joined.map_or(from.floor(), |last| last[0]), to.ceil()]);
    }
    let shades: Vec<_> = shades.into_iter().map(|own| own.map(number)).collect();
    json!({"title": panel.title, "percent": panel.y == YAxis::Percent, "shades": shades, "marks": panel.marks.iter().map(mark).collect::<Vec<_>>()})
}

/// Explanations repeat their words and often whole lines, so each of those is stored once. A line is the number of
/// its wording, in which `#` stands for a figure, followed by the figures.
fn moments(run: &Run) -> Value {
    let mut stride = 1;
    loop {
        let (mut wordings, mut lines) = (Interned::default(), Interned::default());
        let mut seen: HashMap<(&str, &str), usize> = HashMap::new();
        let mut rows = Vec::new();
        for moment in run.moments.iter().step_by(stride) {
            let links = [("", moment.outcome.as_str())].into_iter().chain(
                moment
                    .chain
                    .iter()
                    .map(|(stage, text)| (stage.as_str(), text.as_str())),
            );
            let numbers = links.map(|link| {
                *seen
                    .entry(link)
                    .or_insert_with(|| lines.add(encode(link, &mut wordings)))
            });
            rows.push(
                [moment.now.0 as usize]
                    .into_iter()
                    .chain(numbers)
                    .collect::<Vec<_>>(),
            );
        }
        let moments = json!({"wordings": wordings.all, "lines": lines.all, "rows": rows});
        if moments.to_string().len() <= MOST_EXPLANATION_BYTES || rows.len() <= 1 {
            return moments;
        }
        stride += 1;
    }
}

fn encode((stage, text): (&str, &str), wordings: &mut Interned) -> String {
    let (mut wording, mut figures, mut is_in_figure) = (format!("{stage}\n"), String::new(), false);
    for c in text.chars() {
        let is_figure = c.is_ascii_digit() || c == '#' || (is_in_figure && c == '.');
        match (is_figure, is_in_figure) {
            (true, true) => figures.push(c),
            (true, false) => {
                wording.push('#');
                figures.extend([' ', c]);
            }
            (false, _) => wording.push(c),
        }
        is_in_figure = is_figure;
    }
    format!("{}{figures}", wordings.add(wording))
}

#[derive(Default)]
struct Interned {
    all: Vec<String>,
    numbers: HashMap<String, usize>,
}

impl Interned {
    fn add(&mut self, text: String) -> usize {
        *self.numbers.entry(text).or_insert_with_key(|text| {
            self.all.push(text.clone());
            self.all.len() - 1
        })
    }
}

impl Page<'_> {
    const SCRIPTS: [&'static str; 2] = [
        include_str!("../page/uplot.min.js"),
        include_str!("../page/report.js"),
    ];
    const STYLES: [&'static str; 2] = [
        include_str!("../page/uplot.min.css"),
        include_str!("../page/report.css"),
    ];

    /// The long tables stand beside the drawings, and all else comes before them.
    fn blocks(&self, beside_drawings: bool) -> Vec<&Block> {
        self.report
            .blocks
            .iter()
            .filter(|block| {
                matches!(block, Block::Table(table) if table.is_for_page_only) == beside_drawings
            })
            .collect()
    }
}
