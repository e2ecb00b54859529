//! The data in a panel. A curve over time is drawn one column of pixels at a time, from its lowest to its highest
//! value there, so that no spike is lost however long the run.

use std::collections::BTreeSet;
use std::io;

use super::axes::Axes;
use super::canvas::{Canvas, Pixel, Rectangle};
use crate::report::figure::{Ink, Mark, Shape};
use crate::report::render::columns::{Extremes, extremes_by_column};

const DASH_PERIOD: usize = 12;
const DASH_LENGTH: usize = 7;
/// Dots that fall in one square of this size are drawn as one, since a sweep can have millions.
const DOT_GRID: i32 = 3;
/// The share of a category's width that its bars take.
const BARS_WIDTH: f64 = 0.8;

/// What is inked in one column of pixels.
#[derive(Debug, Clone, Copy, PartialEq)]
struct Span {
    top: i32,
    bottom: i32,
}

pub fn draw(canvas: &dyn Canvas, axes: &Axes<'_>, mark: &Mark) -> io::Result<()> {
    let pen = Pen {
        canvas,
        axes,
        ink: mark.ink,
    };
    let points = &mark.points;
    match &mark.shape {
        Shape::Steps => pen.fill_columns(&pen.stroke(points, 2), 1.0),
        Shape::Dashed => pen.dashed(points),
        Shape::Area => pen.area(points),
        Shape::Band(lower) => pen.band(points, lower),
        Shape::Line => pen.line(points),
        Shape::Dots { radius } => pen.dots(points, *radius),
        Shape::Bars { slot, of } => pen.bars(points, *slot, *of),
        Shape::Cells(_) => unreachable!("a table is drawn without axes"),
    }
}

struct Pen<'a> {
    canvas: &'a dyn Canvas,
    axes: &'a Axes<'a>,
    ink: Ink,
}

impl Pen<'_> {
    fn dashed(&self, points: &[(f64, f64)]) -> io::Result<()> {
        let mut spans = self.stroke(points, 2);
        for (column, span) in spans.iter_mut().enumerate() {
            if column % DASH_PERIOD >= DASH_LENGTH {
                *span = None;
            }
        }
        self.fill_columns(&spans, 1.0)
    }

    fn area(&self, points: &[(f64, f64)]) -> io::Result<()> {
        let outline = self.stroke(points, 1);
        let mut inside = outline.clone();
        for span in inside.iter_mut().flatten() {
            span.bottom = self.axes.plot.bottom;
        }
        self.fill_columns(&inside, 0.22)?;
        self.fill_columns(&outline, 1.0)
    }

    fn band(&self, upper: &[(f64, f64)], lower: &[(f64, f64)]) -> io::Result<()> {
        let mut spans = Vec::new();
        for (upper, lower) in self.columns(upper).iter().zip(self.columns(lower)) {
            spans.push(Some(Span {
                top: self.axes.y(upper.highest),
                bottom: self.axes.y(lower.lowest),
            }));
        }
        self.fill_columns(&spans, 0.25)
    }

    fn line(&self, points: &[(f64, f64)]) -> io::Result<()> {
        let pixels: Vec<Pixel> = self.pixels(points).collect();
        self.canvas.line(&pixels, self.ink)?;
        for pixel in pixels {
            self.canvas.dot(pixel, 4, self.ink)?;
        }
        Ok(())
    }

    fn dots(&self, points: &[(f64, f64)], radius: i32) -> io::Result<()> {
        let corners: BTreeSet<Pixel> = self
            .pixels(points)
            .map(|(x, y)| (x - x % DOT_GRID, y - y % DOT_GRID))
            .collect();
        for (x, y) in corners {
            if radius < DOT_GRID {
                let square = Rectangle::new((x, y), DOT_GRID, DOT_GRID);
                self.canvas.fill(square, self.ink)?;
            } else {
                self.canvas.dot((x + 1, y + 1), radius, self.ink)?;
            }
        }
        Ok(())
    }

    fn bars(&self, points: &[(f64, f64)], slot: usize, slot_count: usize) -> io::Result<()> {
        for &(category, value) in points {
            let left_of = |slot: usize| {
                let offset = BARS_WIDTH * slot as f64 / slot_count as f64;
                self.axes.x(category - BARS_WIDTH / 2.0 + offset)
            };
            let left = left_of(slot);
            let bar = Rectangle {
                left,
                right: (left_of(slot + 1) - 1).max(left + 1),
                top: self.axes.y(value),
                bottom: self.axes.plot.bottom,
            };
            self.canvas.fill(bar, self.ink)?;
        }
        Ok(())
    }

    fn pixels(&self, points: &[(f64, f64)]) -> impl Iterator<Item = Pixel> {
        points
            .iter()
            .map(|&(x, y)| (self.axes.x(x), self.axes.y(y)))
    }

    fn columns(&self, points: &[(f64, f64)]) -> Vec<Extremes> {
        let count = self.axes.plot.width() as usize;
        extremes_by_column(points, self.axes.x_max / count as f64, count)
    }

    /// The line of a curve, with a gap wherever it has no value.
    fn stroke(&self, points: &[(f64, f64)], thickness: i32) -> Vec<Option<Span>> {
        let columns = self.columns(points);
        let mut spans = vec![None; columns.len()];
        for (index, column) in columns.iter().enumerate() {
            if column.is_empty() {
                continue;
            }
            // Reaching to the column before keeps the line unbroken.
            let before = columns[index.saturating_sub(1)];
            let highest = column.highest.max(before.lowest);
            let lowest = column.lowest.min(before.highest);
            spans[index] = Some(Span {
                top: self.axes.y(highest) - 1,
                bottom: self.axes.y(lowest) - 1 + thickness,
            });
        }
        spans
    }

    /// Neighbours that are alike become one rectangle, which keeps an SVG small.
    fn fill_columns(&self, spans: &[Option<Span>], opacity: f64) -> io::Result<()> {
        let mut left = self.axes.plot.left;
        for alike in spans.chunk_by(PartialEq::eq) {
            let width = alike.len() as i32;
            if let Some(Span { top, bottom }) = alike[0] {
                let rectangle = Rectangle::new((left, top), width, bottom - top);
                self.canvas.tint(rectangle, self.ink, opacity)?;
            }
            left += width;
        }
        Ok(())
    }
}
