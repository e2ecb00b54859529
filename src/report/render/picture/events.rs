//! Moments such as a rollout, each as a dashed line with its label at the top.

use std::io;

use super::axes::Axes;
use super::canvas::{Align, Canvas, Font, Rectangle};
use crate::report::render::figure::{Colour, Event};

const LABEL: Font = Font::dark(14);
const LINE: Colour = Colour(40, 44, 52);
const DASH_PERIOD: usize = 8;
const DASH_LENGTH: i32 = 4;
/// Between a line and its label, and between two labels.
const GAP: i32 = 5;
/// A line that is nearer than this to the one before is left out, since they would hide the curves.
const LEAST_SPACING: i32 = 6;

pub fn draw(canvas: &dyn Canvas, axes: &Axes<'_>, events: &[Event]) -> io::Result<()> {
    let plot = axes.plot;
    let mut next_line = plot.left;
    let mut next_label = plot.left;
    for event in events {
        let x = axes.x(event.time);
        if x < next_line {
            continue;
        }
        next_line = x + LEAST_SPACING;
        for top in (plot.top..plot.bottom - DASH_LENGTH).step_by(DASH_PERIOD) {
            canvas.fill(Rectangle::new((x, top), 1, DASH_LENGTH), LINE)?;
        }
        let width = canvas.text_width(&event.label, LABEL)?;
        let left = if x + GAP + width <= plot.right {
            x + GAP
        } else {
            x - GAP - width
        };
        if left >= next_label {
            canvas.text(&event.label, (left, plot.top + 2 * GAP), LABEL, Align::Left)?;
            next_label = left + width + GAP;
        }
    }
    Ok(())
}
