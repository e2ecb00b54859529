//! A panel's axes: the pixel at which each value lies, the grid and the labels.

use std::io;

use super::canvas::{Align, Canvas, Font, Rectangle};
use super::ticks::{self, Tick};
use crate::base::words::excerpt;
use crate::report::render::figure::{Colour, Panel, XAxis, YAxis};

const GRID: Colour = Colour(230, 233, 237);
const LABEL: Font = Font::faint(15);
const TITLE: Font = Font::faint(16);

pub struct Axes<'a> {
    /// Where the marks go.
    pub plot: Rectangle,
    /// The value at the plot's right edge.
    pub x_max: f64,
    x_min: f64,
    /// The vertical axis always starts at 0.
    y_max: f64,
    panel: &'a Panel,
}

impl<'a> Axes<'a> {
    /// Fits the panel's points into `room`, less what the horizontal axis needs below them.
    pub fn new(panel: &'a Panel, room: Rectangle) -> Self {
        let has_title = matches!(panel.x, XAxis::Number(_));
        let bottom = room.bottom - if has_title { 48 } else { 28 };
        let (x_min, x_max) = x_range(panel);
        Self {
            plot: Rectangle { bottom, ..room },
            x_max,
            x_min,
            y_max: y_max(panel),
            panel,
        }
    }

    pub fn x(&self, value: f64) -> i32 {
        let width = f64::from(self.plot.width());
        let offset = width * (value - self.x_min) / (self.x_max - self.x_min);
        self.plot.left + offset as i32
    }

    pub fn y(&self, value: f64) -> i32 {
        self.exact_y(value).round() as i32
    }

    pub fn exact_y(&self, value: f64) -> f32 {
        let scaled = |value: f64| match self.panel.y {
            // Nearly linear up to 5 seconds, so that 0 has a place.
            YAxis::Duration => (value / 5.0).ln_1p(),
            YAxis::LogPercent => (value / 0.1).ln_1p(),
            YAxis::Number | YAxis::Percent => value,
        };
        let share = (scaled(value) / scaled(self.y_max)).clamp(0.0, 1.0);
        self.plot.bottom as f32 - self.plot.height() as f32 * share as f32
    }

    pub fn draw(&self, canvas: &dyn Canvas) -> io::Result<()> {
        self.draw_vertical(canvas)?;
        self.draw_horizontal(canvas)
    }

    fn draw_vertical(&self, canvas: &dyn Canvas) -> io::Result<()> {
        let plot = self.plot;
        for tick in ticks::vertical(self.panel.y, self.y_max) {
            let y = self.y(tick.value);
            canvas.fill(Rectangle::new((plot.left, y), plot.width(), 1), GRID)?;
            canvas.text(&tick.label, (plot.left - 8, y), LABEL, Align::Right)?;
        }
        Ok(())
    }

    fn draw_horizontal(&self, canvas: &dyn Canvas) -> io::Result<()> {
        let plot = self.plot;
        if let XAxis::Number(title) = &self.panel.x {
            let middle = (plot.left + plot.right) / 2;
            canvas.text(title, (middle, plot.bottom + 38), TITLE, Align::Center)?;
        }
        let has_grid = !matches!(self.panel.x, XAxis::Categories(_));
        for tick in self.horizontal_ticks() {
            let x = self.x(tick.value);
            if has_grid {
                canvas.fill(Rectangle::new((x, plot.top), 1, plot.height() + 4), GRID)?;
            }
            canvas.text(&tick.label, (x, plot.bottom + 15), LABEL, Align::Center)?;
        }
        let baseline = Rectangle::new((plot.left, plot.bottom), plot.width(), 1);
        canvas.fill(baseline, Colour::GREY)
    }

    /// A time needs about 100 pixels, a number 90, and each character of a name 8.
    fn horizontal_ticks(&self) -> Vec<Tick> {
        let width = self.plot.width() as usize;
        match &self.panel.x {
            XAxis::Time { end, epoch } => ticks::times(*end, *epoch, width / 100),
            XAxis::Number(_) => ticks::numbers(self.x_min, self.x_max, width / 90),
            XAxis::Categories(names) => {
                let tick = |(index, name): (usize, &String)| Tick {
                    value: index as f64,
                    label: excerpt(name, (width / names.len() / 8).max(3)),
                };
                names.iter().enumerate().map(tick).collect()
            }
        }
    }
}

fn x_range(panel: &Panel) -> (f64, f64) {
    match &panel.x {
        XAxis::Time { end, .. } => (0.0, *end),
        XAxis::Categories(names) => (-0.5, names.len() as f64 - 0.5),
        XAxis::Number(_) => {
            let values = || finite_points(panel).map(|(x, _)| x);
            let highest = values().fold(0.0, f64::max);
            let lowest = values().fold(highest, f64::min);
            let margin = if lowest < highest {
                (highest - lowest) * 0.04
            } else {
                highest.max(1.0) * 0.1
            };
            (lowest - margin, highest + margin)
        }
    }
}

/// A little above the highest point.
fn y_max(panel: &Panel) -> f64 {
    let highest = panel.top();
    if highest <= 0.0 {
        return 1.0;
    }
    match panel.y {
        YAxis::Duration | YAxis::LogPercent => highest * 1.5,
        YAxis::Number | YAxis::Percent => highest * 1.06,
    }
}

fn finite_points(panel: &Panel) -> impl Iterator<Item = (f64, f64)> {
    let points = panel.marks.iter().flat_map(|mark| &mark.points);
    points.copied().filter(|(_, y)| y.is_finite())
}
