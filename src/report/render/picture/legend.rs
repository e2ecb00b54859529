//! A panel's title, and after it a sample and a label for each mark, on as many lines as they need.

use std::io;

use super::canvas::{Align, Canvas, Font, Pixel, Rectangle};
use crate::base::words::excerpt;
use crate::report::render::figure::{Colour, Mark, Panel, Shape};

pub const TITLE: Font = Font::dark(18);
const LABEL: Font = Font::faint(15);
const LINE_HEIGHT: i32 = 20;
const SAMPLE_WIDTH: i32 = 20;
/// From the start of a sample to the start of its label.
const LABEL_OFFSET: i32 = 26;
const GAP_AFTER_TITLE: i32 = 30;
const GAP_AFTER_ENTRY: i32 = 20;
const GAP_BELOW: i32 = 18;
const MAX_ENTRIES: usize = 16;

/// Draws at the top of `room`, and returns where the rest of it begins.
pub fn draw(canvas: &dyn Canvas, panel: &Panel, room: Rectangle) -> io::Result<i32> {
    let title = excerpt(&panel.title, 80);
    let mut y = room.top + LINE_HEIGHT;
    canvas.text(&title, (room.left, y), TITLE, Align::Left)?;
    let mut x = room.left + canvas.text_width(&title, TITLE)? + GAP_AFTER_TITLE;

    let overload = Mark::new("overload", Colour::RED, Shape::Area, Vec::new());
    let mut entries: Vec<&Mark> = panel.marks.iter().collect();
    entries.retain(|mark| !mark.label.is_empty());
    if !panel.shades.is_empty() {
        entries.push(&overload);
    }
    entries.truncate(MAX_ENTRIES);

    for mark in entries {
        let label = excerpt(&mark.label, 130);
        let width = LABEL_OFFSET + canvas.text_width(&label, LABEL)?;
        if x + width > room.right {
            x = room.left;
            y += LINE_HEIGHT;
        }
        draw_sample(canvas, mark, (x, y))?;
        canvas.text(&label, (x + LABEL_OFFSET, y), LABEL, Align::Left)?;
        x += width + GAP_AFTER_ENTRY;
    }
    Ok(y + GAP_BELOW)
}

fn draw_sample(canvas: &dyn Canvas, mark: &Mark, (x, y): Pixel) -> io::Result<()> {
    let block = Rectangle::new((x, y - 6), SAMPLE_WIDTH, 12);
    match mark.shape {
        Shape::Area | Shape::Band(_) => canvas.tint(block, mark.colour, 0.35),
        Shape::Bars { .. } | Shape::Cells(_) => canvas.fill(block, mark.colour),
        Shape::Dots { radius } => canvas.dot((x + SAMPLE_WIDTH / 2, y), radius.max(3), mark.colour),
        Shape::Dashed => {
            canvas.fill(Rectangle::new((x, y - 1), 8, 2), mark.colour)?;
            canvas.fill(Rectangle::new((x + 12, y - 1), 8, 2), mark.colour)
        }
        Shape::Steps | Shape::Line => {
            canvas.fill(Rectangle::new((x, y - 1), SAMPLE_WIDTH, 3), mark.colour)
        }
    }
}
