//! The canvas of an SVG, whose edges the viewer smooths.

use std::io;
use std::sync::Once;

use plotters::coord::Shift;
use plotters::element::{self, Circle, PathElement};
use plotters::prelude::{DrawingArea, IntoDrawingArea, SVGBackend};
use plotters::style::text_anchor::{Pos, VPos};
use plotters::style::{Color, FontStyle, IntoFont, WHITE, register_font};

use super::canvas::{Align, Canvas, Font, Pixel, Rectangle, SLICES, Span, io_error, rgb};
use crate::report::render::figure::Colour;
use crate::report::render::printable;

const FONT_FAMILY: &str = "sans-serif";

type Vector<'a> = DrawingArea<SVGBackend<'a>, Shift>;

pub fn svg_of(
    size: (u32, u32),
    draw: impl FnOnce(&dyn Canvas) -> io::Result<()>,
) -> io::Result<String> {
    static FONT: Once = Once::new();
    FONT.call_once(|| {
        // The font is built in, and a failure to read it shows when the first text is drawn.
        let _ = register_font(FONT_FAMILY, FontStyle::Normal, dejavu::sans::regular());
    });
    let mut text = String::new();
    let area = SVGBackend::with_string(&mut text, size).into_drawing_area();
    area.fill(&WHITE).map_err(io_error)?;
    draw(&area)?;
    area.present().map_err(io_error)?;
    drop(area);
    Ok(text)
}

impl Canvas for Vector<'_> {
    fn text(&self, text: &str, at: Pixel, font: Font, align: Align) -> io::Result<()> {
        let style = (FONT_FAMILY, font.size)
            .into_font()
            .color(&rgb(font.colour))
            .pos(Pos::new(align, VPos::Center));
        self.draw_text(&printable(text), &style, at)
            .map_err(io_error)
    }

    fn text_width(&self, text: &str, font: Font) -> io::Result<i32> {
        let style = (FONT_FAMILY, font.size).into_font().into();
        let (width, _height) = self
            .estimate_text_size(&printable(text), &style)
            .map_err(io_error)?;
        Ok(width as i32)
    }

    fn tint(&self, rectangle: Rectangle, colour: Colour, opacity: f64) -> io::Result<()> {
        if rectangle.is_empty() {
            return Ok(());
        }
        let corners = [
            (rectangle.left, rectangle.top),
            (rectangle.right, rectangle.bottom),
        ];
        let style = rgb(colour).mix(opacity).filled();
        self.draw(&element::Rectangle::new(corners, style))
            .map_err(io_error)
    }

    fn dot(&self, at: Pixel, radius: i32, colour: Colour) -> io::Result<()> {
        self.draw(&Circle::new(at, radius, rgb(colour).filled()))
            .map_err(io_error)
    }

    fn line(&self, through: &[Pixel], colour: Colour) -> io::Result<()> {
        self.draw(&PathElement::new(through, rgb(colour).stroke_width(2)))
            .map_err(io_error)
    }

    /// Whole pixels are enough here. Neighbours that are alike become one rectangle, which keeps the file small.
    fn fill_slices(
        &self,
        mut left: i32,
        slices: &[Option<Span>],
        colour: Colour,
        opacity: f64,
    ) -> io::Result<()> {
        let rows = |span: Span| (span.top.round() as i32, span.bottom.round() as i32);
        let columns: Vec<_> = slices
            .chunks(SLICES)
            .map(|column| Span::around(column).map(rows))
            .collect();
        for alike in columns.chunk_by(PartialEq::eq) {
            let width = alike.len() as i32;
            if let Some((top, bottom)) = alike[0] {
                self.tint(
                    Rectangle::new((left, top), width, bottom - top),
                    colour,
                    opacity,
                )?;
            }
            left += width;
        }
        Ok(())
    }
}
