//! The charts over time, as `page/report.js` reads them.

use serde::Serialize;
use serde_json::Value;

use super::explanations::Explanations;
use crate::base::document::number;
use crate::report::figure::{Event, Ink, Mark, Panel, Shape, XAxis, YAxis};
use crate::report::render::columns::extremes_by_column;
use crate::study::run::Run;

/// For charts that show no run, and so have no buckets of their own.
const DEFAULT_BUCKET_COUNT: f64 = 720.0;

#[derive(Serialize)]
pub struct Charts<'a> {
    #[serde(flatten)]
    buckets: Buckets,
    /// The Unix time at which the first bucket begins.
    epoch: Option<i64>,
    panels: Vec<Chart<'a>>,
    moments: Option<Explanations>,
}

/// Time in equal parts. A curve has one value in each.
#[derive(Clone, Copy, Serialize)]
struct Buckets {
    #[serde(rename = "bucket")]
    seconds: f64,
    count: usize,
}

#[derive(Serialize)]
struct Chart<'a> {
    title: &'a str,
    percent: bool,
    least_top: Value,
    /// When each overload begins and ends.
    shades: Vec<[Value; 2]>,
    events: &'a [Event],
    marks: Vec<Curve<'a>>,
}

#[derive(Serialize)]
struct Curve<'a> {
    label: &'a str,
    colour: String,
    dashed: bool,
    filled: bool,
    values: Vec<Value>,
    /// The other edge, if this is a band.
    lower: Option<Vec<Value>>,
}

impl<'a> Charts<'a> {
    /// All the panels share the first one's time axis. With a `run`, pointing at a chart explains its decisions.
    pub fn new(panels: &[&'a Panel], run: Option<&Run>) -> serde_json::Result<Option<Self>> {
        let Some(&XAxis::Time { end, epoch }) = panels.first().map(|panel| &panel.x) else {
            return Ok(None);
        };
        let seconds = run.map_or(end / DEFAULT_BUCKET_COUNT, |run| run.bucket.as_f64());
        let count = (end / seconds) as usize + 1;
        let buckets = Buckets { seconds, count };
        Ok(Some(Self {
            buckets,
            epoch,
            panels: panels.iter().map(|panel| buckets.chart(panel)).collect(),
            moments: run.map(Explanations::of).transpose()?,
        }))
    }
}

impl Buckets {
    fn chart(self, panel: &Panel) -> Chart<'_> {
        Chart {
            title: &panel.title,
            percent: panel.y == YAxis::Percent,
            least_top: number(round_up_to_four_digits(panel.least_top)),
            shades: self.shades(&panel.shades),
            events: &panel.events,
            marks: panel.marks.iter().map(|mark| self.curve(mark)).collect(),
        }
    }

    /// Overloads that are less than half a bucket apart become one.
    fn shades(self, overloads: &[(f64, f64)]) -> Vec<[Value; 2]> {
        let mut shades: Vec<[f64; 2]> = Vec::new();
        for &(from, to) in overloads {
            match shades.last_mut() {
                Some([_, end]) if from - *end < self.seconds / 2.0 => *end = to.ceil(),
                _ => shades.push([from.floor(), to.ceil()]),
            }
        }
        shades.into_iter().map(|ends| ends.map(number)).collect()
    }

    fn curve(self, mark: &Mark) -> Curve<'_> {
        let Ink(red, green, blue) = mark.ink;
        Curve {
            label: &mark.label,
            colour: format!("#{red:02x}{green:02x}{blue:02x}"),
            dashed: mark.shape == Shape::Dashed,
            filled: mark.shape == Shape::Area,
            values: self.peaks(&mark.points),
            lower: match &mark.shape {
                Shape::Band(lower) => Some(self.peaks(lower)),
                _ => None,
            },
        }
    }

    /// The highest value in each bucket. A constant is given once, and the script repeats it.
    fn peaks(self, points: &[(f64, f64)]) -> Vec<Value> {
        let mut columns = extremes_by_column(points, self.seconds, self.count);
        if points.len() == 1 {
            columns.truncate(1);
        }
        columns
            .iter()
            .map(|column| number(round_up_to_four_digits(column.highest)))
            .collect()
    }
}

/// Upwards, so that a peak is never drawn lower than it was.
fn round_up_to_four_digits(value: f64) -> f64 {
    let decimals = (3.0 - value.log10().floor()).clamp(0.0, 9.0);
    let scale = 10f64.powi(decimals as i32);
    (value * scale - 1e-6).ceil() / scale
}
