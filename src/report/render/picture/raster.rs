//! The canvas of a PNG, on which letters and lines have smooth edges.

use std::cell::RefCell;
use std::f32::consts::TAU;
use std::io;

use ab_glyph::{Font as _, FontRef, Glyph, ScaleFont};
use ab_glyph_rasterizer::{Point, Rasterizer, point};

use super::bitmap::{Bitmap, clipped};
use super::canvas::{Align, Canvas, Font, Pixel, Rectangle, SLICES, Span, io_error};
use crate::report::render::figure::Colour;
use crate::report::render::printable;

const LINE_WIDTH: f32 = 2.0;
/// A dot is a polygon with this many corners.
const CORNERS: u8 = 24;

pub struct Raster<'a> {
    bitmap: RefCell<Bitmap<'a>>,
    face: FontRef<'static>,
}

impl<'a> Raster<'a> {
    /// `pixels` has three bytes for each, and is the background.
    pub fn new(pixels: &'a mut [u8], size: (u32, u32)) -> io::Result<Self> {
        Ok(Self {
            bitmap: RefCell::new(Bitmap::new(pixels, size)),
            face: FontRef::try_from_slice(dejavu::sans::regular()).map_err(io_error)?,
        })
    }

    /// The glyphs along a baseline that begins at the origin, and their width.
    fn lay_out(&self, text: &str, font: Font) -> (Vec<Glyph>, f32) {
        let face = self.face.as_scaled(font.size as f32);
        let mut glyphs: Vec<Glyph> = Vec::new();
        let mut x = 0.0;
        for character in printable(text).chars() {
            let mut glyph = face.scaled_glyph(character);
            if let Some(previous) = glyphs.last() {
                x += face.kern(previous.id, glyph.id);
            }
            glyph.position.x = x;
            x += face.h_advance(glyph.id);
            glyphs.push(glyph);
        }
        (glyphs, x)
    }

    fn fill_polygon(&self, corners: &[Point], colour: Colour) {
        let extreme = |of: fn(&Point) -> f32, pick: fn(f32, f32) -> f32| {
            corners.iter().map(of).reduce(pick).unwrap_or(0.0)
        };
        let left = extreme(|corner| corner.x, f32::min).floor();
        let top = extreme(|corner| corner.y, f32::min).floor();
        let width = extreme(|corner| corner.x, f32::max) - left + 2.0;
        let height = extreme(|corner| corner.y, f32::max) - top + 2.0;
        let mut rasterizer = Rasterizer::new(width as usize, height as usize);
        let origin = point(left, top);
        for (&from, &to) in corners.iter().zip(corners.iter().cycle().skip(1)) {
            rasterizer.draw_line(from - origin, to - origin);
        }
        let mut bitmap = self.bitmap.borrow_mut();
        rasterizer.for_each_pixel_2d(|x, y, coverage| {
            let pixel = (left as i32 + x as i32, top as i32 + y as i32);
            bitmap.blend_pixel(pixel, colour, coverage);
        });
    }
}

/// Adds to each row of a column the share of its height that lies in the span.
fn cover(rows: &mut [f32], span: Span) {
    let touched = clipped(span.rows(), rows.len());
    let above = (span.top - touched.start as f32).max(0.0);
    let below = (touched.end as f32 - span.bottom).max(0.0);
    let rows = &mut rows[touched];
    for covered in rows.iter_mut() {
        *covered += 1.0;
    }
    if let Some(first) = rows.first_mut() {
        *first -= above;
    }
    if let Some(last) = rows.last_mut() {
        *last -= below;
    }
}

impl Canvas for Raster<'_> {
    fn text(&self, text: &str, (x, y): Pixel, font: Font, align: Align) -> io::Result<()> {
        let (glyphs, width) = self.lay_out(text, font);
        let left = match align {
            Align::Left => x as f32,
            Align::Center => x as f32 - width / 2.0,
            Align::Right => x as f32 - width,
        };
        let face = self.face.as_scaled(font.size as f32);
        // On a whole pixel, the feet of the letters are sharp.
        let baseline = (y as f32 + (face.ascent() + face.descent()) / 2.0).round();
        let mut bitmap = self.bitmap.borrow_mut();
        for mut glyph in glyphs {
            glyph.position += point(left, baseline);
            let Some(outline) = face.outline_glyph(glyph) else {
                continue;
            };
            let corner = outline.px_bounds().min;
            outline.draw(|x, y, coverage| {
                let pixel = (corner.x as i32 + x as i32, corner.y as i32 + y as i32);
                bitmap.blend_pixel(pixel, font.colour, coverage);
            });
        }
        Ok(())
    }

    fn text_width(&self, text: &str, font: Font) -> io::Result<i32> {
        let (_, width) = self.lay_out(text, font);
        Ok(width.ceil() as i32)
    }

    fn tint(&self, rectangle: Rectangle, colour: Colour, opacity: f64) -> io::Result<()> {
        let mut bitmap = self.bitmap.borrow_mut();
        bitmap.blend_rectangle(rectangle, colour, opacity as f32);
        Ok(())
    }

    fn dot(&self, (x, y): Pixel, radius: i32, colour: Colour) -> io::Result<()> {
        let corner = |index: u8| {
            let (sine, cosine) = (TAU * f32::from(index) / f32::from(CORNERS)).sin_cos();
            let radius = radius as f32 + 0.5;
            point(x as f32 + radius * cosine, y as f32 + radius * sine)
        };
        self.fill_polygon(&(0..CORNERS).map(corner).collect::<Vec<_>>(), colour);
        Ok(())
    }

    fn line(&self, through: &[Pixel], colour: Colour) -> io::Result<()> {
        for ends in through.windows(2) {
            let [from, to] = [ends[0], ends[1]].map(|(x, y)| point(x as f32, y as f32));
            let along = to - from;
            let scale = LINE_WIDTH / 2.0 / along.x.hypot(along.y).max(1.0);
            let across = point(-along.y * scale, along.x * scale);
            self.fill_polygon(
                &[from + across, to + across, to - across, from - across],
                colour,
            );
        }
        Ok(())
    }

    fn fill_slices(
        &self,
        left: i32,
        slices: &[Option<Span>],
        colour: Colour,
        opacity: f64,
    ) -> io::Result<()> {
        let mut bitmap = self.bitmap.borrow_mut();
        let opacity_of_slice = opacity as f32 / SLICES as f32;
        let mut coverage = vec![0.0; bitmap.height()];
        for (x, column) in (left..).zip(slices.chunks(SLICES)) {
            let Some(whole) = Span::around(column) else {
                continue;
            };
            let rows = clipped(whole.rows(), coverage.len());
            coverage[rows.clone()].fill(0.0);
            for &span in column.iter().flatten() {
                cover(&mut coverage, span);
            }
            // Most of a tall column is covered evenly.
            let mut top = rows.start as i32;
            for alike in coverage[rows].chunk_by(PartialEq::eq) {
                let stretch = Rectangle::new((x, top), 1, alike.len() as i32);
                bitmap.blend_rectangle(stretch, colour, opacity_of_slice * alike[0]);
                top = stretch.bottom;
            }
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const BLACK: Colour = Colour(0, 0, 0);

    /// The darkness of each pixel of a white picture of 200 by 40, from 0 to 1.
    fn darkness(draw: impl Fn(&Raster<'_>) -> io::Result<()>) -> Vec<f32> {
        let mut pixels = vec![255; 200 * 40 * 3];
        draw(&Raster::new(&mut pixels, (200, 40)).unwrap()).unwrap();
        let reds = pixels.iter().step_by(3);
        reds.map(|&red| 1.0 - f32::from(red) / 255.0).collect()
    }

    #[test]
    fn a_slanting_line_is_equally_thick_throughout_and_has_soft_edges() {
        let pixels = darkness(|raster| raster.line(&[(0, 10), (200, 27)], BLACK));
        for x in 5..195 {
            let thickness: f32 = pixels.iter().skip(x).step_by(200).sum();
            assert!((thickness - LINE_WIDTH).abs() < 0.1, "{thickness} at {x}");
        }
        assert!(
            pixels
                .iter()
                .filter(|dark| (0.3..0.7).contains(*dark))
                .count()
                > 100
        );
    }

    #[test]
    fn a_pixel_is_as_dark_as_its_slices_cover_it() {
        let spans = [(1.5, 4.0), (2.25, 2.75), (-3.0, 50.0)];
        let slices = spans.map(|(top, bottom)| Some(Span { top, bottom }));
        let pixels = darkness(|raster| raster.fill_slices(7, &slices, BLACK, 1.0));
        for (y, covered) in [1.0, 1.5, 2.5, 2.0, 1.0].into_iter().enumerate() {
            assert!((pixels[y * 200 + 7] - covered / 3.0).abs() < 0.01, "{y}");
        }
    }

    #[test]
    fn letters_are_evenly_spaced() {
        let pixels =
            darkness(|raster| raster.text("o o o o o o o", (3, 20), Font::dark(15), Align::Left));
        let covered: Vec<(f32, f32)> = (0..200)
            .map(|x| (x as f32, pixels.iter().skip(x).step_by(200).sum()))
            .collect();
        let letters = covered
            .split(|&(_, dark)| dark == 0.0)
            .filter(|letter| !letter.is_empty());
        let centre = |letter: &[(f32, f32)]| {
            let weight: f32 = letter.iter().map(|(_, dark)| dark).sum();
            letter.iter().map(|(x, dark)| x * dark).sum::<f32>() / weight
        };
        let centres: Vec<f32> = letters.map(centre).collect();
        assert_eq!(centres.len(), 7);
        for pair in centres.windows(2) {
            assert!(
                (pair[1] - pair[0] - (centres[1] - centres[0])).abs() < 0.15,
                "{centres:?}"
            );
        }
    }
}
