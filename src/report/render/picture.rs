//! A figure as PNG or SVG. A curve over time is drawn one pixel column at a time, from its lowest to its highest
//! value there, so that no spike is lost however long the run.

use std::collections::BTreeSet;
use std::io::{self, Write};
use std::sync::Once;

use plotters::coord::Shift;
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};

use super::{printable, ticks};
use crate::base::words::excerpt;
use crate::report::figure::{Figure, Ink, Mark, Panel, Shape, XAxis, YAxis, columns};

const WIDTH: i32 = 1400;
const HEADING: i32 = 76;
const LEFT: i32 = 76;
const RIGHT: i32 = 50;
const TEXT: Ink = Ink(30, 36, 44);
const FAINT: Ink = Ink(95, 103, 114);
const GRID: Ink = Ink(230, 233, 237);

type Drawn = io::Result<()>;

pub fn png(figure: &Figure, out: &mut dyn Write) -> io::Result<()> {
    let size = size(figure, WIDTH);
    let mut pixels = vec![255; (size.0 * size.1 * 3) as usize];
    draw(
        &BitMapBackend::with_buffer(&mut pixels, size).into_drawing_area(),
        figure,
    )?;
    let mut encoder = png::Encoder::new(out, size.0, size.1);
    encoder.set_color(png::ColorType::Rgb);
    encoder.set_compression(png::Compression::Fast);
    encoder.set_filter(png::Filter::Up);
    Ok(encoder.write_header()?.write_image_data(&pixels)?)
}

pub fn svg(figure: &Figure, width: Option<i32>) -> io::Result<String> {
    let mut text = String::new();
    draw(
        &SVGBackend::with_string(&mut text, size(figure, width.unwrap_or(WIDTH)))
            .into_drawing_area(),
        figure,
    )?;
    Ok(text)
}

/// The heights of a figure's heading and of each panel.
fn heights(figure: &Figure, width: i32) -> (i32, i32) {
    let panel = match figure.panels.len() {
        1 => (width / 2).max(440),
        2 => 360,
        _ => 270,
    };
    (if figure.title.is_empty() { 0 } else { HEADING }, panel)
}

fn size(figure: &Figure, width: i32) -> (u32, u32) {
    let (heading, panel) = heights(figure, width);
    (
        width as u32,
        (heading + panel * figure.panels.len() as i32 + 10) as u32,
    )
}

fn draw<B: DrawingBackend>(area: &DrawingArea<B, Shift>, figure: &Figure) -> Drawn {
    static FONT: Once = Once::new();
    // The font is built in, and a failure to read it shows when the first text is drawn.
    FONT.call_once(|| {
        drop(plotters::style::register_font(
            "sans-serif",
            FontStyle::Normal,
            dejavu::sans::regular(),
        ))
    });
    let (canvas, width) = (Canvas(area), area.dim_in_pixel().0 as i32);
    let (heading, height) = heights(figure, width);
    done(area.fill(&WHITE))?;
    canvas.text(
        &excerpt(&figure.title, 95),
        (LEFT, 28),
        27,
        TEXT,
        HPos::Left,
    )?;
    canvas.text(
        &excerpt(&figure.subtitle, 160),
        (LEFT, 58),
        17,
        FAINT,
        HPos::Left,
    )?;
    for (panel, index) in figure.panels.iter().zip(0..) {
        Plot::new(&canvas, panel, width, heading + index * height, height)?.draw()?;
    }
    done(area.present())
}

fn done<T, E: std::fmt::Display>(result: Result<T, E>) -> io::Result<T> {
    result.map_err(|cause| io::Error::other(cause.to_string()))
}

fn colour(ink: Ink) -> RGBColor {
    RGBColor(ink.0, ink.1, ink.2)
}

struct Canvas<'a, B: DrawingBackend>(&'a DrawingArea<B, Shift>);

impl<B: DrawingBackend> Canvas<'_, B> {
    fn text(&self, text: &str, at: (i32, i32), size: i32, ink: Ink, align: HPos) -> Drawn {
        let style = ("sans-serif", size)
            .into_font()
            .color(&colour(ink))
            .pos(Pos::new(align, VPos::Center));
        done(self.0.draw_text(&printable(text), &style, at))
    }

    fn text_width(&self, text: &str, size: i32) -> io::Result<i32> {
        Ok(done(
            self.0
                .estimate_text_size(&printable(text), &("sans-serif", size).into_font().into()),
        )?
        .0 as i32)
    }

    /// From the first corner up to, and without, the second.
    fn fill(
        &self,
        (left, top): (i32, i32),
        (right, bottom): (i32, i32),
        ink: Ink,
        opacity: f64,
    ) -> Drawn {
        let style = colour(ink).mix(opacity).filled();
        if left < right && top < bottom {
            done(
                self.0
                    .draw(&Rectangle::new([(left, top), (right, bottom)], style)),
            )
        } else {
            Ok(())
        }
    }

    fn dot(&self, at: (i32, i32), radius: i32, ink: Ink) -> Drawn {
        done(self.0.draw(&Circle::new(at, radius, colour(ink).filled())))
    }
}

struct Plot<'a, B: DrawingBackend> {
    canvas: &'a Canvas<'a, B>,
    panel: &'a Panel,
    right: i32,
    top: i32,
    bottom: i32,
    x_range: (f64, f64),
    y_top: f64,
}

impl<'a, B: DrawingBackend> Plot<'a, B> {
    /// Draws the title and the legend, and leaves the rest of the room for the plot.
    fn new(
        canvas: &'a Canvas<'a, B>,
        panel: &'a Panel,
        width: i32,
        top: i32,
        height: i32,
    ) -> io::Result<Self> {
        let points = || {
            panel
                .marks
                .iter()
                .flat_map(|mark| &mark.points)
                .filter(|point| point.1.is_finite())
        };
        let highest = points().map(|point| point.1).fold(0.0, f64::max);
        let x_range = match &panel.x {
            XAxis::Time { end, .. } => (0.0, *end),
            XAxis::Categories(names) => (-0.5, names.len() as f64 - 0.5),
            XAxis::Number(_) => {
                let (low, high) = points().fold((f64::MAX, 0.0f64), |(low, high), point| {
                    (low.min(point.0), high.max(point.0))
                });
                let margin = if low < high {
                    (high - low) * 0.04
                } else {
                    high.max(1.0) * 0.1
                };
                (low.min(high) - margin, high + margin)
            }
        };
        let y_top = if highest > 0.0 {
            highest
                * if panel.y == YAxis::Duration {
                    1.5
                } else {
                    1.06
                }
        } else {
            1.0
        };
        let (title, right) = (excerpt(&panel.title, 80), width - RIGHT);
        canvas.text(&title, (LEFT, top + 20), 18, TEXT, HPos::Left)?;
        let (mut x, mut y) = (LEFT + canvas.text_width(&title, 18)? + 30, top + 20);
        let overload = (!panel.shades.is_empty())
            .then(|| Mark::new("overload", Ink::RED, Shape::Area, Vec::new()));
        for mark in panel
            .marks
            .iter()
            .chain(&overload)
            .filter(|mark| !mark.label.is_empty())
            .take(16)
        {
            let label = excerpt(&mark.label, 130);
            let length = 26 + canvas.text_width(&label, 15)?;
            if x + length > right {
                (x, y) = (LEFT, y + 20);
            }
            match mark.shape {
                Shape::Area | Shape::Band(_) => {
                    canvas.fill((x, y - 6), (x + 20, y + 6), mark.ink, 0.35)?
                }
                Shape::Bars { .. } => canvas.fill((x, y - 6), (x + 20, y + 6), mark.ink, 1.0)?,
                Shape::Dots { radius } => canvas.dot((x + 10, y), radius.max(3), mark.ink)?,
                Shape::Dashed => [0, 12].into_iter().try_for_each(|at| {
                    canvas.fill((x + at, y - 1), (x + at + 8, y + 1), mark.ink, 1.0)
                })?,
                Shape::Steps | Shape::Line => {
                    canvas.fill((x, y - 1), (x + 20, y + 2), mark.ink, 1.0)?
                }
            }
            canvas.text(&label, (x + 26, y), 15, FAINT, HPos::Left)?;
            x += length + 20;
        }
        let footer = if matches!(panel.x, XAxis::Number(_)) {
            48
        } else {
            28
        };
        Ok(Self {
            canvas,
            panel,
            right,
            top: y + 18,
            bottom: top + height - footer,
            x_range,
            y_top,
        })
    }

    fn x(&self, value: f64) -> i32 {
        LEFT + (f64::from(self.right - LEFT) * (value - self.x_range.0)
            / (self.x_range.1 - self.x_range.0)) as i32
    }

    fn y(&self, value: f64) -> i32 {
        let scale = |value: f64| {
            if self.panel.y == YAxis::Duration {
                (value / 5.0).ln_1p()
            } else {
                value
            }
        };
        self.bottom
            - (f64::from(self.bottom - self.top)
                * (scale(value) / scale(self.y_top)).clamp(0.0, 1.0))
            .round() as i32
    }

    fn draw(&self) -> Drawn {
        self.draw_axes()?;
        let mut shaded_to = LEFT;
        for &(from, to) in &self.panel.shades {
            let (left, right) = (
                self.x(from).max(shaded_to),
                self.x(to).max(self.x(from) + 2).min(self.right),
            );
            self.canvas
                .fill((left, self.top), (right, self.bottom), Ink::RED, 0.3)?;
            shaded_to = right.max(shaded_to);
        }
        self.panel
            .marks
            .iter()
            .try_for_each(|mark| self.draw_mark(mark))
    }

    fn draw_axes(&self) -> Drawn {
        let (canvas, room) = (self.canvas, (self.right - LEFT) as usize);
        for (value, label) in ticks::vertical(self.panel.y, self.y_top) {
            canvas.fill(
                (LEFT, self.y(value)),
                (self.right, self.y(value) + 1),
                GRID,
                1.0,
            )?;
            canvas.text(&label, (LEFT - 8, self.y(value)), 15, FAINT, HPos::Right)?;
        }
        let labels = match &self.panel.x {
            XAxis::Time { end, epoch } => ticks::times(*end, *epoch, room / 100),
            XAxis::Number(title) => {
                canvas.text(
                    title,
                    ((LEFT + self.right) / 2, self.bottom + 38),
                    16,
                    FAINT,
                    HPos::Center,
                )?;
                ticks::numbers(self.x_range.0, self.x_range.1, room / 90)
            }
            XAxis::Categories(names) => names
                .iter()
                .zip(0..)
                .map(|(name, at)| {
                    (
                        f64::from(at),
                        excerpt(name, (room / names.len() / 8).max(3)),
                    )
                })
                .collect(),
        };
        for (value, label) in labels {
            if !matches!(self.panel.x, XAxis::Categories(_)) {
                canvas.fill(
                    (self.x(value), self.top),
                    (self.x(value) + 1, self.bottom + 4),
                    GRID,
                    1.0,
                )?;
            }
            canvas.text(
                &label,
                (self.x(value), self.bottom + 15),
                15,
                FAINT,
                HPos::Center,
            )?;
        }
        canvas.fill(
            (LEFT, self.bottom),
            (self.right, self.bottom + 1),
            Ink::GREY,
            1.0,
        )
    }

    fn draw_mark(&self, mark: &Mark) -> Drawn {
        let count = (self.right - LEFT) as usize;
        let of = |points: &[(f64, f64)]| columns(points, self.x_range.1 / count as f64, count);
        let at = |point: &(f64, f64)| (self.x(point.0), self.y(point.1));
        let stroke = |thickness: i32| {
            let own = of(&mark.points);
            // Reaching to the column before keeps the line unbroken.
            let joined = own
                .iter()
                .zip(own[..1].iter().chain(&own))
                .map(|(own, before)| (own.0.min(before.1), own.1.max(before.0), own.1));
            joined
                .map(|(low, high, own)| {
                    (!own.is_nan()).then(|| (self.y(high) - 1, self.y(low) - 1 + thickness))
                })
                .collect::<Vec<_>>()
        };
        match &mark.shape {
            Shape::Steps => self.fill_columns(&stroke(2), mark.ink, 1.0),
            Shape::Dashed => self.fill_columns(
                &stroke(2)
                    .into_iter()
                    .zip(0..)
                    .map(|(own, at)| own.filter(|_| at % 12 < 7))
                    .collect::<Vec<_>>(),
                mark.ink,
                1.0,
            ),
            Shape::Area => {
                let line = stroke(1);
                self.fill_columns(
                    &line
                        .iter()
                        .map(|own| own.map(|own| (own.0, self.bottom)))
                        .collect::<Vec<_>>(),
                    mark.ink,
                    0.22,
                )?;
                self.fill_columns(&line, mark.ink, 1.0)
            }
            Shape::Band(lower) => {
                let spans = of(&mark.points)
                    .into_iter()
                    .zip(of(lower))
                    .map(|(upper, lower)| Some((self.y(upper.1), self.y(lower.0))));
                self.fill_columns(&spans.collect::<Vec<_>>(), mark.ink, 0.25)
            }
            Shape::Line => {
                done(self.canvas.0.draw(&PathElement::new(
                    mark.points.iter().map(at).collect::<Vec<_>>(),
                    colour(mark.ink).stroke_width(2),
                )))?;
                mark.points
                    .iter()
                    .try_for_each(|point| self.canvas.dot(at(point), 4, mark.ink))
            }
            &Shape::Dots { radius } => {
                let cells: BTreeSet<_> = mark
                    .points
                    .iter()
                    .map(at)
                    .map(|(x, y)| (x / 3, y / 3))
                    .collect();
                cells.into_iter().try_for_each(|(x, y)| match radius {
                    ..=2 => self
                        .canvas
                        .fill((3 * x, 3 * y), (3 * x + 3, 3 * y + 3), mark.ink, 1.0),
                    _ => self.canvas.dot((3 * x + 1, 3 * y + 1), radius, mark.ink),
                })
            }
            &Shape::Bars { slot, of } => mark.points.iter().try_for_each(|&(category, value)| {
                let edge = |slot: usize| self.x(category - 0.4 + 0.8 * slot as f64 / of as f64);
                self.canvas.fill(
                    (edge(slot), self.y(value)),
                    ((edge(slot + 1) - 1).max(edge(slot) + 1), self.bottom),
                    mark.ink,
                    1.0,
                )
            }),
        }
    }

    /// Each column from its top to its bottom; neighbours that are alike become one rectangle.
    fn fill_columns(&self, spans: &[Option<(i32, i32)>], ink: Ink, opacity: f64) -> Drawn {
        let mut left = LEFT;
        for run in spans.chunk_by(|a, b| a == b) {
            let right = left + run.len() as i32;
            run[0].map_or(Ok(()), |(top, bottom)| {
                self.canvas.fill((left, top), (right, bottom), ink, opacity)
            })?;
            left = right;
        }
        Ok(())
    }
}
