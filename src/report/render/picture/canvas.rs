//! The few things that a picture is made of, drawn the same way in PNG and SVG.

use std::fmt::Display;
use std::io;
use std::ops::Range;

use plotters::style::RGBColor;

use crate::report::render::figure::Colour;

pub use plotters::style::text_anchor::HPos as Align;

/// A curve is worked out in this many upright slices of each pixel.
pub const SLICES: usize = 3;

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

    pub fn is_empty(self) -> bool {
        self.width() <= 0 || self.height() <= 0
    }
}

/// What is inked in one slice.
#[derive(Debug, Clone, Copy)]
pub struct Span {
    pub top: f32,
    pub bottom: f32,
}

impl Span {
    /// The least span that holds all of these.
    pub fn around(spans: &[Option<Self>]) -> Option<Self> {
        spans.iter().flatten().copied().reduce(Self::joined)
    }

    /// The rows of pixels that it touches.
    pub fn rows(self) -> Range<i32> {
        self.top.floor() as i32..self.bottom.ceil() as i32
    }

    pub fn joined(self, other: Self) -> Self {
        Self {
            top: self.top.min(other.top),
            bottom: self.bottom.max(other.bottom),
        }
    }
}

#[derive(Debug, Clone, Copy)]
pub struct Font {
    pub size: i32,
    pub colour: Colour,
}

impl Font {
    pub const fn dark(size: i32) -> Self {
        let colour = Colour(30, 36, 44);
        Self { size, colour }
    }

    pub const fn faint(size: i32) -> Self {
        let colour = Colour(95, 103, 114);
        Self { size, colour }
    }
}

pub trait Canvas {
    /// The text is centred on `at` vertically.
    fn text(&self, text: &str, at: Pixel, font: Font, align: Align) -> io::Result<()>;

    fn text_width(&self, text: &str, font: Font) -> io::Result<i32>;

    /// Fills a rectangle so that what lies behind shows through.
    fn tint(&self, rectangle: Rectangle, colour: Colour, opacity: f64) -> io::Result<()>;

    fn fill(&self, rectangle: Rectangle, colour: Colour) -> io::Result<()> {
        self.tint(rectangle, colour, 1.0)
    }

    fn dot(&self, at: Pixel, radius: i32, colour: Colour) -> io::Result<()>;

    fn line(&self, through: &[Pixel], colour: Colour) -> io::Result<()>;

    /// Inks the slices that follow each other from the pixel `left` on.
    fn fill_slices(
        &self,
        left: i32,
        slices: &[Option<Span>],
        colour: Colour,
        opacity: f64,
    ) -> io::Result<()>;
}

pub fn rgb(Colour(red, green, blue): Colour) -> RGBColor {
    RGBColor(red, green, blue)
}

pub fn io_error(cause: impl Display) -> io::Error {
    io::Error::other(cause.to_string())
}
