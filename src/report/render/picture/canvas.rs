//! The few things that a picture is made of, drawn the same way in PNG and SVG.

use std::fmt::Display;
use std::io;
use std::sync::Once;

use plotters::coord::Shift;
use plotters::element::{self, Circle, PathElement};
use plotters::prelude::{DrawingArea, DrawingBackend};
use plotters::style::text_anchor::{Pos, VPos};
use plotters::style::{Color, FontStyle, IntoFont, RGBColor, WHITE, register_font};

use crate::report::figure::Ink;
use crate::report::render::printable;

pub use plotters::style::text_anchor::HPos as Align;

const FONT_FAMILY: &str = "sans-serif";

/// `(x, y)`, from the top left corner.
pub type Pixel = (i32, i32);

/// It reaches up to `right` and `bottom`, and does not include them.
#[derive(Debug, Clone, Copy)]
pub struct Rectangle {
    pub left: i32,
    pub right: i32,
    pub top: i32,
    pub bottom: i32,
}

impl Rectangle {
    pub fn new((left, top): Pixel, width: i32, height: i32) -> Self {
        Self {
            left,
            right: left + width,
            top,
            bottom: top + height,
        }
    }

    pub fn width(self) -> i32 {
        self.right - self.left
    }

    pub fn height(self) -> i32 {
        self.bottom - self.top
    }
}

#[derive(Debug, Clone, Copy)]
pub struct Font {
    size: i32,
    ink: Ink,
}

impl Font {
    pub const fn dark(size: i32) -> Self {
        let ink = Ink(30, 36, 44);
        Self { size, ink }
    }

    pub const fn faint(size: i32) -> Self {
        let ink = Ink(95, 103, 114);
        Self { size, ink }
    }
}

pub trait Canvas {
    /// Readies the font and paints the background.
    fn begin(&self) -> io::Result<()>;

    /// The text is centred on `at` vertically.
    fn text(&self, text: &str, at: Pixel, font: Font, align: Align) -> io::Result<()>;

    fn text_width(&self, text: &str, font: Font) -> io::Result<i32>;

    /// Fills a rectangle so that what lies behind shows through.
    fn tint(&self, rectangle: Rectangle, ink: Ink, opacity: f64) -> io::Result<()>;

    fn fill(&self, rectangle: Rectangle, ink: Ink) -> io::Result<()> {
        self.tint(rectangle, ink, 1.0)
    }

    fn dot(&self, at: Pixel, radius: i32, ink: Ink) -> io::Result<()>;

    fn line(&self, through: &[Pixel], ink: Ink) -> io::Result<()>;

    fn finish(&self) -> io::Result<()>;
}

impl<B: DrawingBackend> Canvas for DrawingArea<B, Shift> {
    fn begin(&self) -> io::Result<()> {
        static FONT: Once = Once::new();
        FONT.call_once(|| {
            // The font is built in, and a failure to read it shows when the first text is drawn.
            let _ = register_font(FONT_FAMILY, FontStyle::Normal, dejavu::sans::regular());
        });
        DrawingArea::fill(self, &WHITE).map_err(io_error)
    }

    fn text(&self, text: &str, at: Pixel, font: Font, align: Align) -> io::Result<()> {
        let style = (FONT_FAMILY, font.size)
            .into_font()
            .color(&colour(font.ink))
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

    fn tint(&self, rectangle: Rectangle, ink: Ink, opacity: f64) -> io::Result<()> {
        if rectangle.left >= rectangle.right || rectangle.top >= rectangle.bottom {
            return Ok(());
        }
        let corners = [
            (rectangle.left, rectangle.top),
            (rectangle.right, rectangle.bottom),
        ];
        let style = colour(ink).mix(opacity).filled();
        self.draw(&element::Rectangle::new(corners, style))
            .map_err(io_error)
    }

    fn dot(&self, at: Pixel, radius: i32, ink: Ink) -> io::Result<()> {
        self.draw(&Circle::new(at, radius, colour(ink).filled()))
            .map_err(io_error)
    }

    fn line(&self, through: &[Pixel], ink: Ink) -> io::Result<()> {
        self.draw(&PathElement::new(through, colour(ink).stroke_width(2)))
            .map_err(io_error)
    }

    fn finish(&self) -> io::Result<()> {
        self.present().map_err(io_error)
    }
}

fn colour(Ink(red, green, blue): Ink) -> RGBColor {
    RGBColor(red, green, blue)
}

fn io_error(cause: impl Display) -> io::Error {
    io::Error::other(cause.to_string())
}
