//! A panel that is a table of coloured cells: a row for each mark, and a column for each category.

use std::io;

use super::canvas::{Align, Canvas, Font, Rectangle};
use super::legend::TITLE;
use crate::base::words::excerpt;
use crate::report::render::figure::{Mark, Panel, Shape, XAxis};

const HEADING: Font = Font::faint(12);
const TEXT: Font = Font::dark(16);
/// Roughly.
const CHARACTER_WIDTH: i32 = 7;
const HEADING_CHARACTER_WIDTH: i32 = 6;
const HEADING_LINE_HEIGHT: i32 = 13;
const TITLE_HEIGHT: i32 = 56;
const ROW_HEIGHT: i32 = 30;
const NAMES_WIDTH: i32 = 130;
const MAX_COLUMN_WIDTH: i32 = 200;
const GAP: i32 = 2;
/// The text must still be legible on the strongest colour.
const MAX_OPACITY: f64 = 0.7;

pub fn height(panel: &Panel) -> i32 {
    TITLE_HEIGHT + ROW_HEIGHT * (1 + panel.marks.len() as i32)
}

pub fn draw(canvas: &dyn Canvas, panel: &Panel, room: Rectangle) -> io::Result<()> {
    let XAxis::Categories(headings) = &panel.x else {
        unreachable!("a table's columns are categories");
    };
    let title = excerpt(&panel.title, 150);
    canvas.text(&title, (room.left, room.top + 30), TITLE, Align::Left)?;
    let shared_width = (room.width() - NAMES_WIDTH) / headings.len().max(1) as i32;
    let mut row = Row {
        canvas,
        left: room.left,
        top: room.top + TITLE_HEIGHT,
        column_width: shared_width.min(MAX_COLUMN_WIDTH),
    };
    for (column, heading) in headings.iter().enumerate() {
        row.head(column as i32, heading)?;
    }
    for mark in &panel.marks {
        row.top += ROW_HEIGHT;
        row.draw(mark)?;
    }
    Ok(())
}

struct Row<'a> {
    canvas: &'a dyn Canvas,
    left: i32,
    top: i32,
    column_width: i32,
}

impl Row<'_> {
    fn draw(&self, mark: &Mark) -> io::Result<()> {
        let Shape::Cells(texts) = &mark.shape else {
            unreachable!("a table has only rows of cells");
        };
        let name = excerpt(&mark.label, (NAMES_WIDTH / CHARACTER_WIDTH - 2) as usize);
        let start = (self.left, self.middle());
        self.canvas.text(&name, start, TEXT, Align::Left)?;
        for (&(column, strength), text) in mark.points.iter().zip(texts) {
            let opacity = MAX_OPACITY * strength.clamp(0.0, 1.0);
            let column = column as i32;
            self.canvas.tint(self.cell(column), mark.colour, opacity)?;
            self.write(column, text, TEXT, self.middle())?;
        }
        Ok(())
    }

    /// A heading that would touch its neighbours is broken after its first hyphen.
    fn head(&self, column: i32, heading: &str) -> io::Result<()> {
        let width = heading.chars().count() as i32 * CHARACTER_WIDTH;
        match heading.split_once('-') {
            Some((first, rest)) if width > self.column_width - 2 * GAP => {
                let above = self.middle() - HEADING_LINE_HEIGHT;
                self.write(column, &format!("{first}-"), HEADING, above)?;
                self.write(column, rest, HEADING, self.middle())
            }
            _ => self.write(column, heading, HEADING, self.middle()),
        }
    }

    fn write(&self, column: i32, text: &str, font: Font, middle: i32) -> io::Result<()> {
        let cell = self.cell(column);
        let text = excerpt(
            text,
            (self.column_width / HEADING_CHARACTER_WIDTH).max(3) as usize,
        );
        let centre = ((cell.left + cell.right) / 2, middle);
        self.canvas.text(&text, centre, font, Align::Center)
    }

    fn cell(&self, column: i32) -> Rectangle {
        let left = self.left + NAMES_WIDTH + column * self.column_width;
        Rectangle::new((left, self.top), self.column_width - GAP, ROW_HEIGHT - GAP)
    }

    fn middle(&self) -> i32 {
        self.top + (ROW_HEIGHT - GAP) / 2
    }
}
