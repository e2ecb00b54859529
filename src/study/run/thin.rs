//! Reduces a long curve to few points without hiding a spike.

/// A time and a value.
type Point = (f64, f64);

/// How finely a curve is kept: point by point in some stretches of time, and in buckets elsewhere.
#[derive(Debug, Clone, PartialEq)]
pub struct Resolution {
    /// The length of a bucket. The first starts at 0, and an exact stretch cuts one short.
    width: f64,
    /// The start and end of each exact stretch. They are in order, and apart.
    exact: Vec<(f64, f64)>,
}

/// A part of time that a [`Resolution`] treats alike.
#[derive(Debug, Clone, Copy)]
pub struct Part {
    pub end: f64,
    pub is_exact: bool,
}

impl Resolution {
    /// The stretches may overlap, and come in any order.
    pub fn new(width: f64, mut stretches: Vec<(f64, f64)>) -> Self {
        stretches.sort_by(|(first, _), (second, _)| first.total_cmp(second));
        let mut exact: Vec<(f64, f64)> = Vec::new();
        for (from, to) in stretches {
            match exact.last_mut() {
                Some((_, end)) if from <= *end => *end = end.max(to),
                _ => exact.push((from, to)),
            }
        }
        Self { width, exact }
    }

    pub fn exact() -> Self {
        Self::new(1.0, vec![(0.0, f64::INFINITY)])
    }

    pub fn exact_stretches(&self) -> &[(f64, f64)] {
        &self.exact
    }

    pub fn part_at(&self, time: f64) -> Part {
        let bucket_end = ((time / self.width).floor() + 1.0) * self.width;
        let next = self.exact.partition_point(|&(_, to)| to <= time);
        match self.exact.get(next) {
            Some(&(from, to)) if from <= time => Part {
                end: to,
                is_exact: true,
            },
            Some(&(from, _)) => Part {
                end: bucket_end.min(from),
                is_exact: false,
            },
            None => Part {
                end: bucket_end,
                is_exact: false,
            },
        }
    }
}

/// Of the points in each bucket of time, keeps the first, the lowest, the highest and the last.
#[derive(Debug, Clone)]
pub struct Thinner {
    resolution: Resolution,
    open: Option<Bucket>,
    kept: Vec<Point>,
}

#[derive(Debug, Clone, Copy)]
struct Bucket {
    end: f64,
    first: Point,
    lowest: Point,
    highest: Point,
    last: Point,
}

pub fn thin(points: impl IntoIterator<Item = Point>, resolution: Resolution) -> Vec<Point> {
    let mut thinner = Thinner::new(resolution);
    for (time, value) in points {
        thinner.add(time, value);
    }
    thinner.finish()
}

impl Thinner {
    pub fn new(resolution: Resolution) -> Self {
        Self {
            resolution,
            open: None,
            kept: Vec::new(),
        }
    }

    /// Times must not decrease. NaN stands for no value.
    #[inline]
    pub fn add(&mut self, time: f64, value: f64) {
        let point = (time, value);
        match &mut self.open {
            Some(bucket) if time < bucket.end => bucket.add(point),
            _ => {
                self.close_bucket();
                let part = self.resolution.part_at(time);
                if part.is_exact {
                    self.kept.push(point);
                    return;
                }
                self.open = Some(Bucket {
                    end: part.end,
                    first: point,
                    lowest: point,
                    highest: point,
                    last: point,
                });
            }
        }
    }

    pub fn finish(mut self) -> Vec<Point> {
        self.close_bucket();
        self.kept
    }

    fn close_bucket(&mut self) {
        let Some(bucket) = self.open.take() else {
            return;
        };
        let mut points = [bucket.first, bucket.lowest, bucket.highest, bucket.last];
        points.sort_by(|(a, _), (b, _)| a.total_cmp(b));
        for (time, value) in points {
            if self
                .kept
                .last()
                .is_none_or(|&(last_time, _)| last_time != time)
            {
                self.kept.push((time, value));
            }
        }
    }
}

impl Bucket {
    #[inline]
    fn add(&mut self, point: Point) {
        let (_, value) = point;
        let (_, lowest) = self.lowest;
        let (_, highest) = self.highest;
        if value < lowest || lowest.is_nan() {
            self.lowest = point;
        }
        if value > highest || highest.is_nan() {
            self.highest = point;
        }
        self.last = point;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn keeps_a_spike_and_a_dip_of_one_sample() {
        let value = |time| match time {
            4321 => 9.0,
            4322 => -3.0,
            _ => 1.0,
        };
        let points = (0..100_000).map(|time| (f64::from(time), value(time)));
        let kept = thin(points, Resolution::new(1000.0, Vec::new()));
        assert!(kept.len() <= 400);
        assert!(
            kept.windows(2)
                .any(|pair| pair == [(4321.0, 9.0), (4322.0, -3.0)])
        );
    }
}
