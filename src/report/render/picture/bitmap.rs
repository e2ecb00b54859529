//! The pixels of a PNG, and how colour is laid over them.

use std::ops::Range;

use super::canvas::{Pixel, Rectangle};
use crate::report::render::figure::Colour;

/// Red, green and blue.
type Rgb = [u8; 3];

/// Opacity is counted in whole parts of this many.
const OPAQUE: u16 = 256;

/// Whatever is drawn outside it is left out.
pub struct Bitmap<'a> {
    /// Row after row.
    pixels: &'a mut [Rgb],
    width: usize,
    height: usize,
}

impl<'a> Bitmap<'a> {
    /// `bytes` has three for each pixel.
    pub fn new(bytes: &'a mut [u8], (width, height): (u32, u32)) -> Self {
        Self {
            pixels: bytes.as_chunks_mut().0,
            width: width as usize,
            height: height as usize,
        }
    }

    pub fn height(&self) -> usize {
        self.height
    }

    #[inline]
    pub fn blend_pixel(&mut self, (x, y): Pixel, colour: Colour, opacity: f32) {
        let is_inside = (0..self.width as i32).contains(&x) && (0..self.height as i32).contains(&y);
        if is_inside {
            let pixel = &mut self.pixels[y as usize * self.width + x as usize];
            blend(pixel, colour, weight(opacity));
        }
    }

    pub fn blend_rectangle(&mut self, rectangle: Rectangle, colour: Colour, opacity: f32) {
        let weight = weight(opacity);
        let columns = clipped(rectangle.left..rectangle.right, self.width);
        for y in clipped(rectangle.top..rectangle.bottom, self.height) {
            for pixel in &mut self.pixels[y * self.width..][columns.clone()] {
                blend(pixel, colour, weight);
            }
        }
    }
}

/// The part of a range that lies in `0..length`.
pub fn clipped(range: Range<i32>, length: usize) -> Range<usize> {
    let start = range.start.clamp(0, length as i32);
    let end = range.end.clamp(start, length as i32);
    start as usize..end as usize
}

#[inline]
fn weight(opacity: f32) -> u16 {
    ((opacity * f32::from(OPAQUE) + 0.5) as u16).min(OPAQUE)
}

#[inline]
fn blend(pixel: &mut Rgb, Colour(red, green, blue): Colour, weight: u16) {
    for (channel, colour) in pixel.iter_mut().zip([red, green, blue]) {
        let mixed = u16::from(*channel) * (OPAQUE - weight) + u16::from(colour) * weight;
        *channel = ((mixed + OPAQUE / 2) / OPAQUE) as u8;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ink_is_mixed_in_and_stops_at_the_edges() {
        let mut bytes = [200; 2 * 2 * 3];
        let mut bitmap = Bitmap::new(&mut bytes, (2, 2));
        bitmap.blend_rectangle(Rectangle::new((1, -5), 9, 6), Colour(0, 100, 255), 1.0);
        bitmap.blend_pixel((0, 1), Colour(0, 100, 250), 0.5);
        for outside in [(-1, 1), (2, 0), (0, 2)] {
            bitmap.blend_pixel(outside, Colour(0, 0, 0), 1.0);
        }
        let expected = [[200; 3], [0, 100, 255], [100, 150, 225], [200; 3]];
        assert_eq!(bytes, expected.as_flattened());
    }
}
