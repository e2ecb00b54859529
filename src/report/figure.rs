//! What a picture shows, apart from how it is drawn.

use crate::base::units::Seconds;
use crate::sim::Curve;

pub type Points = Vec<(f64, f64)>;

#[derive(Debug, Clone, Default)]
pub struct Figure {
    pub title: String,
    pub subtitle: String,
    /// From top to bottom.
    pub panels: Vec<Panel>,
}

#[derive(Debug, Clone)]
pub struct Panel {
    pub title: String,
    pub x: XAxis,
    pub y: YAxis,
    /// From back to front.
    pub marks: Vec<Mark>,
    /// Stretches of overload.
    pub shades: Vec<(f64, f64)>,
}

#[derive(Debug, Clone, PartialEq)]
pub enum XAxis {
    /// Seconds from 0 to `end`; `epoch` is the Unix time of 0.
    Time { end: f64, epoch: Option<i64> },
    /// With its title.
    Number(String),
    /// The one at index `i` stands at `x = i`.
    Categories(Vec<String>),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum YAxis {
    Number,
    Percent,
    /// Seconds, on a logarithmic scale that includes 0.
    Duration,
}

#[derive(Debug, Clone)]
pub struct Mark {
    /// Empty to stay out of the legend.
    pub label: String,
    pub ink: Ink,
    pub shape: Shape,
    pub points: Points,
}

/// The first four are for time, where each point holds until the next.
#[derive(Debug, Clone, PartialEq)]
pub enum Shape {
    Steps,
    Dashed,
    Area,
    /// Down to these points.
    Band(Points),
    /// With dots, joined by straight lines.
    Line,
    Dots {
        radius: i32,
    },
    /// Bar `slot` of the `of` that stand side by side at each category.
    Bars {
        slot: usize,
        of: usize,
    },
}

/// Okabe and Ito's colours, which stay apart for colour-blind readers.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Ink(pub u8, pub u8, pub u8);

impl Ink {
    pub const BLUE: Self = Self(0, 114, 178);
    pub const ORANGE: Self = Self(230, 159, 0);
    pub const GREEN: Self = Self(0, 158, 115);
    pub const PURPLE: Self = Self(204, 121, 167);
    pub const SKY: Self = Self(86, 180, 233);
    pub const RED: Self = Self(213, 60, 30);
    pub const GREY: Self = Self(125, 132, 142);
    pub const PALE: Self = Self(190, 196, 204);
    pub const CYCLE: [Self; 6] = [
        Self::BLUE,
        Self::ORANGE,
        Self::GREEN,
        Self::PURPLE,
        Self::SKY,
        Self::RED,
    ];
}

impl Mark {
    pub fn new(label: impl Into<String>, ink: Ink, shape: Shape, points: Points) -> Self {
        Self {
            label: label.into(),
            ink,
            shape,
            points,
        }
    }

    /// A dashed line across the whole of time.
    pub fn level(label: impl Into<String>, ink: Ink, value: f64) -> Self {
        Self::new(label, ink, Shape::Dashed, vec![(0.0, value)])
    }
}

impl Panel {
    pub fn new(title: impl Into<String>, x: XAxis, y: YAxis, marks: Vec<Mark>) -> Self {
        Self {
            title: title.into(),
            x,
            y,
            marks,
            shades: Vec::new(),
        }
    }
}

pub fn points_of(curve: &Curve) -> Points {
    curve
        .0
        .iter()
        .map(|&(time, value): &(Seconds, i64)| (time.as_f64(), value as f64))
        .collect()
}

/// For each of `count` columns of time, each `width` long, the lowest and highest value that holds in it.
/// A column with no finite value has NaN.
pub fn columns(points: &[(f64, f64)], width: f64, count: usize) -> Vec<(f64, f64)> {
    let mut columns = vec![(f64::NAN, f64::NAN); count];
    let ends = points
        .iter()
        .skip(1)
        .map(|point| point.0)
        .chain([f64::INFINITY]);
    for (&(from, value), to) in points
        .iter()
        .zip(ends)
        .filter(|(point, _)| point.1.is_finite())
    {
        let first = ((from / width) as usize).min(count - 1);
        let after = ((to / width).ceil() as usize).clamp(first + 1, count);
        columns[first..after]
            .iter_mut()
            .for_each(|column| *column = (column.0.min(value), column.1.max(value)));
    }
    columns
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_column_shows_everything_that_holds_in_it() {
        let points = [(0.0, 1.0), (14.0, 9.0), (15.0, 2.0), (30.0, 3.0)];
        assert_eq!(
            columns(&points, 10.0, 4),
            [(1.0, 1.0), (1.0, 9.0), (2.0, 2.0), (3.0, 3.0)]
        );
    }
}
